#pragma once

#include <QStringList>

namespace githook
{

/// Globs as in fnmatch(3), where `*` also matches slashes and `**/` matches zero or more
/// directories. A name passes when it matches no glob that starts with `!` and, if there are other
/// globs, one of those.
class GlobFilter
{
public:
    enum class Subject {
        Name,
        Path, ///< A glob that matches a directory also matches everything below it.
    };

    explicit GlobFilter(const QStringList& globs, Subject subject = Subject::Name);

    /// `names` are alternative names of one thing, such as a ref's full and short name.
    bool passes(const QByteArrayList& names) const;

private:
    bool matchesAny(const QByteArrayList& patterns, const QByteArrayList& names) const;

    QByteArrayList m_included;
    QByteArrayList m_excluded;
    Subject m_subject;
};

/// GlobFilter(globs).passes(names).
bool passes(const QStringList& globs, const QStringList& names);

} // namespace githook

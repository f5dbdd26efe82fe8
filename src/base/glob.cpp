#include "base/glob.h"

#include <algorithm>
#include <fnmatch.h>

namespace githook
{
namespace
{

/// Returns `pattern` with each combination of its `**/` left out. Each one doubles the result, so
/// those after the eighth are left out together.
QByteArrayList expandDirectoryWildcards(const QByteArray& pattern, int remainingCount = 8)
{
    constexpr QByteArrayView wildcard = "**/";
    const qsizetype index = pattern.indexOf(wildcard);
    if (index < 0)
        return {pattern};
    if (remainingCount == 0)
        return {pattern, QByteArray(pattern).replace(wildcard, "")};
    const qsizetype end = index + wildcard.size();
    QByteArrayList patterns;
    for (const QByteArray& rest : expandDirectoryWildcards(pattern.sliced(end), remainingCount - 1))
        patterns << pattern.first(end) + rest << pattern.first(index) + rest;
    return patterns;
}

} // namespace

GlobFilter::GlobFilter(const QStringList& globs, Subject subject) : m_subject(subject)
{
    for (const QString& glob : globs) {
        const bool isExclusion = glob.startsWith('!');
        QByteArray pattern = (isExclusion ? glob.mid(1) : glob).toUtf8();
        if (pattern.endsWith('/'))
            pattern += '*';
        (isExclusion ? m_excluded : m_included) << expandDirectoryWildcards(pattern);
    }
}

bool GlobFilter::passes(const QByteArrayList& names) const
{
    return (m_included.isEmpty() || matchesAny(m_included, names)) &&
           !matchesAny(m_excluded, names);
}

bool GlobFilter::matchesAny(const QByteArrayList& patterns, const QByteArrayList& names) const
{
    const int flags = m_subject == Subject::Path ? FNM_LEADING_DIR : 0;
    return std::ranges::any_of(patterns, [&](const QByteArray& pattern) {
        return std::ranges::any_of(names, [&](const QByteArray& name) {
            return name == pattern || ::fnmatch(pattern.constData(), name.constData(), flags) == 0;
        });
    });
}

bool passes(const QStringList& globs, const QStringList& names)
{
    QByteArrayList encodedNames;
    for (const QString& name : names)
        encodedNames << name.toUtf8();
    return GlobFilter(globs).passes(encodedNames);
}

} // namespace githook

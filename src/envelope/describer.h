#pragma once

#include "base/clock.h"
#include "envelope/commits.h"
#include "model/profile.h"

namespace githook
{

constexpr qsizetype maxEnvelopeBytes = qsizetype(256) * 1024;

/// A ref going from one object to another; `noObject` stands for none.
struct RefChange {
    QString ref;
    QString before;
    QString after;
    Millis time = 0;
};

/// Where a push went. The name is empty for a URL that is none of the repository's remotes.
struct Destination {
    QString name;
    QString url;
};

/// Returns commits that the remote had, for when `before` cannot say where a push starts.
using KnownCommits = std::function<QStringList()>;

struct MergeFacts {
    QStringList sources;
    bool fastForward = false;
    QString strategy;
};

struct ReleaseFacts {
    std::optional<Destination> remote;
    std::optional<QString> notes; ///< Else the tag's message.
    QStringList assets;
};

/// Builds one repository's envelopes, complete but for their ids and sequence.
class Describer
{
public:
    /// With no repository, as when it was deleted, envelopes tell what the profile can.
    Describer(const git::Repository* repository, Profile profile);

    QJsonObject push(const RefChange& change, const Destination& remote, bool confirmed,
                     const KnownCommits& known);

    QJsonObject merge(const RefChange& change, const MergeFacts& facts);

    /// Nothing when the object is gone.
    std::optional<QJsonObject> tag(const RefChange& change);

    /// Nothing unless the tag leads to a commit.
    std::optional<QJsonObject> release(const RefChange& change, const ReleaseFacts& facts);

    QJsonObject ping(const QString& endpoint, Millis time);

    using FileTest = std::function<bool(const QByteArray& path)>;

    /// Whether a file that differs between `before` and `after` passes the test; for a new branch,
    /// a file that one of its added commits changes. Nothing when the files cannot be known.
    std::optional<bool> anyFile(const RefChange& change, const KnownCommits& known,
                                const FileTest& test);

    /// Whether the clone or one of its remotes has a branch of this name.
    bool hasBranch(const QString& name) const;

private:
    QJsonObject envelope(const char* type, Millis time,
                         const std::function<QJsonObject(const Budget&)>& data) const;
    QJsonObject describeRemote(const Destination& remote) const;
    std::optional<bool> testDiff(const QString& fromTree, const QString& toTree,
                                 const FileTest& test);
    std::optional<bool> testAddedCommits(const QString& tip, const QStringList& hidden,
                                         const FileTest& test);
    git::Range range(const QString& tip, const QStringList& hidden);
    void putCommits(QJsonObject& data, const git::Range& commits, const Budget& budget);

    const git::Repository* m_repository;
    Profile m_profile;
    Commits m_commits;
    QHash<QStringList, git::Range> m_ranges;
};

QJsonObject describeActor(const QString& name, const QString& email);

/// 32 hexadecimal digits that stand for the text.
QString digestOf(const QString& text);

} // namespace githook

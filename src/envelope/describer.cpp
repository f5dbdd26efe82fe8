#include "envelope/describer.h"

#include "base/error.h"
#include "base/json.h"
#include "model/event.h"
#include "model/version.h"

#include <QCryptographicHash>
#include <QUrl>

#include <algorithm>

namespace githook
{
namespace
{

constexpr int listedCommits = 20;

// For the ids, the sequence and the attempt, which come later.
constexpr qsizetype reservedBytes = 512;

} // namespace

Describer::Describer(const git::Repository* repository, Profile profile)
    : m_repository(repository), m_profile(std::move(profile)), m_commits(repository)
{
}

QJsonObject Describer::envelope(const char* type, Millis time,
                                const std::function<QJsonObject(const Budget&)>& data) const
{
    QJsonObject json{{"spec_version", specVersion},
                     {"event_type", type},
                     {"occurred_at", formatTime(time)},
                     {"delivery_attempt", 1},
                     {"source", QJsonObject{{"provider", "githook"},
                                            {"repository_id", textOrNull(m_profile.id)},
                                            {"repository", textOrNull(m_profile.name)}}},
                     {"actor", describeActor(m_profile.userName, m_profile.userEmail)}};
    for (Budget budget; budget.message > 0;) {
        json.insert(u"data", data(budget));
        if (toJson(json).size() + reservedBytes < maxEnvelopeBytes)
            return json;
        // Both shrink, file lists the faster, so that neither is cut much for the other's sake.
        budget.files /= 2;
        if (budget.files * 8 < budget.message)
            budget.message /= 2;
    }
    throw Error("the event does not fit in 256 KiB, even without its messages and file lists");
}

QJsonObject Describer::describeRemote(const Destination& remote) const
{
    const RemoteProfile* known = m_profile.findRemote(remote.name);
    return {{"name", textOrNull(remote.name)},
            {"url", remote.url},
            {"default_branch", textOrNull(known ? known->defaultBranch : QString())}};
}

git::Range Describer::range(const QString& tip, const QStringList& hidden)
{
    if (hidden.contains(tip))
        return {};
    if (!m_repository)
        return {.complete = false};
    const QStringList key = QStringList{tip} + hidden;
    if (!m_ranges.contains(key))
        m_ranges.insert(key, git::walk(*m_repository, tip, hidden, listedCommits));
    return m_ranges.value(key);
}

void Describer::putCommits(QJsonObject& data, const git::Range& commits, const Budget& budget)
{
    QJsonArray list;
    for (const QString& id : commits.newest)
        list << m_commits.describe(id, budget);
    data.insert(u"commits", list);
    data.insert(u"total_commits", commits.total);
    data.insert(u"commits_truncated", commits.total > list.size() || !commits.complete);
}

QJsonObject Describer::push(const RefChange& change, const Destination& remote, bool confirmed,
                            const KnownCommits& known)
{
    const bool created = change.before == noObject;
    const bool deleted = change.after == noObject;
    const bool isTag = change.ref.startsWith("refs/tags/");
    const bool hasBefore = !created && m_commits.find(change.before);
    const git::Range commits =
        deleted || isTag ? git::Range()
                         : range(change.after, hasBefore ? QStringList{change.before} : known());
    // The walk has mostly shown it already, and a long history is not cheap to walk again.
    const auto buildsOnBefore = [&] {
        return m_commits.find(commits.oldest)
                   .value_or(git::Commit())
                   .parents.contains(change.before) ||
               git::isAncestor(*m_repository, change.before, change.after);
    };
    // Git moves a tag, or a ref whose old commit it lacks, only by force.
    const bool forced =
        !created && !deleted && m_repository && (isTag || !hasBefore || !buildsOnBefore());
    return envelope(event_type::push, change.time, [&](const Budget& budget) {
        QJsonObject data{
            {"ref", change.ref},
            {"before", change.before},
            {"after", change.after},
            {"created", created},
            {"deleted", deleted},
            {"forced", forced},
            {"remote", describeRemote(remote)},
            {"head_commit", deleted ? QJsonValue() : m_commits.describe(change.after, budget)},
            {"evidence", confirmed ? "confirmed" : "inferred"}};
        putCommits(data, commits, budget);
        return data;
    });
}

QJsonObject Describer::merge(const RefChange& change, const MergeFacts& facts)
{
    const git::Range commits = range(change.after, {change.before});
    const QStringList parents = m_commits.find(change.after).value_or(git::Commit()).parents;
    return envelope(event_type::merge, change.time, [&](const Budget& budget) {
        QJsonObject data{{"source_branch", textOrNull(facts.sources.value(0))},
                         {"source_branches", QJsonArray::fromStringList(facts.sources)},
                         {"target_branch", shortRef(change.ref)},
                         {"ref", change.ref},
                         {"before", change.before},
                         {"merge_commit", change.after},
                         {"parents", QJsonArray::fromStringList(parents)},
                         {"fast_forward", facts.fastForward},
                         {"strategy", textOrNull(facts.strategy)}};
        putCommits(data, commits, budget);
        return data;
    });
}

std::optional<QJsonObject> Describer::tag(const RefChange& change)
{
    const auto found = m_repository ? git::readTag(*m_repository, change.after) : std::nullopt;
    if (!found)
        return std::nullopt;
    const git::Tag& made = *found;
    QJsonObject tagger;
    if (made.tagger) {
        tagger = describePerson(*made.tagger);
        tagger.insert(u"timestamp", timeOf(*made.tagger));
    }
    return envelope(event_type::tag, change.time, [&](const Budget& budget) {
        QJsonObject data{{"tag_name", shortRef(change.ref)},
                         {"ref", change.ref},
                         {"target", made.target},
                         {"target_type", made.targetType},
                         {"annotated", made.annotated},
                         {"tag_object", made.annotated ? change.after : QJsonValue()},
                         {"tagger", made.tagger ? tagger : QJsonValue()},
                         {"signed", made.isSigned},
                         {"previous", change.before == noObject ? QJsonValue() : change.before}};
        putText(data, "message", made.message, budget);
        if (!made.annotated)
            data.insert(u"message", QJsonValue());
        return data;
    });
}

std::optional<QJsonObject> Describer::release(const RefChange& change, const ReleaseFacts& facts)
{
    const auto found = m_repository ? git::readTag(*m_repository, change.after) : std::nullopt;
    if (!found || found->targetType != "commit")
        return std::nullopt;
    const git::Tag& released = *found;
    const QString name = shortRef(change.ref);
    QJsonArray assets;
    for (const QString& url : facts.assets)
        assets << QJsonObject{{"name", QUrl(url).fileName()}, {"url", url}};
    return envelope(event_type::release, change.time, [&](const Budget& budget) {
        QJsonObject data{{"release_id", digestOf(m_profile.id + ' ' + name)},
                         {"remote", facts.remote ? describeRemote(*facts.remote) : QJsonValue()},
                         {"tag_name", name},
                         {"ref", change.ref},
                         {"target_commit", released.target},
                         {"name", name},
                         {"prerelease", isPrerelease(name)},
                         {"url", QJsonValue()},
                         {"assets", assets}};
        putText(data, "notes", facts.notes.value_or(released.message), budget);
        return data;
    });
}

QJsonObject Describer::ping(const QString& endpoint, Millis time)
{
    const RemoteProfile* remote = m_profile.findRemote(m_profile.defaultRemote);
    return envelope(event_type::ping, time, [&](const Budget&) {
        return QJsonObject{
            {"endpoint", endpoint},
            {"remote", remote ? describeRemote({remote->name, remote->url}) : QJsonValue()}};
    });
}

std::optional<bool> Describer::testDiff(const QString& fromTree, const QString& toTree,
                                        const FileTest& test)
{
    bool passed = false;
    const bool complete = git::compareTrees(
        *m_repository, fromTree, toTree,
        [&](git::Change, const QByteArray& path) { return !(passed = test(path)); });
    return passed || complete ? std::optional(passed) : std::nullopt;
}

std::optional<bool> Describer::testAddedCommits(const QString& tip, const QStringList& hidden,
                                                const FileTest& test)
{
    constexpr int maxCommitCount = 1000;
    git::Range added = range(tip, hidden);
    if (!added.complete || added.total > maxCommitCount)
        return std::nullopt;
    if (added.total > added.newest.size())
        added = git::walk(*m_repository, tip, hidden, maxCommitCount);
    for (const QString& id : std::as_const(added.newest)) {
        const auto commit = git::readCommit(*m_repository, id);
        if (!commit || m_repository->isBoundary(id))
            return std::nullopt;
        // A merge differs from its first parent by commits that are listed too, or were not added.
        if (commit->parents.size() > 1)
            continue;
        const auto parent = git::readCommit(*m_repository, commit->parents.value(0));
        if (const auto passed = testDiff(parent ? parent->tree : QString(), commit->tree, test);
            passed != false)
            return passed;
    }
    return false;
}

std::optional<bool> Describer::anyFile(const RefChange& change, const KnownCommits& known,
                                       const FileTest& test)
{
    const auto after = m_commits.find(change.after);
    if (!after || isTagRef(change.ref))
        return std::nullopt;
    if (change.before == noObject && known)
        return testAddedCommits(change.after, known(), test);
    const auto before = m_commits.find(change.before);
    return before ? testDiff(before->tree, after->tree, test) : std::nullopt;
}

bool Describer::hasBranch(const QString& name) const
{
    const auto exists = [this](const QString& ref) {
        return m_repository && !m_repository->target(ref).isEmpty();
    };
    return exists("refs/heads/" + name) ||
           std::ranges::any_of(m_profile.remotes, [&](const RemoteProfile& remote) {
               return remote.defaultBranch == name ||
                      exists("refs/remotes/" + remote.name + '/' + name);
           });
}

QJsonObject describeActor(const QString& name, const QString& email)
{
    return {{"id", textOrNull(email)},
            {"username", textOrNull(email.section('@', 0, 0))},
            {"name", textOrNull(name)}};
}

QString digestOf(const QString& text)
{
    return QCryptographicHash::hash(text.toUtf8(), QCryptographicHash::Sha256).left(16).toHex();
}

} // namespace githook

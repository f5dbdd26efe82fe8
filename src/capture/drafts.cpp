#include "capture/drafts.h"

#include "base/glob.h"
#include "capture/identity.h"
#include "capture/merges.h"
#include "config/routing.h"
#include "model/event.h"

namespace githook::capture
{
namespace
{

QString doubtAbout(const RefPush& push)
{
    if (push.verdict == Verdict::Inferred)
        return "git's own word on it is missing, and the endpoint has `evidence = confirmed`";
    const QString start = push.gitFailed ? "git failed without saying for which refs"
                                         : "git did not say how it ended";
    if (push.held.isEmpty())
        return start + ", and the remote could not be asked";
    return start + ", and the remote " +
           (push.held == noObject ? "does not show that ref" : "holds " + push.held.left(7));
}

void holdIfDoubted(queue::NewEvent& event, const RefPush& push, const Settings& settings)
{
    if (push.verdict == Verdict::Confirmed)
        return;
    event.doubt = doubtAbout(push);
    for (Decision& decision : event.decisions) {
        decision.held = decision.goes() &&
                        (push.verdict == Verdict::Undecided ||
                         settings.endpoint(decision.endpoint).value("evidence") == "confirmed");
    }
}

} // namespace

queue::NewEvent routed(const QJsonObject& envelope, const RefChange& change, Describer& describer,
                       const Profile& profile, const QList<Endpoint>& endpoints,
                       const KnownCommits& known)
{
    const RepositoryFacts facts{
        [&](const auto& test) { return describer.anyFile(change, known, test); },
        isTagRef(change.ref) && describer.hasBranch(shortRef(change.ref))};
    queue::NewEvent event{envelope};
    for (const Endpoint& endpoint : endpoints)
        event.decisions << route(endpoint, profile, envelope, facts);
    return event;
}

Drafter::Drafter(Database& database, const Clone& clone, Opened& opened, const Settings& settings,
                 const Timeline& timeline)
    : m_database(database), m_clone(clone), m_repository(opened.repository()), m_settings(settings),
      m_occurrences(timeline.occurrences), m_describer(opened.describer())
{
    for (const Occurrence& occurrence : m_occurrences) {
        if (occurrence.entry && occurrence.entry->kind == Entry::Kind::Tag)
            m_newTags.insert({occurrence.entry->ref, occurrence.entry->after});
    }
}

QList<queue::NewEvent> Drafter::buildEvents(qsizetype occurrence)
{
    const auto& [order, push, entry] = m_occurrences[occurrence];
    QList<queue::NewEvent> events;
    if (push)
        events = eventsOfPush(occurrence, *push);
    else if (entry)
        events = eventsOfEntry(*entry);
    if (entry && m_repository && mayHaveSeveralIdentities(*m_repository)) {
        for (queue::NewEvent& event : events)
            event.envelope["actor"] =
                describeActor(entry->person.section(" <", 0, 0), entry->person.section(" <", 1));
    }
    return events;
}

QList<queue::NewEvent> Drafter::eventsOfEntry(const Entry& entry)
{
    if (entry.before == entry.after || !m_repository)
        return {};
    const RefChange change{entry.ref, entry.before, entry.after, entry.time / spool::millisecond};
    std::optional<QJsonObject> envelope;
    if (entry.kind == Entry::Kind::Tag)
        envelope = m_describer.tag(change);
    else if (const auto facts = mergeIn(*m_repository, entry))
        envelope = m_describer.merge(change, *facts);
    if (!envelope)
        return {};
    return {routed(*envelope, change, m_describer, m_clone.profile, m_settings.endpoints)};
}

QList<queue::NewEvent> Drafter::eventsOfPush(qsizetype occurrence, const RefPush& push)
{
    if (push.verdict == Verdict::None)
        return {};
    QList<queue::NewEvent> events;
    const KnownCommits known = [&] { return knownBefore(occurrence, push); };
    const auto add = [&](const QJsonObject& envelope, const QString& once) {
        events << routed(envelope, push.change, m_describer, m_clone.profile, m_settings.endpoints,
                         known);
        events.last().once = once;
        if (push.isRecorded)
            events.last().startTime = push.change.time;
        holdIfDoubted(events.last(), push, m_settings);
    };
    add(m_describer.push(push.change, push.remote, push.verdict == Verdict::Confirmed, known), {});
    if (!isRelease(push.change))
        return events;
    if (const auto release = m_describer.release(push.change, {push.remote}))
        add(*release,
            "release " + m_clone.profile.id + ' ' + push.change.ref + ' ' + push.urlIdentity);
    return events;
}

/// The remote's branches as they stood before this push: the tracking refs, wound back.
QStringList Drafter::knownBefore(qsizetype occurrence, const RefPush& push)
{
    const std::pair key{push.process, push.urlIdentity};
    if (!push.process.isEmpty() && m_known.contains(key) && push.change.before == noObject)
        return m_known[key];
    const QString prefix = "refs/remotes/" + push.remote.name + '/';
    QMap<QString, QString> tips;
    if (push.outcome) {
        for (const auto& [ref, id] : push.outcome->tips) {
            if (const QString name = QString::fromStdString(ref); name.startsWith(prefix))
                tips.insert(name, QString::fromStdString(id));
        }
    }
    if (tips.isEmpty() && m_repository)
        tips = m_repository->refs(prefix);
    tips.remove(prefix + "HEAD");
    for (qsizetype i = m_occurrences.size() - 1; i >= 0; --i) {
        const std::optional<RefPush>& other = m_occurrences[i].push;
        if (m_occurrences[i].order < m_occurrences[occurrence].order)
            break;
        if (!other || other->remote.name != push.remote.name || other->change.after.isEmpty() ||
            !other->change.ref.startsWith(u"refs/heads/"))
            continue;
        const QString tracking = prefix + shortRef(other->change.ref);
        const bool isSameCommand = other->process == push.process &&
                                   other->urlIdentity == push.urlIdentity &&
                                   m_occurrences[i].order == m_occurrences[occurrence].order;
        if (isSameCommand || tips.value(tracking, noObject) == other->change.after)
            tips[tracking] = other->change.before;
    }
    QStringList known = tips.values();
    known.removeAll(noObject);
    known.removeDuplicates();
    m_known.insert(key, known);
    // After a force push over a commit that was never fetched, the stale ref is the best there is.
    if (const auto& entry = m_occurrences[occurrence].entry;
        entry && push.change.before != noObject)
        known << entry->before;
    return known;
}

bool Drafter::isRelease(const RefChange& change)
{
    return change.ref.startsWith(u"refs/tags/") &&
           passes(m_settings.releasePatterns, {change.ref, shortRef(change.ref)}) &&
           (m_newTags.contains({change.ref, change.after}) ||
            m_database
                .value("SELECT 1 FROM own_tags WHERE clone = ? AND ref = ? AND object = ?",
                       {m_clone.row, change.ref, change.after})
                .isValid());
}

} // namespace githook::capture

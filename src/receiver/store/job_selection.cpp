#include "receiver/store/job_selection.h"

#include "receiver/job_filter.h"
#include "receiver/store/push_history.h"

namespace githook::receiver
{
namespace
{

struct WaitingPush {
    qint64 row = 0;
    PushFacts facts;
};

/// The pushes to the target of `job` that wait for a first run, or else for a retry, and that
/// `policy` runs. It reads only the lane's last arrivals, so that a backlog drains in linear time.
QList<WaitingPush> findWaitingPushes(Database& database, const Job& job, const JobPolicy& policy,
                                     bool isRetry)
{
    QList<WaitingPush> pushes;
    for (const Row& row : database.rows(
             QString("SELECT id, body, received_at, clock_offset FROM inbox WHERE queue = ? AND "
                     "lane = ? AND due_at %1 0 AND id <> ? ORDER BY due_at DESC, id DESC LIMIT 16")
                 .arg(isRetry ? '>' : '='),
             {toVariant(job.claim.queue), job.claim.lane, job.claim.row})) {
        const Event event = Event::parse(row[1].toByteArray());
        if (event.pushTarget() == job.event.pushTarget() &&
            !findSkipReason(event, policy.triggerGlobs))
            pushes << WaitingPush{row[0].toLongLong(),
                                  event.getPushFacts(row[2].toLongLong(), row[3].toLongLong())};
    }
    return pushes;
}

QString formatSupersededNote(const QString& newerId)
{
    return "older than " + newerId;
}

void recordPushStart(Database& database, Job& job, const JobPolicy& policy, PushHistory& history,
                     const PushFacts& push, Millis now)
{
    // Each of these started earlier.
    for (const WaitingPush& failed : findWaitingPushes(database, job, policy, true))
        job.supersededCount +=
            database.execute("UPDATE inbox SET state = 'superseded', due_at = NULL, "
                             "finished_at = ?, note = ? WHERE id = ? AND due_at > 0",
                             {now, formatSupersededNote(push.eventId), failed.row});
    for (const QString& eventId : history.recordStart(push))
        database.execute("UPDATE inbox SET state = 'received', due_at = 0, note = NULL WHERE "
                         "event_id = ? AND queue = ? AND state = 'superseded' AND length(body) > 0",
                         {eventId, toVariant(job.claim.queue)});
}

void admitPush(Database& database, Job& job, const JobPolicy& policy, qint64 target, Millis now)
{
    const PushFacts push = job.event.getPushFacts(job.receivedAt, job.clockOffset);
    PushHistory history(database, job.claim.queue, target);
    if (policy.isLatestOnly || !history.isOrderedBySequence(push)) {
        for (const WaitingPush& waiting : findWaitingPushes(database, job, policy, false))
            history.addWaitingPush(waiting.facts);
    }
    auto newer = history.findNewerPush(push);
    if (!newer && policy.isLatestOnly && !job.isForced)
        newer = history.findNewerWaitingPush(push);
    if (!newer)
        return recordPushStart(database, job, policy, history, push, now);
    // A forced run of an older push leaves the newest as it is.
    if (job.isForced)
        return;
    history.recordSuperseded(push, newer->basis);
    job.ending = Ending{EventState::Superseded, formatSupersededNote(newer->eventId)};
}

} // namespace

std::optional<Claim> findNextEvent(Database& database, QueueId queue, qint64 lane, Millis now)
{
    const auto selectFirst = [&](Millis minDueTime) {
        return database.row("SELECT id, attempts, due_at FROM inbox WHERE queue = ? AND lane = ? "
                            "AND due_at >= ? ORDER BY due_at, id LIMIT 1",
                            {toVariant(queue), lane, minDueTime});
    };
    const auto toClaim = [&](const Row& row) {
        return Claim{queue, lane, row[0].toLongLong(), row[1].toInt() + 1};
    };
    Row next = selectFirst(1);
    if (next.isEmpty() || !loadJob(database, toClaim(next)).event.isTagPublication())
        next = selectFirst(0);
    if (next.isEmpty() || next[2].toLongLong() > now)
        return std::nullopt;
    return toClaim(next);
}

void admitJob(Database& database, Job& job, const JobPolicy& policy, Millis now)
{
    if (const auto reason = findSkipReason(job.event, policy.triggerGlobs); reason && !job.isForced)
        job.ending = Ending{EventState::Skipped, *reason};
    else if (const auto target = job.event.pushTarget())
        admitPush(database, job, policy, *target, now);
}

} // namespace githook::receiver

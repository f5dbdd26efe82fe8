#include "receiver/store/claims.h"

#include "receiver/store/job_selection.h"

#include <limits>

namespace githook::receiver
{
namespace
{

const QString isSameClaim = "queue = ? AND lane = ? AND event = ? AND attempt = ?";

Row getClaimKey(const Claim& claim)
{
    return {toVariant(claim.queue), claim.lane, claim.row, claim.attempt};
}

std::optional<Job> claimLane(Database& database, QueueId queue, const JobPolicy& policy,
                             qint64 lane, Millis now)
{
    // The claim comes first: only under it can no other receiver change which event is next.
    if (database.execute("INSERT INTO claims VALUES (?, ?, 0, 0, 0) ON CONFLICT DO NOTHING",
                         {toVariant(queue), lane}) == 0)
        return std::nullopt;
    const auto claim = findNextEvent(database, queue, lane, now);
    if (!claim) {
        database.execute("DELETE FROM claims WHERE " + isSameClaim, getClaimKey({queue, lane}));
        return std::nullopt;
    }
    database.execute("UPDATE claims SET event = ?, attempt = ? WHERE queue = ? AND lane = ?",
                     {claim->row, claim->attempt, toVariant(queue), lane});
    Job job = loadJob(database, *claim);
    admitJob(database, job, policy, now);
    if (job.ending)
        settle(database, job, *job.ending, now);
    else
        database.execute("UPDATE inbox SET state = 'processing', due_at = NULL, forced = 0, "
                         "attempts = ? WHERE id = ?",
                         {claim->attempt, claim->row});
    return job;
}

std::optional<Job> claimBetween(Database& database, QueueId queue, const JobPolicy& policy,
                                qint64 after, qint64 upTo, Millis now)
{
    for (;;) {
        const Row next = database.row(
            "SELECT lane, (SELECT event FROM claims WHERE claims.queue = inbox.queue AND "
            "claims.lane = inbox.lane) FROM inbox "
            "WHERE queue = ? AND lane > ? AND lane <= ? AND due_at <= ? ORDER BY lane LIMIT 1",
            {toVariant(queue), after, upTo, now});
        if (next.isEmpty())
            return std::nullopt;
        after = next[0].toLongLong();
        std::optional<Job> job;
        // Checked without a claim first, so that a blocked lane costs no write.
        if (!next[1].isValid() && findNextEvent(database, queue, after, now))
            database.transaction([&] { job = claimLane(database, queue, policy, after, now); });
        if (job)
            return job;
    }
}

} // namespace

std::optional<Job> claimNext(Database& database, QueueId queue, const JobPolicy& policy,
                             qint64 lastLane, Millis now)
{
    constexpr qint64 end = std::numeric_limits<qint64>::max();
    const auto job = claimBetween(database, queue, policy, lastLane, end, now);
    return job ? job : claimBetween(database, queue, policy, -end, lastLane, now);
}

bool renew(Database& database, const Claim& claim)
{
    bool isOurs = false;
    database.transaction([&] {
        isOurs = database.execute("UPDATE claims SET beats = beats + 1 WHERE " + isSameClaim,
                                  getClaimKey(claim)) > 0;
    });
    return isOurs;
}

bool settle(Database& database, const Job& job, const Ending& ending, Millis now)
{
    bool wasClaimed = false;
    database.transaction([&] {
        wasClaimed =
            database.execute("DELETE FROM claims WHERE " + isSameClaim, getClaimKey(job.claim)) > 0;
        if (wasClaimed)
            database.execute("UPDATE inbox SET state = ?, due_at = ?, finished_at = ?, note = ?, "
                             "output = coalesce(?, output), failures = failures + ? WHERE id = ?",
                             {getStateName(ending.state),
                              ending.retryAt ? QVariant(*ending.retryAt) : QVariant(), now,
                              ending.note, job.ending ? QVariant() : QVariant(ending.output),
                              int(ending.retryAt.has_value()), job.claim.row});
    });
    return wasClaimed;
}

QList<Claim> openClaims(Database& database, QueueId queue)
{
    QList<Claim> claims;
    for (const Row& row : database.rows(
             "SELECT lane, event, attempt, beats FROM claims WHERE queue = ?", {toVariant(queue)}))
        claims << Claim{queue, row[0].toLongLong(), row[1].toLongLong(), row[2].toInt(),
                        row[3].toLongLong()};
    return claims;
}

Job loadJob(Database& database, const Claim& claim)
{
    const Row row = database.row(
        "SELECT body, received_at, clock_offset, failures, forced FROM inbox WHERE id = ?",
        {claim.row});
    return {claim,
            Event::parse(row.value(0).toByteArray()),
            row.value(1).toLongLong(),
            row.value(2).toLongLong(),
            row.value(3).toInt(),
            row.value(4).toBool()};
}

} // namespace githook::receiver

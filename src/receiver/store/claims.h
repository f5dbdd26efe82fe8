#pragma once

#include "receiver/store/inbox.h"
#include "receiver/store/store.h"

/// Taking events out of the inbox to run them. A claim holds a whole lane of one queue, across all
/// receivers.
namespace githook::receiver
{

struct Claim {
    QueueId queue{};
    qint64 lane = 0;
    qint64 row = 0;
    int attempt = 0; ///< From 1, and never the same twice for one event.
    qint64 beats = 0;

    bool operator==(const Claim&) const = default;
};

struct Ending {
    EventState state;
    QString note;
    std::optional<Millis> retryAt;
    QByteArray output;
};

struct Job {
    Claim claim;
    Event event;
    Millis receivedAt = 0;
    Millis clockOffset = 0;
    int failures = 0;      ///< Since it arrived, or was last retried by hand.
    bool isForced = false; ///< Retried by hand, so it is neither skipped nor superseded.

    /// When set, the event is skipped or superseded, its claim is released, and it must not run.
    std::optional<Ending> ending;

    /// The number of other pushes, each waiting for a retry, that its start superseded.
    int supersededCount = 0;
};

/// Which events run.
struct JobPolicy {
    QStringList triggerGlobs; ///< See findSkipReason().
    bool isLatestOnly = false;
};

/// Claims the first due event of the next free lane after `lastLane`, going round, so that a flood
/// on one ref neither starves the others nor is searched through.
std::optional<Job> claimNext(Database& database, QueueId queue, const JobPolicy& policy,
                             qint64 lastLane, Millis now);

/// Shows that the job's receiver lives. False when another has taken the claim away.
bool renew(Database& database, const Claim& claim);

/// Frees the lane and records the ending. False, changing nothing, when the claim is gone.
bool settle(Database& database, const Job& job, const Ending& ending, Millis now);

/// Those of every receiver of the queue.
QList<Claim> openClaims(Database& database, QueueId queue);

Job loadJob(Database& database, const Claim& claim);

} // namespace githook::receiver

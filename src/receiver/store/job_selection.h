#pragma once

#include "receiver/store/claims.h"

/// Which event of a lane is next, and whether it runs.
namespace githook::receiver
{

/// The claim on the lane's next due event: the first that has not failed, else the retry that is
/// due first. A tag publication that waits for a retry blocks those behind it.
std::optional<Claim> findNextEvent(Database& database, QueueId queue, qint64 lane, Millis now);

/// Sets `job.ending` if the event is skipped or superseded. Otherwise records that its push has
/// started. Call it in the transaction that claims the lane.
void admitJob(Database& database, Job& job, const JobPolicy& policy, Millis now);

} // namespace githook::receiver

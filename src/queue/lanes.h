#pragma once

#include "base/clock.h"
#include "sql/database.h"

class QJsonObject;

/// The order of deliveries. Whatever changes a delivery's state then tells its lane.
namespace githook::queue
{

/// The lane of this event at this endpoint, made if need be.
qint64 laneFor(Database& database, const QString& endpoint, const QJsonObject& envelope);

/// Makes the lane's first waiting delivery its head, to be sent at `due`.
void advanceLane(Database& database, qint64 lane, Millis due);

/// The same, unless its head is being sent.
void wakeLane(Database& database, qint64 lane, Millis now);

/// Makes all that waits for a later attempt due now, at one endpoint or, with no name, at all.
void wakeLanes(Database& database, const QString& endpoint, Millis now);

/// When the endpoint next has something to send.
std::optional<Millis> nextDue(Database& database, const QString& endpoint);

} // namespace githook::queue

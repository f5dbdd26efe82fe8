#pragma once

#include "model/delivery.h"
#include "sql/database.h"

/// The queue as the dispatcher sees it. Call these inside a transaction.
namespace githook::queue
{

/// Marks up to `limit` of the endpoint's due deliveries as being sent.
QList<Delivery> claim(Database& database, const QString& endpoint, int limit, Millis now);

/// Records an attempt, and lets the lane go on.
void finish(Database& database, const Delivery& delivery, const AttemptResult& result, Millis now);

/// Takes back every claim, as after a crash, and makes everything due.
void recover(Database& database, Millis now);

/// Drops the holds that a clock which was set back has left in the future.
void dropFutureHolds(Database& database, Millis now);

struct EndpointState {
    QString pauseReason; ///< Empty unless it is paused.
    Millis heldUntil = 0;
};

EndpointState endpointState(Database& database, const QString& endpoint, Millis now);

/// An empty reason resumes it.
void setPause(Database& database, const QString& endpoint, const QString& reason);

void hold(Database& database, const QString& endpoint, Millis now, Millis duration);

} // namespace githook::queue

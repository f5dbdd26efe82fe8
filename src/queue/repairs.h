#pragma once

#include "base/clock.h"
#include "sql/database.h"

/// What the user can do to deliveries. Call these inside a transaction.
namespace githook::queue
{

struct Redelivery {
    bool asNew = false;
    bool force = false;
    bool skipSuperseded = false; ///< Rather than refuse them all.
    QStringList chatEndpoints;   ///< These deploy nothing, so nothing is superseded at them.
};

struct Redelivered {
    QList<qint64> rows;
    QStringList endpoints;
    QList<std::pair<QString, QString>> skipped; ///< Each a delivery's id, and why.
};

/// `configured` names the endpoints that still exist.
Redelivered redeliver(Database& database, QList<qint64> rows, const Redelivery& how,
                      const QStringList& configured, Millis now);

/// Returns false for one that is already delivered or cancelled.
bool cancel(Database& database, qint64 row, Millis now);

/// Cancels all that the endpoint has not delivered, and forgets its pause. Returns how many.
qint64 retire(Database& database, const QString& endpoint, Millis now);

/// Notes that the user has been told of these failures.
void markReported(Database& database, const QList<qint64>& rows);

} // namespace githook::queue

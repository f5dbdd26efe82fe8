#pragma once

#include "base/clock.h"
#include "sql/database.h"

/// Which deliveries could roll a deployment back. Call these inside a transaction.
namespace githook::queue
{

/// Whether the event in `eventRow` is superseded at `endpoint`: a newer push of its ref to its
/// remote has a delivery there in any state but `cancelled`. An event without a remote is
/// superseded by a push to any.
bool isSuperseded(Database& database, qint64 eventRow, const QString& endpoint);

QString formatSupersededReason(const QString& ref, const QString& endpoint);

/// Keeps a delivered push in force for isSuperseded() after its delivery is pruned.
void recordPrunedDelivery(Database& database, qint64 eventRow, const QString& endpoint);

/// Cancels each of `deliveryRows` that is a superseded push of a branch, unless it is for one of
/// `exemptEndpoints`.
void cancelSupersededPushes(Database& database, QList<qint64> deliveryRows,
                            const QStringList& exemptEndpoints, Millis now);

} // namespace githook::queue

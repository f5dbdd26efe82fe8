#include "queue/outbox.h"

#include "queue/lanes.h"
#include "queue/schema.h"
#include "queue/store.h"

#include <algorithm>

namespace githook::queue
{
namespace
{

// A week of probes would be 10,000 attempts that all say the same.
constexpr int firstAttemptsKept = 10;
constexpr int lastAttemptsKept = 240;

void addEndpoint(Database& database, const QString& endpoint)
{
    database.execute("INSERT OR IGNORE INTO endpoints (name) VALUES (?)", {endpoint});
}

void recordAttempt(Database& database, const Delivery& delivery, const AttemptResult& result)
{
    database.execute("INSERT OR REPLACE INTO attempts VALUES (?, ?, ?)",
                     {delivery.row, delivery.attempt, result.record});
    if (delivery.attempt > firstAttemptsKept + lastAttemptsKept)
        database.execute("DELETE FROM attempts WHERE delivery = ? AND number > ? AND number <= ?",
                         {delivery.row, firstAttemptsKept, delivery.attempt - lastAttemptsKept});
    count(database, "attempts", nameOf(result.outcome));
}

void countLatency(Database& database, Millis latency)
{
    Millis bound = 10;
    while (bound < latency)
        bound *= 10;
    count(database, "latency", QString::number(bound));
    count(database, "latency_sum", {}, std::max<Millis>(0, latency));
}

bool gainedDelivery(Database& database, qint64 lane, const Delivery& delivery)
{
    return database
        .value("SELECT id > ? FROM deliveries WHERE lane = ? AND " + isWaiting +
                   " ORDER BY sequence DESC LIMIT 1",
               {delivery.lastRow, lane})
        .toBool();
}

} // namespace

QList<Delivery> claim(Database& database, const QString& endpoint, int limit, Millis now)
{
    QList<Delivery> claimed;
    for (const Row& row : database.rows(
             "SELECT d.id, d.uid, kind, e.uid, envelope, attempts + 1, failures, "
             "waited + max(0, min(delay, ? - updated_at)), l.id, "
             "(SELECT max(id) FROM deliveries), (SELECT id FROM installation) FROM lanes l "
             "JOIN deliveries d ON d.id = head JOIN events e ON e.id = d.event "
             "WHERE l.endpoint = ? AND due <= ? ORDER BY due, l.id LIMIT ?",
             {now, endpoint, now, limit})) {
        claimed << Delivery{row[0].toLongLong(),
                            row[1].toString(),
                            endpoint,
                            row[2].toString(),
                            row[3].toString(),
                            row[4].toByteArray(),
                            row[5].toInt(),
                            row[6].toInt(),
                            row[7].toLongLong(),
                            now,
                            row[9].toLongLong(),
                            row[10].toString()};
        database.execute("UPDATE lanes SET due = NULL WHERE id = ?", {row[8]});
        database.execute(
            "UPDATE deliveries SET state = 'sending', attempts = ?, updated_at = ? WHERE id = ?",
            {row[5], now, row[0]});
    }
    return claimed;
}

void finish(Database& database, const Delivery& delivery, const AttemptResult& result, Millis now)
{
    const Row row =
        database.row("SELECT lane, state, created_at FROM deliveries WHERE id = ? AND uid = ?",
                     {delivery.row, delivery.id});
    if (row.isEmpty())
        return;
    const qint64 lane = row[0].toLongLong();
    const bool delivered = result.outcome == Outcome::Delivered;
    QString state = result.outcome == Outcome::Failed ? "failed" : "retrying";
    // Cancelling cannot call back a request that got through.
    if (delivered || row[1] == "cancelled")
        state = delivered ? "delivered" : "cancelled";
    database.execute("UPDATE deliveries SET state = ?, failures = ?, waited = ?, delay = ?, "
                     "last_status = ?, last_error = ?, updated_at = ? WHERE id = ?",
                     {state, delivery.failures + (delivered ? 0 : 1),
                      delivery.waited + result.duration, result.delay,
                      result.status ? QVariant(result.status) : QVariant(),
                      delivered ? QVariant() : QVariant(result.error), now, delivery.row});
    recordAttempt(database, delivery, result);
    if (delivered)
        countLatency(database, now - row[2].toLongLong());
    const bool backsOff = state == "retrying" && !gainedDelivery(database, lane, delivery);
    advanceLane(database, lane, backsOff ? now + result.delay : now);
}

void recover(Database& database, Millis now)
{
    database.execute("UPDATE deliveries SET state = 'retrying', last_status = NULL, last_error = "
                     "'the agent stopped before the reply came' "
                     "WHERE state = 'sending' AND state != 'delivered'");
    for (const Row& row :
         database.rows("SELECT id FROM lanes WHERE head IS NOT NULL AND due IS NULL"))
        advanceLane(database, row[0].toLongLong(), now);
    wakeLanes(database, {}, now);
    dropFutureHolds(database, now);
}

void dropFutureHolds(Database& database, Millis now)
{
    database.execute("UPDATE endpoints SET held_from = 0, held_until = 0 WHERE held_from > ?",
                     {now});
}

EndpointState endpointState(Database& database, const QString& endpoint, Millis now)
{
    const Row row = database.row(
        "SELECT pause_reason, iif(held_from <= ?, held_until, 0) FROM endpoints WHERE name = ?",
        {now, endpoint});
    return {row.value(0).toString(), row.value(1).toLongLong()};
}

void setPause(Database& database, const QString& endpoint, const QString& reason)
{
    addEndpoint(database, endpoint);
    database.execute("UPDATE endpoints SET pause_reason = nullif(?, '') WHERE name = ?",
                     {reason, endpoint});
}

void hold(Database& database, const QString& endpoint, Millis now, Millis duration)
{
    addEndpoint(database, endpoint);
    database.execute("UPDATE endpoints SET held_from = ?, held_until = ? WHERE name = ?",
                     {now, now + duration, endpoint});
}

} // namespace githook::queue

#include "queue/lanes.h"

#include "queue/order.h"
#include "queue/schema.h"

namespace githook::queue
{

qint64 laneFor(Database& database, const QString& endpoint, const QJsonObject& envelope)
{
    const Row key{endpoint, getPartitionName(envelope)};
    const QVariant known =
        database.value("SELECT id FROM lanes WHERE endpoint = ? AND name = ?", key);
    return known.isValid()
               ? known.toLongLong()
               : database.insert("INSERT INTO lanes (endpoint, name) VALUES (?, ?)", key);
}

void advanceLane(Database& database, qint64 lane, Millis due)
{
    static const QString sql = "UPDATE lanes SET (head, due) = (SELECT id, ? FROM deliveries "
                               "WHERE lane = lanes.id AND " +
                               isWaiting + " ORDER BY sequence, id LIMIT 1) WHERE id = ?";
    database.execute(sql, {due, lane});
}

void wakeLane(Database& database, qint64 lane, Millis now)
{
    if (database.value("SELECT head IS NULL OR due IS NOT NULL FROM lanes WHERE id = ?", {lane})
            .toBool())
        advanceLane(database, lane, now);
}

void wakeLanes(Database& database, const QString& endpoint, Millis now)
{
    database.execute("UPDATE lanes SET due = ? WHERE due > ? AND ? IN ('', endpoint)",
                     {now, now, endpoint});
}

std::optional<Millis> nextDue(Database& database, const QString& endpoint)
{
    const QVariant due = database.value(
        "SELECT due FROM lanes WHERE endpoint = ? AND due IS NOT NULL ORDER BY due LIMIT 1",
        {endpoint});
    return due.isValid() ? std::optional(due.toLongLong()) : std::nullopt;
}

} // namespace githook::queue

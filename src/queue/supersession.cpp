#include "queue/supersession.h"

#include "model/event.h"
#include "queue/repairs.h"

#include <algorithm>

namespace githook::queue
{

bool isSuperseded(Database& database, qint64 eventRow, const QString& endpoint)
{
    // An event from version 1 of the schema has no remote either.
    static const QString isNewerPush =
        "newer.repository_id = old.repository_id AND newer.ref = old.ref AND "
        "newer.sequence > old.sequence AND (newer.remote IN ('', old.remote) OR old.remote = '')";
    return database
        .value("SELECT EXISTS (SELECT 1 FROM events newer CROSS JOIN deliveries d WHERE "
               "newer.type = 'git.push' AND " +
                   isNewerPush +
                   " AND d.event = newer.id AND "
                   "+d.endpoint = ? AND +d.state != 'cancelled') OR EXISTS (SELECT 1 FROM "
                   "pruned_pushes newer "
                   "WHERE newer.endpoint = ? AND " +
                   isNewerPush + ") FROM events old WHERE old.id = ?",
               {endpoint, endpoint, eventRow})
        .toBool();
}

QString formatSupersededReason(const QString& ref, const QString& endpoint)
{
    return "a newer push of " + shortRef(ref) + " supersedes it at " + endpoint +
           ", so this one could roll a deployment back";
}

void recordPrunedDelivery(Database& database, qint64 eventRow, const QString& endpoint)
{
    database.execute(
        "INSERT INTO pruned_pushes SELECT ?, repository_id, ref, remote, sequence FROM "
        "events WHERE id = ? AND type = 'git.push' "
        "ON CONFLICT DO UPDATE SET sequence = max(sequence, excluded.sequence)",
        {endpoint, eventRow});
}

void cancelSupersededPushes(Database& database, QList<qint64> deliveryRows,
                            const QStringList& exemptEndpoints, Millis now)
{
    // Oldest first, so that isSuperseded() does not scan the pushes that were just cancelled.
    std::ranges::sort(deliveryRows);
    for (const qint64 deliveryRow : std::as_const(deliveryRows)) {
        const Row row =
            database.row("SELECT event, endpoint, ref, type FROM deliveries d JOIN events e "
                         "ON e.id = d.event WHERE d.id = ?",
                         {deliveryRow});
        const QString endpoint = row[1].toString();
        const QString ref = row[2].toString();
        if (row[3] != event_type::push || isTagRef(ref) || exemptEndpoints.contains(endpoint) ||
            !isSuperseded(database, row[0].toLongLong(), endpoint))
            continue;
        cancel(database, deliveryRow, now);
        database.execute("UPDATE deliveries SET last_error = ? WHERE id = ?",
                         {formatSupersededReason(ref, endpoint), deliveryRow});
    }
}

} // namespace githook::queue

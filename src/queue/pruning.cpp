#include "queue/pruning.h"

#include "queue/supersession.h"

namespace githook::queue
{
namespace
{

constexpr int eventsAtOnce = 100;

void pruneEvent(Database& database, const QVariant& event, Millis cutoff)
{
    for (const Row& row :
         database.rows("DELETE FROM deliveries WHERE event = ? AND updated_at < ? AND "
                       "+state IN ('delivered', 'cancelled') RETURNING endpoint, id, lane, state",
                       {event, cutoff})) {
        database.execute("INSERT INTO endpoints (name, pruned) VALUES (?, ?) "
                         "ON CONFLICT DO UPDATE SET pruned = max(pruned, excluded.pruned)",
                         row.first(2));
        if (row[3] == "delivered")
            recordPrunedDelivery(database, event.toLongLong(), row[0].toString());
        // A ping's lane is named after its event alone.
        database.execute("DELETE FROM lanes WHERE id = ? AND NOT instr(name, ' ')", {row[2]});
    }
    database.execute("DELETE FROM events WHERE id = ? AND id NOT IN (SELECT push FROM undecided) "
                     "AND id NOT IN (SELECT event FROM undecided) "
                     "AND NOT EXISTS (SELECT 1 FROM deliveries WHERE event = events.id)",
                     {event});
}

} // namespace

std::optional<qint64> prune(Database& database, Millis cutoff, qint64 from)
{
    const QList<Row> events =
        database.rows("SELECT id FROM (SELECT id, created_at FROM events WHERE id > ? ORDER BY id "
                      "LIMIT ?) WHERE created_at < ?",
                      {from, eventsAtOnce, cutoff});
    if (events.isEmpty())
        return std::nullopt;
    database.transaction([&] {
        for (const Row& event : events)
            pruneEvent(database, event[0], cutoff);
    });
    return events.last()[0].toLongLong();
}

} // namespace githook::queue

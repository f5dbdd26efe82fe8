#include "receiver/store/queues.h"

#include "base/text.h"

namespace githook::receiver
{
namespace
{

QVariant selectQueueId(Database& database, const QString& name)
{
    return database.value("SELECT id FROM queues WHERE name = ?", {name});
}

} // namespace

QueueId openQueue(Database& database, const QString& name)
{
    if (!selectQueueId(database, name).isValid()) {
        database.transaction([&] {
            database.execute("UPDATE queues SET name = ? WHERE name IS NULL", {name});
            database.execute("INSERT INTO queues (name) VALUES (?) ON CONFLICT DO NOTHING", {name});
        });
    }
    return findQueue(database, name);
}

QueueId findQueue(Database& database, const QString& name)
{
    if (const QVariant id = selectQueueId(database, name); id.isValid())
        return QueueId(id.toLongLong());
    QStringList names;
    for (const Row& row : database.rows("SELECT name FROM queues WHERE name IS NOT NULL"))
        names << row[0].toString();
    throw Error(unknownName("queue", name, names), Error::Kind::Usage);
}

QMap<QString, qint64> countWaitingInOtherQueues(Database& database, QueueId ownQueue)
{
    QMap<QString, qint64> counts;
    for (const Row& row :
         database.rows("SELECT name, COUNT(*) FROM inbox JOIN queues ON queues.id = queue "
                       "WHERE due_at IS NOT NULL AND queue <> ? GROUP BY name",
                       {toVariant(ownQueue)}))
        counts.insert(row[0].toString(), row[1].toLongLong());
    return counts;
}

} // namespace githook::receiver

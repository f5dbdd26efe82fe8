#pragma once

#include "sql/database.h"

/// The named queues of an inbox. A receiver deduplicates and runs only the events of its own.
namespace githook::receiver
{

enum class QueueId : qint64 {};

inline QVariant toVariant(QueueId queue)
{
    return qint64(queue);
}

/// Returns the queue `name`, creating it if necessary. The first queue of an inbox takes over the
/// events that were stored before there were queues.
QueueId openQueue(Database& database, const QString& name);

/// Throws, listing the existing names, if there is no queue `name`.
QueueId findQueue(Database& database, const QString& name);

/// The number of events that wait for a run in each queue other than `ownQueue`, by name. Queues
/// without such events are left out.
QMap<QString, qint64> countWaitingInOtherQueues(Database& database, QueueId ownQueue);

} // namespace githook::receiver

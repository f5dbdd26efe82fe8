#include "capture/operation.h"

#include "queue/history.h"
#include "queue/supersession.h"

namespace githook::capture
{

CapturedOperation createOperation(const Clone& clone, const Occurrence& occurrence,
                                  QList<queue::NewEvent> events)
{
    const auto& [order, push, entry] = occurrence;
    CapturedOperation operation{.events = std::move(events), .entry = entry};
    if (!push)
        return operation;
    operation.pushKey = push->key;
    if (push->byName && !entry && push->verdict >= Verdict::Inferred &&
        push->change.ref.startsWith(u"refs/heads/"))
        operation.missingEntry = {getMissingEntryKey(clone, *push), push->exitTime};
    return operation;
}

QString getMissingEntryKey(const Clone& clone, const RefPush& push)
{
    return "entry " + clone.token + ' ' + push.change.ref + ' ' + push.change.after;
}

QList<queue::StoredEvent> storeOperation(Database& database, const Clone& clone,
                                         CapturedOperation& operation, const Settings& settings,
                                         Millis now)
{
    QList<queue::StoredEvent> storedEvents;
    for (queue::NewEvent& event : std::exchange(operation.events, {})) {
        const qint64 pushRow = storedEvents.isEmpty() ? 0 : storedEvents.first().row;
        if (const auto stored = queue::addEvent(database, event, now, pushRow)) {
            storedEvents << *stored;
            if (stored->isLate)
                queue::cancelSupersededPushes(
                    database, queue::findDeliveries(database, {.event = stored->row}),
                    settings.getChatEndpointNames(), now);
            event.envelope = stored->envelope;
            event.isLate = stored->isLate;
            operation.events << std::move(event);
        }
    }
    if (!operation.pushKey.isEmpty())
        database.execute("REPLACE INTO judged VALUES (?, ?)", {operation.pushKey, now});
    if (const auto& missing = operation.missingEntry)
        database.execute("REPLACE INTO judged VALUES (?, ?)", {missing->first, missing->second});
    if (const auto& entry = operation.entry) {
        markSeen(database, clone, *entry);
        if (entry->kind == Entry::Kind::Tag)
            database.execute("INSERT OR IGNORE INTO own_tags VALUES (?, ?, ?)",
                             {clone.row, entry->ref, entry->after});
    }
    return storedEvents;
}

} // namespace githook::capture

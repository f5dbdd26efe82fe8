#pragma once

#include "capture/timeline.h"
#include "config/settings.h"
#include "queue/events.h"

namespace githook::capture
{

/// What capture stores for one occurrence: its events, and the markers that keep it from being
/// captured again.
struct CapturedOperation {
    QList<queue::NewEvent> events; ///< A release follows its push.
    QString pushKey;               ///< See RefPush::key.

    /// See getMissingEntryKey(), and when git exited; set for a push whose entry may yet appear.
    std::optional<std::pair<QString, Millis>> missingEntry;

    std::optional<Entry> entry; ///< Only `kind`, `ref`, `after` and `hash` are used.
};

CapturedOperation createOperation(const Clone& clone, const Occurrence& occurrence,
                                  QList<queue::NewEvent> events);

/// A log is unreadable while git renames it, so a push's entry can appear after its verdict.
/// This key then identifies it.
QString getMissingEntryKey(const Clone& clone, const RefPush& push);

/// Stores the operation, and gives the envelopes of `operation.events` their ids and sequence.
/// Drops from that list an event whose `once` key has been used. Call it inside a transaction.
QList<queue::StoredEvent> storeOperation(Database& database, const Clone& clone,
                                         CapturedOperation& operation, const Settings& settings,
                                         Millis now);

} // namespace githook::capture

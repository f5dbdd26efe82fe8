#pragma once

#include "capture/operation.h"

/// A copy of a clone's recently captured operations, in its git directory.
///
/// A queue that is restored from a backup does not contain them, while the reflogs do. Without
/// the journal it would send them again as new events, and a receiver would run old pushes last.
///
/// Each line is one transaction: JSON, a tab, and its position, a rising number that the queue
/// commits too. The JSON holds the previous position, which reveals a missing line. A line is
/// written before its transaction commits, so a crash also leaves the journal one line ahead.
namespace githook::capture
{

/// Call at the end of the transaction that stores `operations`. It does not sync the file, and only
/// logs a failure to write it: the queue has the events.
void appendToJournal(Database& database, const Clone& clone,
                     const QList<CapturedOperation>& operations, Millis now);

struct JournalReplay {
    QList<queue::StoredEvent> events;
    bool isRestoredQueue = false; ///< The queue lacked more than a crash explains.
};

/// Stores what the journal has and the queue lacks, with the same ids and sequence. Call it inside
/// a transaction.
JournalReplay replayJournal(Database& database, const Clone& clone, const Settings& settings,
                            Millis now);

/// Deletes the journals of all installations in the git directory `commonDirectory`.
void deleteJournals(const QString& commonDirectory);

} // namespace githook::capture

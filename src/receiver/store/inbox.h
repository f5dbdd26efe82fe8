#pragma once

#include "receiver/event.h"
#include "receiver/store/queues.h"

/// Putting events into the inbox, and looking at them.
namespace githook::receiver
{

enum class EventState {
    Received,
    Processing,
    Processed,
    Retryable,
    DeadLetter,
    Superseded,
    Skipped
};

/// The name that is stored and shown, such as "failed_retryable".
const char* getStateName(EventState state);

QStringList getStateNames();

/// Throws a usage error for an unknown name.
EventState parseState(const QString& name);

struct Arrival {
    enum class Novelty { New, Duplicate, Replay };

    Event event;
    std::optional<qint64> request; ///< The webhook's fingerprint; nothing when it was polled.
    Millis clockOffset = 0;        ///< See ClockOffsets.
};

/// Stores the events that are new, in one transaction, and says which those were.
QList<Arrival::Novelty> addEvents(Database& database, QueueId queue, const QList<Arrival>& arrivals,
                                  Millis now);

struct Entry {
    qint64 row = 0;
    QueueId queue{};
    QString queueName; ///< Empty until a receiver has opened the upgraded inbox.
    Event event;       ///< Only its id and type once it is pruned.
    EventState state{};
    int attempts = 0;
    Millis receivedAt = 0;
    Millis clockOffset = 0;
    std::optional<Millis> finishedAt; ///< Of the latest run.
    std::optional<Millis> retryAt;
    bool onlyPolled = false;
    int duplicates = 0;
    QString note; ///< Why it failed, or what superseded it.
    QByteArray output;

    bool isPruned() const { return event.body.isEmpty(); }
};

/// An unset field matches every event.
struct EntryFilter {
    std::optional<QueueId> queue;
    std::optional<EventState> state;
};

/// Newest first, from the row before `beforeRow`.
QList<Entry> listEvents(Database& database, const EntryFilter& filter, qint64 beforeRow,
                        qint64 limit);

/// The entries of the event with `idPart` in its id: one for each queue that has it. Throws when no
/// event has, or several.
QList<Entry> findEvent(Database& database, std::optional<QueueId> queue, const QString& idPart);

/// The id of a started push that is newer than the entry's event, if there is one.
std::optional<QString> findNewerPushId(Database& database, const Entry& entry);

/// Makes an event wait for a run again, with all its attempts; a `forced` one is neither skipped
/// nor superseded. False when it has changed since it was read.
bool retryEvent(Database& database, const Entry& entry, bool forced);

/// The same for every dead letter, none of them forced. Returns their number.
int retryDeadLetters(Database& database, std::optional<QueueId> queue);

/// Deletes the body and output of up to `limit` processed, superseded or skipped events that
/// finished before `cutoff`. Returns their number.
int pruneEvents(Database& database, QueueId queue, Millis cutoff, int limit);

struct Backlog {
    qint64 waiting = 0;
    qint64 processing = 0;
    qint64 dead = 0;
    qint64 onlyPolled = 0;
};
Backlog backlog(Database& database, QueueId queue);

/// A queue's small named values, such as a feed's cursor. Empty when unset.
QString mark(Database& database, QueueId queue, const QString& name);
void setMark(Database& database, QueueId queue, const QString& name, const QString& value);

} // namespace githook::receiver

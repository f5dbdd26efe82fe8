#pragma once

#include "base/clock.h"
#include "model/decision.h"
#include "sql/database.h"

#include <QJsonObject>

/// Taking events into the queue. Call these inside a transaction.
namespace githook::queue
{

struct NewEvent {
    QJsonObject envelope; ///< Less its ids and its sequence.
    QList<Decision> decisions;
    QString doubt;                   ///< Why the user must settle it, if any decision is held.
    QString once;                    ///< If set, no second event with this key is ever queued.
    std::optional<Millis> startTime; ///< See PushPosition.
    bool hasIdentity = false; ///< The envelope already has the ids and the sequence to store.
    bool isLate = false;      ///< With `hasIdentity`: see StoredEvent.
};

struct StoredEvent {
    qint64 row = 0;
    QJsonObject envelope;
    QList<Decision> decisions;
    bool isLate = false; ///< See countNewerPushes(). Its sequence is below theirs.
};

/// For an event whose envelope has its ids and sequence; the parsed one has `hasIdentity`.
QJsonObject serializeEvent(const NewEvent& event);
NewEvent parseEvent(const QJsonValue& json);

/// Stores the event, and queues it wherever it goes and is not held. `push` is the row of the push
/// that a release hangs on. Nothing when its `once` key has been used.
std::optional<StoredEvent> addEvent(Database& database, const NewEvent& event, Millis now,
                                    qint64 push = 0);

/// False when the key had been used before.
bool useOnce(Database& database, const QString& key);

void addDeliveries(Database& database, const StoredEvent& event, const Decision& decision,
                   Millis now);

/// The envelope as it would be if it were stored now.
QJsonObject asIfNext(Database& database, QJsonObject envelope, Millis now);

/// Throws when there is none.
qint64 latestEvent(Database& database);

StoredEvent readEvent(Database& database, qint64 row);
void saveDecisions(Database& database, const StoredEvent& event);

/// The endpoints that it has been queued for.
QStringList recipientsOf(const QList<Decision>& decisions);
QStringList collectRecipients(const QList<StoredEvent>& events);

} // namespace githook::queue

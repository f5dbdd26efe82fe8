#include "queue/events.h"

#include "base/json.h"
#include "base/log.h"
#include "base/ulid.h"
#include "model/event.h"
#include "queue/lanes.h"
#include "queue/order.h"
#include "queue/store.h"
#include "queue/unsent.h"

#include <algorithm>

namespace githook::queue
{
namespace
{

QJsonObject serializeDecisions(const QList<Decision>& decisions)
{
    QJsonObject json;
    for (const auto& [endpoint, kinds, reason, held, failsOnlyRemote] : decisions)
        json[endpoint] = QJsonObject{
            {"kinds", QJsonArray::fromStringList(kinds)}, {"reason", reason}, {"held", held}};
    return json;
}

QList<Decision> parseDecisions(const QJsonObject& json)
{
    QList<Decision> decisions;
    for (const QString& endpoint : json.keys())
        decisions << Decision{endpoint, toStrings(json[endpoint]["kinds"]),
                              json[endpoint]["reason"].toString(), json[endpoint]["held"].toBool()};
    return decisions;
}

/// Returns std::nullopt if `event` is not a push of a branch, or if the user asked for it.
std::optional<PushPosition> getPushPosition(const NewEvent& event)
{
    const QJsonValue data = event.envelope[u"data"];
    if (event.envelope[u"event_type"] != event_type::push || isDeliberate(event.envelope) ||
        isTagRef(data[u"ref"].toString()))
        return std::nullopt;
    return PushPosition{.before = data[u"before"].toString(),
                        .after = data[u"after"].toString(),
                        .time = event.startTime.value_or(
                            parseTime(event.envelope[u"occurred_at"].toString()).value_or(0)),
                        .isRecorded = event.startTime.has_value(),
                        .isForced = data[u"forced"].toBool()};
}

/// If `push` is late, returns the sequence that puts it before the newer pushes.
std::optional<qint64> findLateSequence(Database& database, const QJsonObject& envelope,
                                       const PushPosition& push, Millis now)
{
    const QList<Row> rows = database.rows(
        "SELECT before_id, after_id, started_at, occurred_at, sequence FROM events WHERE "
        "type = 'git.push' AND repository_id = ? AND ref = ? AND remote = ? "
        "ORDER BY sequence DESC LIMIT 16",
        {envelope[u"source"][u"repository_id"].toString(), envelope[u"data"][u"ref"].toString(),
         getRemoteKey(envelope)});
    QList<PushPosition> stored;
    QList<qint64> sequences;
    for (const Row& row : rows) {
        // A deliberate push has no position.
        if (!row[0].isValid())
            continue;
        stored << PushPosition{.before = row[0].toString(),
                               .after = row[1].toString(),
                               .time = row[2].isValid() ? row[2].toLongLong()
                                                        : parseTime(row[3].toString()).value_or(0),
                               .isRecorded = row[2].isValid()};
        sequences << row[4].toLongLong();
    }
    const int newerCount = countNewerPushes(push, stored, now);
    return newerCount > 0 ? std::optional(sequences[newerCount - 1] - 1) : std::nullopt;
}

StoredEvent insertEvent(Database& database, const NewEvent& event, Millis now)
{
    StoredEvent stored{0,
                       event.hasIdentity ? event.envelope : asIfNext(database, event.envelope, now),
                       event.decisions, event.isLate};
    const std::optional<PushPosition> push = getPushPosition(event);
    if (push && !event.hasIdentity) {
        if (const auto sequence = findLateSequence(database, event.envelope, *push, now)) {
            stored.envelope[u"sequence"] = *sequence;
            stored.isLate = true;
        }
    }
    const QJsonObject& envelope = stored.envelope;
    const qint64 sequence = envelope[u"sequence"].toInteger();
    database.execute("UPDATE installation SET sequence = max(sequence, ?)", {sequence});
    stored.row = database.insert(
        "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {envelope["event_id"].toString(), envelope["event_type"].toString(),
         envelope["source"]["repository_id"].toString(),
         envelope["source"]["repository"].toString(), envelope["data"]["ref"].toString(),
         commitOf(envelope), sequence, summaryOf(envelope), envelope["occurred_at"].toString(), now,
         toJson(serializeDecisions(event.decisions)), toJson(envelope), getRemoteKey(envelope),
         push ? push->before : QVariant(), push ? push->after : QVariant(),
         push && push->isRecorded ? push->time : QVariant()});
    return stored;
}

} // namespace

QJsonObject serializeEvent(const NewEvent& event)
{
    return {{"envelope", event.envelope},
            {"decisions", serializeDecisions(event.decisions)},
            {"undecided_reason", event.doubt},
            {"once", event.once},
            {"is_late", event.isLate},
            {"start_time", event.startTime ? *event.startTime : QJsonValue()}};
}

NewEvent parseEvent(const QJsonValue& json)
{
    const QJsonValue startTime = json["start_time"];
    return {.envelope = json["envelope"].toObject(),
            .decisions = parseDecisions(json["decisions"].toObject()),
            .doubt = json["undecided_reason"].toString(),
            .once = json["once"].toString(),
            .startTime = startTime.isDouble() ? std::optional(startTime.toInteger()) : std::nullopt,
            .hasIdentity = true,
            .isLate = json["is_late"].toBool()};
}

QJsonObject asIfNext(Database& database, QJsonObject envelope, Millis now)
{
    const Row installation = database.row("SELECT id, sequence FROM installation");
    QJsonObject source = envelope["source"].toObject();
    source["installation_id"] = installation[0].toString();
    envelope["source"] = source;
    envelope["sequence"] = getNextSequence(installation[1].toLongLong(), now);
    envelope["event_id"] = newUlid(now);
    return envelope;
}

qint64 latestEvent(Database& database)
{
    const QVariant row = database.value("SELECT max(id) FROM events");
    if (!row.isValid())
        throw Error("there has been no event yet; `githook doctor` checks this repository");
    return row.toLongLong();
}

std::optional<StoredEvent> addEvent(Database& database, const NewEvent& event, Millis now,
                                    qint64 push)
{
    if (!event.once.isEmpty() &&
        database.value("SELECT 1 FROM once WHERE key = ?", {event.once}).isValid())
        return std::nullopt;
    const StoredEvent stored = insertEvent(database, event, now);
    const QJsonObject& envelope = stored.envelope;
    const QString id = envelope["event_id"].toString();
    const QString type = envelope["event_type"].toString();
    recordIfUnsent(database, stored);
    count(database, "events", type);
    for (const Decision& decision : event.decisions) {
        if (!decision.held)
            addDeliveries(database, stored, decision, now);
    }
    const bool isHeld = std::ranges::any_of(event.decisions, &Decision::held);
    const QStringList recipients = recipientsOf(event.decisions);
    // A release that may never have happened must not keep the real one out.
    const bool keepsKey = isHeld && recipients.isEmpty();
    if (isHeld)
        database.execute(
            "INSERT INTO undecided VALUES (?, ?, ?, ?)",
            {stored.row, push ? push : stored.row, event.doubt, keepsKey ? event.once : QString()});
    if (!keepsKey)
        useOnce(database, event.once);
    logLine("event_id=" + id + ' ' + type + ' ' + envelope["data"]["ref"].toString() + " for [" +
            recipients.join(' ') + (isHeld ? "], undecided" : "]"));
    return stored;
}

bool useOnce(Database& database, const QString& key)
{
    return key.isEmpty() || database.execute("INSERT OR IGNORE INTO once VALUES (?)", {key}) > 0;
}

void addDeliveries(Database& database, const StoredEvent& event, const Decision& decision,
                   Millis now)
{
    if (!decision.goes())
        return;
    const qint64 lane = laneFor(database, decision.endpoint, event.envelope);
    for (const QString& kind : decision.kinds)
        database.execute("INSERT INTO deliveries (uid, event, endpoint, kind, repository_id, lane, "
                         "sequence, created_at, updated_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                         {newUlid(now), event.row, decision.endpoint, kind,
                          event.envelope["source"]["repository_id"].toString(), lane,
                          event.envelope["sequence"].toInteger(), now, now});
    wakeLane(database, lane, now);
}

StoredEvent readEvent(Database& database, qint64 row)
{
    const Row stored = database.row("SELECT envelope, decisions FROM events WHERE id = ?", {row});
    if (stored.isEmpty())
        throw Error("the event is no longer in the history");
    return {row, parseObject(stored[0].toByteArray()),
            parseDecisions(parseObject(stored[1].toByteArray()))};
}

void saveDecisions(Database& database, const StoredEvent& event)
{
    database.execute("UPDATE events SET decisions = ? WHERE id = ?",
                     {toJson(serializeDecisions(event.decisions)), event.row});
}

QStringList recipientsOf(const QList<Decision>& decisions)
{
    QStringList names;
    for (const Decision& decision : decisions) {
        if (decision.goes() && !decision.held)
            names << decision.endpoint;
    }
    return names;
}

QStringList collectRecipients(const QList<StoredEvent>& events)
{
    QStringList names;
    for (const StoredEvent& event : events)
        names << recipientsOf(event.decisions);
    names.removeDuplicates();
    return names;
}

} // namespace githook::queue

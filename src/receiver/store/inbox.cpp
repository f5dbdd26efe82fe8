#include "receiver/store/inbox.h"

#include "base/error.h"
#include "base/text.h"
#include "receiver/store/push_history.h"
#include "receiver/store/schema.h"

#include <algorithm>
#include <array>

namespace githook::receiver
{
namespace
{

using Novelty = Arrival::Novelty;

constexpr std::array stateNames{"received",         "processing", "processed", "failed_retryable",
                                "failed_permanent", "superseded", "skipped"};

const QString retrySql = "UPDATE inbox SET state = 'received', due_at = 0, failures = 0, ";

Novelty addEvent(Database& database, QueueId queue, const Arrival& arrival, qint64 lane, Millis now)
{
    static const QString insert =
        "INSERT INTO inbox (queue, event_id, event_type, lane, state, due_at, request, "
        "received_at, clock_offset, body) "
        "VALUES (?, ?, ?, ?, 'received', 0, ?, ?, ?, ?) ON CONFLICT (event_id, queue) DO NOTHING";
    const Event& event = arrival.event;
    const QVariant request = arrival.request ? QVariant(*arrival.request) : QVariant();
    if (database.execute(insert, {toVariant(queue), event.id(), event.type(), lane, request, now,
                                  arrival.clockOffset, event.body}) > 0)
        return Novelty::New;
    if (!arrival.request)
        return Novelty::Duplicate;
    const Row known = database.row("SELECT id, request FROM inbox WHERE event_id = ? AND queue = ?",
                                   {event.id(), toVariant(queue)});
    if (!known.value(1).isValid())
        database.execute("UPDATE inbox SET request = ? WHERE id = ?", {request, known.value(0)});
    else if (known[1].toLongLong() == *arrival.request)
        return Novelty::Replay;
    return database.execute("INSERT INTO repeats VALUES (?, ?) ON CONFLICT DO NOTHING",
                            {known.value(0), request}) > 0
               ? Novelty::Duplicate
               : Novelty::Replay;
}

QList<Entry> select(Database& database, const QString& condition, const Row& arguments)
{
    const auto time = [](const QVariant& value) {
        return value.toLongLong() > 0 ? std::optional(value.toLongLong()) : std::nullopt;
    };
    QList<Entry> entries;
    for (const Row& row : database.rows(
             "SELECT id, body, state, attempts, received_at, finished_at, due_at, request, "
             "(SELECT COUNT(*) FROM repeats WHERE event = inbox.id), note, output, queue, "
             "(SELECT name FROM queues WHERE queues.id = queue), clock_offset, event_id, "
             "event_type FROM inbox WHERE " +
                 condition,
             arguments)) {
        const QByteArray body = row[1].toByteArray();
        const QJsonObject prunedEnvelope{{"event_id", row[14].toString()},
                                         {"event_type", row[15].toString()}};
        entries << Entry{.row = row[0].toLongLong(),
                         .queue = QueueId(row[11].toLongLong()),
                         .queueName = row[12].toString(),
                         .event = body.isEmpty() ? Event{{}, prunedEnvelope} : Event::parse(body),
                         .state = parseState(row[2].toString()),
                         .attempts = row[3].toInt(),
                         .receivedAt = row[4].toLongLong(),
                         .clockOffset = row[13].toLongLong(),
                         .finishedAt = time(row[5]),
                         .retryAt = time(row[6]),
                         .onlyPolled = !row[7].isValid(),
                         .duplicates = row[8].toInt(),
                         .note = row[9].toString(),
                         .output = row[10].toByteArray()};
    }
    return entries;
}

/// The start of a condition that matches `queue`, or any queue if it is unset.
QString formatQueueCondition(std::optional<QueueId> queue)
{
    return queue ? QString("queue = %1 AND ").arg(qint64(*queue)) : QString();
}

QString getMarkKey(QueueId queue, const QString& name)
{
    return QString::number(qint64(queue)) + ' ' + name;
}

} // namespace

const char* getStateName(EventState state)
{
    return stateNames.at(size_t(state));
}

QStringList getStateNames()
{
    return {stateNames.begin(), stateNames.end()};
}

EventState parseState(const QString& name)
{
    const auto found = std::ranges::find_if(
        stateNames, [&](const char* each) { return name == QLatin1String(each); });
    if (found == stateNames.end())
        throw Error(unknownName("state", name, getStateNames()), Error::Kind::Usage);
    return EventState(found - stateNames.begin());
}

QList<Novelty> addEvents(Database& database, QueueId queue, const QList<Arrival>& arrivals,
                         Millis now)
{
    // Every receiver inserts in the same order, so that two with the same events cannot deadlock.
    std::vector<std::tuple<qint64, qint64, QString, qsizetype>> order;
    for (qsizetype i = 0; i < arrivals.size(); ++i) {
        const Event& event = arrivals[i].event;
        order.emplace_back(event.lane(), event.sequence().value_or(0), event.id(), i);
    }
    std::ranges::sort(order);
    QList<Novelty> novelties(arrivals.size());
    database.transaction([&] {
        for (const auto& [lane, sequence, id, index] : order)
            novelties[index] = addEvent(database, queue, arrivals[index], lane, now);
    });
    return novelties;
}

QList<Entry> listEvents(Database& database, const EntryFilter& filter, qint64 beforeRow,
                        qint64 limit)
{
    const QString page = formatQueueCondition(filter.queue) + "id < ? ORDER BY id DESC LIMIT ?";
    return filter.state ? select(database, "state = ? AND " + page,
                                 {getStateName(*filter.state), beforeRow, limit})
                        : select(database, page, {beforeRow, limit});
}

QList<Entry> findEvent(Database& database, std::optional<QueueId> queue, const QString& idPart)
{
    const QString byId = formatQueueCondition(queue) + "event_id = ? ORDER BY id";
    if (QList<Entry> entries = select(database, byId, {idPart}); !entries.isEmpty())
        return entries;
    const QString escaped =
        idPart.toUpper().replace('!', "!!").replace('%', "!%").replace('_', "!_");
    const QList<Row> ids =
        database.rows("SELECT DISTINCT event_id FROM inbox WHERE " + formatQueueCondition(queue) +
                          "UPPER(event_id) LIKE ? ESCAPE '!' LIMIT 2",
                      {'%' + escaped + '%'});
    if (ids.isEmpty() || idPart.isEmpty())
        throw Error("no event's id holds '" + idPart + "'; `githook inbox list` shows them");
    if (ids.size() > 1)
        throw Error('\'' + idPart + "' is part of several ids, such as " + ids[0][0].toString() +
                    " and " + ids[1][0].toString() + "; give more of it");
    return select(database, byId, ids[0]);
}

std::optional<QString> findNewerPushId(Database& database, const Entry& entry)
{
    const auto target = entry.event.pushTarget();
    if (!target)
        return std::nullopt;
    const auto newer =
        PushHistory(database, entry.queue, *target)
            .findNewerPush(entry.event.getPushFacts(entry.receivedAt, entry.clockOffset));
    return newer ? std::optional(newer->eventId) : std::nullopt;
}

bool retryEvent(Database& database, const Entry& entry, bool forced)
{
    return database.execute(retrySql + "forced = ? WHERE id = ? AND state = ? AND length(body) > 0",
                            {int(forced), entry.row, getStateName(entry.state)}) > 0;
}

int retryDeadLetters(Database& database, std::optional<QueueId> queue)
{
    return database.execute(retrySql + "forced = 0 WHERE " + formatQueueCondition(queue) +
                            "state = 'failed_permanent'");
}

int pruneEvents(Database& database, QueueId queue, Millis cutoff, int limit)
{
    int prunedCount = 0;
    // PostgreSQL rechecks only the outer condition after a concurrent `inbox retry`.
    database.transaction([&] {
        prunedCount = database.execute(
            "UPDATE inbox SET body = ?, output = NULL WHERE id IN (SELECT id FROM inbox WHERE "
            "queue = ? AND finished_at < ? AND " +
                isPrunable + " LIMIT ?) AND due_at IS NULL AND state <> 'processing'",
            {QByteArray(), toVariant(queue), cutoff, limit});
    });
    return prunedCount;
}

Backlog backlog(Database& database, QueueId queue)
{
    const Row row =
        database.row("SELECT (SELECT COUNT(*) FROM inbox WHERE queue = ? AND due_at IS NOT NULL), "
                     "(SELECT COUNT(*) FROM claims WHERE queue = ?), "
                     "(SELECT COUNT(*) FROM inbox WHERE queue = ? AND state = 'failed_permanent'), "
                     "(SELECT COUNT(*) FROM inbox WHERE queue = ? AND request IS NULL)",
                     Row(4, toVariant(queue)));
    return {row[0].toLongLong(), row[1].toLongLong(), row[2].toLongLong(), row[3].toLongLong()};
}

QString mark(Database& database, QueueId queue, const QString& name)
{
    return database.value("SELECT value FROM marks WHERE name = ?", {getMarkKey(queue, name)})
        .toString();
}

void setMark(Database& database, QueueId queue, const QString& name, const QString& value)
{
    database.transaction([&] {
        database.execute("INSERT INTO marks VALUES (?, ?) "
                         "ON CONFLICT (name) DO UPDATE SET value = excluded.value",
                         {getMarkKey(queue, name), value});
    });
}

} // namespace githook::receiver

#include "queue/undecided.h"

#include "base/json.h"
#include "queue/events.h"
#include "queue/supersession.h"

namespace githook::queue
{
namespace
{

qint64 findPush(Database& database, const QString& part)
{
    const QList<Row> found = database.rows(
        "SELECT DISTINCT push FROM undecided JOIN events ON id = push WHERE instr(uid, ?)",
        {part.toUpper()});
    if (part.isEmpty() || found.size() != 1)
        throw Error((found.isEmpty() ? "no" : "more than one") +
                    QString(" undecided push has '%1' in its id; `githook undecided` lists them")
                        .arg(part));
    return found[0][0].toLongLong();
}

} // namespace

QJsonArray listUndecided(Database& database)
{
    QJsonArray list;
    for (const Row& row : database.rows(
             "SELECT envelope, summary, reason FROM (SELECT push, min(reason) AS reason FROM "
             "undecided GROUP BY push) CROSS JOIN events ON id = push ORDER BY push")) {
        const QJsonObject envelope = parseObject(row[0].toByteArray());
        const QJsonValue data = envelope["data"];
        list << QJsonObject{
            {"id", envelope["event_id"]},
            {"repository_id", envelope["source"]["repository_id"]},
            {"repository", envelope["source"]["repository"]},
            {"remote", data["remote"]["name"].toString(data["remote"]["url"].toString())},
            {"ref", data["ref"]},
            {"before", data["before"]},
            {"after", data["after"]},
            {"summary", row[1].toString()},
            {"reason", row[2].toString()},
            {"occurred_at", envelope["occurred_at"]}};
    }
    return list;
}

QJsonObject settleUndecided(Database& database, const QString& part, bool send, bool force,
                            Millis now)
{
    const qint64 push = findPush(database, part);
    QStringList endpoints;
    for (const Row& row :
         database.rows("SELECT event, once FROM undecided WHERE push = ? ORDER BY event", {push})) {
        StoredEvent event = readEvent(database, row[0].toLongLong());
        const bool goes = send && useOnce(database, row[1].toString());
        for (Decision& decision : event.decisions) {
            if (!std::exchange(decision.held, false))
                continue;
            if (!goes) {
                decision = {decision.endpoint, {}, send ? "it was released before" : "dismissed"};
                continue;
            }
            if (event.row == push && !force && isSuperseded(database, push, decision.endpoint))
                throw Error(formatSupersededReason(event.envelope.value("data")["ref"].toString(),
                                                   decision.endpoint),
                            Error::Kind::NeedsForce);
            decision.reason = "it was undecided, and then sent by hand";
            addDeliveries(database, event, decision, now);
            endpoints << decision.endpoint;
        }
        saveDecisions(database, event);
    }
    database.execute("DELETE FROM undecided WHERE push = ?", {push});
    endpoints.removeDuplicates();
    return {{"id", readEvent(database, push).envelope.value("event_id")},
            {"endpoints", QJsonArray::fromStringList(endpoints)}};
}

} // namespace githook::queue

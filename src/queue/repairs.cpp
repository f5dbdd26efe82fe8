#include "queue/repairs.h"

#include "base/text.h"
#include "queue/events.h"
#include "queue/history.h"
#include "queue/lanes.h"
#include "queue/supersession.h"

#include <algorithm>

namespace githook::queue
{
namespace
{

struct Subject {
    qint64 row, event, lane, sequence;
    QString id, endpoint, kind, state, ref;
};

Subject read(Database& database, qint64 row)
{
    const Row values =
        database.row("SELECT event, lane, d.sequence, d.uid, endpoint, kind, state, ref "
                     "FROM deliveries d JOIN events e ON e.id = d.event WHERE d.id = ?",
                     {row});
    const auto number = [&](int column) { return values.value(column).toLongLong(); };
    const auto text = [&](int column) { return values.value(column).toString(); };
    return {row, number(0), number(1), number(2), text(3), text(4), text(5), text(6), text(7)};
}

void requeue(Database& database, const Subject& subject, Millis now)
{
    database.execute("UPDATE deliveries SET state = iif(state IN ('sending', 'retrying'), state, "
                     "'queued'), failures = 0, waited = 0, delay = 0, reported = 0, updated_at = ? "
                     "WHERE id = ?",
                     {now, subject.row});
    wakeLane(database, subject.lane, now);
}

/// `subjects` are deliveries of one event, which become deliveries of one new event.
QList<qint64> renew(Database& database, const QList<Subject>& subjects, Millis now)
{
    NewEvent event{readEvent(database, subjects[0].event).envelope};
    event.envelope["redelivery_of"] = event.envelope.value("event_id");
    QMap<QString, QStringList> kinds;
    for (const Subject& subject : subjects) {
        kinds[subject.endpoint] << subject.kind;
        if (subject.state == "failed")
            cancel(database, subject.row, now);
    }
    for (const auto& [endpoint, list] : kinds.asKeyValueRange())
        event.decisions << Decision{endpoint, list, "it was redelivered as a new event"};
    return findDeliveries(database, {.event = addEvent(database, event, now).value().row});
}

bool needsForce(Database& database, const Subject& subject, const Redelivery& how)
{
    const bool keepsItsTurn =
        !how.asNew && QStringList{"queued", "sending", "retrying"}.contains(subject.state);
    return !how.force && !keepsItsTurn && !how.chatEndpoints.contains(subject.endpoint) &&
           isSuperseded(database, subject.event, subject.endpoint);
}

} // namespace

Redelivered redeliver(Database& database, QList<qint64> rows, const Redelivery& how,
                      const QStringList& configured, Millis now)
{
    std::ranges::sort(rows);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    Redelivered result;
    // By sequence and event, and all checked before any is queued, so that none supersedes another.
    QMap<std::pair<qint64, qint64>, QList<Subject>> events;
    for (const qint64 row : rows) {
        const Subject subject = read(database, row);
        const bool removed = !configured.contains(subject.endpoint);
        if (!removed && !needsForce(database, subject, how)) {
            events[{subject.sequence, subject.event}] << subject;
            result.endpoints << subject.endpoint;
            continue;
        }
        const QString reason = removed ? "the endpoint " + subject.endpoint + " was removed"
                                       : formatSupersededReason(subject.ref, subject.endpoint);
        if (!how.skipSuperseded)
            throw Error(shortId(subject.id) + ": " + reason,
                        removed ? Error::Kind::Failure : Error::Kind::NeedsForce);
        result.skipped.append({subject.id, reason});
    }
    for (const QList<Subject>& subjects : std::as_const(events)) {
        if (how.asNew) {
            result.rows << renew(database, subjects, now);
            continue;
        }
        for (const Subject& subject : subjects) {
            requeue(database, subject, now);
            result.rows << subject.row;
        }
    }
    result.endpoints.removeDuplicates();
    return result;
}

bool cancel(Database& database, qint64 row, Millis now)
{
    const Row changed =
        database.row("UPDATE deliveries SET state = 'cancelled', updated_at = ? WHERE id = ? AND "
                     "state NOT IN ('delivered', 'cancelled') RETURNING lane",
                     {now, row});
    if (!changed.isEmpty() &&
        database.value("SELECT head FROM lanes WHERE id = ?", {changed[0]}) == row)
        wakeLane(database, changed[0].toLongLong(), now);
    return !changed.isEmpty();
}

qint64 retire(Database& database, const QString& endpoint, Millis now)
{
    const QList<qint64> rows = findDeliveries(
        database, {.states = {"queued", "sending", "retrying", "failed"}, .endpoint = endpoint});
    for (const qint64 row : rows)
        cancel(database, row, now);
    database.execute("DELETE FROM endpoints WHERE name = ?", {endpoint});
    return rows.size();
}

void markReported(Database& database, const QList<qint64>& rows)
{
    for (const qint64 row : rows)
        database.execute("UPDATE deliveries SET reported = 1 WHERE id = ?", {row});
}

} // namespace githook::queue

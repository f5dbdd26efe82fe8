#include "receiver/store/schema.h"

#include "receiver/store/push_history.h"

namespace githook::receiver
{
namespace
{

QString getKeyType(SqlDialect dialect)
{
    return dialect == SqlDialect::Postgresql ? "BIGSERIAL PRIMARY KEY" : "INTEGER PRIMARY KEY";
}

QStringList getVersion1(SqlDialect dialect)
{
    const QString key = getKeyType(dialect);
    const QString bytes = dialect == SqlDialect::Postgresql ? "BYTEA" : "BLOB";
    return {
        // due_at is null unless the event waits for a run, and 0 until one has failed. request is
        // the first webhook's fingerprint, and null while only polling has brought the event.
        QString("CREATE TABLE inbox (id %1, event_id TEXT NOT NULL UNIQUE, "
                "event_type TEXT NOT NULL, lane BIGINT NOT NULL, state TEXT NOT NULL, "
                "due_at BIGINT, request BIGINT, received_at BIGINT NOT NULL, finished_at BIGINT, "
                "attempts INTEGER NOT NULL DEFAULT 0, failures INTEGER NOT NULL DEFAULT 0, "
                "forced INTEGER NOT NULL DEFAULT 0, note TEXT, output %2, body %2 NOT NULL)")
            .arg(key, bytes),
        "CREATE INDEX inbox_waiting ON inbox (lane, due_at, id) WHERE due_at IS NOT NULL",
        "CREATE INDEX inbox_dead ON inbox (id) WHERE state = 'failed_permanent'",
        "CREATE INDEX inbox_polled ON inbox (id) WHERE request IS NULL",
        // The later webhooks for an event, which tell a duplicate from a replay.
        "CREATE TABLE repeats (event BIGINT, request BIGINT, PRIMARY KEY (event, request))",
        // One row for each event in processing. Its receiver raises beats for as long as it lives.
        ("CREATE TABLE claims (lane BIGINT PRIMARY KEY, event BIGINT NOT NULL, "
         "attempt INTEGER NOT NULL, beats BIGINT NOT NULL)"),
        // The newest processed push to a ref of a remote, from each installation.
        ("CREATE TABLE heads (target BIGINT NOT NULL, installation TEXT NOT NULL, "
         "sequence BIGINT, occurred_at BIGINT NOT NULL, event_id TEXT NOT NULL, "
         "PRIMARY KEY (target, installation))"),
        "CREATE TABLE marks (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    };
}

/// Makes event_id unique within a queue. SQLite cannot drop a constraint.
QStringList getEventIdConstraintChange(SqlDialect dialect)
{
    if (dialect == SqlDialect::Postgresql)
        return {"ALTER TABLE inbox DROP CONSTRAINT inbox_event_id_key",
                "DROP INDEX inbox_waiting, inbox_dead, inbox_polled"};
    return {("CREATE TABLE new_inbox (id INTEGER PRIMARY KEY, event_id TEXT NOT NULL, "
             "event_type TEXT NOT NULL, lane BIGINT NOT NULL, state TEXT NOT NULL, due_at BIGINT, "
             "request BIGINT, received_at BIGINT NOT NULL, finished_at BIGINT, "
             "attempts INTEGER NOT NULL DEFAULT 0, failures INTEGER NOT NULL DEFAULT 0, "
             "forced INTEGER NOT NULL DEFAULT 0, note TEXT, output BLOB, body BLOB NOT NULL)"),
            "INSERT INTO new_inbox SELECT * FROM inbox", "DROP TABLE inbox",
            "ALTER TABLE new_inbox RENAME TO inbox"};
}

QStringList getVersion2(SqlDialect dialect)
{
    const QString key = getKeyType(dialect);
    return getEventIdConstraintChange(dialect) +
           QStringList{
               // Queue 1 has the events of version 1, and no name until a receiver takes it over.
               "CREATE TABLE queues (id " + key + ", name TEXT UNIQUE)",
               "INSERT INTO queues (name) VALUES (NULL)",
               "UPDATE marks SET name = '1 '  || name",

               "ALTER TABLE inbox ADD COLUMN queue BIGINT NOT NULL DEFAULT 1",
               // How far the sender's clock was ahead of the receiver's, in milliseconds.
               "ALTER TABLE inbox ADD COLUMN clock_offset BIGINT NOT NULL DEFAULT 0",
               "CREATE UNIQUE INDEX inbox_event ON inbox (event_id, queue)",
               ("CREATE INDEX inbox_waiting ON inbox (queue, lane, due_at, id) "
                "WHERE due_at IS NOT NULL"),
               "CREATE INDEX inbox_dead ON inbox (queue) WHERE state = 'failed_permanent'",
               "CREATE INDEX inbox_polled ON inbox (queue) WHERE request IS NULL",
               // A pruned event has an empty body.
               "CREATE INDEX inbox_prunable ON inbox (queue, finished_at) WHERE " + isPrunable,

               ("CREATE TABLE new_claims (queue BIGINT, lane BIGINT, event BIGINT NOT NULL, "
                "attempt INTEGER NOT NULL, beats BIGINT NOT NULL, PRIMARY KEY (queue, lane))"),
               "INSERT INTO new_claims SELECT 1, lane, event, attempt, beats FROM claims",
               "DROP TABLE claims",
               "ALTER TABLE new_claims RENAME TO claims",

               // The recent pushes of each branch of each remote: see PushHistory.
               "CREATE TABLE pushes (id " + key +
                   ", queue BIGINT NOT NULL, target BIGINT NOT NULL, "
                   "status INTEGER NOT NULL, event_id TEXT NOT NULL, installation TEXT NOT NULL, "
                   "sequence BIGINT, occurred_at BIGINT NOT NULL, before_id TEXT NOT NULL, "
                   "after_id TEXT NOT NULL, commits TEXT NOT NULL, is_forced INTEGER NOT NULL, "
                   "is_deliberate INTEGER NOT NULL)",
               "CREATE INDEX pushes_target ON pushes (queue, target, id)",
           };
}

/// Fills `pushes` from the jobs that version 1 started, and moves its unfinished tag pushes and
/// releases to their shared lane.
void convertVersion1Events(Database& database)
{
    constexpr QueueId queue{1};
    for (const Row& selected : database.rows(
             "SELECT id, attempts FROM inbox WHERE state NOT IN ('processed', 'superseded') OR "
             "event_id IN (SELECT event_id FROM heads) ORDER BY id")) {
        const Row row =
            database.row("SELECT body, received_at FROM inbox WHERE id = ?", {selected[0]});
        const Event event = Event::parse(row[0].toByteArray());
        if (event.isTagPublication())
            database.execute("UPDATE inbox SET lane = ? WHERE id = ?", {event.lane(), selected[0]});
        const auto target = event.pushTarget();
        if (!target || selected[1].toInt() == 0)
            continue;
        PushHistory history(database, queue, *target);
        const PushFacts push = event.getPushFacts(row[1].toLongLong(), 0);
        if (!history.findNewerPush(push))
            history.recordStart(push);
    }
    database.executeUnprepared("DROP TABLE heads");
}

} // namespace

QList<Migration> getInboxMigrations(SqlDialect dialect)
{
    return {{getVersion1(dialect)}, {getVersion2(dialect), convertVersion1Events}};
}

} // namespace githook::receiver

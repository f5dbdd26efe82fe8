#include "queue/schema.h"

namespace githook::queue
{
namespace
{

// Times are milliseconds since the epoch; `uid` is the ULID that users see.
QStringList outbox()
{
    const QString countNew = "INSERT INTO counts VALUES (new.endpoint, new.repository_id, "
                             "new.state, 1) ON CONFLICT DO UPDATE SET count = count + 1;";
    const QString uncountOld = "UPDATE counts SET count = count - 1 WHERE endpoint = old.endpoint "
                               "AND repository_id = old.repository_id AND state = old.state;";
    return {
        "CREATE TABLE installation (id TEXT NOT NULL, sequence INTEGER NOT NULL)",
        "INSERT INTO installation VALUES (lower(hex(randomblob(16))), 0)",

        R"(CREATE TABLE events (
            id INTEGER PRIMARY KEY AUTOINCREMENT, uid TEXT NOT NULL UNIQUE, type TEXT NOT NULL,
            repository_id TEXT NOT NULL, repository TEXT NOT NULL, ref TEXT NOT NULL,
            commit_id TEXT NOT NULL, sequence INTEGER NOT NULL, summary TEXT NOT NULL,
            occurred_at TEXT NOT NULL, created_at INTEGER NOT NULL,
            decisions BLOB NOT NULL, envelope BLOB NOT NULL))",

        // A lane is one partition (see getPartitionName) at one endpoint; only its head may be
        // sent. `due` is null while the head is being sent.
        R"(CREATE TABLE lanes (
            id INTEGER PRIMARY KEY, endpoint TEXT NOT NULL, name TEXT NOT NULL,
            head INTEGER, due INTEGER, pushed INTEGER NOT NULL DEFAULT 0,
            UNIQUE (endpoint, name)))",
        "CREATE INDEX lanes_due ON lanes (endpoint, due) WHERE due IS NOT NULL",

        // `delay` is the wait that was planned after the last failure; `reported` is whether a
        // `githook wait` or `githook ping` has told of this failure.
        R"(CREATE TABLE deliveries (
            id INTEGER PRIMARY KEY AUTOINCREMENT, uid TEXT NOT NULL UNIQUE, event INTEGER NOT NULL,
            endpoint TEXT NOT NULL, kind TEXT NOT NULL, repository_id TEXT NOT NULL,
            lane INTEGER NOT NULL, sequence INTEGER NOT NULL, state TEXT NOT NULL DEFAULT 'queued',
            attempts INTEGER NOT NULL DEFAULT 0, failures INTEGER NOT NULL DEFAULT 0,
            waited INTEGER NOT NULL DEFAULT 0, delay INTEGER NOT NULL DEFAULT 0,
            last_status INTEGER, last_error TEXT, reported INTEGER NOT NULL DEFAULT 0,
            created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL))",
        "CREATE INDEX deliveries_waiting ON deliveries (lane, sequence) WHERE " + isWaiting,
        "CREATE INDEX deliveries_open ON deliveries (state) WHERE state != 'delivered'",
        "CREATE INDEX deliveries_event ON deliveries (event)",
        "CREATE INDEX deliveries_endpoint ON deliveries (endpoint)",
        "CREATE INDEX deliveries_repository ON deliveries (repository_id)",

        R"(CREATE TABLE attempts (
            delivery INTEGER NOT NULL, number INTEGER NOT NULL, record BLOB NOT NULL,
            UNIQUE (delivery, number)))",

        // Kept by triggers, so that a status costs the same however long the history.
        R"(CREATE TABLE counts (
            endpoint TEXT, repository_id TEXT, state TEXT, count INTEGER NOT NULL,
            PRIMARY KEY (endpoint, repository_id, state)) WITHOUT ROWID)",
        "CREATE TRIGGER delivery_added AFTER INSERT ON deliveries BEGIN " + countNew + " END",
        "CREATE TRIGGER delivery_moved AFTER UPDATE OF state ON deliveries BEGIN " + uncountOld +
            countNew + " END",
        "CREATE TRIGGER delivery_pruned AFTER DELETE ON deliveries BEGIN " + uncountOld +
            "DELETE FROM attempts WHERE delivery = old.id; END",

        // `pruned` is the highest feed cursor that has been pruned.
        R"(CREATE TABLE endpoints (
            name TEXT PRIMARY KEY, pause_reason TEXT, held_from INTEGER NOT NULL DEFAULT 0,
            held_until INTEGER NOT NULL DEFAULT 0, pruned INTEGER NOT NULL DEFAULT 0))",

        // A push that waits for the user, and the release that hangs on it.
        R"(CREATE TABLE undecided (
            event INTEGER PRIMARY KEY, push INTEGER NOT NULL, reason TEXT NOT NULL,
            once TEXT NOT NULL))",
        "CREATE TABLE once (key TEXT PRIMARY KEY) WITHOUT ROWID",

        R"(CREATE TABLE counters (
            name TEXT, label TEXT, value INTEGER NOT NULL,
            PRIMARY KEY (name, label)) WITHOUT ROWID)",
    };
}

// In the same file, because what has been seen must be committed with the events made from it.
QStringList capture()
{
    return {
        R"(CREATE TABLE clones (
            id INTEGER PRIMARY KEY AUTOINCREMENT, token TEXT NOT NULL UNIQUE, common TEXT NOT NULL,
            enabled INTEGER NOT NULL, hook TEXT NOT NULL, problem TEXT NOT NULL,
            profile BLOB NOT NULL))",
        "CREATE INDEX clones_common ON clones (common)",

        // How far each reflog has been read. Only a shortcut: `seen` is the truth.
        R"(CREATE TABLE logs (
            clone INTEGER, ref TEXT, inode INTEGER NOT NULL, size INTEGER NOT NULL,
            modified INTEGER NOT NULL, tail INTEGER NOT NULL,
            PRIMARY KEY (clone, ref)) WITHOUT ROWID)",

        // How many of a reflog's lines with this hash have been dealt with.
        R"(CREATE TABLE seen (
            clone INTEGER, ref TEXT, hash INTEGER, count INTEGER NOT NULL,
            PRIMARY KEY (clone, ref, hash)) WITHOUT ROWID)",

        // The recorded pushes that have their verdict, for as long as the spool may hold them.
        "CREATE TABLE judged (key TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID",

        // The tags made here since enabling: only those can become releases.
        R"(CREATE TABLE own_tags (
            clone INTEGER, ref TEXT, object TEXT, PRIMARY KEY (clone, ref, object)) WITHOUT ROWID)",
    };
}

/// Moves the deliveries of all of a repository's tags into one lane.
QStringList getTagLaneMerge()
{
    const QString isOldTagLane = "old.name GLOB '* refs/tags/?*'";
    const QString newName = "substr(old.name, 1, instr(old.name, ' ')) || 'refs/tags/'";
    return {
        "INSERT INTO lanes (endpoint, name) SELECT DISTINCT endpoint, " + newName +
            " FROM lanes old WHERE " + isOldTagLane,
        "UPDATE deliveries SET lane = merged.id FROM lanes old, lanes merged WHERE old.id = lane "
        "AND " +
            isOldTagLane + " AND merged.endpoint = old.endpoint AND merged.name = " + newName,
        "DELETE FROM lanes AS old WHERE " + isOldTagLane,
        "UPDATE lanes SET (head, due) = (SELECT id, 0 FROM deliveries WHERE lane = lanes.id AND " +
            isWaiting + " ORDER BY sequence, id LIMIT 1) WHERE name GLOB '* refs/tags/'",
    };
}

QStringList getVersion2()
{
    const QStringList statements{
        // `remote` is getRemoteKey(). The other three are a push's PushPosition.
        "ALTER TABLE events ADD COLUMN remote TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE events ADD COLUMN before_id TEXT",
        "ALTER TABLE events ADD COLUMN after_id TEXT",
        "ALTER TABLE events ADD COLUMN started_at INTEGER",
        R"(CREATE INDEX events_pushes ON events (repository_id, ref, sequence)
            WHERE type = 'git.push')",

        // The newest delivered push of each ref whose delivery may have been pruned.
        R"(CREATE TABLE pruned_pushes (
            endpoint TEXT, repository_id TEXT, ref TEXT, remote TEXT, sequence INTEGER NOT NULL,
            PRIMARY KEY (endpoint, repository_id, ref, remote)) WITHOUT ROWID)",
        R"(INSERT INTO pruned_pushes SELECT endpoint, substr(name, 1, instr(name, ' ') - 1),
            substr(name, instr(name, ' ') + 1), '', pushed FROM lanes WHERE pushed > 0)",
        "ALTER TABLE lanes DROP COLUMN pushed",

        // For each remote, the last push if no endpoint took it because of `remote`.
        R"(CREATE TABLE unsent_pushes (
            repository_id TEXT, remote TEXT, event INTEGER NOT NULL, remote_name TEXT NOT NULL,
            reason TEXT NOT NULL, PRIMARY KEY (repository_id, remote)) WITHOUT ROWID)",

        // See capture/journal.h.
        "CREATE TABLE journal_positions (clone INTEGER PRIMARY KEY, position INTEGER NOT NULL)",
    };
    return statements + getTagLaneMerge();
}

} // namespace

QList<Migration> schemaVersions()
{
    return {{outbox() + capture()}, {getVersion2()}};
}

} // namespace githook::queue

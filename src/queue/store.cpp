#include "queue/store.h"

#include "os/file.h"
#include "os/installation.h"
#include "os/platform.h"
#include "queue/schema.h"

#include <cstdio>
#include <mutex>
#include <tuple>
#include <unistd.h>

namespace githook::queue
{
namespace
{

/// The identity of a file at one moment.
class FileIdentity
{
public:
    FileIdentity() = default;
    explicit FileIdentity(const std::string& path)
        : m_pin(os::pinInode(path)), m_inode(os::getInode(path))
    {
    }

    bool isAt(const std::string& path) const { return m_pin && os::getInode(path) == m_inode; }

private:
    os::Fd m_pin;
    int64_t m_inode = 0;
};

/// Opens the database for any thread. If the file was replaced, SQLite would apply the previous
/// file's write-ahead log to it and corrupt it, so that log is first renamed.
std::unique_ptr<Database> openWithOwnLog(const std::string& path)
{
    static std::mutex mutex;
    static FileIdentity lastDatabase;
    static FileIdentity lastLog;
    const std::lock_guard lock(mutex);
    const std::string logPath = path + "-wal";
    if (!lastDatabase.isAt(path) && lastLog.isAt(logPath)) {
        std::ignore = std::rename(logPath.c_str(), (logPath + ".old").c_str());
        ::unlink((path + "-shm").c_str());
    }
    auto database = std::make_unique<Database>(QString::fromStdString(path));
    database->value("PRAGMA schema_version"); // The first read creates the log.
    lastDatabase = FileIdentity(path);
    lastLog = FileIdentity(logPath);
    return database;
}

} // namespace

Database& Store::database()
{
    if (m_database)
        return *m_database;
    m_beforeOpening();
    const std::string path = m_path.toStdString();
    // SQLite would open it all the same, and leave read-only -wal and -shm files that outlast the
    // fault.
    if (os::fileInfo(path) && ::access(path.c_str(), W_OK) != 0)
        throw StorageError(m_path + " is read-only; make it writable");
    auto opened = openWithOwnLog(path);
    opened->migrate(schemaVersions());
    opened->execute("CREATE TEMP TABLE changed (id INTEGER PRIMARY KEY)");
    opened->execute("CREATE TEMP TRIGGER note AFTER UPDATE OF state ON deliveries BEGIN "
                    "INSERT INTO changed VALUES (new.id) ON CONFLICT DO NOTHING; END");
    ++m_openCount;
    m_database = std::move(opened);
    return *m_database;
}

bool Store::closeIfReplaced()
{
    if (!m_database || !m_database->isReplaced())
        return false;
    close();
    return true;
}

QList<qint64> Store::takeChanged()
{
    QList<qint64> rows;
    for (const Row& row : database().rows("DELETE FROM changed RETURNING id"))
        rows << row[0].toLongLong();
    return rows;
}

QString databasePath()
{
    return QString::fromStdString(os::stateDirectory()) + "/queue.db";
}

QString installationId(Database& database)
{
    return database.value("SELECT id FROM installation").toString();
}

void count(Database& database, const QString& name, const QString& label, qint64 amount)
{
    database.execute("INSERT INTO counters VALUES (?, ?, ?) "
                     "ON CONFLICT DO UPDATE SET value = value + excluded.value",
                     {name, label, amount});
}

} // namespace githook::queue

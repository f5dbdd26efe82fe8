#include "sql/database.h"

#include "os/error.h"
#include "os/file.h"

#include <QFile>
#include <QScopeGuard>
#include <QSqlDatabase>
#include <QSqlError>
#include <QSqlQuery>
#include <QSqlRecord>

#include <atomic>
#include <fcntl.h>
#include <mutex>
#include <unordered_map>

namespace githook
{
namespace
{

// SQLite makes a second writer sleep and poll; between our own threads a mutex hands over at once.
std::mutex sqliteWriter;

QVariant bindable(const QVariant& value)
{
    if (value.typeId() == QMetaType::QString && value.toString().isNull())
        return QString("");
    if (value.typeId() == QMetaType::QByteArray && value.toByteArray().isNull())
        return QByteArray("");
    return value;
}

/// By SQLite's primary result code, which is the low byte of an extended one.
const char* cureFor(int code)
{
    switch (code & 0xff) {
    case 5: // BUSY
        return "; close the program that has it open for writing";
    case 8:  // READONLY
    case 14: // CANTOPEN
        return "; make it, its -wal and -shm files and its directory writable";
    case 10: // IOERR
    case 13: // FULL
        return "; free some space, or check the disk and your quota";
    case 11: // CORRUPT
    case 26: // NOTADB
        return "; it is damaged: restore it from a backup, or move it away to start afresh";
    default:
        return "";
    }
}

} // namespace

struct Database::Connection {
    QString label;
    QSqlDatabase database;
    std::unordered_map<QString, QSqlQuery> statements;
    bool inTransaction = false;
    std::optional<int64_t> inode; ///< Of the SQLite file.

    ~Connection()
    {
        statements.clear();
        const QString name = std::exchange(database, {}).connectionName();
        QSqlDatabase::removeDatabase(name);
    }

    [[noreturn]] void fail(const QSqlError& error) const
    {
        const QString reason = error.databaseText().isEmpty() ? error.text() : error.databaseText();
        throw StorageError(label + ": " + reason.simplified() +
                           (isSqlite() ? cureFor(error.nativeErrorCode().toInt()) : ""));
    }

    QSqlQuery& run(const QString& sql, const Row& arguments)
    {
        auto found = statements.find(sql);
        if (found == statements.end()) {
            QSqlQuery prepared(database);
            prepared.setForwardOnly(true);
            if (!prepared.prepare(sql))
                fail(prepared.lastError());
            found = statements.emplace(sql, std::move(prepared)).first;
        }
        QSqlQuery& query = found->second;
        for (int i = 0; i < arguments.size(); ++i)
            query.bindValue(i, bindable(arguments[i]));
        if (!query.exec())
            fail(query.lastError());
        return query;
    }

    // Unprepared, since PostgreSQL prepares neither schema nor transaction statements.
    void runOnce(const QString& sql) const
    {
        if (QSqlQuery query(database); !query.exec(sql))
            fail(query.lastError());
    }

    bool isSqlite() const { return database.driverName() == u"QSQLITE"; }
};

Database::Database(const QString& path)
    : Database("QSQLITE", path, [&path](QSqlDatabase& database) {
          // Only when absent: closing any descriptor of a file drops this process's locks on it.
          if (!QFile::exists(path) && !os::openFile(path.toStdString(), O_RDWR | O_CREAT))
              os::fail("create " + path.toStdString());
          database.setDatabaseName(path);
      })
{
    m_connection->inode = os::getInode(path.toStdString());
    m_connection->runOnce("PRAGMA journal_mode = WAL");
    m_connection->runOnce("PRAGMA synchronous = FULL");
    m_connection->runOnce("PRAGMA temp_store = MEMORY");
    m_connection->runOnce("PRAGMA journal_size_limit = 8388608");
}

Database::Database(const QString& driver, const QString& label,
                   const std::function<void(QSqlDatabase&)>& configure)
    : m_connection(std::make_unique<Connection>())
{
    static std::atomic<int> opened = 0;
    m_connection->label = label;
    m_connection->database = QSqlDatabase::addDatabase(driver, QString::number(++opened));
    configure(m_connection->database);
    if (!m_connection->database.open())
        m_connection->fail(m_connection->database.lastError());
}

Database::~Database() = default;

QList<Row> Database::rows(const QString& sql, const Row& arguments)
{
    QSqlQuery& query = m_connection->run(sql, arguments);
    const auto finish = qScopeGuard([&query] { query.finish(); });
    const int columns = query.record().count();
    QList<Row> result;
    while (query.next()) {
        Row& values = result.emplace_back();
        values.reserve(columns);
        for (int i = 0; i < columns; ++i)
            values << (query.isNull(i) ? QVariant() : query.value(i));
    }
    if (query.lastError().isValid())
        m_connection->fail(query.lastError());
    return result;
}

Row Database::row(const QString& sql, const Row& arguments)
{
    return rows(sql, arguments).value(0);
}

QVariant Database::value(const QString& sql, const Row& arguments)
{
    return row(sql, arguments).value(0);
}

int Database::execute(const QString& sql, const Row& arguments)
{
    return m_connection->run(sql, arguments).numRowsAffected();
}

qint64 Database::insert(const QString& sql, const Row& arguments)
{
    return m_connection->run(sql, arguments).lastInsertId().toLongLong();
}

void Database::transaction(const std::function<void()>& work)
{
    Connection& connection = *m_connection;
    if (connection.inTransaction)
        return work();
    std::unique_lock writer(sqliteWriter, std::defer_lock);
    if (connection.isSqlite())
        writer.lock();
    connection.runOnce(connection.isSqlite() ? "BEGIN IMMEDIATE" : "BEGIN");
    connection.inTransaction = true;
    const auto leave = qScopeGuard([&connection] { connection.inTransaction = false; });
    try {
        work();
        if (isReplaced())
            throw StorageError(connection.label + " was deleted or replaced; try again");
        connection.runOnce("COMMIT");
    } catch (...) {
        connection.database.rollback();
        throw;
    }
}

bool Database::isReplaced() const
{
    return m_connection->inode &&
           m_connection->inode != os::getInode(m_connection->label.toStdString());
}

void Database::executeUnprepared(const QString& sql)
{
    m_connection->runOnce(sql);
}

void Database::migrate(const QList<Migration>& versions)
{
    const auto storedVersion = [&] {
        if (m_connection->database.record("schema_version").isEmpty())
            return 0;
        const int stored = value("SELECT MAX(version) FROM schema_version").toInt();
        if (stored > versions.size())
            throw Error(m_connection->label +
                        QString(" is from a newer githook (schema %1; this one reads up to %2): "
                                "upgrade githook")
                            .arg(stored)
                            .arg(versions.size()));
        return stored;
    };
    if (storedVersion() == versions.size())
        return;
    transaction([&] {
        m_connection->runOnce("CREATE TABLE IF NOT EXISTS schema_version (version INTEGER)");
        const int oldVersion = storedVersion();
        for (int version = oldVersion; version < versions.size(); ++version) {
            for (const QString& statement : versions[version].statements)
                m_connection->runOnce(statement);
            execute("INSERT INTO schema_version VALUES (?)", {version + 1});
        }
        for (const Migration& migration : versions.sliced(oldVersion)) {
            if (migration.convertData)
                migration.convertData(*this);
        }
    });
}

} // namespace githook

#pragma once

#include "base/error.h"

#include <QVariant>

#include <functional>
#include <memory>

class QSqlDatabase;

namespace githook
{

using Row = QVariantList;

/// The database's own failure, as against that of the work done in it.
class StorageError : public Error
{
public:
    using Error::Error;
};

class Database;

/// The step from one version of a schema to the next.
struct Migration {
    QStringList statements;

    /// What SQL cannot do. It runs after the statements of all versions, so it may use code that
    /// expects the current schema.
    std::function<void(Database&)> convertData;
};

/// One connection, for the thread that opened it. Every failure throws.
/// Statements are prepared once and kept, so values go in as `?` arguments, never into the text.
/// An invalid QVariant is NULL; a null QString or QByteArray is empty.
class Database
{
public:
    /// A SQLite file, owner only, in WAL mode with full sync.
    explicit Database(const QString& path);

    /// A server, through the QtSql `driver`. `label` names it in errors.
    Database(const QString& driver, const QString& label,
             const std::function<void(QSqlDatabase&)>& configure);

    ~Database();

    QList<Row> rows(const QString& sql, const Row& arguments = {});

    /// The first row; empty when there is none.
    Row row(const QString& sql, const Row& arguments = {});

    /// The first row's first column; invalid when there is no row.
    QVariant value(const QString& sql, const Row& arguments = {});

    /// The number of rows changed.
    int execute(const QString& sql, const Row& arguments = {});

    /// The new row's id, on SQLite.
    qint64 insert(const QString& sql, const Row& arguments = {});

    /// All of `work` or, when it throws, none; on disk when it returns. An inner one joins the
    /// outer.
    void transaction(const std::function<void()>& work);

    /// True if the SQLite file has been deleted or replaced since it was opened. A transaction then
    /// fails, because what it wrote would be lost.
    bool isReplaced() const;

    /// For a schema statement, which PostgreSQL cannot prepare.
    void executeUnprepared(const QString& sql);

    /// Brings the schema up to date, in one transaction: `versions[n]` makes version n + 1.
    /// Refuses a newer schema without changing it.
    void migrate(const QList<Migration>& versions);

private:
    struct Connection;
    std::unique_ptr<Connection> m_connection;
};

} // namespace githook

#pragma once

#include "sql/database.h"

namespace githook::queue
{

/// One thread's connection to queue.db. It opens when first used and again after a failure, so
/// that a full disk or a damaged file is a temporary error rather than the end of the agent.
class Store
{
public:
    explicit Store(
        QString path, std::function<void()> beforeOpening = [] {})
        : m_path(std::move(path)), m_beforeOpening(std::move(beforeOpening))
    {
    }

    /// Valid until close() or closeIfReplaced(). Throws when the file cannot be opened.
    Database& database();

    /// How often database() has opened the file, which may have been replaced each time.
    int getOpenCount() const { return m_openCount; }

    /// Call after a StorageError.
    void close() { m_database.reset(); }

    /// Call before each unit of work, while no reference to the database is in use. Returns true if
    /// the file was deleted or replaced; until this call, every transaction then fails.
    bool closeIfReplaced();

    /// The rows of the deliveries that changed through this connection since the last call.
    QList<qint64> takeChanged();

private:
    QString m_path;
    std::function<void()> m_beforeOpening;
    std::unique_ptr<Database> m_database;
    int m_openCount = 0;
};

/// In the state directory.
QString databasePath();

QString installationId(Database& database);

/// Adds to one of the totals that `githook metrics` prints.
void count(Database& database, const QString& name, const QString& label, qint64 amount = 1);

} // namespace githook::queue

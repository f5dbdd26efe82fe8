#pragma once

#include "sql/database.h"

namespace githook::receiver
{

enum class SqlDialect { Sqlite, Postgresql };

/// Spelt as in the partial index, which SQLite uses only for a query that repeats its condition.
inline const QString isPrunable =
    QStringLiteral("state IN ('processed', 'superseded', 'skipped') AND length(body) > 0");

/// The migration to each version of the inbox. A released one never changes: add another.
QList<Migration> getInboxMigrations(SqlDialect dialect);

} // namespace githook::receiver

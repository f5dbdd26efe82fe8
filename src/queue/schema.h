#pragma once

#include "sql/database.h"

namespace githook::queue
{

/// The migration to each version of queue.db. A released one never changes: add another.
QList<Migration> schemaVersions();

/// Spelt as in the partial index, which SQLite uses only for a query that repeats its condition.
inline const QString isWaiting = QStringLiteral("state IN ('queued', 'sending', 'retrying')");

} // namespace githook::queue

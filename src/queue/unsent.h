#pragma once

#include "queue/events.h"

#include <QJsonArray>

/// Pushes that no endpoint took because of its `remote` filter.
namespace githook::queue
{

/// Records `event` if it is such a push, in place of the previous one to that remote. A push that
/// an endpoint takes clears the record. Call it inside a transaction.
void recordIfUnsent(Database& database, const StoredEvent& event);

/// The protocol's unsent pushes of the last day, oldest first.
QJsonArray listUnsent(Database& database, Millis now);

} // namespace githook::queue

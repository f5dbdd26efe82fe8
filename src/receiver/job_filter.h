#pragma once

#include "receiver/event.h"

namespace githook::receiver
{

/// The names that `--on` matches for the events that githook sends.
QStringList getKnownTriggerNames();

/// Why the command does not run for `event`; nothing if it does. `globs` are the values of `--on`.
/// With none, it runs for everything but pings, local tags and merges, and deletions.
std::optional<QString> findSkipReason(const Event& event, const QStringList& globs);

} // namespace githook::receiver

#pragma once

#include "base/clock.h"
#include "os/file.h"

namespace githook::rpc
{

/// How long a client waits for any sign that the agent is working.
constexpr Millis responseTimeout = 10 * oneSecond;

/// Invalid when nobody listens there. Throws when another user does.
os::Fd connectTo(const std::string& path);

/// Replaces whatever is at `path` with a non-blocking socket that only its owner can reach.
os::Fd listenOn(const std::string& path);

} // namespace githook::rpc

#pragma once

#include <chrono>
#include <functional>
#include <source_location>

namespace githook::test
{

constexpr std::chrono::seconds defaultWaitTimeout{60};

/// Runs the event loop until `condition` is true. Returns false if `timeout` expires first.
[[nodiscard]] bool waitUntil(const std::function<bool()>& condition,
                             std::chrono::seconds timeout = defaultWaitTimeout);

/// waitUntil() for fixtures, which cannot use WAIT_UNTIL: throws an error that names `caller` if
/// the default timeout expires.
void waitOrThrow(const std::function<bool()>& condition,
                 std::source_location caller = std::source_location::current());

} // namespace githook::test

#pragma once

#include <functional>

namespace githook::test
{

/// Runs a step of a destructor. If `step` throws, prints the error and makes the test run fail.
void runCleanup(const std::function<void()>& step) noexcept;

/// Whether any step passed to runCleanup() has thrown.
bool hasCleanupFailed();

} // namespace githook::test

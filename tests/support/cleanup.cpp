#include "support/cleanup.h"

#include <cstdio>
#include <exception>

namespace githook::test
{
namespace
{

bool hasStepFailed = false;

} // namespace

void runCleanup(const std::function<void()>& step) noexcept
try {
    step();
} catch (const std::exception& error) {
    std::fprintf(stderr, "FAIL: cleanup: %s\n", error.what());
    hasStepFailed = true;
}

bool hasCleanupFailed()
{
    return hasStepFailed;
}

} // namespace githook::test

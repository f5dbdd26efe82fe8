#pragma once

#include <cerrno>
#include <string>
#include <system_error>

namespace githook::os
{

/// Throws "cannot ACTION: REASON" for the current errno.
[[noreturn]] inline void fail(const std::string& action)
{
    throw std::system_error(errno, std::generic_category(), "cannot " + action);
}

} // namespace githook::os

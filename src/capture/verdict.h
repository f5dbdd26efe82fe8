#pragma once

#include "capture/ref_push.h"

#include <span>

namespace githook::capture
{

/// Gives each push its verdict, from its own evidence and from the pushes of the same ref before
/// and after it, in any clone. They come oldest first. A pure function.
void judge(std::span<RefPush* const> pushes, spool::Nanos now);

} // namespace githook::capture

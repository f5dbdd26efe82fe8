#pragma once

#include "base/clock.h"

namespace githook
{

/// The wait after the given number of failures (from 1): `base` doubled for each further one, up
/// to `max`. `chance`, in [0, 1), spreads it over the upper half of that.
Millis backoff(int failures, Millis base, Millis max, double chance);

/// A random `chance`.
double jitter();

} // namespace githook

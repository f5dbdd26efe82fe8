#pragma once

#include "base/clock.h"

namespace githook::http
{

/// Parses any of HTTP's three date forms, such as "Mon, 04 Jan 2027 09:30:13 GMT".
std::optional<Millis> parseDate(const QByteArray& value);

/// The delay from `now` that a Retry-After header requests, in seconds or as a date.
std::optional<Millis> parseRetryAfter(const QByteArray& value, Millis now);

} // namespace githook::http

#pragma once

#include "delivery/request.h"
#include "model/delivery.h"

/// What a reply means. Pure functions.
namespace githook
{

/// The table of outcomes. `probes` is how often in a row the endpoint has been unreachable, and
/// `chance` is the jitter, in [0, 1). Leaves the record to describeAttempt().
AttemptResult evaluateResponse(const Target& target, const Delivery& delivery,
                               const http::Response& response, int probes, Millis now,
                               double chance);

/// The protocol's Attempt, with secrets masked.
QJsonObject describeAttempt(const Target& target, const Delivery& delivery,
                            const http::Request& request, const http::Response& response,
                            const AttemptResult& result);

} // namespace githook

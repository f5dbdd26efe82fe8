#pragma once

#include "http/failure.h"

namespace githook
{

/// The cause of an unsuccessful attempt.
struct FailureCause {
    int status = 0; ///< 0 if no response was received.
    std::optional<http::FailureKind> kind;
};

/// What `cause` means and what the user can do about it, with commands for `endpointName`.
QString getFailureHint(const FailureCause& cause, const QString& endpointName);

} // namespace githook

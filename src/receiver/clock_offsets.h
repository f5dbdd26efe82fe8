#pragma once

#include "base/clock.h"

#include <QHash>

namespace githook::receiver
{

/// Estimates how far each installation's clock is ahead of the receiver's.
///
/// A request's send time less its arrival time is that offset less the time in transit, so the
/// largest recent sample is the best estimate.
class ClockOffsets
{
public:
    /// Adds the sample of a request that was sent at `sentAt` and arrived at `now`, and returns the
    /// estimate. Returns 0 without `sentAt`, and for an offset that transit alone can explain.
    Millis addSample(const QString& installation, std::optional<Millis> sentAt, Millis now);

private:
    struct Estimate {
        Millis offset = 0;
        Millis sampledAt = 0;
    };

    QHash<QString, Estimate> m_estimates;
};

} // namespace githook::receiver

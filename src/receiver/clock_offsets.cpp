#include "receiver/clock_offsets.h"

namespace githook::receiver
{
namespace
{

constexpr Millis minOffset = oneSecond;

// A sample further below the estimate than a sender's default timeout means that its clock was set.
constexpr Millis maxTransitTime = 15 * oneSecond;

constexpr Millis maxEstimateAge = 10 * oneMinute;
constexpr qsizetype maxInstallationCount = 1000;

} // namespace

Millis ClockOffsets::addSample(const QString& installation, std::optional<Millis> sentAt,
                               Millis now)
{
    if (!sentAt)
        return 0;
    if (m_estimates.size() >= maxInstallationCount)
        m_estimates.clear();
    const Millis sample = *sentAt - now;
    Estimate& estimate = m_estimates[installation.left(256)];
    if (sample >= estimate.offset || estimate.offset - sample > maxTransitTime ||
        qAbs(now - estimate.sampledAt) > maxEstimateAge)
        estimate = {sample, now};
    return qAbs(estimate.offset) < minOffset ? 0 : estimate.offset;
}

} // namespace githook::receiver

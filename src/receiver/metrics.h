#pragma once

#include "base/clock.h"
#include "base/prometheus.h"

#include <array>
#include <map>
#include <mutex>

namespace githook::receiver
{

enum class Counter {
    Accepted,
    Duplicate,
    Replay,
    Invalid,
    Unavailable,
    Processed,
    Superseded,
    Skipped,
    Failures,
    Recovered,
    Polls,
    PollFound,
};

/// What this process has seen since it started. Any thread may use it.
class Metrics
{
public:
    /// `label` is the value of the counter's one label, if it has any.
    void count(Counter counter, const char* label = "");

    /// From an event's arrival to the end of the run that processed it.
    void observeLatency(Millis latency);

    void expose(Exposition& exposition) const;

private:
    static constexpr std::array<Millis, 8> bounds{10,     100,    1000,    5000,
                                                  15'000, 60'000, 300'000, 3'600'000};

    mutable std::mutex m_mutex;
    std::map<std::pair<Counter, std::string>, qint64> m_counts;
    std::array<qint64, bounds.size() + 1> m_buckets{};
    Millis m_latencySum = 0;
};

} // namespace githook::receiver

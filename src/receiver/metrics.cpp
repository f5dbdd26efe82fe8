#include "receiver/metrics.h"

#include <algorithm>

namespace githook::receiver
{
namespace
{

struct Description {
    Counter counter;
    const char* name;
    const char* help;
    const char* label = nullptr;
};

constexpr std::array<Description, 12> descriptions{{
    {Counter::Accepted, "accepted", "Webhooks that brought a new event."},
    {Counter::Duplicate, "duplicate", "Webhooks that brought a known event in a new request."},
    {Counter::Replay, "replay", "Webhooks that repeated a request exactly."},
    {Counter::Invalid, "invalid", "Requests that were refused.", "reason"},
    {Counter::Unavailable, "unavailable", "Requests that got a 503."},
    {Counter::Processed, "processed", "Runs of the command that succeeded."},
    {Counter::Superseded, "superseded", "Pushes that were older than another."},
    {Counter::Skipped, "skipped", "Events that the command does not run for."},
    {Counter::Failures, "failures", "Runs of the command that failed.", "state"},
    {Counter::Recovered, "recovered", "Events that a dead receiver had left in processing."},
    {Counter::Polls, "polls", "Requests made to feeds.", "result"},
    {Counter::PollFound, "poll_found", "Events that polling found before any webhook came."},
}};

} // namespace

void Metrics::count(Counter counter, const char* label)
{
    const std::lock_guard lock(m_mutex);
    ++m_counts[{counter, label}];
}

void Metrics::observeLatency(Millis latency)
{
    const std::lock_guard lock(m_mutex);
    ++m_buckets[size_t(std::ranges::lower_bound(bounds, latency) - bounds.begin())];
    m_latencySum += std::max<Millis>(0, latency);
}

void Metrics::expose(Exposition& exposition) const
{
    const std::lock_guard lock(m_mutex);
    for (const auto& [counter, name, help, label] : descriptions) {
        exposition.metric(QString("githook_receiver_%1_total").arg(name), "counter", help);
        if (!label && !m_counts.contains({counter, ""}))
            exposition.sample(0);
        for (const auto& [key, count] : m_counts) {
            if (key.first == counter)
                exposition.sample(double(count),
                                  label ? Exposition::Labels{{label, key.second.c_str()}}
                                        : Exposition::Labels{});
        }
    }
    exposition.metric("githook_receiver_processing_latency_seconds", "histogram",
                      "From an event's arrival until it was processed.");
    qint64 total = 0;
    for (size_t i = 0; i < m_buckets.size(); ++i) {
        total += m_buckets[i];
        const QString bound =
            i < bounds.size() ? QString::number(double(bounds[i]) / oneSecond) : "+Inf";
        exposition.sample(double(total), {{"le", bound}}, "_bucket");
    }
    exposition.sample(double(m_latencySum) / oneSecond, {}, "_sum");
    exposition.sample(double(total), {}, "_count");
}

} // namespace githook::receiver

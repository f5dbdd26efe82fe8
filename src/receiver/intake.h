#pragma once

#include "receiver/admission.h"
#include "receiver/clock_offsets.h"
#include "receiver/live_log.h"
#include "receiver/metrics.h"
#include "receiver/store/inbox.h"
#include "receiver/store/store.h"

namespace githook::receiver
{

/// Verifies webhooks, stores them, and only then answers. Those that arrive during one commit
/// share the next, so that one sync of the disk acknowledges many.
class Intake
{
public:
    /// `onNews` runs on the intake's thread after new events were stored.
    Intake(const StoreAddress& address, QueueId queue, Trust trust, LiveLog& log, Metrics& metrics,
           std::function<void()> onNews, Clock clock = systemTime);

    /// Never waits for the store.
    void take(const Request& request, Reply reply);

    /// Logs and counts a refusal.
    void note(const Refusal& refusal, const QString& peer);

private:
    struct Pending {
        Arrival arrival;
        QString peer;
        Reply reply;
    };

    void commit(std::vector<Pending>& batch);
    void logArrival(const Event& event, Arrival::Novelty novelty);

    Store m_store;
    const QueueId m_queue;
    ClockOffsets m_clockOffsets; ///< For the thread that calls take().
    const Trust m_trust;
    LiveLog& m_log;
    Metrics& m_metrics;
    const std::function<void()> m_onNews;
    const Clock m_clock;
    BatchThread<Pending> m_pending;
};

} // namespace githook::receiver

#pragma once

#include "receiver/http/message.h"
#include "receiver/metrics.h"
#include "receiver/store/inbox.h"
#include "receiver/store/store.h"

#include <QDeadlineTimer>

namespace githook::receiver
{

/// Answers /healthz and /metrics. Anyone may ask, so the longer the store takes, the longer its
/// answer is kept.
class Monitor
{
public:
    Monitor(Store& store, QueueId queue, const Metrics& metrics)
        : m_store(store), m_queue(queue), m_metrics(metrics)
    {
    }

    /// 200 when the store takes a write, else 503.
    Response health();

    Response metrics();

private:
    void refresh();

    Store& m_store;
    const QueueId m_queue;
    const Metrics& m_metrics;
    std::optional<Backlog> m_backlog; ///< Nothing while the store is unavailable.
    QDeadlineTimer m_freshness;
};

} // namespace githook::receiver

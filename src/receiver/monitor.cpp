#include "receiver/monitor.h"

#include <QElapsedTimer>

namespace githook::receiver
{

void Monitor::refresh()
{
    if (!m_freshness.hasExpired())
        return;
    QElapsedTimer asking;
    asking.start();
    try {
        m_backlog = m_store.with([this](Database& database) {
            // A full disk or a standby still answers a query.
            setMark(database, m_queue, "checked", formatTime(systemTime()));
            return backlog(database, m_queue);
        });
    } catch (const std::exception&) {
        m_backlog.reset();
    }
    m_freshness.setRemainingTime(std::min(20 * asking.elapsed(), 5 * oneSecond));
}

Response Monitor::health()
{
    refresh();
    if (!m_backlog)
        return responseTo({503, "unavailable", "the store is unavailable"});
    return {200, "{\"status\":\"ok\"}\n"};
}

Response Monitor::metrics()
{
    refresh();
    Exposition exposition;
    m_metrics.expose(exposition);
    const auto gauge = [&exposition](const QString& name, qint64 value, const QString& help) {
        exposition.metric("githook_receiver_" + name, "gauge", help);
        exposition.sample(double(value));
    };
    gauge("store_up", m_backlog.has_value(), "Whether the store takes writes.");
    if (m_backlog) {
        gauge("waiting_events", m_backlog->waiting, "Events that wait for a run or a retry.");
        gauge("processing_events", m_backlog->processing, "Events whose command is running.");
        gauge("dead_letters", m_backlog->dead, "Events that have failed for good.");
        gauge("poll_only_events", m_backlog->onlyPolled, "Events that no webhook ever brought.");
    }
    return {200,
            exposition.text().toUtf8(),
            {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}};
}

} // namespace githook::receiver

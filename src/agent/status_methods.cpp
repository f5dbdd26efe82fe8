#include "agent/methods.h"
#include "agent/views.h"
#include "queue/metrics.h"

#include <algorithm>

namespace githook::agent
{
namespace
{

constexpr int quietMs = 50;

/// Tells subscribers what has changed: at once after a quiet time, and otherwise in batches.
class Notifier
{
public:
    explicit Notifier(Agent& agent) : m_agent(agent)
    {
        m_timer.setSingleShot(true);
        m_timer.callOnTimeout([this] {
            if (std::exchange(m_isStale, false)) {
                flush();
                m_timer.start(quietMs);
            }
        });
    }

    void note()
    {
        m_isStale = true;
        // Not before the dispatcher has had its turn.
        if (!m_timer.isActive())
            m_timer.start(m_agent.server.hasSubscribers() ? 1 : quietMs);
    }

    void flush()
    {
        try {
            sendDeliveries();
        } catch (const std::exception&) {
            m_agent.store.close(); // The status says what is wrong.
        }
        if (!m_agent.server.hasSubscribers())
            return;
        const QJsonObject status = describeStatus(m_agent);
        if (std::exchange(m_status, status) != status)
            m_agent.server.broadcast("status", status);
    }

    QJsonObject subscribe(const rpc::Call& call)
    {
        flush();
        call.subscribe();
        return m_status = describeStatus(m_agent);
    }

private:
    void sendDeliveries()
    {
        Database& database = m_agent.database();
        QList<qint64> rows = m_agent.store.takeChanged();
        const qint64 newest = queue::findDeliveries(database, {.limit = 1}).value(0);
        const qint64 known = std::exchange(m_newest, newest);
        if (!m_agent.server.hasSubscribers())
            return;
        for (qint64 row = std::max(known, newest - maxListedDeliveries - 1) + 1; row <= newest;
             ++row)
            rows << row;
        std::ranges::sort(rows);
        rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
        if (!rows.isEmpty())
            m_agent.server.broadcast(
                "deliveries",
                {{"deliveries",
                  describeDeliveries(m_agent,
                                     rows.last(std::min(rows.size(), maxListedDeliveries)))},
                 {"truncated", rows.size() > maxListedDeliveries}});
    }

    Agent& m_agent;
    QTimer m_timer;
    bool m_isStale = false;
    qint64 m_newest = 0;
    QJsonObject m_status;
};

} // namespace

void addStatusMethods(Agent& agent)
{
    const auto notifier = std::make_shared<Notifier>(agent);
    agent.listeners << [notifier] { notifier->note(); };
    agent.serve("subscribe", [notifier](const rpc::Call& call, const Params&) {
        call.reply(notifier->subscribe(call));
    });
    agent.answer("hello", [](const Params&) { return describeAgent(); });
    agent.answer("status", [&agent](const Params&) { return describeStatus(agent); });
    agent.answer("metrics", [&agent](const Params&) {
        return QJsonObject{{"text", queue::metricsText(agent.database(), systemTime())}};
    });
    agent.answer("stop", [&agent](const Params&) {
        agent.stop();
        return QJsonObject{{"pid", describeAgent().value("pid")}};
    });
}

} // namespace githook::agent

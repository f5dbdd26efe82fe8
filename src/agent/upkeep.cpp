#include "agent/upkeep.h"

#include "base/backoff.h"
#include "queue/pruning.h"

namespace githook::agent
{
namespace
{

// Changes come in bursts: an editor's save, an interface coming up.
constexpr int settlingMs = 100;

// Just after the dispatcher has closed its idle connections.
constexpr int trimAfterMs = 5500;

} // namespace

Upkeep::Upkeep(Agent& agent, const UpkeepOptions& options)
    : m_agent(agent), m_reconcileInterval(options.reconcileInterval),
      m_filesChanged(m_files.fd(), QSocketNotifier::Read)
{
    QObject::connect(&m_filesChanged, &QSocketNotifier::activated, [this] {
        m_filesChanged.setEnabled(false);
        QTimer::singleShot(settlingMs, &m_filesChanged, [this] {
            m_files.take();
            m_filesChanged.setEnabled(true);
            m_agent.dispatcher.wake();
            m_agent.changed();
        });
    });
    arm(m_clock, options.openClockChanges, [this] {
        m_agent.dispatcher.retryNow();
        reconcile();
    });
    arm(m_network, os::openNetworkChanges, [this] { m_agent.dispatcher.retryNow(); });
    m_reconciling.callOnTimeout([this] { reconcile(); });
    scheduleReconcile();
    m_trimming.setSingleShot(true);
    m_trimming.callOnTimeout(os::trimMemory);
    m_trimming.start(trimAfterMs);
    m_agent.listeners << [this] {
        followSettings();
        m_trimming.start();
    };
    followSettings();
}

void Upkeep::arm(Alarm& alarm, const std::function<os::Fd()>& open,
                 const std::function<void()>& then)
{
    const auto listen = [&alarm, open] {
        alarm.notifier.reset();
        alarm.source = open();
        if (!alarm.source)
            return;
        alarm.notifier =
            std::make_unique<QSocketNotifier>(alarm.source.get(), QSocketNotifier::Read);
        QObject::connect(alarm.notifier.get(), &QSocketNotifier::activated, [&alarm] {
            alarm.notifier->setEnabled(false);
            alarm.settling.start(settlingMs);
        });
    };
    alarm.settling.setSingleShot(true);
    alarm.settling.callOnTimeout([listen, then] {
        listen();
        then();
    });
    listen();
}

void Upkeep::followSettings()
{
    const SettingsSource::Snapshot now = m_agent.source.current();
    if (now.settings == m_followed.settings && now.problem == m_followed.problem)
        return;
    m_followed = now;
    for (const QString& directory : m_agent.source.directories())
        m_files.add(directory.toStdString());
    QTimer::singleShot(0, &m_reconciling, [this] { prune(0); });
}

void Upkeep::scheduleReconcile()
{
    constexpr double maxDeviation = 2.0 / 15;
    const double factor = 1 + maxDeviation * (2 * jitter() - 1);
    m_reconciling.start(
        std::chrono::round<std::chrono::milliseconds>(m_reconcileInterval * factor));
}

void Upkeep::reconcile()
{
    scheduleReconcile();
    m_agent.capture.run(
        [](capture::Intake& intake) {
            intake.reconcile();
            return QJsonObject();
        },
        [this](const QJsonObject&) {
            prune(0);
            m_agent.changed();
        });
}

void Upkeep::prune(qint64 from)
try {
    const Millis cutoff = systemTime() - m_agent.settings()->historyKeep;
    if (const auto next = queue::prune(m_agent.database(), cutoff, from))
        QTimer::singleShot(1, &m_reconciling, [this, at = *next] { prune(at); });
    else if (from > 0)
        m_agent.changed();
} catch (const std::exception&) {
    m_agent.store.close(); // The status says what is wrong, and the next round prunes.
}

} // namespace githook::agent

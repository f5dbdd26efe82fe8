#pragma once

#include "agent/agent.h"
#include "os/platform.h"

#include <chrono>

namespace githook::agent
{

/// The time-dependent inputs of Upkeep, which tests replace.
struct UpkeepOptions {
    /// Opens a descriptor that becomes readable when the machine wakes or its clock is set.
    std::function<os::Fd()> openClockChanges = os::openClockChanges;

    /// The mean time between reconciliations.
    std::chrono::milliseconds reconcileInterval = std::chrono::minutes(15);
};

/// What the agent does unasked: it follows the configuration, the network and the clock, and now
/// and then reconciles, prunes and gives back memory. It sleeps in between.
class Upkeep
{
public:
    explicit Upkeep(Agent& agent, const UpkeepOptions& options = {});

private:
    /// A descriptor that is good for one alarm, and is then opened anew.
    struct Alarm {
        os::Fd source;
        std::unique_ptr<QSocketNotifier> notifier;
        QTimer settling;
    };

    void arm(Alarm& alarm, const std::function<os::Fd()>& open, const std::function<void()>& then);
    void followSettings();
    void scheduleReconcile();
    void reconcile();
    void prune(qint64 from);

    Agent& m_agent;
    std::chrono::milliseconds m_reconcileInterval;
    os::DirectoryEvents m_files;
    QSocketNotifier m_filesChanged;
    SettingsSource::Snapshot m_followed;
    Alarm m_clock;
    Alarm m_network;
    QTimer m_reconciling;
    QTimer m_trimming;
};

} // namespace githook::agent

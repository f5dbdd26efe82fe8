#pragma once

#include "os/file.h"
#include "receiver/command_run.h"
#include "receiver/live_log.h"
#include "receiver/metrics.h"

#include <QDeadlineTimer>

#include <future>
#include <list>
#include <set>

namespace githook::receiver
{

struct WorkerSettings {
    ShellCommand command;
    JobPolicy policy;
    size_t concurrency = 4;
    int maxAttempts = 10;
    Millis retryBase = oneSecond;
    Millis retryMax = oneHour;
    Millis lease = 10 * oneSecond; ///< How long a silent receiver keeps its claims.
};

/// Runs the command for the events in the inbox. One thread claims and settles; each run has a
/// thread of its own, so that a stalled store cannot keep a time limit from being enforced.
class Worker
{
public:
    Worker(const StoreAddress& address, QueueId queue, WorkerSettings settings, LiveLog& log,
           Metrics& metrics, Clock clock = systemTime);

    /// Ends the commands that still run; their events wait for the next start.
    ~Worker();

    /// New events were stored. Any thread may call it.
    void noteArrival();

    /// Starts nothing more, and calls `then` from its own thread once no command runs.
    void finish(std::function<void()> then);

private:
    struct Run {
        Job job;
        std::future<RunResult> pending;
        std::optional<RunResult> result;
        std::jthread thread;
    };

    void loop();
    void work();
    void wake();
    void sleep();
    void startRuns();
    void settleRuns();
    void renewClaims();
    void recoverClaims(bool allAreAbandoned);
    bool record(const Job& job, const RunResult& result);

    Store m_store;
    const QueueId m_queue;
    const WorkerSettings m_settings;
    LiveLog& m_log;
    Metrics& m_metrics;
    const Clock m_clock;

    os::Fd m_presence;
    std::list<Run> m_runs;
    qint64 m_lastLane = 0;
    std::set<Millis> m_retryTimes;
    /// By lane: every receiver's claims, and when each lapses unless it beats again.
    std::map<qint64, std::pair<Claim, QDeadlineTimer>> m_watched;
    QDeadlineTimer m_nextBeat;

    std::mutex m_mutex;
    std::condition_variable m_wakeUp;
    bool m_woken = false;
    std::atomic<bool> m_hadArrival = false;
    std::atomic<bool> m_finishing = false;
    std::atomic<bool> m_aborting = false;
    std::function<void()> m_onFinished;
    std::thread m_thread;
};

} // namespace githook::receiver

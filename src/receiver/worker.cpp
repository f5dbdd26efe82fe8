#include "receiver/worker.h"

#include "base/backoff.h"
#include "base/text.h"
#include "os/error.h"
#include "receiver/store/inbox.h"

#include <fcntl.h>
#include <sys/file.h>

namespace githook::receiver
{
namespace
{

using terminal::Style;

constexpr std::chrono::milliseconds longestYield(50);

Ending endingOf(const Job& job, const RunResult& result, const WorkerSettings& settings, Millis now)
{
    const int failures = job.failures + 1;
    if (result.failure.isEmpty())
        return {EventState::Processed, {}, std::nullopt, result.output};
    if (result.isPermanent || failures >= settings.maxAttempts)
        return {EventState::DeadLetter, result.failure, std::nullopt, result.output};
    return {EventState::Retryable, result.failure,
            now + backoff(failures, settings.retryBase, settings.retryMax, jitter()),
            result.output};
}

} // namespace

Worker::Worker(const StoreAddress& address, QueueId queue, WorkerSettings settings, LiveLog& log,
               Metrics& metrics, Clock clock)
    : m_store(address), m_queue(queue), m_settings(std::move(settings)), m_log(log),
      m_metrics(metrics), m_clock(std::move(clock))
{
    // Every worker of the queue shares this lock, so one that gets it alone need wait for no lease.
    if (!address.isServer()) {
        const std::string path =
            address.path.toStdString() + "-workers-" + std::to_string(qint64(queue));
        m_presence = os::openFile(path, O_RDWR | O_CREAT);
        if (!m_presence)
            os::fail("open " + path);
        if (::flock(m_presence.get(), LOCK_EX | LOCK_NB) == 0)
            recoverClaims(true);
        ::flock(m_presence.get(), LOCK_SH);
        m_store.close();
    }
    m_thread = std::thread([this] { loop(); });
}

Worker::~Worker()
{
    m_finishing = true;
    m_aborting = true;
    wake();
    m_thread.join();
}

void Worker::noteArrival()
{
    m_hadArrival = true;
    wake();
}

void Worker::wake()
{
    {
        const std::lock_guard lock(m_mutex);
        m_woken = true;
    }
    m_wakeUp.notify_one();
}

void Worker::finish(std::function<void()> then)
{
    m_onFinished = std::move(then);
    m_finishing = true;
    wake();
}

void Worker::loop()
{
    QString lastProblem;
    bool hasSaidItWaits = false;
    for (;; sleep()) {
        for (Run& run : m_runs) {
            if (m_aborting)
                run.thread.request_stop();
        }
        try {
            work();
            lastProblem.clear();
        } catch (const std::exception& error) {
            // The others could not renew either, so their leases start afresh.
            m_watched.clear();
            m_nextBeat.setRemainingTime(oneSecond);
            if (std::exchange(lastProblem, error.what()) != error.what())
                m_log.write({"stalled", Style::Bad}, "the worker will try again: " + lastProblem);
            if (m_aborting)
                break;
        }
        if (m_finishing && m_runs.empty())
            break;
        if (m_finishing && !std::exchange(hasSaidItWaits, true))
            m_log.write("stopping", "waiting for " + counted(qint64(m_runs.size()), "command") +
                                        "; a second signal ends that");
    }
    m_runs.clear();
    if (m_onFinished)
        m_onFinished();
}

void Worker::work()
{
    const auto start = std::chrono::steady_clock::now();
    m_hadArrival = false;
    settleRuns();
    if (m_nextBeat.hasExpired()) {
        m_nextBeat.setRemainingTime(std::min(oneSecond, m_settings.lease / 5));
        renewClaims();
        recoverClaims(false);
    }
    startRuns();
    // Senders are waiting for the same disk and processors, and commands can wait.
    if (m_hadArrival)
        std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(
            8 * (std::chrono::steady_clock::now() - start), longestYield));
}

void Worker::sleep()
{
    Millis wait = m_nextBeat.remainingTime();
    if (!m_retryTimes.empty())
        wait = std::min(wait, *m_retryTimes.begin() - m_clock());
    std::unique_lock lock(m_mutex);
    m_wakeUp.wait_for(lock, std::chrono::milliseconds(wait), [this] { return m_woken; });
    m_woken = false;
    m_retryTimes.erase(m_retryTimes.begin(), m_retryTimes.upper_bound(m_clock()));
}

void Worker::startRuns()
{
    while (m_runs.size() < m_settings.concurrency && !m_finishing) {
        const auto job = m_store.with([this](Database& database) {
            return claimNext(database, m_queue, m_settings.policy, m_lastLane, m_clock());
        });
        if (!job)
            return;
        m_lastLane = job->claim.lane;
        for (int i = 0; i < job->supersededCount; ++i)
            m_metrics.count(Counter::Superseded);
        if (const std::optional<Ending>& ending = job->ending) {
            const bool isSkipped = ending->state == EventState::Skipped;
            m_metrics.count(isSkipped ? Counter::Skipped : Counter::Superseded);
            m_log.write({getStateName(ending->state), isSkipped ? Style::Plain : Style::Warning},
                        job->event.label() + "  (" + ending->note + ')');
            // There may be thousands more, and claims must be renewed between them.
            return wake();
        }
        std::promise<RunResult> promise;
        Run run{*job, promise.get_future()};
        run.thread = std::jthread(
            [this, job = *job, promise = std::move(promise)](const std::stop_token& stop) mutable {
                const auto logLine = [&](const QString& line) {
                    m_log.write({"output", Style::Faint}, shortId(job.event.id()) + "  " + line);
                };
                try {
                    promise.set_value(runCommand(m_settings.command, job, stop, logLine));
                } catch (const std::exception& error) {
                    promise.set_value({error.what()});
                }
                wake();
            });
        m_runs.push_back(std::move(run));
    }
}

void Worker::settleRuns()
{
    for (auto run = m_runs.begin(); run != m_runs.end();) {
        if (!run->result &&
            run->pending.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
            run->result = run->pending.get();
        if (!run->result) {
            ++run;
            continue;
        }
        if (!record(run->job, *run->result))
            m_log.write({"lost", Style::Warning},
                        run->job.event.label() + "  (another receiver has taken it over)");
        run = m_runs.erase(run);
    }
}

void Worker::renewClaims()
{
    for (Run& run : m_runs) {
        if (!m_store.with([&run](Database& database) { return renew(database, run.job.claim); }))
            run.thread.request_stop();
    }
}

/// Goes by how long this process has seen a claim stand still, so clocks need not agree.
void Worker::recoverClaims(bool allAreAbandoned)
{
    const auto before = std::exchange(m_watched, {});
    for (const Claim& claim :
         m_store.with([this](Database& database) { return openClaims(database, m_queue); })) {
        const auto seen = before.find(claim.lane);
        const bool standsStill = seen != before.end() && seen->second.first == claim;
        const QDeadlineTimer lapse =
            standsStill ? seen->second.second : QDeadlineTimer(m_settings.lease);
        m_watched[claim.lane] = {claim, lapse};
        if (!allAreAbandoned && !lapse.hasExpired())
            continue;
        const Job job =
            m_store.with([&claim](Database& database) { return loadJob(database, claim); });
        if (record(job, {"its receiver died while the command ran"}))
            m_metrics.count(Counter::Recovered);
    }
}

bool Worker::record(const Job& job, const RunResult& result)
{
    const Millis now = m_clock();
    const Ending ending = endingOf(job, result, m_settings, now);
    if (!m_store.with([&](Database& database) { return settle(database, job, ending, now); }))
        return false;
    const auto log = [&](const terminal::Span& what, const QString& remark) {
        m_log.write(what, job.event.label() + "  (" + remark + ')');
    };
    if (result.failure.isEmpty()) {
        m_metrics.count(Counter::Processed);
        m_metrics.observeLatency(now - job.receivedAt);
        log({"processed", Style::Good}, "in " + formatDuration(result.duration));
        return true;
    }
    m_metrics.count(Counter::Failures, getStateName(ending.state));
    if (ending.retryAt) {
        m_retryTimes.insert(*ending.retryAt);
        log({"failed", Style::Warning},
            result.failure + "; again in " + formatDuration(*ending.retryAt - now));
    } else {
        log({"dead letter", Style::Bad}, result.failure + "; `githook inbox retry` runs it again");
    }
    return true;
}

} // namespace githook::receiver

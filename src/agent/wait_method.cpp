#include "agent/methods.h"
#include "agent/repositories.h"
#include "agent/views.h"
#include "queue/outbox.h"
#include "queue/repairs.h"
#include "queue/undecided.h"

#include <QDeadlineTimer>

#include <list>

namespace githook::agent
{
namespace
{

constexpr int progressMs = 100;

// Lets a very short timeout still report what git has already done.
constexpr int minScanTimeoutMs = 500;

struct Waiter {
    rpc::Call call;
    QDeadlineTimer deadline;
    QDeadlineTimer quietUntil;
    bool isScanned = true; ///< False if capture was still scanning at the deadline.
};

qint64 awaited(Agent& agent)
{
    const queue::Totals totals = queue::readTotals(agent.database());
    qint64 waiting = 0;
    const auto settings = agent.settings();
    for (const Endpoint& endpoint : settings->endpoints) {
        if (!endpoint.isFeed() &&
            queue::endpointState(agent.database(), endpoint.name, systemTime())
                .pauseReason.isEmpty())
            waiting += queue::waitingIn(totals.byEndpoint[endpoint.name]);
    }
    return waiting;
}

/// Whether the waiter has had its answer.
bool attendTo(Agent& agent, Waiter& waiter)
{
    if (!agent.standing.problems.isEmpty())
        throw Error(agent.standing.problems.join("; "));
    const qint64 waiting = awaited(agent);
    const bool isDone = waiting == 0 && waiter.isScanned && agent.standing.settled;
    if (!isDone && !waiter.deadline.hasExpired()) {
        if (waiter.quietUntil.hasExpired()) {
            waiter.call.notify("progress", {{"waiting", waiting}});
            waiter.quietUntil.setRemainingTime(progressMs);
        }
        return false;
    }
    Database& database = agent.database();
    const QList<qint64> failed =
        queue::findDeliveries(database, {.states = {"failed"}, .unreported = true});
    database.transaction([&] { queue::markReported(database, failed); });
    waiter.call.reply({{"timed_out", !isDone},
                       {"waiting", waiting},
                       {"failed", describeDeliveries(agent, failed.mid(0, maxListedDeliveries))},
                       {"undecided", queue::listUndecided(database)}});
    return true;
}

} // namespace

void addWaitMethod(Agent& agent)
{
    const auto waiters = std::make_shared<std::list<Waiter>>();
    const auto attend = [&agent, waiters] {
        waiters->remove_if([&](Waiter& waiter) {
            bool isOver = true;
            if (!waiter.call.callerIsGone())
                agent.guarded(waiter.call, [&] { isOver = attendTo(agent, waiter); });
            return isOver;
        });
    };
    agent.listeners << attend;
    agent.serve("wait", [&agent, waiters, attend](const rpc::Call& call, const Params& params) {
        const double seconds = params.number("timeout", -1);
        const int limit = seconds < 0 ? -1 : int(std::min(seconds * 1000, double(INT_MAX - 1)));
        const auto catchUp = [directory = params.directory(false)](capture::Intake& intake) {
            cloneAt(intake, directory);
            intake.catchUpEverywhere();
            return QJsonObject();
        };
        const QDeadlineTimer deadline(limit, Qt::PreciseTimer);
        const auto startWaiting = [=](bool isScanned) {
            waiters->push_back({call, deadline, {}, isScanned});
            if (limit >= 0)
                QTimer::singleShot(int(deadline.remainingTime()) + 1, Qt::PreciseTimer, attend);
        };
        agent.afterCapture(
            call, catchUp, [=](const QJsonObject&) { startWaiting(true); },
            limit < 0
                ? CaptureTimeout()
                : CaptureTimeout{std::max(limit, minScanTimeoutMs), [=] { startWaiting(false); }});
    });
}

} // namespace githook::agent

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/agent.h"
#include "cli/commands.h"
#include "cli/views.h"

#include <QScopeGuard>

namespace githook::cli
{
namespace
{

QString deliveries(qint64 count)
{
    return counted(count, "delivery", "deliveries");
}

Millis parseTimeout(const QString& text)
{
    const auto duration = parseDuration(text);
    const auto timeout = duration ? duration : parseDuration(text + 's');
    if (!timeout)
        throw Error("--timeout takes seconds, or a duration such as 2m", Error::Kind::Usage);
    return *timeout;
}

QJsonObject waitWithProgress(std::optional<Millis> timeout)
{
    rpc::Client agent = rpc::Client::connect();
    agent.onNotification = [](const QString& method, const QJsonObject& progress) {
        if (method == "progress")
            showProgress("Waiting for " + deliveries(progress["waiting"].toInteger()) + "...");
    };
    const QScopeGuard clear([] { showProgress({}); });
    if (!timeout)
        return agent.call("wait", here());
    // The agent enforces the timeout. The deadlines are for one that is frozen now, or freezes
    // later.
    agent.call("hello", {}, QDeadlineTimer(std::max(*timeout, oneSecond)));
    return agent.call("wait", here({{"timeout", double(*timeout) / oneSecond}}),
                      QDeadlineTimer(*timeout + oneSecond));
}

int wait(const Arguments& arguments)
{
    const QJsonObject result = waitWithProgress(
        arguments.has("timeout") ? std::optional(parseTimeout(arguments.value("timeout")))
                                 : std::nullopt);
    const QList<QJsonObject> failed = objectsIn(result["failed"]);
    const QList<QJsonObject> undecided = objectsIn(result["undecided"]);
    if (!printedAsJson(arguments, result)) {
        if (!failed.isEmpty())
            printDeliveries(failed);
        if (!undecided.isEmpty())
            printUndecided(undecided);
    }
    QStringList troubles;
    if (result["timed_out"].toBool())
        troubles << "timed out with " + deliveries(result["waiting"].toInteger()) +
                        " still waiting (`githook log` says why)";
    if (!failed.isEmpty())
        troubles << deliveries(failed.size()) + " failed (`githook show " + shortIdOf(failed[0]) +
                        "` says why)";
    if (!undecided.isEmpty())
        troubles << counted(undecided.size(), "push is", "pushes are") + " undecided";
    if (!troubles.isEmpty())
        throw Error(troubles.join("; "));
    return exitSuccess;
}

} // namespace

QList<Command> waitCommands()
{
    return {{
        .name = "wait",
        .summary = "Wait until everything so far has been delivered",
        .details = "Exits with 1 on time-out, or if a delivery failed or a push is undecided. "
                   "Paused and feed: endpoints are not waited for.",
        .options = {{.name = "timeout", .value = "SECONDS", .help = "Give up waiting after this"},
                    jsonOption()},
        .examples = {"git push && githook wait --timeout 60"},
        .run = wait,
    }};
}

} // namespace githook::cli

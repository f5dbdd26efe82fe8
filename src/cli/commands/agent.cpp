#include "cli/agent.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/views.h"
#include "os/launch.h"
#include "os/platform.h"
#include "rpc/socket.h"

#include <QDeadlineTimer>

#include <poll.h>

namespace githook::cli
{
namespace
{

// The agent first finishes the scan that it is running.
constexpr int exitTimeoutMs = 60'000;

/// An agent that was just killed still accepts a connection, and then drops it.
QJsonObject callHello(int remainingRetries = 2)
{
    rpc::Client agent = rpc::Client::connect();
    try {
        return agent.call("hello");
    } catch (const Error&) {
        if (!hasHungUp(agent) || remainingRetries == 0)
            throw;
        return callHello(remainingRetries - 1);
    }
}

int start(const Arguments& arguments)
{
    const QJsonObject hello = callHello();
    if (!printedAsJson(arguments, hello))
        print(QString("The agent is running (process %1).").arg(hello["pid"].toInt()));
    if (const QString mismatch = versionMismatch(hello); !mismatch.isEmpty())
        printNote("githook: " + mismatch + "; " + mismatchCure);
    return exitSuccess;
}

/// The id of the process that agreed to stop; 0 when none listens, or it hung up.
int askToStop()
{
    auto agent = rpc::Client::connectIfRunning();
    if (!agent)
        return 0;
    try {
        return agent->call("stop").value("pid").toInt();
    } catch (const Error&) {
        if (!hasHungUp(*agent))
            throw;
        return 0; // It was stopping already.
    }
}

int stop(const Arguments&)
{
    const QDeadlineTimer deadline(rpc::responseTimeout);
    int pid = 0;
    // An agent that holds its lock but does not listen is starting or stopping.
    while ((pid = askToStop()) == 0 && os::agentIsRunning() && !deadline.hasExpired())
        ::poll(nullptr, 0, 5);
    if (pid == 0 ? os::agentIsRunning() : !os::ExitWatch(pid).wait(exitTimeoutMs))
        throw rpc::UnresponsiveError();
    print(pid == 0 ? "The agent is not running." : "The agent has stopped.");
    return exitSuccess;
}

} // namespace

QList<Command> agentCommands()
{
    return {
        {.name = "start",
         .summary = "Start the agent, unless it runs",
         .details = "You rarely need this: a push, Emacs and every command start it.",
         .options = {jsonOption("Print its version, process id and socket as JSON")},
         .examples = {"githook start", "githook start --json"},
         .run = start},
        {.name = "stop",
         .summary = "Stop the agent, and wait until it has gone",
         .details = "Nothing is lost: what is queued goes out when it next starts.",
         .examples = {"githook stop"},
         .run = stop},
        {.name = "agent",
         .summary = "Run the agent in the foreground",
         .details = "For a service manager, or to see why the agent does not start.",
         .examples = {"githook stop && githook agent"},
         .run = [](const Arguments&) -> int { becomeHelper("githook-agent"); }},
    };
}

} // namespace githook::cli

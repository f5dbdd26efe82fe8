#include "cli/commands.h"

#include "cli/agent.h"
#include "cli/views.h"
#include "os/installation.h"
#include "terminal/help.h"

#include <unistd.h>

namespace githook::cli
{
namespace
{

int greet()
{
    if (::access(os::configFile().c_str(), F_OK) == 0) {
        printOverview(program());
    } else {
        print(program().summary);
        print();
        printFirstSteps();
    }
    return exitSuccess;
}

QStringList suggest(const Command& command, const QString& placeholder)
{
    const bool wantsEndpoint = placeholder == "NAME" && command.name != "endpoint add";
    if (!wantsEndpoint && placeholder != "ID")
        return {};
    // Pressing Tab starts no agent.
    auto agent = rpc::Client::connectIfRunning();
    if (!agent)
        return {};
    const auto [method, list] = wantsEndpoint ? std::pair("endpoint.list", "endpoints")
                                : command.name == "undecided"
                                    ? std::pair("undecided.list", "undecided")
                                    : std::pair("log", "deliveries");
    QStringList words;
    for (const QJsonObject& item :
         objectsIn(agent->call(method, {}, QDeadlineTimer(oneSecond)).value(list)))
        words << (wantsEndpoint ? item["name"].toString() : shortIdOf(item));
    return words;
}

} // namespace

Program program()
{
    return {
        .name = "githook",
        .summary = "Webhooks for git, sent from your own machine after a push, tag or merge.",
        .sections = {{"Set up", endpointEditCommands() + endpointCommands() + secretCommands() +
                                    repositoryCommands() + trialCommands()},
                     {"Watch", statusCommands() + logCommands() + showCommands() + waitCommands()},
                     {"Act", redeliverCommands() + undecidedCommands() + releaseCommands() +
                                 reconcileCommands()},
                     {"Look after the agent", doctorCommands() + agentCommands()},
                     {"Receive", receiverCommands()}},
        .greet = greet,
        .suggest = suggest,
    };
}

} // namespace githook::cli

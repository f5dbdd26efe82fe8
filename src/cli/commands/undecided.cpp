#include "base/error.h"
#include "base/text.h"
#include "cli/agent.h"
#include "cli/commands.h"
#include "cli/views.h"

namespace githook::cli
{
namespace
{

int settle(const Arguments& arguments)
{
    const QString action = arguments.operands[0];
    const QStringList actions{"send", "dismiss"};
    if (!actions.contains(action))
        throw Error(unknownName("action", action, actions), Error::Kind::Usage);
    if (arguments.operands.size() < 2)
        throw Error("undecided " + action + " needs ID", Error::Kind::Usage);
    const bool send = action == "send";
    const QJsonObject result =
        ask("undecided.settle",
            {{"id", arguments.operands[1]}, {"send", send}, {"force", arguments.has("force")}});
    if (!printedAsJson(arguments, result))
        print(send ? "Sending " + shortIdOf(result) + " to " + endpointNames(result["endpoints"]) +
                         '.'
                   : "Dismissed " + shortIdOf(result) + '.');
    return exitSuccess;
}

int undecided(const Arguments& arguments)
{
    if (!arguments.operands.isEmpty())
        return settle(arguments);
    const QList<QJsonObject> pushes = objectsIn(ask("undecided.list").value("undecided"));
    if (arguments.has("json")) {
        for (const QJsonObject& push : pushes)
            printJson(push);
    } else if (pushes.isEmpty()) {
        print("No push is undecided.");
    } else {
        printUndecided(pushes);
    }
    return exitSuccess;
}

} // namespace

QList<Command> undecidedCommands()
{
    return {{
        .name = "undecided",
        .operands = "[send|dismiss ID]",
        .summary = "List or settle pushes of unknown outcome",
        .details =
            "When neither git nor the remote could say whether a push was accepted, it waits "
            "here for you. It is never sent or pruned by itself.",
        .options = {{.name = "force", .help = "Send even a push that a newer one supersedes"},
                    jsonOption("Print one JSON object a line")},
        .examples = {"githook undecided", "githook undecided send 7P9R0S1T"},
        .run = undecided,
    }};
}

} // namespace githook::cli

#include "base/error.h"
#include "base/text.h"
#include "cli/agent.h"
#include "cli/commands.h"
#include "cli/settings.h"
#include "cli/views.h"

namespace githook::cli
{
namespace
{

int list(const Arguments& arguments)
{
    const QJsonObject result = ask("endpoint.list");
    if (!printedAsJson(arguments, result))
        printEndpoints(objectsIn(result["endpoints"]));
    return exitSuccess;
}

int showEndpoint(const Arguments& arguments)
{
    const QJsonObject endpoint =
        ask("endpoint.show", withOperand("name", arguments)).value("endpoint").toObject();
    if (printedAsJson(arguments, endpoint))
        return exitSuccess;
    printSpans({{endpoint["name"].toString(), Style::Strong},
                ": ",
                endpointState(endpoint),
                ", " + countsInWords(endpoint["counts"])});
    printSettings(endpoint, settingNames());
    printEndpointNotes(endpoint);
    return exitSuccess;
}

int remove(const Arguments& arguments)
{
    const QJsonObject result =
        ask("endpoint.remove", withOperand("name", arguments, {{"force", arguments.has("force")}}));
    print("Removed " + arguments.operands[0] + '.');
    if (const qint64 cancelled = result["cancelled"].toInteger(); cancelled > 0)
        print("Cancelled " + counted(cancelled, "delivery", "deliveries") + '.');
    return exitSuccess;
}

int setPaused(bool paused, const Arguments& arguments)
{
    if (arguments.has("all") != arguments.operands.isEmpty())
        throw Error("give an endpoint's NAME or --all", Error::Kind::Usage);
    ask(paused ? "endpoint.pause" : "endpoint.resume", withOperand("name", arguments));
    const QString which = arguments.operands.value(0, "every endpoint");
    print(paused ? "Paused " + which + "; events queue until you resume."
                 : "Resumed " + which + '.');
    return exitSuccess;
}

} // namespace

QList<Command> endpointCommands()
{
    const Option all{.name = "all", .help = "Every endpoint"};
    return {
        {.name = "endpoint list",
         .summary = "List the endpoints",
         .options = {jsonOption()},
         .examples = {"githook endpoint list"},
         .run = list},
        {.name = "endpoint show",
         .operands = "NAME",
         .summary = "Show an endpoint's settings, defaults included",
         .options = {jsonOption()},
         .examples = {"githook endpoint show deploy"},
         .run = showEndpoint},
        {.name = "endpoint remove",
         .operands = "NAME",
         .summary = "Remove an endpoint and its stored secrets",
         .options = {{.name = "force",
                      .help = "Even if deliveries are waiting or failed, which are cancelled"}},
         .examples = {"githook endpoint remove deploy"},
         .run = remove},
        {.name = "endpoint pause",
         .operands = "[NAME]",
         .summary = "Stop sending, and keep queueing",
         .options = {all},
         .examples = {"githook endpoint pause deploy", "githook endpoint pause --all"},
         .run = std::bind_front(setPaused, true)},
        {.name = "endpoint resume",
         .operands = "[NAME]",
         .summary = "Send again, starting with what has queued",
         .options = {all},
         .examples = {"githook endpoint resume deploy", "githook endpoint resume --all"},
         .run = std::bind_front(setPaused, false)},
    };
}

} // namespace githook::cli

#include "base/error.h"
#include "base/text.h"
#include "cli/agent.h"
#include "cli/commands.h"
#include "cli/views.h"

namespace githook::cli
{
namespace
{

int redeliver(const Arguments& arguments)
{
    const bool allFailed = arguments.has("failed");
    if (allFailed != arguments.operands.isEmpty())
        throw Error("give one or more IDs, or --failed", Error::Kind::Usage);
    if (!allFailed && (arguments.has("endpoint") || arguments.has("since")))
        throw Error("--endpoint and --since go with --failed", Error::Kind::Usage);
    QJsonObject params{{"as_new", arguments.has("as-new")}, {"force", arguments.has("force")}};
    if (allFailed)
        params["failed"] = true;
    else
        params["ids"] = QJsonArray::fromStringList(arguments.operands);
    const QJsonObject result =
        ask("redeliver", withOptions(params, arguments, {"endpoint", "since"}));
    if (printedAsJson(arguments, result))
        return exitSuccess;
    const qint64 count = result["count"].toInteger();
    print(count == 0 ? "Nothing to send again."
                     : "Sending " + counted(count, "delivery", "deliveries") + " again.");
    if (count > 0)
        printDeliveries(objectsIn(result["deliveries"]));
    for (const QJsonObject& skipped : objectsIn(result["skipped"]))
        print({"Skipped " + shortIdOf(skipped) + ": " + skipped["reason"].toString(),
               Style::Warning});
    if (!result["skipped"].toArray().isEmpty())
        print("`githook cancel ID` puts a skipped one away, and --force sends it.");
    return exitSuccess;
}

int retry(const Arguments& arguments)
{
    ask("retry", withOperand("endpoint", arguments));
    print("Trying now whatever was retrying.");
    return exitSuccess;
}

int cancel(const Arguments& arguments)
{
    const QJsonObject result =
        ask("cancel", {{"ids", QJsonArray::fromStringList(arguments.operands)}});
    for (const QJsonObject& delivery : objectsIn(result["deliveries"]))
        print("Cancelled " + shortIdOf(delivery) + " to " + delivery["endpoint"].toString() + ": " +
              delivery["summary"].toString());
    return exitSuccess;
}

} // namespace

QList<Command> redeliverCommands()
{
    return {
        {.name = "redeliver",
         .operands = "[ID]...",
         .summary = "Send deliveries again, with the same event id",
         .details = "An event is superseded by a newer push of its ref to the same remote, and "
                    "could roll a deployment back: --failed skips it, and naming it needs --force.",
         .options = {{.name = "failed", .help = "All that failed, instead of IDs"},
                     endpointOption(),
                     sinceOption(),
                     {.name = "as-new",
                      .help = "As a new event, so that a receiver that deduplicates acts again"},
                     {.name = "force", .help = "Even an event that a newer push supersedes"},
                     jsonOption()},
         .examples = {"githook redeliver 7P9R0S1T",
                      "githook redeliver --failed --endpoint deploy --since 1d"},
         .run = redeliver},
        {.name = "retry",
         .operands = "[NAME]",
         .summary = "Try now what is waiting for its next attempt",
         .examples = {"githook retry", "githook retry deploy"},
         .run = retry},
        {.name = "cancel",
         .operands = "ID...",
         .summary = "Stop a waiting delivery, or put a failed one away",
         .details = "The deliveries that it held back go on. An event's id stands for all its "
                    "deliveries.",
         .examples = {"githook cancel 7P9R0S1T"},
         .run = cancel},
    };
}

} // namespace githook::cli

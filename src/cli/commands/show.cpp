#include "cli/agent.h"
#include "cli/attempts.h"
#include "cli/commands.h"
#include "cli/views.h"
#include "terminal/times.h"

#include <QJsonDocument>

namespace githook::cli
{
namespace
{

QString timeInFull(const QJsonValue& time)
{
    return time.isString() ? time.toString() + " (" + relativeTime(time.toString()) + ')' : "";
}

void printDelivery(const QJsonObject& delivery)
{
    const QList<std::pair<const char*, Span>> fields{
        {"Delivery", {delivery["id"].toString(), Style::Strong}},
        {"Endpoint", delivery["endpoint"].toString()},
        {"Event", delivery["event_id"].toString() + ' ' + delivery["event_type"].toString()},
        {"About", delivery["summary"].toString()},
        {"Repository", delivery["repository"].toString()},
        {"Occurred", timeInFull(delivery["occurred_at"])},
        {"State", stateSpan(delivery["state"].toString())},
        {"Waits for", delivery["waiting_for"].toString()},
        {"Next try", timeInFull(delivery["next_attempt_at"])},
        {"Last error", delivery["last_error"].toString()},
        {"Advice", {delivery["advice"].toString(), Style::Warning}},
    };
    Table table;
    for (const auto& [label, value] : fields) {
        if (!value.text.isEmpty())
            table.add({label, value});
    }
    table.print();
    printAttempts(delivery);
    const QString body = delivery["body"].toString();
    const QJsonDocument json = QJsonDocument::fromJson(body.toUtf8());
    const bool isIndented = terminalColumns() > 0 && json.isObject();
    printHeading(body.isEmpty() ? "Envelope" : isIndented ? "Body, indented" : "Body");
    if (body.isEmpty())
        printJson(delivery["envelope"].toObject());
    else
        printLines(isIndented ? QString(json.toJson()) : body);
}

int showDeliveries(const Arguments& arguments)
{
    bool isFirst = true;
    for (const QJsonObject& delivery :
         objectsIn(ask("show", withOperand("id", arguments)).value("deliveries"))) {
        if (printedAsJson(arguments, delivery))
            continue;
        if (!std::exchange(isFirst, false))
            print();
        printDelivery(delivery);
    }
    return exitSuccess;
}

int why(const Arguments& arguments)
{
    const QJsonObject result = ask("explain", withOperand("id", arguments));
    if (printedAsJson(arguments, result))
        return exitSuccess;
    printSpans({{result["event_id"].toString(), Style::Strong},
                ' ' + result["event_type"].toString() + ": " + result["summary"].toString()});
    Table table({}, 2);
    for (const QJsonObject& endpoint : objectsIn(result["endpoints"]))
        table.add({endpoint["name"].toString(),
                   endpoint["sent"].toBool() ? Span("sent", Style::Good)
                                             : Span("not sent", Style::Warning),
                   endpoint["reason"].toString()});
    table.print();
    return exitSuccess;
}

} // namespace

QList<Command> showCommands()
{
    return {
        {.name = "show",
         .operands = "ID",
         .summary = "Show each attempt's request and reply",
         .details =
             "ID is any unambiguous part of a delivery's or an event's id. Secrets are masked.",
         .options = {jsonOption("Print one JSON object a line for each delivery")},
         .examples = {"githook show 7P9R0S1T", "githook show 7P9R0S1T --json | jq .envelope"},
         .run = showDeliveries},
        {.name = "why",
         .operands = "[ID]",
         .summary = "Explain which endpoints got an event, and why",
         .details = "Without an ID it explains the latest event.",
         .options = {jsonOption()},
         .examples = {"git push backup main && githook why"},
         .run = why},
    };
}

} // namespace githook::cli

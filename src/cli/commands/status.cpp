#include "cli/agent.h"
#include "cli/commands.h"
#include "cli/follow.h"
#include "cli/views.h"
#include "model/event.h"
#include "terminal/times.h"

namespace githook::cli
{
namespace
{

void printRepositories(const QList<QJsonObject>& repositories)
{
    Table table({"REPOSITORY", "HOOK", "ENDPOINTS", "PATH"});
    for (const QJsonObject& repository : repositories)
        table.add({repository["name"].toString(), repository["hook"].toString(),
                   endpointNames(repository["endpoints"]), repository["path"].toString()});
    table.print();
    for (const QJsonObject& repository : repositories) {
        if (repository["problem"].isString())
            print({repository["name"].toString() + ": " + repository["problem"].toString(),
                   Style::Bad});
    }
}

void printUnsent(const QList<QJsonObject>& pushes)
{
    Table table({"NOT SENT", "WHEN", "REPOSITORY", "PUSH", "WHY"});
    for (const QJsonObject& push : pushes)
        table.add({shortIdOf(push), relativeTime(push["occurred_at"].toString()),
                   push["repository"].toString(),
                   push["remote"].toString() + ' ' + shortRef(push["ref"].toString()),
                   push["reason"].toString()});
    table.print();
}

void printStatus(const QJsonObject& status)
{
    const QJsonObject agent = status["agent"].toObject();
    print(QString("Agent %1 (process %2): ")
              .arg(agent["version"].toString())
              .arg(agent["pid"].toInt()) +
          countsInWords(status["counts"]));
    if (const QString mismatch = versionMismatch(agent); !mismatch.isEmpty())
        print({mismatch + "; " + mismatchCure, Style::Warning});
    for (const QString& problem : toStrings(status["problems"]))
        print({problem, Style::Bad});
    print();
    printEndpoints(objectsIn(status["endpoints"]));
    if (const auto repositories = objectsIn(status["repositories"]); !repositories.isEmpty()) {
        print();
        printRepositories(repositories);
    }
    if (const auto undecided = objectsIn(status["undecided"]); !undecided.isEmpty()) {
        print();
        printUndecided(undecided);
    }
    if (const auto unsent = objectsIn(status["unsent"]); !unsent.isEmpty()) {
        print();
        printUnsent(unsent);
    }
    if (status["counts"]["failed"].toInteger() > 0)
        printLines("\n`githook log --state failed` lists what failed.");
}

/// For a status bar that takes plain text.
QString oneLine(const QJsonObject& status)
{
    if (status["agent"].isNull())
        return "not running";
    QStringList parts{countsInWords(status["counts"])};
    if (const qsizetype undecided = status["undecided"].toArray().size(); undecided > 0)
        parts.prepend(QString::number(undecided) + " undecided");
    return (parts + toStrings(status["problems"])).join(", ");
}

void followStatus(bool asJson)
{
    QJsonValue shown;
    const auto show = [&](const QJsonObject& status) {
        const QJsonValue line = asJson ? QJsonValue(status) : oneLine(status);
        if (std::exchange(shown, line) == line)
            return;
        if (asJson)
            printJson(status);
        else
            print(line.toString());
    };
    follow({.connected = [&](rpc::Client&, const QJsonObject& status) { show(status); },
            .notified =
                [&](rpc::Client&, const QString& method, const QJsonObject& params) {
                    if (method == "status")
                        show(params);
                },
            .disconnected = [&] { show({{"agent", QJsonValue::Null}}); }});
}

int status(const Arguments& arguments)
{
    if (arguments.has("follow"))
        followStatus(arguments.has("json"));
    else if (const QJsonObject result = ask("status"); !printedAsJson(arguments, result))
        printStatus(result);
    return exitSuccess;
}

} // namespace

QList<Command> statusCommands()
{
    return {{
        .name = "status",
        .summary = "Show the agent, endpoints and repositories",
        .details = "--follow is for status bars. It outlives the agent: while none runs, the line "
                   "is {\"agent\":null}, or \"not running\".",
        .options = {{.name = "follow", .help = "Print a line at each change"}, jsonOption()},
        .examples = {"githook status",
                     "githook status --follow --json | jq --unbuffered .counts.failed"},
        .run = status,
    }};
}

} // namespace githook::cli

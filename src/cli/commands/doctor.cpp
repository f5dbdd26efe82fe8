#include "base/text.h"
#include "cli/agent.h"
#include "cli/commands.h"
#include "cli/views.h"

namespace githook::cli
{
namespace
{

QJsonObject fault(const QString& text, const QString& cure)
{
    return {{"level", "fault"}, {"text", text}, {"cure", cure}};
}

/// The agent's own checks, after the two that it cannot make of itself.
QJsonArray allChecks()
{
    QJsonArray checks;
    try {
        rpc::Client agent = rpc::Client::connect();
        if (const QString mismatch = versionMismatch(agent.call("hello")); !mismatch.isEmpty())
            checks << fault(mismatch, mismatchCure);
        for (const QJsonObject& check : objectsIn(agent.call("doctor", here()).value("checks")))
            checks << check;
    } catch (const rpc::UnresponsiveError& error) {
        checks << fault("no answer from the agent", error.what());
    } catch (const std::exception& error) {
        checks << fault(QString("no answer from the agent: ") + error.what(),
                        "pushes are kept until one runs; `githook agent` runs one in the "
                        "foreground, and shows what stops it");
    }
    return checks;
}

void printChecks(const QList<QJsonObject>& checks)
{
    Table table;
    for (const QJsonObject& check : checks) {
        const QString level = check["level"].toString();
        const Style style = level == "ok"      ? Style::Good
                            : level == "fault" ? Style::Bad
                                               : Style::Warning;
        table.add({{level, style}, check["text"].toString()});
        // A cure's further lines are for pasting.
        const QStringList cure = check["cure"].toString().split('\n', Qt::SkipEmptyParts);
        for (qsizetype i = 0; i < cure.size(); ++i)
            table.add(i == 0 ? Table::Row{"  ->", cure[i]}
                             : Table::Row{"", {cure[i], Style::Strong}});
    }
    table.print();
}

int doctor(const Arguments& arguments)
{
    const QJsonArray checks = allChecks();
    QHash<QString, qint64> found;
    for (const QJsonObject& check : objectsIn(checks))
        ++found[check["level"].toString()];
    const qint64 faults = found["fault"];
    const qint64 warnings = found["warning"];
    if (!printedAsJson(arguments, {{"checks", checks}})) {
        printChecks(objectsIn(checks));
        printHeading((faults == 0 ? "No faults" : counted(faults, "fault")) +
                     (warnings == 0 ? "" : ", " + counted(warnings, "warning")) + '.');
    }
    return faults == 0 ? exitSuccess : exitFailure;
}

int metrics(const Arguments&)
{
    printLines(ask("metrics").value("text").toString());
    return exitSuccess;
}

} // namespace

QList<Command> doctorCommands()
{
    return {
        {.name = "doctor",
         .summary = "Check the set-up, with a cure for each fault",
         .details = "Checks the agent, the configuration, secrets, permissions, hooks, endpoints "
                    "and the clock. It sends no event. Exits with 1 if it finds a fault.",
         .options = {jsonOption()},
         .examples = {"githook doctor"},
         .run = doctor},
        {.name = "metrics",
         .summary = "Print metrics in the Prometheus text format",
         .examples = {"githook metrics > githook.prom"},
         .run = metrics},
    };
}

} // namespace githook::cli

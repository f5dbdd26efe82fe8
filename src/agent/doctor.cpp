#include "agent/doctor.h"

#include "agent/methods.h"
#include "agent/views.h"
#include "base/json.h"
#include "base/text.h"
#include "os/installation.h"

#include <QFileInfo>

namespace githook::agent
{
namespace
{

QJsonObject check(const char* level, const QString& text, const QString& cure)
{
    return {{"level", level}, {"text", text}, {"cure", textOrNull(cure)}};
}

/// Gathers findings that come at different times, and answers with them in a fixed order.
class Report
{
public:
    Report(rpc::Call call, qsizetype parts)
        : m_call(std::move(call)), m_parts(parts), m_missing(parts)
    {
    }

    void add(qsizetype part, const QJsonArray& checks)
    {
        m_parts[part] = checks;
        if (--m_missing > 0)
            return;
        QJsonArray all;
        for (const QJsonArray& each : std::as_const(m_parts)) {
            for (const auto& item : each)
                all << item;
        }
        m_call.reply({{"checks", all}});
    }

private:
    rpc::Call m_call;
    QList<QJsonArray> m_parts;
    qsizetype m_missing;
};

void checkPrograms(Findings& findings)
{
    const QJsonObject hello = describeAgent();
    findings.ok(QString("the agent is running: version %1, process %2")
                    .arg(hello["version"].toString())
                    .arg(hello["pid"].toInt()));
    const QString recorder = QString::fromStdString(os::helperPath("githook-recorder"));
    if (!QFileInfo(recorder).isExecutable())
        findings.fault(recorder + " is missing, so the hook records no push",
                       "install githook again, then run `githook stop && githook start`");
}

void checkConfiguration(Findings& findings, const SettingsSource::Snapshot& snapshot)
{
    if (!snapshot.problem.isEmpty())
        findings.fault(snapshot.problem,
                       snapshot.isMissing ? "put the file back"
                                          : "correct the file; it applies as soon as it is saved");
    else if (snapshot.settings->endpoints.isEmpty())
        findings.warning("no endpoint is set up, so nothing is sent",
                         "run `githook endpoint add NAME URL` in a repository");
    else
        findings.ok(QString::fromStdString(os::configFile()) + " is valid");
}

void checkQueue(Findings& findings, const QJsonObject& status, const QString& configProblem)
{
    for (const QString& problem : toStrings(status["problems"])) {
        if (problem != configProblem)
            findings.fault(problem, "githook carries on by itself once that is put right; " +
                                        QString::fromStdString(os::agentLogFile()) +
                                        " may say more");
    }
    if (const qint64 failed = status["counts"]["failed"].toInteger(); failed > 0)
        findings.warning(counted(failed, "delivery has", "deliveries have") + " failed",
                         "see why with `githook log --state failed`, then run `githook redeliver "
                         "--failed` or `githook cancel ID`");
    if (const qsizetype undecided = status["undecided"].toArray().size(); undecided > 0)
        findings.warning(counted(undecided, "push is", "pushes are") + " undecided",
                         "settle each with `githook undecided`");
    for (const QJsonValue endpoint : status["endpoints"].toArray()) {
        const QString name = endpoint["name"].toString();
        if (endpoint["paused"].toBool())
            findings.warning(name + " is paused (" + endpoint["pause_reason"].toString() + ')',
                             "run `githook endpoint resume " + name + '`');
    }
}

void doctor(Agent& agent, const rpc::Call& call, const Params& params)
{
    enum Part { General, Repositories, FirstEndpoint };
    const SettingsSource::Snapshot snapshot = agent.source.current();
    const Settings settings = snapshot.settings ? *snapshot.settings : Settings();
    const auto report = std::make_shared<Report>(call, FirstEndpoint + settings.endpoints.size());
    const auto job = [settings, directory = params.directory(false)](capture::Intake& intake) {
        return QJsonObject{{"checks", checkRepositories(intake, settings, directory).checks}};
    };
    agent.afterCapture(call, job, [&agent, snapshot, settings, report](const QJsonObject& result) {
        Findings findings;
        checkPrograms(findings);
        checkConfiguration(findings, snapshot);
        checkPermissions(findings, settings);
        checkQueue(findings, describeStatus(agent), snapshot.problem);
        report->add(General, findings.checks);
        report->add(Repositories, result["checks"].toArray());
    });
    for (qsizetype i = 0; i < settings.endpoints.size(); ++i)
        checkEndpoint(agent, settings.endpoints[i], [report, i](const Findings& findings) {
            report->add(FirstEndpoint + i, findings.checks);
        });
}

} // namespace

void Findings::ok(const QString& text)
{
    checks << check("ok", text, {});
}

void Findings::warning(const QString& text, const QString& cure)
{
    checks << check("warning", text, cure);
}

void Findings::fault(const QString& text, const QString& cure)
{
    checks << check("fault", text, cure);
}

void addDoctorMethod(Agent& agent)
{
    agent.serve("doctor", std::bind_front(doctor, std::ref(agent)));
}

} // namespace githook::agent

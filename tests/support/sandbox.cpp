#include "support/sandbox.h"

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "os/installation.h"
#include "os/launch.h"
#include "os/platform.h"
#include "rpc/client.h"
#include "support/cleanup.h"
#include "support/paths.h"
#include "support/wait.h"

#include <QDirIterator>
#include <QSocketNotifier>

#include <algorithm>
#include <csignal>
#include <fcntl.h>

namespace githook::test
{

Sandbox::Sandbox()
{
    for (const char* name : {"PATH", "TMPDIR", "ASAN_OPTIONS", "UBSAN_OPTIONS", "LSAN_OPTIONS"}) {
        if (qEnvironmentVariableIsSet(name))
            environment.insert(name, qEnvironmentVariable(name));
    }
    environment.insert("PATH", getProgramPath("bin") + ':' + environment.value("PATH"));
    environment.insert("LANG", "C.UTF-8");
    environment.insert("ROOT", path());
    environment.insert("GIT_CONFIG_NOSYSTEM", "1");
    environment.insert("HOME", path("home"));
    environment.insert("XDG_CONFIG_HOME", path("config"));
    environment.insert("XDG_STATE_HOME", path("state"));
    activate();
    writeBytes(path("home/.gitconfig"), "[user]\nname = A Developer\nemail = dev@example.com\n"
                                        "[init]\ndefaultBranch = main\n[gc]\nautoDetach = false\n"
                                        "[maintenance]\nauto = false\n");
    directory = path();
    sh("git init -q --bare remote.git && git init -q work && cd work && "
       "git remote add origin \"${PWD%/*}/remote.git\" && echo 0 >file && git add file && "
       "git commit -qm First && git push -qu origin main");
    directory = path("work");
}

Sandbox::~Sandbox()
{
    runCleanup([this] { waitForRecorders(); });
    runCleanup([this] { endAgent(SIGTERM); });
}

void Sandbox::activate() const
{
    for (const char* name : {"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"})
        qputenv(name, environment.value(name).toUtf8());
}

QString Sandbox::path(const QString& relative) const
{
    return QDir::cleanPath(QDir(m_root.path()).canonicalPath() + '/' + relative);
}

std::unique_ptr<QProcess> Sandbox::start(const QStringList& command)
{
    auto process = std::make_unique<QProcess>();
    process->setProcessEnvironment(environment);
    process->setWorkingDirectory(directory);
    process->start(command[0] == "githook" ? getProgramPath("bin/githook") : command[0],
                   command.mid(1));
    if (!process->waitForStarted())
        throw Error("cannot start " + command[0] + ": " + process->errorString());
    return process;
}

ProcessResult Sandbox::run(const QStringList& command, const QByteArray& input)
{
    const auto process = start(command);
    process->write(input);
    process->closeWriteChannel();
    if (!waitUntil([&] { return process->state() == QProcess::NotRunning; },
                   std::chrono::minutes(3)))
        throw Error("still running: " + command.join(' '));
    QString out = process->readAllStandardOutput();
    if (out.endsWith('\n'))
        out.chop(1);
    return {process->exitStatus() == QProcess::NormalExit ? process->exitCode() : -1, out,
            process->readAllStandardError()};
}

QString Sandbox::runChecked(const QStringList& command)
{
    const ProcessResult outcome = run(command);
    if (outcome.status != 0)
        throw Error(command.join(' ') + " failed: " + outcome.out + '\n' + outcome.err);
    return outcome.out;
}

QString Sandbox::sh(const QString& script)
{
    return runChecked({"sh", "-ec", script});
}

QString Sandbox::git(const QStringList& arguments)
{
    return runChecked(QStringList{"git"} + arguments);
}

QString Sandbox::githook(const QStringList& arguments)
{
    return runChecked(QStringList{"githook"} + arguments);
}

ProcessResult Sandbox::runOnTerminal(const QString& script, int columnCount)
{
    const QString prelude = QString("export TERM=xterm; stty cols %1; ").arg(columnCount);
    ProcessResult result = run({"script", "-qec", prelude + script, "/dev/null"});
    result.out.remove('\r');
    return result;
}

QString Sandbox::commit(const QString& message, const QString& file)
{
    writeBytes(directory + '/' + file, QByteArray::number(++m_commits) + '\n');
    return runChecked({"sh", "-ec", R"(git add -- "$1"; git commit -qm "$2"; git rev-parse HEAD)",
                       "sh", file, message});
}

QJsonObject Sandbox::call(const QString& method, const QJsonObject& params)
{
    activate();
    auto client = rpc::Client::connectIfRunning().or_else([this] {
        runChecked({"env", "GITHOOK_AUTOSTART=1", "githook", "start"});
        return rpc::Client::connectIfRunning();
    });
    if (!client)
        throw Error("the agent did not start");
    QJsonObject response;
    client->onReply = [&response](const QJsonObject& reply) { response = reply; };
    client->send(method, params);
    QSocketNotifier readable(client->fd(), QSocketNotifier::Read);
    QObject::connect(&readable, &QSocketNotifier::activated, [&] {
        try {
            client->receive();
        } catch (const Error& error) {
            readable.setEnabled(false);
            response.insert("error", QJsonObject{{"code", 1}, {"message", error.what()}});
        }
    });
    if (!waitUntil([&] { return !response.isEmpty(); }, std::chrono::minutes(3)))
        throw Error("no answer to " + method);
    if (response.contains("result"))
        return response["result"].toObject();
    const QJsonValue error = response["error"];
    throw Error(error["message"].toString(), Error::Kind(error["code"].toInt()));
}

QByteArray Sandbox::addEndpoint(const QString& name, const QString& url, QJsonObject settings)
{
    if (!settings.contains("retryBase"))
        settings["retryBase"] = "20ms";
    const QJsonObject params{
        {"name", name}, {"url", url}, {"settings", settings}, {"directory", directory}};
    return call("endpoint.add", params)["secret"].toString().toUtf8();
}

QList<QJsonObject> Sandbox::deliveries()
{
    QList<QJsonObject> all;
    QJsonValue before;
    do {
        const QJsonObject page = call("log", {{"limit", 1000}, {"before", before}});
        for (const auto& delivery : page["deliveries"].toArray())
            all << delivery.toObject();
        before = page["next"];
    } while (!before.isNull());
    return all;
}

void Sandbox::endAgent(int signal)
{
    activate();
    // The agent writes its id into the lock file just after it takes the lock.
    int pid = 0;
    waitOrThrow([&] {
        pid = QByteArray::fromStdString(os::readFile(os::agentLockFile()).value_or("")).toInt();
        const auto process = os::processInfo(pid);
        const bool isAgent = process && !process->arguments.empty() &&
                             process->arguments[0].ends_with("githook-agent");
        return isAgent || !os::agentIsRunning();
    });
    if (pid <= 0 || !os::agentIsRunning())
        return;
    ::kill(pid, signal);
    waitOrThrow([pid] { return !os::processInfo(pid) && !os::agentIsRunning(); });
}

bool Sandbox::pushesAreSettled() const
{
    const std::string spool = path("state/githook/spool/").toStdString() + '/';
    return std::ranges::none_of(os::listDirectory(spool), [&](const std::string& name) {
        const os::Fd record = os::openFile(spool + name, O_RDONLY | O_NONBLOCK);
        return record && os::isLocked(record.get());
    });
}

void Sandbox::waitForRecorders() const
{
    waitOrThrow([this] { return pushesAreSettled(); });
}

QStringList Sandbox::filesHolding(const QByteArray& text) const
{
    QStringList found;
    for (const char* folder : {"config/githook", "state/githook"}) {
        QDirIterator files(path(folder), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
        while (files.hasNext()) {
            const QString file = files.next();
            if (os::readFile(file.toStdString()).value_or("").contains(text.toStdString()))
                found << file;
        }
    }
    return found;
}

} // namespace githook::test

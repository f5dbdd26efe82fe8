#include "bench/process.h"

#include "base/error.h"
#include "base/files.h"
#include "bench/figures.h"
#include "os/launch.h"
#include "support/paths.h"
#include "support/wait.h"

#include <QTcpServer>
#include <QTcpSocket>

#include <ctime>
#include <fcntl.h>
#include <spawn.h>

namespace githook::bench
{
namespace
{

/// A list of words as exec takes it.
struct Words {
    explicit Words(const QStringList& words)
    {
        for (const QString& word : words)
            pointers.push_back(bytes.emplace_back(word.toUtf8()).data());
        pointers.push_back(nullptr);
    }

    QByteArrayList bytes;
    std::vector<char*> pointers;
};

qint64 statusField(const std::string& process, const QString& name)
{
    const QString status = QString::fromStdString(os::readFile(process + "/status").value_or(""));
    return status.section('\n' + name + ':', 1).simplified().section(' ', 0, 0).toLongLong();
}

double megabytes(qint64 pid, const QString& field)
{
    const qint64 kibibytes = statusField("/proc/" + std::to_string(pid), field);
    if (kibibytes == 0)
        throw Error("the process to be measured has ended");
    return double(kibibytes) * 1024 / 1e6;
}

} // namespace

double timeCommand(const test::Sandbox& sandbox, const QStringList& command)
{
    // Not QProcess, which copies this process and reports an exit through the event loop.
    const Words arguments(command);
    const Words environment(sandbox.environment.toStringList());
    const QByteArray program =
        (command[0] == "githook" ? test::getProgramPath("bin/githook") : command[0]).toUtf8();
    const QString errors = sandbox.path("errors");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, qUtf8Printable(sandbox.directory));
    posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 1, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 2, qUtf8Printable(errors),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    int status = 0;
    const double duration = timeOf([&] {
        pid_t child = 0;
        status = posix_spawnp(&child, program.constData(), &actions, nullptr,
                              arguments.pointers.data(), environment.pointers.data());
        if (status == 0)
            status = os::reap(child);
    });
    posix_spawn_file_actions_destroy(&actions);
    if (status != 0)
        throw Error(command.join(' ') + " failed: " + readBytes(errors));
    return duration;
}

double residentMegabytes(qint64 pid)
{
    return megabytes(pid, "VmRSS");
}

double peakMegabytes(qint64 pid)
{
    return megabytes(pid, "VmHWM");
}

double processorTime(qint64 pid)
{
    clockid_t clock = 0;
    timespec used{};
    if (::clock_getcpuclockid(pid_t(pid), &clock) != 0 || ::clock_gettime(clock, &used) != 0)
        throw Error("the process to be measured has ended");
    return double(used.tv_sec) * 1e3 + double(used.tv_nsec) / 1e6;
}

qint64 wakeUps(qint64 pid)
{
    const std::string threads = "/proc/" + std::to_string(pid) + "/task/";
    qint64 count = 0;
    for (const std::string& thread : os::listDirectory(threads))
        count += statusField(threads + thread, "voluntary_ctxt_switches");
    return count;
}

void awaitQuiet(qint64 pid, double milliseconds)
{
    for (const double start = now(); now() - start < 120'000;) {
        const double before = processorTime(pid);
        rest(milliseconds);
        if (processorTime(pid) - before < milliseconds / 50)
            return;
    }
    throw Error("a process is still busy after two minutes");
}

QString freePort()
{
    QTcpServer server;
    server.listen(QHostAddress::LocalHost);
    return QString::number(server.serverPort());
}

void awaitPort(const QString& port)
{
    if (!test::waitUntil([&port] {
            QTcpSocket socket;
            socket.connectToHost(QHostAddress::LocalHost, port.toUShort());
            return socket.waitForConnected();
        }))
        throw Error("nothing listens on port " + port);
}

} // namespace githook::bench

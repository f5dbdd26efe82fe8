#include "order/deployment.h"

#include "base/error.h"
#include "base/files.h"
#include "support/wait.h"

#include <csignal>

namespace githook::test
{

Deployment::Deployment() : m_stores{m_server.path("inbox"), m_postgres.createDatabase()}
{
    m_server.sh(R"sh(git push -q origin main:next
printf '#!/bin/sh\ncat >>../work/remote-log\nsleep ${HOOK_SECONDS:-0}\n' >../remote.git/hooks/post-receive
chmod +x ../remote.git/hooks/post-receive)sh");
    setJobStatus(0);
    for (int index = 0; index < receiverCount; ++index)
        restartReceiver(index);
    for (int count = 0; count < 2; ++count) {
        installations.push_back(
            std::make_unique<Installation>(std::bind_front(&Deployment::chooseReceiver, this)));
        auto& [network, sandbox] = *installations.back();
        for (const QString& clone : clones) {
            sandbox.git({"clone", "-q", m_server.path("remote.git"), sandbox.path(clone)});
            sandbox.githook({"enable", sandbox.path(clone)});
        }
        sandbox.directory = sandbox.path(clones[0]);
        for (const QString& name : storeNames)
            sandbox.addEndpoint(name, network.getUrl('/' + name), {{"retryMax", "100ms"}});
        sandbox.environment.insert("GITHOOK_AUTOSTART", "0");
    }
}

void Deployment::restartReceiver(int index)
{
    const int storeIndex = std::min(index, 1);
    std::unique_ptr<Server>& receiver = m_receivers.at(size_t(index));
    if (receiver)
        receiver->end(SIGKILL);
    const QString command = "echo $GITHOOK_EVENT_TYPE $GITHOOK_EVENT_ID ${GITHOOK_BEFORE:--} "
                            "${GITHOOK_AFTER:--} $GITHOOK_REF >>jobs-" +
                            storeNames[storeIndex] + "; read -r status <job-status; exit $status";
    receiver = std::make_unique<Server>(
        m_server,
        QStringList{"receive", "--store", m_stores[storeIndex], "--exec", command, "--lease=2s",
                    "--retry-base=50ms", "--retry-max=200ms", "--max-attempts=100000"});
}

void Deployment::setJobStatus(int status)
{
    writeBytes(m_server.path("work/job-status"), QByteArray::number(status) + '\n');
}

void Deployment::drain()
{
    setJobStatus(0);
    for (const auto& installation : installations) {
        auto& [network, sandbox] = *installation;
        network.rejectionStatus = 0;
        sandbox.waitForRecorders();
        const auto waitForAgent = [&sandbox] {
            if (sandbox.call("wait", {{"timeout", 60}})["timed_out"].toBool())
                throw Error("the agent did not drain its queue");
        };
        waitForAgent();
        sandbox.githook({"redeliver", "--failed"});
        waitForAgent();
    }
    // Not through the receiver's code, which would migrate the inbox of a released version.
    const QString sql =
        "SELECT count(*) FROM inbox WHERE due_at IS NOT NULL OR state = 'processing'";
    waitOrThrow([&] {
        return m_server.runChecked({"sqlite3", "-cmd", ".timeout 5000", m_stores[0], sql}) == "0";
    });
    waitOrThrow([&] { return m_server.runChecked({"psql", "-Atc", sql, m_stores[1]}) == "0"; });
}

QStringList Deployment::readRemoteLog() const
{
    return linesOf(m_server, "remote-log");
}

QStringList Deployment::readJobLog(const QString& storeName) const
{
    return linesOf(m_server, "jobs-" + storeName);
}

QUrl Deployment::chooseReceiver(const QByteArray& target)
{
    return m_receivers.at(target == "/sqlite" ? 0 : 1 + ++m_requestCount % 3)->url;
}

} // namespace githook::test

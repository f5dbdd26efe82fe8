#pragma once

#include "support/check.h"
#include "support/http_server.h"
#include "support/sandbox.h"

#include <QJsonArray>
#include <QPointer>

namespace githook::test
{

/// A sandbox with a receiver, for tests of what happens between the two.
class DeliveryFixture : public Sandbox
{
public:
    /// Adds the endpoint "ci" for the receiver; returns its secret.
    QByteArray add(const QJsonObject& settings = {});

    void set(const QJsonObject& settings);

    /// Pushes a new commit to the branch and waits until it is queued; returns the commit's id.
    QString push(const QString& branch = "main");

    /// Pushes this many new branches at once, and waits until they are queued.
    void pushBranches(int count);

    /// The newest delivery.
    QJsonObject latest() { return deliveries().value(0); }

    /// Of the deliveries, oldest first, between spaces.
    QString states();

    /// The `after` of each request that the receiver got.
    QStringList arrived() const;

    QJsonObject show(const QJsonObject& delivery);

    /// The status's problems, a line each.
    QString problems();

    int agentPid() { return call("hello")["pid"].toInt(); }

    /// A size from /proc/PID/status, such as "VmData".
    int getAgentMemoryMiB(const QString& field);

    /// The most memory that the agent has held, in MiB.
    int agentPeak() { return getAgentMemoryMiB("VmHWM"); }

    /// Pings "ci", and returns the delivery after its first attempt.
    QJsonValue ping() { return call("ping", {{"name", "ci"}}).value("delivery"); }

    /// Keeps requests unanswered until release().
    void stall();
    void release(int status = 202);

    HttpServer server;

private:
    void pushAndWait(const QStringList& refspecs);

    QList<QPointer<QObject>> m_stalled;
};

} // namespace githook::test

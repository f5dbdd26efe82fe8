#pragma once

#include "support/http_server.h"
#include "support/sandbox.h"

#include <QJsonArray>
#include <QSet>

namespace githook::test
{

/// A sandbox whose repository has the endpoint "all", and that endpoint's receiver.
class CaptureFixture : public Sandbox
{
public:
    /// `prepare` is a script to run before the repository is enabled.
    explicit CaptureFixture(const QString& prepare = {}, const QJsonObject& settings = {});

    /// Waits until all is delivered. Returns the events since the last call, by sequence.
    QList<QJsonObject> take();

    /// The same as lines such as "push main", "tag v1", "merge main" and "release v1".
    QStringList takeNames();

    /// The `data` of the one event since the last call. Throws if there is any other number.
    QJsonObject takeOne();

    /// Ends the agent, and keeps pushes from starting it.
    void stopAgent();

    QString id(const QString& revision) { return git({"rev-parse", revision}); }

    /// Runs a script in a second clone of the remote, which githook does not know.
    QString asOther(const QString& script);

    QJsonArray undecided();

    HttpServer receiver;

private:
    QSet<QString> m_taken;
};

/// Whether the kernel reports the exit status of a process that is not a child: Linux 6.15 or
/// later.
bool kernelReportsExitStatus();

QStringList namesOf(const QList<QJsonObject>& events);

/// The ids in `commits`.
QStringList commitsIn(const QJsonObject& data);

} // namespace githook::test

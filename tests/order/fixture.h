#pragma once

#include "receiver/fixture.h"

namespace githook::test
{

/// A sandbox whose endpoint "deploy" sends to a real receiver with default settings.
class DeployFixture : public Sandbox
{
public:
    explicit DeployFixture(QJsonObject settings = {{"event", "git.push"}, {"ref", "main"}});

    /// Clones the remote into the directory `name` of `installation`, and enables the clone there.
    void addClone(Sandbox& installation, const QString& name);

    /// Makes the remote's post-receive hook wait for the file `go` if the push has SLOW=1.
    void installSlowHook();

    /// Starts `script`, which must push with SLOW=1, and returns once the remote has accepted it.
    std::unique_ptr<QProcess> startSlowPush(const QString& script);

    /// Lets the slow push end, and waits for it.
    void finishSlowPush(QProcess& process);

    /// Waits until the agent and the receiver are idle. Returns, for each job so far, the subject
    /// of its commit.
    QStringList drain();

    Server receiver;
};

/// A script that commits with `subject` and pushes to origin with `options`.
QString formatPushScript(const QString& subject, const QString& options = {});

} // namespace githook::test

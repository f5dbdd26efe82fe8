#include "order/fixture.h"

#include "base/error.h"
#include "support/wait.h"

#include <QFile>
#include <QProcess>

namespace githook::test
{

DeployFixture::DeployFixture(QJsonObject settings)
    : receiver(*this, {"receive", "--exec", "echo \"${GITHOOK_COMMIT:-none}\" >>\"$ROOT/jobs\""})
{
    settings["secret"] = QString(secret);
    addEndpoint("deploy", receiver.url.toString(), settings);
}

void DeployFixture::addClone(Sandbox& installation, const QString& name)
{
    installation.git({"clone", "-q", path("remote.git"), installation.path(name)});
    installation.githook({"enable", installation.path(name)});
}

void DeployFixture::installSlowHook()
{
    sh(R"sh(cat >../remote.git/hooks/post-receive <<'END'
#!/bin/sh
[ -n "$SLOW" ] || exit 0
touch ../accepted
until [ -e ../go ] || [ ! -e ../accepted ]; do sleep 0.02; done
END
chmod +x ../remote.git/hooks/post-receive)sh");
}

std::unique_ptr<QProcess> DeployFixture::startSlowPush(const QString& script)
{
    auto process = start({"env", "SLOW=1", "sh", "-ec", script});
    waitOrThrow([this] { return QFile::exists(path("accepted")); });
    return process;
}

void DeployFixture::finishSlowPush(QProcess& process)
{
    sh("touch \"$ROOT/go\"");
    waitOrThrow([&] { return process.state() == QProcess::NotRunning; });
    if (process.exitCode() != 0)
        throw Error("the slow push failed: " + process.readAllStandardError());
}

QStringList DeployFixture::drain()
{
    if (call("wait", {{"timeout", 60}})["timed_out"].toBool())
        throw Error("the agent did not drain its queue");
    waitOrThrow([this] {
        const QString events = githook({"inbox", "list", "--json"});
        return !events.contains(R"("state":"received")") &&
               !events.contains(R"("state":"processing")");
    });
    return sh(R"(cd "$ROOT"; touch jobs; while read -r id; do
                 git -C remote.git log -1 --format=%s "$id" -- 2>/dev/null || echo "$id"; done <jobs)")
        .split('\n', Qt::SkipEmptyParts);
}

QString formatPushScript(const QString& subject, const QString& options)
{
    return "git commit -q --allow-empty -m " + subject + "; git push -q " + options +
           " origin HEAD; ";
}

} // namespace githook::test

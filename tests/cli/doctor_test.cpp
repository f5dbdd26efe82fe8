#include "base/files.h"
#include "base/json.h"
#include "support/check.h"
#include "support/http_server.h"
#include "support/sandbox.h"

#include <QDateTime>
#include <QScopeGuard>

#include <csignal>

using namespace githook;
using namespace githook::test;

class DoctorTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<HttpServer> m_server;
    std::unique_ptr<Sandbox> m_sandbox;

    QString sh(const QString& script) { return m_sandbox->sh(script); }

    bool usesShim() const { return QFile::exists(m_sandbox->path("work/.git/hooks/pre-push")); }

    /// "LEVEL: text -> cure" for each check that is not ok.
    QString complaints()
    {
        const ProcessResult outcome = m_sandbox->run({"githook", "doctor", "--json"});
        QStringList lines;
        for (const QJsonValue check : parseObject(outcome.out.toUtf8())["checks"].toArray()) {
            if (check["level"] != "ok")
                lines << check["level"].toString() + ": " + check["text"].toString() + " -> " +
                             check["cure"].toString();
        }
        return lines.join('\n');
    }

    /// Runs the last command in backquotes, as a user would.
    void takeCure(const QString& complaint) { sh(complaint.section('`', -2, -2)); }

    void answerWithDate(qint64 secondsAhead, const QByteArray& age = "0")
    {
        m_server->handler = [=](const HttpRequest&, QTcpSocket& socket) {
            const QDateTime time = QDateTime::currentDateTimeUtc().addSecs(secondsAhead);
            const QString date = time.toString("ddd, dd MMM yyyy HH:mm:ss 'GMT'");
            HttpServer::reply(socket, 404, {{"Date", date.toUtf8()}, {"Age", age}});
        };
    }

private slots:
    void init()
    {
        m_server = std::make_unique<HttpServer>();
        m_sandbox = std::make_unique<Sandbox>();
        m_sandbox->environment.insert("CONFIG", m_sandbox->path("config/githook/config"));
        m_sandbox->addEndpoint("ci", m_server->url("/hook?key=hunter2"),
                               {{"authorization", "Bearer hunter2"}});
    }

    void cleanup() { m_sandbox.reset(); }

    void aSoundSetUpPassesAndTheProbeCarriesNoEventOrSecret()
    {
        QCOMPARE(complaints(), "");
        QCOMPARE(m_server->requests.size(), 1);
        const HttpRequest probe = m_server->requests[0];
        QCOMPARE(probe.method + ' ' + probe.target, "HEAD /githook-doctor");
        QCOMPARE(probe.header("Authorization") + probe.header("X-Webhook-Id"), "");
        QCOMPARE(m_sandbox->deliveries().size(), 0);
        QVERIFY(sh("githook doctor").endsWith("No faults."));
    }

    void aBadKeyIsAFaultWithItsCure()
    {
        sh(R"(echo 'timeuot = 1s' >>"$CONFIG")");
        const ProcessResult outcome = m_sandbox->run({"githook", "doctor"});
        QCOMPARE(outcome.status, 1);
        VERIFY_CONTAINS(outcome.out.simplified(), "did you mean 'timeout'?");
        VERIFY_CONTAINS(outcome.out.simplified(), "-> correct the file");
        QVERIFY(outcome.out.endsWith("1 fault."));
    }

    void aBadLineIsNamedEvenWithNoGoodSettings()
    {
        sh(R"(githook stop; rm ../state/githook/last-good*; printf '\n\n[endpoint\n' >"$CONFIG")");
        VERIFY_CONTAINS(complaints(), "config:3");
        QCOMPARE(complaints().count("config:3"), 1);
    }

    void aSecretIsReadAfreshAndInTheAgentsEnvironment()
    {
        sh("echo abc >../key; githook endpoint set ci --secret \"command:cat $PWD/../key\"");
        QCOMPARE(complaints(), "");
        sh("rm ../key");
        VERIFY_CONTAINS(complaints(), "fault: ci cannot send: secret: the command exited");

        sh("githook endpoint set ci --secret env:HOOK_KEY");
        m_sandbox->environment.insert("HOOK_KEY", "abc");
        const QString complaint = complaints();
        VERIFY_CONTAINS(complaint, "HOOK_KEY is empty or not set");
        takeCure(complaint);
        QCOMPARE(complaints(), "");
    }

    void theCureItGivesWorks_data()
    {
        QTest::addColumn<QString>("damage");
        QTest::addColumn<QString>("complaint");
        QTest::newRow("open state") << "chmod 755 ../state/githook"
                                    << "state/githook is open to other users";
        QTest::newRow("open stored secret") << "chmod 644 ../state/githook/secrets/ci/secret"
                                            << "secrets/ci/secret is open";
        QTest::newRow("open secret file")
            << "echo abc >~/key; chmod 644 ~/key; githook endpoint set ci --secret file:~/key"
            << "warning: ~/key, a secret of ci, is open";
        QTest::newRow("writable config") << R"(chmod 666 "$CONFIG")"
                                         << "fault: anyone can change";
        QTest::newRow("deleted repository")
            << "git init -q '../it is'; githook enable '../it is'; rm -rf '../it is'"
            << "it is is gone";
        QTest::newRow("paused") << "githook endpoint pause ci"
                                << "warning: ci is paused";
        QTest::newRow("no default remote")
            << "git remote rename origin NAME; git remote add other ../other.git"
            << "has no default push remote";
    }

    void theCureItGivesWorks()
    {
        QFETCH(QString, damage);
        QFETCH(QString, complaint);
        sh(damage);
        const QString found = complaints();
        VERIFY_CONTAINS(found, complaint);
        takeCure(found);
        QCOMPARE(complaints(), "");
    }

    void aSecretWrittenIntoTheConfigurationIsPointedOutAndNotQuoted()
    {
        sh(R"(git config -f "$CONFIG" endpoint.ci.secret hunter2)");
        VERIFY_CONTAINS(complaints(), "holds the secret of ci in plain text");
        QVERIFY(!sh("githook doctor").contains("hunter2"));
    }

    void aHookThatWasPutBackIsToldOfOnce_data()
    {
        QTest::addColumn<QString>("damage");
        QTest::newRow("removed") << "rm .git/hooks/pre-push";
        QTest::newRow("overwritten") << "echo '#!/bin/sh' >.git/hooks/pre-push";
        QTest::newRow("not executable") << "chmod -x .git/hooks/pre-push";
        QTest::newRow("while no agent ran") << "githook stop; rm .git/hooks/pre-push";
        QTest::newRow("by reconciling") << "rm .git/hooks/pre-push; githook reconcile";
    }

    void aHookThatWasPutBackIsToldOfOnce()
    {
        QFETCH(QString, damage);
        if (!usesShim())
            QSKIP("This git runs the hook from its configuration.");
        sh(damage);
        VERIFY_CONTAINS(complaints(), "githook has put it back");
        QCOMPARE(complaints(), "");
    }

    void aHookThatWasRenamedAndNoLongerRunsIsPointedOut()
    {
        if (!usesShim())
            QSKIP("This git runs the hook from its configuration.");
        sh("cd .git/hooks; mv pre-push pre-push.orig; install /dev/null pre-push");
        VERIFY_CONTAINS(complaints(), "does not seem to run it");
        sh(R"(echo 'exec "$0.orig" "$@"' >.git/hooks/pre-push)");
        QCOMPARE(complaints(), "");
    }

    void aBypassedHookIsCuredByTheLineThatItPrints()
    {
        if (!usesShim())
            QSKIP("This git runs the hook from its configuration.");
        sh("mkdir .hooks; git config core.hooksPath .hooks");
        VERIFY_CONTAINS(complaints(), "are not githook's to change");
        const QString screen = m_sandbox->runOnTerminal("NO_COLOR=1 githook doctor", 60).out;
        const QString line = screen.split('\n').filter("mktemp").value(0);
        writeBytes(m_sandbox->path("work/.hooks/pre-push"), "#!/bin/sh\n" + line.toUtf8() + '\n');
        sh("chmod +x .hooks/pre-push");
        QCOMPARE(complaints(), "");
        m_server->requests.clear();
        sh("git tag -m Done done; git push -q origin done; githook wait");
        QCOMPARE(m_server->events("git.push").size(), 1);
    }

    void aRepositoryOrAnEndpointLeftOnItsOwnIsAWarning()
    {
        sh("githook endpoint set ci --repository '~/elsewhere/**'");
        VERIFY_CONTAINS(complaints(), "warning: no endpoint covers " + m_sandbox->path("work"));
        VERIFY_CONTAINS(complaints(), "warning: ci covers no enabled repository");
        sh("githook disable");
        VERIFY_CONTAINS(complaints(), "work is not enabled");
        QVERIFY(sh("githook doctor").endsWith("No faults, 2 warnings."));
    }

    void anEndpointThatRefusesConnectionsIsAFault()
    {
        m_server->goDown();
        const QString complaint = complaints();
        VERIFY_CONTAINS(complaint, "fault: ci cannot be reached at 127.0.0.1:");
        VERIFY_CONTAINS(complaint, "Connection refused");
        VERIFY_CONTAINS(complaint, "Check that the receiver is running");
        QVERIFY(!complaint.contains("hunter2"));
    }

    void theAgentDeliversWhileAProbeHangs()
    {
        HttpServer silent;
        silent.handler = [](const HttpRequest&, QTcpSocket&) {};
        m_sandbox->addEndpoint("silent", silent.url());
        const auto doctor = m_sandbox->start({"githook", "doctor"});
        WAIT_UNTIL(silent.requests.size() == 1);
        const QJsonObject ping = m_sandbox->call("ping", {{"name", "ci"}});
        QCOMPARE(ping["delivery"]["state"].toString(), "delivered");
        QCOMPARE(doctor->bytesAvailable(), 0);
        WAIT_UNTIL(doctor->state() == QProcess::NotRunning);
        VERIFY_CONTAINS(doctor->readAll(), "timed out after 5s");
    }

    void theClockIsComparedWithTheReceivers()
    {
        answerWithDate(0);
        QCOMPARE(complaints(), "");
        answerWithDate(150);
        VERIFY_CONTAINS(complaints(), "warning: this machine's clock is 2m behind that of ci");
        answerWithDate(-3700);
        VERIFY_CONTAINS(complaints(), "fault: this machine's clock is 1h ahead of that of ci");
        answerWithDate(-3700, "3700");
        QCOMPARE(complaints(), "");
    }

    void noAgentIsAFault()
    {
        sh("githook stop");
        m_sandbox->environment.insert("GITHOOK_AUTOSTART", "0");
        VERIFY_CONTAINS(complaints(), "fault: no answer from the agent");
    }
};

REGISTER_TEST_SUITE(DoctorTest)
#include "doctor_test.moc"

#include "base/json.h"
#include "os/launch.h"
#include "os/platform.h"
#include "support/check.h"
#include "support/http_server.h"
#include "support/sandbox.h"

#include <QFileInfo>

using namespace githook;
using namespace githook::test;

/// The commands that set up endpoints, repositories and the agent.
class SetupTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<HttpServer> m_server;
    std::unique_ptr<Sandbox> m_sandbox;

    QString githook(const QStringList& words) { return m_sandbox->githook(words); }
    ProcessResult attempt(const QStringList& words)
    {
        return m_sandbox->run(QStringList{"githook"} + words);
    }
    QJsonObject json(QStringList words) { return parseObject(githook(words << "--json").toUtf8()); }
    QString add(const QStringList& options = {})
    {
        return githook(QStringList{"endpoint", "add", "ci", m_server->url()} + options);
    }
    QStringList setting(const char* key)
    {
        return toStrings(json({"endpoint", "show", "ci"}).value("settings")[key]);
    }

private slots:
    void init()
    {
        m_server = std::make_unique<HttpServer>();
        m_sandbox = std::make_unique<Sandbox>();
    }

    void cleanup() { m_sandbox.reset(); }

    void withNoEndpointTheListsSayWhatToDo()
    {
        for (const QStringList& words : {QStringList{"status"}, {"log"}, {"endpoint", "list"}})
            VERIFY_CONTAINS(githook(words), "githook endpoint add NAME URL");
        QCOMPARE(githook({"log", "--json"}), "");
    }

    void addingPrintsTheSecretAndWhatIsCovered()
    {
        const QString printed = add({"--ref", "main"}).simplified();
        const QString secret = githook({"secret", "show", "ci"});
        QVERIFY(secret.startsWith("whsec_"));
        for (const QString& part : {"Secret " + secret, m_sandbox->path("work"),
                                    QString("Remote origin"), QString("Events all Refs main")})
            VERIFY_CONTAINS(printed, part);
        VERIFY_CONTAINS(githook({"endpoint", "list"}).simplified(), "ci active githook");
    }

    void optionsBecomeKeysAndUnsetRestoresTheDefault()
    {
        add({"--retry-base", "5s", "--ref", "a", "--ref", "b", "--allow-http"});
        QCOMPARE(setting("retryBase"), QStringList{"5s"});
        QCOMPARE(setting("ref"), (QStringList{"a", "b"}));
        QCOMPARE(setting("allowHttp"), QStringList{"true"});
        githook({"endpoint", "set", "ci", "--ref", "c", "--unset", "retry-base"});
        QCOMPARE(setting("retryBase"), QStringList{"1s"});
        QCOMPARE(setting("ref"), QStringList{"c"});
        VERIFY_CONTAINS(githook({"endpoint", "show", "ci"}), '(' + m_sandbox->path("work") + ')');
        VERIFY_CONTAINS(githook({"endpoint", "set", "ci", "--secret-url"}), m_server->url("/***"));
    }

    void aSecretThatWasTypedIsNeverPrintedBack()
    {
        QString seen = add({"--secret", "hunter2-secret", "--authorization", "Bearer hunter2-token",
                            "--header", "X-Key: hunter2-header"});
        seen += githook({"endpoint", "set", "ci", "--url", m_server->url("/in?key=hunter2-url")});
        seen += githook({"ping", "ci"}) + githook({"preview", "ci"}) + githook({"status"});
        seen += githook({"endpoint", "show", "ci"});
        seen += githook({"show", m_sandbox->deliveries().value(0)["id"].toString()});
        QCOMPARE(m_server->requests.value(0).header("X-Key"), "hunter2-header");
        QVERIFY2(!seen.contains("hunter2"), qPrintable(seen));
        QCOMPARE(githook({"secret", "show", "ci"}), "hunter2-secret");
    }

    void aMistypedEndpointGetsASuggestion()
    {
        add();
        const ProcessResult outcome = attempt({"ping", "cj"});
        QCOMPARE(outcome.status, 1);
        VERIFY_CONTAINS(outcome.err, "did you mean 'ci'?");
        QCOMPARE(githook({"__complete", "ping", ""}), "ci");
    }

    void rotationPrintsBareSecrets()
    {
        add();
        const QString old = githook({"secret", "show", "ci"});
        const QString fresh = githook({"secret", "rotate", "ci"});
        QVERIFY(fresh.startsWith("whsec_") && fresh != old);
        QCOMPARE(githook({"secret", "show", "ci"}), old);
        QCOMPARE(githook({"secret", "show", "ci", "--all"}), old + '\n' + fresh);
        VERIFY_CONTAINS(githook({"status"}), "rotating");
        QCOMPARE(githook({"secret", "rotate", "ci", "--finish"}), fresh);
        QCOMPARE(githook({"secret", "show", "ci", "--all"}), fresh);
    }

    void onlyAnEd25519SecretHasAPublicKey()
    {
        add();
        VERIFY_CONTAINS(attempt({"secret", "show", "ci", "--public"}).err, "no public key");
        const QString printed =
            githook({"endpoint", "add", "keyed", m_server->url(), "--signature", "ed25519"});
        const QString key = githook({"secret", "show", "keyed", "--public"});
        QVERIFY(key.startsWith("whpk_"));
        VERIFY_CONTAINS(printed, key);
    }

    void aSchemeThatTheSecretDoesNotSuitNeedsANewSecret()
    {
        add();
        QStringList words{"endpoint", "set", "ci", "--signature", "ed25519"};
        VERIFY_CONTAINS(attempt(words).err, "--unset secret");
        VERIFY_CONTAINS(githook(words << "--unset"
                                      << "secret"),
                        "It has a new secret");
        QVERIFY(githook({"secret", "show", "ci"}).startsWith("whsk_"));
        githook({"ping", "ci"});
    }

    void addingForAGlobShowsTheGlobAndWhatItEnabled()
    {
        VERIFY_CONTAINS(add({"--repository", "*/work"}).simplified(), "Repository */work Enabled ");
    }

    void aPausedEndpointQueuesAndIsRemovedOnlyByForce()
    {
        add();
        githook({"endpoint", "pause", "--all"});
        m_sandbox->commit();
        m_sandbox->sh("git push -q && githook wait");
        VERIFY_CONTAINS(githook({"status"}).simplified(), "ci paused githook 1 queued");
        githook({"endpoint", "resume", "ci"});
        githook({"wait"});
        QCOMPARE(m_server->requests.size(), 1);

        m_sandbox->commit();
        m_sandbox->sh("githook endpoint pause ci && git push -q && githook wait");
        const ProcessResult refused = attempt({"endpoint", "remove", "ci"});
        QCOMPARE(refused.status, 1);
        VERIFY_CONTAINS(refused.err, "--force");
        VERIFY_CONTAINS(githook({"endpoint", "remove", "ci", "--force"}), "Cancelled 1 delivery.");
    }

    void enableAndDisableTakeARelativeDirectory()
    {
        m_sandbox->directory = m_sandbox->path();
        VERIFY_CONTAINS(githook({"enable", "work"}), "covered by no endpoint");
        QCOMPARE(json({"status"})["repositories"].toArray().size(), 1);
        VERIFY_CONTAINS(githook({"disable", "./work/"}), m_sandbox->path("work"));
        QCOMPARE(json({"status"})["repositories"].toArray().size(), 0);
        QCOMPARE(attempt({"enable", "home"}).status, 1);
    }

    void pingShowsTheReplyAndFailsWithIt()
    {
        add();
        VERIFY_CONTAINS(githook({"ping", "ci"}), "HTTP 202");
        m_server->handler = [](const HttpRequest&, QTcpSocket& socket) {
            HttpServer::reply(socket, 401, {}, "wrong \x1b[2Jkey");
        };
        const ProcessResult refused = attempt({"ping", "ci"});
        QCOMPARE(refused.status, 1);
        VERIFY_CONTAINS(refused.out, "wrong \\x1b[2Jkey");
    }

    void previewPrintsARequestAndSendsNothing()
    {
        add();
        const QString commit = m_sandbox->commit();
        const QString request = githook({"preview", "ci"});
        QVERIFY(request.startsWith("POST " + m_server->url()));
        const QJsonObject body = parseObject(request.section("\n\n", 1).toUtf8());
        QCOMPARE(body["data"]["after"].toString(), commit);
        QCOMPARE(m_sandbox->deliveries().size(), 0);
    }

    void startIsIdempotentAndStopWaitsForTheExit()
    {
        const QJsonObject hello = json({"start"});
        QVERIFY(QFileInfo::exists(hello["socket"].toString()));
        QCOMPARE(json({"start"}), hello);
        QCOMPARE(githook({"stop"}), "The agent has stopped.");
        QVERIFY(!os::processInfo(hello["pid"].toInt()));
        QVERIFY(!os::agentIsRunning());
    }

    void theForegroundAgentIsTheProcessThatWasStarted()
    {
        m_sandbox->environment.insert("GITHOOK_AUTOSTART", "0");
        const auto agent = m_sandbox->start({"githook", "agent"});
        WAIT_UNTIL(attempt({"status"}).status == 0);
        QCOMPARE(json({"start"})["pid"].toInteger(), agent->processId());
        githook({"stop"});
        WAIT_UNTIL(agent->state() == QProcess::NotRunning);
        QCOMPARE(agent->exitCode(), 0);
    }
};

REGISTER_TEST_SUITE(SetupTest)
#include "setup_test.moc"

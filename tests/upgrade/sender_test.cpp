#include "base/error.h"
#include "base/files.h"
#include "signing/schemes.h"
#include "support/check.h"
#include "support/http_server.h"
#include "support/json_lines.h"
#include "support/paths.h"
#include "upgrade/fixture.h"

#include <csignal>

using namespace githook;
using namespace githook::test;

/// Opens what a released agent stored: see create-sender-fixture.
class SenderUpgradeTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<HttpServer> m_server;
    std::unique_ptr<Sandbox> m_sandbox;
    QList<QJsonObject> m_oldDeliveries;

    /// Waits until the agent is idle, and returns the requests since the previous call.
    QList<HttpRequest> takeRequests()
    {
        if (m_sandbox->call("wait", {{"timeout", 60}})["timed_out"].toBool())
            throw Error("the agent did not drain its queue");
        return std::exchange(m_server->requests, {});
    }

    /// Each request as "ENDPOINT TYPE REF SUBJECT", sorted by all but the subject.
    static QStringList formatRequests(const QList<HttpRequest>& requests)
    {
        QStringList lines;
        for (const HttpRequest& request : requests) {
            const QJsonObject event = request.json();
            lines << QStringList{QUrl(request.target).fileName(),
                                 event["event_type"].toString().section('.', 1, 1),
                                 event["data"]["ref"].toString().section('/', 2),
                                 event["data"]["head_commit"]["message"].toString()}
                         .join(' ')
                         .trimmed();
        }
        std::ranges::stable_sort(lines, {},
                                 [](const QString& line) { return line.section(' ', 0, 2); });
        return lines;
    }

    QJsonObject findOldDelivery(const QString& endpoint, const QString& summary) const
    {
        for (const QJsonObject& delivery : m_oldDeliveries) {
            if (delivery["endpoint"] == endpoint && delivery["summary"] == summary)
                return delivery;
        }
        throw Error("the fixture has no delivery '" + summary + "' to " + endpoint);
    }

    /// The bodies of `requests` to the endpoint, with the attempt number of a stored envelope.
    static QList<QJsonObject> getEnvelopes(const QList<HttpRequest>& requests,
                                           const QString& endpoint)
    {
        QList<QJsonObject> envelopes;
        for (const HttpRequest& request : requests) {
            if (QUrl(request.target).fileName() != endpoint)
                continue;
            envelopes << request.json();
            envelopes.last()["delivery_attempt"] = 1;
        }
        return envelopes;
    }

    QJsonObject getOldEnvelope(const QString& endpoint, const QString& summary) const
    {
        return findOldDelivery(endpoint, summary)["envelope"].toObject();
    }

    QByteArrayList readOldSecrets(const QString& endpoint) const
    {
        return readExpected(*m_sandbox, "secret-" + endpoint).trimmed().split('\n');
    }

    static bool verifyRequest(const HttpRequest& request, const char* scheme, const QByteArray& key)
    {
        return verify(schemeNamed(scheme), key, request.headers, request.body);
    }

private slots:
    void initTestCase_data() { addVersionRows(); }

    void init()
    {
        m_server = std::make_unique<HttpServer>();
        m_sandbox = std::make_unique<Sandbox>();
        restoreFixture(*m_sandbox, "sender",
                       {"ROOT=" + m_sandbox->path(),
                        "PREFIX=" + QDir::cleanPath(getProgramPath(".")),
                        "RECEIVER=" + m_server->url("")});
        m_sandbox->directory = m_sandbox->path("work");
        m_oldDeliveries = parseJsonLines(readExpected(*m_sandbox, "deliveries.jsonl"));
    }

    void cleanup() { m_sandbox.reset(); }

    void deliversEachPendingEventOnce()
    {
        const QList<HttpRequest> requests = takeRequests();
        QCOMPARE(formatRequests(requests),
                 (QStringList{"deploy push main Recorded", "deploy push main Reported and recorded",
                              "deploy push main Reported", "deploy push retrying Retrying",
                              "deploy push retrying Queued", "deploy push unrecorded Unrecorded",
                              "deploy tag offline", "stalled push sending Sending"}));
        for (const char* summary : {"retrying: Retrying", "retrying: Queued"})
            QVERIFY(getEnvelopes(requests, "deploy").contains(getOldEnvelope("deploy", summary)));
        QCOMPARE(getEnvelopes(requests, "stalled"),
                 {getOldEnvelope("stalled", "sending: Sending")});
        WAIT_UNTIL(QDir(m_sandbox->path("state/githook/spool")).isEmpty());
        QCOMPARE(m_sandbox->call("status")["problems"], QJsonArray());

        m_sandbox->endAgent(SIGKILL);
        m_sandbox->githook({"reconcile"});
        QCOMPARE(formatRequests(takeRequests()), QStringList());
    }

    void continuesInstallationAndSequence()
    {
        const QJsonObject newest = getOldEnvelope("stalled", "sending: Sending");
        const QList<QJsonObject> envelopes = getEnvelopes(takeRequests(), "deploy");
        const auto recorded = std::ranges::find(envelopes, "Recorded", [](const QJsonObject& each) {
            return each["data"]["head_commit"]["message"].toString();
        });
        QVERIFY(recorded != envelopes.end());
        QCOMPARE((*recorded)["source"], newest["source"]);
        QCOMPARE((*recorded)["source"]["installation_id"].toString(),
                 readExpected(*m_sandbox, "installation-id"));
        QCOMPARE_GT((*recorded)["sequence"].toInteger(), newest["sequence"].toInteger());
    }

    void keepsHistory()
    {
        takeRequests();
        QSet<QString> oldStates;
        for (const QJsonObject& old : std::as_const(m_oldDeliveries)) {
            const QJsonValue current =
                m_sandbox->call("show", {{"id", old["id"]}}).value("deliveries")[0];
            QCOMPARE(current["envelope"], old["envelope"]);
            oldStates << old["state"].toString();
            if (!QStringList{"delivered", "failed", "cancelled"}.contains(old["state"].toString()))
                continue;
            QCOMPARE(current["state"], old["state"]);
            QCOMPARE(current["history"].toArray().size(), old["attempts"].toInt());
        }
        QCOMPARE(oldStates, (QSet<QString>{"queued", "sending", "retrying", "delivered", "failed",
                                           "cancelled"}));
    }

    void signsWithBothSecretsUntilRotationIsFinished()
    {
        takeRequests();
        const QByteArrayList secrets = readOldSecrets("deploy");
        QCOMPARE(secrets.size(), 2);
        m_sandbox->githook({"ping", "deploy"});
        const HttpRequest during = takeRequests().at(0);
        QVERIFY(verifyRequest(during, "githook", secrets[0]));
        QVERIFY(verifyRequest(during, "standard", secrets[0]));
        QVERIFY(verifyRequest(during, "standard", secrets[1]));
        QCOMPARE(during.header("Authorization"), "Bearer stored-token");

        m_sandbox->sh("githook secret rotate deploy --finish; githook ping deploy");
        QVERIFY(verifyRequest(takeRequests().at(0), "githook", secrets[1]));
    }

    void resumesPausedEndpoint()
    {
        takeRequests();
        m_sandbox->githook({"endpoint", "resume", "paused"});
        const QList<HttpRequest> requests = takeRequests();
        QCOMPARE(getEnvelopes(requests, "paused"),
                 (QList{getOldEnvelope("paused", "paused: Paused 1"),
                        getOldEnvelope("paused", "paused: Paused 2")}));
        QCOMPARE(requests[0].target, "/paused?key=stored-url");
        QVERIFY(verifyRequest(requests[0], "ed25519", publicKeyOf(readOldSecrets("paused")[0])));
    }

    void redeliversFailedDelivery()
    {
        takeRequests();
        m_sandbox->githook({"redeliver", "--failed"});
        QCOMPARE(getEnvelopes(takeRequests(), "deploy"),
                 {getOldEnvelope("deploy", "failed: Failed")});
    }

    void rejectsRedeliveryOfSupersededPush()
    {
        takeRequests();
        const QString id = findOldDelivery("deploy", "feed: Feed 1")["id"].toString();
        VERIFY_CONTAINS(m_sandbox->run({"githook", "redeliver", id}).err, "--force");
    }

    void sendsUndecidedPushes()
    {
        takeRequests();
        const QList<QJsonObject> pushes =
            parseJsonLines(readExpected(*m_sandbox, "undecided.jsonl"));
        QCOMPARE(parseJsonLines(m_sandbox->githook({"undecided", "--json"})), pushes);
        QStringList lines;
        for (const QJsonObject& push : pushes) {
            m_sandbox->githook({"undecided", "send", push["id"].toString()});
            const QList<HttpRequest> requests = takeRequests();
            QCOMPARE(requests.value(0).header("X-Webhook-Id"), push["id"].toString());
            lines << formatRequests(requests);
        }
        QCOMPARE(lines, (QStringList{"strict push inferred Inferred", "deploy push v1.1.0 Inferred",
                                     "deploy release v1.1.0"}));
    }

    void continuesFeedFromCursor()
    {
        const QString cursor = readExpected(*m_sandbox, "feed-cursor");
        const QJsonObject page =
            m_sandbox->call("feed.read", {{"name", "feed"}, {"after", cursor}});
        QCOMPARE(parseObject(page["body"].toString().toUtf8())["events"],
                 (QJsonArray{getOldEnvelope("feed", "feed: Feed 2"),
                             getOldEnvelope("feed", "feed: Feed 3")}));
    }

    void runsChainedHookBeforeAndAfterAgentStarts()
    {
        m_sandbox->sh("GITHOOK_AUTOSTART=0 git push -q origin main:refs/tags/before");
        QCOMPARE(formatRequests(takeRequests()).filter("before"),
                 QStringList{"deploy push before Reported"});
        m_sandbox->sh("git push -q origin main:refs/tags/after");
        QCOMPARE(formatRequests(takeRequests()), QStringList{"deploy push after Reported"});
        QCOMPARE(m_sandbox->sh("cut -d ' ' -f 3 ../hook-input"),
                 "refs/tags/before\nrefs/tags/after");
    }

    void publishesEachOldTagAsReleaseOnce()
    {
        takeRequests();
        m_sandbox->sh("git push -q origin :v1.0.0; git push -q origin v1.0.0 v2.0.0");
        QCOMPARE(formatRequests(takeRequests()).filter("release"),
                 QStringList{"deploy release v2.0.0"});
    }

    void restoresUserHookOnDisable()
    {
        m_sandbox->githook({"disable"});
        QCOMPARE(readBytes(m_sandbox->path("work/.git/hooks/pre-push")),
                 "#!/bin/sh\ncat >>../hook-input\n");
        QVERIFY(!m_sandbox->git({"config", "--list", "--local", "--includes"}).contains("githook"));
    }

    void keepsDisabledRepositoryDisabled()
    {
        const QJsonObject parameters{{"directory", m_sandbox->path("disabled")}};
        QCOMPARE(m_sandbox->call("repository.open", parameters)["newly_enabled"], false);
        m_sandbox->sh("rm ../disabled/.git/githook/disabled");
        QCOMPARE(m_sandbox->call("repository.open", parameters)["newly_enabled"], true);
    }

    void usesLastGoodConfiguration()
    {
        writeBytes(m_sandbox->path("config/githook/config"), "[broken");
        QVERIFY(formatRequests(takeRequests()).contains("deploy push main Recorded"));
    }
};

REGISTER_TEST_SUITE(SenderUpgradeTest)
#include "sender_test.moc"

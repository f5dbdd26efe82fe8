#include "base/text.h"
#include "os/launch.h"
#include "support/check.h"
#include "support/http_server.h"
#include "support/json_lines.h"
#include "support/sandbox.h"
#include "terminal/table.h"

#include <QProcess>

using namespace githook;
using namespace githook::test;

/// The commands that watch deliveries and act on them.
class DeliveriesTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<HttpServer> m_server;
    std::unique_ptr<Sandbox> m_sandbox;

    QString githook(const QStringList& words) { return m_sandbox->githook(words); }
    ProcessResult attempt(const QStringList& words)
    {
        return m_sandbox->run(QStringList{"githook"} + words);
    }
    QList<QJsonObject> log(const QStringList& options = {})
    {
        return parseJsonLines(githook(QStringList{"log", "--json"} + options));
    }
    QString latestId() { return shortId(log().value(0)["id"].toString()); }

    ProcessResult pushAndWait(const QString& message = "A change", const QString& timeout = "60")
    {
        m_sandbox->commit(message);
        m_sandbox->git({"push", "-q"});
        return attempt({"wait", "--timeout", timeout});
    }

private slots:
    void init()
    {
        m_server = std::make_unique<HttpServer>();
        m_sandbox = std::make_unique<Sandbox>();
        m_sandbox->addEndpoint("ci", m_server->url());
    }

    void cleanup() { m_sandbox.reset(); }

    void theLogIsNewestFirstAndFilters()
    {
        m_server->script = {202, 400};
        QCOMPARE(pushAndWait().status, 0);
        QCOMPARE(pushAndWait().status, 1);
        const QList<QJsonObject> lines = log();
        QCOMPARE(lines.size(), 2);
        for (const char* field : {"id", "event_id", "event_type", "endpoint", "state", "attempts",
                                  "last_status", "last_error", "next_attempt_at"})
            QVERIFY2(lines[0].contains(field), field);
        QCOMPARE(lines[0]["last_status"].toInt(), 400);
        QCOMPARE(log({"--limit", "1"}), lines.first(1));
        QCOMPARE(log({"--state", "delivered", "--endpoint", "ci", "--since", "1h"}), lines.last(1));
        QCOMPARE(githook({"log", "--state", "queued"}), "No deliveries match.");
        VERIFY_CONTAINS(attempt({"log", "--state", "faild"}).err, "did you mean 'failed'?");

        const QStringList table = githook({"log"}).split('\n');
        QCOMPARE(table.value(1).indexOf("failed"), table[0].indexOf("STATE"));
        QCOMPARE(table.value(2).indexOf("delivered"), table[0].indexOf("STATE"));
    }

    void theLogReadsPastOnePage()
    {
        githook({"endpoint", "pause", "ci"});
        m_sandbox->sh("seq -f 'create refs/heads/b%g HEAD' 1010 | git update-ref --stdin\n"
                      "git push -q --all && githook wait");
        QSet<QString> ids;
        for (const QJsonObject& line : log({"--limit", "1005"}))
            ids << line["id"].toString();
        QCOMPARE(ids.size(), 1005);
        QCOMPARE(log().size(), 50);
    }

    void aSubjectIsShownAsTextAndCutAtTheTerminalsEdge()
    {
        pushAndWait("\x1b[31m%s %1 <b> \u009b\u202e " + QString("語").repeated(40));
        VERIFY_CONTAINS(githook({"log"}), "\\x1b[31m%s %1 <b>");
        for (const QStringList& words : {QStringList{"log"},
                                         {"log", "--json"},
                                         {"show", latestId()},
                                         {"why"},
                                         {"preview", "ci"}}) {
            const QString text = githook(words);
            VERIFY_CONTAINS(text, "%s %1 <b>");
            for (const char16_t control : {u'\x1b', u'\x9b', u'\u202e'})
                QVERIFY2(!text.contains(control), qPrintable(words[0]));
        }
        const QString row =
            m_sandbox->runOnTerminal("NO_COLOR=1 githook log", 80).out.section('\n', 1);
        QVERIFY2(row.endsWith("…") && terminal::displayWidth(row) <= 80, qPrintable(row));
    }

    void showListsEveryAttempt()
    {
        m_server->script = {503};
        QCOMPARE(pushAndWait().status, 0);
        const QString shown = githook({"show", latestId().toLower()});
        VERIFY_CONTAINS(shown.section("Attempt ", 1, 1), "HTTP 503");
        VERIFY_CONTAINS(shown.section("Attempt ", 2, 2), "HTTP 202");
        const QJsonObject delivery =
            parseJsonLines(githook({"show", latestId(), "--json"})).value(0);
        QCOMPARE(delivery["body"].toString().toUtf8(), m_server->requests.last().body);
    }

    void whyNamesTheFilterThatHeldAnEventBack()
    {
        m_sandbox->addEndpoint("docs", m_server->url(), {{"path", "docs/**"}});
        pushAndWait();
        const QString why = githook({"why"}).simplified();
        VERIFY_CONTAINS(why, "ci sent");
        VERIFY_CONTAINS(why.section("docs not sent", 1), "path");
    }

    void waitTimesOutAndRetryTriesAtOnce()
    {
        githook({"endpoint", "set", "ci", "--retry-base", "1h"});
        m_server->script = {503};
        const ProcessResult outcome = pushAndWait("A change", "0.2");
        QCOMPARE(outcome.status, 1);
        VERIFY_CONTAINS(outcome.err, "timed out with 1 delivery still waiting");
        WAIT_UNTIL(githook({"log"}).contains("next try in"));
        VERIFY_CONTAINS(m_sandbox->runOnTerminal("githook wait --timeout 1").out,
                        "Waiting for 1 delivery");
        githook({"retry"});
        QCOMPARE(githook({"wait"}), "");
        QCOMPARE(m_server->requests.size(), 2);
    }

    void anOvertakenPushIsSkippedOrNeedsForce()
    {
        m_server->script = {400};
        const ProcessResult failed = pushAndWait();
        const QString id = latestId();
        VERIFY_CONTAINS(failed.err, "`githook show " + id + '`');
        QCOMPARE(pushAndWait().status, 0);

        VERIFY_CONTAINS(githook({"redeliver", "--failed", "--endpoint", "ci"}), "Skipped " + id);
        const ProcessResult refused = attempt({"redeliver", id});
        QCOMPARE(refused.status, 1);
        VERIFY_CONTAINS(refused.err, "--force");
        githook({"redeliver", id, "--force"});
        githook({"wait"});
        QCOMPARE(m_server->requests.size(), 3);
        QCOMPARE(m_server->events()[2]["event_id"], m_server->events()[0]["event_id"]);
    }

    void asNewMakesAnotherEvent()
    {
        pushAndWait();
        githook({"redeliver", latestId(), "--as-new"});
        githook({"wait"});
        const QList<QJsonObject> events = m_server->events();
        QCOMPARE(events.size(), 2);
        QCOMPARE(events[1]["redelivery_of"], events[0]["event_id"]);
    }

    void cancelStopsAWaitingDelivery()
    {
        m_server->goDown();
        pushAndWait("A change", "0");
        WAIT_UNTIL(log({"--state", "retrying"}).size() == 1);
        VERIFY_CONTAINS(githook({"cancel", latestId()}), "Cancelled " + latestId() + " to ci");
        QCOMPARE(log({"--state", "cancelled"}).size(), 1);
    }

    void undecidedPushesAreListedAndSettled()
    {
        githook({"endpoint", "set", "ci", "--evidence", "confirmed"});
        m_sandbox->sh("git push -q --no-verify origin HEAD:refs/heads/a HEAD:refs/heads/b");
        WAIT_UNTIL(parseJsonLines(githook({"undecided", "--json"})).size() == 2);
        const QList<QJsonObject> pushes = parseJsonLines(githook({"undecided", "--json"}));
        const QString first = shortId(pushes[0]["id"].toString());
        VERIFY_CONTAINS(attempt({"wait"}).err, "2 pushes are undecided");
        VERIFY_CONTAINS(githook({"status"}), first);

        QCOMPARE(githook({"undecided", "send", first}), "Sending " + first + " to ci.");
        githook({"undecided", "dismiss", pushes[1]["id"].toString()});
        githook({"wait"});
        QCOMPARE(githook({"undecided"}), "No push is undecided.");
        QCOMPARE(m_server->requests.size(), 1);
        QCOMPARE(m_server->requests[0].json().value("data")["ref"], pushes[0]["ref"]);
    }

    void aReleaseTakesItsNotesFromStandardInput()
    {
        m_sandbox->sh("git tag stable && printf 'Größer.' | githook release stable --notes-file - "
                      "--asset https://example.com/a.tar.gz && githook wait");
        const QJsonValue data = m_server->events("git.release.published").value(0).value("data");
        QCOMPARE(data["notes"].toString(), "Größer.");
        QCOMPARE(data["assets"].toArray().size(), 1);
        VERIFY_CONTAINS(attempt({"release", "stable", "--notes-file", "absent"}).err, "absent");
    }

    void reconcileAndMetricsReport()
    {
        pushAndWait();
        QCOMPARE(githook({"reconcile"}), "Nothing was missed.");
        VERIFY_CONTAINS(githook({"metrics"}), "# TYPE githook_");
    }

    void followersOutliveTheAgentAndDoNotRestartIt()
    {
        const auto status = m_sandbox->start({"githook", "status", "--follow", "--json"});
        const auto deliveries =
            m_sandbox->start({"githook", "log", "--follow", "--json", "--state", "delivered"});
        QByteArray statusLines;
        QByteArray logLines;
        const auto statusSays = [&](const char* text) {
            return (statusLines += status->readAll()).contains(text);
        };
        const auto logged = [&] { return (logLines += deliveries->readAll()).count('\n'); };
        pushAndWait();
        WAIT_UNTIL(statusSays("\"delivered\":1") && logged() == 1);

        githook({"stop"});
        WAIT_UNTIL(statusSays("\n{\"agent\":null}\n"));
        QVERIFY(!os::agentIsRunning());

        pushAndWait();
        WAIT_UNTIL(statusSays("\"delivered\":2") && logged() == 2);
        QCOMPARE(parseJsonLines(logLines).last(), log().first());
        for (QProcess* follower : {status.get(), deliveries.get()}) {
            follower->terminate();
            QVERIFY(follower->waitForFinished());
        }
    }

    void aFollowerEndsWithItsReader()
    {
        QCOMPARE(m_sandbox->sh("githook status --follow | head -n 1"), "no deliveries yet");
    }
};

REGISTER_TEST_SUITE(DeliveriesTest)
#include "deliveries_test.moc"

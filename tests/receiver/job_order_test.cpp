#include "base/json.h"
#include "receiver/inbox_fixture.h"
#include "signing/schemes.h"
#include "support/check.h"

using namespace githook;
using namespace githook::test;

/// Which jobs run, and in what order. Each test runs on SQLite and on PostgreSQL.
class JobOrderTest : public QObject
{
    Q_OBJECT

    Postgres m_postgres;
    std::unique_ptr<InboxFixture> m_fixture;

    /// A push of main from `before` to `after`, which is also its event id.
    static QJsonObject createPush(const QString& installation, int sequence, const QString& before,
                                  const QString& after, Millis time)
    {
        QJsonObject event = with(push(sequence), "source.installation_id", installation);
        event = with(with(event, "data.before", before), "data.after", after);
        return with(with(event, "event_id", after), "occurred_at", formatTime(time));
    }

    static QJsonObject createTagEvent(int sequence, const char* type)
    {
        return with(with(push(sequence), "event_type", type), "data.ref",
                    "refs/tags/v" + QString::number(sequence));
    }

private slots:
    void initTestCase_data() { addStoreRows(); }
    void init() { m_fixture = std::make_unique<InboxFixture>(m_postgres); }
    void cleanup() { m_fixture.reset(); }

    void neverRetriesPushAfterNewerOneHasStarted()
    {
        const Server server = m_fixture->startReceiver(
            recordRun + "[ $GITHOOK_SEQUENCE = 1 ] && exit 1; exit 65", {"--retry-base=1h"});
        QCOMPARE(server.post(push(1)), 202);
        QCOMPARE(m_fixture->postAndWait(server, push(3)), "failed_permanent");
        QCOMPARE(m_fixture->getStates()["push-1"], "superseded");
        QCOMPARE(m_fixture->postAndWait(server, push(2)), "superseded");
        QCOMPARE(m_fixture->readRuns(), (QStringList{"push-1", "push-3"}));
    }

    void ordersInstallationsByHistoryBeforeClocks()
    {
        const Server server = m_fixture->startReceiver(recordRun);
        const Millis now = systemTime();
        const Millis ahead = now + 4 * oneMinute;
        QCOMPARE(m_fixture->postAndWait(server, createPush("ahead", 2, "b", "c", ahead)),
                 "processed");
        QCOMPARE(m_fixture->postAndWait(server, createPush("right", 1, "c", "d", now)),
                 "processed");
        QCOMPARE(m_fixture->postAndWait(server, createPush("third", 1, "a", "b", ahead)),
                 "superseded");
        QCOMPARE(m_fixture->readRuns(), (QStringList{"c", "d"}));
    }

    void restoresPushWhenMissingLinkArrives()
    {
        const Server server = m_fixture->startReceiver(recordRun);
        const Millis now = systemTime();
        const Millis ahead = now + 4 * oneMinute;
        QCOMPARE(m_fixture->postAndWait(server, createPush("ahead", 1, "a", "b", ahead)),
                 "processed");
        QCOMPARE(m_fixture->postAndWait(server, createPush("right", 1, "c", "d", now)),
                 "superseded");
        QCOMPARE(server.post(createPush("ahead", 2, "b", "c", ahead)), 202);
        WAIT_UNTIL(m_fixture->readRuns() == QStringList({"b", "c", "d"}));
    }

    void correctsTimesByMeasuredClockOffset()
    {
        const Server server = m_fixture->startReceiver(recordRun);
        const Millis ahead = systemTime() + 4 * oneMinute;
        const Signing signing{.time = ahead, .extra = {createPreciseTimeHeader(ahead)}};
        const QJsonObject earlier = createPush("ahead", 1, "a", "b", ahead - oneMinute);
        QCOMPARE(server.send(signedRequest(earlier, signing)), 202);
        QCOMPARE(m_fixture->postAndWait(server, createPush("right", 1, "c", "d", systemTime())),
                 "processed");
        QCOMPARE(m_fixture->readRuns(), (QStringList{"b", "d"}));
    }

    void runsDeliberateRollbackFromAnotherInstallation()
    {
        const Server server = m_fixture->startReceiver(recordRun);
        const Millis now = systemTime();
        QCOMPARE(m_fixture->postAndWait(server, createPush("one", 1, "b", "c", now - oneHour)),
                 "processed");
        const QJsonObject rollback =
            with(createPush("two", 1, "a", "b", now - oneDay), "redelivery_of", "old");
        QCOMPARE(m_fixture->postAndWait(server, with(rollback, "sequence", now * 1000)),
                 "processed");
    }

    void runsReleasesInOrderOfArrivalBehindRetry()
    {
        const Server server =
            m_fixture->startReceiver(recordRun + "[ $GITHOOK_SEQUENCE != 5 ] || [ -e go ]");
        QStringList expected;
        for (const int sequence : {5, 4, 3, 2, 1}) {
            const char* type = sequence % 2 ? "git.release.published" : "git.push";
            QCOMPARE(server.post(createTagEvent(sequence, type)), 202);
            expected << "push-" + QString::number(sequence);
        }
        QCOMPARE(m_fixture->postAndWait(server, push(6)), "processed");
        WAIT_UNTIL(m_fixture->readRuns().count("push-5") > 2);
        m_fixture->sh("touch go");
        WAIT_UNTIL(m_fixture->getStates().values().count("processed") == 6);
        QStringList runs = m_fixture->readRuns();
        runs.removeAll("push-6");
        runs.erase(std::unique(runs.begin(), runs.end()), runs.end());
        QCOMPARE(runs, expected);
    }

    void runsEveryPushOfOneRefInOrderOnThreeReceivers()
    {
        QFETCH_GLOBAL(const bool, onServer);
        const std::array servers{m_fixture->startReceiver(recordRun),
                                 m_fixture->startReceiver(recordRun),
                                 m_fixture->startReceiver(recordRun)};
        QStringList expected;
        for (int sequence = 0; sequence < (onServer ? 900 : 90); ++sequence) {
            QCOMPARE(servers[size_t(sequence % 3)].post(push(sequence)), 202);
            expected << "push-" + QString::number(sequence);
        }
        WAIT_UNTIL(m_fixture->readRuns().endsWith(expected.last()));
        QCOMPARE(m_fixture->readRuns(), expected);
    }

    void runsOnlyLatestWaitingPushOnRequest()
    {
        const Server server = m_fixture->startReceiver(recordRun + waitForGo, {"--latest-only"});
        QCOMPARE(server.post(push(1)), 202);
        WAIT_UNTIL(m_fixture->readRuns().size() == 1);
        const QJsonObject deletion = with(push(6), "data.deleted", true);
        const QJsonObject toBackup = with(push(7), "data.remote.url", "/backup");
        for (const QJsonObject& event : {push(2), push(5), push(4), push(3), deletion, toBackup})
            QCOMPARE(server.post(event), 202);
        m_fixture->sh("touch go");
        WAIT_UNTIL(m_fixture->getStates()["push-7"] == "processed");
        QCOMPARE(m_fixture->readRuns(), (QStringList{"push-1", "push-5", "push-7"}));
        QCOMPARE(m_fixture->getStates().keys("superseded"),
                 (QStringList{"push-2", "push-3", "push-4"}));
    }

    void skipsEventsOutsideOnUntilRetriedByHand()
    {
        const Server server =
            m_fixture->startReceiver(recordRun, {"--on", "deletion", "--on", "git.m*"});
        QCOMPARE(m_fixture->postAndWait(server, with(push(1), "data.deleted", true)), "processed");
        QCOMPARE(m_fixture->postAndWait(server, with(push(2), "event_type", "git.merge")),
                 "processed");
        QCOMPARE(m_fixture->postAndWait(server, push(3)), "skipped");
        WAIT_UNTIL(server.metric("skipped_total") == 1);
        VERIFY_CONTAINS(m_fixture->runInboxCommand({"show", "push-3"}).out,
                        "git.push does not match --on");
        QCOMPARE(m_fixture->runInboxCommand({"retry", "push-3"}).status, 0);
        WAIT_UNTIL(m_fixture->readRuns().contains("push-3"));
        VERIFY_CONTAINS(errorOf([this] { m_fixture->startReceiver("true", {"--on", "push"}); }),
                        "unknown event type 'push'");
    }

    void keepsQueuesApart()
    {
        const Server site =
            m_fixture->startReceiver("echo site >>runs; exit 65", {"--queue", "site"});
        const Server docs =
            m_fixture->startReceiver("echo docs >>runs; exit 65", {"--queue", "docs"});
        QCOMPARE(site.post(push(2)), 202);
        WAIT_UNTIL(site.metric("dead_letters") == 1);
        for (const int sequence : {1, 2}) {
            QCOMPARE(docs.post(push(sequence)), 202);
            WAIT_UNTIL(docs.metric("dead_letters") == sequence);
        }
        QCOMPARE(m_fixture->runInboxCommand({"list", "--json"}).out.count("\"queue\":\"docs\""), 2);
        QCOMPARE(
            m_fixture->runInboxCommand({"list", "--json", "--queue", "site"}).out.count("event_id"),
            1);
        QCOMPARE(m_fixture->runInboxCommand({"show", "push-2", "--json"}).out.count('\n'), 1);
        VERIFY_CONTAINS(m_fixture->runInboxCommand({"list", "--queue", "sight"}).err,
                        "unknown queue");
        VERIFY_CONTAINS(m_fixture->runInboxCommand({"retry", "push-2"}).err,
                        "name one with --queue");
        QCOMPARE(m_fixture->runInboxCommand({"retry", "--failed", "--queue", "site"}).status, 0);
        WAIT_UNTIL(m_fixture->readRuns() == QStringList({"site", "docs", "docs", "site"}));
    }

    void prunesFinishedEventsAndStillDeduplicates()
    {
        const Server server = m_fixture->startReceiver(
            recordRun + "echo output; [ $GITHOOK_SEQUENCE != 1 ] || exit 65", {"--keep", "1ms"});
        const auto showEvent = [this](const char* id) {
            return parseObject(m_fixture->runInboxCommand({"show", id, "--json"}).out.toUtf8());
        };
        QCOMPARE(m_fixture->postAndWait(server, push(1, "dead")), "failed_permanent");
        QCOMPARE(m_fixture->postAndWait(server, push(3)), "processed");
        WAIT_UNTIL(showEvent("push-3")["envelope"].isNull());
        QCOMPARE(showEvent("push-3")["output"], "");
        QCOMPARE(showEvent("push-1")["output"], "output\n");
        VERIFY_CONTAINS(m_fixture->runInboxCommand({"retry", "push-3", "--force"}).err, "--keep");
        QCOMPARE(server.post(with(push(3), "delivery_attempt", 2)), 202);
        QCOMPARE(m_fixture->postAndWait(server, push(2)), "superseded");
        QCOMPARE(m_fixture->readRuns(), (QStringList{"push-1", "push-3"}));
    }
};

REGISTER_TEST_SUITE(JobOrderTest)
#include "job_order_test.moc"

#include "base/files.h"
#include "base/json.h"
#include "os/platform.h"
#include "receiver/inbox_fixture.h"
#include "support/check.h"

#include <csignal>
#include <list>

using namespace githook;
using namespace githook::test;

namespace
{

/// Starts a child that outlives its shell unless the whole group is ended.
const QString hang = "sleep 600 & echo $! >>pids; wait";

} // namespace

/// Each test runs once on SQLite and once on PostgreSQL.
class WorkerTest : public QObject
{
    Q_OBJECT

    QStringList pids() const { return linesOf(*m_fixture, "pids"); }

    Postgres m_postgres;
    std::unique_ptr<InboxFixture> m_fixture;

private slots:
    void initTestCase_data() { addStoreRows(); }
    void init() { m_fixture = std::make_unique<InboxFixture>(m_postgres); }
    void cleanup() { m_fixture.reset(); }

    void givesTheCommandTheRawBodyAndTextThatStaysText()
    {
        m_fixture->environment.insert("SECRET", secret);
        const Server server =
            m_fixture->startReceiver("cat >body; env >variables", {"--secret", "env:SECRET"});
        const QString branch = "$(touch${IFS}owned);'\"\\é";
        QJsonObject event = with(push(7, branch), "event_type", "git.future");
        event = with(event, "sequence", 1'800'000'000'000'001LL);
        event = with(event, "source.repository", QString("a") + QChar(0) + 'b');
        const QByteArray body = " \n" + toJson(with(event, "data.padding", QString(300'000, 'x')));
        QCOMPARE(server.send(signedRequest(body)), 202);
        WAIT_UNTIL(m_fixture->getStates()["push-7"] == "processed");
        QCOMPARE(readBytes(m_fixture->path("work/body")), body);
        const QStringList variables = linesOf(*m_fixture, "variables");
        for (const QString& expected :
             QStringList{"EVENT_TYPE=git.future", "SEQUENCE=1800000000000001", "ATTEMPT=1",
                         "REF=refs/heads/" + branch, "REPOSITORY="})
            QVERIFY2(variables.contains("GITHOOK_" + expected), qPrintable(expected));
        QVERIFY(!variables.join(' ').contains(secret));
        QVERIFY(!QFile::exists(m_fixture->path("work/owned")));
    }

    void countsDuplicatesAndReplaysApartAndRunsNeither()
    {
        const QByteArray first = signedRequest(push(1));
        const QByteArray second = signedRequest(with(push(1), "delivery_attempt", 2));
        Server server = m_fixture->startReceiver(recordRun);
        for (const QByteArray& bytes : {first, first, second, second, first})
            QCOMPARE(server.send(bytes), 202);
        QCOMPARE(m_fixture->postAndWait(server, push(2)), "processed");
        QCOMPARE(m_fixture->readRuns(), QStringList({"push-1", "push-2"}));
        QCOMPARE(server.metric("accepted_total"), 2);
        QCOMPARE(server.metric("duplicate_total"), 1);
        QCOMPARE(server.metric("replay_total"), 3);
        WAIT_UNTIL(server.metric("processing_latency_seconds_count") == 2);
    }

    void aHundredCopiesOverTwoReceiversRunOnce()
    {
        const Server one = m_fixture->startReceiver(recordRun);
        const Server other = m_fixture->startReceiver(recordRun);
        std::list<Call> copies;
        for (int i = 0; i < 100; ++i)
            copies.emplace_back((i % 2 ? one : other).url,
                                signedRequest(with(push(1), "delivery_attempt", i + 1)));
        for (const Call& copy : copies)
            QCOMPARE(copy.status(), 202);
        QCOMPARE(m_fixture->postAndWait(one, push(2)), "processed");
        QCOMPARE(m_fixture->readRuns(), QStringList({"push-1", "push-2"}));
        QCOMPARE(one.metric("accepted_total") + other.metric("accepted_total"), 2);
        QCOMPARE(one.metric("duplicate_total") + other.metric("duplicate_total"), 99);
    }

    void twoReceiversNeverRunOneRefAtOnce()
    {
        const QString command =
            "lock=${GITHOOK_REF##*/}; mkdir $lock || exit 65; " + recordRun + "rmdir $lock";
        const Server one = m_fixture->startReceiver(command, {"--on", "git.merge"});
        const Server other = m_fixture->startReceiver(command, {"--on", "git.merge"});
        std::list<Call> calls;
        for (int i = 0; i < 120; ++i) {
            const QJsonObject merge =
                with(push(i, QString::number(i % 3)), "event_type", "git.merge");
            calls.emplace_back(one.url, signedRequest(merge));
            calls.emplace_back(other.url, signedRequest(with(merge, "delivery_attempt", 2)));
        }
        for (const Call& call : calls)
            QCOMPARE(call.status(), 202);
        WAIT_UNTIL(one.metric("waiting_events") + one.metric("processing_events") == 0);
        WAIT_UNTIL(m_fixture->getStates().values().count("processed") == 120);
        QCOMPARE(m_fixture->readRuns().size(), 120);
    }

    void runsNoMoreAtOnceThanItIsTold()
    {
        // A command that starts while two others run is a dead letter.
        const Server server =
            m_fixture->startReceiver("for slot in 1 2 none; do mkdir slot-$slot && break; done; "
                                     "[ $slot != none ] || exit 65; " +
                                         waitForGo + "rmdir slot-$slot",
                                     {"--concurrency", "2"});
        for (const QJsonObject& event : {push(1, "a"), push(2, "a"), push(3, "b")})
            QCOMPARE(server.post(event), 202);
        EventStates expected{
            {"push-1", "processing"}, {"push-2", "received"}, {"push-3", "processing"}};
        WAIT_UNTIL(m_fixture->getStates() == expected);
        QCOMPARE(server.post(push(4, "c")), 202);
        expected["push-4"] = "received";
        QCOMPARE(m_fixture->getStates(), expected);
        m_fixture->sh("touch go");
        WAIT_UNTIL(m_fixture->getStates().values().count("processed") == 4);
    }

    void eventsThatArriveTwiceLateAndReversedLeaveTheNewestState()
    {
        const Server server = m_fixture->startReceiver(recordRun);
        for (const int sequence : {2, 5, 4, 5, 3, 1, 2, 4})
            QCOMPARE(server.post(push(sequence)), 202);
        WAIT_UNTIL(m_fixture->getStates()["push-1"] == "superseded");
        QCOMPARE(m_fixture->readRuns(), QStringList({"push-2", "push-5"}));
        QCOMPARE(m_fixture->getStates().keys("superseded"),
                 QStringList({"push-1", "push-3", "push-4"}));

        VERIFY_CONTAINS(m_fixture->runInboxCommand({"retry", "push-3"}).out,
                        "though the newer push-5 has started");
        WAIT_UNTIL(m_fixture->getStates()["push-3"] == "processed");
        QCOMPARE(m_fixture->postAndWait(server, with(push(4), "event_id", "still-old")),
                 "superseded");
    }

    void comparesOnlyPushesToOneRefOfOneRemote()
    {
        const Server server = m_fixture->startReceiver("true", {"--on", "*"});
        const auto fromDesktop = [](int sequence, const QString& time) {
            const QJsonObject event = with(
                with(push(sequence), "source.installation_id", "desktop"), "occurred_at", time);
            return with(
                event, "data.remote",
                QJsonObject{{"name", "upstream"}, {"url", "https://example.test/acme/shop"}});
        };
        QCOMPARE(m_fixture->postAndWait(server, push(50)), "processed");
        QCOMPARE(m_fixture->postAndWait(server, push(1, "other")), "processed");
        QCOMPARE(m_fixture->postAndWait(server, with(push(2), "source.repository_id", "r2")),
                 "processed");
        QCOMPARE(m_fixture->postAndWait(server, with(push(3), "data.remote.url", "/backup")),
                 "processed");
        QCOMPARE(m_fixture->postAndWait(server, with(push(4), "event_type", "git.merge")),
                 "processed");
        QCOMPARE(
            m_fixture->postAndWait(server, with(push(51), "occurred_at", "2027-01-04T09:00:00Z")),
            "processed");
        QCOMPARE(m_fixture->postAndWait(server, fromDesktop(99, "2027-01-04T09:59:00+01:00")),
                 "superseded");
        QCOMPARE(m_fixture->postAndWait(server, fromDesktop(5, "2027-01-04T09:31:00Z")),
                 "processed");
        QCOMPARE(m_fixture->postAndWait(server, push(52)), "superseded");
    }

    void retriesUntilSuccessOrADeadLetter()
    {
        const Server server = m_fixture->startReceiver(
            recordRun + "echo because; [ -e go ] || case $GITHOOK_SEQUENCE in "
                        "1) [ $GITHOOK_ATTEMPT = 3 ];; 2) exit 1;; 3) exit 65;; esac",
            {"--max-attempts", "4"});
        QCOMPARE(m_fixture->postAndWait(server, push(1, "a")), "processed");
        QCOMPARE(m_fixture->postAndWait(server, push(2, "b")), "failed_permanent");
        QCOMPARE(m_fixture->postAndWait(server, push(3, "c")), "failed_permanent");
        QCOMPARE(
            QList({m_fixture->readRuns().count("push-1"), m_fixture->readRuns().count("push-2"),
                   m_fixture->readRuns().count("push-3")}),
            QList<qsizetype>({3, 4, 1}));
        const QJsonObject shown =
            parseObject(m_fixture->runInboxCommand({"show", "H-3", "--json"}).out.toUtf8());
        QCOMPARE(shown["note"], "the command exited with status 65");
        QCOMPARE(shown["output"], "because\n");
        WAIT_UNTIL(server.metric("dead_letters") == 2);
        VERIFY_CONTAINS(m_fixture->runInboxCommand({"show", "push"}).err, "several ids");
        VERIFY_CONTAINS(m_fixture->runInboxCommand({"show", "push_"}).err, "no event");
        VERIFY_CONTAINS(m_fixture->runInboxCommand({"retry", "push-1"}).err, "--force");

        m_fixture->sh("touch go");
        QCOMPARE(m_fixture->postAndWait(server, push(4, "c")), "processed");
        VERIFY_CONTAINS(m_fixture->runInboxCommand({"retry", "push-3"}).err, "could roll it back");
        QCOMPARE(m_fixture->runInboxCommand({"retry", "--failed"}).status, 0);
        WAIT_UNTIL(m_fixture->getStates()["push-2"] == "processed" &&
                   m_fixture->getStates()["push-3"] == "superseded");
    }

    void endsACommandAndItsChildrenAtTheTimeLimit()
    {
        Server server = m_fixture->startReceiver("yes & echo $! >>pids; wait",
                                                 {"--timeout=1s", "--max-attempts=1"});
        QCOMPARE(m_fixture->postAndWait(server, push(1)), "failed_permanent");
        VERIFY_CONTAINS(m_fixture->runInboxCommand({"show", "push-1"}).out,
                        "the command took over 1s");
        QCOMPARE(pids().size(), 1);
        WAIT_UNTIL(!os::processInfo(pids()[0].toInt()));
    }

    void letsACommandFinishOnTheFirstSignalOnly()
    {
        Server server = m_fixture->startReceiver("if [ $GITHOOK_SEQUENCE = 1 ]; then " + waitForGo +
                                                 "else " + hang + "; fi");
        QCOMPARE(server.post(push(1, "a")), 202);
        QCOMPARE(server.post(push(2, "b")), 202);
        WAIT_UNTIL(m_fixture->getStates().values().count("processing") == 2);
        server.signal(SIGTERM);
        WAIT_UNTIL(server.log().contains("waiting for 2 commands"));
        m_fixture->sh("touch go");
        WAIT_UNTIL(m_fixture->getStates()["push-1"] == "processed");
        QCOMPARE(server.end(SIGTERM), 0);
        QCOMPARE(m_fixture->getStates()["push-2"], "failed_retryable");
    }

    void whatACommandLeavesRunningOutlivesIt()
    {
        Server server =
            m_fixture->startReceiver("(" + waitForGo + recordRun + ") >/dev/null 2>&1 &");
        QCOMPARE(m_fixture->postAndWait(server, push(1)), "processed");
        server.end(SIGKILL);
        m_fixture->sh("touch go");
        WAIT_UNTIL(m_fixture->readRuns().size() == 1);
    }

    void anotherReceiverTakesOverOnlyFromADeadOne()
    {
        Server first = m_fixture->startReceiver(hang);
        QCOMPARE(first.post(push(1)), 202);
        WAIT_UNTIL(pids().size() == 1);
        const Server second = m_fixture->startReceiver(recordRun, {"--lease=4s"});
        // The first renews at most once a second, so this outlasts the lease.
        const int beats = m_fixture->query("SELECT beats FROM claims").toInt();
        WAIT_UNTIL(m_fixture->query("SELECT beats FROM claims").toInt() > beats + 5);
        QVERIFY(m_fixture->readRuns().isEmpty());
        first.end(SIGKILL);
        WAIT_UNTIL(!os::processInfo(pids()[0].toInt()));
        WAIT_UNTIL(m_fixture->getStates()["push-1"] == "processed");
        QCOMPARE(second.metric("recovered_total"), 1);
    }

    void aReceiverThatWasTakenForDeadEndsItsCommand()
    {
        Server first = m_fixture->startReceiver(hang);
        QCOMPARE(first.post(push(1)), 202);
        WAIT_UNTIL(pids().size() == 1);
        m_fixture->query("DELETE FROM claims");
        WAIT_UNTIL(first.log().contains("another receiver has taken it over"));
        QVERIFY(!os::processInfo(pids()[0].toInt()));
    }

    void killingAReceiverUnderLoadLosesNothingThatItAcknowledged()
    {
        QSet<QString> acknowledged;
        int sequence = 0;
        for (int round = 1; round <= 3; ++round) {
            Server server = m_fixture->startReceiver(recordRun, {"--lease=2s"});
            std::map<QString, Call> inFlight;
            const auto collect = [&] {
                std::erase_if(inFlight, [&](const auto& entry) {
                    if (entry.second.received().startsWith("HTTP/1.1 202"))
                        acknowledged << entry.first;
                    return entry.second.hasEnded();
                });
            };
            QVERIFY(waitUntil([&] {
                for (collect(); inFlight.size() < 32; ++sequence)
                    inFlight.try_emplace("push-" + QString::number(sequence), server.url,
                                         signedRequest(push(sequence, QString::number(sequence))));
                return acknowledged.size() >= round * 150;
            }));
            server.end(SIGKILL);
            QVERIFY(waitUntil([&] { return collect(), inFlight.empty(); }));
        }
        const Server server = m_fixture->startReceiver(recordRun, {"--lease=2s"});
        WAIT_UNTIL(m_fixture->getStates().values().count("processed") ==
                   m_fixture->getStates().size());
        const QStringList ran = m_fixture->readRuns();
        QCOMPARE(acknowledged.subtract({ran.begin(), ran.end()}), QSet<QString>());
    }

    void findsItsTablesAgainWhereverTheyAre()
    {
        QFETCH_GLOBAL(bool, onServer);
        const QString store =
            onServer ? m_postgres.createDatabase("CREATE SCHEMA githook") : m_fixture->store;
        m_fixture->environment.insert("STORE", onServer ? store : "");
        const Server server(*m_fixture, {"receive", "--store", onServer ? "env:STORE" : store,
                                         "--exec", "[ -z \"$STORE\" ]"});
        QCOMPARE(server.post(push(1)), 202);
        WAIT_UNTIL(states(*m_fixture, store)["push-1"] == "processed");
    }

    void answers503WhileTheStoreIsUnavailableAndThenRecovers()
    {
        QFETCH_GLOBAL(bool, onServer);
        Server server = m_fixture->startReceiver(recordRun + waitForGo);
        QCOMPARE(server.post(push(1)), 202);
        WAIT_UNTIL(m_fixture->readRuns().size() == 1);
        const auto refuseWrites = [&](const QString& statement) {
            for (const char* table : {"inbox", "marks"})
                m_fixture->query(statement.arg(table));
        };
        if (onServer)
            m_postgres.stop();
        else
            refuseWrites(
                "CREATE TRIGGER full_%1 BEFORE INSERT ON %1 BEGIN SELECT RAISE(FAIL, 'full'); END");
        const Call refused(server.url, signedRequest(push(2)));
        QCOMPARE(refused.status(), 503);
        QCOMPARE(headerValue(refused.headers(), "Retry-After"), "1");
        QCOMPARE(server.send(request("GET /healthz")), 503);
        m_fixture->sh("touch go");

        if (onServer)
            m_postgres.start();
        else
            refuseWrites("DROP TRIGGER full_%1");
        QCOMPARE(m_fixture->postAndWait(server, push(2)), "processed");
        QCOMPARE(m_fixture->readRuns(), QStringList({"push-1", "push-2"}));
        WAIT_UNTIL(server.send(request("GET /healthz")) == 200);
        QVERIFY(!server.log().contains("hunter2"));
    }
};

REGISTER_TEST_SUITE(WorkerTest)
#include "worker_test.moc"

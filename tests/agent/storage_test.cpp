#include "base/files.h"
#include "delivery/fixture.h"
#include "queue/store.h"

#include <csignal>
#include <sys/resource.h>
#include <unistd.h>

using namespace githook;
using namespace githook::test;

namespace
{

/// Makes every write by the agent to a file fail, as on a full disk, or lets it write again.
bool setFull(int agent, bool isFull)
{
    const rlimit limit{isFull ? 0 : RLIM_INFINITY, RLIM_INFINITY};
    return ::prlimit(agent, RLIMIT_FSIZE, &limit, nullptr) == 0;
}

void overwrite(const QString& path, qint64 at, const QByteArray& bytes)
{
    QFile file(path);
    QVERIFY(file.open(QIODevice::ReadWrite) && file.seek(at) && file.write(bytes) == bytes.size());
}

/// Leaves one delivery waiting and no agent running; returns its commit.
QString leaveOneWaiting(DeliveryFixture& fixture)
{
    fixture.add({{"retryBase", "1h"}});
    fixture.server.script = {503};
    QString commit = fixture.push();
    waitOrThrow([&] { return fixture.states() == "retrying" && fixture.pushesAreSettled(); });
    fixture.endAgent(SIGTERM);
    fixture.server.requests.clear();
    return commit;
}

QString pushUnnoticed(DeliveryFixture& fixture)
{
    QString commit = fixture.commit();
    fixture.git({"push", "-q"});
    return commit;
}

double sample(const QString& metrics, const QString& series)
{
    const QString rest = metrics.section('\n' + series + ' ', 1);
    return rest.isEmpty() ? -1 : rest.section('\n', 0, 0).toDouble();
}

} // namespace

class StorageTest : public QObject
{
    Q_OBJECT

private slots:
    void aFullDiskLosesNeitherAReplyNorAPush()
    {
        DeliveryFixture fixture;
        fixture.add({{"timeout", "1h"}});
        fixture.stall();
        const QString a = fixture.push();
        WAIT_UNTIL(fixture.server.requests.size() == 1);
        const int agent = fixture.agentPid();
        QVERIFY(setFull(agent, true));
        fixture.release();
        const QString b = pushUnnoticed(fixture);
        WAIT_UNTIL(fixture.problems().contains("free some space"));
        QCOMPARE(fixture.run({"githook", "wait"}).status, 1);
        QCOMPARE(fixture.run({"githook", "ping", "ci"}).status, 1);
        QCOMPARE(fixture.arrived(), QStringList{a});
        QVERIFY(setFull(agent, false));
        WAIT_UNTIL(fixture.arrived() == QStringList({a, b}));
        WAIT_UNTIL(fixture.problems().isEmpty());
        QCOMPARE(fixture.agentPid(), agent);
    }

    void aReadOnlyQueueWaitsUntilItIsWritable()
    {
        DeliveryFixture fixture;
        const QString a = leaveOneWaiting(fixture);
        fixture.sh("chmod 400 ../state/githook/queue.db*");
        // Modes bind root only without this capability.
        fixture.sh(::geteuid() == 0 ? "setpriv --bounding-set -dac_override githook start"
                                    : "githook start");
        const QString b = pushUnnoticed(fixture);
        WAIT_UNTIL(fixture.problems().contains("writable"));
        QCOMPARE(fixture.server.requests.size(), 0);
        fixture.sh("chmod 600 ../state/githook/queue.db");
        WAIT_UNTIL(fixture.arrived() == QStringList({a, b}));
        WAIT_UNTIL(fixture.problems().isEmpty());
    }

    void anUnusableQueueIsLeftAloneUntilItIsRestored_data()
    {
        QTest::addColumn<QString>("words");
        QTest::newRow("header") << "damaged";
        QTest::newRow("pages") << "damaged";
        QTest::newRow("truncated") << "damaged";
        QTest::newRow("newer") << "from a newer githook";
    }

    void anUnusableQueueIsLeftAloneUntilItIsRestored()
    {
        QFETCH(QString, words);
        DeliveryFixture fixture;
        const QString a = leaveOneWaiting(fixture);
        const QString path = queue::databasePath();
        const QByteArray backup = readBytes(path);
        const QByteArray fault = QTest::currentDataTag();
        if (fault == "newer")
            Database(path).execute("INSERT INTO schema_version VALUES (99)");
        else if (fault == "truncated")
            QFile::resize(path, backup.size() / 2);
        else
            overwrite(path, fault == "header" ? 0 : 8192, QByteArray(65536, 'x'));
        const QByteArray unusable = readBytes(path);
        const QString b = pushUnnoticed(fixture);
        WAIT_UNTIL(fixture.problems().contains(words));
        const ProcessResult status = fixture.run({"githook", "status"});
        VERIFY_CONTAINS(status.out + status.err, words);
        QCOMPARE(fixture.run({"githook", "wait"}).status, 1);
        // A file that opens is used as far as it goes, so it is replaced with no agent running.
        if (fault == "pages")
            fixture.githook({"stop"});
        else
            QVERIFY(readBytes(path) == unusable);
        QCOMPARE_GE(readBytes(path).size(), unusable.size());
        writeBytes(path, backup);
        fixture.githook({"start"});
        WAIT_UNTIL(fixture.arrived() == QStringList({a, b}));
        WAIT_UNTIL(fixture.problems().isEmpty());
    }

    void aDamagedQueueThatIsMovedAwayStartsAfresh()
    {
        DeliveryFixture fixture;
        leaveOneWaiting(fixture);
        overwrite(queue::databasePath(), 0, "damage");
        WAIT_UNTIL(fixture.problems().contains("move it away"));
        QVERIFY(QFile::rename(queue::databasePath(), fixture.path("damaged.db")));
        WAIT_UNTIL(fixture.problems().isEmpty());
        fixture.githook({"enable"});
        const QString commit = fixture.push();
        fixture.githook({"wait"});
        QCOMPARE(fixture.arrived(), QStringList{commit});
    }

    void pruningNeverMakesAnOldEventNew()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.server.script = {400};
        fixture.push();
        fixture.push();
        fixture.sh("git tag v1.0.0; git push -q origin v1.0.0");
        QCOMPARE(fixture.run({"githook", "wait"}).status, 1);
        const qsizetype sent = fixture.server.requests.size();
        QCOMPARE(sent, 5);
        fixture.git({"config", "-f", fixture.path("config/githook/config"), "history.keep", "1ms"});
        WAIT_UNTIL(fixture.states() == "failed");
        fixture.endAgent(SIGKILL);
        fixture.sh("git gc -q; githook reconcile; githook wait");
        QCOMPARE(fixture.server.requests.size(), sent);
        QCOMPARE(sample(fixture.githook({"metrics"}), "githook_events_total{type=\"git.push\"}"),
                 3);
    }

    void metricsCountWhatHappened()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.server.script = {400, 503, 503};
        fixture.push();
        fixture.push();
        WAIT_UNTIL(fixture.states() == "failed delivered");
        fixture.githook({"endpoint", "pause", "ci"});
        WAIT_UNTIL(fixture.pushesAreSettled());
        fixture.endAgent(SIGTERM);
        fixture.git({"tag", "unseen"});
        fixture.call("wait");
        const QString metrics = fixture.githook({"metrics"});
        const QMap<QString, int> expected{
            {R"(githook_events_total{type="git.push"})", 2},
            {R"(githook_events_total{type="git.tag.created"})", 1},
            {"githook_reconciled_events_total", 1},
            {R"(githook_attempts_total{outcome="delivered"})", 1},
            {R"(githook_attempts_total{outcome="retry"})", 2},
            {R"(githook_attempts_total{outcome="failed"})", 1},
            {R"(githook_attempts_total{outcome="unreachable"})", 0},
            {R"(githook_deliveries{endpoint="ci",state="failed"})", 1},
            {"githook_queue_depth", 1},
            {R"(githook_delivery_latency_seconds_bucket{le="0.01"})", 0},
            {R"(githook_delivery_latency_seconds_bucket{le="1000"})", 1},
            {"githook_delivery_latency_seconds_count", 1}};
        for (const auto& [series, value] : expected.asKeyValueRange())
            QVERIFY2(sample(metrics, series) == value, qPrintable(series + " in\n" + metrics));
        QCOMPARE_GT(sample(metrics, "githook_queue_oldest_age_seconds"), 0);
        QCOMPARE_GE(sample(metrics, "githook_delivery_latency_seconds_sum"), 0.03);
    }

    void theLogIsBoundedAndKeyedByEventId()
    {
        DeliveryFixture fixture;
        const QString log = fixture.path("state/githook/agent.log");
        writeBytes(log, QByteArray(3 << 20, '\n'));
        writeBytes(log + ".1", "older");
        fixture.add();
        fixture.server.script = {503};
        fixture.push();
        fixture.githook({"wait"});
        const QByteArray id = fixture.latest()["event_id"].toString().toUtf8();
        QCOMPARE(readBytes(log).count("event_id=" + id), 3);
        QCOMPARE_LT(readBytes(log).size(), 10'000);
        QCOMPARE(readBytes(log + ".1").size(), 3 << 20);
    }
};

REGISTER_TEST_SUITE(StorageTest)
#include "storage_test.moc"

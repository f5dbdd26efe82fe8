#include "base/files.h"
#include "delivery/dispatcher.h"

#include "os/installation.h"
#include "queue/events.h"
#include "queue/history.h"
#include "queue/pruning.h"
#include "queue/repairs.h"
#include "support/check.h"
#include "support/http_server.h"
#include "support/sandbox.h"

using namespace githook;

namespace
{

constexpr Millis oneYear = 365 * oneDay;

/// A dispatcher whose clock moves only when it is told to.
struct Bench {
    explicit Bench(const QByteArray& keys = {})
    {
        os::makeDirectories(os::stateDirectory());
        writeBytes(sandbox.path("config/githook/config"),
                   "[endpoint \"ci\"]\nproxy = none\nurl = " + server.url().toUtf8() + '\n' + keys);
        bool isRead = false;
        targets.read(settings.required()->endpoints[0], [&](auto&&...) { isRead = true; });
        test::waitOrThrow([&] { return isRead; });
    }

    Database& database() { return store.database(); }

    /// Queues a push of each ref, and sends what is due.
    void push(const QStringList& refs = {"main"})
    {
        for (const QString& ref : refs) {
            const QJsonObject envelope{{"event_type", "git.push"},
                                       {"data", QJsonObject{{"ref", ref}}}};
            queue::addEvent(database(), {envelope, {{"ci", {"git.push"}}}}, now);
        }
        dispatcher.wake({"ci"});
        pass(0);
    }

    /// Moves the clock, and sends what is due.
    void pass(Millis time)
    {
        now += time;
        dispatcher.wake();
        QCoreApplication::processEvents();
        test::waitOrThrow([this] { return count("sending") == 0; });
    }

    qint64 count(const char* state) { return queue::readTotals(database()).all[state]; }
    int attempts() { return database().value("SELECT sum(attempts) FROM deliveries").toInt(); }
    QJsonObject first() { return queue::describeDelivery(database(), 1); }
    Millis delay() { return parseTime(first()["next_attempt_at"].toString()).value() - now; }

    void answer(int status, const Headers& headers, const QByteArray& body = {})
    {
        server.handler = [=, this](const test::HttpRequest&, QTcpSocket& socket) {
            test::HttpServer::reply(socket, status, headers, body);
            QTimer::singleShot(0, [this] { server.handler = nullptr; });
        };
    }

    void prune(Millis cutoff)
    {
        for (std::optional<qint64> at = 0; at;)
            at = queue::prune(database(), cutoff, *at);
    }

    test::Sandbox sandbox;
    test::HttpServer server;
    Millis now = parseTime("2027-01-04T09:30:00Z").value();
    queue::Store store{queue::databasePath()};
    SettingsSource settings;
    Targets targets;
    Dispatcher dispatcher{store, settings, targets, [this] { return now; }};
};

} // namespace

class DispatcherTest : public QObject
{
    Q_OBJECT

private slots:
    void backoffDoublesWithJitterUpToItsLimit()
    {
        Bench bench("retryBase = 1s\nretryMax = 1m");
        bench.server.status = 503;
        bench.push();
        QSet<Millis> atTheLimit;
        for (int attempt = 1; attempt <= 12; ++attempt) {
            const Millis full = std::min(oneSecond << (attempt - 1), oneMinute);
            const Millis delay = bench.delay();
            QVERIFY2(delay >= full / 2 && delay <= full, QByteArray::number(delay).constData());
            if (full == oneMinute)
                atTheLimit << delay;
            bench.pass(delay - 1);
            QCOMPARE(bench.attempts(), attempt);
            bench.pass(1);
        }
        QCOMPARE_GT(atTheLimit.size(), 1);
        QCOMPARE(bench.server.requests.last().header("X-Webhook-Timestamp"),
                 formatSeconds(bench.now));
    }

    void givingUpTakesBothTheTimeAndTenAttempts_data()
    {
        QTest::addColumn<QByteArray>("keys");
        QTest::addColumn<int>("fewest");
        QTest::addColumn<int>("most");
        QTest::newRow("attempts") << QByteArray("giveUpAfter = 1s") << 10 << 10;
        QTest::newRow("time") << QByteArray("giveUpAfter = 20h\nretryBase = 1h") << 21 << 41;
    }

    void givingUpTakesBothTheTimeAndTenAttempts()
    {
        QFETCH(QByteArray, keys);
        QFETCH(int, fewest);
        QFETCH(int, most);
        Bench bench(keys);
        bench.server.status = 503;
        bench.push();
        while (bench.count("retrying") > 0 && bench.attempts() < most)
            bench.pass(bench.delay());
        QCOMPARE_GE(bench.attempts(), fewest);
        VERIFY_CONTAINS(bench.first()["last_error"].toString(), "gave up after");
        QCOMPARE(bench.count("failed"), 1);
    }

    void weeksAsleepGiveUpOnNothing()
    {
        Bench bench;
        bench.server.status = 503;
        bench.push();
        for (int week = 0; week < 20; ++week)
            bench.pass(7 * oneDay);
        QCOMPARE(bench.attempts(), 21);
        QCOMPARE(bench.count("retrying"), 1);
    }

    void aClockSetBackNeitherStallsNorHurriesRetries()
    {
        Bench bench("retryBase = 1m\nrateLimit = 1/ms");
        bench.server.status = 503;
        bench.push();
        bench.pass(-oneYear);
        bench.pass(1);
        QCOMPARE(bench.attempts(), 2);
        QCOMPARE_GE(bench.delay(), oneMinute);
        bench.server.status = 202;
        bench.pass(2 * oneMinute);
        QCOMPARE(bench.count("delivered"), 1);
    }

    void aHoldFromBeforeTheClockWasSetBackNeverReturns()
    {
        Bench bench;
        bench.answer(429, {{"Retry-After", "3600"}});
        bench.push();
        bench.pass(-oneDay);
        QCOMPARE(bench.count("delivered"), 1);
        bench.pass(oneDay);
        bench.push();
        QCOMPARE(bench.count("delivered"), 2);
    }

    void aRequestedWaitHoldsEverythingUpToRetryMax_data()
    {
        QTest::addColumn<QByteArray>("header");
        QTest::addColumn<QByteArray>("body");
        QTest::addColumn<int>("wait");
        const auto row = [](const char* header, const char* body, int wait) {
            QTest::addRow("%s%s", header, body) << QByteArray(header) << QByteArray(body) << wait;
        };
        row("2", "", 2000);
        row("Mon, 04 Jan 2027 09:31:30 GMT", "", 90'000);
        row("99999999999999999999", "", 3'600'000);
        row("soon", R"({"retry_after": 1.25})", 1250);
    }

    void aRequestedWaitHoldsEverythingUpToRetryMax()
    {
        QFETCH(QByteArray, header);
        QFETCH(QByteArray, body);
        QFETCH(int, wait);
        Bench bench;
        bench.answer(429, {{"Retry-After", header}}, body);
        bench.push();
        bench.push({"main", "other"});
        bench.dispatcher.retryNow();
        bench.pass(wait - 1);
        QCOMPARE(bench.attempts(), 1);
        bench.pass(1);
        QCOMPARE(bench.count("delivered"), 3);
    }

    void anUnreachableEndpointGetsOneProbeAtATime()
    {
        Bench bench("retryBase = 1h");
        bench.server.goDown();
        bench.push();
        bench.push({"a", "b", "c", "d", "e", "f", "g", "h"});
        QCOMPARE(bench.attempts(), 2);
        bench.pass(20 * oneSecond);
        QCOMPARE(bench.attempts(), 2);
        for (int minute = 1; minute <= 12; ++minute) {
            bench.pass(oneMinute);
            QCOMPARE(bench.attempts(), 2 + minute);
        }
        bench.server.comeBack();
        bench.dispatcher.retryNow();
        bench.pass(0);
        QCOMPARE(bench.count("delivered"), 9);
        QCOMPARE(bench.dispatcher.problemOf("ci"), "");
    }

    void theRateLimitSpacesRequests()
    {
        Bench bench("rateLimit = 5/s");
        bench.push({"a", "b", "c", "d"});
        for (int sent = 1; sent < 4; ++sent) {
            bench.pass(199);
            QCOMPARE(bench.attempts(), sent);
            bench.pass(1);
        }
        QCOMPARE(bench.count("delivered"), 4);
    }

    void aLongHistoryKeepsItsFirstAndLastAttempts()
    {
        Bench bench("retryMax = 1s");
        bench.server.status = 503;
        bench.push();
        while (bench.attempts() < 260)
            bench.pass(oneSecond);
        const QList<QJsonObject> kept = queue::readDetail(bench.database(), 1).attempts;
        QCOMPARE(kept.size(), 250);
        QCOMPARE(kept[9]["number"], 10);
        QCOMPARE(kept[10]["number"], 21);
    }

    void pruningTakesOnlyOldFinishedHistory()
    {
        Bench bench("retryBase = 100w\nretryMax = 100w");
        bench.server.script = {400, 503};
        for (const char* ref : {"main", "retrying"})
            bench.push({ref});
        bench.push(QStringList(150, "main"));
        bench.pass(oneDay);
        bench.push({"recent"});
        bench.prune(bench.now - oneHour);
        QCOMPARE(bench.count("delivered"), 1);
        QCOMPARE(bench.count("failed"), 1);
        QCOMPARE(bench.count("retrying"), 1);
        QCOMPARE(bench.database().value("SELECT count(*) FROM events"), 3);
        QCOMPARE(bench.database().value("SELECT count(*) FROM attempts"), 3);
        VERIFY_CONTAINS(
            errorOf([&] { queue::redeliver(bench.database(), {1}, {}, {"ci"}, bench.now); }),
            "a newer push");
    }
};

REGISTER_TEST_SUITE(DispatcherTest)
#include "dispatcher_test.moc"

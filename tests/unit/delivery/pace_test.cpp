#include "delivery/pace.h"
#include "support/check.h"

using namespace githook;

/// The rate limit, and the probes of an unreachable endpoint.
class PaceTest : public QObject
{
    Q_OBJECT

    static constexpr Millis start = 1'000'000;
    static constexpr int maxRequestCount = 6;
    static constexpr Rate unlimited{};

    static Pace createAfterConnectFailure()
    {
        Pace pace;
        pace.finished({.outcome = Outcome::Unreachable, .delay = 500}, start);
        return pace;
    }

private slots:
    void limitsRequests_data()
    {
        QTest::addColumn<Rate>("rate");
        QTest::addColumn<int>("startedCount");
        QTest::addColumn<int>("inFlightCount");
        QTest::addColumn<int>("elapsedMs");
        QTest::addColumn<int>("expected");
        const Rate steady{.intervalMs = 200};
        const Rate bursty{.intervalMs = 1000, .burst = 5};
        QTest::newRow("no limit") << unlimited << 100 << 0 << 0 << 6;
        QTest::newRow("some in flight") << unlimited << 4 << 4 << 0 << 2;
        QTest::newRow("too many in flight") << unlimited << 7 << 7 << 0 << 0;
        QTest::newRow("first request") << steady << 0 << 0 << 0 << 1;
        QTest::newRow("within the interval") << steady << 1 << 0 << 199 << 0;
        QTest::newRow("after the interval") << steady << 1 << 0 << 200 << 1;
        QTest::newRow("idle time is not saved up") << steady << 1 << 0 << 60'000 << 1;
        QTest::newRow("whole burst") << bursty << 0 << 0 << 0 << 5;
        QTest::newRow("rest of the burst") << bursty << 3 << 0 << 0 << 2;
        QTest::newRow("burst used up") << bursty << 5 << 0 << 999 << 0;
        QTest::newRow("burst partly refilled") << bursty << 5 << 0 << 2500 << 2;
        QTest::newRow("burst refilled") << bursty << 5 << 0 << 60'000 << 5;
        QTest::newRow("burst above the free connections") << bursty << 0 << 4 << 0 << 2;
    }

    void limitsRequests()
    {
        QFETCH(const Rate, rate);
        QFETCH(const int, startedCount);
        QFETCH(const int, inFlightCount);
        QFETCH(const int, elapsedMs);
        Pace pace;
        for (int i = 0; i < startedCount; ++i)
            pace.started(rate, start);
        QTEST(pace.allowance(rate, inFlightCount, maxRequestCount, start + elapsedMs), "expected");
    }

    void roundsNextRequestTimeUp()
    {
        const Rate threePerSecond{.intervalMs = 1000.0 / 3};
        Pace pace;
        pace.started(threePerSecond, start);
        QCOMPARE(pace.opensAt(threePerSecond), start + 334);
    }

    void waitsOneIntervalAfterClockIsSetBack()
    {
        const Rate rate{.intervalMs = 200};
        Pace pace;
        pace.started(rate, start + oneDay);
        pace.rewind(rate, start);
        QCOMPARE(pace.opensAt(rate), start + 200);
    }

    void allowsOneProbeAfterDelay()
    {
        Pace pace = createAfterConnectFailure();
        QCOMPARE(pace.allowance(unlimited, 0, maxRequestCount, start + 499), 0);
        QCOMPARE(pace.allowance(unlimited, 0, maxRequestCount, start + 500), 1);
        QCOMPARE(pace.allowance(unlimited, 1, maxRequestCount, start + 500), 0);
        pace.probeNow();
        QCOMPARE(pace.allowance(unlimited, 0, maxRequestCount, start), 1);
    }

    void countsFailedProbes_data()
    {
        QTest::addColumn<Outcome>("outcome");
        QTest::addColumn<int>("status");
        QTest::addColumn<int>("elapsedMs");
        QTest::addColumn<int>("expected");
        QTest::newRow("a concurrent request fails") << Outcome::Unreachable << 0 << 1 << 1;
        QTest::newRow("the probe fails") << Outcome::Unreachable << 0 << 500 << 2;
        QTest::newRow("the probe is given up") << Outcome::Failed << 0 << 500 << 1;
        QTest::newRow("the probe is delivered") << Outcome::Delivered << 202 << 500 << 0;
        QTest::newRow("the probe is rejected") << Outcome::Failed << 400 << 500 << 0;
        QTest::newRow("the probe connects and times out") << Outcome::Retry << 0 << 500 << 0;
    }

    void countsFailedProbes()
    {
        QFETCH(const Outcome, outcome);
        QFETCH(const int, status);
        QFETCH(const int, elapsedMs);
        Pace pace = createAfterConnectFailure();
        pace.finished({.outcome = outcome, .status = status}, start + elapsedMs);
        QTEST(pace.probes(), "expected");
    }
};

REGISTER_TEST_SUITE(PaceTest)
#include "pace_test.moc"

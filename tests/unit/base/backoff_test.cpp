#include "base/backoff.h"
#include "support/check.h"

using namespace githook;

class BackoffTest : public QObject
{
    Q_OBJECT

private slots:
    void computesDelay_data()
    {
        QTest::addColumn<int>("failureCount");
        QTest::addColumn<Millis>("base");
        QTest::addColumn<double>("jitterFraction");
        QTest::addColumn<Millis>("expected");
        constexpr double maxJitter = 0.999'999'999;
        QTest::newRow("first failure, minimum") << 1 << oneSecond << 0.0 << Millis(500);
        QTest::newRow("first failure, median") << 1 << oneSecond << 0.5 << Millis(750);
        QTest::newRow("first failure, maximum") << 1 << oneSecond << maxJitter << oneSecond;
        QTest::newRow("no failure") << 0 << oneSecond << maxJitter << oneSecond;
        QTest::newRow("doubles") << 2 << oneSecond << maxJitter << 2 * oneSecond;
        QTest::newRow("below the limit") << 12 << oneSecond << maxJitter << 2048 * oneSecond;
        QTest::newRow("at the limit") << 13 << oneSecond << maxJitter << oneHour;
        QTest::newRow("jitter at the limit") << 13 << oneSecond << 0.0 << 30 * oneMinute;
        QTest::newRow("no overflow") << INT_MAX << oneSecond << maxJitter << oneHour;
        QTest::newRow("base above the limit") << 1 << oneDay << maxJitter << oneHour;
        QTest::newRow("never zero") << 1 << Millis(0) << 0.0 << Millis(1);
    }

    void computesDelay()
    {
        QFETCH(const int, failureCount);
        QFETCH(const Millis, base);
        QFETCH(const double, jitterFraction);
        QTEST(backoff(failureCount, base, oneHour, jitterFraction), "expected");
    }
};

REGISTER_TEST_SUITE(BackoffTest)
#include "backoff_test.moc"

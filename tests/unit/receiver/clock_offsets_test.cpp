#include "receiver/clock_offsets.h"
#include "signing/schemes.h"
#include "support/check.h"

using namespace githook;

class ClockOffsetsTest : public QObject
{
    Q_OBJECT

    static constexpr Millis now = 1'800'000'000'000;

private slots:
    void estimatesOffset_data()
    {
        QTest::addColumn<Millis>("secondSample");
        QTest::addColumn<Millis>("elapsed");
        QTest::addColumn<Millis>("expected");
        QTest::newRow("faster transit") << oneMinute + 5 << oneSecond << oneMinute + 5;
        QTest::newRow("slower transit") << oneMinute - 5000 << oneSecond << oneMinute;
        QTest::newRow("the clock was set back") << -oneMinute << oneSecond << -oneMinute;
        QTest::newRow("the estimate expired") << oneMinute - 5000 << oneHour << oneMinute - 5000;
        QTest::newRow("transit explains it") << Millis(-999) << oneSecond << Millis(0);
    }

    void estimatesOffset()
    {
        QFETCH(const Millis, secondSample);
        QFETCH(const Millis, elapsed);
        receiver::ClockOffsets offsets;
        QCOMPARE(offsets.addSample("laptop", now + oneMinute, now), oneMinute);
        QCOMPARE(offsets.addSample("desktop", now - 2 * oneMinute, now), -2 * oneMinute);
        QTEST(offsets.addSample("laptop", now + elapsed + secondSample, now + elapsed), "expected");
        QCOMPARE(offsets.addSample("laptop", std::nullopt, now), 0);
    }

    void acceptsPreciseTimeOnlyWithinSignedSecond()
    {
        QCOMPARE(readPreciseTime({createPreciseTimeHeader(now + 999)}, now), now + 999);
        QVERIFY(!readPreciseTime({createPreciseTimeHeader(now + 1000)}, now));
        QVERIFY(!readPreciseTime({createPreciseTimeHeader(now)}, 0));
        QVERIFY(!readPreciseTime({}, 0));
    }
};

REGISTER_TEST_SUITE(ClockOffsetsTest)
#include "clock_offsets_test.moc"

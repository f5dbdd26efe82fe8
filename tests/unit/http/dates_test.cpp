#include "http/dates.h"
#include "support/check.h"

using namespace githook;

class DatesTest : public QObject
{
    Q_OBJECT

    static constexpr Millis invalid = -1;

private slots:
    void parsesRetryAfter_data()
    {
        QTest::addColumn<Millis>("expected");
        QTest::newRow("0") << Millis(0);
        QTest::newRow("120") << 2 * oneMinute;
        QTest::newRow(" 2 ") << 2 * oneSecond;
        QTest::newRow("0.0011") << Millis(2);
        QTest::newRow("99999999999999999999") << 1'000'000'000 * oneSecond;
        QTest::newRow("Mon, 04 Jan 2027 09:31:30 GMT") << 90 * oneSecond;
        QTest::newRow("Monday, 04-Jan-27 09:31:30 GMT") << 90 * oneSecond;
        QTest::newRow("Mon Jan  4 09:31:30 2027") << 90 * oneSecond;
        QTest::newRow("Mon, 04 Jan 2027 09:00:00 GMT") << Millis(0);
        for (const char* value : {" ", "-1", "soon", "2s", "nan", "Mon, 32 Jan 2027 09:31:30 GMT"})
            QTest::newRow(value) << invalid;
    }

    void parsesRetryAfter()
    {
        const Millis now = parseTime("2027-01-04T09:30:00Z").value();
        QTEST(http::parseRetryAfter(QTest::currentDataTag(), now).value_or(invalid), "expected");
    }
};

REGISTER_TEST_SUITE(DatesTest)
#include "dates_test.moc"

#include "queue/order.h"
#include "support/check.h"

#include <QJsonObject>

using namespace githook;
using queue::PushPosition;

class SenderOrderTest : public QObject
{
    Q_OBJECT

    /// Parses "BEFORE>AFTER SECOND", followed by any of "forced" and "unrecorded".
    static PushPosition parsePush(const QString& text)
    {
        const QStringList fields = text.split(' ');
        return {.before = fields[0].section('>', 0, 0),
                .after = fields[0].section('>', 1),
                .time = fields[1].toInt() * oneSecond,
                .isRecorded = !fields.contains("unrecorded"),
                .isForced = fields.contains("forced")};
    }

private slots:
    void advancesSequence()
    {
        constexpr Millis now = 1'800'000'000'000;
        QCOMPARE(queue::getNextSequence(42, now), now * 1000);
        QCOMPARE(queue::getNextSequence(now * 1000, now), now * 1000 + 1);
        QCOMPARE(queue::getNextSequence(now * 1000, now - oneDay), now * 1000 + 1);
        QCOMPARE(queue::getNextSequence(42, (qint64(1) << 53) / 1000), 43);
    }

    void namesPartition()
    {
        const auto getName = [](const char* repositoryId, const char* ref) {
            return queue::getPartitionName(
                {{"event_id", "id"},
                 {"source", QJsonObject{{"repository_id", repositoryId}}},
                 {"data", QJsonObject{{"ref", ref}}}});
        };
        QCOMPARE(getName("shop", "refs/heads/main"), "shop refs/heads/main");
        QCOMPARE(getName("shop", "refs/tags/v1"), "shop refs/tags/");
        QCOMPARE(getName("docs", "refs/tags/deep/v2"), "docs refs/tags/");
        QCOMPARE(getName("shop", ""), "id");
    }

    void countsNewerPushes_data()
    {
        QTest::addColumn<QStringList>("texts");
        QTest::addColumn<int>("expected");
        const auto addRow = [](const char* name, const QStringList& texts, int expected) {
            QTest::newRow(name) << texts << expected;
        };
        addRow("started later", {"x>y 21", "b>c 20"}, 0);
        addRow("started earlier", {"x>y 10", "b>c 20"}, 1);
        addRow("started before two", {"x>y 10", "c>d 30", "b>c 20", "a>b 5"}, 2);
        addRow("started earlier, and follows", {"c>d 10", "b>c 20"}, 0);
        addRow("started earlier from the same commit", {"b>d 10 forced", "b>c 20"}, 0);
        addRow("the clock was set back", {"x>y 10", "b>c 2000"}, 0);
        addRow("pushes the old commit again", {"a>b 21", "b>c 20"}, 0);
        addRow("started after an unrecorded one", {"a>b 22", "b>c 20 unrecorded"}, 0);
        addRow("started in an unrecorded one's second", {"a>b 20", "b>c 20 unrecorded"}, 1);
        addRow("unrecorded, and the latest builds on it", {"a>b 30 unrecorded", "b>c 20"}, 1);
        addRow("unrecorded, and two build on it", {"a>b 30 unrecorded", "c>d 25", "b>c 20"}, 2);
        addRow("unrecorded, and much later", {"a>b 900 unrecorded", "b>c 20"}, 0);
        addRow("unrecorded, and repeats a push", {"a>b 30 unrecorded", "b>c 20", "a>b 10"}, 0);
        addRow("unrecorded, after a rollback", {"a>b 30 unrecorded", "c>a 25", "b>c 20"}, 0);
        addRow("unrecorded rollback", {"c>b 30 unrecorded forced", "b>c 20"}, 0);
        addRow("unrecorded rollback past a gap", {"d>b 30 unrecorded forced", "b>c 20"}, 0);
        addRow("unrecorded and unrelated", {"x>y 30 unrecorded", "b>c 20"}, 0);
    }

    /// A row holds the new push and then the stored ones, newest first.
    void countsNewerPushes()
    {
        QFETCH(const QStringList, texts);
        QList<PushPosition> pushes;
        for (const QString& text : texts)
            pushes << parsePush(text);
        QTEST(queue::countNewerPushes(pushes[0], pushes.mid(1), 1000 * oneSecond), "expected");
    }
};

REGISTER_TEST_SUITE(SenderOrderTest)
#include "sender_order_test.moc"

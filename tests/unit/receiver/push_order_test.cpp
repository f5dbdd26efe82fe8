#include "receiver/order.h"
#include "support/check.h"

using namespace githook;
using receiver::PushFacts;

/// "Order" in docs/receiver.md. A push is written as "INSTALLATION SEQUENCE BEFORE>AFTER MINUTE",
/// followed by any of "forced", "deliberate", "started" and "lists=COMMIT".
class PushOrderTest : public QObject
{
    Q_OBJECT

    static PushFacts parsePush(const QString& text, qint64 startIndex)
    {
        const QStringList fields = text.split(' ');
        return {.eventId = text,
                .installation = fields[0],
                .sequence = fields[1].toLongLong(),
                .time = fields[3].toInt() * oneMinute,
                .before = fields[2].section('>', 0, 0),
                .after = fields[2].section('>', 1),
                .commits = text.section("lists=", 1).split(',', Qt::SkipEmptyParts),
                .isForced = fields.contains("forced"),
                .isDeliberate = fields.contains("deliberate"),
                .startIndex =
                    fields.contains("started") ? std::optional(startIndex) : std::nullopt};
    }

    /// The row's pushes: the candidate, the newest, and then the others in order of their start.
    static QList<PushFacts> fetchPushes()
    {
        QFETCH(const QStringList, texts);
        QList<PushFacts> pushes{parsePush(texts[0], 0), parsePush(texts[1] + " started", 100)};
        for (const QString& text : texts.mid(2))
            pushes << parsePush(text, pushes.size());
        return pushes;
    }

    static void addColumns()
    {
        QTest::addColumn<QStringList>("texts");
        QTest::addColumn<QString>("expected");
    }

    static void addRow(const char* name, const QStringList& texts, const char* expected)
    {
        QTest::newRow(name) << texts << expected;
    }

private slots:
    void comparesWithNewest_data()
    {
        addColumns();
        addRow("higher sequence", {"A 2 x>y 0", "A 1 a>b 9"}, "newer by sequence");
        addRow("lower sequence", {"A 1 b>a 9", "A 2 a>b 0"}, "older by sequence");
        addRow("below an earlier start", {"A 1 c>d 9", "B 1 b>c 0", "A 2 a>b 0 started"},
               "older by sequence");
        addRow("follows the newest", {"B 1 b>c 0", "A 1 a>b 4"}, "newer by history");
        addRow("forced on top", {"B 1 b>z 0 forced", "A 1 a>b 4"}, "newer by history");
        addRow("rolls the newest back", {"B 1 b>a 0 forced", "A 1 a>b 4"}, "newer by history");
        addRow("the newest builds on it", {"B 1 a>b 4", "A 1 b>c 0"}, "older by history");
        addRow("the newest lists it", {"B 1 a>b 4", "A 1 a>c 0 lists=b,c"}, "older by history");
        addRow("an earlier start builds on it", {"B 1 a>b 4", "A 2 x>y 0", "A 1 b>c 0 started"},
               "older by history");
        addRow("linked by a superseded push", {"B 1 a>b 4", "A 1 c>d 0", "C 1 b>c 0"},
               "older by history");
        addRow("linked by a waiting push", {"B 1 c>d 0", "A 1 a>b 4", "A 2 b>c 4"},
               "newer by history");
        addRow("rolls back past a gap", {"B 1 c>a 5 forced", "A 1 a>b 4"}, "newer by clock");
        addRow("rolled back, or pushed again", {"B 1 a>b 0", "A 1 b>a 4 forced"}, "older by clock");
        addRow("pushed again, or rolled back", {"B 1 a>b 5", "A 1 b>a 4 forced"}, "newer by clock");
        addRow("repeats a known push", {"B 1 a>b 5", "A 2 b>c 4", "A 1 a>b 3 started"},
               "newer by clock");
        addRow("rolls back to a known push", {"B 1 c>b 0 forced", "A 2 b>c 4", "A 1 a>b 3 started"},
               "newer by history");
        addRow("was sent again as new", {"B 1 a>b 5", "A 1 b>c 4", "C 1 a>b 3 deliberate"},
               "older by history");
        addRow("is later than any skew", {"B 1 a>b 15", "A 1 b>c 4"}, "newer by clock");
        addRow("unrelated and earlier", {"B 9 x>y 3", "A 1 a>b 4"}, "older by clock");
        addRow("unrelated and simultaneous", {"B 1 x>y 4", "A 9 a>b 4"}, "newer by clock");
        addRow("created after a deletion", {"B 1 0>b 0", "A 1 a> 4"}, "older by clock");
        addRow("deliberate rollback", {"B 1 a>b 5 deliberate", "A 1 b>c 4"}, "newer by clock");
        addRow("deliberate and earlier", {"B 1 b>c 0 deliberate", "A 1 a>b 4"}, "older by clock");
        addRow("follows a deliberate one", {"B 1 b>c 0", "A 1 a>b 4 deliberate"}, "older by clock");
    }

    void comparesWithNewest()
    {
        const QList<PushFacts> pushes = fetchPushes();
        const auto [isNewer, basis] =
            receiver::compareWithNewest(pushes[0], pushes[1], pushes.mid(2));
        const char* basisName = std::array{"sequence", "history", "clock"}.at(size_t(basis));
        QTEST(QString(isNewer ? "newer by " : "older by ") + basisName, "expected");
    }

    void restoresSupersededPush_data()
    {
        addColumns();
        addRow("follows the started push", {"B 1 c>d 0", "A 2 b>c 4"}, "restored");
        addRow("is still unrelated", {"B 1 x>y 9", "A 2 b>c 4"}, "kept");
        addRow("would undo a rollback", {"B 1 c>d 0", "A 2 e>c 4 forced"}, "kept");
        addRow("is older than any skew", {"B 1 c>d 0", "A 2 b>c 11"}, "kept");
    }

    void restoresSupersededPush()
    {
        const QList<PushFacts> pushes = fetchPushes();
        QTEST(QString(receiver::shouldRestore(pushes[0], pushes[1], {}) ? "restored" : "kept"),
              "expected");
    }
};

REGISTER_TEST_SUITE(PushOrderTest)
#include "push_order_test.moc"

#include "capture/tag_order.h"
#include "support/check.h"

using githook::capture::TagAge;

class TagOrderTest : public QObject
{
    Q_OBJECT

private slots:
    void comparesTags_data()
    {
        QTest::addColumn<TagAge>("older");
        QTest::addColumn<TagAge>("newer");
        QTest::newRow("creator date") << TagAge{1, 2, 2, 2, "v2"} << TagAge{2, 1, 1, 1, "v1"};
        QTest::newRow("commit date") << TagAge{1, 1, 2, 2, "v2"} << TagAge{1, 2, 1, 1, "v1"};
        QTest::newRow("ancestry") << TagAge{1, 1, 1, 2, "v2"} << TagAge{1, 1, 2, 1, "v1"};
        QTest::newRow("reflog") << TagAge{1, 1, 1, 1, "v2"} << TagAge{1, 1, 1, 2, "v1"};
        QTest::newRow("version") << TagAge{.name = "v1.9"} << TagAge{.name = "v1.10"};
        QTest::newRow("name") << TagAge{.name = "api-v1"} << TagAge{.name = "web-v1"};
    }

    void comparesTags()
    {
        QFETCH(const TagAge, older);
        QFETCH(const TagAge, newer);
        QVERIFY(isOlderTag(older, newer));
        QVERIFY(!isOlderTag(newer, older));
    }
};

REGISTER_TEST_SUITE(TagOrderTest)
#include "tag_order_test.moc"

#include "receiver/job_filter.h"
#include "support/check.h"

using namespace githook;

class JobFilterTest : public QObject
{
    Q_OBJECT

private slots:
    void selectsEvents_data()
    {
        QTest::addColumn<QStringList>("globs");
        QTest::addColumn<QString>("expected");
        QTest::newRow("default") << QStringList() << "git.push git.release.published git.future";
        QTest::newRow("one type") << QStringList{"git.push"} << "git.push";
        QTest::newRow("deletions") << QStringList{"git.merge", "deletion"} << "git.merge deletion";
        QTest::newRow("exclusion")
            << QStringList{"git.*", "!git.*.*"} << "git.push git.merge git.future";
        QTest::newRow("all") << QStringList{"*"}
                             << "git.push git.release.published git.tag.created git.merge "
                                "githook.ping deletion git.future";
    }

    void selectsEvents()
    {
        QFETCH(const QStringList, globs);
        QStringList selected;
        for (const QString& name : receiver::getKnownTriggerNames() << "git.future") {
            const bool isDeletion = name == "deletion";
            const QJsonObject envelope{{"event_type", isDeletion ? "git.push" : name},
                                       {"data", QJsonObject{{"deleted", isDeletion}}}};
            if (!receiver::findSkipReason({{}, envelope}, globs))
                selected << name;
        }
        QTEST(selected.join(' '), "expected");
    }
};

REGISTER_TEST_SUITE(JobFilterTest)
#include "job_filter_test.moc"

#include "model/version.h"
#include "support/check.h"

class VersionTest : public QObject
{
    Q_OBJECT

private slots:
    void detectsPrerelease_data()
    {
        QTest::addColumn<bool>("expected");
        for (const char* name : {"v2-rc1", "v2rc1", "v1.0.0-0.3.7", "v1.0.0-alpha+001", "v1.2b1",
                                 "1.2.3.dev4", "v1.2.3.RC1", "nightly-1.2.0-rc.1", "k8s/v2-beta"})
            QTest::newRow(name) << true;
        for (const char* name :
             {"v2", "v1.2.3", "v1.2.3.build5", "v1.0.0+build-1", "v1.2.post1", "v1.0.0.bugfix",
              "app2-v1.0", "s3-sync-v2", "v2027-01-08", "stable"})
            QTest::newRow(name) << false;
    }

    void detectsPrerelease() { QTEST(githook::isPrerelease(QTest::currentDataTag()), "expected"); }
};

REGISTER_TEST_SUITE(VersionTest)
#include "version_test.moc"

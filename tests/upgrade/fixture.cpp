#include "upgrade/fixture.h"

#include "base/files.h"
#include "support/paths.h"

#include <QDir>
#include <QTest>

namespace githook::test
{

void addVersionRows()
{
    QTest::addColumn<QString>("version");
    const QDir fixtures(sourcePath("tests/upgrade/fixtures"));
    for (const QString& version : fixtures.entryList(QDir::Dirs | QDir::NoDotAndDotDot))
        QTest::newRow(qPrintable(version)) << version;
}

void restoreFixture(Sandbox& sandbox, const QString& part, const QStringList& placeholders)
{
    QFETCH_GLOBAL(const QString, version);
    sandbox.directory = sandbox.path();
    sandbox.sh("rm -rf work remote.git");
    sandbox.runChecked(QStringList{sourcePath("tests/upgrade/snapshot"), "restore",
                                   sourcePath("tests/upgrade/fixtures/" + version + '/' + part),
                                   sandbox.path()} +
                       placeholders);
}

QByteArray readExpected(const Sandbox& sandbox, const QString& name)
{
    return readBytes(sandbox.path("expected/" + name));
}

} // namespace githook::test

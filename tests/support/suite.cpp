#include "support/suite.h"

#include "support/cleanup.h"
#include "support/paths.h"

#include <QCoreApplication>
#include <QDir>
#include <QMap>
#include <QTest>

#include <cstdio>

namespace githook::test
{
namespace
{

QMap<QString, SuiteFactory>& getSuites()
{
    static QMap<QString, SuiteFactory> suites;
    return suites;
}

/// Returns whether the suite passed. Qt Test rethrows a test's exception; catching it here destroys
/// the suite, whose fixtures then stop their processes.
bool runSuite(SuiteFactory createSuite, const QStringList& arguments)
try {
    return QTest::qExec(createSuite().get(), arguments) == 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "FAIL: unhandled exception: %s\n", error.what());
    return false;
}

} // namespace

bool registerSuite(const char* sourceFile, SuiteFactory createSuite)
{
    const QString path = QDir(sourcePath("tests")).relativeFilePath(sourceFile);
    getSuites().insert(path.section("_test.cpp", 0, 0), createSuite);
    return true;
}

int runSuites()
{
    QStringList arguments = QCoreApplication::arguments();
    const QStringList names =
        arguments.size() > 1 ? QStringList{arguments.takeAt(1)} : getSuites().keys();
    bool hasPassed = true;
    for (const QString& name : names) {
        if (!getSuites().contains(name)) {
            std::fprintf(stderr, "unknown suite '%s'; the suites are:\n%s\n", qPrintable(name),
                         qPrintable(getSuites().keys().join('\n')));
            return 2;
        }
        hasPassed &= runSuite(getSuites()[name], arguments);
    }
    return hasPassed && !hasCleanupFailed() ? 0 : 1;
}

} // namespace githook::test

#include "base/glob.h"
#include "support/check.h"

using namespace githook;

/// The glob filters under "Routing" in docs/configuration.md.
class GlobTest : public QObject
{
    Q_OBJECT

private slots:
    void filtersNames_data()
    {
        QTest::addColumn<QStringList>("globs");
        QTest::addColumn<QStringList>("names");
        QTest::addColumn<bool>("expected");
        const auto addRow = [](const char* globs, const char* names, bool expected) {
            QTest::addRow("%s on %s", globs, names) << QString(globs).split(' ', Qt::SkipEmptyParts)
                                                    << QString(names).split(' ') << expected;
        };
        addRow("", "main", true);
        addRow("main", "main", true);
        addRow("main", "Main", false);
        addRow("main", "main2", false);
        addRow("main", "not/main", false);
        addRow("main next", "next", true);
        addRow("release/*", "release/1/hotfix", true);
        addRow("release/*", "release", false);
        addRow("release/", "release/1", true);
        addRow("v?", "v1", true);
        addRow("v?", "v10", false);
        addRow("v[0-9]*", "v1.2", true);
        addRow("v[0-9]*", "vendor", false);
        addRow("[id]", "[id]", true);
        addRow("größe/*", "größe/é", true);
        addRow("**/*.md", "README.md", true);
        addRow("**/*.md", "docs/deep/a.md", true);
        addRow("docs/**/a.md", "docs/a.md", true);
        addRow("**/docs/**/*.md", "app/docs/a.md", true);
        addRow("**/docs/**/*.md", "docs/deep/a.md", true);
        addRow("**/docs/**/*.md", "mydocs/a.md", false);
        addRow("docs/**", "docs2/a.md", false);
        addRow("!main", "main", false);
        addRow("!main", "next", true);
        addRow("* !wip/*", "wip/a", false);
        addRow("!wip/* wip/a", "wip/a", false);
        addRow("release/* !wip/*", "main", false);
        addRow("main", "refs/heads/main main", true);
        addRow("main !refs/tags/*", "refs/tags/main main", false);
    }

    void filtersNames()
    {
        QFETCH(const QStringList, globs);
        QFETCH(const QStringList, names);
        QTEST(passes(globs, names), "expected");
    }
};

REGISTER_TEST_SUITE(GlobTest)
#include "glob_test.moc"

#include "capture/fixture.h"
#include "support/check.h"

using namespace githook;
using namespace githook::test;

/// Pushes that skipped the recorder, close in time to ones that did not.
class UnrecordedTest : public QObject
{
    Q_OBJECT

private slots:
    void oneMadeDuringAPushOfAnotherBranchIsAnEvent()
    {
        CaptureFixture fixture(R"sh(cat >../remote.git/hooks/post-receive <<'END'
#!/bin/sh
grep -q refs/heads/main || exit 0
unset GIT_DIR
git -C "$ROOT/work" push -q --no-verify origin main:refs/heads/side
END
chmod +x ../remote.git/hooks/post-receive)sh");
        fixture.commit();
        fixture.git({"push", "origin", "main"});
        QStringList names = fixture.takeNames();
        names.sort();
        QCOMPARE(names, (QStringList{"push main", "push side"}));
    }

    void aStaleBranchThatAPushOnlyCatchesUpIsNoEvent_data()
    {
        QTest::addColumn<QString>("arguments");
        QTest::newRow("named") << "origin main side";
        QTest::newRow("after --") << "origin -- main side";
        QTest::newRow("beside a tag") << "--tags origin main side";
        QTest::newRow("all") << "origin --all";
        QTest::newRow("matching") << "origin :";
        QTest::newRow("forced matching") << "origin +:";
        QTest::newRow("pattern") << "origin 'refs/heads/*'";
    }

    void aStaleBranchThatAPushOnlyCatchesUpIsNoEvent()
    {
        QFETCH(const QString, arguments);
        CaptureFixture fixture("git branch side; git tag t; git push -q \"$ROOT/remote.git\" side");
        fixture.commit();
        fixture.sh("git push -q " + arguments);
        QCOMPARE(fixture.id("origin/side"), fixture.id("side"));
        QCOMPARE(fixture.takeNames().filter("side"), QStringList());
    }

    void itKeepsItsPlaceWhenItsLogIsRewritten()
    {
        CaptureFixture fixture;
        fixture.stopAgent();
        const QString first = fixture.commit();
        const QString second = fixture.commit();
        // The line is dated to the second of the next push, and the file to the end of that second.
        fixture.sh(
            R"sh(git push -q --no-verify origin main^:main; git push -q "$ROOT/remote.git" main
spool=$(find "$ROOT" -name '*.push'); at=$(basename "$spool" | cut -c 1-10)
log=.git/logs/refs/remotes/origin/main
sed -i -E "\$s/> [0-9]+ /> $at /" $log; touch -d "@$at.999999999" $log)sh");
        QStringList tips;
        for (const QJsonObject& event : fixture.take())
            tips << event["data"]["after"].toString();
        QCOMPARE(tips, (QStringList{first, second}));
    }
};

REGISTER_TEST_SUITE(UnrecordedTest)
#include "unrecorded_test.moc"

#include "capture/verdict.h"
#include "support/check.h"
#include "unit/capture/push_spec.h"

using namespace githook;
using namespace githook::test;
using capture::Progress;

/// Push classification: the table under "Pushes" in docs/capture.md, and concurrent pushes.
class VerdictTest : public QObject
{
    Q_OBJECT

    static void addRow(const char* name, const QList<PushSpec>& pushes, const char* expected)
    {
        QTest::newRow(name) << pushes << expected;
    }

    static void addSinglePushRows()
    {
        addRow("nothing to send", {{.after = ""}}, "none");
        addRow("accepted by git", {{.accepted = true}}, "confirmed");
        addRow("rejected by git", {{.accepted = false}}, "none");
        addRow("git's result overrides the remote", {{.accepted = false, .remoteOid = "b"}},
               "none");
        addRow("moved the tracking ref", {{.movedTrackingRef = true}}, "confirmed");
        addRow("the tracking ref overrides the remote",
               {{.movedTrackingRef = true, .remoteOid = "a"}}, "confirmed");
        addRow("the remote has the new id", {{.remoteOid = "b"}}, "inferred");
        addRow("the remote has the old id", {{.remoteOid = "a"}}, "none");
        addRow("the remote has a third id", {{.remoteOid = "c"}}, "undecided");
        addRow("the remote is unreachable", {PushSpec()}, "undecided");
        addRow("a review ref is absent after a push", {{.ref = "refs/for/main", .remoteOid = "a"}},
               "undecided");
        addRow("a review ref is absent after a failure",
               {{.ref = "refs/for/main", .gitFailed = true, .remoteOid = "a"}}, "none");
        addRow("git is running", {{.progress = Progress::Running}}, "wait");
        addRow("the outcome is pending", {{.progress = Progress::Finishing}}, "wait");
    }

    static void addLaterPushRows()
    {
        const PushSpec fromNewId{.before = "b", .after = "c", .startTime = 20, .accepted = true};
        addRow("the next push starts from the new id", {{}, fromNewId}, "inferred confirmed");
        addRow("the next push starts from the old id",
               {{}, {.after = "c", .startTime = 20, .accepted = true}}, "none confirmed");
        addRow("the next push starts from a third id",
               {{}, {.before = "x", .after = "c", .startTime = 20, .accepted = true}},
               "undecided confirmed");
        addRow("the next push is of another ref", {{.ref = "refs/heads/other"}, fromNewId},
               "undecided confirmed");
        addRow("the next push goes to another URL", {{.url = "host/mirror"}, fromNewId},
               "undecided confirmed");
        addRow("the remote overrides a much later push", {{.remoteOid = "a"}, fromNewId},
               "none confirmed");
    }

    static void addConcurrentPushRows()
    {
        addRow("the remote already reflects a revert",
               {{.exitTime = 15, .remoteOid = "a"},
                {.before = "b", .after = "a", .startTime = 12, .accepted = true}},
               "inferred confirmed");
        addRow("an overlapping retry moved the tracking ref",
               {{.exitTime = 15, .movedTrackingRef = true}, {.startTime = 12, .accepted = true}},
               "none confirmed");
        addRow("loses a race for the same update",
               {{.exitTime = 15, .accepted = true}, {.startTime = 12, .remoteOid = "b"}},
               "confirmed none");
        addRow("repeats the same update later",
               {{.accepted = true}, {.startTime = 20, .remoteOid = "b"}}, "confirmed inferred");
        addRow("builds on a running push",
               {{.progress = Progress::Running},
                {.before = "b", .after = "c", .startTime = 20, .accepted = true}},
               "wait wait");
        addRow("does not build on a running push",
               {{.progress = Progress::Running}, {.after = "c", .startTime = 20, .accepted = true}},
               "wait confirmed");
        addRow("may follow a running push",
               {{.progress = Progress::Running},
                {.before = "x", .after = "y", .startTime = 41, .accepted = true}},
               "wait wait");
        addRow("may have followed a running push a minute ago",
               {{.progress = Progress::Running},
                {.before = "x", .after = "y", .startTime = 40, .accepted = true}},
               "wait confirmed");
        const PushSpec runningTag{.ref = "refs/tags/v1", .progress = Progress::Running};
        addRow("a tag follows a running tag push",
               {runningTag, {.startTime = 41, .ref = "refs/tags/v2", .accepted = true}},
               "wait wait");
        addRow("a tag followed a running tag push a minute ago",
               {runningTag, {.startTime = 40, .ref = "refs/tags/v2", .accepted = true}},
               "wait confirmed");
        addRow("a branch follows a running tag push",
               {runningTag, {.startTime = 41, .accepted = true}}, "wait confirmed");
        addRow("builds on the first of two running pushes",
               {{.progress = Progress::Running},
                {.after = "x", .startTime = 15, .progress = Progress::Running},
                {.before = "b", .after = "c", .startTime = 20, .accepted = true}},
               "wait wait wait");
        addRow(
            "follows a push whose outcome is pending",
            {{.progress = Progress::Finishing}, {.after = "c", .startTime = 20, .accepted = true}},
            "wait wait");
        addRow("was processed before an earlier push finished",
               {{.progress = Progress::Finishing},
                {.after = "c", .startTime = 20, .accepted = true, .isProcessed = true}},
               "wait confirmed");
        addRow("another URL of the command is running",
               {{.accepted = true, .hasSiblings = true},
                {.url = "host/mirror", .progress = Progress::Running, .hasSiblings = true}},
               "wait wait");
    }

private slots:
    void classifiesPushes_data()
    {
        QTest::addColumn<QList<PushSpec>>("specs");
        QTest::addColumn<QString>("expected");
        addSinglePushRows();
        addLaterPushRows();
        addConcurrentPushRows();
    }

    void classifiesPushes()
    {
        QFETCH(const QList<PushSpec>, specs);
        QList<capture::RefPush> pushes = createPushes(specs);
        std::vector<capture::RefPush*> pointers;
        for (capture::RefPush& push : pushes)
            pointers.push_back(&push);
        capture::judge(pointers, 100 * spool::second);
        QStringList verdicts;
        for (const capture::RefPush& push : std::as_const(pushes))
            verdicts << formatVerdict(push.verdict);
        QTEST(verdicts.join(' '), "expected");
    }
};

REGISTER_TEST_SUITE(VerdictTest)
#include "verdict_test.moc"

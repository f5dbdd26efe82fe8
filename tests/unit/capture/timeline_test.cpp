#include "capture/timeline.h"
#include "model/event.h"
#include "spool/reflog_line.h"
#include "support/check.h"
#include "unit/capture/push_spec.h"

using namespace githook;
using namespace githook::test;
using capture::Verdict;

namespace
{

constexpr const char* trackingRef = "refs/remotes/origin/main";

/// An "update by push" entry of the tracking ref. `time` is in seconds.
struct EntrySpec {
    QString before = "a";
    QString after = "b";
    int time = 11;
};

struct MatchingCase {
    QList<PushSpec> pushes;
    QList<EntrySpec> entries;
    bool hasPendingPush = false;
    QSet<qint64> noOpEntryKeys;
    QString remoteName = "origin";
};

/// The hash of an entry is its index.
qint64 getEntryKey(int index)
{
    return spool::entryKey(trackingRef, index);
}

capture::Log createLog(const QString& ref, const QList<EntrySpec>& entries)
{
    capture::Log log{.ref = ref};
    for (const auto& [before, after, time] : entries)
        log.fresh << capture::Entry{.ref = ref,
                                    .before = before,
                                    .after = after,
                                    .time = time * spool::second,
                                    .hash = log.fresh.size()};
    return log;
}

/// Each operation as "AFTER VERDICT", with "#INDEX" if it has a reflog entry.
QString formatTimeline(const capture::Timeline& timeline)
{
    QStringList operations;
    for (const auto& [order, push, entry] : timeline.occurrences) {
        QString text = push ? push->change.after.left(1) + ' ' + formatVerdict(push->verdict)
                            : entry.value().ref;
        if (entry)
            text += " #" + QString::number(entry->hash);
        operations << text.trimmed();
    }
    if (timeline.heldLogs.contains(trackingRef))
        operations << "deferred";
    return operations.join(", ");
}

} // namespace

/// Matching recorded pushes with the reflog entries that they wrote.
class TimelineTest : public QObject
{
    Q_OBJECT

    static void addRow(const char* name, const MatchingCase& input, const char* expected)
    {
        QTest::newRow(name) << input << expected;
    }

    static void addRecordedPushRows()
    {
        const QList<EntrySpec> oneEntry(1);
        addRow("a confirmed push takes its entry", {{{.verdict = Verdict::Confirmed}}, oneEntry},
               "b confirmed #0");
        addRow("an entry confirms an inferred push", {{{.verdict = Verdict::Inferred}}, oneEntry},
               "b confirmed #0");
        addRow("an entry confirms an undecided push", {{{.verdict = Verdict::Undecided}}, oneEntry},
               "b confirmed #0");
        addRow("an entry confirms none of several URLs",
               {{{.hasSiblings = true, .verdict = Verdict::Undecided}}, oneEntry},
               "b undecided #0");
        addRow("a rejected push takes no entry", {{{.verdict = Verdict::None}}, oneEntry},
               "b none, b inferred #0");
        addRow("an up-to-date push takes the entry of a stale ref",
               {{{.after = "", .verdict = Verdict::None}}, oneEntry}, "none #0");
        addRow("an earlier entry is another push",
               {{{.verdict = Verdict::Undecided}}, {{.time = 5}}}, "b inferred #0, b undecided");
        addRow("a confirmed push takes a backdated entry",
               {{{.verdict = Verdict::Confirmed}}, {{.time = 5}}}, "b confirmed #0");
        addRow("a push to a URL takes no backdated entry",
               {{{.usesRemoteName = false, .verdict = Verdict::Confirmed}}, {{.time = 5}}},
               "b inferred #0, b confirmed");
        addRow("a processed push takes no entry",
               {{{.isProcessed = true, .verdict = Verdict::Confirmed}}, oneEntry},
               "b confirmed, b inferred #0");
        addRow("one command takes one entry",
               {{{.verdict = Verdict::Confirmed},
                 {.url = "host/mirror", .verdict = Verdict::Confirmed}},
                {{}, {}}},
               "b confirmed #0, b confirmed, b inferred #1");
    }

    static void addAmbiguousEntryRows()
    {
        const QList<EntrySpec> pushRevertPush{{"a", "b", 11}, {"b", "a", 21}, {"a", "b", 31}};
        addRow("prefers the entry within the push's time",
               {{{.startTime = 30, .verdict = Verdict::Confirmed}}, pushRevertPush},
               "b inferred #0, a inferred #1, b confirmed #2");
        addRow("prefers the entry that the recorder saw",
               {{{.verdict = Verdict::Confirmed, .writtenEntryKeys = {getEntryKey(2)}}},
                pushRevertPush},
               "b inferred #0, a inferred #1, b confirmed #2");
        addRow("prefers the entry with the same old id",
               {{{.verdict = Verdict::Confirmed}}, {{"x", "b"}, {"b", "a"}, {"a", "b"}}},
               "b inferred #0, a inferred #1, b confirmed #2");
        addRow("prefers an entry after that of the previous push",
               {{{.before = "b", .after = "a", .verdict = Verdict::Confirmed},
                 {.startTime = 11, .verdict = Verdict::Confirmed}},
                {{"a", "b"}, {"b", "a"}, {"a", "b"}}},
               "b inferred #0, a confirmed #1, b confirmed #2");
        addRow(
            "a deletion removed the entries of earlier pushes",
            {{{.verdict = Verdict::Confirmed},
              {.before = "b", .after = noObject, .startTime = 20, .verdict = Verdict::Confirmed}},
             {{noObject, "b", 31}}},
            "b confirmed, 0 confirmed, b inferred #0");
    }

    static void addUnrecordedPushRows()
    {
        addRow("an entry without a record is inferred", {{}, {EntrySpec()}}, "b inferred #0");
        addRow("an entry that changes nothing", {{}, {{"b", "b"}}}, "b none #0");
        addRow("an entry of a removed remote", {.entries = {EntrySpec()}, .remoteName = ""},
               "b none #0");
        addRow("an entry written while pushing another ref",
               {.entries = {EntrySpec()}, .noOpEntryKeys = {getEntryKey(0)}}, "b none #0");
        addRow("a pending push may have written the entry",
               {.entries = {EntrySpec()}, .hasPendingPush = true}, "deferred");
        addRow("a deferred entry defers later pushes",
               {{{.before = "b", .after = "c", .startTime = 20, .verdict = Verdict::Confirmed}},
                {{"a", "b", 11}, {"b", "c", 21}},
                true},
               "c wait #1, deferred");
        addRow("the reflog's order overrides its times", {{}, {{"a", "b", 20}, {"b", "c", 5}}},
               "b inferred #0, c inferred #1");
        addRow("follows a push to the URL in the same second",
               {{{.usesRemoteName = false, .verdict = Verdict::Confirmed}}, {{"b", "c", 10}}},
               "b confirmed, c inferred #0");
        addRow("precedes a push to the URL in the same second",
               {{{.usesRemoteName = false, .verdict = Verdict::Confirmed}}, {{"x", "a", 10}}},
               "a inferred #0, b confirmed");
    }

private slots:
    void matchesPushesWithEntries_data()
    {
        QTest::addColumn<MatchingCase>("input");
        QTest::addColumn<QString>("expected");
        addRecordedPushRows();
        addAmbiguousEntryRows();
        addUnrecordedPushRows();
    }

    void matchesPushesWithEntries()
    {
        QFETCH(const MatchingCase, input);
        const capture::Log log = createLog(trackingRef, input.entries);
        const capture::Tracking tracking{&log,
                                         {input.remoteName, "host/shop"},
                                         "refs/heads/main",
                                         input.hasPendingPush,
                                         input.noOpEntryKeys};
        QTEST(formatTimeline(capture::arrange(createPushes(input.pushes), {tracking}, {})),
              "expected");
    }

    void ordersLocalEntriesAndPushesByTime()
    {
        const capture::Log tagLog = createLog("refs/tags/v1", {{.time = 5}, {.time = 15}});
        const auto pushes = createPushes({{.verdict = Verdict::Confirmed}});
        QCOMPARE(formatTimeline(capture::arrange(pushes, {}, {&tagLog})),
                 "refs/tags/v1 #0, b confirmed, refs/tags/v1 #1");
    }
};

REGISTER_TEST_SUITE(TimelineTest)
#include "timeline_test.moc"

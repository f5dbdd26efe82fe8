#include "capture/pass.h"

#include "capture/clone_scan.h"
#include "capture/drafts.h"
#include "capture/journal.h"
#include "capture/verdict.h"

#include <algorithm>
#include <map>

namespace githook::capture
{
namespace
{

// Enough to share the cost of a sync, and few enough that sending starts early.
constexpr qsizetype maxBatchSize = 64;

/// Collects consecutive operations of one clone, and stores them in one transaction.
class BatchWriter
{
public:
    explicit BatchWriter(const Pass& pass) : m_pass(pass) {}

    void add(const Clone& clone, CapturedOperation operation)
    {
        selectClone(clone);
        if (m_operations.size() == maxBatchSize)
            flush();
        m_operations << std::move(operation);
    }

    /// Call after adding the operations of all its new entries.
    void addFinishedLog(const Clone& clone, const Log& log)
    {
        selectClone(clone);
        m_finishedLogs << &log;
    }

    void flush()
    {
        if (m_operations.isEmpty() && m_finishedLogs.isEmpty())
            return;
        Database& database = m_pass.database;
        const Millis now = systemTime();
        QList<queue::StoredEvent> events;

        database.transaction([&] {
            for (CapturedOperation& operation : m_operations)
                events << storeOperation(database, *m_clone, operation, m_pass.settings, now);
            for (const Log* log : std::exchange(m_finishedLogs, {}))
                markRead(database, *m_clone, *log);
            if (m_pass.isReconciling && !events.isEmpty())
                queue::count(database, "reconciled", {}, events.size());
            appendToJournal(database, *m_clone, std::exchange(m_operations, {}), now);
        });
        if (!events.isEmpty())
            m_pass.onStored(int(events.size()), queue::collectRecipients(events));
    }

private:
    void selectClone(const Clone& clone)
    {
        if (m_clone != &clone)
            flush();
        m_clone = &clone;
    }

    const Pass& m_pass;
    const Clone* m_clone = nullptr;
    QList<CapturedOperation> m_operations;
    QList<const Log*> m_finishedLogs;
};

/// Gives the pushes of all clones their verdicts together. Returns those that are unfinished.
QList<RefPush> classifyPushes(QList<CloneScan>& scans)
{
    std::vector<RefPush*> pushes;
    for (CloneScan& scan : scans) {
        for (RefPush& push : scan.pushes)
            pushes.push_back(&push);
    }
    std::ranges::stable_sort(pushes, {}, &RefPush::started);
    judge(pushes, spool::now());
    QList<RefPush> unfinished;
    for (const RefPush* push : pushes) {
        if (push->progress != Progress::Finished && !push->judged)
            unfinished << *push;
    }
    return unfinished;
}

void storeTimelines(const Pass& pass, const QList<CloneScan>& scans)
{
    struct Source {
        const CloneScan* scan;
        Drafter* drafter;
        qsizetype index;
    };
    std::vector<Drafter> drafters;
    drafters.reserve(size_t(scans.size()));
    std::multimap<spool::Nanos, Source> merged;
    for (const CloneScan& scan : scans) {
        drafters.emplace_back(pass.database, scan.clone, *scan.opened, pass.settings,
                              scan.timeline);
        for (qsizetype i = 0; i < scan.timeline.occurrences.size(); ++i)
            merged.emplace(scan.timeline.occurrences[i].order, Source{&scan, &drafters.back(), i});
    }
    BatchWriter writer(pass);
    for (const auto& [order, source] : merged) {
        const auto& [scan, drafter, index] = source;
        if (const Occurrence& occurrence = scan->timeline.occurrences[index]; occurrence.isDue())
            writer.add(scan->clone,
                       createOperation(scan->clone, occurrence, drafter->buildEvents(index)));
    }
    for (const CloneScan& scan : scans) {
        for (const Log& log : scan.logs) {
            if (log.isWorthMarking && !scan.timeline.heldLogs.contains(log.ref))
                writer.addFinishedLog(scan.clone, log);
        }
    }
    writer.flush();
    // Building the events of a running push caches what the real ones will need.
    for (const auto& [order, source] : merged) {
        const std::optional<RefPush>& push = source.scan->timeline.occurrences[source.index].push;
        if (push && !push->judged && push->progress == Progress::Running &&
            source.scan->opened->isFirst(push->key))
            source.drafter->buildEvents(source.index);
    }
}

bool waitsForEvidence(const Occurrence& occurrence)
{
    return occurrence.push && !occurrence.push->judged && !occurrence.isDue() &&
           occurrence.push->progress != Progress::Running;
}

/// Returns false, and marks the clone for another pass, if something in it has to wait.
bool updateUnreadLogs(const Pass& pass, const CloneScan& scan)
{
    const Timeline& timeline = scan.timeline;
    const bool isComplete =
        timeline.heldLogs.isEmpty() && std::ranges::none_of(timeline.occurrences, waitsForEvidence);
    if (isComplete)
        pass.watch.unread.remove(scan.clone.row);
    else
        pass.watch.unread[scan.clone.row] = {timeline.heldLogs};
    return isComplete;
}

} // namespace

bool processRepository(const Pass& pass, const QList<CloneInput>& clones)
{
    QList<CloneScan> scans;
    bool isComplete = true;
    for (const CloneInput& input : clones) {
        // A clone that cannot be read must not hold back the others.
        pass.attempt(input.clone.profile.path, [&] {
            if (auto scan = scanClone(pass, input))
                scans << std::move(*scan);
            else
                isComplete = false;
        });
    }
    if (!isComplete)
        return false;
    const QList<RefPush> unfinishedPushes = classifyPushes(scans);
    for (CloneScan& scan : scans)
        scan.timeline = buildTimeline(pass, scan, unfinishedPushes);
    storeTimelines(pass, scans);
    bool isEvidenceFinished = true;
    for (const CloneScan& scan : std::as_const(scans)) {
        isComplete &= updateUnreadLogs(pass, scan);
        isEvidenceFinished &= scan.evidence.isFinished();
    }
    // Each file is evidence about the others, so they are deleted together.
    if (isComplete && isEvidenceFinished) {
        for (const CloneScan& scan : std::as_const(scans))
            scan.evidence.discard();
    }
    return isComplete;
}

} // namespace githook::capture

#include "capture/clone_scan.h"

#include "capture/hook.h"
#include "capture/operation.h"
#include "capture/tag_order.h"

#include <algorithm>

namespace githook::capture
{
namespace
{

// How long a client may take to add git's output to its report.
constexpr spool::Nanos reportCompletionTimeout = 600 * spool::second;

bool isRecent(spool::Nanos time, spool::Nanos within)
{
    return qAbs(spool::now() - time) < within;
}

QList<Log> readLogs(const Pass& pass, const Clone& clone, bool hasEvidence)
{
    Watch::Unread& unread = pass.watch.unread[clone.row];
    if (!pass.watch.isWatched(clone.row) && (hasEvidence || unread.everything)) {
        pass.watch.add(clone);
        unread.everything = true;
    }
    QStringList refs = unread.everything ? loggedRefs(clone.common) : unread.refs.values();
    refs.sort();
    QList<Log> logs;
    for (const QString& ref : std::as_const(refs)) {
        if (pass.watch.takeDeleted(clone.row, ref))
            pass.database.transaction([&] { noteDeleted(pass.database, clone, ref); });
        if (auto log = readLog(pass.database, clone, ref)) {
            log->isWorthMarking |= unread.everything;
            logs << std::move(*log);
        }
    }
    dropCopies(logs);
    return logs;
}

bool hasUnfinishedPush(const Evidence& evidence, const Log& log)
{
    return std::ranges::any_of(evidence.records,
                               [&](const auto& record) {
                                   return record.progress == Progress::Finishing ||
                                          (record.progress == Progress::Running &&
                                           isRecent(log.file.modified, 2 * spool::second));
                               }) ||
           std::ranges::any_of(evidence.reports, [](const auto& report) {
               return report.progress != Progress::Finished && report.content.traced &&
                      isRecent(report.content.lastActive, reportCompletionTimeout);
           });
}

Tracking findTracking(const Log& log, const Clone& clone, const git::Repository& repository,
                      const Evidence& evidence)
{
    Tracking tracking{&log};
    for (const RemoteProfile& remote : clone.profile.remotes) {
        if (const QString ref = repository.trackedRef(remote.name, log.ref); !ref.isEmpty()) {
            tracking = {&log, {remote.name, remote.pushUrls.value(0)}, ref};
            if (log.ref.startsWith("refs/remotes/" + remote.name + '/'))
                break;
        }
    }
    tracking.hasPendingPush = hasUnfinishedPush(evidence, log);
    const std::string ref = tracking.ref.toStdString();
    for (const auto& [record, progress, files] : evidence.records) {
        if (record.outcome && !std::ranges::contains(record.updates, ref, &spool::Update::ref))
            tracking.byproducts.unite({record.outcome->wrote.begin(), record.outcome->wrote.end()});
    }
    return tracking;
}

/// `git remote rename` changes the configuration first, and the refs after it. Until then there is
/// no telling which pushes must follow the log's entries.
bool mayBeRenamingItsRemote(const Clone& clone, const Log& log, const git::Repository& repository)
{
    if (!log.ref.startsWith(u"refs/remotes/"))
        return false;
    const auto config = os::fileInfo(clone.common.toStdString() + "/config");
    return config && isRecent(config->modified, 2 * spool::second) &&
           findTracking(log, clone, repository, {}).ref.isEmpty();
}

/// Whether an unrecorded push among the new entries must wait for an earlier, recorded one.
bool followsUnfinishedPush(const Tracking& tracking, const Profile& profile,
                           const QList<RefPush>& unfinishedPushes)
{
    return std::ranges::any_of(unfinishedPushes, [&](const RefPush& push) {
        return push.change.ref == tracking.ref &&
               push.urlIdentity == profile.getUrlIdentity(tracking.remote.url) &&
               std::ranges::contains(tracking.log->fresh, push.change.after, &Entry::before);
    });
}

} // namespace

std::optional<CloneScan> scanClone(const Pass& pass, const CloneInput& input)
{
    CloneScan scan{input.clone, input.evidence};
    Clone& clone = scan.clone;
    const Evidence& evidence = scan.evidence;
    const bool isThere = clone.enabled && pass.enrolment.locate(clone);
    if (isThere && mayBeMovingLogs(clone))
        return std::nullopt;
    // Tools such as lefthook write their hooks anew in the course of a commit.
    if (isThere && clone.hook == u"shim" && clone.problem.isEmpty() &&
        shimNeedsMending(clone.common))
        pass.enrolment.check(clone);
    const bool hasEvidence = !evidence.records.isEmpty() || !evidence.reports.isEmpty();
    if (isThere)
        scan.logs = readLogs(pass, clone, hasEvidence);
    // Most changes to a reflog are commits and fetches, which need no look at the repository.
    const bool hasChanges = hasEvidence || std::ranges::any_of(scan.logs, [](const Log& log) {
                                return !log.fresh.isEmpty();
                            });
    scan.opened = pass.opened.take(clone.row);
    if (!scan.opened || !isThere || !scan.opened->isFresh(clone))
        scan.opened = std::make_shared<Opened>(clone, isThere && hasChanges);
    if (!evidence.isFinished())
        pass.opened.insert(clone.row, scan.opened);
    const git::Repository* repository = scan.opened->repository();
    pass.enrolment.refresh(clone, scan.opened->profile());
    if (std::ranges::any_of(scan.logs, [&](const Log& log) {
            return !log.fresh.isEmpty() && (mayBeRenamingItsRemote(clone, log, *repository) ||
                                            mayBeIncomplete(clone, log, *repository));
        }))
        return std::nullopt;
    scan.pushes = collectPushes(evidence, clone.profile, repository);
    for (RefPush& push : scan.pushes)
        push.judged =
            pass.database.value("SELECT 1 FROM judged WHERE key = ?", {push.key}).isValid();
    if (repository)
        sortTagsByAge(scan.pushes, *repository);
    return scan;
}

Timeline buildTimeline(const Pass& pass, const CloneScan& scan,
                       const QList<RefPush>& unfinishedPushes)
{
    QList<Tracking> trackings;
    QList<const Log*> local;
    std::optional<bool> isCurrent;
    for (const Log& log : scan.logs) {
        if (log.fresh.isEmpty() || !log.ref.startsWith(u"refs/remotes/")) {
            local << &log;
            continue;
        }
        if (!isCurrent)
            isCurrent = pass.spool.isCurrent();
        Tracking tracking =
            findTracking(log, scan.clone, *scan.opened->repository(), scan.evidence);
        tracking.hasPendingPush |=
            !*isCurrent || followsUnfinishedPush(tracking, scan.clone.profile, unfinishedPushes);
        trackings << tracking;
    }
    Timeline timeline = arrange(scan.pushes, trackings, local);
    for (auto& [order, push, entry] : timeline.occurrences) {
        if (push && push->key.isEmpty() &&
            pass.database
                .value("SELECT 1 FROM judged WHERE key = ? AND at >= ?",
                       {getMissingEntryKey(scan.clone, *push), push->change.time})
                .isValid())
            push->verdict = Verdict::None;
    }
    return timeline;
}

} // namespace githook::capture

#pragma once

#include "capture/ref_push.h"

#include <array>

namespace githook::test
{

/// The fields of a capture::RefPush that a test row sets. Times are in seconds.
struct PushSpec {
    QString before = "a";
    QString after = "b";
    int startTime = 10;
    int exitTime = startTime + 1;
    QString ref = "refs/heads/main";
    QString url = "host/shop";
    QString process = QString::number(startTime);
    capture::Progress progress = capture::Progress::Finished;
    std::optional<bool> accepted;
    bool gitFailed = false;
    bool movedTrackingRef = false;
    QString remoteOid; ///< What `git ls-remote` reported afterwards; empty if it failed.
    bool hasSiblings = false;
    bool usesRemoteName = true;
    bool isProcessed = false;
    capture::Verdict verdict = capture::Verdict::Wait;
    std::set<int64_t> writtenEntryKeys;
};

inline QList<capture::RefPush> createPushes(const QList<PushSpec>& specs)
{
    QList<capture::RefPush> pushes;
    for (const PushSpec& spec : specs) {
        pushes << capture::RefPush{
            .key = spec.process + spec.url,
            .process = spec.process,
            .change = {spec.ref, spec.before, spec.after, spec.startTime * oneSecond},
            .remote = {"origin", spec.url},
            .urlIdentity = spec.url,
            .byName = spec.usesRemoteName,
            .progress = spec.progress,
            .started = spec.startTime * spool::second,
            .exitTime = spec.exitTime * oneSecond,
            .observed = spec.exitTime * spool::second,
            .accepted = spec.accepted,
            .gitFailed = spec.gitFailed,
            .tracked = spec.movedTrackingRef,
            .hasSiblings = spec.hasSiblings,
            .held = spec.remoteOid,
            .outcome = std::make_shared<spool::Record::Outcome>(
                spool::Record::Outcome{.wrote = spec.writtenEntryKeys}),
            .judged = spec.isProcessed,
            .verdict = spec.verdict};
    }
    return pushes;
}

inline QString formatVerdict(capture::Verdict verdict)
{
    return std::array{"wait", "none", "undecided", "inferred", "confirmed"}.at(size_t(verdict));
}

} // namespace githook::test

#pragma once

#include "capture/pass.h"
#include "capture/timeline.h"

namespace githook::capture
{

/// What a pass has read from one clone.
struct CloneScan {
    Clone clone;
    Evidence evidence;
    std::shared_ptr<Opened> opened;
    QList<Log> logs;
    QList<RefPush> pushes; ///< Oldest first, without verdicts.
    Timeline timeline;     ///< Empty until buildTimeline() gives it.
};

/// Returns std::nullopt while git is changing the clone's reflogs.
std::optional<CloneScan> scanClone(const Pass& pass, const CloneInput& input);

/// Joins `scan.pushes`, which have their verdicts, with the clone's reflogs. `unfinishedPushes` are
/// those of all the repository's clones.
Timeline buildTimeline(const Pass& pass, const CloneScan& scan,
                       const QList<RefPush>& unfinishedPushes);

} // namespace githook::capture

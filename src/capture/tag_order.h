#pragma once

#include "capture/ref_push.h"

namespace githook::capture
{

/// What dates a tag. Git's own dates have whole seconds, so each field breaks the ties of the one
/// before it.
struct TagAge {
    qint64 creatorDate = 0; ///< The tagger's date; for a lightweight tag, the commit's.
    qint64 commitDate = 0;
    int depthInSecond = 0; ///< The number of the commit's first-parent ancestors of the same date.
    spool::Nanos reflogTime = 0;
    QString name;
};

bool isOlderTag(const TagAge& first, const TagAge& second);

/// Reorders the tags of each git command among `pushes`, oldest first. Git itself pushes them by
/// name, which puts v1.10 before v1.9.
void sortTagsByAge(QList<RefPush>& pushes, const git::Repository& repository);

} // namespace githook::capture

#pragma once

#include "capture/spool_reader.h"
#include "envelope/describer.h"

#include <memory>

namespace githook::capture
{

enum class Verdict { Wait, None, Undecided, Inferred, Confirmed };

/// What is known of one attempt to move one ref at one URL.
struct RefPush {
    QString key;     ///< The same from the recorder and from a report; empty for neither.
    QString process; ///< The same for all that one git command pushed.
    RefChange
        change; ///< Its time is `started`, or that of the reflog entry if there is no other trace.
    Destination remote;
    QString urlIdentity; ///< Profile::getUrlIdentity().
    bool byName = false; ///< Whether git knew the remote by name, and so keeps its tracking refs.

    Progress progress = Progress::Finished;
    bool isRecorded = false; ///< Whether `started` is the time of the pre-push hook.
    spool::Nanos started = 0;
    Millis exitTime = 0;
    spool::Nanos observed = 0; ///< Its evidence is no later than this; 0 when there is no saying.

    std::optional<bool> accepted; ///< Git's own word.
    bool gitFailed = false;       ///< For this ref or for another.
    bool tracked = false;         ///< It moved the tracking ref.
    bool hasSiblings = false;     ///< The same command pushed to other URLs.
    QString held;                 ///< What the remote held afterwards, if it was asked.
    std::shared_ptr<const spool::Record::Outcome> outcome;

    bool judged = false; ///< In an earlier pass.
    Verdict verdict = Verdict::Wait;
};

/// One clone's part of the spool.
struct Evidence {
    QList<Spooled<spool::Record>> records;
    QList<Spooled<Report>> reports;

    bool isFinished() const;

    /// Deletes its files.
    void discard() const;
};

/// Every push in the evidence once, oldest first. A ref that a report calls up to date is among
/// them, with no `after`.
QList<RefPush> collectPushes(const Evidence& evidence, const Profile& profile,
                             const git::Repository* repository);

} // namespace githook::capture

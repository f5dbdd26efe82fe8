#pragma once

#include "capture/ref_push.h"
#include "capture/reflogs.h"

#include <QSet>

/// Joins the two accounts of what git did, the spool and the reflogs, so that each thing is in the
/// result once. Pure functions of values.
namespace githook::capture
{

/// A push, a reflog entry, or a push with the entry that it wrote.
struct Occurrence {
    spool::Nanos order = 0;
    std::optional<RefPush> push;
    std::optional<Entry> entry;

    /// Whether it is to be stored now.
    bool isDue() const { return !push || (!push->judged && push->verdict != Verdict::Wait); }
};

/// The fresh entries of one tracking ref.
struct Tracking {
    const Log* log = nullptr;
    Destination remote; ///< Nameless when the ref follows no remote any longer.
    QString ref;        ///< The remote's.

    /// Whether a push whose record or report is incomplete may have written any of them.
    bool hasPendingPush = false;

    /// The keys of entries that git wrote for this ref while pushing only others.
    QSet<qint64> byproducts;
};

struct Timeline {
    QList<Occurrence> occurrences; ///< Oldest first.
    QSet<QString> heldLogs;        ///< Those with entries that must wait.
};

/// `pushes` have their verdicts. `local` are the logs of branches and tags.
Timeline arrange(QList<RefPush> pushes, const QList<Tracking>& trackings,
                 const QList<const Log*>& local);

} // namespace githook::capture

#include "capture/verdict.h"

#include "model/event.h"

#include <QSet>

#include <algorithm>
#include <ranges>
#include <span>

namespace githook::capture
{
namespace
{

using Pushes = std::span<RefPush* const>;

// How long a push waits for an earlier one that may never finish.
constexpr spool::Nanos ambiguityTimeout = 60 * spool::second;

bool startedWhileObserved(const RefPush& earlier, const RefPush& later)
{
    return later.started <= earlier.observed;
}

/// Every push begins by asking the remote where the ref stands.
Verdict byValue(const RefPush& push, const QString& value)
{
    if (value == push.change.after)
        return Verdict::Inferred;
    // A review server takes a push to refs/for/* and makes no such ref.
    const bool leavesNoRef = push.change.ref.startsWith(u"refs/for/") && !push.gitFailed;
    return value == push.change.before && !leavesNoRef ? Verdict::None : Verdict::Undecided;
}

Verdict byEvidence(const RefPush& push, Pushes earlier, Pushes later)
{
    // Of two that race to make the same change, the remote takes one.
    if (!earlier.empty() && earlier.back()->accepted == true &&
        earlier.back()->change.before == push.change.before &&
        earlier.back()->change.after == push.change.after &&
        earlier.back()->exitTime > push.started / spool::millisecond &&
        !push.change.ref.startsWith(u"refs/for/"))
        return Verdict::None;
    const auto overlapping = std::ranges::find_if_not(
        later, [&](const RefPush* other) { return startedWhileObserved(push, *other); });
    const bool couldBeAnothers = std::any_of(later.begin(), overlapping, [&](const RefPush* other) {
        return other->change.after == push.change.after && other->accepted != false;
    });
    const Verdict byNext =
        later.empty() ? Verdict::Undecided : byValue(push, later[0]->change.before);
    if (couldBeAnothers)
        return byNext;
    if (push.tracked)
        return Verdict::Confirmed;
    const Verdict byRemote = byValue(push, push.held);
    // The remote's answer may already reflect the next push.
    if (byRemote == Verdict::Undecided ||
        (overlapping != later.begin() && byNext == Verdict::Inferred))
        return byNext;
    return byRemote;
}

/// Whether `push` must not be stored before `earlier`, which has no verdict yet.
bool isDeferredBy(const RefPush& push, const RefPush& earlier, spool::Nanos now)
{
    if (earlier.progress != Progress::Running || earlier.change.after == push.change.before)
        return true;
    // If the ref was updated, either the running push was accepted and a third followed it, or it
    // hangs and can only fail. If it was not, the running push can only be accepted later.
    return earlier.change.before != push.change.before && now - push.started < ambiguityTimeout;
}

void judgeRef(Pushes pushes, spool::Nanos now)
{
    std::vector<const RefPush*> waiting;
    for (size_t i = 0; i < pushes.size(); ++i) {
        RefPush& push = *pushes[i];
        const bool follows =
            std::ranges::any_of(waiting | std::views::reverse, [&](const RefPush* earlier) {
                return isDeferredBy(push, *earlier, now);
            });
        if (push.progress != Progress::Finished || (follows && !push.judged)) {
            push.verdict = Verdict::Wait;
            if (!push.judged)
                waiting.push_back(&push);
        } else if (push.accepted) {
            push.verdict = *push.accepted ? Verdict::Confirmed : Verdict::None;
        } else {
            push.verdict = byEvidence(push, pushes.first(i), pushes.subspan(i + 1));
        }
    }
}

/// All tags share one order, so each waits for the earlier tag pushes, whatever their refs.
void holdTagsBehindEarlierTags(Pushes pushes, spool::Nanos now)
{
    bool hasWaitingTag = false;
    for (RefPush* push : pushes) {
        if (push->judged || push->change.after.isEmpty() || !isTagRef(push->change.ref))
            continue;
        if (hasWaitingTag && now - push->started < ambiguityTimeout)
            push->verdict = Verdict::Wait;
        hasWaitingTag |= push->verdict == Verdict::Wait;
    }
}

} // namespace

void judge(Pushes pushes, spool::Nanos now)
{
    // All of a command's URLs share one tracking entry, and so are settled together.
    QSet<QString> unfinished;
    for (const RefPush* push : pushes) {
        if (push->progress != Progress::Finished && push->hasSiblings)
            unfinished.insert(push->process);
    }
    QHash<std::pair<QString, QString>, std::vector<RefPush*>> byRef;
    for (RefPush* push : pushes) {
        if (push->progress == Progress::Finished && unfinished.contains(push->process))
            push->progress = Progress::Finishing;
        if (push->change.after.isEmpty())
            push->verdict = Verdict::None;
        else
            byRef[{push->urlIdentity, push->change.ref}].push_back(push);
    }
    for (const auto& ofOneRef : std::as_const(byRef))
        judgeRef(ofOneRef, now);
    holdTagsBehindEarlierTags(pushes, now);
}

} // namespace githook::capture

#include "receiver/order.h"

#include <algorithm>
#include <vector>

namespace githook::receiver
{
namespace
{

// Each of two senders may differ from the receiver by the signature's tolerance.
constexpr Millis maxClockDifference = 10 * oneMinute;

bool hasComparableSequence(const PushFacts& first, const PushFacts& second)
{
    return first.sequence && second.sequence && !first.installation.isEmpty() &&
           first.installation == second.installation;
}

/// Whether the two pushes alone show that `first` was earlier.
bool isKnownEarlier(const PushFacts& first, const PushFacts& second)
{
    if (hasComparableSequence(first, second))
        return first.sequence < second.sequence;
    if (first.startIndex && second.startIndex)
        return first.startIndex < second.startIndex;
    // A push that has not started may return the branch to a commit that an earlier push built on.
    const bool mayRepeatCommit =
        !first.startIndex && (first.isForced || first.time - second.time > maxClockDifference);
    if (first.isDeliberate || second.isDeliberate || mayRepeatCommit)
        return false;
    return !first.after.isEmpty() && first.after != second.after &&
           (first.after == second.before || second.commits.contains(first.after));
}

bool hasChain(const PushFacts& from, const PushFacts& to, std::span<const PushFacts> others)
{
    std::vector<bool> isVisited(others.size());
    for (std::vector pending{&from}; !pending.empty();) {
        const PushFacts& current = *pending.back();
        pending.pop_back();
        if (isKnownEarlier(current, to))
            return true;
        for (size_t i = 0; i < others.size(); ++i) {
            if (!isVisited[i] && isKnownEarlier(current, others[i])) {
                isVisited[i] = true;
                pending.push_back(&others[i]);
            }
        }
    }
    return false;
}

} // namespace

Comparison compareWithNewest(const PushFacts& candidate, const PushFacts& newest,
                             std::span<const PushFacts> others)
{
    if (hasComparableSequence(candidate, newest))
        return {candidate.sequence >= newest.sequence, OrderBasis::Sequence};
    if (std::ranges::any_of(others, [&](const PushFacts& other) {
            return other.startIndex && hasComparableSequence(candidate, other) &&
                   isKnownEarlier(candidate, other);
        }))
        return {false, OrderBasis::Sequence};
    if (!candidate.isDeliberate) {
        const bool followsNewest = hasChain(newest, candidate, others);
        // `newest` may build on another push of the same commit.
        const bool repeatsCommit = std::ranges::any_of(others, [&](const PushFacts& other) {
            return !other.isDeliberate && other.after == candidate.after;
        });
        if (followsNewest != hasChain(candidate, newest, others) &&
            (followsNewest || !repeatsCommit))
            return {followsNewest, OrderBasis::History};
    }
    return {candidate.time >= newest.time, OrderBasis::Clock};
}

bool shouldRestore(const PushFacts& superseded, const PushFacts& started,
                   std::span<const PushFacts> others)
{
    const auto [isNewer, basis] = compareWithNewest(superseded, started, others);
    // A push that followed the same commit long ago must not undo a rollback to that commit.
    const bool isPlausible =
        !started.isForced && started.time - superseded.time <= maxClockDifference;
    return isNewer && basis == OrderBasis::History && isPlausible;
}

} // namespace githook::receiver

#pragma once

#include "base/clock.h"

#include <QStringList>

#include <span>

/// The order of the pushes of one branch of one remote. Pure functions.
namespace githook::receiver
{

/// What orders one push.
struct PushFacts {
    QString eventId;
    QString installation;
    std::optional<qint64> sequence;
    Millis time = 0; ///< By the receiver's clock, if the sender's offset is known.
    QString before;
    QString after;       ///< Empty for a deletion.
    QStringList commits; ///< The listed commits of before..after.
    bool isForced = false;
    bool isDeliberate = false; ///< Sent manually, so `before` and `after` do not order it.

    /// Set once its job has started; a later start has a higher index.
    std::optional<qint64> startIndex;
};

enum class OrderBasis { Sequence, History, Clock };

struct Comparison {
    bool isNewer = true;
    OrderBasis basis = OrderBasis::Sequence;

    bool operator==(const Comparison&) const = default;
};

/// Compares `candidate` with `newest`, the push that started last. `others` are the branch's other
/// known pushes, which can link the two. The first of these that applies decides:
///
/// 1. Sequence: a started push from the candidate's installation has a higher sequence, or
///    `newest` is from that installation.
/// 2. History: a chain of pushes leads from one to the other, and none leads back.
/// 3. Clock.
Comparison compareWithNewest(const PushFacts& candidate, const PushFacts& newest,
                             std::span<const PushFacts> others);

/// Whether `superseded`, which only the clocks made older, must run after all because `started`
/// has supplied the missing link in the history.
bool shouldRestore(const PushFacts& superseded, const PushFacts& started,
                   std::span<const PushFacts> others);

} // namespace githook::receiver

#pragma once

#include "base/clock.h"

#include <span>

class QJsonObject;

/// The sender's rules of order. Pure functions.
namespace githook::queue
{

/// The hybrid clock: microseconds since the epoch, or `previous` + 1 if that is higher. A time that
/// a JSON number cannot hold exactly is ignored.
qint64 getNextSequence(qint64 previous, Millis now);

/// The name of the ordered partition of an endpoint's deliveries that an event belongs to. Each ref
/// of a repository has one, except that all its tags share one. A ping has one of its own.
QString getPartitionName(const QJsonObject& envelope);

/// One push of a branch to a remote.
struct PushPosition {
    QString before;
    QString after;
    Millis time = 0;         ///< Its `occurred_at`.
    bool isRecorded = false; ///< Whether `time` is that of its pre-push hook.
    bool isForced = false;
};

/// How many of `stored`, the branch's recent pushes from the newest, happened after `push`. More
/// than 0 makes it a late push: a slow remote or a full disk delayed its evidence.
int countNewerPushes(const PushPosition& push, std::span<const PushPosition> stored, Millis now);

} // namespace githook::queue

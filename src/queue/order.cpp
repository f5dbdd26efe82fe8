#include "queue/order.h"

#include "model/event.h"

#include <QJsonObject>

#include <algorithm>

namespace githook::queue
{

qint64 getNextSequence(qint64 previous, Millis now)
{
    // Leaves a range of 10^12 increments below 2^53.
    constexpr Millis maxTime = (qint64(1) << 53) / 1000 - 1'000'000'000;
    return std::max(previous + 1, now < maxTime ? now * 1000 : 0);
}

QString getPartitionName(const QJsonObject& envelope)
{
    const QString ref = envelope[u"data"][u"ref"].toString();
    if (ref.isEmpty())
        return envelope[u"event_id"].toString();
    return envelope[u"source"][u"repository_id"].toString() + ' ' +
           (isTagRef(ref) ? tagRefPrefix : ref);
}

int countNewerPushes(const PushPosition& push, std::span<const PushPosition> stored, Millis now)
{
    // An unrecorded push is dated by git's exit, which a slow remote delays. A reflog's time is
    // truncated to a second.
    const Millis maxDelay = push.isRecorded ? oneSecond : 10 * oneMinute;
    size_t newerCount = 0;
    for (size_t i = 0; i < stored.size(); ++i) {
        const PushPosition& other = stored[i];
        if (push.before == other.after || push.time - other.time > maxDelay)
            break;
        if (push.isRecorded && other.isRecorded) {
            const bool wasClockSetBack = now < other.time;
            // Of two pushes from one commit, the first to start is not always the one accepted
            // first.
            if (push.time >= other.time || wasClockSetBack || push.before == other.before)
                break;
            newerCount = i + 1;
        } else if (!push.isForced && push.after == other.before && push.after != noObject) {
            const bool hasPredecessor =
                i + 1 < stored.size() && stored[i + 1].after == other.before;
            if (!hasPredecessor)
                newerCount = i + 1;
        }
    }
    return int(newerCount);
}

} // namespace githook::queue

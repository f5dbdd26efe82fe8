#pragma once

#include "receiver/event.h"
#include "receiver/store/queues.h"

namespace githook::receiver
{

/// The recent started and superseded pushes of one Event::pushTarget(). To change it, hold the
/// claim on the branch's lane.
class PushHistory
{
public:
    struct NewerPush {
        QString eventId;
        OrderBasis basis;
    };

    PushHistory(Database& database, QueueId queue, qint64 target);

    /// Whether only pushes from the installation of `push` have a bearing on its order.
    bool isOrderedBySequence(const PushFacts& push) const;

    /// Adds a push that waits in the inbox as a possible link. It is not stored.
    void addWaitingPush(const PushFacts& push);

    /// The push that started last, if it is newer than `push`.
    std::optional<NewerPush> findNewerPush(const PushFacts& push) const;

    /// A waiting push that will run, and is newer than `push`.
    std::optional<NewerPush> findNewerWaitingPush(PushFacts push) const;

    /// Makes `push` the newest. Returns the ids of superseded pushes that it shows to be newer.
    QStringList recordStart(PushFacts push);

    void recordSuperseded(const PushFacts& push, OrderBasis basis);

private:
    /// The stored values must not change.
    enum class Status { Started = 0, Superseded = 1, SupersededByClock = 2 };

    void storePush(const PushFacts& push, Status status);
    const PushFacts* findNewest() const;

    /// The known pushes other than these two.
    QList<PushFacts> getOtherPushes(const PushFacts& first, const PushFacts& second) const;

    Database& m_database;
    const QueueId m_queue;
    const qint64 m_target;
    QList<PushFacts> m_stored; ///< Oldest record first.
    QList<PushFacts> m_supersededByClock;
    QList<PushFacts> m_waiting;
};

} // namespace githook::receiver

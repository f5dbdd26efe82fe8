#include "receiver/pruner.h"

#include "receiver/store/inbox.h"

#include <algorithm>

namespace githook::receiver
{

Pruner::Pruner(Store& store, QueueId queue, Millis keepDuration, LiveLog& log)
    : m_store(store), m_queue(queue), m_keepDuration(keepDuration), m_log(log)
{
    m_timer.setSingleShot(true);
    m_timer.callOnTimeout([this] { pruneBatch(); });
    m_timer.start(0);
}

void Pruner::pruneBatch()
{
    constexpr int batchSize = 200;
    constexpr Millis minInterval = 100;
    int prunedCount = 0;
    try {
        prunedCount = m_store.with([this](Database& database) {
            return pruneEvents(database, m_queue, systemTime() - m_keepDuration, batchSize);
        });
        m_lastError.clear();
    } catch (const std::exception& error) {
        if (std::exchange(m_lastError, error.what()) != error.what())
            m_log.write({"stalled", terminal::Style::Bad}, "--keep will try again: " + m_lastError);
    }
    m_timer.start(
        prunedCount == batchSize ? 0 : int(std::clamp(m_keepDuration / 2, minInterval, oneMinute)));
}

} // namespace githook::receiver

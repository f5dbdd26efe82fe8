#pragma once

#include "receiver/live_log.h"
#include "receiver/store/queues.h"
#include "receiver/store/store.h"

#include <QTimer>

namespace githook::receiver
{

/// Deletes the body and output of a queue's finished events once they are `keepDuration` old. It
/// runs in batches from the event loop.
class Pruner
{
public:
    Pruner(Store& store, QueueId queue, Millis keepDuration, LiveLog& log);

private:
    void pruneBatch();

    Store& m_store;
    const QueueId m_queue;
    const Millis m_keepDuration;
    LiveLog& m_log;
    QString m_lastError;
    QTimer m_timer;
};

} // namespace githook::receiver

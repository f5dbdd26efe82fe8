#pragma once

#include "base/redactor.h"
#include "http/client.h"
#include "receiver/admission.h"
#include "receiver/clock_offsets.h"
#include "receiver/live_log.h"
#include "receiver/metrics.h"
#include "receiver/store/queues.h"
#include "receiver/store/store.h"

#include <QTimer>

namespace githook::receiver
{

struct PollSettings {
    QUrl url;
    QByteArray token;
    QString caFile;
    Millis interval = 2 * oneSecond;
    Millis maxInterval = oneMinute;
};

/// Reads a feed into the inbox, from the event loop. The cursor is stored with the events that it
/// passes, so a crash can neither skip one nor acknowledge it to the feed too early.
class Poller
{
public:
    Poller(PollSettings settings, Trust trust, Store& store, QueueId queue, LiveLog& log,
           Metrics& metrics, std::function<void()> onNews, Clock clock = systemTime);

private:
    void poll();

    /// Returns the wait before the next poll.
    Millis handleResponse(const http::Response& response, const QString& cursor);

    /// Whether the page moved the cursor.
    bool takePage(const Headers& headers, const QByteArray& body, const QString& cursor);

    Millis failed(const QString& problem);
    Millis slowDown();

    const PollSettings m_settings;
    const Trust m_trust;
    Store& m_store;
    const QueueId m_queue;
    LiveLog& m_log;
    Metrics& m_metrics;
    const std::function<void()> m_onNews;
    const Clock m_clock;

    const QString m_name; ///< The URL without secrets, in the log and as the cursor's key.
    std::pair<QString, QByteArray> m_etag; ///< A cursor, and the tag of its empty page.
    ClockOffsets m_clockOffsets;
    int m_quietPolls = 0;
    QString m_problem;
    Redactor m_redactor;
    http::Client m_client;
    QTimer m_timer;
};

} // namespace githook::receiver

#pragma once

#include "config/source.h"
#include "delivery/pace.h"
#include "delivery/targets.h"
#include "http/client.h"
#include "model/delivery.h"
#include "queue/store.h"

#include <QTimer>

namespace githook
{

/// Sends what is due. Each round is one transaction, which records the replies that have come and
/// claims what may go next.
class Dispatcher
{
public:
    Dispatcher(queue::Store& store, SettingsSource& settings, Targets& targets, Clock clock);

    /// Looks at the queue and the settings again, soon.
    void wake();

    /// The same for endpoints with something new, which are worth a probe at once.
    void wake(const QStringList& endpoints);

    /// Tries at once all that is retrying, at one endpoint or, with no name, at all.
    /// Only a receiver's Retry-After still holds.
    void retryNow(const QString& endpoint = {});

    /// Why nothing gets through to this endpoint; empty when nothing is known to be wrong.
    QString problemOf(const QString& endpoint) const;

    /// Whether the endpoint's deliveries wait for a secret's command that is running.
    bool awaitsCommand(const QString& endpoint) const;

    /// No attempt at this endpoint starts before then.
    Millis opensAt(const QString& endpoint) const;

    /// Why the queue cannot be worked; empty when it can.
    QString problem() const { return m_problem; }

    /// Starts nothing more, and calls back once the attempts under way are recorded.
    void drain(std::function<void()> done);

    /// After each round that changed something.
    std::function<void()> onChange;

private:
    /// A target with its connections. It is replaced when the target's settings or files change.
    struct Sender {
        Targets::Pointer target;
        http::Client client{target->clientOptions};
    };
    struct Channel {
        Endpoint endpoint;
        std::shared_ptr<Sender> sender;
        Pace pace;
        int inFlight = 0;
        Millis lastUsed = 0;
        Millis lastRefused = 0;
        QMap<QString, QStringList> reading; ///< The keys whose target is being read.
        int readFailures = 0;
        Millis readAt = 0;
        bool retryNow = false;
        QString problem;
    };
    struct Finished {
        Delivery delivery;
        AttemptResult result;
    };

    void round();
    void record(Database& database, Millis now);
    void follow(Database& database, Millis now);
    QList<Delivery> claim(Database& database, Channel& channel, Millis now);
    bool prepare(Channel& channel, Millis now);
    void start(Channel& channel, const Delivery& delivery);
    void finish(Channel& channel, Finished finished);
    void wakeAt(Millis time);

    queue::Store& m_store;
    SettingsSource& m_settings;
    Targets& m_targets;
    Clock m_clock;
    std::shared_ptr<const Settings> m_current;
    std::map<QString, Channel> m_channels;
    QList<Finished> m_finished;
    QHash<qint64, std::shared_ptr<Sender>> m_sending; ///< By the delivery's row.
    QTimer m_timer;
    std::optional<Millis> m_next;
    Millis m_lastRound = 0;
    bool m_isConfigMissing = false;
    bool m_recovered = false;
    int m_openCount = 0; ///< The store's, in the last round.
    bool m_changed = false;
    QString m_problem;
    std::function<void()> m_drained;
};

} // namespace githook

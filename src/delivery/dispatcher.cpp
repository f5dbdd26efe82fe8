#include "delivery/dispatcher.h"

#include "base/backoff.h"
#include "base/json.h"
#include "base/log.h"
#include "delivery/outcome.h"
#include "queue/lanes.h"
#include "queue/outbox.h"

namespace githook
{
namespace
{

constexpr int maxConcurrentRequests = 6;
constexpr Millis storageRetry = oneSecond;
constexpr Millis missingConfigRetry = oneSecond;
constexpr Millis connectionLinger = 5 * oneSecond;

// A timer does not run while the machine sleeps, nor follow the clock when that is set.
constexpr Millis longestSleep = oneMinute;

} // namespace

Dispatcher::Dispatcher(queue::Store& store, SettingsSource& settings, Targets& targets, Clock clock)
    : m_store(store), m_settings(settings), m_targets(targets), m_clock(std::move(clock))
{
    m_timer.setSingleShot(true);
    m_timer.setTimerType(Qt::PreciseTimer);
    m_timer.callOnTimeout([this] { round(); });
    wake();
}

void Dispatcher::wake()
{
    if (!m_timer.isActive() || m_timer.interval() != 0)
        m_timer.start(0);
}

void Dispatcher::wake(const QStringList& endpoints)
{
    for (const QString& name : endpoints) {
        m_channels[name].pace.probeNow();
        m_channels[name].readAt = 0;
    }
    wake();
}

void Dispatcher::retryNow(const QString& endpoint)
{
    for (auto& [name, channel] : m_channels)
        channel.retryNow |= endpoint.isEmpty() || name == endpoint;
    wake();
}

QString Dispatcher::problemOf(const QString& endpoint) const
{
    return m_channels.contains(endpoint) ? m_channels.at(endpoint).problem : QString();
}

bool Dispatcher::awaitsCommand(const QString& endpoint) const
{
    const auto found = m_channels.find(endpoint);
    return found != m_channels.end() && !found->second.reading.isEmpty() &&
           runsCommand(found->second.endpoint);
}

Millis Dispatcher::opensAt(const QString& endpoint) const
{
    if (!m_channels.contains(endpoint))
        return 0;
    const Channel& channel = m_channels.at(endpoint);
    return std::max(channel.readAt, channel.pace.opensAt(channel.endpoint.rate));
}

void Dispatcher::drain(std::function<void()> done)
{
    m_drained = std::move(done);
    wake();
}

void Dispatcher::round()
{
    const Millis now = m_clock();
    m_next.reset();
    QList<Delivery> claimed;
    try {
        m_store.closeIfReplaced();
        Database& database = m_store.database();
        // A reopened file may be a backup with claims of its own.
        if (std::exchange(m_openCount, m_store.getOpenCount()) != m_store.getOpenCount())
            m_recovered = false;
        database.transaction([&] {
            record(database, now);
            follow(database, now);
            for (auto& [name, channel] : m_channels)
                claimed << claim(database, channel, now);
        });
        m_changed |= !m_finished.isEmpty() || !claimed.isEmpty() || !m_problem.isEmpty();
        m_finished.clear();
        m_problem.clear();
    } catch (const std::exception& error) {
        // The replies are kept, and recorded once the queue can be written again.
        claimed.clear();
        m_store.close();
        if (std::exchange(m_problem, error.what()) != error.what()) {
            logLine(m_problem);
            m_changed = true;
        }
        wakeAt(now + storageRetry);
    }
    if (m_next)
        m_timer.start(int(std::clamp<Millis>(*m_next - m_clock(), 1, longestSleep)));
    for (const Delivery& delivery : std::as_const(claimed))
        start(m_channels[delivery.endpoint], delivery);
    if (std::exchange(m_changed, false) && onChange)
        onChange();
    if (m_drained && m_sending.isEmpty())
        m_drained();
}

void Dispatcher::record(Database& database, Millis now)
{
    for (const auto& [delivery, result] : std::as_const(m_finished)) {
        queue::finish(database, delivery, result, now);
        const QString& name = delivery.endpoint;
        if (result.hold > 0 &&
            now + result.hold > queue::endpointState(database, name, now).heldUntil)
            queue::hold(database, name, now, result.hold);
        if (result.gone)
            queue::setPause(database, name, "the receiver answered 410 Gone");
    }
    if (!m_recovered && m_sending.isEmpty()) {
        queue::recover(database, now);
        m_recovered = true;
    }
}

/// Takes in changes to the settings and the clock.
void Dispatcher::follow(Database& database, Millis now)
{
    const SettingsSource::Snapshot snapshot = m_settings.current();
    m_changed |= std::exchange(m_isConfigMissing, snapshot.isMissing) != snapshot.isMissing;
    if (const auto& settings = snapshot.settings; settings && settings != m_current) {
        m_current = settings;
        for (const Endpoint& endpoint : settings->endpoints) {
            Channel& channel = m_channels[endpoint.name];
            if (channel.endpoint == endpoint)
                continue;
            // What one URL asked for does not bind another.
            if (!channel.endpoint.name.isEmpty() &&
                channel.endpoint.value("url") != endpoint.value("url"))
                queue::hold(database, endpoint.name, now, 0);
            channel.endpoint = endpoint;
            channel.retryNow = true;
            channel.problem.clear();
        }
    }
    const bool setBack = now < std::exchange(m_lastRound, now);
    if (setBack)
        queue::dropFutureHolds(database, now);
    for (auto& [name, channel] : m_channels) {
        if (!std::exchange(channel.retryNow, false) && !setBack)
            continue;
        channel.pace.rewind(channel.endpoint.rate, now);
        channel.readAt = 0;
        channel.lastUsed = std::min(channel.lastUsed, now);
        queue::wakeLanes(database, name, now);
        m_changed = true;
    }
}

QList<Delivery> Dispatcher::claim(Database& database, Channel& channel, Millis now)
{
    const Endpoint& endpoint = channel.endpoint;
    if (channel.inFlight == 0 && now >= channel.lastUsed + connectionLinger)
        channel.sender.reset();
    else if (channel.inFlight == 0)
        wakeAt(channel.lastUsed + connectionLinger);
    if (m_drained || !m_recovered || !m_current || !m_current->find(endpoint.name) ||
        endpoint.isFeed())
        return {};
    const auto due = queue::nextDue(database, endpoint.name);
    if (!due)
        return {};
    const queue::EndpointState state = queue::endpointState(database, endpoint.name, now);
    if (!state.pauseReason.isEmpty())
        return {};
    if (m_isConfigMissing) {
        // Its directory may have been deleted too, which ends the watch on it.
        wakeAt(now + missingConfigRetry);
        return {};
    }
    if (const Millis opens = std::max({*due, state.heldUntil, opensAt(endpoint.name)});
        opens > now) {
        wakeAt(opens);
        return {};
    }
    const int allowed =
        channel.pace.allowance(endpoint.rate, channel.inFlight, maxConcurrentRequests, now);
    if (allowed == 0 || !prepare(channel, now))
        return {};
    QList<Delivery> claimed = queue::claim(database, endpoint.name, allowed, now);
    for (qsizetype i = 0; i < claimed.size(); ++i)
        channel.pace.started(endpoint.rate, now);
    const auto next = queue::nextDue(database, endpoint.name);
    if (const Millis opens = std::max(next.value_or(0), opensAt(endpoint.name));
        next && opens > now)
        wakeAt(opens);
    return claimed;
}

/// Whether the channel has a sender with the endpoint's present secrets.
bool Dispatcher::prepare(Channel& channel, Millis now)
{
    if (const Targets::Pointer target = m_targets.ready(channel.endpoint)) {
        if (!channel.sender || channel.sender->target != target)
            channel.sender = std::make_shared<Sender>(target);
        channel.lastUsed = now;
        return true;
    }
    // A command that hangs must not hold up the settings that replace it.
    if (channel.reading == channel.endpoint.keys)
        return false;
    channel.reading = channel.endpoint.keys;
    m_targets.read(channel.endpoint, [this, &channel, keys = channel.reading](
                                         const Targets::Pointer& target, const QString& problem) {
        if (channel.reading != keys)
            return;
        channel.reading.clear();
        if (target && std::exchange(channel.readFailures, 0) > 0)
            channel.problem.clear();
        if (!target) {
            const Millis base = std::max(channel.endpoint.retry.base,
                                         runsCommand(channel.endpoint) ? oneSecond : 0);
            channel.readAt = m_clock() + backoff(++channel.readFailures, base, oneMinute, jitter());
            if (std::exchange(channel.problem, problem) != problem)
                logLine("endpoint=" + channel.endpoint.name + ' ' + problem);
            m_changed = true;
        }
        wake();
    });
    return false;
}

void Dispatcher::start(Channel& channel, const Delivery& delivery)
{
    ++channel.inFlight;
    const std::shared_ptr<Sender> sender = channel.sender;
    m_sending.insert(delivery.row, sender);
    const auto done = [this, &channel, delivery, target = sender->target](
                          const http::Request& request, const http::Response& response) {
        AttemptResult result = evaluateResponse(*target, delivery, response, channel.pace.probes(),
                                                m_clock(), jitter());
        result.record = toJson(describeAttempt(*target, delivery, request, response, result));
        // The settings were corrected meanwhile, and one URL's word does not bind another.
        if (target->endpoint.value("url") != channel.endpoint.value("url")) {
            result.hold = 0;
            result.gone = false;
        }
        channel.retryNow |= target->endpoint != channel.endpoint;
        finish(channel, {delivery, result});
    };
    try {
        const http::Request request = buildRequest(*sender->target, delivery, m_clock());
        sender->client.send(request, std::bind_front(done, request));
    } catch (const std::exception& error) {
        done({}, {.failure = http::Failure{http::FailureKind::Request, error.what()}});
    }
}

void Dispatcher::finish(Channel& channel, Finished finished)
{
    const AttemptResult& result = finished.result;
    const Delivery& delivery = finished.delivery;
    --channel.inFlight;
    channel.lastUsed = m_clock();
    const bool wasUnreachable = channel.pace.probes() > 0;
    channel.pace.finished(result, channel.lastUsed);
    channel.retryNow |= wasUnreachable && channel.pace.probes() == 0;
    channel.problem = channel.pace.probes() > 0 ? "cannot be reached: " + result.error : QString();
    // The secret may have changed behind its command, but a backlog must not ask each time.
    if ((result.status == 401 || result.status == 403) &&
        qAbs(channel.lastUsed - channel.lastRefused) > oneMinute) {
        channel.lastRefused = channel.lastUsed;
        m_targets.forget(delivery.endpoint);
    }
    logLine("event_id=" + delivery.eventId + " endpoint=" + delivery.endpoint + " attempt=" +
            QString::number(delivery.attempt) + ' ' + nameOf(result.outcome) + ' ' + result.error);
    m_sending.remove(delivery.row);
    m_finished << std::move(finished);
    wake();
}

void Dispatcher::wakeAt(Millis time)
{
    m_next = std::min(time, m_next.value_or(time));
}

} // namespace githook

#include "receiver/poller.h"

#include "base/backoff.h"
#include "base/error.h"
#include "base/json.h"
#include "base/url_secrets.h"
#include "http/dates.h"
#include "receiver/store/inbox.h"

#include <QUrlQuery>

namespace githook::receiver
{
namespace
{

using terminal::Style;

constexpr Millis pollTimeout = 30 * oneSecond;
constexpr qint64 maxPageBytes = 2 * maxBodyBytes;

http::ClientOptions createClientOptions(const PollSettings& settings)
{
    http::ClientOptions options{pollTimeout, maxPageBytes, http::selectProxy(settings.url)};
    if (!settings.caFile.isEmpty())
        options.tls.caCertificates = http::readCertificateFile(settings.caFile);
    return options;
}

/// Throws unless every event is fit to store: passing one by would tell the feed that it arrived.
QList<Arrival> arrivalsIn(const QJsonObject& page, const Proof& proof)
{
    if (!page["events"].isArray())
        throw Error("the reply lists no events; is that a feed's URL?");
    QList<Arrival> arrivals;
    for (const auto& item : page["events"].toArray()) {
        const Event event{toJson(item.toObject()), item.toObject()};
        if (const auto refusal = checkEvent(event, proof))
            throw Error("an event on the page was refused: " + refusal->message);
        arrivals << Arrival{event};
    }
    return arrivals;
}

} // namespace

Poller::Poller(PollSettings settings, Trust trust, Store& store, QueueId queue, LiveLog& log,
               Metrics& metrics, std::function<void()> onNews, Clock clock)
    : m_settings(std::move(settings)), m_trust(std::move(trust)), m_store(store), m_queue(queue),
      m_log(log), m_metrics(metrics), m_onNews(std::move(onNews)), m_clock(std::move(clock)),
      m_name(formatWithoutSecrets(m_settings.url)), m_client(createClientOptions(m_settings))
{
    m_redactor.addSecret(m_settings.token);
    if (mayContainSecret(m_settings.url))
        m_redactor.addUrl(m_settings.url);
    m_timer.setSingleShot(true);
    m_timer.setTimerType(Qt::PreciseTimer);
    m_timer.callOnTimeout([this] {
        try {
            poll();
        } catch (const std::exception& error) {
            m_timer.start(int(failed(error.what())));
        }
    });
    m_timer.start(0);
}

void Poller::poll()
{
    // Another receiver on this store may have moved it.
    const QString cursor =
        m_store.with([this](Database& database) { return mark(database, m_queue, m_name); });
    QUrl url = m_settings.url;
    QUrlQuery query(url);
    if (!cursor.isEmpty())
        query.addQueryItem("after", QUrl::toPercentEncoding(cursor));
    url.setQuery(query);
    Headers headers{{"Authorization", "Bearer " + m_settings.token},
                    http::createUserAgentHeader(),
                    {"Accept-Encoding", "identity"}};
    if (m_etag.first == cursor && !m_etag.second.isEmpty())
        headers << Header{"If-None-Match", m_etag.second};

    m_client.send({.url = url, .headers = headers, .method = http::Method::Get},
                  [this, cursor](const http::Response& response) {
                      try {
                          m_timer.start(int(handleResponse(response, cursor)));
                      } catch (const std::exception& error) {
                          m_timer.start(int(failed(error.what())));
                      }
                  });
}

Millis Poller::handleResponse(const http::Response& response, const QString& cursor)
{
    if (response.failure)
        throw Error(response.failure->message);
    if (response.isTruncated)
        throw Error("the response is over 2 MiB, or its connection was reset");
    const int status = response.status;
    if (status == 429) {
        m_metrics.count(Counter::Polls, "limited");
        const auto asked =
            http::parseRetryAfter(headerValue(response.headers, "Retry-After"), m_clock());
        const Millis wait = std::min(asked.value_or(0), oneHour) + slowDown();
        m_log.write({"limited", Style::Warning}, m_name + "  again in " + formatDuration(wait));
        return wait;
    }
    if (status == 410 && !cursor.isEmpty()) {
        m_metrics.count(Counter::Polls, "gone");
        m_log.write({"gap", Style::Bad}, m_name + "  no longer has our cursor, so events may be "
                                                  "missing; reading on from its oldest");
        m_store.with([this](Database& database) { setMark(database, m_queue, m_name, {}); });
        return slowDown();
    }
    if (status != 200 && status != 304)
        throw Error(QString("it answered %1 %2")
                        .arg(status)
                        .arg(status == 401
                                 ? "(check --token)"
                                 : m_redactor.redact(response.body).left(300).simplified()));

    const bool moved = status == 200 && takePage(response.headers, response.body, cursor);
    m_metrics.count(Counter::Polls, moved ? "events" : status == 200 ? "empty" : "not_modified");
    if (!std::exchange(m_problem, {}).isEmpty())
        m_log.write({"polling", Style::Good}, m_name + "  works again");
    if (!moved)
        return slowDown();
    // There may be more, and asking again tells the feed that these have arrived.
    m_quietPolls = 0;
    return 0;
}

bool Poller::takePage(const Headers& headers, const QByteArray& body, const QString& cursor)
{
    const Millis now = m_clock();
    const auto verdict = authenticate(m_trust, headers, body, now);
    if (const auto* refusal = std::get_if<Refusal>(&verdict)) {
        m_metrics.count(Counter::Invalid, refusal->reason);
        throw Error("the page was refused: " + refusal->message);
    }
    const QJsonObject page = parseObject(body);
    const auto& proof = std::get<Proof>(verdict);
    QList<Arrival> arrivals = arrivalsIn(page, proof);
    for (Arrival& arrival : arrivals)
        arrival.clockOffset =
            m_clockOffsets.addSample(arrival.event.installation(), proof.sentAt, now);
    const QString next = page["next"].toVariant().toString();
    const bool moves = !next.isEmpty() && next != cursor;
    QList<Arrival::Novelty> novelties;
    if (moves || !arrivals.isEmpty()) {
        m_store.with([&](Database& database) {
            database.transaction([&] {
                novelties = addEvents(database, m_queue, arrivals, m_clock());
                setMark(database, m_queue, m_name, moves ? next : cursor);
            });
        });
    }
    if (!moves)
        m_etag = {cursor, headerValue(headers, "ETag")};
    for (qsizetype i = 0; i < novelties.size(); ++i) {
        if (novelties[i] != Arrival::Novelty::New)
            continue;
        m_metrics.count(Counter::PollFound);
        m_log.write({"polled", Style::Good}, arrivals[i].event.label());
        m_onNews();
    }
    return moves;
}

Millis Poller::failed(const QString& problem)
{
    m_metrics.count(Counter::Polls, "failed");
    if (std::exchange(m_problem, problem) != problem)
        m_log.write({"poll failed", Style::Bad}, m_name + "  " + problem);
    return slowDown();
}

Millis Poller::slowDown()
{
    m_quietPolls = std::min(m_quietPolls + 1, 64);
    return backoff(m_quietPolls, m_settings.interval, m_settings.maxInterval, jitter());
}

} // namespace githook::receiver

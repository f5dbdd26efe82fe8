#include "delivery/outcome.h"

#include "base/backoff.h"
#include "base/json.h"
#include "base/text.h"
#include "config/secrets.h"
#include "http/dates.h"

#include <QJsonDocument>
#include <QRegularExpression>

#include <cmath>

namespace githook
{
namespace
{

constexpr int fewestAttempts = 10;
constexpr Millis longestProbeGap = oneMinute;

Outcome classifyFailure(http::FailureKind kind)
{
    using enum http::FailureKind;
    if (kind == Request)
        return Outcome::Failed;
    return kind == Timeout || kind == Protocol ? Outcome::Retry : Outcome::Unreachable;
}

std::pair<Outcome, QString> classify(const Target& target, const http::Response& response)
{
    if (response.failure)
        return {classifyFailure(response.failure->kind), response.failure->message};
    const int status = response.status;
    const QString text = "HTTP " + QString::number(status);
    if (status >= 200 && status < 300) {
        const QString expected = target.endpoint.value("expectBody");
        if (response.body.contains(expected.toUtf8()))
            return {Outcome::Delivered, {}};
        return {Outcome::Failed, text + ", but the reply lacks \"" + expected + "\" (expectBody)"};
    }
    if (status >= 300 && status < 400)
        return {Outcome::Failed, text + ", redirects are never followed; Location: " +
                                     headerValue(response.headers, "Location")};
    // That is the proxy's word, not the receiver's.
    if (status == 407)
        return {Outcome::Unreachable, text + ": the proxy wants credentials"};
    const bool passing = status == 408 || status == 425 || status == 429 || status >= 500;
    return {passing ? Outcome::Retry : Outcome::Failed, text};
}

/// True for Discord's API before version 8, which also serves the webhook URLs that have no
/// version.
bool usesOldDiscordApi(const Target& target)
{
    static const QRegularExpression discordHost(R"((^|\.)discord(app)?\.com$)");
    static const QRegularExpression currentVersion(R"(/api/v([89]|\d\d+)/)");
    return (target.endpoint.value("format") == "discord" ||
            target.url.host().contains(discordHost)) &&
           !target.url.path().contains(currentVersion);
}

/// The delay that `response` requests; 0 if none. `backoffDelay` is the delay without a request.
Millis getRequestedDelay(const Target& target, const http::Response& response, Millis now,
                         Millis backoffDelay)
{
    const QByteArray header = headerValue(response.headers, "Retry-After");
    const Millis headerDelay = http::parseRetryAfter(header, now).value_or(0);
    if (response.status != 429)
        return headerDelay;
    // Discord gives the exact delay in the body.
    const double bodySeconds = QJsonDocument::fromJson(response.body)[u"retry_after"].toDouble();
    const Millis bodyDelay = Millis(std::ceil(std::clamp(bodySeconds, 0.0, 1e9) * oneSecond));
    const Millis delay = std::max(headerDelay, bodyDelay);
    // Discord's old API counts in milliseconds, and its limits last under a minute. The CDN in
    // front of it counts in seconds, so repeated rejections back off towards that reading.
    if (delay > oneMinute && usesOldDiscordApi(target) && !http::parseDate(header))
        return std::clamp(backoffDelay, delay / oneSecond, delay);
    return delay;
}

} // namespace

AttemptResult evaluateResponse(const Target& target, const Delivery& delivery,
                               const http::Response& response, int probes, Millis now,
                               double chance)
{
    const RetryPolicy& retry = target.endpoint.retry;
    const auto [outcome, error] = classify(target, response);
    AttemptResult result{outcome, response.status,
                         cutToBytes(target.redactor.redact(error.toUtf8()), 1000),
                         response.duration};
    result.gone = response.status == 410 && !response.failure;
    if (outcome == Outcome::Delivered || outcome == Outcome::Failed)
        return result;
    const int failures = delivery.failures + 1;
    const Millis probeGap = std::max(oneSecond, longestProbeGap - response.duration);
    result.delay = outcome == Outcome::Unreachable
                       ? backoff(probes + 1, retry.base, std::min(retry.max, probeGap), chance)
                       : backoff(failures, retry.base, retry.max, chance);
    // Only once, so that no server can cause a loop without backoff.
    if (response.failure && response.failure->isStaleConnection && failures == 1)
        result.delay = 0;
    result.hold = std::min(getRequestedDelay(target, response, now, result.delay), retry.max);
    if (result.hold > 0)
        result.delay = result.hold;
    if (failures >= fewestAttempts && delivery.waited + response.duration >= retry.giveUpAfter) {
        result.outcome = Outcome::Failed;
        result.error = QString("gave up after %1 attempts: ").arg(failures) + result.error;
    }
    return result;
}

QJsonObject describeAttempt(const Target& target, const Delivery& delivery,
                            const http::Request& request, const http::Response& response,
                            const AttemptResult& result)
{
    QJsonValue responseJson;
    if (response.status) {
        Headers headers;
        qsizetype remainingBytes = maxStoredResponseBytes;
        for (const auto& [name, value] : response.headers) {
            const bool isCookie = name.compare("Set-Cookie", Qt::CaseInsensitive) == 0;
            remainingBytes -= name.size() + value.size();
            if (remainingBytes >= 0)
                headers << Header{name,
                                  isCookie ? QByteArray(masked) : target.redactor.redact(value)};
        }
        const QByteArray body = response.isTruncated || response.failure
                                    ? target.redactor.redactTruncated(response.body)
                                    : target.redactor.redact(response.body);
        responseJson = QJsonObject{{"status", response.status},
                                   {"headers", describeHeaders(headers)},
                                   {"body", QString::fromUtf8(body.constData(), body.size())},
                                   {"truncated", response.isTruncated}};
    }
    return {{"number", delivery.attempt},
            {"started_at", formatTime(delivery.started)},
            {"duration_ms", response.duration},
            {"outcome", nameOf(result.outcome)},
            {"error", textOrNull(result.error)},
            {"failure",
             response.failure ? http::formatFailureKind(response.failure->kind) : QJsonValue()},
            {"format", target.endpoint.value("format")},
            {"request", describeRequest(target, request)},
            {"response", responseJson}};
}

} // namespace githook

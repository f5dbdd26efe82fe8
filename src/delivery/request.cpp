#include "delivery/request.h"

#include "base/error.h"
#include "base/json.h"
#include "config/secrets.h"
#include "formats/format.h"
#include "model/delivery.h"
#include "signing/schemes.h"

namespace githook
{
namespace
{

http::Request signedRequest(const Target& target, const Message& message, const QString& eventId,
                            const QString& source, Millis now)
{
    const QByteArray id = eventId.toUtf8();
    http::Request request{target.url,
                          {{"Content-Type", message.contentType},
                           http::createUserAgentHeader(),
                           // The client does not decompress a response.
                           {"Accept-Encoding", "identity"},
                           {"X-Webhook-Id", id},
                           {"X-Webhook-Source", source.toUtf8()}},
                          message.body};
    if (!message.query.isEmpty())
        request.url.setQuery(target.url.hasQuery()
                                 ? target.url.query(QUrl::FullyEncoded) + '&' + message.query
                                 : message.query);
    request.headers << message.headers
                    << sign(target.endpoint.values("signature"), target.secrets, id, now,
                            message.body);
    if (!target.secrets.isEmpty())
        request.headers << createPreciseTimeHeader(now);
    request.headers.removeIf(
        [&](const Header& header) { return !headerValue(target.headers, header.name).isEmpty(); });
    request.headers << target.headers;
    return request;
}

} // namespace

Message renderMessage(const QString& format, QJsonObject envelope, const QString& kind, int attempt)
{
    const Format& chosen = formatNamed(format);
    const QStringList kinds = chosen.kinds(envelope);
    if (kinds.isEmpty())
        throw Error("the format " + format + " has no message for this event");
    envelope[u"delivery_attempt"] = attempt;
    return chosen.render(envelope, kinds.contains(kind) ? kind : kinds[0]);
}

http::Request buildRequest(const Target& target, const QJsonObject& envelope, const QString& kind,
                           int attempt, Millis now)
{
    return signedRequest(
        target, renderMessage(target.endpoint.value("format"), envelope, kind, attempt),
        envelope[u"event_id"].toString(), envelope[u"source"][u"installation_id"].toString(), now);
}

http::Request buildRequest(const Target& target, const Delivery& delivery, Millis now)
{
    // Reading and writing the JSON again would be a fifth of the work of sending it.
    if (const auto wrap = formatNamed(target.endpoint.value("format")).wrap;
        wrap && delivery.attempt == 1)
        return signedRequest(target, wrap(delivery.envelope), delivery.eventId, delivery.source,
                             now);
    return buildRequest(target, parseObject(delivery.envelope), delivery.kind, delivery.attempt,
                        now);
}

QJsonObject describeRequest(const Target& target, const http::Request& request)
{
    Headers headers = request.headers;
    for (auto& [name, value] : headers) {
        if (!headerValue(target.headers, name).isEmpty())
            value = masked;
    }
    return {{"url", target.urlIsSecret ? maskedUrl(request.url) : request.url.toString()},
            {"headers", describeHeaders(headers)}};
}

QJsonArray describeHeaders(const Headers& headers)
{
    QJsonArray list;
    for (const auto& [name, value] : headers)
        list << QJsonObject{{"name", QString(name)}, {"value", QString(value)}};
    return list;
}

} // namespace githook

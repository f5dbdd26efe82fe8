#pragma once

#include "delivery/target.h"
#include "http/message.h"

#include <QJsonObject>

namespace githook
{

struct Delivery;
struct Message;

/// One attempt's message. A kind from the endpoint's earlier format becomes this format's first.
/// Throws when the format has no message for the event.
Message renderMessage(const QString& format, QJsonObject envelope, const QString& kind,
                      int attempt);

/// Signed at `now`, over the very bytes in it.
http::Request buildRequest(const Target& target, const QJsonObject& envelope, const QString& kind,
                           int attempt, Millis now);
http::Request buildRequest(const Target& target, const Delivery& delivery, Millis now);

/// Its `url` and `headers`, as they may be stored and shown.
QJsonObject describeRequest(const Target& target, const http::Request& request);

QJsonArray describeHeaders(const Headers& headers);

} // namespace githook

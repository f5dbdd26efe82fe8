#pragma once

#include "receiver/order.h"

#include <QJsonObject>

namespace githook::receiver
{

/// An envelope as it arrived. Apart from the fields that checkEnvelope() covers, it holds
/// whatever its sender chose.
struct Event {
    QByteArray body;
    QJsonObject envelope;

    /// Throws unless the body is a JSON object.
    static Event parse(const QByteArray& body);

    QString id() const { return envelope[u"event_id"].toString(); }
    QString type() const { return envelope[u"event_type"].toString(); }
    QString installation() const { return envelope[u"source"][u"installation_id"].toString(); }
    std::optional<qint64> sequence() const;
    std::optional<Millis> occurredAt() const;

    bool isDeletion() const;

    /// Whether it is a release or the push of a tag. These run in order of arrival, and none is
    /// superseded.
    bool isTagPublication() const;

    /// Events with one lane run one at a time: those of one ref of one repository, or all of its
    /// tag publications. An event without a ref has its own.
    qint64 lane() const;

    /// The same for pushes to one ref of one remote of one repository; nothing for a tag, and for
    /// other events.
    std::optional<qint64> pushTarget() const;

    /// `clockOffset` is how far the sender's clock was ahead when the event arrived at
    /// `receivedAt`.
    PushFacts getPushFacts(Millis receivedAt, Millis clockOffset) const;

    /// "acme/shop main: Fix the cart".
    QString about() const;

    /// Its short id, its type and about().
    QString label() const;
};

/// Throws, naming the field, unless it has what every envelope must.
void checkEnvelope(const Event& event);

} // namespace githook::receiver

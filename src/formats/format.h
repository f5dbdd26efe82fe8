#pragma once

#include "base/headers.h"
#include "model/rate.h"

#include <QStringList>

class QJsonObject;

namespace githook
{

/// What a format makes of an envelope, before signing.
struct Message {
    QByteArray contentType;
    QByteArray body;
    Headers headers;
    QString query; ///< Added to the endpoint's URL, such as "wait=true".
};

/// One way to present events to a receiver.
struct Format {
    QString name;

    /// The messages that this format has for an event, one delivery each; none if it cannot tell
    /// it. An `event` filter picks a message by this name, and the first also by the event's type.
    QStringList (*kinds)(const QJsonObject& envelope);

    /// A pure function: the same envelope and kind give the same message.
    Message (*render)(const QJsonObject& envelope, const QString& kind);

    /// The same from the envelope's bytes, for a format whose body they are.
    Message (*wrap)(const QByteArray& envelope) = nullptr;

    QStringList defaultEvents;     ///< Globs; none for all.
    QStringList defaultSignatures; ///< None for a receiver that checks none.
    Rate defaultRate;
    bool urlIsSecret = false;
    bool isChat = false; ///< Its receivers show a message, and deploy nothing.
};

/// The `kinds` of a format that has one message for every event, named after its type.
QStringList oneKindPerType(const QJsonObject& envelope);

QStringList formatNames();

/// Throws for an unknown name.
const Format& formatNamed(QAnyStringView name);

} // namespace githook

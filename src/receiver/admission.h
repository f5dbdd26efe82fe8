#pragma once

#include "receiver/event.h"
#include "receiver/http/message.h"
#include "signing/schemes.h"

#include <variant>

namespace githook::receiver
{

/// How far a signature's time may be from ours, either way.
constexpr Millis timeTolerance = 5 * oneMinute;

struct Secret {
    QString source; ///< The only installation that may use it; empty for any.
    QByteArray value;
};

/// Whose signatures count.
struct Trust {
    QList<Secret> secrets;
    QList<const Scheme*> schemes;
};

/// What a valid signature shows.
struct Proof {
    const Scheme* scheme = nullptr;
    QString source; ///< That of the secret.
    Millis signedAt = 0;
    std::optional<Millis> sentAt; ///< `signedAt` to the millisecond, if the sender gave that.
};

/// Checks the signature over the raw bytes, and then its time.
std::variant<Proof, Refusal> authenticate(const Trust& trust, const Headers& headers,
                                          const QByteArray& body, Millis now);

/// Checks that an envelope is whole, and that its signer may send it.
std::optional<Refusal> checkEvent(const Event& event, const Proof& proof);

struct Webhook {
    Event event;
    Proof proof;

    /// The same only for an exact replay.
    qint64 fingerprint() const;
};

/// Everything that decides about a webhook before the store does. Parses only what is signed.
std::variant<Webhook, Refusal> admit(const Trust& trust, const Headers& headers,
                                     const QByteArray& body, Millis now);

} // namespace githook::receiver

#pragma once

#include "base/clock.h"
#include "base/headers.h"

#include <QStringList>

#include <span>

namespace githook
{

/// One way to sign a request. The signed text is the id and the timestamp, where the scheme has
/// headers for them, and the body, joined by dots.
struct Scheme {
    enum class Time { None, Rfc3339, Epoch };
    enum class Key {
        Text,     ///< HMAC in hex, keyed by the secret's text; the header holds one signature.
        Standard, ///< HMAC in base64, keyed by what follows "whsec_"; the header is a list.
        Ed25519,  ///< Signed by "whsk_…", verified by "whpk_…"; the header is a list.
    };

    const char* name;
    const char* idHeader;
    const char* timeHeader;
    Time time;
    const char* signatureHeader;
    const char* prefix;
    Key key;
};

std::span<const Scheme> schemes();
QStringList schemeNames();

/// Throws for an unknown name.
const Scheme& schemeNamed(QAnyStringView name);

/// The headers that sign `body` in each named scheme. `secrets` has the oldest first: a list header
/// carries a signature for each, any other only the first. Throws when a scheme has no usable key.
Headers sign(const QStringList& names, const QByteArrayList& secrets, const QByteArray& id,
             Millis time, const QByteArray& body);

/// Whether the request carries a signature in this scheme at all.
bool isSignedWith(const Scheme& scheme, const Headers& headers);

/// Whether it carries one by this secret over this body. Does not look at the time.
bool verify(const Scheme& scheme, const QByteArray& secret, const Headers& headers,
            const QByteArray& body);

/// The time that the scheme's timestamp header gives.
std::optional<Millis> signedTime(const Scheme& scheme, const Headers& headers);

/// The header that gives the time of a signature to the millisecond, from which a receiver can
/// measure the difference between the two clocks.
Header createPreciseTimeHeader(Millis time);

/// The time in that header. It is not signed, so it counts only within the second of `signedAt`.
std::optional<Millis> readPreciseTime(const Headers& headers, Millis signedAt);

/// "whsk_…" for Ed25519, else "whsec_…".
QByteArray generateSecret(bool ed25519);

/// The "whpk_…" of a "whsk_…" or "whpk_…"; empty for any other secret.
QByteArray publicKeyOf(const QByteArray& secret);

} // namespace githook

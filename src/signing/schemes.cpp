#include "signing/schemes.h"

#include "base/error.h"
#include "base/text.h"
#include "signing/crypto.h"

#include <algorithm>
#include <array>

namespace githook
{
namespace
{

constexpr const char* preciseTimeHeader = "X-Webhook-Precise-Timestamp";

using Time = Scheme::Time;
using Key = Scheme::Key;

constexpr std::array<Scheme, 5> table{{
    {"githook", nullptr, "X-Webhook-Timestamp", Time::Rfc3339, "X-Webhook-Signature",
     "sha256=", Key::Text},
    {"epoch", nullptr, "X-Timestamp", Time::Epoch, "X-Signature", "", Key::Text},
    {"standard", "webhook-id", "webhook-timestamp", Time::Epoch, "webhook-signature", "v1,",
     Key::Standard},
    {"ed25519", "webhook-id", "webhook-timestamp", Time::Epoch, "webhook-signature", "v1a,",
     Key::Ed25519},
    {"github", nullptr, nullptr, Time::None, "X-Hub-Signature-256", "sha256=", Key::Text},
}};

/// Empty unless the text is the prefix and then base64.
QByteArray decodedAfter(const QByteArray& prefix, const QByteArray& text)
{
    if (!text.startsWith(prefix))
        return {};
    const auto result = QByteArray::fromBase64Encoding(text.mid(prefix.size()),
                                                       QByteArray::AbortOnBase64DecodingErrors);
    return result ? result.decoded : QByteArray();
}

/// Empty when the secret cannot sign in this scheme.
QByteArray signingKey(const Scheme& scheme, const QByteArray& secret)
{
    if (scheme.key == Key::Ed25519) {
        const QByteArray pair = decodedAfter("whsk_", secret);
        return pair.size() == 32 || pair.size() == 64 ? pair.first(32) : QByteArray();
    }
    // Anyone may know a public key, so it must never pass for an HMAC key.
    if (secret.startsWith("whpk_"))
        return {};
    if (scheme.key == Key::Standard && secret.startsWith("whsec_"))
        return decodedAfter("whsec_", secret);
    return secret;
}

QByteArray signedText(const Scheme& scheme, const Headers& headers, const QByteArray& body)
{
    QByteArray text;
    for (const char* header : {scheme.idHeader, scheme.timeHeader}) {
        if (header)
            text += headerValue(headers, header) + '.';
    }
    return text + body;
}

QByteArray signature(const Scheme& scheme, const QByteArray& key, const QByteArray& text)
{
    if (scheme.key == Key::Ed25519)
        return scheme.prefix + crypto::ed25519Sign(key, text).toBase64();
    const QByteArray digest = crypto::hmacSha256(key, text);
    return scheme.prefix + (scheme.key == Key::Text ? digest.toHex() : digest.toBase64());
}

QByteArrayList offeredSignatures(const Scheme& scheme, const Headers& headers)
{
    // A rotation needs two; without a bound, a stranger could have us verify hundreds.
    constexpr qsizetype most = 8;
    QByteArrayList offered = headerValue(headers, scheme.signatureHeader).split(' ');
    offered.removeIf(
        [&](const QByteArray& one) { return one.isEmpty() || !one.startsWith(scheme.prefix); });
    return offered.mid(0, most);
}

QByteArray& valueFor(Headers& headers, const char* name)
{
    const auto found = std::ranges::find(headers, QByteArray(name), &Header::name);
    return found != headers.end() ? found->value : headers.emplace_back(Header{name, {}}).value;
}

} // namespace

std::span<const Scheme> schemes()
{
    return table;
}

QStringList schemeNames()
{
    QStringList names;
    for (const Scheme& scheme : table)
        names << scheme.name;
    return names;
}

const Scheme& schemeNamed(QAnyStringView name)
{
    for (const Scheme& scheme : table) {
        if (name == scheme.name)
            return scheme;
    }
    throw Error(unknownName("signature scheme", name.toString(), schemeNames()),
                Error::Kind::Usage);
}

Headers sign(const QStringList& names, const QByteArrayList& secrets, const QByteArray& id,
             Millis time, const QByteArray& body)
{
    Headers headers;
    for (const QString& name : names) {
        const Scheme& scheme = schemeNamed(name);
        if (scheme.idHeader)
            valueFor(headers, scheme.idHeader) = id;
        if (scheme.timeHeader)
            valueFor(headers, scheme.timeHeader) = scheme.time == Time::Epoch
                                                       ? QByteArray::number(time / oneSecond)
                                                       : formatSeconds(time).toLatin1();
        const QByteArray text = signedText(scheme, headers, body);
        QByteArrayList signatures;
        for (const QByteArray& secret : secrets) {
            const QByteArray key = signingKey(scheme, secret);
            if (!key.isEmpty() && (signatures.isEmpty() || scheme.key != Key::Text))
                signatures << signature(scheme, key, text);
        }
        if (signatures.isEmpty())
            throw Error("the secret does not suit the " + name + " scheme, which needs " +
                        (scheme.key == Key::Ed25519 ? "whsk_ and a key in base64"
                                                    : "plain text, or whsec_ and base64"));
        QByteArray& list = valueFor(headers, scheme.signatureHeader);
        list += (list.isEmpty() ? "" : " ") + signatures.join(' ');
    }
    return headers;
}

bool isSignedWith(const Scheme& scheme, const Headers& headers)
{
    return !offeredSignatures(scheme, headers).isEmpty();
}

bool verify(const Scheme& scheme, const QByteArray& secret, const Headers& headers,
            const QByteArray& body)
{
    const QByteArrayList offered = offeredSignatures(scheme, headers);
    const QByteArray key = scheme.key == Key::Ed25519 ? decodedAfter("whpk_", publicKeyOf(secret))
                                                      : signingKey(scheme, secret);
    if (offered.isEmpty() || key.isEmpty())
        return false;
    const QByteArray text = signedText(scheme, headers, body);
    if (scheme.key == Key::Ed25519)
        return std::ranges::any_of(offered, [&](const QByteArray& one) {
            return crypto::ed25519Verify(key, text, decodedAfter(scheme.prefix, one));
        });
    const QByteArray expected = signature(scheme, key, text);
    return std::ranges::any_of(offered,
                               [&](const QByteArray& one) { return crypto::equal(one, expected); });
}

std::optional<Millis> signedTime(const Scheme& scheme, const Headers& headers)
{
    if (!scheme.timeHeader)
        return std::nullopt;
    const QByteArray value = headerValue(headers, scheme.timeHeader);
    if (scheme.time == Time::Rfc3339)
        return parseTime(QString::fromLatin1(value));
    bool isNumber = false;
    const qint64 seconds = value.toLongLong(&isNumber);
    if (!isNumber || seconds < 0 || seconds > qint64(1) << 40U)
        return std::nullopt;
    return seconds * oneSecond;
}

Header createPreciseTimeHeader(Millis time)
{
    return {preciseTimeHeader, QByteArray::number(time)};
}

std::optional<Millis> readPreciseTime(const Headers& headers, Millis signedAt)
{
    const Millis time = headerValue(headers, preciseTimeHeader).toLongLong();
    return time > 0 && time / oneSecond == signedAt / oneSecond ? std::optional(time)
                                                                : std::nullopt;
}

QByteArray generateSecret(bool ed25519)
{
    const QByteArray key = crypto::randomBytes(32);
    return ed25519 ? "whsk_" + (key + crypto::ed25519PublicKey(key)).toBase64()
                   : "whsec_" + key.toBase64();
}

QByteArray publicKeyOf(const QByteArray& secret)
{
    if (decodedAfter("whpk_", secret).size() == 32)
        return secret;
    const QByteArray seed = signingKey(schemeNamed("ed25519"), secret);
    return seed.isEmpty() ? seed : "whpk_" + crypto::ed25519PublicKey(seed).toBase64();
}

} // namespace githook

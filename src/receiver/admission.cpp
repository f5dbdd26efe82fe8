#include "receiver/admission.h"

#include "base/error.h"
#include "os/hash.h"

namespace githook::receiver
{
namespace
{

Refusal refuseUnsigned(const Trust& trust, const Headers& headers)
{
    for (const Scheme& scheme : schemes()) {
        if (isSignedWith(scheme, headers))
            return {401, "wrong_scheme",
                    QString("signed in the %1 scheme, which this receiver takes only with "
                            "--signature %1")
                        .arg(scheme.name)};
    }
    QStringList expected;
    for (const Scheme* scheme : trust.schemes) {
        const QString prefix = scheme->prefix;
        expected << scheme->signatureHeader + (": " + prefix + "…");
    }
    return {401, "unsigned", "no signature; send one of " + expected.join(" or ")};
}

std::optional<Refusal> checkTime(const Scheme& scheme, const Headers& headers, Millis now)
{
    if (!scheme.timeHeader)
        return std::nullopt;
    const auto time = signedTime(scheme, headers);
    if (!time)
        return Refusal{401, "bad_timestamp",
                       scheme.timeHeader + QString(" must hold ") +
                           (scheme.time == Scheme::Time::Epoch ? "the seconds since 1970"
                                                               : "an RFC 3339 time")};
    if (qAbs(now - *time) <= timeTolerance)
        return std::nullopt;
    return Refusal{401, "stale_timestamp",
                   QString("the signature is right, but its time is %1 in the %2, and %3 is the "
                           "limit; check both clocks")
                       .arg(formatDuration(qAbs(now - *time)), *time < now ? "past" : "future",
                            formatDuration(timeTolerance))};
}

} // namespace

std::variant<Proof, Refusal> authenticate(const Trust& trust, const Headers& headers,
                                          const QByteArray& body, Millis now)
{
    const QString source = QString::fromUtf8(headerValue(headers, "X-Webhook-Source"));
    bool isSigned = false;
    bool hasSecret = false;
    std::optional<Refusal> untimely;
    for (const Scheme* scheme : trust.schemes) {
        if (!isSignedWith(*scheme, headers))
            continue;
        isSigned = true;
        for (const Secret& secret : trust.secrets) {
            if (!secret.source.isEmpty() && secret.source != source)
                continue;
            hasSecret = true;
            if (!verify(*scheme, secret.value, headers, body))
                continue;
            untimely = checkTime(*scheme, headers, now);
            if (!untimely) {
                const Millis signedAt = signedTime(*scheme, headers).value_or(0);
                return Proof{scheme, secret.source, signedAt, readPreciseTime(headers, signedAt)};
            }
        }
    }
    if (untimely)
        return *untimely;
    if (!isSigned)
        return refuseUnsigned(trust, headers);
    if (!hasSecret)
        return Refusal{401, "wrong_source",
                       "no secret is given for X-Webhook-Source '" + source.left(64) + '\''};
    return Refusal{401, "bad_signature",
                   "the signature does not match: the secrets differ, or the body was changed"};
}

std::optional<Refusal> checkEvent(const Event& event, const Proof& proof)
{
    try {
        checkEnvelope(event);
    } catch (const Error& error) {
        return Refusal{400, "bad_envelope", error.what()};
    }
    if (!proof.source.isEmpty() && event.installation() != proof.source)
        return Refusal{401, "wrong_source",
                       "source.installation_id is not " + proof.source +
                           ", whose secret signed it"};
    return std::nullopt;
}

qint64 Webhook::fingerprint() const
{
    return os::fingerprint({event.body.data(), size_t(event.body.size())}, proof.signedAt);
}

std::variant<Webhook, Refusal> admit(const Trust& trust, const Headers& headers,
                                     const QByteArray& body, Millis now)
{
    const auto verdict = authenticate(trust, headers, body, now);
    if (const auto* refusal = std::get_if<Refusal>(&verdict))
        return *refusal;
    Webhook webhook{.proof = std::get<Proof>(verdict)};
    try {
        webhook.event = Event::parse(body);
    } catch (const Error& error) {
        return Refusal{400, "not_json", QString("the body is ") + error.what()};
    }
    if (auto refusal = checkEvent(webhook.event, webhook.proof))
        return *refusal;
    const QByteArray id = webhook.event.id().toLatin1();
    for (const char* name : {"X-Webhook-Id", "webhook-id"}) {
        if (const QByteArray stated = headerValue(headers, name); !stated.isEmpty() && stated != id)
            return Refusal{400, "id_mismatch", name + QString(" differs from the body's event_id")};
    }
    return webhook;
}

} // namespace githook::receiver

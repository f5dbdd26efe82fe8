#include "receiver/commands/options.h"

#include "base/error.h"
#include "base/reference.h"
#include "base/typography.h"
#include "http/proxy.h"
#include "os/installation.h"

#include <QHostAddress>
#include <QRegularExpression>

namespace githook::receiver
{

void failUsage(const QString& message)
{
    throw Error(message, Error::Kind::Usage);
}

Millis durationOf(const Arguments& arguments, const QString& option, Millis fallback,
                  Millis maxDuration)
{
    if (!arguments.has(option))
        return fallback;
    const Millis duration = parseDuration(arguments.value(option)).value_or(0);
    if (duration < 1 || duration > maxDuration)
        failUsage("--" + option + " takes a duration of up to " + formatDuration(maxDuration) +
                  ", such as 50ms, 2s or 1h");
    return duration;
}

QByteArray secretOf(const QString& option, const QString& reference)
{
    if (reference.trimmed().isEmpty())
        failUsage("--" + option + " is empty; give file:PATH, env:NAME or command:CMD");
    rejectLiteralQuotes("--" + option, reference);
    rejectUnknownSource("--" + option, reference, SourceCheck::AnyPrefix);
    try {
        return readReference(reference);
    } catch (const Error& error) {
        throw Error("--" + option + ": " + error.what());
    }
}

std::pair<QString, QString> splitSource(const QString& text)
{
    // Base64 has "=" only at its end. An id followed by nothing is a variable that was not set.
    static const QRegularExpression scoped(
        R"(^(?|([\w.-]+)=([^=].*)|([0-9A-Z]{26}|[0-9a-f-]{36})=())$)",
        QRegularExpression::DotMatchesEverythingOption);
    const auto match = scoped.match(text);
    return match.hasMatch() ? std::pair(match.captured(1), match.captured(2))
                            : std::pair(QString(), text);
}

QList<Option> trustOptions()
{
    return {{.name = "secret",
             .value = "[SOURCE=]REF",
             .help = "A secret or a whpk_ key, as file:PATH, env:NAME, command:CMD or itself. "
                     "With SOURCE, only that installation id may use it",
             .many = true,
             .required = true},
            {.name = "signature",
             .value = "SCHEME",
             .help = "Take only these of the timestamped schemes, or github as well",
             .many = true,
             .choices = schemeNames()}};
}

Trust trustOf(const Arguments& arguments)
{
    Trust trust;
    bool namesTimestamped = false;
    for (const QString& name : arguments.values("signature")) {
        trust.schemes << &schemeNamed(name);
        namesTimestamped |= trust.schemes.last()->timeHeader != nullptr;
    }
    for (const Scheme& scheme : schemes()) {
        if (scheme.timeHeader && !namesTimestamped)
            trust.schemes << &scheme;
    }
    for (const QString& text : arguments.values("secret")) {
        const auto [source, reference] = splitSource(text);
        const QByteArray value = secretOf("secret", reference);
        if (value.startsWith("whpk_") && publicKeyOf(value).isEmpty())
            throw Error("--secret: a public key is whpk_ and 32 bytes in base64; copy it again");
        trust.secrets << Secret{source, value};
    }
    return trust;
}

Option storeOption()
{
    return {"store", "PATH|URL",
            "The inbox: a SQLite file, a postgresql:// URL, or a reference to such a URL "
            "(default: inbox.sqlite in githook's state directory)"};
}

StoreAddress storeOf(const Arguments& arguments)
{
    return StoreAddress::parse(
        arguments.has("store") ? arguments.value("store")
                               : QString::fromStdString(os::stateDirectory() + "/inbox.sqlite"));
}

QList<Option> listenOptions(bool required)
{
    return {{.name = "listen",
             .value = "ADDRESS:PORT",
             .help = "Where to listen, such as 127.0.0.1:8080; port 0 picks a free one",
             .required = required},
            {"tls-cert", "FILE", "Serve https with this PEM certificate chain"},
            {"tls-key", "FILE", "Its private key, unless that is in the same file"},
            {"allow-http", {}, "Allow plain http beyond this machine"},
            {"read-timeout", "DURATION", "For a request's headers, and again for its body (10s)"}};
}

Listening listeningOf(const Arguments& arguments)
{
    const QUrl url("//" + arguments.value("listen"));
    const QHostAddress address(url.host() == "localhost" ? "127.0.0.1" : url.host());
    if (address.isNull() || url.port() < 0 || !url.path().isEmpty())
        failUsage("--listen takes an IP address and a port, such as 127.0.0.1:8080 or [::1]:8080");
    const QString certificate = arguments.value("tls-cert");
    if (certificate.isEmpty() && (arguments.has("tls-key") || arguments.has("tls-cert")))
        failUsage("TLS needs a certificate; give --tls-cert FILE");
    checkPrivacy(arguments, url.host(), !certificate.isEmpty(), "give --tls-cert and --tls-key");
    return {address.toString(), quint16(url.port()), certificate,
            arguments.value("tls-key", certificate),
            durationOf(arguments, "read-timeout", Listening().readTimeout)};
}

void checkPrivacy(const Arguments& arguments, const QString& host, bool isEncrypted,
                  const QString& cure)
{
    if (!isEncrypted && !http::isLoopback(host) && !arguments.has("allow-http"))
        failUsage("plain http with " + host + " can be read on the way; " + cure +
                  ", or --allow-http if something else encrypts it");
}

} // namespace githook::receiver

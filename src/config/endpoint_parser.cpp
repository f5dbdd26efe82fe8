#include "config/endpoint_parser.h"

#include "base/error.h"
#include "base/files.h"
#include "base/reference.h"
#include "base/text.h"
#include "base/typography.h"
#include "config/secrets.h"
#include "config/url.h"
#include "formats/format.h"
#include "model/event.h"
#include "signing/schemes.h"

#include <QDir>
#include <QRegularExpression>

#include <fnmatch.h>

namespace githook
{
namespace
{

Rate parseRate(const QString& text)
{
    if (text == "none")
        return {};
    const int count = text.section('/', 0, 0).toInt();
    const QString unit = text.section('/', 1).trimmed().replace("min", "m");
    const Millis period = parseDuration(unit).value_or(parseDuration('1' + unit).value_or(0));
    if (count <= 0 || period <= 0)
        throw Error("rateLimit '" + text + "' is no rate; write one such as 5/s, 30/m or none");
    return {double(period) / count, 1};
}

void checkHeader(const QString& header)
{
    static const QRegularExpression token(R"(^[\w!#$%&'*+.^`|~-]+$)");
    static const QRegularExpression ours(
        "^(content-(length|type)|transfer-encoding|connection|(x-)?webhook-(id|source|timestamp|"
        "signature)|x-(timestamp|signature|hub-signature-256))$",
        QRegularExpression::CaseInsensitiveOption);
    const QString name = splitHeader(header).first;
    if (!header.contains(':') || !token.match(name).hasMatch())
        throw Error("a header is written as 'Name: value'");
    if (ours.match(name).hasMatch())
        throw Error("githook sets the header " + name + " itself");
}

// A mistyped event would silently match nothing.
void checkEvent(const QString& glob, const QString& format)
{
    QStringList known{event_type::push, event_type::tag, event_type::merge, event_type::release,
                      event_type::ping};
    if (format == "github")
        known << "push"
              << "create"
              << "delete"
              << "release"
              << "ping";
    const QString pattern = glob.startsWith('!') ? glob.mid(1) : glob;
    if (std::ranges::none_of(known, [&](const QString& type) {
            return ::fnmatch(qUtf8Printable(pattern), qUtf8Printable(type), 0) == 0;
        }))
        throw Error(unknownName("event", pattern, known));
}

// Taken literally, a slip here would sign with the wrong key, and nothing would say so.
void checkSource(const Confidential& value)
{
    const auto& [key, text] = value;
    if (!isIndirect(text) && key != "proxy")
        rejectUnknownSource(key, text,
                            key == "secret" ? SourceCheck::AnyPrefix : SourceCheck::KnownPrefix);
    if (text.startsWith("file:") && QDir::isRelativePath(expandHome(text.mid(5).trimmed())))
        throw Error(key + ": file: needs a path that starts with / or ~/");
    // That is what git's syntax makes of a key on its own.
    if (key != "header" && text == "true")
        throw Error(key + " needs a value");
}

QMap<QString, QStringList> collectKeys(const QList<git::ConfigEntry>& entries)
{
    QMap<QString, QStringList> keys;
    for (const git::ConfigEntry& entry : entries) {
        const EndpointKey& key = endpointKey(entry.name);
        const QStringList choices = choicesFor(key.name);
        const bool caseless = !choices.isEmpty() || key.name == QLatin1String("event");
        const QString value = caseless ? entry.value.trimmed().toLower() : entry.value.trimmed();
        if (value.isEmpty() || value.contains('\n') || value.contains('\r'))
            throw Error(QString(key.name) + " needs a value of one line");
        if (value.contains(QChar::ReplacementCharacter))
            throw Error(QString(key.name) + " is not UTF-8 text; save the file as UTF-8");
        // A response may really contain these.
        if (key.name != QLatin1String("expectBody")) {
            rejectLiteralQuotes(key.name, value);
            rejectInvisibleCharacters(key.name, value);
        }
        if (!choices.isEmpty() && !choices.contains(value))
            throw Error(unknownName(key.name, value, choices));
        if (key.shape != EndpointKey::Many)
            keys[key.name].clear();
        keys[key.name] << removeFilterCredentials(key.name, value);
    }
    return keys;
}

void fillDefaults(Endpoint& endpoint)
{
    const auto fallBack = [&](const char* key, const QStringList& values) {
        if (!endpoint.keys.contains(key) && !values.isEmpty())
            endpoint.keys[key] = values;
    };
    fallBack("format", {"githook"});
    const Format& format = formatNamed(endpoint.value("format"));
    fallBack("signature", format.defaultSignatures);
    if (endpoint.keys.contains("signature"))
        fallBack("secret", {storedReference(endpoint.name, generatedSlot)});
    fallBack("event", format.defaultEvents);
    fallBack("evidence", {"any"});
    fallBack("timeout", {"15s"});
    fallBack("retryBase", {"1s"});
    fallBack("retryMax", {"1h"});
    fallBack("giveUpAfter", {"7d"});
    const QString rate = endpoint.value("rateLimit").toLower();
    endpoint.rate = rate.isEmpty() ? format.defaultRate : parseRate(rate);
}

void checkValues(Endpoint& endpoint)
{
    const auto duration = [&](const char* key) { return durationFor(key, endpoint.value(key)); };
    endpoint.timeout = duration("timeout");
    endpoint.retry = {duration("retryBase"), duration("retryMax"), duration("giveUpAfter")};
    const auto allowHttp = git::parseBool(endpoint.value("allowHttp"));
    if (!allowHttp)
        throw Error("allowHttp is true or false, not '" + endpoint.value("allowHttp") + '\'');
    endpoint.allowHttp = *allowHttp;

    const QString url = endpoint.value("url");
    const QString proxy = endpoint.value("proxy");
    if (url.isEmpty())
        throw Error("it has no url");
    if (endpoint.isFeed() && endpoint.value("format") != "githook")
        throw Error("a feed serves only the format githook");
    if (!endpoint.isFeed() && !isIndirect(url))
        parseEndpointUrl(url, endpoint.allowHttp);
    if (!proxy.isEmpty() && proxy != "none" && !isIndirect(proxy))
        validateProxyUrl(proxy);
    for (const QString& header : endpoint.values("header"))
        checkHeader(header);
    for (const QString& event : endpoint.values("event"))
        checkEvent(event, endpoint.value("format"));
    for (const Confidential& value : confidentialIn(endpoint))
        checkSource(value);
    for (const QString& ref : endpoint.values("ref")) {
        if (std::ranges::any_of(ref, [](QChar character) { return character.isSpace(); }))
            throw Error("ref '" + ref + "' has a space, as no ref does; give `ref` once for each");
    }
    for (const char* key : {"caFile", "clientCert", "clientKey"}) {
        if (endpoint.keys.contains(key) && QDir::isRelativePath(expandHome(endpoint.value(key))))
            throw Error(QString(key) + " needs a path that starts with / or ~/");
    }
    if (endpoint.keys.contains("clientKey") && !endpoint.keys.contains("clientCert"))
        throw Error("clientKey needs a clientCert");
}

} // namespace

const EndpointKey& endpointKey(const QString& name)
{
    QStringList names;
    for (const EndpointKey& key : endpointKeys) {
        if (name.compare(key.name, Qt::CaseInsensitive) == 0)
            return key;
        names << key.name;
    }
    throw Error(unknownName("key", name, names), Error::Kind::Usage);
}

QStringList choicesFor(const QString& key)
{
    if (key == "format")
        return formatNames();
    if (key == "signature")
        return schemeNames();
    return key == "evidence" ? QStringList{"any", "confirmed"} : QStringList();
}

Endpoint parseEndpoint(const QString& name, const QList<git::ConfigEntry>& entries)
{
    // The name becomes part of a path. An invalid one is not quoted: it may be a misplaced URL.
    static const QRegularExpression shape(R"(\A\w[\w.-]{0,63}\z)",
                                          QRegularExpression::UseUnicodePropertiesOption);
    if (!shape.match(name).hasMatch())
        throw Error("an endpoint's name is up to 64 letters, digits, dots, dashes and underscores, "
                    "as in [endpoint \"deploy\"]",
                    Error::Kind::Usage);
    try {
        Endpoint endpoint{name, collectKeys(entries)};
        fillDefaults(endpoint);
        checkValues(endpoint);
        return endpoint;
    } catch (const Error& error) {
        throw Error("endpoint '" + name + "': " + error.what(), Error::Kind::Usage);
    }
}

Millis durationFor(const QString& key, const QString& value)
{
    const Millis duration = parseDuration(value).value_or(0);
    if (duration <= 0)
        throw Error(key + " '" + value + "' is no duration; write one such as 50ms, 2s, 1h or 7d");
    return duration;
}

std::pair<QString, QString> splitHeader(const QString& header)
{
    return {header.section(':', 0, 0).trimmed(), header.section(':', 1).trimmed()};
}

} // namespace githook

#include "delivery/target.h"

#include "base/error.h"
#include "base/files.h"
#include "base/reference.h"
#include "config/endpoint_parser.h"
#include "config/secrets.h"
#include "config/url.h"
#include "signing/schemes.h"

#include <algorithm>

namespace githook
{
namespace
{

void noteFile(Target& target, const QString& path)
{
    target.files[expandHome(path)] = os::fileInfo(expandHome(path).toStdString());
}

QByteArray read(Target& target, const QString& key, const QString& text)
try {
    const QString reference = toReference(text);
    if (reference.startsWith("file:")) {
        noteFile(target, reference.mid(5).trimmed());
        noteFile(target, reference.mid(5).trimmed() + ".next");
    }
    return readReference(reference);
} catch (const Error& error) {
    throw Error(key + ": " + error.what());
}

void addHeader(Target& target, const QByteArray& name, const QByteArray& text)
{
    const QByteArray value = text.trimmed();
    if (std::ranges::any_of(value, [](char byte) { return uchar(byte) < ' ' && byte != '\t'; }))
        throw Error("the header " + name + " must be one line of text");
    // HTTP allows a list in place of repeated headers.
    const auto same = std::ranges::find_if(target.headers, [&](const Header& header) {
        return header.name.compare(name, Qt::CaseInsensitive) == 0;
    });
    if (same == target.headers.end())
        target.headers << Header{name, value};
    else
        same->value += ", " + value;
    target.redactor.addSecret(value);
    target.redactor.addSecret(value.mid(value.indexOf(' ') + 1));
}

QByteArray encodeBasicCredentials(const QUrl& url)
{
    return (url.userName() + ':' + url.password()).toUtf8().toBase64();
}

void readAddress(Target& target)
{
    const Endpoint& endpoint = target.endpoint;
    const QUrl url =
        parseEndpointUrl(read(target, "url", endpoint.value("url")), endpoint.allowHttp);
    target.url = url.adjusted(QUrl::RemoveUserInfo | QUrl::RemoveFragment);
    target.urlIsSecret = isSecretUrl(endpoint, url);
    if (target.urlIsSecret)
        target.redactor.addUrl(url);
    // A name with no password is itself the token.
    target.redactor.addSecret(
        (url.password().isEmpty() ? url.userName() : url.password()).toUtf8());
    if (!url.userInfo().isEmpty() && !endpoint.keys.contains("authorization"))
        addHeader(target, "Authorization", "Basic " + encodeBasicCredentials(url));
}

void readProxy(Target& target)
{
    const QString configuredProxy = read(target, "proxy", target.endpoint.value("proxy"));
    if (!configuredProxy.isEmpty() && configuredProxy != "none")
        validateProxyUrl(configuredProxy);
    target.clientOptions.proxy = http::selectProxy(target.url, configuredProxy);
    const QUrl proxy(target.clientOptions.proxy.url);
    target.redactor.addSecret(proxy.password().toUtf8());
    if (!proxy.userInfo().isEmpty())
        target.redactor.addSecret(encodeBasicCredentials(proxy));
}

/// Returns what `readFile` returns for the path in `key`; empty if the endpoint lacks that key.
QByteArray readPemFile(Target& target, const char* key, QByteArray (*readFile)(const QString&))
try {
    if (!target.endpoint.keys.contains(key))
        return {};
    noteFile(target, target.endpoint.value(key));
    return readFile(expandHome(target.endpoint.value(key)));
} catch (const Error& error) {
    throw Error(QString(key) + ": " + error.what());
}

http::TlsOptions readTlsOptions(Target& target)
{
    const char* keySource = target.endpoint.keys.contains("clientKey") ? "clientKey" : "clientCert";
    return {readPemFile(target, "caFile", http::readCertificateFile),
            readPemFile(target, "clientCert", http::readCertificateFile),
            readPemFile(target, keySource, http::readPrivateKeyFile)};
}

} // namespace

bool Target::isFresh() const
{
    return std::all_of(files.keyValueBegin(), files.keyValueEnd(), [](const auto& file) {
        return os::fileInfo(file.first.toStdString()) == file.second;
    });
}

Target readTarget(const Endpoint& endpoint)
{
    Target target{endpoint};
    for (const QString& secret : signingSecrets(endpoint)) {
        target.secrets << read(target, "secret", secret);
        target.redactor.addSecret(target.secrets.last());
    }
    // Finds a key that does not suit its scheme before any delivery is claimed.
    sign(endpoint.values("signature"), target.secrets, {}, 0, {});
    if (endpoint.isFeed())
        return target;
    readAddress(target);
    if (endpoint.keys.contains("authorization"))
        addHeader(target, "Authorization",
                  read(target, "authorization", endpoint.value("authorization")));
    for (const QString& header : endpoint.values("header")) {
        const auto [name, value] = splitHeader(header);
        addHeader(target, name.toUtf8(), read(target, "header " + name, value));
    }
    readProxy(target);
    target.clientOptions.tls = readTlsOptions(target);
    target.clientOptions.timeout = endpoint.timeout;
    target.clientOptions.maxBodyBytes = maxStoredResponseBytes;
    return target;
}

bool runsCommand(const Endpoint& endpoint)
{
    return std::ranges::any_of(endpoint.keys, [](const QStringList& values) {
        return !values.filter("command:").isEmpty();
    });
}

} // namespace githook

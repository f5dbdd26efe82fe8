#include "config/secrets.h"

#include "base/error.h"
#include "base/files.h"
#include "base/reference.h"
#include "base/url_secrets.h"
#include "config/endpoint_parser.h"
#include "formats/format.h"
#include "os/error.h"
#include "os/file.h"
#include "os/installation.h"
#include "signing/schemes.h"

#include <QDir>
#include <QRegularExpression>
#include <QUrl>

#include <cstdio>

namespace githook
{
namespace
{

constexpr QLatin1String storedPrefix("stored:");
constexpr const char* nextSuffix = ".next";

QString fileOf(const QString& stored)
{
    return QString::fromStdString(os::stateDirectory()) + "/secrets/" +
           stored.mid(storedPrefix.size());
}

void write(const QString& stored, const QByteArray& value)
{
    writeBytes(fileOf(stored), value + '\n');
}

QString rotatableSecret(const Endpoint& endpoint)
{
    const QStringList secrets = signingSecrets(endpoint);
    if (secrets.isEmpty())
        throw Error("endpoint '" + endpoint.name + "' signs nothing, so it has no secret");
    if (endpoint.values("secret").size() > 1 || !secrets[0].startsWith(storedPrefix))
        throw Error("githook does not keep the secret of '" + endpoint.name +
                    "'; to rotate it, give `secret` twice, the old one first, and later remove "
                    "the old one");
    return secrets[0];
}

QString maskedValue(const QString& text)
{
    // A command's arguments could be the secret itself.
    if (text.startsWith("command:") && text.contains(' '))
        return text.section(' ', 0, 0) + ' ' + masked;
    return isReference(text) ? text : masked;
}

QString shownUrl(const Endpoint& endpoint, const QString& text)
{
    if (isReference(text))
        return maskedValue(text);
    const bool stored = text.startsWith(storedPrefix);
    const QUrl url(
        stored ? QString::fromStdString(os::readFile(fileOf(text).toStdString()).value_or(""))
                     .trimmed()
               : text);
    if (stored && url.isEmpty())
        return text;
    return stored || isSecretUrl(endpoint, url) ? maskedUrl(url) : text;
}

bool isConfidential(const Endpoint& endpoint, const QString& key, const QString& value)
{
    if (key == "url")
        return isSecretUrl(endpoint, value);
    return key == "proxy" ? isIndirect(value) || value.contains('@')
                          : endpointKey(key).confidential;
}

} // namespace

QString storedReference(const QString& endpoint, const QString& slot)
{
    return storedPrefix + endpoint + '/' + slot;
}

bool isIndirect(const QString& text)
{
    return text.startsWith(storedPrefix) || isReference(text);
}

QString toReference(const QString& text)
{
    return text.startsWith(storedPrefix) ? "file:" + fileOf(text) : text;
}

QString storeSecret(const QString& endpoint, const QString& key, const QByteArray& value)
{
    // Never over one in use, which must stay good until the configuration has changed too.
    QString stored = storedReference(endpoint, key);
    for (int number = 2; QFile::exists(fileOf(stored)); ++number)
        stored = storedReference(endpoint, key + '-' + QString::number(number));
    write(stored, value);
    return stored;
}

void forgetSecrets(const QString& endpoint, const QStringList& kept)
{
    QDir directory(fileOf(storedReference(endpoint, {})));
    for (const QString& file : directory.entryList(QDir::Files)) {
        if (!kept.contains(storedReference(endpoint, file.section('.', 0, 0))))
            directory.remove(file);
    }
    directory.rmdir(directory.path());
}

QByteArray newSecretFor(const Endpoint& endpoint)
{
    const QStringList schemes = endpoint.values("signature");
    if (schemes.contains("ed25519") && schemes.size() > 1)
        throw Error("one secret cannot serve ed25519, whose key stays private, and a scheme whose "
                    "key is shared; choose one, or give `secret` for each",
                    Error::Kind::Usage);
    return generateSecret(schemes.contains("ed25519"));
}

QStringList signingSecrets(const Endpoint& endpoint)
{
    QStringList secrets;
    for (const QString& secret : endpoint.values("secret")) {
        if (secret == storedReference(endpoint.name, generatedSlot) &&
            !QFile::exists(fileOf(secret)))
            write(secret, newSecretFor(endpoint));
        secrets << secret;
        if (secret.startsWith(storedPrefix) && QFile::exists(fileOf(secret + nextSuffix)))
            secrets << secret + nextSuffix;
    }
    return secrets;
}

bool isRotating(const Endpoint& endpoint)
{
    const QString first = endpoint.value("secret");
    return endpoint.values("secret").size() > 1 ||
           (first.startsWith(storedPrefix) && QFile::exists(fileOf(first + nextSuffix)));
}

QByteArray startRotation(const Endpoint& endpoint)
{
    const QString next = rotatableSecret(endpoint) + nextSuffix;
    if (isRotating(endpoint))
        throw Error("the secret of '" + endpoint.name +
                    "' is already being rotated; end that with --finish");
    QByteArray secret = newSecretFor(endpoint);
    write(next, secret);
    return secret;
}

QByteArray finishRotation(const Endpoint& endpoint)
{
    const QString current = rotatableSecret(endpoint);
    if (!isRotating(endpoint))
        throw Error("the secret of '" + endpoint.name + "' is not being rotated");
    const std::string file = fileOf(current).toStdString();
    if (std::rename((file + nextSuffix).c_str(), file.c_str()) != 0)
        os::fail("replace " + file);
    os::syncDirectory(file.substr(0, file.rfind('/')));
    return readReference(toReference(current));
}

bool isSecretUrl(const Endpoint& endpoint, const QUrl& url)
{
    return isIndirect(endpoint.value("url")) || formatNamed(endpoint.value("format")).urlIsSecret ||
           mayContainSecret(url);
}

QString maskedUrl(const QUrl& url)
{
    return url.toString(QUrl::RemoveUserInfo | QUrl::RemovePath | QUrl::RemoveQuery |
                        QUrl::RemoveFragment) +
           '/' + masked;
}

QString removeFilterCredentials(const QString& key, QString value)
{
    // A "?" without a later "=" is a wildcard.
    static const QRegularExpression credentials(R"((?<=://)[^/]*@|\?[^/]*=.*)");
    const bool isCloneUrl = (key == "repository" || key == "remote") && value.contains("://");
    return isCloneUrl ? value.remove(credentials) : value;
}

QList<Confidential> confidentialIn(const Endpoint& endpoint)
{
    QList<Confidential> found;
    for (const auto& [key, values] : endpoint.keys.asKeyValueRange()) {
        for (const QString& value : values) {
            if (isConfidential(endpoint, key, value))
                found << Confidential{key, key == "header" ? splitHeader(value).second : value};
        }
    }
    return found;
}

QMap<QString, QStringList> maskedKeys(const Endpoint& endpoint)
{
    QMap<QString, QStringList> keys = endpoint.keys;
    for (auto [key, values] : keys.asKeyValueRange()) {
        for (QString& value : values) {
            if (key == "url")
                value = shownUrl(endpoint, value);
            else if (key == "header")
                value = splitHeader(value).first + ": " + maskedValue(splitHeader(value).second);
            else if (isConfidential(endpoint, key, value))
                value = maskedValue(value);
        }
    }
    return keys;
}

} // namespace githook

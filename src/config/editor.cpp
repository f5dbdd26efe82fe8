#include "config/editor.h"

#include "base/error.h"
#include "base/files.h"
#include "base/reference.h"
#include "config/endpoint_parser.h"
#include "config/secrets.h"
#include "os/file.h"
#include "os/installation.h"
#include "signing/schemes.h"

#include <QDir>
#include <QRegularExpression>
#include <QScopeGuard>
#include <QUrl>

namespace githook
{
namespace
{

using Keys = QMap<QString, QStringList>;

constexpr const char* opening =
    "# githook's settings, in git's syntax. Edits apply at once; `githook doctor` checks them.\n";

QString configPath()
{
    return QString::fromStdString(os::configFile());
}

// The agent runs in /, so a relative path would mean something else to it.
QString anchored(const QString& key, const QString& value, const QString& directory)
{
    const auto absolute = [&](const QString& path) {
        return path.startsWith('~') ? path : QDir::cleanPath(QDir(directory).filePath(path));
    };
    if (key == "header") {
        const auto [name, text] = splitHeader(value);
        return text.startsWith("file:") ? name + ": file:" + absolute(text.mid(5)) : value;
    }
    if (endpointKey(key).confidential && value.startsWith("file:"))
        return "file:" + absolute(value.mid(5));
    const bool isPath = key == "caFile" || key == "clientCert" || key == "clientKey" ||
                        (key == "repository" && value.startsWith('.'));
    return isPath ? absolute(value) : value;
}

Keys normalised(const EndpointEdit& edit)
{
    Keys keys;
    for (const auto& [name, values] : edit.keys.asKeyValueRange()) {
        const EndpointKey& key = endpointKey(name);
        if (key.shape != EndpointKey::Many && values.size() > 1)
            throw Error(QString(key.name) + " takes one value", Error::Kind::Usage);
        QStringList& list = keys[key.name];
        for (const QString& value : values)
            list << anchored(key.name, removeFilterCredentials(key.name, value.trimmed()),
                             edit.directory);
    }
    return keys;
}

/// One endpoint's entries, named by their key alone.
QList<git::ConfigEntry> entriesOf(const QList<git::ConfigEntry>& all, const QString& name)
{
    QList<git::ConfigEntry> entries;
    for (const auto& [full, value] : all) {
        if (const QString key = full.section('.', -1); full == "endpoint." + name + '.' + key)
            entries << git::ConfigEntry{key, value};
    }
    return entries;
}

/// The endpoint as the edit would leave it, with its secrets still literal.
Endpoint outcomeOf(const QString& name, const Keys& changes)
{
    QList<git::ConfigEntry> entries = entriesOf(git::readConfig(configPath()), name);
    entries.removeIf([&](const git::ConfigEntry& entry) {
        return changes.contains(endpointKey(entry.name).name);
    });
    for (const auto& [key, values] : changes.asKeyValueRange()) {
        for (const QString& value : values)
            entries << git::ConfigEntry{key, value};
    }
    Endpoint endpoint = parseEndpoint(name, entries);
    QByteArrayList secrets;
    for (const QString& secret : changes.value("secret")) {
        if (isIndirect(secret))
            return endpoint;
        secrets << secret.toUtf8();
    }
    if (!secrets.isEmpty())
        sign(endpoint.values("signature"), secrets, {}, 0, {});
    return endpoint;
}

void checkStoredSecrets(const Endpoint& endpoint)
try {
    QByteArrayList secrets;
    for (const QString& secret : signingSecrets(endpoint)) {
        if (isReference(secret))
            return;
        secrets << readReference(toReference(secret));
    }
    sign(endpoint.values("signature"), secrets, {}, 0, {});
} catch (const Error& error) {
    throw Error(QString(error.what()) + "; add `--unset secret` to have a new one made");
}

QString concealed(const Endpoint& endpoint, const QString& key, const QString& value,
                  bool secretUrl)
{
    const auto store = [&](const QString& text) {
        return isIndirect(text) ? text : storeSecret(endpoint.name, key, text.toUtf8());
    };
    if (key == "header")
        return splitHeader(value).first + ": " + store(splitHeader(value).second);
    if (key == "url")
        return !endpoint.isFeed() && (secretUrl || isSecretUrl(endpoint, value)) ? store(value)
                                                                                 : value;
    if (key == "proxy" && !value.contains('@'))
        return value;
    return endpointKey(key).confidential ? store(value) : value;
}

/// Removes the stored secrets that the settings no longer name.
void tidySecrets(const QString& name, const Settings& settings)
{
    QStringList used;
    for (const Endpoint& endpoint : settings.endpoints) {
        for (const Confidential& value : confidentialIn(endpoint))
            used << value.text;
    }
    forgetSecrets(name, used);
}

/// Only the main file is edited, so what an included one says would stay in force.
void checkInForce(const QList<git::ConfigEntry>& entries, const QString& name, const Keys& wanted)
{
    Keys found;
    for (const auto& [key, value] : entriesOf(entries, name))
        found[endpointKey(key).name] << value;
    for (const auto& [key, values] : wanted.asKeyValueRange()) {
        const bool lastWins = endpointKey(key).shape != EndpointKey::Many && !values.isEmpty();
        if (lastWins ? !found[key].endsWith(values[0]) : found[key] != values)
            throw Error("endpoint '" + name + "' is in a file that " + configPath() +
                        " includes; change it there");
    }
}

/// libgit2 leaves the header of an empty section. As Latin-1, every other byte stays as it is.
QByteArray withoutHeader(const QByteArray& text, const QString& name)
{
    const QRegularExpression header(
        R"(^[ \t]*\[(?i:endpoint) +")" +
            QRegularExpression::escape(QString::fromLatin1(name.toUtf8())) + R"("\][ \t]*\r?\n)",
        QRegularExpression::MultilineOption);
    return QString::fromLatin1(text).remove(header).toLatin1();
}

void apply(const QString& name, const Keys& keys)
{
    const QString path = configPath();
    // Beside the file, so that its relative includes still work.
    const QString draft = path + ".draft";
    const auto cleanUp = qScopeGuard([&] { QFile::remove(draft); });
    writeBytes(draft, QFile::exists(path) ? readBytes(path) : QByteArray(opening));
    for (const EndpointKey& key : endpointKeys) {
        if (keys.contains(key.name))
            git::writeConfig(draft, "endpoint." + name + '.' + key.name, keys[key.name]);
    }
    const QList<git::ConfigEntry> entries = git::readConfig(draft);
    checkInForce(entries, name, keys);
    const Settings settings = parseSettings(entries);
    const QByteArray text = readBytes(draft);
    writeBytes(path, settings.find(name) ? text : withoutHeader(text, name));
    tidySecrets(name, settings);
}

void applyConcealed(const Endpoint& endpoint, Keys keys, bool secretUrl)
{
    for (auto [key, values] : keys.asKeyValueRange()) {
        for (QString& value : values)
            value = concealed(endpoint, key, value, secretUrl);
    }
    apply(endpoint.name, keys);
}

} // namespace

void checkNewEndpoint(const Settings& settings, const EndpointEdit& edit)
{
    if (settings.find(edit.name))
        throw Error("there is already an endpoint '" + edit.name +
                    "'; change it with `githook endpoint set`, or choose another name");
    const Keys keys = normalised(edit);
    const Endpoint endpoint = outcomeOf(edit.name, keys);
    if (!keys.contains("secret"))
        newSecretFor(endpoint);
}

QByteArray addEndpoint(const Settings& settings, const EndpointEdit& edit)
{
    checkNewEndpoint(settings, edit);
    Keys keys = normalised(edit);
    const Endpoint endpoint = outcomeOf(edit.name, keys);
    QByteArray generated;
    if (!keys.contains("secret") && endpoint.keys.contains("signature")) {
        generated = newSecretFor(endpoint);
        keys["secret"] = QStringList{generated};
    }
    applyConcealed(endpoint, keys, edit.secretUrl);
    return generated;
}

void changeEndpoint(const Settings& settings, const EndpointEdit& edit)
{
    const Endpoint& old = settings.endpoint(edit.name);
    Keys keys = normalised(edit);
    const Endpoint endpoint = outcomeOf(edit.name, keys);
    if (keys.contains("secret") && keys["secret"].isEmpty() && endpoint.keys.contains("signature"))
        keys["secret"] = QStringList{newSecretFor(endpoint)};
    else if (!keys.contains("secret") && old.keys.contains("secret") &&
             endpoint.values("signature") != old.values("signature"))
        checkStoredSecrets(endpoint);
    // A new format, or the user's word, can make the present URL a secret.
    if (!keys.contains("url") && (edit.secretUrl || keys.contains("format")))
        keys["url"] = old.values("url");
    applyConcealed(endpoint, keys, edit.secretUrl);
}

void removeEndpoint(const QString& name)
{
    Keys keys;
    for (const EndpointKey& key : endpointKeys)
        keys[key.name] = {};
    apply(name, keys);
}

} // namespace githook

#include "config/source.h"

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "os/installation.h"

#include <QDeadlineTimer>
#include <QDir>
#include <QThread>

namespace githook
{
namespace
{

constexpr int saveGraceMs = 500;

QString lastGoodFile()
{
    return QString::fromStdString(os::stateDirectory()) + "/last-good-config.json";
}

void saveLastGood(const QList<git::ConfigEntry>& entries)
try {
    QJsonArray pairs;
    for (const auto& [name, value] : entries)
        pairs << QJsonArray{name, value};
    const QByteArray bytes = toJson({{"entries", pairs}});
    if (os::readFile(lastGoodFile().toStdString()) != bytes.toStdString())
        writeBytes(lastGoodFile(), bytes);
} catch (const std::exception&) {
    // With none, a broken file at the next start holds events back, rather than misroute them.
    QFile::remove(lastGoodFile());
}

QList<git::ConfigEntry> loadLastGood()
{
    QList<git::ConfigEntry> entries;
    for (const QJsonValue pair : parseObject(readBytes(lastGoodFile()))["entries"].toArray())
        entries << git::ConfigEntry{pair[0].toString(), pair[1].toString()};
    return entries;
}

// libgit2 takes these for an empty file, which would quietly drop every event.
void checkReadable(const QString& path)
{
    const QFileInfo file(path);
    if (file.isSymLink() && !file.exists())
        throw Error("it is a link to " + file.symLinkTarget() + ", which is missing");
    if (file.isDir())
        throw Error("it is a directory");
    const QByteArray text = file.exists() ? readBytes(path) : QByteArray();
    if (text.contains('\0'))
        throw Error("it is not UTF-8 text (UTF-16, perhaps); save it as UTF-8");
    if (text.contains('\r') && !text.contains('\n'))
        throw Error("its lines end in a bare CR; save it with LF or CRLF");
}

/// An editor empties the file, or moves it aside, just before it writes it. An event that was
/// routed in that instant would go nowhere.
void awaitEditor(const QString& path)
{
    const QDeadlineTimer deadline(saveGraceMs);
    while (QFileInfo(path).size() == 0 && !deadline.hasExpired())
        QThread::msleep(5);
}

} // namespace

SettingsSource::Snapshot SettingsSource::current()
{
    const std::lock_guard lock(m_mutex);
    bool changed = m_files.isEmpty();
    for (const auto& [path, info] : m_files.asKeyValueRange())
        changed |= os::fileInfo(path.toStdString()) != info;
    if (changed)
        load();
    return m_snapshot;
}

std::shared_ptr<const Settings> SettingsSource::required()
{
    const auto [settings, problem, isMissing] = current();
    if (!settings)
        throw Error(problem);
    return settings;
}

QStringList SettingsSource::directories()
{
    const std::lock_guard lock(m_mutex);
    QStringList found;
    for (const QString& path : m_files.keys()) {
        for (const QString& file : {path, QFileInfo(path).canonicalFilePath()}) {
            if (!file.isEmpty())
                found << QFileInfo(file).path();
        }
    }
    found.removeDuplicates();
    return found;
}

void SettingsSource::use(const QList<git::ConfigEntry>& entries)
{
    if (m_snapshot.settings && entries == m_entries)
        return;
    m_snapshot.settings = std::make_shared<const Settings>(parseSettings(entries));
    m_entries = entries;
}

void SettingsSource::follow(const QString& path, QStringList& visited)
{
    visited << path;
    if (!m_files.contains(path))
        m_files[path] = os::fileInfo(path.toStdString());
    checkReadable(path);
    for (const auto& [name, value] : git::readConfig(path)) {
        const QString included = QDir::cleanPath(QFileInfo(path).dir().filePath(expandHome(value)));
        try {
            if (name == "include.path" && !visited.contains(included))
                follow(included, visited);
        } catch (const Error& error) {
            throw Error(included + ": " + error.what());
        }
    }
}

void SettingsSource::useLastGood()
try {
    if (!m_snapshot.settings)
        use(loadLastGood());
} catch (const std::exception&) {
    m_snapshot.settings.reset();
}

void SettingsSource::load()
{
    const QString path = QString::fromStdString(os::configFile());
    for (auto [file, info] : m_files.asKeyValueRange()) {
        if (info && info->size > 0)
            awaitEditor(file);
        info = os::fileInfo(file.toStdString());
    }
    m_snapshot.isMissing = false;
    try {
        QStringList visited;
        follow(path, visited);
        if (!QFileInfo::exists(path)) {
            useLastGood();
            m_snapshot.isMissing = m_snapshot.settings && !m_snapshot.settings->endpoints.isEmpty();
        }
        if (m_snapshot.isMissing) {
            m_snapshot.problem =
                path + " is missing: events are routed by the last good settings, and deliveries "
                       "wait for its return. To have no endpoints, leave an empty file there";
            return;
        }
        const QList<git::ConfigEntry> entries = git::readConfig(path);
        use(entries);
        m_snapshot.problem.clear();
        saveLastGood(entries);
    } catch (const std::exception& error) {
        useLastGood();
        m_snapshot.problem = path + ": " + error.what() +
                             (m_snapshot.settings ? " (the last good settings stay in force)"
                                                  : " (events wait until it is mended)");
    }
}

} // namespace githook

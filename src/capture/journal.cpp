#include "capture/journal.h"

#include "base/json.h"
#include "base/log.h"
#include "capture/own_files.h"
#include "os/error.h"
#include "queue/order.h"
#include "queue/store.h"

#include <QDir>
#include <QJsonDocument>

#include <cstdio>
#include <fcntl.h>

namespace githook::capture
{
namespace
{

const QString journalPrefix = "journal-";

// A file of this size replaces the one with the suffix.
constexpr int64_t maxJournalBytes = int64_t(2) * 1024 * 1024;
constexpr const char* rotatedSuffix = ".1";

std::string getJournalPath(Database& database, const QString& commonDirectory)
{
    return ownPath(commonDirectory, journalPrefix + queue::installationId(database)).toStdString();
}

qint64 readStoredPosition(Database& database, const Clone& clone)
{
    return database.value("SELECT position FROM journal_positions WHERE clone = ?", {clone.row})
        .toLongLong();
}

void storePosition(Database& database, const Clone& clone, qint64 position)
{
    database.execute("REPLACE INTO journal_positions VALUES (?, ?)", {clone.row, position});
}

/// Returns 0 for a line that is cut short.
qint64 parsePosition(std::string_view line)
{
    const size_t tab = line.rfind('\t');
    return tab == std::string_view::npos ? 0 : QByteArrayView(line.substr(tab + 1)).toLongLong();
}

bool endsWith(const std::string& path, std::string_view ending)
{
    const int64_t size = os::fileInfo(path).value_or(os::FileInfo()).size;
    return os::readRange(os::openFile(path, O_RDONLY).get(), size - int64_t(ending.size()), size) ==
           ending;
}

QJsonObject serializeOperation(const CapturedOperation& operation)
{
    QJsonArray events;
    for (const queue::NewEvent& event : operation.events)
        events << queue::serializeEvent(event);
    QJsonObject json{{"events", events}, {"push_key", operation.pushKey}};
    if (const auto& missing = operation.missingEntry)
        json["missing_entry"] = QJsonObject{{"key", missing->first}, {"time", missing->second}};
    if (const auto& entry = operation.entry)
        json["entry"] = QJsonObject{{"is_tag", entry->kind == Entry::Kind::Tag},
                                    {"ref", entry->ref},
                                    {"after", entry->after},
                                    {"hash", QString::number(entry->hash)}};
    return json;
}

CapturedOperation parseOperation(const QJsonValue& json)
{
    CapturedOperation operation{.pushKey = json["push_key"].toString()};
    for (const QJsonValue event : json["events"].toArray())
        operation.events << queue::parseEvent(event);
    if (const QJsonValue missing = json["missing_entry"]; missing.isObject())
        operation.missingEntry = {missing["key"].toString(), missing["time"].toInteger()};
    if (const QJsonValue entry = json["entry"]; entry.isObject())
        operation.entry =
            Entry{.kind = entry["is_tag"].toBool() ? Entry::Kind::Tag : Entry::Kind::Push,
                  .ref = entry["ref"].toString(),
                  .after = entry["after"].toString(),
                  .hash = entry["hash"].toString().toLongLong()};
    return operation;
}

void appendLine(const std::string& path, const QByteArray& line)
try {
    const int64_t size = os::fileInfo(path).value_or(os::FileInfo()).size;
    // A failed write may have left a partial line.
    const std::string prefix = size == 0 || endsWith(path, "\n") ? "" : "\n";
    if (size > maxJournalBytes)
        std::rename(path.c_str(), (path + rotatedSuffix).c_str());
    const os::Fd file = os::openFile(path, O_WRONLY | O_CREAT | O_APPEND);
    if (!file)
        os::fail("open " + path);
    os::writeAll(file.get(), prefix + line.toStdString());
} catch (const std::exception& error) {
    logLine(QString("the journal is incomplete: ") + error.what());
}

} // namespace

void appendToJournal(Database& database, const Clone& clone,
                     const QList<CapturedOperation>& operations, Millis now)
{
    if (operations.isEmpty() || !clone.enabled)
        return;
    const qint64 previous = readStoredPosition(database, clone);
    const qint64 position = queue::getNextSequence(previous, now);
    storePosition(database, clone, position);
    QJsonArray list;
    for (const CapturedOperation& operation : operations)
        list << serializeOperation(operation);
    appendLine(getJournalPath(database, clone.common),
               toJson({{"previous", previous}, {"operations", list}}) + '\t' +
                   QByteArray::number(position) + '\n');
}

JournalReplay replayJournal(Database& database, const Clone& clone, const Settings& settings,
                            Millis now)
{
    const std::string path = getJournalPath(database, clone.common);
    const qint64 storedPosition = readStoredPosition(database, clone);
    if (endsWith(path, '\t' + std::to_string(storedPosition) + '\n'))
        return {};
    const std::string text =
        os::readFile(path + rotatedSuffix).value_or("") + os::readFile(path).value_or("");
    JournalReplay replay;
    qint64 position = storedPosition;
    std::optional<spool::Nanos> gapEnd;
    for (const std::string_view line : os::split(text, '\n')) {
        const qint64 linePosition = parsePosition(line);
        if (linePosition <= position)
            continue;
        const QByteArrayView json = line.substr(0, line.rfind('\t'));
        const QJsonDocument record = QJsonDocument::fromJson(json.toByteArray());
        if (!record.isObject())
            continue;
        const bool followsGap = record["previous"].toInteger() != position;
        replay.isRestoredQueue |= followsGap || position != storedPosition;
        // A backup that has no position may be older than the journal.
        if (followsGap || position == 0)
            gapEnd = linePosition * 1000;
        for (const QJsonValue each : record["operations"].toArray()) {
            CapturedOperation operation = parseOperation(each);
            replay.events << storeOperation(database, clone, operation, settings, now);
        }
        position = linePosition;
    }
    if (position == storedPosition)
        return {};
    storePosition(database, clone, position);
    // The lost queue captured these too. As new events they would follow the replayed ones.
    if (gapEnd && replay.isRestoredQueue)
        markEntriesSeenBefore(database, clone, *gapEnd);
    logLine(QString("restored %1 events of %2 that the queue lacked")
                .arg(QString::number(replay.events.size()), clone.profile.path));
    return replay;
}

void deleteJournals(const QString& commonDirectory)
{
    QDir directory(ownPath(commonDirectory, {}));
    for (const QString& name : directory.entryList({journalPrefix + '*'}, QDir::Files))
        directory.remove(name);
}

} // namespace githook::capture

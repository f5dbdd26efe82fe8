#include "capture/reflogs.h"

#include "os/hash.h"
#include "spool/reflog_line.h"

#include <QHash>

#include <algorithm>
#include <fcntl.h>
#include <set>

namespace githook::capture
{
namespace
{

using spool::ReflogLine;

constexpr qint64 tailBytes = 256;

// Reading this much again is cheaper than a write to the disk after every commit.
constexpr qint64 unmarkedBytes = qint64(16) * 1024;

QString text(std::string_view bytes)
{
    return QString::fromUtf8(bytes.data(), qsizetype(bytes.size()));
}

std::string pathOf(const Clone& clone, const QString& ref)
{
    return (clone.common + "/logs/" + ref).toStdString();
}

std::optional<Entry::Kind> kindOf(const QString& ref, const ReflogLine& line)
{
    const std::string_view message = line.message;
    if (ref.startsWith(u"refs/remotes/"))
        return line.isPush() ? std::optional(Entry::Kind::Push) : std::nullopt;
    if (ref.startsWith(u"refs/tags/"))
        return message.starts_with("tag: tagging") ? std::optional(Entry::Kind::Tag) : std::nullopt;
    const bool isPull = message.starts_with("pull ") || message.starts_with("pull:");
    const bool isMerge =
        message.starts_with("merge ") || message.starts_with("merge:") ||
        message.starts_with("commit (merge):") ||
        (isPull && (message.contains(": Merge made") || message.ends_with(": In-index merge")));
    return isMerge ? std::optional(Entry::Kind::Merge) : std::nullopt;
}

/// The ref's name before this line, if the line tells of a renaming or a copy.
std::optional<QString> formerName(std::string_view message)
{
    for (const std::string_view start :
         {"Branch: renamed ", "Branch: copied ", "remote: renamed "}) {
        if (message.starts_with(start))
            return text(
                message.substr(start.size(), message.find(' ', start.size()) - start.size()));
    }
    return std::nullopt;
}

QList<Entry> entriesIn(std::string_view bytes, Log& log)
{
    QList<Entry> entries;
    QString ref = log.ref;
    const auto lines = os::split(bytes, '\n');
    for (auto each = lines.rbegin(); each != lines.rend(); ++each) {
        const auto line = ReflogLine::parse(*each);
        if (!line)
            continue;
        const bool isLast = each == lines.rbegin();
        if (isLast)
            log.tip = text(line->after);
        if (const auto former = formerName(line->message))
            ref = *former;
        const auto kind = kindOf(log.ref, *line);
        if (!kind)
            continue;
        // A line has whole seconds, which cannot order a tag and its push; the file has more.
        const bool isStamped = isLast && log.file.modified / spool::second == line->seconds;
        const spool::Nanos seconds = std::min(line->seconds, INT64_MAX / spool::second - 1);
        entries << Entry{*kind,
                         ref,
                         text(line->before),
                         text(line->after),
                         isStamped ? log.file.modified : seconds * spool::second,
                         line->hash,
                         0,
                         text(line->person),
                         *kind == Entry::Kind::Merge ? text(line->message) : QString()};
    }
    std::ranges::reverse(entries);
    QHash<std::pair<QString, qint64>, int> counts;
    for (Entry& entry : entries)
        entry.ordinal = ++counts[{entry.ref, entry.hash}];
    return entries;
}

qint64 tailOf(int file, qint64 size)
{
    return os::fingerprint(os::readRange(file, std::max<qint64>(0, size - tailBytes), size));
}

/// The entries in the whole lines from `from` on.
QList<Entry> readFrom(int file, qint64 from, Log& log)
{
    std::string bytes = os::readRange(file, from, log.file.size);
    bytes.resize(bytes.rfind('\n') + 1);
    log.size = from + qint64(bytes.size());
    log.tail = tailOf(file, log.size);
    const QList<Entry> entries = entriesIn(bytes, log);
    log.isWorthMarking = !entries.isEmpty() || log.size - from > unmarkedBytes;
    return entries;
}

bool isAnySeen(Database& database, const Clone& clone, const QList<Entry>& entries)
{
    return std::ranges::any_of(entries, [&](const Entry& entry) {
        return database
            .value("SELECT 1 FROM seen WHERE clone = ? AND ref = ? AND hash = ?",
                   {clone.row, entry.ref, entry.hash})
            .isValid();
    });
}

void keepUnseen(Database& database, const Clone& clone, const QList<Entry>& entries, Log& log)
{
    QHash<QString, QHash<qint64, int>> seen;
    const auto countUnder = [&](const QString& ref, qint64 hash) {
        if (!seen.contains(ref)) {
            QHash<qint64, int>& counts = seen[ref];
            for (const Row& row : database.rows(
                     "SELECT hash, count FROM seen WHERE clone = ? AND ref = ?", {clone.row, ref}))
                counts.insert(row[0].toLongLong(), row[1].toInt());
        }
        return seen[ref].value(hash);
    };
    log.fresh.clear();
    for (const Entry& entry : entries) {
        if (entry.ordinal > countUnder(entry.ref, entry.hash))
            log.fresh << entry;
        if (entry.ref != log.ref)
            log.inherited[entry.hash] = entry.ordinal;
    }
}

} // namespace

bool isOfInterest(const QString& ref)
{
    return !ref.endsWith(u".lock") && !ref.contains(u"/.") &&
           (ref.startsWith(u"refs/heads/") || ref.startsWith(u"refs/tags/") ||
            (ref.startsWith(u"refs/remotes/") && !ref.endsWith(u"/HEAD")));
}

QStringList loggedRefs(const QString& common)
{
    const std::string logs = common.toStdString() + "/logs/";
    QStringList refs;
    os::walkFiles(logs + "refs", [&](const std::string& path, const os::FileInfo&) {
        if (const QString ref = text(path.substr(logs.size())); isOfInterest(ref))
            refs << ref;
    });
    return refs;
}

std::optional<Log> readLog(Database& database, const Clone& clone, const QString& ref)
{
    const std::string path = pathOf(clone, ref);
    const auto info = os::fileInfo(path);
    if (!info || info->isDirectory)
        return std::nullopt;
    const Row cursor =
        database.row("SELECT inode, size, modified, tail FROM logs WHERE clone = ? AND ref = ?",
                     {clone.row, ref});
    const qint64 size = cursor.value(1).toLongLong();
    const bool isSameFile = cursor.value(0) == qint64(info->inode) && size <= info->size;
    if (isSameFile && size == info->size && cursor[2] == qint64(info->modified))
        return std::nullopt;
    const os::Fd file = os::openFile(path, O_RDONLY);
    if (!file)
        return std::nullopt;
    Log log{.ref = ref, .file = *info};
    if (isSameFile && cursor[3] == tailOf(file.get(), size)) {
        log.fresh = readFrom(file.get(), size, log);
        // Only the whole log gives the ordinal of a line that has been there before.
        if (!isAnySeen(database, clone, log.fresh))
            return log;
    }
    keepUnseen(database, clone, readFrom(file.get(), 0, log), log);
    return log;
}

bool mayBeMovingLogs(const Clone& clone)
{
    // Newer gits copy a remote's logs line by line, under this lock. A crash can leave it behind.
    const auto lock = os::fileInfo(clone.common.toStdString() + "/packed-refs.lock");
    return lock && qAbs(spool::now() - lock->modified) < 30 * spool::second;
}

bool mayBeIncomplete(const Clone& clone, const Log& log, const git::Repository& repository)
{
    // In this order: git moves the log, adds the line, and only then writes the ref.
    return !log.ref.startsWith(u"refs/tags/") &&
           ((repository.target(log.ref) != log.tip &&
             qAbs(spool::now() - log.file.changed) < spool::second) ||
            mayBeMovingLogs(clone) || os::fileInfo(pathOf(clone, log.ref)) != log.file);
}

void noteDeleted(Database& database, const Clone& clone, const QString& ref)
{
    // A branch's lines may live on in a copy.
    if (ref.startsWith(u"refs/heads/"))
        return;
    const QVariant modified =
        database.value("SELECT modified FROM logs WHERE clone = ? AND ref = ?", {clone.row, ref});
    const auto info = os::fileInfo(pathOf(clone, ref));
    // Lines of different seconds differ anyway, and a log that was only restored keeps its past.
    const qint64 later = info && modified.isValid() ? info->modified - modified.toLongLong() : 0;
    if (later <= 0 || later > 2 * spool::second)
        return;
    // Newer gits rename a remote by deleting each log and writing it anew, past and all.
    if (os::readFile(pathOf(clone, ref)).value_or("").contains("\tremote: renamed "))
        return;
    database.execute("DELETE FROM logs WHERE clone = ? AND ref = ?", {clone.row, ref});
    database.execute("DELETE FROM seen WHERE clone = ? AND ref = ?", {clone.row, ref});
}

void markSeen(Database& database, const Clone& clone, const Entry& entry)
{
    database.execute(
        "INSERT INTO seen VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
        {clone.row, entry.ref, entry.hash});
}

void markRead(Database& database, const Clone& clone, const Log& log)
{
    // The line that tells of the renaming may expire before those above it.
    for (const auto& [hash, count] : log.inherited.asKeyValueRange())
        database.execute("INSERT OR IGNORE INTO seen VALUES (?, ?, ?, ?)",
                         {clone.row, log.ref, hash, count});
    database.execute("REPLACE INTO logs VALUES (?, ?, ?, ?, ?, ?)",
                     {clone.row, log.ref, qint64(log.file.inode), log.size,
                      qint64(log.file.modified), log.tail});
}

void markEntriesSeenBefore(Database& database, const Clone& clone, spool::Nanos cutoff)
{
    QList<Log> logs;
    for (const QString& ref : loggedRefs(clone.common)) {
        if (auto log = readLog(database, clone, ref))
            logs << std::move(*log);
    }
    dropCopies(logs);
    for (Log& log : logs) {
        const bool hasLaterEntries =
            log.fresh.removeIf([&](const Entry& entry) { return entry.time >= cutoff; }) > 0;
        for (const Entry& entry : std::as_const(log.fresh))
            markSeen(database, clone, entry);
        if (!hasLaterEntries)
            markRead(database, clone, log);
    }
}

void dropCopies(QList<Log>& logs)
{
    std::set<std::tuple<QString, qint64, int>> met;
    for (Log& log : logs)
        log.fresh.removeIf([&](const Entry& entry) {
            return !met.emplace(entry.ref, entry.hash, entry.ordinal).second;
        });
}

} // namespace githook::capture

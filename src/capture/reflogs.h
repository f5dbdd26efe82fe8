#pragma once

#include "capture/clone.h"
#include "git/repository.h"
#include "os/file.h"
#include "spool/record.h"

#include <QMap>

/// Finding the reflog entries that have not been dealt with.
///
/// An entry is known by its hash and by its ordinal among identical ones, under the name that its
/// ref had when git wrote it. So nothing is new because a log was expired, renamed or copied.
namespace githook::capture
{

struct Entry {
    enum class Kind { Push, Tag, Merge };

    Kind kind = Kind::Push;
    QString ref; ///< Its name at the time.
    QString before;
    QString after;
    spool::Nanos time = 0;
    qint64 hash = 0;
    int ordinal = 0;
    QString person;  ///< As in spool::ReflogLine.
    QString message; ///< May hold a URL's token, so it must never be stored.
};

struct Log {
    QString ref;
    QList<Entry> fresh; ///< Oldest first.
    os::FileInfo file;

    QString tip; ///< The id in the last line.

    // For markRead().
    qint64 size = 0;
    qint64 tail = 0;
    bool isWorthMarking = false;
    QMap<qint64, int> inherited; ///< How many of each hash came from the ref's former names.
};

/// Whether this ref's log can hold an event.
bool isOfInterest(const QString& ref);

/// Every such ref that has a log.
QStringList loggedRefs(const QString& common);

/// Nothing when the log is absent or unchanged.
std::optional<Log> readLog(Database& database, const Clone& clone, const QString& ref);

/// Whether git may be renaming a remote just now.
bool mayBeMovingLogs(const Clone& clone);

/// Whether git may be renaming the ref just now, so that the line which says so was not read.
bool mayBeIncomplete(const Clone& clone, const Log& log, const git::Repository& repository);

/// Call when git has deleted the log and begun it again: identical lines in it are new.
void noteDeleted(Database& database, const Clone& clone, const QString& ref);

// Call these two inside the transaction that stores what the entries led to.

void markSeen(Database& database, const Clone& clone, const Entry& entry);

/// Once all its fresh entries are seen, lets the next reading start where this one ended.
void markRead(Database& database, const Clone& clone, const Log& log);

/// Marks as seen every entry of the clone that is dated before `cutoff`.
void markEntriesSeenBefore(Database& database, const Clone& clone, spool::Nanos cutoff);

/// A copied branch shares its past with the original, so two logs can hold one fresh entry.
void dropCopies(QList<Log>& logs);

} // namespace githook::capture

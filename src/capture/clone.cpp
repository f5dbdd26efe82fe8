#include "capture/clone.h"

#include "base/json.h"

namespace githook::capture
{
namespace
{

QList<Clone> select(Database& database, const QString& column, const QVariant& value)
{
    QList<Clone> clones;
    for (const Row& row : database.rows(
             "SELECT id, token, common, enabled, hook, problem, profile FROM clones WHERE " +
                 column + " = ? ORDER BY id",
             {value}))
        clones << Clone{row[0].toLongLong(),
                        row[1].toString(),
                        row[2].toString(),
                        row[3].toBool(),
                        row[4].toString(),
                        row[5].toString(),
                        Profile::fromJson(parseObject(row[6].toByteArray()))};
    return clones;
}

std::optional<Clone> only(const QList<Clone>& clones)
{
    return clones.isEmpty() ? std::nullopt : std::optional(clones[0]);
}

} // namespace

QList<Clone> enabledClones(Database& database)
{
    return select(database, "enabled", 1);
}

std::optional<Clone> cloneInRow(Database& database, qint64 row)
{
    return only(select(database, "id", row));
}

std::optional<Clone> cloneWithToken(Database& database, const QString& token)
{
    return only(select(database, "token", token));
}

QList<Clone> clonesAt(Database& database, const QString& common)
{
    return select(database, "common", common);
}

void saveClone(Database& database, Clone& clone)
{
    if (cloneInRow(database, clone.row) == clone)
        return;
    database.transaction([&] {
        clone.row = database.insert("REPLACE INTO clones VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?)",
                                    {clone.row, clone.token, clone.common, int(clone.enabled),
                                     clone.hook, clone.problem, toJson(clone.profile.toJson())});
    });
}

void copyHistory(Database& database, qint64 from, qint64 to)
{
    database.execute("INSERT INTO seen SELECT ?, ref, hash, count FROM seen WHERE clone = ?",
                     {to, from});
    database.execute("INSERT INTO own_tags SELECT ?, ref, object FROM own_tags WHERE clone = ?",
                     {to, from});
}

void forgetHistory(Database& database, qint64 row)
{
    for (const QString table : {"logs", "seen", "own_tags", "journal_positions"})
        database.execute("DELETE FROM " + table + " WHERE clone = ?", {row});
}

} // namespace githook::capture

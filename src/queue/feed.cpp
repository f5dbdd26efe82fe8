#include "queue/feed.h"

#include "queue/lanes.h"
#include "queue/store.h"

namespace githook::queue
{
namespace
{

// Leaves room below a receiver's limit of 1 MiB.
constexpr qsizetype maxPageBytes = qsizetype(1000) * 1024;

void markDelivered(Database& database, const QString& endpoint, qint64 upTo, Millis now)
{
    for (const Row& row : database.rows(
             "UPDATE deliveries SET state = 'delivered', last_status = NULL, last_error = NULL, "
             "updated_at = ? WHERE state IN ('queued', 'retrying') AND state != 'delivered' AND "
             "+endpoint = ? AND id <= ? RETURNING lane",
             {now, endpoint, upTo}))
        wakeLane(database, row[0].toLongLong(), now);
}

} // namespace

FeedPage readFeed(Database& database, const QString& endpoint, const QString& cursor, int limit,
                  bool consume, Millis now)
{
    // A cursor from another state directory would skip this one's first events.
    const QString prefix = installationId(database).left(8) + '-';
    bool isNumber = true;
    qint64 after = cursor.isEmpty() ? 0 : cursor.section('-', 1).toLongLong(&isNumber);
    if (!isNumber || after < 0)
        throw Error("the cursor is not one that this feed gave out", Error::Kind::Usage);
    const qint64 pruned =
        database.value("SELECT pruned FROM endpoints WHERE name = ?", {endpoint}).toLongLong();
    const qint64 newest =
        database.value("SELECT seq FROM sqlite_sequence WHERE name = 'deliveries'").toLongLong();
    if (!cursor.isEmpty() && (!cursor.startsWith(prefix) || after < pruned || after > newest))
        throw Error(
            "what followed that cursor is no longer in the history; start again without one",
            Error::Kind::Gone);
    if (consume && after > 0)
        markDelivered(database, endpoint, after, now);

    FeedPage page{R"({"events":[)"};
    for (; page.count < limit; ++page.count) {
        const Row row = database.row(
            "SELECT d.id, envelope FROM deliveries d JOIN events e ON e.id = d.event WHERE "
            "endpoint = ? AND d.id > ? AND +state != 'cancelled' ORDER BY d.id LIMIT 1",
            {endpoint, after});
        if (row.isEmpty())
            after = std::max(after, pruned);
        if (row.isEmpty() || page.body.size() + row[1].toByteArray().size() > maxPageBytes)
            break;
        page.body += (page.count > 0 ? "," : "") + row[1].toByteArray();
        after = row[0].toLongLong();
    }
    page.next = prefix + QString::number(after);
    page.body += R"(],"next":")" + page.next.toUtf8() + "\"}";
    return page;
}

} // namespace githook::queue

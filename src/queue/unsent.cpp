#include "queue/unsent.h"

#include "base/json.h"
#include "model/event.h"

#include <algorithm>

namespace githook::queue
{

void recordIfUnsent(Database& database, const StoredEvent& event)
{
    const QJsonObject& envelope = event.envelope;
    if (envelope[u"event_type"] != event_type::push)
        return;
    const Row key{envelope[u"source"][u"repository_id"].toString(), getRemoteKey(envelope)};
    const QJsonValue remote = envelope[u"data"][u"remote"];
    const auto mismatch = std::ranges::find_if(event.decisions, &Decision::failsOnlyRemote);
    if (std::ranges::any_of(event.decisions, &Decision::goes))
        database.execute("DELETE FROM unsent_pushes WHERE repository_id = ? AND remote = ?", key);
    else if (mismatch != event.decisions.end())
        database.execute("REPLACE INTO unsent_pushes VALUES (?, ?, ?, ?, ?)",
                         key + Row{event.row, remote[u"name"].toString(remote[u"url"].toString()),
                                   mismatch->reason});
}

QJsonArray listUnsent(Database& database, Millis now)
{
    QJsonArray list;
    for (const Row& row : database.rows("SELECT uid, e.repository_id, repository, remote_name, "
                                        "ref, summary, reason, occurred_at "
                                        "FROM unsent_pushes CROSS JOIN events e ON id = event "
                                        "WHERE created_at > ? ORDER BY event",
                                        {now - oneDay})) {
        QJsonObject push;
        qsizetype column = 0;
        for (const char* key : {"id", "repository_id", "repository", "remote", "ref", "summary",
                                "reason", "occurred_at"})
            push.insert(QLatin1String(key), row[column++].toString());
        list << push;
    }
    return list;
}

} // namespace githook::queue

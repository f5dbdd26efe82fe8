#include "receiver/store/push_history.h"

#include <algorithm>
#include <ranges>

namespace githook::receiver
{

PushHistory::PushHistory(Database& database, QueueId queue, qint64 target)
    : m_database(database), m_queue(queue), m_target(target)
{
    for (const Row& row : database.rows(
             "SELECT event_id, installation, sequence, occurred_at, before_id, after_id, commits, "
             "is_forced, is_deliberate, status, id FROM pushes WHERE queue = ? AND target = ? "
             "ORDER BY id",
             {toVariant(queue), target})) {
        const auto status = Status(row[9].toInt());
        m_stored << PushFacts{
            .eventId = row[0].toString(),
            .installation = row[1].toString(),
            .sequence = row[2].isValid() ? std::optional(row[2].toLongLong()) : std::nullopt,
            .time = row[3].toLongLong(),
            .before = row[4].toString(),
            .after = row[5].toString(),
            .commits = row[6].toString().split(' ', Qt::SkipEmptyParts),
            .isForced = row[7].toBool(),
            .isDeliberate = row[8].toBool(),
            .startIndex =
                status == Status::Started ? std::optional(row[10].toLongLong()) : std::nullopt};
        if (status == Status::SupersededByClock)
            m_supersededByClock << m_stored.last();
    }
}

bool PushHistory::isOrderedBySequence(const PushFacts& push) const
{
    const PushFacts* newest = findNewest();
    return !newest || compareWithNewest(push, *newest, {}).basis == OrderBasis::Sequence;
}

void PushHistory::addWaitingPush(const PushFacts& push)
{
    // One that was retried by hand or restored has a record already.
    if (!std::ranges::contains(m_stored, push.eventId, &PushFacts::eventId))
        m_waiting << push;
}

std::optional<PushHistory::NewerPush> PushHistory::findNewerPush(const PushFacts& push) const
{
    const PushFacts* newest = findNewest();
    if (!newest || newest->eventId == push.eventId)
        return std::nullopt;
    if (std::ranges::any_of(m_stored, [&](const PushFacts& stored) {
            return stored.startIndex && stored.eventId == push.eventId;
        }))
        return NewerPush{newest->eventId, OrderBasis::History};
    const auto [isNewer, basis] = compareWithNewest(push, *newest, getOtherPushes(push, *newest));
    return isNewer ? std::nullopt : std::optional(NewerPush{newest->eventId, basis});
}

std::optional<PushHistory::NewerPush> PushHistory::findNewerWaitingPush(PushFacts push) const
{
    push.startIndex = std::numeric_limits<qint64>::max();
    for (const PushFacts& waiting : m_waiting) {
        const auto [isNewer, basis] =
            compareWithNewest(waiting, push, getOtherPushes(waiting, push));
        if (isNewer && !findNewerPush(waiting))
            return NewerPush{waiting.eventId, basis};
    }
    return std::nullopt;
}

QStringList PushHistory::recordStart(PushFacts push)
{
    storePush(push, Status::Started);
    push.startIndex = std::numeric_limits<qint64>::max();
    QStringList restoredIds;
    for (const PushFacts& superseded : std::as_const(m_supersededByClock)) {
        if (superseded.eventId != push.eventId &&
            shouldRestore(superseded, push, getOtherPushes(superseded, push)))
            restoredIds << superseded.eventId;
    }
    return restoredIds;
}

void PushHistory::recordSuperseded(const PushFacts& push, OrderBasis basis)
{
    const auto stored = std::ranges::find(m_stored, push.eventId, &PushFacts::eventId);
    if (stored == m_stored.end() || !stored->startIndex)
        storePush(push,
                  basis == OrderBasis::Clock ? Status::SupersededByClock : Status::Superseded);
}

void PushHistory::storePush(const PushFacts& push, Status status)
{
    // For each status, so that many superseded pushes cannot evict the newest.
    constexpr int maxRecordCount = 32;
    const QVariant queue = toVariant(m_queue);
    if (std::ranges::contains(m_stored, push.eventId, &PushFacts::eventId))
        m_database.execute("DELETE FROM pushes WHERE queue = ? AND target = ? AND event_id = ?",
                           {queue, m_target, push.eventId});
    m_database.execute(
        "INSERT INTO pushes (queue, target, status, event_id, installation, sequence, occurred_at, "
        "before_id, after_id, commits, is_forced, is_deliberate) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {queue, m_target, int(status), push.eventId, push.installation,
         push.sequence ? QVariant(*push.sequence) : QVariant(), push.time, push.before, push.after,
         push.commits.join(' '), int(push.isForced), int(push.isDeliberate)});
    if (m_stored.size() >= maxRecordCount)
        m_database.execute("DELETE FROM pushes WHERE id IN (SELECT id FROM pushes WHERE queue = ? "
                           "AND target = ? AND status = ? ORDER BY id DESC LIMIT 1 OFFSET ?)",
                           {queue, m_target, int(status), maxRecordCount});
}

const PushFacts* PushHistory::findNewest() const
{
    for (const PushFacts& push : m_stored | std::views::reverse) {
        if (push.startIndex)
            return &push;
    }
    return nullptr;
}

QList<PushFacts> PushHistory::getOtherPushes(const PushFacts& first, const PushFacts& second) const
{
    QList<PushFacts> others = m_stored + m_waiting;
    others.removeIf([&](const PushFacts& push) {
        return push.eventId == first.eventId || push.eventId == second.eventId;
    });
    return others;
}

} // namespace githook::receiver

#include "capture/timeline.h"

#include "model/event.h"
#include "spool/reflog_line.h"

#include <algorithm>

namespace githook::capture
{
namespace
{

using spool::Nanos;

/// The unsettled pushes of one ref to one remote, oldest first.
using Lane = QList<Occurrence*>;

const RefPush& pushOf(const Occurrence* occurrence)
{
    return occurrence->push.value();
}

class Matcher
{
public:
    Matcher(const Tracking& tracking, Lane lane)
        : m_tracking(tracking), m_entries(tracking.log->fresh), m_lane(std::move(lane)),
          m_writers(m_entries.size(), nullptr)
    {
        // Deleting a branch deletes its tracking log, with the entries of all pushes before.
        for (qsizetype i = m_lane.size() - 1; i >= 0 && m_floor == 0; --i) {
            const RefPush& push = pushOf(m_lane[i]);
            if (push.change.after == noObject && push.byName && push.verdict >= Verdict::Inferred)
                m_floor = push.started;
        }
        for (qsizetype i = 0; i < m_entries.size(); ++i)
            m_byAfter[m_entries[i].after] << i;
        for (const bool proven : {true, false}) {
            // A push's entry follows those of the pushes before it.
            qsizetype from = 0;
            for (Occurrence* occurrence : std::as_const(m_lane)) {
                if ((pushOf(occurrence).verdict == Verdict::Confirmed) == proven)
                    claim(*occurrence, from);
                from = m_written.value(occurrence, from - 1) + 1;
            }
        }
    }

    /// The entries that no known push wrote. Sets `held` if any entry must wait.
    QList<Occurrence> uncovered(bool& held)
    {
        // The latest order of each entry that keeps it before all the entries that follow it.
        QList<Nanos> ceilings(m_entries.size() + 1, INT64_MAX);
        for (qsizetype i = m_entries.size() - 1; i >= 0; --i)
            ceilings[i] = m_writers[i] ? m_writers[i]->order : ceilings[i + 1] - 1;
        QList<Occurrence> found;
        Nanos order = m_floor;
        Nanos heldFrom = INT64_MAX;
        for (qsizetype i = 0; i < m_entries.size(); ++i) {
            const Entry& entry = m_entries[i];
            order = m_writers[i] ? std::max(order, m_writers[i]->order)
                                 : std::max(order + 1, std::min(timeOf(entry), ceilings[i]));
            const bool waits = m_writers[i] ? !m_writers[i]->isDue() : m_tracking.hasPendingPush;
            if (waits)
                heldFrom = std::min(heldFrom, order);
            if (!m_writers[i] && order < heldFrom)
                found << Occurrence{order, inferredFrom(entry), entry};
        }
        for (Occurrence* occurrence : std::as_const(m_lane)) {
            if (occurrence->push && occurrence->order > heldFrom)
                occurrence->push->verdict = Verdict::Wait;
        }
        held = heldFrom != INT64_MAX;
        return found;
    }

private:
    qint64 keyOf(const Entry& entry) const
    {
        return spool::entryKey(entry.ref.toStdString(), entry.hash);
    }

    /// How well the entry fits the push; 0 for not at all.
    int fit(const RefPush& push, const Entry& entry) const
    {
        const bool isNoted = push.outcome && push.outcome->wrote.contains(keyOf(entry));
        const bool isInTime =
            entry.time / spool::second >= (push.started / spool::millisecond - 10) / 1000 &&
            (push.observed == 0 || entry.time <= push.observed);
        // GIT_COMMITTER_DATE sets a reflog's time too.
        const bool mustHaveOne = push.verdict == Verdict::Confirmed && push.byName;
        if (!isNoted && !isInTime && !mustHaveOne)
            return 0;
        return 1 + (isNoted ? 4 : 0) + (isInTime ? 2 : 0) +
               (entry.before == push.change.before ? 1 : 0);
    }

    void claim(Occurrence& occurrence, qsizetype from)
    {
        RefPush push = pushOf(&occurrence);
        const bool wasUpToDate = push.change.after.isEmpty();
        if (push.started < m_floor || (push.verdict == Verdict::None && !wasUpToDate) ||
            m_served.contains(push.process))
            return;
        qsizetype best = -1;
        int bestFit = 0;
        // A push that had nothing to send brought a stale ref up to date, in an entry of its own.
        const QString after = wasUpToDate ? m_entries.last().after : push.change.after;
        for (const qsizetype i : m_byAfter.value(after)) {
            const int value = m_writers[i] ? 0 : fit(push, m_entries[i]) * (i >= from ? 10 : 1);
            if (value > bestFit) {
                best = i;
                bestFit = value;
            }
        }
        if (best < 0 ||
            (wasUpToDate && m_entries[best].time < push.started - 10 * spool::millisecond))
            return;
        if (push.verdict == Verdict::Undecided && !push.hasSiblings)
            push.verdict = m_tracking.hasPendingPush ? Verdict::Wait : Verdict::Confirmed;
        else if (push.verdict == Verdict::Inferred && !push.hasSiblings)
            push.verdict = Verdict::Confirmed;
        m_served.insert(push.process);
        m_writers[best] = &occurrence;
        m_written.insert(&occurrence, best);
        occurrence = {occurrence.order, push, m_entries[best]};
    }

    /// Its second may also hold a push that wrote no entry, and the ids tell which came first. A
    /// finer time is the file's, which is too late if git has rewritten the log.
    Nanos timeOf(const Entry& entry) const
    {
        Nanos time = entry.time;
        for (const Occurrence* other : m_lane) {
            const RefChange& change = pushOf(other).change;
            if (entry.time / spool::second != other->order / spool::second || other->entry ||
                pushOf(other).verdict < Verdict::Inferred)
                continue;
            const bool follows = change.after == entry.before || change.before == entry.before;
            if (follows && entry.time % spool::second == 0)
                time = other->order + 1;
            else if (!follows && change.before == entry.after)
                return std::min(time, other->order - 1);
        }
        return time;
    }

    RefPush inferredFrom(const Entry& entry) const
    {
        const bool isFalse = m_tracking.remote.name.isEmpty() || entry.before == entry.after ||
                             m_tracking.byproducts.contains(keyOf(entry));
        return {
            .change = {m_tracking.ref, entry.before, entry.after, entry.time / spool::millisecond},
            .remote = m_tracking.remote,
            .verdict = isFalse ? Verdict::None : Verdict::Inferred};
    }

    const Tracking& m_tracking;
    const QList<Entry>& m_entries;
    Lane m_lane;
    QList<Occurrence*> m_writers; ///< For each entry.
    QHash<const Occurrence*, qsizetype> m_written;
    QHash<QString, QList<qsizetype>> m_byAfter;
    QSet<QString> m_served; ///< One command writes one entry, however many URLs it pushes to.
    Nanos m_floor = 0;
};

} // namespace

Timeline arrange(QList<RefPush> pushes, const QList<Tracking>& trackings,
                 const QList<const Log*>& local)
{
    Timeline timeline;
    for (RefPush& push : pushes)
        timeline.occurrences << Occurrence{push.started, std::move(push)};
    QHash<std::pair<QString, QString>, Lane> lanes;
    for (Occurrence& occurrence : timeline.occurrences) {
        if (const RefPush& push = pushOf(&occurrence); !push.judged)
            lanes[{push.remote.name, push.change.ref}] << &occurrence;
    }
    QList<Occurrence> fromLogs;
    for (const Tracking& tracking : trackings) {
        bool held = false;
        fromLogs
            << Matcher(tracking, lanes.value({tracking.remote.name, tracking.ref})).uncovered(held);
        if (held)
            timeline.heldLogs.insert(tracking.log->ref);
    }
    for (const Log* log : local) {
        Nanos order = 0;
        for (const Entry& entry : log->fresh) {
            order = std::max(order + 1, entry.time);
            fromLogs << Occurrence{order, std::nullopt, entry};
        }
    }
    timeline.occurrences << fromLogs;
    std::ranges::stable_sort(timeline.occurrences, {}, &Occurrence::order);
    return timeline;
}

} // namespace githook::capture

#include "capture/intake.h"

#include "base/log.h"
#include "capture/journal.h"
#include "capture/pass.h"
#include "model/event.h"
#include "queue/history.h"
#include "queue/supersession.h"

#include <QFile>

namespace githook::capture
{

namespace
{

/// Whether the report's push went to one of the clone's remotes, with objects that it has.
bool matchesReport(const Clone& clone, const Report& report)
{
    if (report.lines.isEmpty() || !clone.profile.findRemote({}, report.lines.last().url))
        return false;
    const auto repository = git::Repository::find(clone.common);
    return repository && std::ranges::all_of(report.lines, [&](const Report::Line& line) {
               return !line.isInLastBlock || !line.command || line.command->after == noObject ||
                      git::readTag(*repository, line.command->after);
           });
}

/// The enabled clone of a report whose checkout has been moved or deleted since the push.
std::optional<Clone> findMovedClone(Database& database, const Report& report)
{
    std::optional<Clone> found;
    for (const Clone& clone : enabledClones(database)) {
        const bool wasCheckout = (report.directory + '/').startsWith(clone.profile.path + '/') &&
                                 !QFile::exists(clone.profile.path);
        if (wasCheckout || (!found && matchesReport(clone, report)))
            found = clone;
    }
    return found;
}

} // namespace

Intake::Intake(queue::Store store, SettingsSource& settings)
    : m_store(std::move(store)), m_settings(settings), m_enrolment(m_store, m_watch)
{
}

bool Intake::needsAnotherPass() const
{
    return m_needsPolling || !m_standing.settled || !m_watch.isSpoolWatched();
}

void Intake::catchUpEverywhere()
{
    for (const Clone& clone : enabledClones(m_store.database())) {
        if (!m_watch.isWatched(clone.row))
            m_watch.unread[clone.row].everything = true;
    }
    catchUp();
}

void Intake::reconcile()
{
    if (!m_mustCheckAll)
        catchUp();
    m_mustCheckAll = true;
    catchUp();
}

queue::StoredEvent Intake::add(const queue::NewEvent& event)
{
    Database& database = m_store.database();
    queue::StoredEvent stored;
    database.transaction([&] { stored = queue::addEvent(database, event, systemTime()).value(); });
    onStored(queue::recipientsOf(stored.decisions));
    return stored;
}

void Intake::checkAll()
{
    m_enrolment.forgetGitVersion();
    for (Clone& clone : enabledClones(m_store.database())) {
        m_enrolment.check(clone);
        m_watch.unread[clone.row].everything = true;
    }
    sweepSpool();
}

/// In one transaction, so that nothing is sent before every clone's newer pushes are known. A clone
/// that is moved or unmounted is replayed in the first pass that locates it.
void Intake::replayJournals(const QList<qint64>& cloneRows, const Settings& settings,
                            bool isReopened)
{
    Database& database = m_store.database();
    if (isReopened)
        m_replayedClones.clear();
    QList<Clone> clones;
    for (const qint64 row : cloneRows) {
        auto clone = m_replayedClones.contains(row) ? std::nullopt : cloneInRow(database, row);
        if (clone && clone->enabled && m_enrolment.locate(*clone))
            clones << *clone;
    }
    if (clones.isEmpty())
        return;
    const Millis now = systemTime();
    QList<queue::StoredEvent> events;
    database.transaction([&] {
        bool isRestoredQueue = false;
        for (const Clone& clone : std::as_const(clones)) {
            const JournalReplay replay = replayJournal(database, clone, settings, now);
            events << replay.events;
            isRestoredQueue |= replay.isRestoredQueue;
        }
        // The lost queue may have delivered these, and a receiver may ignore the newest as a
        // duplicate.
        QList<qint64> deliveryRows;
        if (!isReopened) {
            for (const queue::StoredEvent& event : std::as_const(events))
                deliveryRows << queue::findDeliveries(database, {.event = event.row});
        } else if (isRestoredQueue) {
            deliveryRows =
                queue::findDeliveries(database, {.states = {"queued", "retrying", "sending"}});
        }
        queue::cancelSupersededPushes(database, deliveryRows, settings.getChatEndpointNames(), now);
    });
    for (const Clone& clone : std::as_const(clones))
        m_replayedClones << clone.row;
    if (!events.isEmpty())
        onStored(queue::collectRecipients(events));
}

void Intake::attempt(const QString& subject, const std::function<void()>& work)
try {
    work();
} catch (const StorageError&) {
    throw;
} catch (const std::exception& error) {
    m_standing.problems << "events from " + subject + " are waiting: " + error.what();
    m_standing.settled = false;
}

void Intake::sortSpool(const Spool& spool, const Settings& current, QMap<qint64, Evidence>& byClone)
{
    for (const auto& record : spool.records) {
        const QString common = QString::fromStdString(record.content.commonDirectory);
        attempt(common, [&] {
            auto clone = m_enrolment.identify(common);
            if (!clone)
                clone = cloneWithToken(m_store.database(),
                                       QString::fromStdString(record.content.clone));
            if (clone)
                byClone[clone->row].records << record;
            else if (record.progress == Progress::Finished)
                record.discard();
        });
    }
    for (const auto& report : spool.reports) {
        attempt(report.content.directory, [&] {
            // Magit reports from any repository, enabled or not.
            const auto repository = git::Repository::find(report.content.directory);
            if (const auto clone = repository ? m_enrolment.open(*repository, current)
                                              : findMovedClone(m_store.database(), report.content))
                byClone[clone->row].reports << report;
            else if (report.progress == Progress::Finished)
                report.discard();
        });
    }
}

void Intake::catchUp()
{
    const QStringList known = std::exchange(m_standing, {}).getMessages();
    const bool isReconciling = m_mustCheckAll;
    try {
        m_store.closeIfReplaced();
        Database& database = m_store.database();
        m_watch.watchSpool();
        const bool isReopened = m_store.getOpenCount() != m_replayedOpenCount;
        if (m_mustCheckAll || isReopened)
            checkAll();
        // In this order, so that the reflogs are read no earlier than the pushes that wrote them.
        const Spool spool = readSpool();
        m_watch.collect();
        m_needsPolling = spool.needsPolling;
        m_standing.warnings = spool.problems;
        const auto current = settings();
        if (std::exchange(m_mustCheckAll, false) && spool.sizes.empty())
            database.transaction([&] {
                database.execute("DELETE FROM judged WHERE at < ?", {systemTime() - oneDay});
            });

        QMap<qint64, Evidence> byClone;
        sortSpool(spool, *current, byClone);
        m_opened.removeIf([&](const auto& each) { return !byClone.contains(each.key()); });
        for (const qint64 row : m_watch.unread.keys())
            byClone[row];
        replayJournals(byClone.keys(), *current, isReopened);
        m_replayedOpenCount = m_store.getOpenCount();
        const Pass shared{database,
                          m_enrolment,
                          m_watch,
                          *current,
                          spool,
                          m_opened,
                          isReconciling,
                          [&](int events, const QStringList& endpoints) {
                              m_found += isReconciling ? events : 0;
                              onStored(endpoints);
                          },
                          std::bind_front(&Intake::attempt, this)};
        QMap<QString, QList<CloneInput>> byRepository;
        for (auto each = byClone.cbegin(); each != byClone.cend(); ++each) {
            if (const auto clone = cloneInRow(database, each.key()))
                byRepository[clone->profile.id] << CloneInput{*clone, each.value()};
            else
                m_watch.remove(each.key());
        }
        for (const QList<CloneInput>& clones : std::as_const(byRepository))
            attempt(clones[0].clone.profile.path,
                    [&] { m_standing.settled &= processRepository(shared, clones); });
    } catch (const std::exception& error) {
        m_mustCheckAll = true;
        m_standing = {.settled = false};
        // A replaced file is no error: the next pass opens the new one.
        if (!m_store.closeIfReplaced())
            m_standing.problems << error.what();
        m_store.close();
    }
    m_standing.problems.removeDuplicates();
    for (const QString& problem : m_standing.getMessages()) {
        if (!known.contains(problem))
            logLine(problem);
    }
}

} // namespace githook::capture

#pragma once

#include "capture/enrolment.h"
#include "capture/ref_push.h"
#include "config/source.h"
#include "queue/events.h"

namespace githook::capture
{

struct Opened;

/// How capture stands after a pass.
struct Standing {
    QStringList problems; ///< Errors that keep events waiting.
    QStringList warnings; ///< Errors that delay nothing, such as an unreadable spool file.
    bool settled = true;  ///< Whether all that git has finished has been taken in.

    QStringList getMessages() const { return problems + warnings; }

    bool operator==(const Standing&) const = default;
};

/// Takes in what git has done, in every enabled repository. For one thread.
class Intake
{
public:
    Intake(queue::Store store, SettingsSource& settings);

    /// Reads the spool and the reflogs that are known to have changed. Never throws.
    void catchUp();

    /// The same, and also the reflogs that are not being watched.
    void catchUpEverywhere();

    /// Mends and reads everything.
    void reconcile();

    /// Stores an event that the user asked for.
    queue::StoredEvent add(const queue::NewEvent& event);

    /// How many events only reconciling has found since the start.
    int found() const { return m_found; }

    Watch& watch() { return m_watch; }
    Enrolment& enrolment() { return m_enrolment; }
    queue::Store& store() { return m_store; }
    const Standing& standing() const { return m_standing; }

    /// Whether to run another pass soon, even if no file changes.
    bool needsAnotherPass() const;

    std::shared_ptr<const Settings> settings() { return m_settings.required(); }

    /// After each transaction that stored events.
    std::function<void(const QStringList& endpoints)> onStored;

private:
    void sortSpool(const Spool& spool, const Settings& current, QMap<qint64, Evidence>& byClone);
    void checkAll();
    void replayJournals(const QList<qint64>& cloneRows, const Settings& settings, bool isReopened);

    /// Runs `work`. What it throws becomes a problem, unless the queue itself has failed.
    void attempt(const QString& subject, const std::function<void()>& work);

    queue::Store m_store;
    SettingsSource& m_settings;
    Watch m_watch;
    Enrolment m_enrolment;
    QHash<qint64, std::shared_ptr<Opened>> m_opened;
    Standing m_standing;
    int m_found = 0;
    int m_replayedOpenCount = 0;   ///< The store's open count when the journals were last replayed.
    QSet<qint64> m_replayedClones; ///< The rows of those whose journals were replayed since then.
    bool m_needsPolling = false;
    bool m_mustCheckAll = true;
};

} // namespace githook::capture

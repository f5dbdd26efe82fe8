#pragma once

#include "capture/enrolment.h"
#include "capture/opened.h"
#include "capture/ref_push.h"

namespace githook::capture
{

/// What a pass over one repository works with.
struct Pass {
    Database& database;
    Enrolment& enrolment;
    Watch& watch;
    const Settings& settings;
    const Spool& spool;
    QHash<qint64, std::shared_ptr<Opened>>& opened; ///< By the clone's row.

    /// Counts the events as ones that only reconciling found.
    bool isReconciling = false;

    /// Called after each transaction that stored events, with their number and their endpoints.
    std::function<void(int events, const QStringList& endpoints)> onStored;

    /// Runs `work` for the clone at `path`, and reports what it throws instead of propagating it.
    std::function<void(const QString& path, const std::function<void()>& work)> attempt;
};

struct CloneInput {
    Clone clone;
    Evidence evidence;
};

/// Turns the spool entries and unread reflogs of `clones`, which belong to one repository, into
/// events in one order. Whatever marks a thing as dealt with is committed with its events, so a
/// pass can end anywhere and be run again. Returns false when something that git has done must wait
/// for a later pass.
bool processRepository(const Pass& pass, const QList<CloneInput>& clones);

} // namespace githook::capture

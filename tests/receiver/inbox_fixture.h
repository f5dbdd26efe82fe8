#pragma once

#include "receiver/fixture.h"
#include "receiver/postgres.h"
#include "receiver/store/store.h"

namespace githook::test
{

/// Each event's state, by its id.
using EventStates = QMap<QString, QString>;

/// A shell command that appends the event's id to the file "runs".
inline const QString recordRun = "echo $GITHOOK_EVENT_ID >>runs; ";

/// A shell command that waits until the file "go" exists.
inline const QString waitForGo = "until [ -e go ]; do sleep 0.02; done; ";

/// Adds the global data column "onServer", with a row for SQLite and one for PostgreSQL.
void addStoreRows();

/// A sandbox with an inbox of the kind that the current row of addStoreRows() names.
class InboxFixture : public Sandbox
{
public:
    explicit InboxFixture(Postgres& postgres);

    /// A receiver that retries quickly, unless `options` say otherwise.
    Server startReceiver(const QString& command, const QStringList& options = {});

    ProcessResult runInboxCommand(const QStringList& arguments);

    /// The first value of the result.
    QVariant query(const QString& sql);

    EventStates getStates();

    /// The lines that `recordRun` has written.
    QStringList readRuns() const { return linesOf(*this, "runs"); }

    /// Posts the event, and returns its state once that is final.
    QString postAndWait(const Server& server, const QJsonObject& event);

    const QString store;

private:
    receiver::Store m_connection;
};

} // namespace githook::test

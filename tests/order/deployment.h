#pragma once

#include "order/faulty_network.h"
#include "receiver/postgres.h"

namespace githook::test
{

/// One sender: a state directory with two clones of the remote. A push does not start its agent.
struct Installation {
    explicit Installation(std::function<QUrl(const QByteArray&)> chooseReceiver)
        : network(std::move(chooseReceiver))
    {
    }

    FaultyNetwork network;
    Sandbox sandbox;
};

/// A remote, two installations, one receiver on SQLite, and three on one PostgreSQL.
class Deployment
{
public:
    static inline const QStringList branches{"main", "next"};
    static inline const QStringList clones{"first", "second"};
    static inline const QStringList storeNames{"sqlite", "postgresql"};
    static constexpr int receiverCount = 4;

    Deployment();

    /// Kills the receiver, and starts another in its place.
    void restartReceiver(int index);

    /// Sets the exit status of the jobs from now on.
    void setJobStatus(int status);

    /// Ends the faults, redelivers what failed, and waits until nothing is left to send or to run.
    void drain();

    /// The remote's post-receive log: "BEFORE AFTER REF" for each accepted update.
    QStringList readRemoteLog() const;

    /// For each job that started: "TYPE EVENT_ID BEFORE AFTER REF".
    QStringList readJobLog(const QString& storeName) const;

    std::vector<std::unique_ptr<Installation>> installations;

private:
    QUrl chooseReceiver(const QByteArray& target);

    Postgres m_postgres;
    Sandbox m_server;
    QStringList m_stores;
    std::array<std::unique_ptr<Server>, receiverCount> m_receivers;
    size_t m_requestCount = 0;
};

} // namespace githook::test

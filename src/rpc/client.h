#pragma once

#include "base/clock.h"
#include "base/error.h"
#include "os/file.h"
#include "rpc/frames.h"

#include <QDeadlineTimer>
#include <QJsonObject>

#include <functional>

namespace githook::rpc
{

/// The agent is running, but does not respond. The message says how to recover.
class UnresponsiveError : public Error
{
public:
    UnresponsiveError();
};

/// A connection to this user's agent.
class Client
{
public:
    /// Starts the agent if need be and allowed. Throws when there is none to talk to.
    static Client connect();

    /// Nothing when no agent listens.
    static std::optional<Client> connectIfRunning();

    /// Waits for the result; the agent's error is thrown as an Error of the same kind.
    /// Throws UnresponsiveError at `deadline`, or once the agent has sent nothing for
    /// `responseTimeout`. A slow method does not count as that, because heartbeats are exchanged.
    QJsonObject call(const QString& method, const QJsonObject& params = {},
                     QDeadlineTimer deadline = QDeadlineTimer::Forever);

    /// Asks without waiting; the reply goes to `onReply`, with the id returned here.
    int send(const QString& method, const QJsonObject& params = {});

    /// Waits for bytes, and hands on each message that they complete. Throws once the agent is
    /// gone.
    void receive();

    /// When it is readable, receive() does not wait.
    int fd() const { return m_socket.get(); }

    std::function<void(const QString& method, const QJsonObject& params)> onNotification;

    /// The whole response: `id`, and `result` or `error`.
    std::function<void(const QJsonObject& response)> onReply;

private:
    explicit Client(os::Fd socket);

    /// Returns false if `timeout` or `deadline` expires first.
    bool waitForInput(Millis timeout, QDeadlineTimer deadline) const;

    os::Fd m_socket;
    FrameReader m_reader;
    int m_lastId = 0;
    int m_awaitedId = 0;
    QJsonObject m_awaitedResponse;
};

} // namespace githook::rpc

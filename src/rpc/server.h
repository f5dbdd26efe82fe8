#pragma once

#include <QFileSystemWatcher>
#include <QHash>
#include <QJsonObject>
#include <QLocalServer>
#include <QTimer>

#include <functional>
#include <memory>

namespace githook::rpc
{

class Connection;

/// One request. It may be copied and answered later, on the server's thread; an answer to a client
/// that has left goes nowhere.
class Call
{
public:
    QJsonObject params;

    void reply(const QJsonObject& result) const;
    void fail(const std::exception& error) const;

    /// Sends a notification to this caller alone.
    void notify(const QString& method, const QJsonObject& values) const;

    /// Makes the caller a receiver of broadcasts.
    void subscribe() const;

    bool callerIsGone() const { return m_connection.expired(); }

private:
    friend class Connection;
    void respond(const char* key, const QJsonObject& value) const;

    std::weak_ptr<Connection> m_connection;
    QJsonValue m_id;
};

/// Serves JSON-RPC on a Unix socket without ever waiting for a client. It creates the socket again
/// if that is deleted or replaced.
class Server
{
public:
    using Handler = std::function<void(const Call&)>;

    /// `beforeRecreating` is called before each attempt to create the socket again.
    explicit Server(std::string path, std::function<void()> beforeRecreating = [] {});

    /// What the handler throws becomes the call's error.
    void add(const QString& method, Handler handler);

    bool hasSubscribers() const;
    void broadcast(const QString& method, const QJsonObject& params);

private:
    friend class Connection;
    void listen();
    void recreateSocketIfRemoved();
    void acceptConnections();

    std::string m_path;
    std::function<void()> m_beforeRecreating;
    int64_t m_inode = 0;
    QLocalServer m_listener;
    QFileSystemWatcher m_socketWatcher;
    QTimer m_recreateTimer;
    QHash<QString, Handler> m_handlers;
    QList<std::shared_ptr<Connection>> m_connections;
};

} // namespace githook::rpc

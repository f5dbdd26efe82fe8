#include "rpc/server.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "os/platform.h"
#include "rpc/frames.h"
#include "rpc/socket.h"

#include <QLocalSocket>

#include <algorithm>

namespace githook::rpc
{
namespace
{

// A client that stops reading must not make the agent grow.
constexpr qsizetype maxUnreadBytes = 8 * 1024 * 1024;

// Lets a deletion of the whole directory finish first.
constexpr int recreateDelayMs = 100;
constexpr int recreateRetryMs = 1000;

} // namespace

class Connection : public std::enable_shared_from_this<Connection>
{
public:
    Connection(Server& server, std::unique_ptr<QLocalSocket> socket)
        : m_server(server), m_socket(std::move(socket))
    {
        QObject::connect(m_socket.get(), &QLocalSocket::readyRead, [this] { read(); });
        QObject::connect(m_socket.get(), &QLocalSocket::disconnected, [this] { close(); });
    }

    ~Connection() { m_socket->disconnect(); }

    void write(const QByteArray& bytes)
    {
        if (m_socket->bytesToWrite() > maxUnreadBytes)
            close();
        if (m_closed)
            return;
        m_socket->write(bytes);
        m_socket->flush();
    }

    bool subscribed = false;

private:
    void read()
    {
        m_reader.append(m_socket->readAll());
        try {
            for (std::optional<QByteArray> body; !m_closed && (body = m_reader.next());)
                serve(*body);
        } catch (const Error& error) {
            newCall().fail(error);
            close();
        }
    }

    void serve(const QByteArray& body)
    {
        Call call = newCall();
        try {
            const QJsonObject request = parseObject(body);
            if (!request["method"].isString())
                throw Error("a request needs a method", Error::Kind::InvalidRequest);
            call.m_id = request["id"];
            const QString method = request["method"].toString();
            const QJsonValue params = request["params"];
            if (!params.isObject() && !params.isNull() && !params.isUndefined())
                throw Error("params must be an object", Error::Kind::Usage);
            call.params = params.toObject();
            const auto handler = m_server.m_handlers.constFind(method);
            if (handler == m_server.m_handlers.constEnd())
                throw Error(unknownName("method", method, m_server.m_handlers.keys()),
                            Error::Kind::UnknownMethod);
            (*handler)(call);
        } catch (const std::exception& error) {
            call.fail(error);
        }
    }

    Call newCall()
    {
        Call call;
        call.m_connection = weak_from_this();
        return call;
    }

    void close()
    {
        if (std::exchange(m_closed, true))
            return;
        // Later, because our callers are still using this object.
        QTimer::singleShot(0, &m_server.m_listener,
                           [&server = m_server, self = shared_from_this()] {
                               server.m_connections.removeOne(self);
                           });
    }

    Server& m_server;
    std::unique_ptr<QLocalSocket> m_socket;
    FrameReader m_reader{maxRequestBytes};
    bool m_closed = false;
};

void Call::respond(const char* key, const QJsonObject& value) const
{
    // A request without an id is a notification, which gets no answer.
    if (const auto connection = m_connection.lock(); connection && !m_id.isUndefined())
        connection->write(frame({{"id", m_id}, {key, value}}));
}

void Call::reply(const QJsonObject& result) const
{
    respond("result", result);
}

void Call::fail(const std::exception& error) const
{
    const auto* ours = dynamic_cast<const Error*>(&error);
    respond("error",
            {{"code", int(ours ? ours->kind() : Error::Kind::Failure)}, {"message", error.what()}});
}

void Call::notify(const QString& method, const QJsonObject& values) const
{
    if (const auto connection = m_connection.lock())
        connection->write(frame({{"method", method}, {"params", values}}));
}

void Call::subscribe() const
{
    if (const auto connection = m_connection.lock())
        connection->subscribed = true;
}

Server::Server(std::string path, std::function<void()> beforeRecreating)
    : m_path(std::move(path)), m_beforeRecreating(std::move(beforeRecreating))
{
    QObject::connect(&m_listener, &QLocalServer::newConnection, [this] { acceptConnections(); });
    // QLocalServer removes the socket itself when accept() fails, as at the descriptor limit.
    QObject::connect(&m_socketWatcher, &QFileSystemWatcher::fileChanged,
                     [this] { m_recreateTimer.start(recreateDelayMs); });
    m_recreateTimer.setSingleShot(true);
    m_recreateTimer.callOnTimeout([this] { recreateSocketIfRemoved(); });
    listen();
}

void Server::add(const QString& method, Handler handler)
{
    m_handlers.emplace(method, std::move(handler));
}

bool Server::hasSubscribers() const
{
    return std::ranges::any_of(m_connections, &Connection::subscribed);
}

void Server::broadcast(const QString& method, const QJsonObject& params)
{
    const QByteArray bytes = frame({{"method", method}, {"params", params}});
    for (const auto& connection : std::as_const(m_connections)) {
        if (connection->subscribed)
            connection->write(bytes);
    }
}

void Server::listen()
{
    m_listener.close();
    if (!m_listener.listen(qintptr(listenOn(m_path).release())))
        throw Error(m_listener.errorString());
    m_inode = os::getInode(m_path);
    const QString path = QString::fromStdString(m_path);
    m_socketWatcher.removePath(path);
    m_socketWatcher.addPath(path);
}

void Server::recreateSocketIfRemoved()
try {
    if (m_listener.isListening() && os::getInode(m_path) == m_inode)
        return;
    m_beforeRecreating();
    listen();
} catch (const std::exception&) {
    m_recreateTimer.start(recreateRetryMs);
}

void Server::acceptConnections()
{
    while (m_listener.hasPendingConnections()) {
        std::unique_ptr<QLocalSocket> socket(m_listener.nextPendingConnection());
        socket->setParent(nullptr);
        if (os::peerIsOwner(int(socket->socketDescriptor())))
            m_connections << std::make_shared<Connection>(*this, std::move(socket));
    }
}

} // namespace githook::rpc

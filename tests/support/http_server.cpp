#include "support/http_server.h"

#include "base/error.h"
#include "base/json.h"

#include <QSslConfiguration>
#include <QSslServer>
#include <QSslSocket>
#include <QTcpSocket>

namespace githook::test
{

QJsonObject HttpRequest::json() const
{
    return parseObject(body);
}

HttpServer::HttpServer() : HttpServer(new QTcpServer, "http") {}

HttpServer::HttpServer(const QSslConfiguration& tls) : HttpServer(new QSslServer, "https")
{
    static_cast<QSslServer&>(*m_server).setSslConfiguration(tls);
}

HttpServer::HttpServer(QTcpServer* server, const char* scheme) : m_server(server), m_scheme(scheme)
{
    QObject::connect(server, &QTcpServer::pendingConnectionAvailable, [this] {
        QTcpSocket* socket = m_server->nextPendingConnection();
        QObject::connect(socket, &QTcpSocket::disconnected, socket, &QObject::deleteLater);
        QObject::connect(
            socket, &QTcpSocket::readyRead,
            [this, socket, buffer = QByteArray()]() mutable { read(*socket, buffer); });
    });
    comeBack();
}

HttpServer::~HttpServer() = default;

QString HttpServer::url(const QString& path) const
{
    return m_scheme + "://127.0.0.1:" + QString::number(m_port) + path;
}

void HttpServer::goDown()
{
    m_server->close();
    for (QTcpSocket* socket : m_server->findChildren<QTcpSocket*>())
        socket->abort();
}

void HttpServer::comeBack()
{
    if (!m_server->listen(QHostAddress::LocalHost, m_port))
        throw Error("cannot listen: " + m_server->errorString());
    m_port = m_server->serverPort();
}

QList<QJsonObject> HttpServer::events(const QString& type) const
{
    QList<QJsonObject> found;
    for (const HttpRequest& request : requests) {
        if (request.method != "POST")
            continue;
        if (const QJsonObject event = request.json(); type.isEmpty() || event["event_type"] == type)
            found << event;
    }
    return found;
}

void HttpServer::reply(QTcpSocket& socket, int status, const Headers& headers,
                       const QByteArray& body)
{
    QByteArray head = "HTTP/1.1 " + QByteArray::number(status) + " Status\r\n";
    for (const Header& header : headers)
        head += header.name + ": " + header.value + "\r\n";
    socket.write(head + "Content-Length: " + QByteArray::number(body.size()) + "\r\n\r\n" + body);
    socket.flush();
}

void HttpServer::replyEndlessly(QTcpSocket& socket, const QByteArray& start, const QByteArray& unit)
{
    const QByteArray block = unit.repeated(65'536 / unit.size());
    auto* tlsSocket = qobject_cast<QSslSocket*>(&socket);
    const auto writeBlock = [&socket, tlsSocket, block,
                             remainingBytes = qint64(1'500'000'000)]() mutable {
        const qint64 bufferedBytes =
            socket.bytesToWrite() + (tlsSocket ? tlsSocket->encryptedBytesToWrite() : 0);
        if (bufferedBytes == 0 && remainingBytes > 0)
            remainingBytes -= socket.write(block);
    };
    if (tlsSocket)
        QObject::connect(tlsSocket, &QSslSocket::encryptedBytesWritten, writeBlock);
    else
        QObject::connect(&socket, &QTcpSocket::bytesWritten, writeBlock);
    socket.write(start + block);
}

void HttpServer::read(QTcpSocket& socket, QByteArray& buffer)
{
    buffer += socket.readAll();
    for (qsizetype end = 0; (end = buffer.indexOf("\r\n\r\n")) >= 0;) {
        const QByteArrayList lines = buffer.first(end).split('\n');
        const QByteArrayList words = lines[0].split(' ');
        HttpRequest request{words.value(0), words.value(1)};
        for (const QByteArray& line : lines.mid(1)) {
            const qsizetype colon = line.indexOf(':');
            request.headers << Header{line.left(colon), line.mid(colon + 1).trimmed()};
        }
        const qsizetype length = request.header("Content-Length").toLongLong();
        if (buffer.size() < end + 4 + length)
            return;
        request.body = buffer.mid(end + 4, length);
        buffer.remove(0, end + 4 + length);
        requests << request;
        if (handler)
            handler(request, socket);
        else
            reply(socket, script.isEmpty() ? status : script.takeFirst());
    }
}

} // namespace githook::test

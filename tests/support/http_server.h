#pragma once

#include "base/headers.h"

#include <QJsonObject>

#include <functional>
#include <memory>

class QSslConfiguration;
class QTcpServer;
class QTcpSocket;

namespace githook::test
{

struct HttpRequest {
    QByteArray method;
    QByteArray target;
    Headers headers;
    QByteArray body;

    QByteArray header(QByteArrayView name) const { return headerValue(headers, name); }
    QJsonObject json() const;
};

/// A receiver on loopback that keeps what it gets. It answers while the event loop runs.
class HttpServer
{
public:
    HttpServer();
    explicit HttpServer(const QSslConfiguration& tls);
    ~HttpServer();

    QString url(const QString& path = "/hook") const;
    quint16 port() const { return m_port; }

    /// Refuses connections until comeBack(), which listens on the same port.
    void goDown();
    void comeBack();

    /// The bodies received, of one event type or of all.
    QList<QJsonObject> events(const QString& type = {}) const;

    static void reply(QTcpSocket& socket, int status, const Headers& headers = {},
                      const QByteArray& body = {});

    /// Writes `start`, and then repeats `unit` until the client disconnects or has read 1.5 GB.
    static void replyEndlessly(QTcpSocket& socket, const QByteArray& start, const QByteArray& unit);

    QList<HttpRequest> requests;
    QList<int> script; ///< The statuses for the next requests.
    int status = 202;  ///< The status once the script has run out.

    /// When set, it answers instead: through reply(), with raw bytes, or not at all.
    std::function<void(const HttpRequest&, QTcpSocket&)> handler;

private:
    HttpServer(QTcpServer* server, const char* scheme);
    void read(QTcpSocket& socket, QByteArray& buffer);

    std::unique_ptr<QTcpServer> m_server;
    QString m_scheme;
    quint16 m_port = 0;
};

} // namespace githook::test

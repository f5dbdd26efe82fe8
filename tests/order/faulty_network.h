#pragma once

#include "receiver/fixture.h"
#include "support/http_server.h"

#include <QPointer>
#include <QTcpSocket>
#include <QTimer>

#include <list>

namespace githook::test
{

/// A proxy between one installation and the receivers, which can reject its requests and make its
/// clock appear skewed. The recorder is a static program, so no preloaded library can skew it.
class FaultyNetwork
{
public:
    /// `chooseReceiver` returns the URL for a request to the proxy's `target`.
    explicit FaultyNetwork(std::function<QUrl(const QByteArray& target)> chooseReceiver);

    QString getUrl(const QString& target) const { return m_server.url(target); }

    int rejectionStatus = 0; ///< If set, the status of every response.
    Millis clockSkew = 0;

private:
    struct Exchange {
        QPointer<QTcpSocket> client;
        std::unique_ptr<Call> call;
    };

    void forwardRequest(const HttpRequest& request, QTcpSocket& client);
    void forwardResponses();

    std::function<QUrl(const QByteArray&)> m_chooseReceiver;
    std::list<Exchange> m_exchanges;
    HttpServer m_server;
    QTimer m_timer;
};

} // namespace githook::test

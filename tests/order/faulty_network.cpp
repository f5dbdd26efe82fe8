#include "order/faulty_network.h"

#include "signing/schemes.h"

namespace githook::test
{

FaultyNetwork::FaultyNetwork(std::function<QUrl(const QByteArray&)> chooseReceiver)
    : m_chooseReceiver(std::move(chooseReceiver))
{
    m_server.handler = std::bind_front(&FaultyNetwork::forwardRequest, this);
    m_timer.callOnTimeout([this] { forwardResponses(); });
    m_timer.start(5);
}

void FaultyNetwork::forwardRequest(const HttpRequest& request, QTcpSocket& client)
{
    if (rejectionStatus != 0)
        return HttpServer::reply(client, rejectionStatus);
    QJsonObject event = request.json();
    event["occurred_at"] =
        formatTime(parseTime(event["occurred_at"].toString()).value() + clockSkew);
    Signing signing{.time = systemTime() + clockSkew};
    if (const Header header = createPreciseTimeHeader(signing.time);
        !request.header(header.name).isEmpty())
        signing.extra << header;
    m_exchanges.emplace_back(&client, std::make_unique<Call>(m_chooseReceiver(request.target),
                                                             signedRequest(event, signing)));
}

void FaultyNetwork::forwardResponses()
{
    m_exchanges.remove_if([](const Exchange& exchange) {
        if (!exchange.call->hasEnded())
            return false;
        const int status = exchange.call->status();
        if (exchange.client)
            HttpServer::reply(*exchange.client, status != 0 ? status : 502);
        return true;
    });
}

} // namespace githook::test

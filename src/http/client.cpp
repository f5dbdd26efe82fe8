#include "http/client.h"

#include "http/connection.h"

namespace githook::http
{

Client::Client(ClientOptions options) : m_options(std::move(options)) {}

Client::~Client() = default;

void Client::send(const Request& request, ResponseHandler onResponse)
{
    while (!m_idleConnections.empty() && !m_idleConnections.front().isReusable())
        m_idleConnections.pop_front();
    if (m_idleConnections.empty())
        m_idleConnections.emplace_front(m_options);
    const auto connection = m_idleConnections.begin();
    connection->send(request, [this, connection,
                               onResponse = std::move(onResponse)](const Response& response) {
        // libcurl would keep an HTTP/2 connection on which a request has timed out.
        if (response.failure || response.isTruncated)
            m_activeConnections.erase(connection);
        else
            m_idleConnections.splice(m_idleConnections.begin(), m_activeConnections, connection);
        onResponse(response);
    });
    m_activeConnections.splice(m_activeConnections.end(), m_idleConnections, connection);
}

} // namespace githook::http

#pragma once

#include "http/client.h"
#include "http/multi.h"
#include "http/response_reader.h"
#include "http/tls_session.h"

#include <QElapsedTimer>

#include <array>

namespace githook::http
{

/// One libcurl handle with a private connection cache, so it has at most one open socket, which
/// closes when it is destroyed. It runs one request at a time.
class Connection
{
public:
    /// `options` must outlive the connection.
    explicit Connection(const ClientOptions& options);
    ~Connection();
    Q_DISABLE_COPY_MOVE(Connection)

    /// `onResponse` may destroy the connection.
    void send(const Request& request, Client::ResponseHandler onResponse);

    /// False if the server has sent anything, or closed the socket, since its last response.
    /// libcurl 7.88 would take those bytes for the response to the next request.
    bool isReusable() const;

private:
    enum class Send { None, OnNewSocket, OnReusedSocket };

    curl_socket_t openSocket(const curl_sockaddr& address);

    /// Called each time that libcurl is about to send the request. False aborts the transfer.
    bool allowSend();

    void setRequestOptions();
    Response finishTransfer(CURLcode result);
    Failure classifyFailure(CURLcode result) const;
    Failure classifyConnectFailure(CURLcode result) const;

    const ClientOptions& m_options;
    Multi& m_multi; ///< Initializes libcurl, so it precedes the handles.
    TlsSession m_tlsSession;
    Request m_request;
    HeaderList m_requestHeaders;
    std::unique_ptr<ResponseReader> m_reader;
    std::array<char, CURL_ERROR_SIZE> m_errorBuffer{};
    QElapsedTimer m_elapsed;
    Send m_lastSend = Send::None; ///< Of the current request.
    bool m_isSocketNew = false;   ///< No request has been sent on it yet.
    int m_peerPort = 0;           ///< Of the last socket opened for the current request; 0 if none.
    curl_socket_t m_idleSocket = CURL_SOCKET_BAD;
    ShareHandle m_connectionCache;
    EasyHandle m_handle;
};

} // namespace githook::http

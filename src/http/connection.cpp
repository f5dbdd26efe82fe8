#include "http/connection.h"

#include <netinet/in.h>
#include <poll.h>

namespace githook::http
{
namespace
{

HeaderList createHeaderList(const Headers& headers)
{
    // "Name:" removes one of libcurl's own headers. With Expect it would delay a large body.
    HeaderList list(curl_slist_append(curl_slist_append(nullptr, "Accept:"), "Expect:"));
    for (const auto& [name, value] : headers) {
        // "Name;" is libcurl's syntax for a header with an empty value.
        const QByteArray line = value.isEmpty() ? name + ';' : name + ": " + value;
        if (!curl_slist_append(list.get(), line.constData()))
            throw std::bad_alloc();
    }
    return list;
}

/// True if nothing but the end of the connection delimits the body of `response`.
bool endsWithConnection(CURL* handle, const Response& response)
{
    long version = 0;
    curl_easy_getinfo(handle, CURLINFO_HTTP_VERSION, &version);
    return version <= CURL_HTTP_VERSION_1_1 &&
           headerValue(response.headers, "Content-Length").isEmpty() &&
           headerValue(response.headers, "Transfer-Encoding").isEmpty();
}

bool isTlsError(CURLcode result)
{
    return std::ranges::contains(std::array{CURLE_SSL_CONNECT_ERROR, CURLE_PEER_FAILED_VERIFICATION,
                                            CURLE_SSL_CERTPROBLEM, CURLE_SSL_CACERT_BADFILE,
                                            CURLE_SSL_CIPHER},
                                 result);
}

} // namespace

Connection::Connection(const ClientOptions& options)
    : m_options(options), m_multi(Multi::getInstance()), m_connectionCache(curl_share_init()),
      m_handle(curl_easy_init())
{
    curl_share_setopt(m_connectionCache.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    curl_share_setopt(m_connectionCache.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_DNS);

    CURL* handle = m_handle.get();
    const long timeoutMs = std::min(options.timeout, oneDay);
    setOption(handle, CURLOPT_SHARE, m_connectionCache.get());
    setOption(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    setOption(handle, CURLOPT_PATH_AS_IS, 1L);
    setOption(handle, CURLOPT_TIMEOUT_MS, timeoutMs);
    setOption(handle, CURLOPT_CONNECTTIMEOUT_MS, timeoutMs);
    setOption(handle, CURLOPT_NOSIGNAL, 1L);
    // Otherwise a timeout or a cancellation blocks until a hung name resolution returns.
    setOption(handle, CURLOPT_QUICK_EXIT, 1L);
    setOption(handle, CURLOPT_PROXY, qUtf8Printable(options.proxy.url));
    setOption(handle, CURLOPT_NOPROXY, qUtf8Printable(options.proxy.exemptHosts));
    setOption(handle, CURLOPT_PROXYAUTH, CURLAUTH_BASIC | CURLAUTH_DIGEST | CURLAUTH_NTLM);
    setOption(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    setOption(handle, CURLOPT_ERRORBUFFER, m_errorBuffer.data());
    const curl_opensocket_callback onOpenSocket = [](void* self, curlsocktype,
                                                     curl_sockaddr* address) {
        return static_cast<Connection*>(self)->openSocket(*address);
    };
    const curl_prereq_callback onSend = [](void* self, char*, char*, int, int) {
        return static_cast<Connection*>(self)->allowSend() ? CURL_PREREQFUNC_OK
                                                           : CURL_PREREQFUNC_ABORT;
    };
    setOption(handle, CURLOPT_OPENSOCKETFUNCTION, onOpenSocket);
    setOption(handle, CURLOPT_OPENSOCKETDATA, this);
    setOption(handle, CURLOPT_PREREQFUNCTION, onSend);
    setOption(handle, CURLOPT_PREREQDATA, this);
    m_tlsSession.configure(handle, options.tls);
}

Connection::~Connection()
{
    m_multi.remove(m_handle.get());
}

void Connection::send(const Request& request, Client::ResponseHandler onResponse)
{
    m_request = request;
    m_lastSend = Send::None;
    m_peerPort = 0;
    m_errorBuffer.front() = '\0';
    m_reader = std::make_unique<ResponseReader>(m_handle.get(), m_options.maxBodyBytes);
    m_elapsed.start();
    setRequestOptions();
    m_multi.add(m_handle.get(), [this, onResponse = std::move(onResponse)](CURLcode result) {
        onResponse(finishTransfer(result));
    });
}

bool Connection::isReusable() const
{
    if (m_idleSocket == CURL_SOCKET_BAD)
        return true; // libcurl has closed it, and opens another.
    pollfd input{m_idleSocket, POLLIN, 0};
    return ::poll(&input, 1, 0) == 0 && !m_tlsSession.hasBufferedInput();
}

curl_socket_t Connection::openSocket(const curl_sockaddr& address)
{
    // The port has the same offset in sockaddr_in6.
    m_peerPort = ntohs(reinterpret_cast<const sockaddr_in&>(address.addr).sin_port);
    m_isSocketNew = true;
    // libcurl's own sockets would be inherited by secret commands and jobs.
    return ::socket(address.family, address.socktype | SOCK_CLOEXEC, address.protocol);
}

// libcurl sends a request again after a proxy's challenge, or when an HTTP/2 server refuses the
// stream or requires HTTP/1.1: the server has not processed it then. It also does so when a reused
// connection closes without a response. The server may have processed that one, so the caller must
// record it.
bool Connection::allowSend()
{
    if (m_lastSend == Send::OnReusedSocket && m_reader->getResponse().status == 0)
        return false;
    m_lastSend = std::exchange(m_isSocketNew, false) ? Send::OnNewSocket : Send::OnReusedSocket;
    m_reader->discardResponse();
    return true;
}

void Connection::setRequestOptions()
{
    CURL* handle = m_handle.get();
    m_requestHeaders = createHeaderList(m_request.headers);
    setOption(handle, CURLOPT_URL, m_request.url.toEncoded().constData());
    setOption(handle, CURLOPT_HTTPHEADER, m_requestHeaders.get());
    setOption(handle, CURLOPT_HTTPGET, 1L);
    setOption(handle, CURLOPT_NOBODY, long(m_request.method == Method::Head));
    if (m_request.method == Method::Post) {
        setOption(handle, CURLOPT_POSTFIELDSIZE_LARGE, curl_off_t(m_request.body.size()));
        setOption(handle, CURLOPT_POSTFIELDS, m_request.body.constData());
    }
}

Response Connection::finishTransfer(CURLcode result)
{
    // Available only while the handle is in the multi handle.
    curl_easy_getinfo(m_handle.get(), CURLINFO_ACTIVESOCKET, &m_idleSocket);
    m_multi.remove(m_handle.get());
    Response response = m_reader->getResponse();
    response.duration = m_elapsed.elapsed();
    // A server that closes the socket without reading the whole request resets the connection.
    if (result == CURLE_RECV_ERROR && response.status != 0 &&
        endsWithConnection(m_handle.get(), response))
        response.isTruncated = true;
    const bool isComplete = response.status != 0 && (result == CURLE_OK || response.isTruncated);
    if (!isComplete && !response.failure)
        response.failure = classifyFailure(result);
    return response;
}

Failure Connection::classifyFailure(CURLcode result) const
{
    const QString detail =
        m_errorBuffer.front() ? m_errorBuffer.data() : curl_easy_strerror(result);
    if (isTlsError(result) || m_tlsSession.hasFatalAlert())
        return {FailureKind::Tls, detail};
    if (m_lastSend == Send::None || result == CURLE_COULDNT_CONNECT)
        return classifyConnectFailure(result);
    switch (result) {
    case CURLE_OPERATION_TIMEDOUT:
        return {FailureKind::Timeout, "timed out after " + formatDuration(m_options.timeout)};
    case CURLE_OK:
    case CURLE_GOT_NOTHING:
    case CURLE_ABORTED_BY_CALLBACK:
        return {FailureKind::Protocol, "the connection closed before a complete response",
                result == CURLE_ABORTED_BY_CALLBACK};
    case CURLE_OUT_OF_MEMORY: // What libcurl 7.88 returns at CURL_MAX_HTTP_HEADER.
        return {FailureKind::Protocol, "a line of the response's headers is over the limit"};
    case CURLE_UNSUPPORTED_PROTOCOL:
        return {FailureKind::Protocol, "the response has no valid HTTP status line"};
    default:
        return {FailureKind::Protocol, detail};
    }
}

Failure Connection::classifyConnectFailure(CURLcode result) const
{
    const bool isResolved = m_peerPort != 0;
    long systemError = 0;
    curl_easy_getinfo(m_handle.get(), CURLINFO_OS_ERRNO, &systemError);
    // Before name resolution, the error buffer can quote an invalid proxy URL with its password.
    QString message =
        isResolved && m_errorBuffer.front() ? m_errorBuffer.data() : curl_easy_strerror(result);
    if (result == CURLE_OPERATION_TIMEDOUT)
        message = (isResolved ? "timed out connecting after " : "timed out resolving after ") +
                  formatDuration(m_options.timeout);
    else if (result == CURLE_COULDNT_CONNECT && systemError != 0)
        message = qt_error_string(int(systemError));

    // libcurl 7.88 does not report whether no_proxy applied, so the peer's port tells.
    const QUrl proxy(m_options.proxy.url);
    const int proxyPort = proxy.port(proxy.scheme() == "https" ? 443 : 1080);
    if (!m_options.proxy.url.isEmpty() &&
        (isResolved ? m_peerPort == proxyPort : result != CURLE_COULDNT_RESOLVE_HOST))
        return {FailureKind::Proxy, message + " (through the proxy " + proxy.host() + ')'};
    if (!isResolved)
        return {FailureKind::Dns, m_request.url.host() + ": " + message};
    return {FailureKind::Connect, message};
}

} // namespace githook::http

#pragma once

#include <QString>

#include <optional>

namespace githook::http
{

/// Why a request has no complete response.
enum class FailureKind {
    Request,  ///< The request could not be built.
    Dns,      ///< The host name was not resolved.
    Connect,  ///< No connection was established before the timeout.
    Tls,      ///< The handshake failed, or the server rejected the client certificate.
    Proxy,    ///< The proxy is unreachable, or did not forward the request.
    Timeout,  ///< The request was sent, and the response was incomplete at the timeout.
    Protocol, ///< The response is malformed or over a limit, or the connection closed before its
              ///< end.
};

struct Failure {
    FailureKind kind = FailureKind::Protocol;
    QString message;

    /// True if the server closed a reused connection without sending a byte, as it may do to an
    /// idle one. A new connection is likely to work.
    bool isStaleConnection = false;
};

/// The value of an attempt's `failure` in the socket protocol, such as "dns".
QString formatFailureKind(FailureKind kind);

std::optional<FailureKind> parseFailureKind(const QString& name);

} // namespace githook::http

#pragma once

#include "http/curl.h"
#include "http/tls.h"

#include <openssl/types.h>

namespace githook::http
{

/// Configures TLS on a libcurl handle, and tracks the state of its connection that libcurl does not
/// report. Must outlive that connection.
class TlsSession
{
public:
    void configure(CURL* handle, const TlsOptions& options);

    /// True if the server sent a fatal alert. With TLS 1.3 it rejects a client certificate after
    /// the handshake, which libcurl reports as an ordinary read error.
    bool hasFatalAlert() const { return m_hasFatalAlert; }

    /// True if OpenSSL has buffered unread input. Call it only while the connection is open.
    bool hasBufferedInput() const;

private:
    static void handleStateChange(const SSL* ssl, int event, int value);

    const SSL* m_ssl = nullptr;
    bool m_hasFatalAlert = false;
};

} // namespace githook::http

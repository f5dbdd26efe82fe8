#include "http/tls_session.h"

#include <openssl/ssl.h>

namespace githook::http
{
namespace
{

void setBlob(CURL* handle, CURLoption option, QByteArray bytes)
{
    curl_blob blob{bytes.data(), size_t(bytes.size()), CURL_BLOB_COPY};
    setOption(handle, option, &blob);
}

/// The curl program reads these variables; libcurl does not.
void setDefaultCertificateAuthorities(CURL* handle)
{
    const QByteArray file =
        qgetenv(qEnvironmentVariableIsEmpty("CURL_CA_BUNDLE") ? "SSL_CERT_FILE" : "CURL_CA_BUNDLE");
    const QByteArray directory = qgetenv("SSL_CERT_DIR");
    if (!file.isEmpty())
        setOption(handle, CURLOPT_CAINFO, file.constData());
    if (!directory.isEmpty())
        setOption(handle, CURLOPT_CAPATH, directory.constData());
    // The system's bundle would be parsed for each connection, on the event loop. Its directory has
    // the same certificates, and is read on demand.
    const bool hasSystemDirectory = curl_version_info(CURLVERSION_NOW)->capath != nullptr;
    if (file.isEmpty() && directory.isEmpty() && hasSystemDirectory)
        setOption(handle, CURLOPT_CAINFO, nullptr);
}

} // namespace

void TlsSession::configure(CURL* handle, const TlsOptions& options)
{
    if (options.caCertificates.isEmpty()) {
        setDefaultCertificateAuthorities(handle);
    } else {
        setBlob(handle, CURLOPT_CAINFO_BLOB, options.caCertificates);
        setOption(handle, CURLOPT_CAINFO, nullptr);
        setOption(handle, CURLOPT_CAPATH, nullptr);
    }
    if (!options.clientCertificate.isEmpty()) {
        setBlob(handle, CURLOPT_SSLCERT_BLOB, options.clientCertificate);
        setBlob(handle, CURLOPT_SSLKEY_BLOB, options.clientKey);
    }
    const curl_ssl_ctx_callback configureContext = [](CURL*, void* pointer, void* self) {
        auto* context = static_cast<SSL_CTX*>(pointer);
        // Simple servers end a body that has no length by closing the socket without close_notify,
        // which libcurl 8 would report as an error. It still detects a body that is shorter than
        // its framing.
        SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
        SSL_CTX_set_app_data(context, self);
        SSL_CTX_set_info_callback(context, handleStateChange);
        return CURLE_OK;
    };
    setOption(handle, CURLOPT_SSL_CTX_FUNCTION, configureContext);
    setOption(handle, CURLOPT_SSL_CTX_DATA, this);
}

bool TlsSession::hasBufferedInput() const
{
    return m_ssl && SSL_has_pending(m_ssl);
}

void TlsSession::handleStateChange(const SSL* ssl, int event, int value)
{
    auto* self = static_cast<TlsSession*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl)));
    if (event == SSL_CB_HANDSHAKE_DONE)
        self->m_ssl = ssl;
    // An alert's `value` has its level in the high byte.
    if (event == SSL_CB_READ_ALERT && value / 256 == SSL3_AL_FATAL)
        self->m_hasFatalAlert = true;
}

} // namespace githook::http

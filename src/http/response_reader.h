#pragma once

#include "http/curl.h"
#include "http/message.h"

namespace githook::http
{

/// Collects one response from libcurl's callbacks, and aborts the transfer at a size limit.
class ResponseReader
{
public:
    /// Installs the callbacks on `handle`.
    ResponseReader(CURL* handle, qsizetype maxBodyBytes);
    Q_DISABLE_COPY_MOVE(ResponseReader)

    /// Has a failure only if this reader aborted the transfer.
    const Response& getResponse() const { return m_response; }

    /// Starts over after a proxy's challenge. Its headers still count towards the limit.
    void discardResponse() { m_response = {}; }

private:
    /// Both return false to abort the transfer.
    bool addHeaderLine(QByteArrayView line);
    bool addBodyChunk(QByteArrayView chunk);

    bool abortTransfer(const QString& message);

    CURL* m_handle;
    qsizetype m_maxBodyBytes;
    qsizetype m_headerBytes = 0;
    Response m_response;
};

} // namespace githook::http

#include "http/response_reader.h"

#include "http/options.h"

namespace githook::http
{
namespace
{

template <auto add>
size_t forwardBytes(char* data, size_t /*itemSize*/, size_t size, void* reader)
{
    const bool isAccepted = (static_cast<ResponseReader*>(reader)->*add)({data, qsizetype(size)});
    return isAccepted ? size : CURL_WRITEFUNC_ERROR;
}

} // namespace

ResponseReader::ResponseReader(CURL* handle, qsizetype maxBodyBytes)
    : m_handle(handle), m_maxBodyBytes(maxBodyBytes)
{
    setOption(handle, CURLOPT_HEADERFUNCTION, forwardBytes<&ResponseReader::addHeaderLine>);
    setOption(handle, CURLOPT_HEADERDATA, this);
    setOption(handle, CURLOPT_WRITEFUNCTION, forwardBytes<&ResponseReader::addBodyChunk>);
    setOption(handle, CURLOPT_WRITEDATA, this);
}

// Not curl_easy_nextheader(), which takes quadratic time in the number of headers.
bool ResponseReader::addHeaderLine(QByteArrayView line)
{
    m_headerBytes += line.size();
    if (m_headerBytes > maxResponseHeaderBytes)
        return abortTransfer(QString("the response's headers are over the limit of %1 KiB")
                                 .arg(maxResponseHeaderBytes / 1024));
    const bool isTrailer = m_response.status != 0;
    if (isTrailer)
        return true;
    Headers& headers = m_response.headers;
    if (line.startsWith('\r') || line.startsWith('\n')) {
        long status = 0;
        curl_easy_getinfo(m_handle, CURLINFO_RESPONSE_CODE, &status);
        if (status == 101)
            return abortTransfer("unexpected HTTP 101 response");
        if (status >= 200)
            m_response.status = int(status);
        else
            headers.clear();
    } else if (!headers.isEmpty() && (line.startsWith(' ') || line.startsWith('\t'))) {
        headers.last().value.append(' ').append(line.trimmed());
    } else if (const qsizetype colon = line.indexOf(':'); colon > 0 && !line.startsWith("HTTP/")) {
        headers << Header{line.first(colon).toByteArray(),
                          line.sliced(colon + 1).trimmed().toByteArray()};
    }
    return true;
}

bool ResponseReader::addBodyChunk(QByteArrayView chunk)
{
    const qsizetype remainingBytes = m_maxBodyBytes - m_response.body.size();
    m_response.body += chunk.first(std::min(chunk.size(), remainingBytes));
    m_response.isTruncated = chunk.size() > remainingBytes;
    return !m_response.isTruncated;
}

bool ResponseReader::abortTransfer(const QString& message)
{
    m_response.failure = Failure{FailureKind::Protocol, message};
    return false;
}

} // namespace githook::http

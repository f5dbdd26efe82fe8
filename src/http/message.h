#pragma once

#include "base/clock.h"
#include "base/headers.h"
#include "http/failure.h"
#include "os/installation.h"

#include <QUrl>

namespace githook::http
{

enum class Method { Post, Get, Head };

inline Header createUserAgentHeader()
{
    return {"User-Agent", QByteArray::fromStdString("githook/" + os::version())};
}

struct Request {
    QUrl url;
    Headers headers;
    QByteArray body;
    Method method = Method::Post;
};

/// The final response to a request. Interim (1xx) responses and trailers are dropped.
struct Response {
    int status = 0; ///< 0 unless the status line and all headers were received.
    Headers headers;
    QByteArray body;
    bool isTruncated = false; ///< Cut at the client's `maxBodyBytes`, or by a connection reset.
    std::optional<Failure> failure;
    Millis duration = 0;
};

} // namespace githook::http

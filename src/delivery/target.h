#pragma once

#include "base/headers.h"
#include "base/redactor.h"
#include "http/options.h"
#include "model/endpoint.h"
#include "os/file.h"

#include <QUrl>

namespace githook
{

/// The limit for a response's body, and for its headers in the stored attempt.
constexpr qsizetype maxStoredResponseBytes = qsizetype(16) * 1024;

/// An endpoint with its secrets and certificates read. It lives only in memory.
struct Target {
    Endpoint endpoint;
    QUrl url; ///< Without credentials, which become a header.
    bool urlIsSecret = false;
    QByteArrayList secrets;
    Headers headers;
    Redactor redactor; ///< Has every secret of this endpoint.
    http::ClientOptions clientOptions;
    QMap<QString, std::optional<os::FileInfo>> files; ///< As they were when it was read.

    /// Whether none of those files has changed since.
    bool isFresh() const;
};

/// Blocks while a secret's command runs. Throws, naming the key, when something cannot be read.
Target readTarget(const Endpoint& endpoint);

bool runsCommand(const Endpoint& endpoint);

} // namespace githook

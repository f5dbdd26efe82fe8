#pragma once

#include "base/clock.h"
#include "http/proxy.h"
#include "http/tls.h"

namespace githook::http
{

/// The limit for all status lines, headers and trailers of a response, interim responses included.
constexpr qsizetype maxResponseHeaderBytes = qsizetype(256) * 1024;

struct ClientOptions {
    Millis timeout = 0; ///< For a whole request, from name resolution to the last byte.
    qsizetype maxBodyBytes = 0;
    ProxyOptions proxy;
    TlsOptions tls;
};

} // namespace githook::http

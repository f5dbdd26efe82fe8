#pragma once

#include <QUrl>

namespace githook::http
{

/// The values of libcurl's CURLOPT_PROXY and CURLOPT_NOPROXY.
struct ProxyOptions {
    QString url; ///< With a scheme and any credentials. Empty for a direct connection.
    QString exemptHosts;
};

/// The options for requests to `url`. `configuredProxy` is a proxy's URL, "none", or empty to use
/// the environment's. libcurl decides whether `no_proxy` exempts the host.
ProxyOptions selectProxy(const QUrl& url, const QString& configuredProxy = {});

bool isLoopback(const QString& host);

} // namespace githook::http

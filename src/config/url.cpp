#include "config/url.h"

#include "base/error.h"
#include "base/url_secrets.h"
#include "http/proxy.h"

namespace githook
{

QUrl parseEndpointUrl(const QString& text, bool allowHttp)
{
    QUrl url(text.trimmed(), QUrl::StrictMode);
    rejectUnescapedPassword("the url", url);
    if (!url.isValid() || url.host().isEmpty() ||
        (url.scheme() != "https" && url.scheme() != "http"))
        throw Error("the url is not valid; write one such as https://example.com/hook, and "
                    "percent-encode any #, ?, / or @ in a password");
    if (url.scheme() == "http" && !allowHttp && !http::isLoopback(url.host()))
        throw Error("plain http to " + url.host() +
                    " is not encrypted; use https, or set allowHttp (--allow-http)");
    return url;
}

void validateProxyUrl(const QString& text)
{
    const QUrl url(text.contains("://") ? text.trimmed() : "http://" + text.trimmed());
    if (!url.isValid() || url.host().isEmpty() ||
        !QStringList{"http", "socks", "socks5", "socks5h"}.contains(url.scheme()))
        throw Error("the proxy is not valid; write one such as http://proxy.example.com:3128 or "
                    "socks5://localhost:1080");
    rejectUnescapedPassword("the proxy", url);
}

} // namespace githook

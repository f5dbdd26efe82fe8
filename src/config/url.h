#pragma once

#include <QUrl>

/// Checks of the URLs in the configuration. No error quotes a URL, which could hold a secret.
namespace githook
{

/// Throws unless events may be sent to `text`.
QUrl parseEndpointUrl(const QString& text, bool allowHttp);

/// Throws unless `text` is the address of an HTTP or SOCKS5 proxy.
void validateProxyUrl(const QString& text);

} // namespace githook

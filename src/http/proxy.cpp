#include "http/proxy.h"

#include <QHostAddress>
#include <QRegularExpression>

namespace githook::http
{
namespace
{

/// Reads `name` in lower or upper case. libcurl would ignore HTTP_PROXY.
QString readProxyVariable(const QByteArray& name)
{
    return qEnvironmentVariable(qEnvironmentVariableIsEmpty(name.constData())
                                    ? name.toUpper().constData()
                                    : name.constData());
}

/// Rewrites the forms of `no_proxy` that libcurl lacks: "HOST:PORT", "*.DOMAIN", "[IPV6]", and "*"
/// in a list. Subnets are matched here, because libcurl 7.88 misreads some, such as fc00::/7.
QString getExemptHosts(const QUrl& url)
{
    static const QRegularExpression separator(R"([\s,]+)");
    static const QRegularExpression wildcardOrBracket(R"(^\*\.?(?=.)|[][])");
    const QString portSuffix = ':' + QString::number(url.port(url.scheme() == "https" ? 443 : 80));
    QStringList hosts;
    for (QString& entry : readProxyVariable("no_proxy").split(separator, Qt::SkipEmptyParts)) {
        if (entry.endsWith(portSuffix))
            entry.chop(portSuffix.size());
        entry.remove(wildcardOrBracket);
        if (!entry.contains('/'))
            hosts << entry;
        else if (QHostAddress(url.host()).isInSubnet(QHostAddress::parseSubnet(entry)))
            hosts << "*";
    }
    return hosts.contains("*") ? "*" : hosts.join(',');
}

} // namespace

ProxyOptions selectProxy(const QUrl& url, const QString& configuredProxy)
{
    QString proxy = configuredProxy.trimmed();
    for (const QByteArray& name : {url.scheme().toUtf8() + "_proxy", QByteArray("all_proxy")})
        proxy = proxy.isEmpty() ? readProxyVariable(name).trimmed() : proxy;
    if (proxy.isEmpty() || proxy == "none")
        return {};
    if (!proxy.contains("://"))
        proxy.prepend("http://");
    // A remote proxy cannot reach this machine's loopback interface. Neither can the desktop-wide
    // tunnel that GNOME exports as socks://, although its entry is often a local port.
    const bool isRemote = !isLoopback(QUrl(proxy).host()) || proxy.startsWith("socks://");
    if (configuredProxy.isEmpty() && isLoopback(url.host()) && isRemote)
        return {};
    // With socks5h the proxy resolves the host name, which only its network may know.
    static const QRegularExpression socksScheme("^socks5?:",
                                                QRegularExpression::CaseInsensitiveOption);
    const QUrl parsed(proxy.replace(socksScheme, "socks5h:"));
    // libcurl reports an invalid proxy, unless no_proxy makes it irrelevant.
    return {parsed.isValid() ? parsed.toString(QUrl::FullyEncoded) : proxy, getExemptHosts(url)};
}

bool isLoopback(const QString& host)
{
    return host == "localhost" || QHostAddress(host).isLoopback();
}

} // namespace githook::http

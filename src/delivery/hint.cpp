#include "delivery/hint.h"

#include <utility>

namespace githook
{
namespace
{

// In both tables, %1 is the endpoint's name.
const char* getKindHint(http::FailureKind kind)
{
    using enum http::FailureKind;
    switch (kind) {
    case Request:
        return "The endpoint's `format` was changed while this delivery waited, and has no message "
               "for its event. Change it back.";
    case Dns:
        return "The DNS lookup of the host name failed. Check the URL's host, and that this "
               "machine is online or on the right VPN.";
    case Connect:
        return "No connection was established. Check that the receiver is running, that the URL's "
               "host and port are right, and that this machine is online.";
    case Tls:
        return "The TLS connection failed. For a private CA, run `githook endpoint set %1 "
               "--ca-file FILE`; otherwise check the URL's scheme and host, the certificate's "
               "dates, this "
               "machine's clock, and whether the receiver requires a client certificate.";
    case Proxy:
        return "The proxy did not forward the request. Check the endpoint's `proxy`, and "
               "https_proxy and no_proxy in the agent's environment.";
    case Timeout:
        return "The receiver did not finish its response in time. It should respond before it "
               "starts its work; or raise the limit with `githook endpoint set %1 --timeout 1m`.";
    case Protocol:
        return "The receiver closed the connection early, or its response is not valid HTTP. Check "
               "its log, whether the URL should be http or https, and whether it requires a client "
               "certificate.";
    }
    std::unreachable();
}

const char* getStatusHint(int status)
{
    if (status == 0)
        return "No response was received. Check that the receiver is running, that the URL is "
               "right and that this machine is online.";
    if (status < 300)
        return "The response lacks the text that `expectBody` requires, so the receiver probably "
               "ignored the event. Read the response.";
    if (status < 400)
        return "The receiver redirects, and a signed request never follows a redirect. If the new "
               "address is right, run `githook endpoint set %1 --url URL`.";
    switch (status) {
    case 401:
    case 403:
        return "The receiver did not accept the signature or the credentials. Check that it has "
               "the secret from `githook secret show %1`, the same scheme, and the right time.";
    case 404:
    case 405:
        return "The receiver accepts no POST at this URL. Correct it with `githook endpoint set %1 "
               "--url URL`.";
    case 407:
        return getKindHint(http::FailureKind::Proxy);
    case 410:
        return "The receiver reports that this URL is permanently gone, so the endpoint was "
               "paused. Correct the URL, then run `githook endpoint resume %1`.";
    case 408:
    case 425:
    case 429:
        return "The receiver is busy and requested a retry. If that keeps happening, set the "
               "endpoint's `rateLimit`.";
    default:
        return status >= 500 ? "The receiver had an internal error. Check its log."
                             : "The receiver rejected the request. Read its response; it may "
                               "expect another `format`.";
    }
}

} // namespace

QString getFailureHint(const FailureCause& cause, const QString& endpointName)
{
    return QString(cause.kind ? getKindHint(*cause.kind) : getStatusHint(cause.status))
        .replace("%1", endpointName);
}

} // namespace githook

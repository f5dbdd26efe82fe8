#include "agent/doctor.h"
#include "config/secrets.h"
#include "delivery/hint.h"
#include "http/client.h"
#include "http/dates.h"

namespace githook::agent
{
namespace
{

constexpr Millis probeTimeout = 5 * oneSecond;

// Receivers commonly refuse a timestamp that is five minutes off.
constexpr Millis refusedSkew = 5 * oneMinute;
constexpr Millis notedSkew = oneMinute;

/// Not the endpoint's own path, since some receivers run their hook for any method.
http::Request createProbeRequest(const Target& target)
{
    return {.url = target.url.resolved(QUrl("/githook-doctor")),
            .headers = {http::createUserAgentHeader(), {"Cache-Control", "no-cache"}},
            .method = http::Method::Head};
}

QString getUnreadableSecretHint(const Endpoint& endpoint)
{
    const bool hasUnsetVariable =
        std::ranges::any_of(confidentialIn(endpoint), [](const Confidential& value) {
            return value.text.startsWith("env:") &&
                   qEnvironmentVariableIsEmpty(qUtf8Printable(value.text.mid(4).trimmed()));
        });
    if (hasUnsetVariable)
        return "the agent has the environment that it started in; set the variable, then run "
               "`githook stop && githook start`";
    return "correct that, or name another source with `githook endpoint set " + endpoint.name +
           "`; its deliveries wait meanwhile";
}

QString getProbeHint(const QString& name, const http::Response& response)
{
    FailureCause cause{response.status};
    // The hint for a timeout is to raise the endpoint's, which does not apply to a probe.
    if (response.failure && response.failure->kind != http::FailureKind::Timeout)
        cause.kind = response.failure->kind;
    return getFailureHint(cause, name);
}

void checkClock(Findings& findings, const QString& name, const http::Response& response)
{
    const auto serverTime = http::parseDate(headerValue(response.headers, "Date"));
    if (!serverTime)
        return;
    // A reply from a cache keeps its first date, and says how old it is.
    const Millis age = headerValue(response.headers, "Age").toInt() * oneSecond;
    const Millis skew = systemTime() - *serverTime - age;
    const QString text = "this machine's clock is " + formatDuration(std::abs(skew)) +
                         (skew > 0 ? " ahead of" : " behind") + " that of " + name;
    const QString cure = "correct whichever is wrong (here: `timedatectl set-ntp true`); receivers "
                         "refuse a signature that is 5 minutes off";
    if (std::abs(skew) > refusedSkew)
        findings.fault(text, cure);
    else if (std::abs(skew) > notedSkew)
        findings.warning(text, cure);
}

Findings evaluateProbe(const Target& target, const http::Response& response)
{
    Findings findings;
    const QString name = target.endpoint.name;
    const QString where = target.url.authority();
    if (response.failure || response.status == 407) {
        const QString error = response.failure
                                  ? target.redactor.redact(response.failure->message.toUtf8())
                                  : "HTTP 407";
        findings.fault(name + " cannot be reached at " + where + ": " + error,
                       getProbeHint(name, response));
    } else if (response.status >= 502 && response.status <= 504) {
        findings.warning(name + " answers HTTP " + QString::number(response.status) + " at " +
                             where + ", so the receiver may be down",
                         "try it with `githook ping " + name + '`');
    } else {
        findings.ok(name + " can be reached at " + where);
        checkClock(findings, name, response);
    }
    return findings;
}

void probeEndpoint(const Target& target, const std::function<void(const Findings&)>& done)
{
    http::ClientOptions options = target.clientOptions;
    options.timeout = std::min(options.timeout, probeTimeout);
    const auto client = std::make_shared<http::Client>(options);
    client->send(createProbeRequest(target),
                 [client, target, done](const http::Response& response) {
                     done(evaluateProbe(target, response));
                 });
}

} // namespace

void checkEndpoint(Agent& agent, const Endpoint& endpoint,
                   const std::function<void(const Findings&)>& done)
{
    // What a command printed earlier says nothing of whether it works now.
    agent.targets.forget(endpoint.name);
    agent.targets.read(endpoint,
                       [endpoint, done](const Targets::Pointer& target, const QString& problem) {
                           if (target && !endpoint.isFeed())
                               return probeEndpoint(*target, done);
                           Findings findings;
                           if (target)
                               findings.ok(endpoint.name + " is a feed, which its consumers poll");
                           else
                               findings.fault(endpoint.name + " cannot send: " + problem,
                                              getUnreadableSecretHint(endpoint));
                           done(findings);
                       });
}

} // namespace githook::agent

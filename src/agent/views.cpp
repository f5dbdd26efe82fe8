#include "agent/views.h"

#include "base/json.h"
#include "base/url_secrets.h"
#include "config/routing.h"
#include "config/secrets.h"
#include "delivery/hint.h"
#include "delivery/request.h"
#include "formats/format.h"
#include "os/installation.h"
#include "queue/outbox.h"
#include "queue/undecided.h"
#include "queue/unsent.h"
#include "rpc/frames.h"

#include <unistd.h>

namespace githook::agent
{
namespace
{

/// What keeps all of an endpoint's deliveries waiting.
struct Obstacle {
    QString words;
    bool hasEnd = true;
    Millis until = 0;
};

Obstacle obstacleAt(Agent& agent, const QString& name)
{
    const auto [settings, configProblem, isMissing] = agent.source.current();
    const Endpoint* endpoint = settings ? settings->find(name) : nullptr;
    if (!endpoint)
        return {"the endpoint to be configured again", false};
    if (isMissing)
        return {"the configuration file to return", false};
    if (endpoint->isFeed())
        return {"a consumer to poll the feed", false};
    const Millis now = systemTime();
    const queue::EndpointState state = queue::endpointState(agent.database(), name, now);
    if (!state.pauseReason.isEmpty())
        return {"the endpoint to be resumed", false};
    const Millis until = std::max(state.heldUntil, agent.dispatcher.opensAt(name));
    if (const QString problem = agent.dispatcher.problemOf(name); !problem.isEmpty())
        return {"the endpoint: " + problem, true, until};
    if (agent.dispatcher.awaitsCommand(name))
        return {"a secret's command to finish", true, until};
    if (state.heldUntil > now)
        return {"the time that the receiver asked for", true, until};
    return {until > now ? "the rate limit" : "", true, until};
}

QString formatOf(Agent& agent, const QString& name)
{
    const auto settings = agent.source.current().settings;
    const Endpoint* endpoint = settings ? settings->find(name) : nullptr;
    return endpoint ? endpoint->value("format") : "githook";
}

/// Endpoints that were taken out of the file by hand, with deliveries still waiting.
QStringList orphansIn(const queue::Totals& totals, const Settings& settings)
{
    QStringList problems;
    for (const auto& [name, counts] : totals.byEndpoint.asKeyValueRange()) {
        if (!settings.find(name) && queue::waitingIn(counts) > 0)
            problems << QString(
                            "deliveries wait for the endpoint '%1', which is not configured; "
                            "add it again, or drop them with `githook endpoint remove %1 --force`")
                            .arg(name);
    }
    return problems;
}

/// The `advice` for a Delivery that has its `history`; empty unless it is failed or retrying.
QString getDeliveryHint(const QJsonObject& delivery)
{
    const bool isFailed = delivery["state"] == "failed";
    if (!delivery["last_error"].isString() || (!isFailed && delivery["state"] != "retrying"))
        return {};
    FailureCause cause{delivery["last_status"].toInt()};
    // An attempt that the agent's exit interrupted has no record.
    for (const QJsonValue attempt : delivery["history"].toArray()) {
        if (attempt["number"] == delivery["attempts"])
            cause.kind = http::parseFailureKind(attempt["failure"].toString());
    }
    return getFailureHint(cause, delivery["endpoint"].toString()) +
           (isFailed ? " Then redeliver it." : " githook retries automatically.");
}

} // namespace

QJsonObject describeAgent()
{
    return {{"version", QString::fromStdString(os::version())},
            {"protocol", rpc::protocolVersion},
            {"pid", ::getpid()},
            {"socket", QString::fromStdString(os::socketPath())}};
}

QJsonObject describeStatus(Agent& agent)
{
    const SettingsSource::Snapshot snapshot = agent.source.current();
    const Settings settings = snapshot.settings ? *snapshot.settings : Settings();
    QStringList problems =
        QStringList{snapshot.problem, agent.dispatcher.problem()} + agent.standing.getMessages();
    QJsonObject status{{"agent", describeAgent()},
                       {"installation_id", QJsonValue()},
                       {"counts", queue::describeCounts({})},
                       {"endpoints", QJsonArray()},
                       {"repositories", QJsonArray()},
                       {"undecided", QJsonArray()},
                       {"unsent", QJsonArray()}};
    try {
        Database& database = agent.database();
        const queue::Totals totals = queue::readTotals(database);
        QJsonArray repositories;
        for (const capture::Clone& clone : capture::enabledClones(database))
            repositories << describeRepository(clone, settings, totals);
        status["installation_id"] = queue::installationId(database);
        status["counts"] = queue::describeCounts(totals.all);
        status["endpoints"] = describeEndpoints(agent, settings.endpoints);
        status["repositories"] = repositories;
        status["undecided"] = queue::listUndecided(database);
        status["unsent"] = queue::listUnsent(database, systemTime());
        problems << orphansIn(totals, settings);
    } catch (const std::exception& error) {
        agent.store.close();
        problems << error.what();
    }
    problems.removeAll(QString());
    problems.removeDuplicates();
    status["problems"] = QJsonArray::fromStringList(problems);
    return status;
}

QJsonObject describeEndpoint(Agent& agent, const Endpoint& endpoint, const queue::Totals& totals)
{
    const QMap<QString, QStringList> keys = maskedKeys(endpoint);
    QJsonObject settings;
    for (const auto& [key, values] : keys.asKeyValueRange())
        settings.insert(key, QJsonArray::fromStringList(values));
    const QString pause =
        queue::endpointState(agent.database(), endpoint.name, systemTime()).pauseReason;
    return {{"name", endpoint.name},
            {"url", keys["url"].value(0)},
            {"format", endpoint.value("format")},
            {"paused", !pause.isEmpty()},
            {"pause_reason", textOrNull(pause)},
            {"feed", endpoint.isFeed()},
            {"rotating", isRotating(endpoint)},
            {"problem", textOrNull(agent.dispatcher.problemOf(endpoint.name))},
            {"counts", queue::describeCounts(totals.byEndpoint[endpoint.name])},
            {"settings", settings}};
}

QJsonArray describeEndpoints(Agent& agent, const QList<Endpoint>& endpoints)
{
    const queue::Totals totals = queue::readTotals(agent.database());
    QJsonArray list;
    for (const Endpoint& endpoint : endpoints)
        list << describeEndpoint(agent, endpoint, totals);
    return list;
}

QJsonObject describeRepository(const capture::Clone& clone, const Settings& settings,
                               const queue::Totals& totals)
{
    const Profile& profile = clone.profile;
    QJsonArray endpoints;
    for (const Endpoint& endpoint : settings.endpoints) {
        if (covers(endpoint, profile))
            endpoints << endpoint.name;
    }
    return {{"id", profile.id},
            {"name", profile.name},
            {"path", profile.path},
            {"enabled", clone.enabled},
            {"hook", clone.hook},
            {"default_remote", textOrNull(profile.defaultRemote)},
            {"endpoints", endpoints},
            {"counts", queue::describeCounts(totals.byRepository[profile.id])},
            {"problem", textOrNull(clone.problem)}};
}

QJsonArray describeDeliveries(Agent& agent, const QList<qint64>& rows)
{
    Database& database = agent.database();
    QHash<QString, Obstacle> obstacles;
    QJsonArray list;
    for (const qint64 row : rows) {
        QJsonObject delivery = queue::describeDelivery(database, row);
        const QString state = delivery.value(u"state").toString();
        if (state == u"queued" || state == u"retrying") {
            const QString name = delivery.value(u"endpoint").toString();
            if (!obstacles.contains(name))
                obstacles.insert(name, obstacleAt(agent, name));
            const auto& [words, hasEnd, until] = obstacles[name];
            const auto due = parseTime(delivery.value(u"next_attempt_at").toString());
            if (!hasEnd || (due && !words.isEmpty() && (state == u"queued" || until > *due)))
                delivery.insert(u"waiting_for", words);
            delivery.insert(u"next_attempt_at",
                            due && hasEnd ? formatTime(std::max(*due, until)) : QJsonValue());
        }
        if (!state.isEmpty())
            list << delivery;
    }
    return list;
}

QJsonObject describeInFull(Agent& agent, qint64 row)
{
    QJsonObject delivery = describeDeliveries(agent, {row}).at(0).toObject();
    const queue::DeliveryDetail detail = queue::readDetail(agent.database(), row);
    QJsonArray history;
    QString format = formatOf(agent, delivery["endpoint"].toString());
    for (QJsonObject attempt : detail.attempts) {
        format = attempt.take("format").toString(format);
        // An earlier version stored a token in the path unmasked.
        if (const QUrl url(attempt.value("request")["url"].toString()); mayContainSecret(url))
            attempt["request"] = QJsonObject{{"url", maskedUrl(url)},
                                             {"headers", attempt.value("request")["headers"]}};
        history << attempt;
    }
    const int number = std::max(1, delivery["attempts"].toInt());
    const bool hasBody = !formatNamed(format).kinds(detail.envelope).isEmpty();
    delivery["envelope"] = detail.envelope;
    delivery["body"] =
        hasBody ? QString(renderMessage(format, detail.envelope, detail.kind, number).body) : "";
    delivery["history"] = history;
    delivery["advice"] = textOrNull(getDeliveryHint(delivery));
    return delivery;
}

} // namespace githook::agent

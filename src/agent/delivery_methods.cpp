#include "agent/methods.h"
#include "agent/views.h"
#include "base/json.h"
#include "base/text.h"
#include "base/ulid.h"
#include "delivery/request.h"
#include "model/event.h"
#include "queue/events.h"
#include "queue/feed.h"
#include "queue/repairs.h"
#include "queue/undecided.h"
#include "signing/schemes.h"

namespace githook::agent
{
namespace
{

queue::Filter filterIn(const Params& params)
{
    return {.endpoint = params.text("endpoint"),
            .repositoryId = params.text("repository_id"),
            .since = params.since()};
}

QList<qint64> rowsNamed(Database& database, const Params& params)
{
    if (params.texts("ids").isEmpty())
        throw Error("`ids` must name at least one delivery", Error::Kind::Usage);
    QList<qint64> rows;
    for (const QString& id : params.texts("ids"))
        rows << queue::resolveDeliveries(database, id);
    return rows;
}

/// A removed endpoint still has its history.
void checkEndpointName(Agent& agent, const QString& name)
{
    if (!name.isEmpty() && !queue::readTotals(agent.database()).byEndpoint.contains(name))
        agent.settings()->endpoint(name);
}

QJsonObject log(Agent& agent, const Params& params)
{
    queue::Filter filter = filterIn(params);
    filter.states = params.texts("state");
    const QStringList states(deliveryStates.begin(), deliveryStates.end());
    for (const QString& state : std::as_const(filter.states)) {
        if (!states.contains(state))
            throw Error(unknownName("state", state, states), Error::Kind::Usage);
    }
    checkEndpointName(agent, filter.endpoint);
    if (params.has("event_id"))
        filter.event = queue::resolveEvent(agent.database(), params.text("event_id"));
    filter.before = params.text("before").toLongLong();
    if (params.has("before") && filter.before <= 0)
        throw Error("`before` must be the `next` of an earlier page", Error::Kind::Usage);
    const int limit = params.limit(50);
    filter.limit = limit + 1;
    const QList<qint64> rows = queue::findDeliveries(agent.database(), filter);
    return {{"deliveries", describeDeliveries(agent, rows.mid(0, limit))},
            {"next", rows.size() > limit ? QString::number(rows[limit - 1]) : QJsonValue()}};
}

QJsonObject show(Agent& agent, const Params& params)
{
    QJsonArray list;
    for (const qint64 row : queue::resolveDeliveries(agent.database(), params.required("id")))
        list << describeInFull(agent, row);
    return {{"deliveries", list}};
}

QJsonObject redeliver(Agent& agent, const Params& params)
{
    QStringList configured;
    const auto settings = agent.settings();
    for (const Endpoint& endpoint : settings->endpoints)
        configured << endpoint.name;
    const queue::Redelivery how{params.flag("as_new"), params.flag("force"), params.flag("failed"),
                                settings->getChatEndpointNames()};
    queue::Filter failed = filterIn(params);
    failed.states = QStringList{"failed"};
    checkEndpointName(agent, failed.endpoint);
    queue::Redelivered result;
    agent.change([&](Database& database, Millis now) {
        const QList<qint64> rows = params.flag("failed") ? queue::findDeliveries(database, failed)
                                                         : rowsNamed(database, params);
        result = queue::redeliver(database, rows, how, configured, now);
    });
    // What failed may have been mended behind a secret's command.
    for (const QString& name : std::as_const(result.endpoints))
        agent.targets.forget(name);
    agent.dispatcher.wake(result.endpoints);
    QJsonArray skipped;
    for (const auto& [id, reason] : std::as_const(result.skipped))
        skipped << QJsonObject{{"id", id}, {"reason", reason}};
    return {{"count", result.rows.size()},
            {"deliveries", describeDeliveries(agent, result.rows.mid(0, maxListedDeliveries))},
            {"skipped", skipped}};
}

QJsonObject cancel(Agent& agent, const Params& params)
{
    QList<qint64> cancelled;
    agent.change([&](Database& database, Millis now) {
        for (const qint64 row : rowsNamed(database, params)) {
            if (queue::cancel(database, row, now))
                cancelled << row;
        }
    });
    if (cancelled.isEmpty())
        throw Error("there is nothing to cancel: that was delivered or cancelled already");
    return {{"deliveries", describeDeliveries(agent, cancelled)}};
}

QJsonObject retry(Agent& agent, const Params& params)
{
    checkEndpointName(agent, params.text("endpoint"));
    agent.dispatcher.retryNow(params.text("endpoint"));
    return {};
}

QJsonObject explain(Agent& agent, const QString& id)
{
    Database& database = agent.database();
    const queue::StoredEvent event = queue::readEvent(
        database, id.isEmpty() ? queue::latestEvent(database) : queue::resolveEvent(database, id));
    QJsonArray endpoints;
    for (const Decision& decision : event.decisions)
        endpoints << QJsonObject{{"name", decision.endpoint},
                                 {"sent", decision.goes() && !decision.held},
                                 {"reason", decision.held
                                                ? "the push is undecided; see `githook undecided`"
                                                : decision.reason}};
    return {{"event_id", event.envelope["event_id"]},
            {"event_type", event.envelope["event_type"]},
            {"summary", summaryOf(event.envelope)},
            {"endpoints", endpoints}};
}

QJsonObject settle(Agent& agent, const Params& params)
{
    if (!params.has("send"))
        throw Error("`send` must be true or false", Error::Kind::Usage);
    QJsonObject result;
    agent.change([&](Database& database, Millis now) {
        result = queue::settleUndecided(database, params.required("id"), params.flag("send"),
                                        params.flag("force"), now);
    });
    agent.dispatcher.wake(toStrings(result["endpoints"]));
    return result;
}

QJsonObject readFeed(Agent& agent, const Params& params, const Target& target)
{
    agent.requireConfigFile();
    queue::FeedPage page;
    agent.change([&](Database& database, Millis now) {
        page = queue::readFeed(database, target.endpoint.name, params.text("after"),
                               params.limit(100), target.endpoint.isFeed(), now);
    });
    const Millis now = systemTime();
    const Headers headers = sign(target.endpoint.values("signature"), target.secrets,
                                 newUlid(now).toUtf8(), now, page.body)
                            << createPreciseTimeHeader(now);
    return {{"body", QString(page.body)},
            {"headers", describeHeaders(
                            headers + Headers{{"X-Webhook-Source",
                                               queue::installationId(agent.database()).toUtf8()}})},
            {"next", page.next},
            {"count", page.count}};
}

} // namespace

void addDeliveryMethods(Agent& agent)
{
    for (const auto& [name, method] : {std::pair{"log", &log},
                                       {"show", show},
                                       {"redeliver", redeliver},
                                       {"cancel", cancel},
                                       {"retry", retry},
                                       {"undecided.settle", settle}})
        agent.answer(name, std::bind_front(method, std::ref(agent)));
    agent.serve("undecided.list", [&agent](const rpc::Call& call, const Params&) {
        agent.afterCatchingUp(call, [&agent, call] {
            call.reply({{"undecided", queue::listUndecided(agent.database())}});
        });
    });
    agent.serve("explain", [&agent](const rpc::Call& call, const Params& params) {
        agent.afterCatchingUp(
            call, [&agent, call, params] { call.reply(explain(agent, params.text("id"))); });
    });
    agent.serve("feed.read", [&agent](const rpc::Call& call, const Params& params) {
        agent.withTarget(call, agent.settings()->endpoint(params.required("name")),
                         [&agent, call, params](const Target& target) {
                             call.reply(readFeed(agent, params, target));
                         });
    });
}

} // namespace githook::agent

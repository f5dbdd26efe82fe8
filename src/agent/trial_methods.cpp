#include "agent/methods.h"
#include "agent/views.h"
#include "base/json.h"
#include "capture/manual.h"
#include "delivery/request.h"
#include "formats/format.h"
#include "queue/repairs.h"

namespace githook::agent
{
namespace
{

struct Ping {
    rpc::Call call;
    qint64 row = 0;
};

/// Whether the ping has had its first attempt, or something keeps it from one.
bool hasNews(Agent& agent, qint64 row)
{
    const QJsonValue delivery = describeDeliveries(agent, {row}).at(0);
    if (delivery["state"] != "queued")
        return delivery["state"] != "sending";
    const auto next = parseTime(delivery["next_attempt_at"].toString());
    return delivery["waiting_for"].isString() && delivery["waiting_for"] != "the rate limit" &&
           (!next || *next > systemTime());
}

bool answerIfReady(Agent& agent, const Ping& ping)
{
    bool isPending = false;
    agent.guarded(ping.call, [&] {
        isPending = !hasNews(agent, ping.row);
        if (isPending)
            return;
        Database& database = agent.database();
        database.transaction([&] { queue::markReported(database, {ping.row}); });
        ping.call.reply({{"delivery", describeInFull(agent, ping.row)}});
    });
    return !isPending;
}

void preview(Agent& agent, const rpc::Call& call, const Params& params)
{
    const Endpoint endpoint = agent.settings()->endpoint(params.required("name"));
    const auto draft = [endpoint, params](capture::Intake& intake) {
        const Millis now = systemTime();
        const queue::NewEvent event =
            capture::draftPreview(git::Repository(params.directory()), endpoint,
                                  params.has("rev") ? params.required("rev") : "HEAD", now);
        const Decision& decision = event.decisions[0];
        return QJsonObject{
            {"envelope", queue::asIfNext(intake.store().database(), event.envelope, now)},
            {"kind", decision.kinds.value(0)},
            {"skipped", decision.goes() ? QJsonValue() : decision.reason}};
    };
    agent.afterCapture(call, draft, [&agent, call, endpoint](const QJsonObject& drafted) {
        agent.withTarget(call, endpoint, [call, drafted](const Target& target) {
            const http::Request request = buildRequest(target, drafted["envelope"].toObject(),
                                                       drafted["kind"].toString(), 1, systemTime());
            QJsonObject result = describeRequest(target, request);
            result["method"] = "POST";
            result["body"] = QString(request.body);
            result["skipped"] = drafted["skipped"];
            call.reply(result);
        });
    });
}

} // namespace

void addTrialMethods(Agent& agent)
{
    const auto pings = std::make_shared<QList<Ping>>();
    agent.listeners << [&agent, pings] {
        pings->removeIf([&](const Ping& ping) { return answerIfReady(agent, ping); });
    };
    agent.serve("ping", [&agent, pings](const rpc::Call& call, const Params& params) {
        const auto add = [endpoint = agent.settings()->endpoint(params.required("name")),
                          directory = params.directory(false)](capture::Intake& intake) {
            return QJsonObject{
                {"row", intake.add(capture::draftPing(endpoint, directory, systemTime())).row}};
        };
        agent.afterCapture(call, add, [&agent, pings, call](const QJsonObject& event) {
            pings->append(
                {call, queue::findDeliveries(agent.database(), {.event = event["row"].toInteger()})
                           .value(0)});
        });
    });
    agent.serve("preview", std::bind_front(preview, std::ref(agent)));
}

} // namespace githook::agent

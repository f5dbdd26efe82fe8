#include "agent/methods.h"
#include "agent/repositories.h"
#include "agent/views.h"
#include "base/json.h"
#include "base/text.h"
#include "capture/identity.h"
#include "config/editor.h"
#include "config/endpoint_parser.h"
#include "config/routing.h"
#include "config/secrets.h"
#include "queue/outbox.h"
#include "queue/repairs.h"
#include "signing/schemes.h"

namespace githook::agent
{
namespace
{

EndpointEdit editIn(const Params& params)
{
    EndpointEdit edit{
        params.required("name"), {}, params.directory(false), params.flag("secret_url")};
    const QMap<QString, QStringList> given = params.settings();
    for (const auto& [key, values] : given.asKeyValueRange())
        edit.keys[endpointKey(key).name] << values;
    return edit;
}

QJsonObject described(Agent& agent, const QString& name)
{
    return describeEndpoints(agent, {agent.settings()->endpoint(name)}).at(0).toObject();
}

/// While the file is missing, adding an endpoint starts a new one.
Settings getSettingsInFile(Agent& agent)
{
    return agent.source.current().isMissing ? Settings() : *agent.settings();
}

QJsonValue publicKeyOrNull(const QByteArray& secret)
{
    return textOrNull(publicKeyOf(secret));
}

/// Enables the repository that a new endpoint is for. Its `repository` is null when there is none.
QJsonObject enableFor(capture::Intake& intake, const EndpointEdit& edit)
{
    const bool isForHere = !edit.keys.contains("repository");
    std::optional<git::Repository> repository;
    try {
        if (edit.directory.isEmpty())
            throw Error("no directory was given");
        repository.emplace(edit.directory);
    } catch (const Error& error) {
        if (isForHere)
            throw Error(QString(error.what()) + "; add the endpoint in a repository, or name the "
                                                "ones that it is for with --repository");
        return {};
    }
    if (isForHere)
        return reportOn(intake, intake.enrolment().enable(*repository), *repository);
    Settings alone;
    alone.endpoints << Endpoint{edit.name, edit.keys};
    const auto clone = intake.enrolment().open(*repository, alone);
    if (!clone || !covers(alone.endpoints[0], clone->profile))
        return {};
    intake.enrolment().takeNewlyEnabled(*clone);
    return reportOn(intake, *clone, *repository);
}

void add(Agent& agent, const rpc::Call& call, const Params& params)
{
    EndpointEdit edit = editIn(params);
    edit.keys["url"] = QStringList{params.required("url")};
    checkNewEndpoint(getSettingsInFile(agent), edit);
    // What git did before this moment is routed without the new endpoint.
    const auto prepare = [edit](capture::Intake& intake) {
        intake.catchUp();
        return enableFor(intake, edit);
    };
    agent.afterCapture(call, prepare, [&agent, call, edit](const QJsonObject& enabled) mutable {
        QJsonObject repository = enabled["repository"].toObject();
        if (!edit.keys.contains("repository"))
            edit.keys["repository"] = QStringList{repository["id"].toString()};
        const QByteArray secret = addEndpoint(getSettingsInFile(agent), edit);
        agent.dispatcher.wake();
        QJsonArray notes = enabled["notes"].toArray();
        if (repository.isEmpty())
            notes << "Repositories that it covers are enabled when Magit opens them, or by "
                     "`githook enable`.";
        else
            repository["endpoints"] = repository["endpoints"].toArray() << edit.name;
        call.reply({{"endpoint", described(agent, edit.name)},
                    {"secret", textOrNull(secret)},
                    {"public_key", publicKeyOrNull(secret)},
                    {"repository", repository.isEmpty() ? QJsonValue() : repository},
                    {"notes", notes}});
    });
}

QJsonObject set(Agent& agent, const Params& params)
{
    const EndpointEdit edit = editIn(params);
    agent.requireConfigFile();
    changeEndpoint(*agent.settings(), edit);
    agent.targets.forget(edit.name);
    agent.dispatcher.wake();
    agent.changed();
    return {{"endpoint", described(agent, edit.name)}};
}

QJsonObject remove(Agent& agent, const Params& params)
{
    const QString name = params.required("name");
    agent.requireConfigFile();
    const queue::Counts counts = queue::readTotals(agent.database()).byEndpoint.value(name);
    const qint64 waiting = queue::waitingIn(counts);
    if (waiting + counts["failed"] == 0)
        agent.settings()->endpoint(name);
    else if (!params.flag("force"))
        throw Error(QString("removing '%1' would drop %2 waiting and %3 failed %4")
                        .arg(name, QString::number(waiting), QString::number(counts["failed"]),
                             counts["failed"] == 1 ? "delivery" : "deliveries"),
                    Error::Kind::NeedsForce);
    if (agent.settings()->find(name))
        removeEndpoint(name);
    agent.targets.forget(name);
    qint64 cancelled = 0;
    agent.change(
        [&](Database& database, Millis now) { cancelled = queue::retire(database, name, now); });
    return {{"cancelled", cancelled}};
}

QJsonObject setPause(Agent& agent, const Params& params, const QString& reason)
{
    const auto settings = agent.settings();
    const QList<Endpoint> endpoints =
        params.has("name") ? QList{settings->endpoint(params.text("name"))} : settings->endpoints;
    agent.change([&](Database& database, Millis) {
        for (const Endpoint& endpoint : endpoints)
            queue::setPause(database, endpoint.name, reason);
    });
    if (reason.isEmpty())
        agent.dispatcher.retryNow(params.text("name"));
    return {{"endpoints", describeEndpoints(agent, endpoints)}};
}

QJsonObject keys(const Params&)
{
    QJsonArray list;
    for (const EndpointKey& key : endpointKeys)
        list << QJsonObject{{"name", key.name},
                            {"many", key.shape == EndpointKey::Many},
                            {"flag", key.shape == EndpointKey::Flag},
                            {"help", key.help},
                            {"choices", QJsonArray::fromStringList(choicesFor(key.name))}};
    return {{"keys", list}};
}

QJsonObject secretsOf(const Target& target)
{
    if (target.secrets.isEmpty())
        throw Error("'" + target.endpoint.name + "' does not sign, and so has no secret");
    QJsonArray secrets;
    QJsonArray publicKeys;
    for (const QByteArray& secret : target.secrets) {
        secrets << QString(secret);
        if (const QByteArray key = publicKeyOf(secret); !key.isEmpty())
            publicKeys << QString(key);
    }
    return {{"secrets", secrets}, {"public_keys", publicKeys}};
}

QJsonObject rotate(Agent& agent, const Params& params)
{
    const Endpoint endpoint = agent.settings()->endpoint(params.required("name"));
    const QByteArray secret =
        params.flag("finish") ? finishRotation(endpoint) : startRotation(endpoint);
    agent.targets.forget(endpoint.name);
    agent.changed();
    return {{"secret", QString(secret)}, {"public_key", publicKeyOrNull(secret)}};
}

} // namespace

void addEndpointMethods(Agent& agent)
{
    agent.answer("endpoint.keys", keys);
    agent.serve("endpoint.add", std::bind_front(add, std::ref(agent)));
    agent.answer("endpoint.set", std::bind_front(set, std::ref(agent)));
    agent.answer("endpoint.remove", std::bind_front(remove, std::ref(agent)));
    agent.answer("secret.rotate", std::bind_front(rotate, std::ref(agent)));
    agent.answer("endpoint.list", [&agent](const Params&) {
        return QJsonObject{{"endpoints", describeEndpoints(agent, agent.settings()->endpoints)}};
    });
    agent.answer("endpoint.show", [&agent](const Params& params) {
        return QJsonObject{{"endpoint", described(agent, params.required("name"))}};
    });
    agent.answer("endpoint.pause",
                 [&agent](const Params& params) { return setPause(agent, params, "by hand"); });
    agent.answer("endpoint.resume",
                 [&agent](const Params& params) { return setPause(agent, params, {}); });
    agent.serve("secret.show", [&agent](const rpc::Call& call, const Params& params) {
        agent.withTarget(call, agent.settings()->endpoint(params.required("name")),
                         [call](const Target& target) { call.reply(secretsOf(target)); });
    });
}

} // namespace githook::agent

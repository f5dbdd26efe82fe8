#include "base/clock.h"
#include "base/json.h"
#include "formats/format.h"
#include "formats/known.h"
#include "model/event.h"
#include "model/remote.h"

#include <QUuid>

#include <algorithm>

namespace githook
{
namespace
{

/// "branch" or "tag"; empty for any other ref.
QString refType(const QJsonValue& data)
{
    const QString ref = data["ref"].toString();
    if (ref.startsWith("refs/heads/"))
        return "branch";
    return ref.startsWith("refs/tags/") ? "tag" : "";
}

QStringList kinds(const QJsonObject& envelope)
{
    const QJsonValue type = envelope["event_type"];
    const QJsonValue data = envelope["data"];
    if (type == event_type::ping)
        return {"ping"};
    if (type == event_type::release && data["remote"].isObject())
        return {"release"};
    // GitHub reports no other refs, and Argo CD would take refs/for/main for main.
    if (type != event_type::push || refType(data).isEmpty())
        return {};
    if (data["created"].toBool())
        return {"push", "create"};
    if (data["deleted"].toBool())
        return {"push", "delete"};
    return {"push"};
}

QJsonValue userNamed(const QJsonValue& login)
{
    return login.isString() ? QJsonObject{{"login", login}} : QJsonValue();
}

QJsonObject repositoryOf(const QJsonValue& remote)
{
    const QString url = remote["url"].toString();
    const RemoteAddress address = RemoteAddress::parse(url);
    const QString fullName = address.name();
    const QString owner = fullName.section('/', 0, -2);
    const QString page = address.webUrl();
    const bool overSsh = address.scheme.contains("ssh");
    const bool overHttp = address.scheme.startsWith("http");
    return known({
        {"name", fullName.section('/', -1)},
        {"full_name", fullName},
        {"owner", owner.isEmpty() ? QJsonValue() : QJsonObject{{"login", owner}, {"name", owner}}},
        {"html_url", page},
        {"url", page},
        {"clone_url", address.host.isEmpty() ? QJsonValue() : (overHttp ? url : page + ".git")},
        {"ssh_url", overSsh ? url : QJsonValue()},
        {"default_branch", remote["default_branch"]},
        {"master_branch", remote["default_branch"]},
    });
}

/// Whether the commits' file lists add up to all that the push changed.
bool filesAreComplete(const QJsonValue& data)
{
    const QJsonArray commits = data["commits"].toArray();
    // An inferred push may have replaced another commit than its `before`.
    return data["evidence"] == "confirmed" && !data["forced"].toBool() &&
           !data["commits_truncated"].toBool() &&
           !data["head_commit"]["files_truncated"].toBool() &&
           std::none_of(commits.begin(), commits.end(), [](const QJsonValue& commit) {
               return commit["files_truncated"].toBool();
           });
}

QJsonObject commitFrom(const QJsonValue& commit, bool withFiles)
{
    QString message = commit["message"].toString();
    while (message.endsWith('\n'))
        message.chop(1);
    QJsonObject result = known({{"id", commit["id"]},
                                {"tree_id", commit["tree_id"]},
                                {"message", message},
                                {"timestamp", commit["timestamp"]},
                                {"author", commit["author"]},
                                {"committer", commit["committer"]}});
    for (const char* list : {"added", "modified", "removed"})
        result[list] = withFiles ? commit[list].toArray() : QJsonArray();
    return result;
}

QJsonObject pushFields(const QJsonValue& data, const QJsonValue& actor)
{
    // Argo CD skips a refresh when no listed file concerns it, but never when none is listed.
    const bool withFiles = filesAreComplete(data);
    QJsonArray commits;
    for (const auto& commit : data["commits"].toArray())
        commits << commitFrom(commit, withFiles);
    const QJsonValue head = data["head_commit"];
    QJsonObject fields{
        {"base_ref", QJsonValue()},
        {"commits", commits},
        {"head_commit", head.isObject() ? commitFrom(head, withFiles) : QJsonValue()},
        {"pusher", known({{"name", actor["username"]}, {"email", actor["id"]}})}};
    for (const char* same : {"ref", "before", "after", "created", "deleted", "forced"})
        fields[same] = data[same];
    return fields;
}

QJsonObject releaseFields(const QJsonObject& envelope)
{
    const QJsonValue data = envelope["data"];
    QJsonArray assets;
    for (const QJsonValue asset : data["assets"].toArray())
        assets << QJsonObject{{"name", asset["name"]}, {"browser_download_url", asset["url"]}};
    return {{"action", "published"},
            {"release", known({{"tag_name", data["tag_name"]},
                               {"target_commitish", data["target_commit"]},
                               {"name", data["name"]},
                               {"body", data["notes"]},
                               {"draft", false},
                               {"prerelease", data["prerelease"]},
                               {"published_at", envelope["occurred_at"]},
                               {"html_url", data["url"]},
                               {"author", userNamed(envelope["actor"]["username"])},
                               {"assets", assets}})}};
}

QJsonObject fieldsOf(const QJsonObject& envelope, const QString& kind)
{
    const QJsonValue data = envelope["data"];
    if (kind == "push")
        return pushFields(data, envelope["actor"]);
    if (kind == "release")
        return releaseFields(envelope);
    if (kind == "ping")
        return {{"zen", "A ping from githook."},
                {"hook",
                 QJsonObject{{"name", "web"}, {"config", QJsonObject{{"content_type", "json"}}}}}};
    return known(
        {{"ref", shortRef(data["ref"].toString())},
         {"ref_type", refType(data)},
         {"pusher_type", "user"},
         {"master_branch", kind == "create" ? data["remote"]["default_branch"] : QJsonValue()}});
}

/// Receivers deduplicate by it: the same on every attempt, and another for each kind.
QByteArray deliveryId(const QJsonObject& envelope, const QString& kind)
{
    const QUuid space("8d0f4f0e-52c1-4b7a-9a53-6f1c0b2de7a4");
    return QUuid::createUuidV5(space, envelope["event_id"].toString() + ' ' + kind)
        .toByteArray(QUuid::WithoutBraces);
}

Message renderGithub(const QJsonObject& envelope, const QString& kind)
{
    QJsonObject body = fieldsOf(envelope, kind);
    if (const QJsonValue remote = envelope["data"]["remote"]; remote.isObject()) {
        QJsonObject repository = repositoryOf(remote);
        const auto time = parseTime(envelope["occurred_at"].toString());
        if (kind == "push" && time)
            repository["pushed_at"] = *time / oneSecond;
        body["repository"] = repository;
    }
    if (const QJsonValue sender = userNamed(envelope["actor"]["username"]); sender.isObject())
        body["sender"] = sender;
    return {
        "application/json",
        toJson(body),
        {{"X-GitHub-Event", kind.toLatin1()}, {"X-GitHub-Delivery", deliveryId(envelope, kind)}}};
}

} // namespace

Format githubFormat()
{
    // Argo CD and Flux answer 400 to an event that they do not expect.
    return {.name = "github",
            .kinds = kinds,
            .render = renderGithub,
            .defaultEvents = {"push", "ping"},
            .defaultSignatures = {"github"}};
}

} // namespace githook

#include "model/profile.h"

#include "base/files.h"
#include "base/json.h"
#include "model/remote.h"

#include <QDir>

#include <algorithm>

namespace githook
{

const RemoteProfile* Profile::findRemote(const QString& remoteName, const QString& url) const
{
    const auto named = std::ranges::find(remotes, remoteName, &RemoteProfile::name);
    if (named != remotes.end())
        return &*named;
    const QString identity = getUrlIdentity(url);
    const auto isSame = [&](const QString& other) { return getUrlIdentity(other) == identity; };
    const RemoteProfile* found = nullptr;
    for (const RemoteProfile& remote : remotes) {
        if (!url.isEmpty() && (!found || remote.name == defaultRemote) &&
            (isSame(remote.url) || std::ranges::any_of(remote.pushUrls, isSame)))
            found = &remote;
    }
    return found;
}

QString Profile::getUrlIdentity(const QString& url) const
{
    const RemoteAddress address = RemoteAddress::parse(url);
    if (!address.host.isEmpty())
        return address.identity();
    return QDir::cleanPath(QDir(path).filePath(expandHome(address.path)));
}

QJsonObject Profile::toJson() const
{
    QJsonArray list;
    for (const RemoteProfile& remote : remotes)
        list << QJsonObject{{"name", remote.name},
                            {"url", remote.url},
                            {"push_urls", QJsonArray::fromStringList(remote.pushUrls)},
                            {"default_branch", remote.defaultBranch}};
    return {{"id", id},        {"former_id", formerId},          {"name", name},
            {"path", path},    {"user_name", userName},          {"user_email", userEmail},
            {"remotes", list}, {"default_remote", defaultRemote}};
}

Profile Profile::fromJson(const QJsonObject& json)
{
    QList<RemoteProfile> list;
    for (const QJsonValue remote : json["remotes"].toArray())
        list << RemoteProfile{remote["name"].toString(), remote["url"].toString(),
                              toStrings(remote["push_urls"]), remote["default_branch"].toString()};
    const auto text = [&](const char* key) { return json[key].toString(); };
    return {text("id"),        text("former_id"),  text("name"), text("path"),
            text("user_name"), text("user_email"), list,         text("default_remote")};
}

} // namespace githook

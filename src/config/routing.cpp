#include "config/routing.h"

#include "base/files.h"
#include "base/glob.h"
#include "base/json.h"
#include "formats/format.h"
#include "model/event.h"
#include "model/remote.h"

#include <QFileInfo>
#include <QRegularExpression>

#include <algorithm>

namespace githook
{
namespace
{

bool selectsAny(const QStringList& globs)
{
    return std::ranges::any_of(globs, [](const QString& glob) { return !glob.startsWith('!'); });
}

/// A repository's path has its links resolved, so the fixed start of a glob on it must too.
QString resolvedGlob(const QString& glob)
{
    static const QRegularExpression wildcard(R"([*?\[])");
    if (glob.startsWith('!'))
        return '!' + resolvedGlob(glob.mid(1));
    // A URL that was pasted in stands for its host/owner/name.
    if (const RemoteAddress address = RemoteAddress::parse(glob); !address.host.isEmpty())
        return address.identity();
    const QString path = expandHome(glob);
    const qsizetype first = path.indexOf(wildcard);
    const QString fixed =
        first < 0 && !path.endsWith('/') ? path : path.left(path.lastIndexOf('/', first));
    const QString real = path.startsWith('/') ? QFileInfo(fixed).canonicalFilePath() : QString();
    return real.isEmpty() ? path : real + path.mid(fixed.size());
}

/// `url` is where the event happened; empty to leave remotes out of it.
bool coversAt(const Endpoint& endpoint, const Profile& repository, const QString& url)
{
    QStringList globs;
    for (const QString& glob : endpoint.values("repository"))
        globs << resolvedGlob(glob);
    QStringList names{repository.id, repository.formerId, repository.path, repository.path + '/'};
    // A local remote's path is not the repository's directory.
    if (const QString identity = repository.getUrlIdentity(url); !identity.startsWith('/'))
        names << identity;
    names.removeAll(QString());
    return selectsAny(globs) && passes(globs, names);
}

bool coversEvent(const Endpoint& endpoint, const Profile& repository, const QJsonValue& remote)
{
    if (remote.isObject() || repository.remotes.isEmpty())
        return coversAt(endpoint, repository, remote["url"].toString());
    return std::ranges::all_of(repository.remotes, [&](const RemoteProfile& each) {
        return coversAt(endpoint, repository, each.url);
    });
}

QString remoteObjection(const Endpoint& endpoint, const Profile& repository,
                        const QJsonValue& remote)
{
    const QString name = remote["name"].toString();
    const QString url = remote["url"].toString();
    const QString shown = name.isEmpty() ? url : name;
    if (const QStringList globs = endpoint.values("remote"); !globs.isEmpty())
        return passes(globs, {shown, url, repository.getUrlIdentity(url)})
                   ? QString()
                   : "the remote " + shown + " does not pass `remote` (" + globs.join(", ") + ')';
    if (repository.defaultRemote.isEmpty())
        return "the repository has no default push remote; set `remote`, or remote.pushDefault";
    if (name != repository.defaultRemote)
        return shown + " is not the default push remote, " + repository.defaultRemote +
               "; set `remote` to include it";
    return {};
}

QString refObjection(const Endpoint& endpoint, const QString& ref, bool isTagNamedLikeBranch)
{
    QStringList globs = endpoint.values("ref");
    if (!selectsAny(globs))
        globs << "!refs/wip/*"
              << "!refs/remotes/*"
              << "!refs/stash";
    if (passes(globs, {ref, isTagNamedLikeBranch ? ref : shortRef(ref)}))
        return {};
    return ref + " does not pass `ref` (" + globs.join(", ") + ')' +
           (isTagNamedLikeBranch ? "; a branch has this name, so only the tag's full name matches"
                                 : "");
}

QString pathObjection(const Endpoint& endpoint, const ChangedFiles& files)
{
    const QStringList globs = endpoint.values("path");
    if (globs.isEmpty() || !files)
        return {};
    const GlobFilter filter(globs, GlobFilter::Subject::Path);
    return files([&](const QByteArray& path) { return filter.passes({path}); }).value_or(true)
               ? QString()
               : "no changed file passes `path` (" + globs.join(", ") + ')';
}

} // namespace

Decision route(const Endpoint& endpoint, const Profile& repository, const QJsonObject& envelope,
               const RepositoryFacts& facts)
{
    const auto skip = [&](const QString& reason) { return Decision{endpoint.name, {}, reason}; };
    const QString type = envelope["event_type"].toString();
    const QJsonValue data = envelope["data"];
    const QJsonValue remote = data["remote"];
    if (!coversEvent(endpoint, repository, remote))
        return skip("`repository` does not cover " + repository.path);

    const QStringList offered = formatNamed(endpoint.value("format")).kinds(envelope);
    const QStringList events = endpoint.values("event");
    if (offered.isEmpty())
        return skip("the format " + endpoint.value("format") + " has no message for this " + type);
    QStringList kinds;
    for (const QString& kind : offered) {
        if (passes(events, kind == offered[0] ? QStringList{kind, type} : QStringList{kind}))
            kinds << kind;
    }
    if (kinds.isEmpty())
        return skip(type + " does not pass `event` (" + events.join(", ") + ')');

    QString mismatch = refObjection(endpoint, data["ref"].toString(), facts.isTagNamedLikeBranch);
    if (mismatch.isEmpty())
        mismatch = pathObjection(endpoint, facts.files);
    const QString remoteMismatch =
        remote.isObject() ? remoteObjection(endpoint, repository, remote) : QString();
    if (!remoteMismatch.isEmpty())
        return {.endpoint = endpoint.name,
                .reason = remoteMismatch,
                .failsOnlyRemote = mismatch.isEmpty()};
    return mismatch.isEmpty() ? Decision{endpoint.name, kinds, "it passes every filter"}
                              : skip(mismatch);
}

bool covers(const Endpoint& endpoint, const Profile& repository)
{
    QStringList urls{QString()};
    for (const RemoteProfile& remote : repository.remotes)
        urls << remote.url << remote.pushUrls;
    return std::ranges::any_of(
        urls, [&](const QString& url) { return coversAt(endpoint, repository, url); });
}

bool coversByGlob(const Endpoint& endpoint, Profile repository)
{
    repository.id.clear();
    repository.formerId.clear();
    return covers(endpoint, repository);
}

} // namespace githook

#include "capture/manual.h"

#include "capture/drafts.h"
#include "capture/identity.h"
#include "formats/format.h"
#include "model/event.h"

namespace githook::capture
{
namespace
{

Destination defaultDestination(const Profile& profile)
{
    const RemoteProfile* remote = profile.findRemote(profile.defaultRemote);
    if (!remote && profile.remotes.isEmpty())
        throw Error("the repository has no remote to push to; add one with `git remote add`");
    const RemoteProfile& chosen = remote ? *remote : profile.remotes[0];
    return {chosen.name, chosen.pushUrls.value(0)};
}

} // namespace

queue::NewEvent draftPing(const Endpoint& endpoint, const QString& directory, Millis now)
{
    const auto repository = git::Repository::find(directory);
    const QJsonObject envelope =
        Describer(nullptr, repository ? readProfile(*repository) : Profile())
            .ping(endpoint.name, now);
    return {
        envelope,
        {{endpoint.name, formatNamed(endpoint.value("format")).kinds(envelope), "it was pinged"}}};
}

queue::NewEvent draftRelease(const git::Repository& repository, const Settings& settings,
                             const QString& tag, ReleaseFacts facts, Millis now)
{
    const QString ref = tag.startsWith("refs/tags/") ? tag : "refs/tags/" + tag;
    const RefChange change{ref, noObject, repository.target(ref), now};
    if (change.after.isEmpty())
        throw Error("there is no tag '" + tag + "'; make it with `git tag`");
    const Profile profile = readProfile(repository);
    if (!profile.remotes.isEmpty())
        facts.remote = defaultDestination(profile);
    Describer describer(&repository, profile);
    const auto envelope = describer.release(change, facts);
    if (!envelope)
        throw Error("the tag '" + tag + "' does not lead to a commit");
    // Nothing was pushed, so it is also for the endpoints that follow another remote.
    QList<Endpoint> endpoints = settings.endpoints;
    for (Endpoint& endpoint : endpoints)
        endpoint.keys["remote"] = QStringList{"*"};
    return routed(*envelope, change, describer, profile, endpoints);
}

queue::NewEvent draftPreview(const git::Repository& repository, const Endpoint& endpoint,
                             const QString& revision, Millis now)
{
    const Profile profile = readProfile(repository);
    const Destination remote = defaultDestination(profile);
    const auto [id, named] = repository.resolve(revision);
    const QString ref = named.isEmpty() ? repository.resolve("HEAD").ref : named;
    if (ref.isEmpty())
        throw Error("HEAD is detached; name a branch or a tag to preview");
    const QString prefix = "refs/remotes/" + remote.name + '/';
    QString before = ref.startsWith("refs/heads/") ? repository.target(prefix + shortRef(ref)) : "";
    if (before == id ||
        (!before.isEmpty() && git::isAncestor(repository, id, before) && named.isEmpty()))
        before = git::readCommit(repository, id).value_or(git::Commit()).parents.value(0);
    const RefChange change{ref, before.isEmpty() ? noObject : before, id, now};
    Describer describer(&repository, profile);
    const KnownCommits known = [&] {
        QMap<QString, QString> tips = repository.refs(prefix);
        tips.remove(prefix + shortRef(ref));
        return tips.values();
    };
    return routed(describer.push(change, remote, true, known), change, describer, profile,
                  {endpoint}, known);
}

} // namespace githook::capture

#include "capture/identity.h"

#include "capture/git_settings.h"
#include "capture/own_files.h"
#include "envelope/describer.h"
#include "model/remote.h"
#include "spool/record.h"

#include <QFileInfo>
#include <QProcess>

#include <algorithm>

namespace githook::capture
{
namespace
{

// The file is one line: "ID", "ID FORMER-ID", or "ID provisional" while there has been no remote.
// A copy of a repository adds a line with the id that its remote would give it.
constexpr const char* idFile = "id";
constexpr const char* provisional = "provisional";

// Names the work tree of a git directory that lies elsewhere, which git records nowhere.
constexpr const char* treeFile = "tree";

QString clean(const QString& url)
{
    return QString::fromStdString(spool::withoutCredentials(url.toStdString()));
}

QString defaultRemoteOf(const git::Repository& repository, const Profile& profile)
{
    if (profile.remotes.size() == 1)
        return profile.remotes[0].name;
    for (const QString& name : {QString("origin"), repository.setting("remote.pushdefault")}) {
        if (profile.findRemote(name))
            return name;
    }
    return {};
}

/// Clones of one remote agree on this, whichever fork each pushes to.
const RemoteProfile* homeOf(const Profile& profile)
{
    if (const RemoteProfile* remote = profile.findRemote(profile.defaultRemote))
        return remote;
    return profile.remotes.isEmpty() ? nullptr : &profile.remotes.first();
}

QString idByPlace(const Profile& profile)
{
    const RemoteProfile* home = homeOf(profile);
    return digestOf(home ? profile.getUrlIdentity(home->url)
                         : QSysInfo::machineHostName() + ':' + profile.path);
}

QString mainDirectoryOf(const git::Repository& repository)
{
    const QString tree = readOwnFile(repository.commonDirectory(), treeFile);
    return tree.isEmpty() ? repository.mainDirectory() : tree;
}

// libgit2 does not know `includeIf "hasconfig:…"`, and so would name the wrong person.
QString identitySetting(const git::Repository& repository, const QString& name)
{
    if (std::ranges::none_of(repository.settings(), [](const git::ConfigEntry& entry) {
            return entry.name.startsWith("includeif.hasconfig:");
        }))
        return repository.setting(name);
    QProcess git;
    git.start("git", {"--git-dir", repository.commonDirectory(), "config", name});
    git.waitForFinished();
    return QString(git.readAllStandardOutput()).trimmed();
}

} // namespace

Profile readProfile(const git::Repository& repository)
{
    Profile profile{.path = mainDirectoryOf(repository),
                    .userName = identitySetting(repository, "user.name"),
                    .userEmail = identitySetting(repository, "user.email")};
    for (const git::Remote& remote : repository.remotes()) {
        QStringList pushUrls;
        for (const QString& url : remote.pushUrls)
            pushUrls << clean(url);
        profile.remotes << RemoteProfile{remote.name, clean(remote.url), pushUrls,
                                         remote.defaultBranch};
    }
    profile.defaultRemote = defaultRemoteOf(repository, profile);
    const RemoteProfile* home = homeOf(profile);
    profile.name =
        home ? RemoteAddress::parse(home->url).name() : QFileInfo(profile.path).fileName();

    const QStringList lines = readOwnFile(repository.commonDirectory(), idFile).split('\n');
    const bool hasLeftOriginal = lines.size() > 1 && lines[1] != idByPlace(profile);
    const QStringList kept = (hasLeftOriginal ? QString() : lines[0]).split(' ');
    const bool isProvisional = kept.value(1) == provisional;
    profile.id = kept[0];
    if (profile.id.isEmpty() || (isProvisional && home)) {
        profile.formerId = profile.id;
        profile.id = idByPlace(profile);
    } else if (!isProvisional) {
        profile.formerId = kept.value(1);
    }
    return profile;
}

void keepId(const QString& common, const Profile& profile)
{
    const QString kept = readOwnFile(common, idFile).section('\n', 0, 0);
    if (kept.section(' ', 0, 0) != profile.id)
        writeOwnFile(common, idFile,
                     profile.id + ' ' +
                         (profile.remotes.isEmpty() ? provisional : profile.formerId));
}

void noteCopy(const QString& common, const Profile& original)
{
    writeOwnFile(common, idFile,
                 readOwnFile(common, idFile).section('\n', 0, 0) + '\n' + idByPlace(original));
}

void noteWorkTree(const git::Repository& repository)
{
    const QString common = repository.commonDirectory();
    const QString tree = repository.mainDirectory();
    if (tree != common && tree != QFileInfo(common).path() &&
        repository.setting("core.worktree").isEmpty())
        writeOwnFile(common, treeFile, tree);
}

bool mayHaveSeveralIdentities(const git::Repository& repository)
{
    return std::ranges::any_of(repository.settings(), [](const git::ConfigEntry& entry) {
        return (entry.name.startsWith("includeif.") && entry.name != includeKey) ||
               entry.name == "extensions.worktreeconfig";
    });
}

} // namespace githook::capture

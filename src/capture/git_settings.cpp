#include "capture/git_settings.h"

#include "base/files.h"
#include "capture/hook.h"
#include "capture/own_files.h"
#include "git/config_file.h"
#include "os/error.h"
#include "os/file.h"

#include <QFileInfo>
#include <QScopeGuard>

#include <fcntl.h>

namespace githook::capture
{
namespace
{

// The condition always holds. A plain `include.path` would be in the way of the user's own.
constexpr const char* include = "\n[includeIf \"gitdir:**\"]\n\tpath = githook/config\n";

constexpr const char* configTemplate = R"(# Written by githook; `githook disable` removes it.
[core]
	# Only its reflog tells a tag that was made here from one that was fetched.
	logAllRefUpdates = always
# Some versions of gc print errors when they ask whether an annotated tag is reachable.
[gc "refs/tags/*"]
	reflogExpire = never
	reflogExpireUnreachable = never
%2# Git 2.54 and later runs this beside any other hook.
[hook "githook"]
	event = pre-push
	command = "%1")";

/// For the refs that have a reflog only because of us: all but heads, remotes, notes and stash.
QString expiryOfOtherRefs()
{
    QString sections;
    for (const QString start : {"[!hrns]", "h[!e]", "r[!e]", "re[!m]", "n[!o]", "s[!t]"})
        sections += "[gc \"refs/" + start +
                    "*\"]\n\treflogExpire = 90.days\n\treflogExpireUnreachable = never\n";
    return sections;
}

bool isIncluded(const QString& common)
{
    return git::readConfig(common + "/config").contains({includeKey, "githook/config"});
}

/// Under git's own lock, so that no change by a git command is lost.
void editConfig(const QString& common, const std::function<void(QByteArray&)>& edit)
{
    const QString path = QFileInfo(common + "/config").canonicalFilePath();
    const QString lock = path + ".lock";
    if (!os::openFile(lock.toStdString(), O_WRONLY | O_CREAT | O_EXCL))
        os::fail("create " + lock.toStdString());
    const auto unlock = qScopeGuard([&] { QFile::remove(lock); });
    QByteArray text = readBytes(path);
    edit(text);
    writeBytes(path, text);
}

} // namespace

void addGitSettings(const QString& common)
{
    const QString command = QString("test -x %1 || exit 0; exec %1").arg(quotedRecorder());
    writeOwnFile(
        common, "config",
        QString(configTemplate)
            .arg(QString(command).replace('\\', "\\\\").replace('"', "\\\""), expiryOfOtherRefs()));
    if (!isIncluded(common))
        editConfig(common, [](QByteArray& text) { text += include; });
}

void removeGitSettings(const QString& common)
{
    if (isIncluded(common))
        editConfig(common, [](QByteArray& text) {
            const qsizetype at = text.lastIndexOf(include);
            const qsizetype end = at + qsizetype(qstrlen(include));
            // What git has added since needs the line end that a file may have lacked.
            const bool isSectionOurs = end == text.size() || text[end] == '[' || text[end] == '\n';
            if (at > 0 && isSectionOurs)
                text.replace(at, end - at, end < text.size() && text[at - 1] != '\n' ? "\n" : "");
            else
                text.replace("\tpath = githook/config\n", "");
        });
    QFile::remove(ownPath(common, "config"));
}

} // namespace githook::capture

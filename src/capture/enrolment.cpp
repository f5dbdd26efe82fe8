#include "capture/enrolment.h"

#include "base/log.h"
#include "base/ulid.h"
#include "capture/git_settings.h"
#include "capture/hook.h"
#include "capture/identity.h"
#include "capture/journal.h"
#include "capture/own_files.h"
#include "capture/reflogs.h"
#include "config/routing.h"

#include <QDir>

#include <algorithm>

namespace githook::capture
{
namespace
{

// Present when tags had reflogs before githook came, which are then the user's to keep.
constexpr const char* tagLogsFile = "had-tag-logs";

bool isAt(const Clone& clone, const QString& common)
{
    return readOwnFile(common, tokenFile) == clone.token;
}

/// As through a bind mount.
bool isSamePlace(const QString& one, const QString& other)
{
    return one == other || os::fileInfo(ownPath(one, tokenFile).toStdString()) ==
                               os::fileInfo(ownPath(other, tokenFile).toStdString());
}

bool hasTagReflogsEnabled(const git::Repository& repository)
{
    return repository.setting("core.logallrefupdates").compare("always", Qt::CaseInsensitive) == 0;
}

void restore(const QString& common)
{
    const bool wasEnabled = QFile::remove(ownPath(common, tokenFile));
    deleteJournals(common);
    removeHook(common);
    removeGitSettings(common);
    // Without our settings, gc in some versions of git prints errors about them.
    const bool hadTagLogs = QFile::remove(ownPath(common, tagLogsFile));
    if (wasEnabled && !hadTagLogs && !hasTagReflogsEnabled(git::Repository(common)))
        QDir(common + "/logs/refs/tags").removeRecursively();
    writeOwnFile(common, disabledFile, "`githook enable` removes this file.");
}

} // namespace

Clone Enrolment::enrol(const QString& common, const QString& token, const Clone* original)
{
    Database& database = m_store.database();
    Clone clone{.row = cloneWithToken(database, token).value_or(Clone()).row,
                .token = token,
                .common = common,
                .enabled = true,
                .profile = readProfile(git::Repository(common))};
    for (Clone& former : clonesAt(database, common)) {
        if (former.enabled)
            retire(former);
    }
    writeOwnFile(common, tokenFile, token);
    deleteJournals(common);
    database.transaction([&] {
        saveClone(database, clone);
        if (original)
            copyHistory(database, original->row, clone.row);
        else
            markEntriesSeenBefore(database, clone, INT64_MAX);
    });
    logLine("enabled " + clone.profile.path);
    check(clone);
    m_watch.unread[clone.row].everything = true;
    return clone;
}

Clone Enrolment::enable(const git::Repository& repository)
{
    const QString common = repository.commonDirectory();
    forgetGitVersion();
    noteWorkTree(repository);
    if (auto clone = identify(common)) {
        check(*clone);
        return *clone;
    }
    if (!QDir(common + "/logs/refs/tags").isEmpty() || hasTagReflogsEnabled(repository))
        writeOwnFile(common, tagLogsFile, "`githook disable` keeps the reflogs of tags.");
    addGitSettings(common);
    Clone clone = enrol(common, newUlid(systemTime()), nullptr);
    QFile::remove(ownPath(common, disabledFile));
    return clone;
}

void Enrolment::retire(Clone& clone)
{
    Database& database = m_store.database();
    m_watch.remove(clone.row);
    clone.enabled = false;
    clone.hook = "none";
    clone.problem.clear();
    database.transaction([&] {
        saveClone(database, clone);
        forgetHistory(database, clone.row);
    });
}

Clone Enrolment::disable(const QString& directory)
{
    for (Clone& clone : enabledClones(m_store.database())) {
        if (clone.profile.path == QDir::cleanPath(directory) && !isAt(clone, clone.common)) {
            retire(clone);
            if (!QFile::exists(clone.common))
                return clone;
        }
    }
    const git::Repository repository(directory);
    const QString common = repository.commonDirectory();
    auto clone = identify(common);
    restore(common);

    if (!clone)
        return {.common = common, .profile = readProfile(repository)};
    retire(*clone);
    return *clone;
}

std::optional<Clone> Enrolment::identify(const QString& common)
{
    const QString token = readOwnFile(common, tokenFile);
    if (token.isEmpty())
        return std::nullopt;
    auto known = cloneWithToken(m_store.database(), token);
    if (!known || !known->enabled)
        return enrol(common, token, nullptr);
    if (isSamePlace(known->common, common))
        return known;
    if (isAt(*known, known->common)) {
        noteCopy(common, known->profile);
        return enrol(common, newUlid(systemTime()), &*known);
    }
    known->common = common;
    check(*known);
    m_watch.unread[known->row].everything = true;
    return known;
}

std::optional<Clone> Enrolment::open(const git::Repository& repository, const Settings& settings)
{
    const QString common = repository.commonDirectory();
    if (auto clone = identify(common))
        return clone;
    if (QFile::exists(ownPath(common, disabledFile)))
        return std::nullopt;
    const Profile profile = readProfile(repository);
    if (std::ranges::none_of(settings.endpoints,
                             [&](const Endpoint& each) { return coversByGlob(each, profile); }))
        return std::nullopt;
    const Clone clone = enable(repository);
    m_newlyEnabled.insert(clone.row);
    return clone;
}

bool Enrolment::locate(Clone& clone)
{
    if (isAt(clone, clone.common))
        return true;
    const QFileInfo former(clone.profile.path);
    const QString inside = QDir(clone.profile.path).relativeFilePath(clone.common);
    for (const QString& name : former.dir().entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        const QString common = QDir::cleanPath(former.dir().filePath(name + '/' + inside));
        if (isAt(clone, common)) {
            clone = identify(common).value_or(clone);
            return true;
        }
    }
    clone.problem = "it is no longer at " + clone.profile.path +
                    "; if it has moved, push from it or run `githook enable` there, and otherwise "
                    "run `githook disable` with that path";
    saveClone(m_store.database(), clone);
    return false;
}

void Enrolment::refresh(Clone& clone, const Profile& profile)
{
    if (profile == clone.profile)
        return;
    keepId(clone.common, profile);
    clone.profile = profile;
    saveClone(m_store.database(), clone);
}

void Enrolment::mend(Clone& clone)
{
    QDir(clone.common).mkpath("logs/refs");
    if (!m_watch.add(clone))
        clone.problem = "its tags and merges are noticed late, because the system has no more "
                        "watches to give; raise fs.inotify.max_user_watches";
    const git::Repository repository(clone.common);
    clone.profile = readProfile(repository);
    keepId(clone.common, clone.profile);
    addGitSettings(clone.common);
    const bool configured = m_configuredHooksRun ? *m_configuredHooksRun : gitRunsConfiguredHooks();
    m_configuredHooksRun = configured;
    const bool wasLost = clone.hook == "shim" && !isShimInPlace(clone.common);
    clone.hook = installHook(repository, configured);
    if (wasLost && clone.hook == "shim") {
        logLine("put back the pre-push hook of " + clone.profile.path);
        m_hookRestored.insert(clone.row);
    }
}

void Enrolment::check(Clone& clone)
{
    if (!locate(clone))
        return;
    clone.problem.clear();
    try {
        mend(clone);
    } catch (const std::exception& error) {
        clone.problem = error.what();
    }
    saveClone(m_store.database(), clone);
}

} // namespace githook::capture

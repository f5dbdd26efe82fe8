#include "recorder/recorder.h"

#include "os/error.h"
#include "os/installation.h"
#include "os/launch.h"
#include "os/number.h"
#include "recorder/watcher.h"

#include <algorithm>
#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>
#include <thread>
#include <unistd.h>

namespace githook::recorder
{
namespace
{

namespace fs = std::filesystem;
using spool::Record;

std::string firstLineOf(const fs::path& file)
{
    const std::string text = os::readFile(file).value_or("");
    return text.substr(0, text.find_first_of("\r\n"));
}

// A hook runs at the top of the work tree, or with GIT_DIR set.
void locateRepository(Record& record)
{
    const char* named = std::getenv("GIT_DIR");
    fs::path git = named ? named : ".git";
    if (fs::is_regular_file(git))
        git = git.parent_path() / firstLineOf(git).substr(std::size("gitdir:"));
    record.gitDirectory = fs::canonical(git);
    record.commonDirectory = fs::canonical(git / firstLineOf(git / "commondir"));
    record.clone = firstLineOf(record.commonDirectory + spool::markerFile);
}

/// Lines of "LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID". The first is as typed, and may hold spaces.
std::vector<spool::Update> parseUpdates(const std::string& input)
{
    std::vector<spool::Update> updates;
    for (const std::string_view line : os::split(input, '\n')) {
        const auto words = os::split(line, ' ');
        if (words.size() < 4)
            continue;
        const auto last = words.end();
        if (spool::isObjectId(last[-1]) && spool::isObjectId(last[-3]) && last[-1] != last[-3])
            updates.push_back(
                {std::string(last[-2]), std::string(last[-1]), std::string(last[-3])});
    }
    return updates;
}

/// Later than every record in the spool, so that their order survives a clock that is set back.
spool::Nanos nextStart(const std::string& directory)
{
    spool::Nanos start = spool::now();
    for (const std::string& name : os::listDirectory(directory)) {
        if (name.ends_with(spool::recordSuffix))
            start = std::max(start, os::number<spool::Nanos>(name) + 1);
    }
    return start;
}

/// The record appears whole and already locked, or not at all. It replaces an earlier version.
os::Fd publish(const Record& record, const std::string& directory)
{
    os::makeDirectories(directory);
    const std::string path = directory + '/' + spool::fileName(record);
    const std::string draft = path + ".draft";
    os::Fd file = os::openFile(draft, O_WRONLY | O_CREAT | O_EXCL | O_APPEND);
    try {
        if (!file || ::flock(file.get(), LOCK_EX) != 0)
            os::fail("create " + draft);
        os::writeAll(file.get(), encode(record) + (record.outcome ? encode(*record.outcome) : ""));
        fs::rename(draft, path);
    } catch (const std::exception&) {
        ::unlink(draft.c_str());
        throw;
    }
    return file;
}

/// Runs `write`. Returns false if it fails because the disk or the quota is full.
bool writeUnlessFull(const std::function<void()>& write)
try {
    write();
    return true;
} catch (const std::system_error& error) {
    if (error.code().value() != ENOSPC && error.code().value() != EDQUOT)
        throw;
    return false;
}

/// Git may reach the recorder twice: through its config and through the hooks directory.
bool isRecorded(const Record& record)
{
    return std::ranges::contains(siblingsOf(record), record.url, &Record::url);
}

void wakeAgent()
try {
    if (os::mayAutostart() && !os::agentIsRunning())
        os::startAgent();
} catch (const std::exception&) {
    return; // The record waits for the next agent.
}

/// Keeps `record`, which has its outcome, in memory until the disk has free space.
void publishWhenPossible(const Record& record, const std::string& directory)
{
    using namespace std::chrono_literals;
    const auto write = [&] {
        os::makeDirectories(directory);
        const os::Fd lock = os::openFile(directory, O_RDONLY);
        ::flock(lock.get(), LOCK_EX);
        if (isRecorded(record))
            return;
        ::fdatasync(publish(record, directory).get());
        os::syncDirectory(directory);
    };
    for (auto delay = 50ms; !writeUnlessFull(write); delay = std::min(delay + 1ms, 1000ms))
        std::this_thread::sleep_for(delay);
    wakeAgent();
}

/// `file` is the published record; invalid if the disk was full.
void runWatcher(const Push& push, const os::Fd& file, const std::string& directory)
{
    const pid_t sentinel = startSentinel(push);
    os::detach();
    os::closeAllBut({file.get(), push.git.fd()});
    Record record = push.record;
    if (!file) {
        Record::Outcome& outcome = record.outcome.emplace(watch(push, sentinel));
        // The agent may infer these from the reflog before it can see the record.
        if (std::erase_if(record.updates, [&](const spool::Update& update) {
                return outcome.tracked.contains(update.ref);
            }) > 0)
            outcome.wrote.clear();
        return publishWhenPossible(record, directory);
    }
    // Apart, so that neither the push nor our note of when it ended waits for the disk.
    const pid_t syncer = os::forkInto([&] {
        ::fdatasync(file.get());
        os::syncDirectory(directory);
        wakeAgent();
    });
    const std::string outcome = encode(record.outcome.emplace(watch(push, sentinel)));
    if (writeUnlessFull([&] { os::writeAll(file.get(), outcome); }))
        ::fdatasync(file.get());
    else
        publishWhenPossible(record, directory);
    os::reap(syncer);
}

} // namespace

void record(const std::string& remote, const std::string& url, const std::string& input)
{
    const auto invocation = findPush();
    if (!invocation || invocation->options.dryRun)
        return;
    Push push{{}, invocation->options, url, os::fileClockNow(), os::ExitWatch(invocation->pid)};
    Record& record = push.record;
    locateRepository(record);
    if (record.clone.empty())
        return;
    const std::string directory = os::spoolDirectory();
    const char* report = std::getenv("GITHOOK_REPORT");
    record.started = nextStart(directory);
    record.pid = invocation->pid;
    record.pidStarted = invocation->pidStarted;
    record.remote = spool::withoutCredentials(remote);
    record.url = spool::withoutCredentials(url);
    record.report = report ? report : "";
    record.updates = parseUpdates(input);

    if (isRecorded(record))
        return;
    std::signal(SIGXFSZ, SIG_IGN);
    os::Fd file;
    writeUnlessFull([&] { file = publish(record, directory); });
    // Ctrl-C may come before the watcher has left the terminal.
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGHUP, SIG_IGN);
    os::forkInto([&] { runWatcher(push, file, directory); });
}

} // namespace githook::recorder

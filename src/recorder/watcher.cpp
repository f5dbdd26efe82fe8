#include "recorder/watcher.h"

#include "os/installation.h"
#include "os/launch.h"
#include "os/number.h"
#include "recorder/git_command.h"
#include "spool/reflog_line.h"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <fcntl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace githook::recorder
{
namespace
{

using spool::Nanos;
using spool::Record;
using spool::Update;

// Git moves tracking refs just before it exits; an earlier entry is from another push.
constexpr Nanos trackingWindow = spool::second;

/// Lines of "ID\tREF".
std::map<std::string, std::string> parseRefs(const std::string& listing)
{
    std::map<std::string, std::string> refs;
    for (const std::string_view line : os::split(listing, '\n')) {
        if (const auto words = os::split(line, '\t'); words.size() == 2)
            refs.emplace(words[1], words[0]);
    }
    return refs;
}

std::string lastLine(const std::string& path, int64_t size)
{
    const os::Fd file = os::openFile(path, O_RDONLY);
    const std::string tail = os::readRange(file.get(), std::max<int64_t>(0, size - 4096), size);
    const auto lines = os::split(tail, '\n');
    return lines.empty() ? std::string() : std::string(lines.back());
}

/// Git also logs "update by push" for a stale tracking ref that it had nothing to send for, and
/// tells the hook nothing of that branch.
bool mayHaveWritten(const Push& push, const std::string& log, std::string_view after)
{
    constexpr std::string_view heads = "refs/heads/";
    size_t branches = 0;
    for (const Update& update : push.record.updates) {
        if (!update.ref.starts_with(heads))
            continue;
        if (update.after == after && log.ends_with(update.ref.substr(heads.size() - 1)))
            return true;
        ++branches;
    }
    return push.options.mostBranches != branches;
}

/// Notes the tracking refs that the push moved.
void noteTracking(const Push& push, bool hasSiblings, Record::Outcome& outcome)
{
    const Nanos from =
        hasSiblings ? push.fileTime : std::max(push.fileTime, outcome.exited - trackingWindow);
    std::multimap<std::string, std::string> movedTo;
    const std::string logs = push.record.commonDirectory + "/logs/refs/remotes";
    os::walkFiles(logs, [&](const std::string& path, const os::FileInfo& file) {
        if (file.modified < from || file.modified > outcome.exited)
            return;
        const std::string text = lastLine(path, file.size);
        const auto line = spool::ReflogLine::parse(text);
        if (line && line->isPush() && mayHaveWritten(push, path, line->after)) {
            outcome.wrote.insert(spool::entryKey(path.substr(logs.rfind("refs/")), line->hash));
            movedTo.emplace(line->after, path);
        }
    });
    // One entry serves all of a remote's push URLs, so it proves nothing about any one of them.
    if (hasSiblings)
        return;
    for (const Update& update : push.record.updates) {
        const auto [first, last] = movedTo.equal_range(update.after);
        const std::string log = logs + '/' + push.record.remote +
                                update.ref.substr(std::min<size_t>(10, update.ref.size()));
        if (update.ref.starts_with("refs/heads/") &&
            std::any_of(first, last, [&](const auto& moved) { return moved.second == log; }))
            outcome.tracked.insert(update.ref);
    }
}

/// Adds a setting for the git commands to come. Anyone can read a process's arguments.
void configure(const std::string& key, const std::string& value)
{
    const char* given = std::getenv("GIT_CONFIG_COUNT");
    const int count = given ? os::number<int>(given) : 0;
    ::setenv(("GIT_CONFIG_KEY_" + std::to_string(count)).c_str(), key.c_str(), 1);
    ::setenv(("GIT_CONFIG_VALUE_" + std::to_string(count)).c_str(), value.c_str(), 1);
    ::setenv("GIT_CONFIG_COUNT", std::to_string(count + 1).c_str(), 1);
}

void askRemote(const Push& push, Record::Outcome& outcome)
{
    std::vector<std::string> open;
    for (const Update& update : push.record.updates) {
        if (!outcome.tracked.contains(update.ref))
            open.push_back(update.ref);
    }
    if (open.empty())
        return;
    // Git rewrites a URL once, so the user's own `insteadOf` cannot then send us elsewhere.
    configure("url." + push.url + ".insteadOf", "githook-probe:");
    const auto listing = GitCommand({"ls-remote", "--refs", "githook-probe:"}).output();
    outcome.held.clear();
    if (!listing)
        return;
    const auto refs = parseRefs(*listing);
    for (const std::string& ref : open)
        outcome.held[ref] = refs.contains(ref) ? refs.at(ref) : std::string(40, '0');
    outcome.observed = spool::now();
}

std::vector<Record> otherRecords(const Record& record, const std::string& suffix)
{
    const std::string directory = os::spoolDirectory() + '/';
    std::vector<Record> others;
    for (const std::string& name : os::listDirectory(directory)) {
        if (!name.ends_with(suffix) || name == spool::fileName(record))
            continue;
        try {
            if (const os::Fd file = os::openRegularFile(directory + name))
                others.push_back(spool::decode(os::readAll(file.get())));
        } catch (const std::runtime_error&) {
            continue; // The agent reports an unreadable record.
        }
    }
    return others;
}

/// Whether a ref still stands where it did, and no later push has taken it on.
bool mayYetLand(const Record& record, const Record::Outcome& outcome)
{
    std::set<std::string> unmoved;
    for (const Update& update : record.updates) {
        if (const auto held = outcome.held.find(update.ref);
            held != outcome.held.end() && held->second == update.before)
            unmoved.insert(update.ref);
    }
    for (const Record& other : otherRecords(record, std::string(spool::recordSuffix))) {
        for (const Update& update : other.updates) {
            if (other.started > record.started && other.url == record.url)
                unmoved.erase(update.ref);
        }
    }
    return !unmoved.empty();
}

/// A remote goes on with a push that it has received, though the pusher has gone.
void awaitLanding(const Push& push, Record::Outcome& outcome)
{
    using namespace std::chrono_literals;
    constexpr auto step = 100ms;
    for (const auto pause : {1s, 3s, 8s, 18s}) {
        for (auto waited = 0ms; waited < pause; waited += step) {
            // So that what a later push found counts as evidence.
            const bool isOver = !mayYetLand(push.record, outcome);
            outcome.observed = spool::now();
            if (isOver)
                return;
            std::this_thread::sleep_for(step);
        }
        askRemote(push, outcome);
    }
}

bool pushesOnlySubmodules(const Push& push, const Record::Outcome& outcome)
{
    if (!push.options.recurseSubmodules.empty())
        return push.options.recurseSubmodules == "only";
    return outcome.tracked.empty() && !push.record.updates.empty() &&
           GitCommand({"config", "push.recurseSubmodules"}).output() == "only\n";
}

bool mayUseExitStatus()
{
    const char* value = std::getenv("GITHOOK_EXIT_STATUS");
    return !value || std::string_view(value) != "0";
}

} // namespace

pid_t startSentinel(const Push& push)
{
    return os::forkInto([&] {
        std::signal(SIGINT, SIG_DFL);
        // The exit of a session's leader hangs up the rest.
        std::signal(SIGHUP, ::getsid(0) == push.record.pid ? SIG_IGN : SIG_DFL);
        os::closeAllBut({push.git.fd()});
        for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
            ::close(stream);
        push.git.wait();
    });
}

Record::Outcome watch(const Push& push, pid_t sentinel)
{
    const Record& record = push.record;
    std::optional<GitCommand> tips;
    if (std::ranges::any_of(record.updates, [](const Update& update) {
            return spool::isNoObject(update.before) && !update.ref.starts_with("refs/tags/");
        }))
        tips.emplace(std::vector<std::string>{"for-each-ref", "--format=%(objectname)\t%(refname)",
                                              "refs/remotes"});

    Record::Outcome outcome;
    push.git.wait();
    outcome.exited = spool::now();
    noteTracking(push, !siblingsOf(record).empty(), outcome);
    outcome.observed = spool::now();
    const auto status = mayUseExitStatus() ? push.git.status() : std::nullopt;
    if (status)
        outcome.succeeded = *status == 0 && !pushesOnlySubmodules(push, outcome);
    if (outcome.succeeded != true)
        askRemote(push, outcome);
    // Git exits with 1 when the remote refuses, and with 128 when the connection breaks.
    const bool wasInterrupted = os::reap(sentinel) != 0;
    if (status ? WIFSIGNALED(*status) || WEXITSTATUS(*status) > 1 : wasInterrupted)
        awaitLanding(push, outcome);
    if (tips)
        outcome.tips = parseRefs(tips->output().value_or(""));
    return outcome;
}

std::vector<Record> siblingsOf(const Record& record)
{
    auto siblings =
        otherRecords(record, '-' + std::to_string(record.pid) + std::string(spool::recordSuffix));
    std::erase_if(siblings,
                  [&](const Record& other) { return other.pidStarted != record.pidStarted; });
    return siblings;
}

} // namespace githook::recorder

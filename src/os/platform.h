#pragma once

#include "os/file.h"

#include <cstdint>
#include <optional>
#include <string>
#include <sys/types.h>
#include <vector>

/// Every call that POSIX lacks. A port replaces platform_linux.cpp.
namespace githook::os
{

std::string executablePath();

/// Whether the other end of a Unix socket runs as this user.
bool peerIsOwner(int socket);

/// A nameless file in memory.
Fd memoryFile();

/// Closes every descriptor but these and the standard streams.
void closeAllBut(const std::vector<int>& kept);

/// Gives freed heap memory back to the system.
void trimMemory();

/// The time in nanoseconds by the clock that stamps files, which lags the exact one.
int64_t fileClockNow();

struct ProcessInfo {
    pid_t parent = 0;
    uint64_t started = 0; ///< Tells this process from a later one with the same id.
    std::vector<std::string> arguments;
};

/// Nothing when the process has exited.
std::optional<ProcessInfo> processInfo(pid_t pid);

/// Waits for a process that is not our child.
class ExitWatch
{
public:
    explicit ExitWatch(pid_t pid);

    /// False when the process outlives the time-out; a negative one never ends.
    bool wait(int timeoutMs = -1) const;

    /// After wait(): the wait status, if the kernel tells it (Linux 6.15 and later).
    std::optional<int> status() const;

    int fd() const { return m_handle.get(); }

private:
    pid_t m_pid;
    Fd m_handle;
};

/// Keeps the inode of `path` from being reused. Unlike an ordinary descriptor, closing it does not
/// release this process's locks on the file.
Fd pinInode(const std::string& path);

/// Reports changes to the files directly in watched directories.
class DirectoryEvents
{
public:
    struct Change {
        int watch = -1;   ///< -1: changes were lost, so anything may have changed.
        std::string name; ///< Empty when the watch itself has ended.
        bool isDirectory = false;
        bool deleted = false; ///< Not for a file that was renamed or replaced.
    };

    DirectoryEvents();

    /// Readable when changes wait.
    int fd() const { return m_fd.get(); }

    /// The watch's number, or -1 with errno set.
    int add(const std::string& directory);
    void remove(int watch);

    /// All changes so far, without waiting.
    std::vector<Change> take();

private:
    Fd m_fd;
};

/// Becomes readable when the clock is set or the machine wakes. Open a new one after each.
Fd openClockChanges();

/// Becomes readable when a link, an address or a route changes. Open a new one after each.
Fd openNetworkChanges();

/// Whether the kernel holds the clock to be synchronised with a time server.
bool clockIsSynchronised();

/// Has the kernel kill a child's process group if this process dies while the lifeline exists.
class Lifeline
{
public:
    Lifeline();
    ~Lifeline();

    /// For the child, between fork and exec. It starts a session, and keeps none of our
    /// descriptors but the standard streams and its end of the line.
    void tieChild() const;

private:
    Fd m_childEnd;
    Fd m_ownEnd;
};

} // namespace githook::os

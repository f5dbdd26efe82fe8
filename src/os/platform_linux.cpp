#include "os/platform.h"

#include "os/error.h"

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <ctime>
#include <fcntl.h>
#include <linux/rtnetlink.h>
#include <malloc.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/timex.h>
#include <unistd.h>

namespace githook::os
{
namespace
{

// The first version of struct pidfd_info, which Debian 12's headers lack.
struct PidfdInfo {
    uint64_t mask;
    uint64_t cgroup;
    std::array<uint32_t, 11> ids;
    int32_t exitCode;
};
constexpr uint64_t pidfdInfoExit = 1U << 3U;
constexpr unsigned long pidfdGetInfo = _IOWR(0xFF, 11, PidfdInfo);

} // namespace

std::string executablePath()
{
    std::array<char, PATH_MAX> path;
    const ssize_t size = ::readlink("/proc/self/exe", path.data(), path.size());
    if (size < 0)
        fail("find the running program");
    return {path.data(), size_t(size)};
}

bool peerIsOwner(int socket)
{
    ucred peer{};
    socklen_t size = sizeof peer;
    return ::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == ::geteuid();
}

Fd memoryFile()
{
    Fd file(::memfd_create("githook", MFD_CLOEXEC));
    if (!file)
        fail("create a file in memory");
    return file;
}

void closeAllBut(const std::vector<int>& kept)
{
    const int last = std::max(STDERR_FILENO, *std::ranges::max_element(kept));
    for (int fd = STDERR_FILENO + 1; fd < last; ++fd) {
        if (!std::ranges::contains(kept, fd))
            ::close(fd);
    }
    ::closefrom(last + 1);
}

void trimMemory()
{
    ::malloc_trim(0);
}

int64_t fileClockNow()
{
    timespec now{};
    ::clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

std::optional<ProcessInfo> processInfo(pid_t pid)
try {
    const std::string folder = "/proc/" + std::to_string(pid);
    const std::string stat = readFile(folder + "/stat").value_or("");
    // The program's name, in parentheses, may itself hold spaces and parentheses.
    const auto fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), ' ');
    if (fields.size() < 21 || fields[1] == "Z" || fields[1] == "X")
        return std::nullopt;
    const std::string commandLine = readFile(folder + "/cmdline").value_or("");
    const auto arguments = split(commandLine, '\0');
    return ProcessInfo{std::stoi(std::string(fields[2])),
                       std::stoull(std::string(fields[20])),
                       {arguments.begin(), arguments.end()}};
} catch (const std::runtime_error&) {
    return std::nullopt; // It exited between the open and the read.
}

ExitWatch::ExitWatch(pid_t pid) : m_pid(pid), m_handle(int(::syscall(SYS_pidfd_open, pid, 0))) {}

bool ExitWatch::wait(int timeoutMs) const
{
    if (m_handle) {
        pollfd exited{m_handle.get(), POLLIN, 0};
        int ready = 0;
        while ((ready = ::poll(&exited, 1, timeoutMs)) < 0 && errno == EINTR) {
        }
        return ready > 0;
    }
    // Some container sandboxes forbid pidfd_open.
    constexpr int stepMs = 5;
    for (int64_t waited = 0; processInfo(m_pid); waited += stepMs) {
        if (timeoutMs >= 0 && waited >= timeoutMs)
            return false;
        ::poll(nullptr, 0, stepMs);
    }
    return true;
}

std::optional<int> ExitWatch::status() const
{
    PidfdInfo info{pidfdInfoExit};
    if (::ioctl(m_handle.get(), pidfdGetInfo, &info) != 0 && errno != ESRCH)
        return std::nullopt;
    if (!(info.mask & pidfdInfoExit)) {
        // The status appears once the parent has reaped the process, which hangs up the handle.
        pollfd reaped{m_handle.get(), 0, 0};
        ::poll(&reaped, 1, 250);
    }
    info = {pidfdInfoExit};
    if (::ioctl(m_handle.get(), pidfdGetInfo, &info) != 0 || !(info.mask & pidfdInfoExit))
        return std::nullopt;
    return info.exitCode;
}

Fd pinInode(const std::string& path)
{
    return openFile(path, O_PATH);
}

DirectoryEvents::DirectoryEvents() : m_fd(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC))
{
    if (!m_fd)
        fail("watch files (raise fs.inotify.max_user_instances)");
}

int DirectoryEvents::add(const std::string& directory)
{
    return ::inotify_add_watch(m_fd.get(), directory.c_str(),
                               IN_ONLYDIR | IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_MOVE |
                                   IN_DELETE);
}

void DirectoryEvents::remove(int watch)
{
    ::inotify_rm_watch(m_fd.get(), watch);
}

std::vector<DirectoryEvents::Change> DirectoryEvents::take()
{
    std::vector<Change> changes;
    alignas(inotify_event) std::array<char, 16384> buffer;
    for (ssize_t size = 0; (size = ::read(m_fd.get(), buffer.data(), buffer.size())) > 0;) {
        for (const char* at = buffer.data(); at < buffer.data() + size;) {
            const auto* event = reinterpret_cast<const inotify_event*>(at);
            changes.push_back({event->wd, event->len > 0 ? event->name : "",
                               (event->mask & IN_ISDIR) != 0, (event->mask & IN_DELETE) != 0});
            at += sizeof(inotify_event) + event->len;
        }
    }
    return changes;
}

Fd openClockChanges()
{
    Fd timer(::timerfd_create(CLOCK_REALTIME, TFD_NONBLOCK | TFD_CLOEXEC));
    const itimerspec never{{0, 0}, {time_t(1) << 33U, 0}};
    if (::timerfd_settime(timer.get(), TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &never,
                          nullptr) != 0)
        return Fd();
    return timer;
}

Fd openNetworkChanges()
{
    Fd route(::socket(AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_ROUTE));
    const sockaddr_nl groups{AF_NETLINK, 0, 0,
                             RTMGRP_LINK | RTMGRP_IPV4_IFADDR | RTMGRP_IPV4_ROUTE |
                                 RTMGRP_IPV6_IFADDR | RTMGRP_IPV6_ROUTE};
    if (::bind(route.get(), reinterpret_cast<const sockaddr*>(&groups), sizeof groups) != 0)
        return Fd();
    return route;
}

bool clockIsSynchronised()
{
    timex state{};
    const int result = ::adjtimex(&state);
    return result >= 0 && result != TIME_ERROR;
}

Lifeline::Lifeline()
{
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        fail("create a pipe");
    m_childEnd = Fd(ends[0]);
    m_ownEnd = Fd(ends[1]);
}

Lifeline::~Lifeline()
{
    ::fcntl(m_childEnd.get(), F_SETFL, 0);
}

void Lifeline::tieChild() const
{
    // Shell scripts help themselves to the descriptors below this one.
    constexpr int kept = 10;
    const pid_t group = ::setsid();
    ::dup2(m_childEnd.get(), kept);
    ::fcntl(kept, F_SETFD, 0);
    // The owner of a pipe's reading end is signalled when the last writer goes.
    ::fcntl(kept, F_SETOWN, -group);
    ::fcntl(kept, F_SETSIG, SIGKILL);
    ::fcntl(kept, F_SETFL, O_ASYNC);
    for (int fd = STDERR_FILENO + 1; fd < kept; ++fd)
        ::close(fd);
    ::closefrom(kept + 1);
}

} // namespace githook::os

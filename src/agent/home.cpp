#include "agent/home.h"

#include "os/error.h"
#include "os/installation.h"
#include "rpc/socket.h"

#include <QDeadlineTimer>

#include <fcntl.h>
#include <filesystem>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

namespace githook::agent
{
namespace
{

// An agent that is stopping first finishes its attempts.
constexpr int lockTimeoutMs = 20'000;

} // namespace

Home::Home()
{
    os::makeDirectories(os::stateDirectory());
    // Someone else may have made it. On a read-only disk it stays as it is.
    std::error_code ignored;
    std::filesystem::permissions(os::stateDirectory(), std::filesystem::perms(077),
                                 std::filesystem::perm_options::remove, ignored);
    const std::string path = os::agentLockFile();
    m_lock = os::openFile(path, O_RDWR | O_CREAT);
    // On a read-only disk it can still say what is wrong.
    if (!m_lock)
        m_lock = os::openFile(path, O_RDONLY);
    if (!m_lock)
        os::fail("open " + path);
    // Clients take the lock for an instant, to see whether an agent has it.
    const QDeadlineTimer deadline(lockTimeoutMs);
    while (::flock(m_lock.get(), LOCK_EX | LOCK_NB) != 0) {
        if (rpc::connectTo(os::socketPath()) || deadline.hasExpired())
            return;
        ::poll(nullptr, 0, 2);
    }
    m_isHeld = true;
    m_inode = os::getInode(path);
    if (::ftruncate(m_lock.get(), 0) == 0)
        ::dprintf(m_lock.get(), "%d\n", ::getpid());
}

void Home::exitIfReplaced() const
{
    if (os::getInode(os::agentLockFile()) != m_inode)
        ::_exit(0);
}

queue::Store Home::store() const
{
    return queue::Store(queue::databasePath(), [this] { exitIfReplaced(); });
}

} // namespace githook::agent

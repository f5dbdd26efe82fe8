#include "rpc/socket.h"

#include "os/error.h"
#include "os/platform.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

namespace githook::rpc
{
namespace
{

os::Fd openSocket(const std::string& path, int flags, decltype(&::connect) attach)
{
    os::Fd socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0));
    // Bounds connect() and send() when the agent is frozen and the kernel's buffers are full.
    constexpr timeval sendTimeout{responseTimeout / oneSecond, 0};
    ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &sendTimeout, sizeof sendTimeout);
    sockaddr_un address{AF_UNIX, {}};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    if (attach(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        return os::Fd();
    return socket;
}

} // namespace

os::Fd connectTo(const std::string& path)
{
    os::Fd socket = openSocket(path, 0, ::connect);
    if (socket && !os::peerIsOwner(socket.get()))
        throw std::runtime_error("another user listens on " + path);
    return socket;
}

os::Fd listenOn(const std::string& path)
{
    const std::string directory = path.substr(0, path.rfind('/'));
    os::makeDirectories(directory);
    struct stat info{};
    if (::stat(directory.c_str(), &info) != 0 || info.st_uid != ::geteuid())
        throw std::runtime_error(directory + " belongs to another user");
    ::unlink(path.c_str());
    os::Fd socket = openSocket(path, SOCK_NONBLOCK, ::bind);
    if (!socket || ::chmod(path.c_str(), 0600) != 0 || ::listen(socket.get(), SOMAXCONN) != 0)
        os::fail("listen on " + path);
    return socket;
}

} // namespace githook::rpc

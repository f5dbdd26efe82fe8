#include "os/file.h"

#include "os/error.h"

#include <algorithm>
#include <array>
#include <dirent.h>
#include <fcntl.h>
#include <memory>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace githook::os
{

Fd::~Fd()
{
    if (m_fd >= 0)
        ::close(m_fd);
}

Fd openFile(const std::string& path, int flags)
{
    return Fd(::open(path.c_str(), flags | O_CLOEXEC, 0600));
}

std::string readAll(int fd)
{
    std::string bytes;
    std::array<char, 16384> chunk;
    while (const ssize_t size = ::read(fd, chunk.data(), chunk.size())) {
        if (size > 0)
            bytes.append(chunk.data(), size_t(size));
        else if (errno != EINTR)
            fail("read");
    }
    return bytes;
}

std::string readRange(int fd, int64_t from, int64_t to)
{
    std::string bytes(size_t(std::max<int64_t>(0, to - from)), '\0');
    bytes.resize(size_t(std::max<ssize_t>(0, ::pread(fd, bytes.data(), bytes.size(), from))));
    return bytes;
}

std::optional<std::string> readFile(const std::string& path)
{
    const Fd file = openFile(path, O_RDONLY);
    return file ? std::optional(readAll(file.get())) : std::nullopt;
}

void writeAll(int fd, std::string_view bytes)
{
    while (!bytes.empty()) {
        const ssize_t size = ::write(fd, bytes.data(), bytes.size());
        if (size >= 0)
            bytes.remove_prefix(size_t(size));
        else if (errno != EINTR)
            fail("write");
    }
}

void makeDirectories(const std::string& path)
{
    if (::mkdir(path.c_str(), 0700) == 0 || errno == EEXIST)
        return;
    const size_t slash = path.rfind('/');
    if (errno == ENOENT && slash != 0 && slash != std::string::npos) {
        makeDirectories(path.substr(0, slash));
        if (::mkdir(path.c_str(), 0700) == 0 || errno == EEXIST)
            return;
    }
    fail("create " + path);
}

void syncDirectory(const std::string& path)
{
    const Fd directory = openFile(path, O_RDONLY | O_DIRECTORY);
    if (!directory || ::fsync(directory.get()) != 0)
        fail("sync " + path);
}

std::vector<std::string> listDirectory(const std::string& path)
{
    std::vector<std::string> names;
    const std::unique_ptr<DIR, int (*)(DIR*)> directory(::opendir(path.c_str()), ::closedir);
    while (const dirent* entry = directory ? ::readdir(directory.get()) : nullptr) {
        const std::string_view name = entry->d_name;
        if (name != "." && name != "..")
            names.emplace_back(name);
    }
    std::ranges::sort(names);
    return names;
}

std::optional<FileInfo> fileInfo(const std::string& path)
{
    struct stat info{};
    if (::stat(path.c_str(), &info) != 0)
        return std::nullopt;
    const auto nanos = [](timespec time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; };
    return FileInfo{int64_t(info.st_ino), info.st_size, nanos(info.st_mtim), nanos(info.st_ctim),
                    S_ISDIR(info.st_mode)};
}

int64_t getInode(const std::string& path)
{
    return fileInfo(path).value_or(FileInfo()).inode;
}

Fd openRegularFile(const std::string& path)
{
    Fd file = openFile(path, O_RDONLY | O_NONBLOCK);
    if (!file && errno != ENOENT)
        fail("open it");
    if (struct stat info{}; file && (::fstat(file.get(), &info) != 0 || !S_ISREG(info.st_mode)))
        throw std::runtime_error("it is not a regular file");
    return file;
}

void walkFiles(const std::string& directory,
               const std::function<void(const std::string& path, const FileInfo&)>& visit)
{
    const std::string prefix = directory + '/';
    for (const std::string& name : listDirectory(directory)) {
        const std::string path = prefix + name;
        if (const auto info = fileInfo(path); info && info->isDirectory)
            walkFiles(path, visit);
        else if (info)
            visit(path, *info);
    }
}

bool isLocked(int fd)
{
    if (::flock(fd, LOCK_SH | LOCK_NB) != 0)
        return errno == EWOULDBLOCK;
    ::flock(fd, LOCK_UN);
    return false;
}

std::vector<std::string_view> split(std::string_view text, char separator)
{
    std::vector<std::string_view> pieces;
    while (!text.empty()) {
        const size_t end = std::min(text.find(separator), text.size());
        pieces.push_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return pieces;
}

} // namespace githook::os

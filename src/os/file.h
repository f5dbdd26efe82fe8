#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace githook::os
{

/// Owns a file descriptor.
class Fd
{
public:
    explicit Fd(int fd = -1) : m_fd(fd) {}
    Fd(Fd&& other) noexcept : m_fd(std::exchange(other.m_fd, -1)) {}
    Fd& operator=(Fd&& other) noexcept
    {
        std::swap(m_fd, other.m_fd);
        return *this;
    }
    ~Fd();

    int get() const { return m_fd; }
    explicit operator bool() const { return m_fd >= 0; }

    /// Gives up ownership.
    int release() { return std::exchange(m_fd, -1); }

private:
    int m_fd;
};

/// open(2), closed on exec; a new file is for its owner only. Invalid on failure, with errno set.
Fd openFile(const std::string& path, int flags);

/// Reads from the current position to the end.
std::string readAll(int fd);

/// The bytes from offset `from` up to `to`, or as many as there are.
std::string readRange(int fd, int64_t from, int64_t to);

/// The file's contents, or nothing when it cannot be opened.
std::optional<std::string> readFile(const std::string& path);

void writeAll(int fd, std::string_view bytes);

/// Like `mkdir -p`, for the owner only.
void makeDirectories(const std::string& path);

/// Makes the directory's entries survive a power cut.
void syncDirectory(const std::string& path);

/// The names in a directory, sorted; none when it is absent.
std::vector<std::string> listDirectory(const std::string& path);

struct FileInfo {
    int64_t inode = 0;
    int64_t size = 0;
    int64_t modified = 0; ///< In nanoseconds since the epoch.
    int64_t changed = 0;  ///< Also moves with its name or its mode.
    bool isDirectory = false;

    bool operator==(const FileInfo&) const = default;
};

/// Follows symbolic links. Nothing when there is no such file.
std::optional<FileInfo> fileInfo(const std::string& path);

/// 0 when there is no such file.
int64_t getInode(const std::string& path);

/// Opens `path` for reading, without blocking on a FIFO. Invalid if it does not exist. Throws if it
/// cannot be opened or is not a regular file.
Fd openRegularFile(const std::string& path);

/// Visits every file below a directory, which may be absent.
void walkFiles(const std::string& directory,
               const std::function<void(const std::string& path, const FileInfo&)>& visit);

/// Whether some process holds flock(2) on the file exclusively.
bool isLocked(int fd);

/// The pieces between separators; a final separator ends the last piece.
std::vector<std::string_view> split(std::string_view text, char separator);

} // namespace githook::os

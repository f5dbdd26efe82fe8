#include "capture/spool_reader.h"

#include "os/installation.h"
#include "os/platform.h"

#include <algorithm>
#include <system_error>
#include <unistd.h>

namespace githook::capture
{
namespace
{

constexpr spool::Nanos day = spool::second * 24 * 60 * 60;
using spool::reportSuffix;

std::string stemOf(const std::string& path)
{
    return path.substr(0, path.rfind('.'));
}

void readRecord(const std::string& path, Spool& all)
{
    const os::Fd file = os::openRegularFile(path);
    if (!file)
        return;
    // Asked first: once the watcher has let go, all that it wrote is there to read.
    const bool isWatched = os::isLocked(file.get());
    const std::string bytes = os::readAll(file.get());
    all.sizes[path] = int64_t(bytes.size());
    Spooled<spool::Record> record{spool::decode(bytes), Progress::Finished, {path}};
    if (!record.content.outcome) {
        const auto git = os::processInfo(record.content.pid);
        const bool runs = git && git->started == record.content.pidStarted;
        all.needsPolling = true;
        if (runs || isWatched)
            record.progress = runs ? Progress::Running : Progress::Finishing;
    }
    all.records << std::move(record);
}

/// Empty if the file does not exist.
std::string readSpoolFile(const std::string& path)
{
    const os::Fd file = os::openRegularFile(path);
    return file ? os::readAll(file.get()) : std::string();
}

/// True if `error` is a lack of resources, and says nothing about the file.
bool isTemporary(const std::exception& error)
{
    const auto* systemError = dynamic_cast<const std::system_error*>(&error);
    return systemError &&
           std::ranges::contains(std::array{EMFILE, ENFILE, ENOMEM}, systemError->code().value());
}

void readReport(const std::string& path, Spool& all)
{
    const std::string tracePath = stemOf(path) + ".trace";
    const std::string bytes = readSpoolFile(path);
    const std::string trace = readSpoolFile(tracePath);
    all.sizes[path] = int64_t(bytes.size());
    all.sizes[tracePath] = int64_t(trace.size());
    Report report = parseReport(QByteArray::fromStdString(bytes), QByteArray::fromStdString(trace));
    report.id = QString::fromStdString(stemOf(path)).section('/', -1);
    report.started = report.id.section('-', 0, 0).toLongLong();
    report.lastActive =
        os::fileInfo(trace.empty() ? path : tracePath).value_or(os::FileInfo()).modified;
    const bool isAbandoned =
        spool::now() - report.lastActive > day || (report.pid > 0 && !os::processInfo(report.pid));
    const bool isOver = report.complete || isAbandoned;
    all.needsPolling |= !isOver;
    all.reports.append(
        {report, isOver ? Progress::Finished : Progress::Running, {path, tracePath}});
}

std::vector<std::string> listSpool()
{
    const std::string directory = os::spoolDirectory() + '/';
    std::vector<std::string> paths;
    for (const std::string& name : os::listDirectory(directory))
        paths.push_back(directory + name);
    return paths;
}

bool isReadable(const std::string& path)
{
    return path.ends_with(spool::recordSuffix) || path.ends_with(reportSuffix);
}

} // namespace

bool Spool::isCurrent() const
{
    return std::ranges::all_of(listSpool(), [&](const std::string& path) {
        const auto read = sizes.find(path);
        return read == sizes.end()
                   ? !isReadable(path)
                   : read->second == os::fileInfo(path).value_or(os::FileInfo()).size;
    });
}

Spool readSpool()
{
    Spool all;
    // Again until nothing is new, since an outcome may reflect a push that began after the listing.
    for (bool found = true; std::exchange(found, false);) {
        for (const std::string& path : listSpool()) {
            if (!isReadable(path) || !all.sizes.emplace(path, 0).second)
                continue;
            found = true;
            try {
                (path.ends_with(reportSuffix) ? readReport : readRecord)(path, all);
            } catch (const std::exception& error) {
                if (isTemporary(error))
                    throw;
                all.sizes[path] = os::fileInfo(path).value_or(os::FileInfo()).size;
                all.problems << QString(
                                    "cannot read %1: %2; delete it unless a newer githook wrote it")
                                    .arg(QString::fromStdString(path), error.what());
            }
        }
    }
    return all;
}

void sweepSpool()
{
    for (const std::string& path : listSpool()) {
        const auto info = os::fileInfo(path);
        if (!isReadable(path) && !os::fileInfo(stemOf(path) + std::string(reportSuffix)) && info &&
            spool::now() - info->modified > day)
            ::unlink(path.c_str());
    }
}

} // namespace githook::capture

#include "agent/blocked_scan.h"

#include "base/files.h"
#include "support/cleanup.h"
#include "support/wait.h"

#include <QFile>

#include <fcntl.h>

namespace githook::test
{

BlockedScan::BlockedScan(Sandbox& sandbox)
    : m_path(sandbox.path("work/.git/githook/clone")), m_contents(readBytes(m_path))
{
    sandbox.sh("cd .git/githook; mkfifo fifo; mv fifo clone");
}

BlockedScan::~BlockedScan()
{
    runCleanup([this] {
        QFile::remove(m_path);
        writeBytes(m_path, m_contents);
        if (m_writer)
            os::writeAll(m_writer.get(), m_contents.toStdString());
    });
}

void BlockedScan::waitUntilBlocked()
{
    waitOrThrow([this] {
        if (!m_writer)
            m_writer = os::openFile(m_path.toStdString(), O_WRONLY | O_NONBLOCK);
        return bool(m_writer);
    });
}

} // namespace githook::test

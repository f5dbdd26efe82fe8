#pragma once

#include "os/file.h"
#include "support/sandbox.h"

namespace githook::test
{

/// Blocks capture's thread inside its next scan of the sandbox's repository, as a hung file system
/// would: the file that identifies the clone is replaced with a FIFO.
class BlockedScan
{
public:
    explicit BlockedScan(Sandbox& sandbox);

    /// Lets the scan continue.
    ~BlockedScan();

    /// Waits until the agent is reading the FIFO.
    void waitUntilBlocked();

private:
    QString m_path;
    QByteArray m_contents;
    os::Fd m_writer;
};

} // namespace githook::test

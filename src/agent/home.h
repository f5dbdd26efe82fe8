#pragma once

#include "os/file.h"
#include "queue/store.h"

namespace githook::agent
{

/// This process's hold on the state directory, which only one agent may have.
class Home
{
public:
    /// Makes the directory if need be. Throws when it cannot.
    Home();

    /// False when another agent has it.
    bool isHeld() const { return m_isHeld; }

    /// Exits the process if the directory has been deleted or replaced, since it may be another
    /// agent's by then.
    void exitIfReplaced() const;

    /// A connection to the queue, which calls exitIfReplaced() before it opens the file.
    queue::Store store() const;

private:
    os::Fd m_lock;
    bool m_isHeld = false;
    int64_t m_inode = 0;
};

} // namespace githook::agent

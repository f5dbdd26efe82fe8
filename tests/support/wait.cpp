#include "support/wait.h"

#include "base/error.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QElapsedTimer>
#include <QTimer>

namespace githook::test
{

bool waitUntil(const std::function<bool()>& condition, std::chrono::seconds timeout)
{
    const QDeadlineTimer deadline(timeout);
    for (;;) {
        QElapsedTimer checkTime;
        checkTime.start();
        if (condition())
            return true;
        if (deadline.hasExpired())
            return false;
        // A condition that starts a process must leave time for the processes that it waits for.
        const QDeadlineTimer pause(std::min<qint64>(2 * checkTime.elapsed(), 200));
        QTimer wakeUp;
        wakeUp.start(5);
        do {
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
            QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        } while (!pause.hasExpired());
    }
}

void waitOrThrow(const std::function<bool()>& condition, std::source_location caller)
{
    if (!waitUntil(condition))
        throw Error(
            QString("timed out waiting at %1:%2").arg(caller.file_name()).arg(caller.line()));
}

} // namespace githook::test

#include "agent/agent.h"

#include "os/installation.h"

#include <QCoreApplication>
#include <QPointer>

namespace githook::agent
{
namespace
{

// An attempt that is cut short is only made again.
constexpr int drainMs = 2000;

} // namespace

Agent::Agent(const Home& home)
    : store(home.store()), dispatcher(store, source, targets, systemTime),
      server(os::socketPath(), [&home] { home.exitIfReplaced(); }),
      capture(home.store(), source,
              {[this](const QStringList& endpoints) {
                   dispatcher.wake(endpoints);
                   changed();
               },
               [this](const capture::Standing& now) {
                   standing = now;
                   changed();
               }})
{
    dispatcher.onChange = [this] { changed(); };
}

void Agent::requireConfigFile()
{
    if (const SettingsSource::Snapshot snapshot = source.current(); snapshot.isMissing)
        throw Error(snapshot.problem);
}

void Agent::change(const std::function<void(Database&, Millis)>& work)
{
    Database& queue = database();
    queue.transaction([&] { work(queue, systemTime()); });
    dispatcher.wake();
    changed();
}

void Agent::changed()
{
    for (const auto& listener : std::as_const(listeners))
        listener();
}

void Agent::answer(const char* method, const std::function<QJsonObject(const Params&)>& handler)
{
    serve(method,
          [handler](const rpc::Call& call, const Params& params) { call.reply(handler(params)); });
}

void Agent::serve(const char* method,
                  const std::function<void(const rpc::Call&, const Params&)>& handler)
{
    server.add(method, [this, handler](const rpc::Call& call) {
        store.closeIfReplaced();
        guarded(call, [&] { handler(call, Params(call.params)); });
    });
}

void Agent::guarded(const rpc::Call& call, const std::function<void()>& work)
try {
    work();
} catch (const std::exception& error) {
    if (dynamic_cast<const StorageError*>(&error))
        store.close();
    call.fail(error);
}

void Agent::afterCapture(const rpc::Call& call, const capture::Service::Job& job,
                         const std::function<void(const QJsonObject&)>& then,
                         const CaptureTimeout& timeout)
{
    // Inactive or deleted once the call has timed out.
    const QPointer<QTimer> timer = new QTimer(&m_timerParent);
    const auto stopTimer = [timer] {
        if (!timer || !timer->isActive())
            return false;
        timer->stop();
        timer->deleteLater();
        return true;
    };
    timer->callOnTimeout([call, timeout, stopTimer] {
        stopTimer();
        if (timeout.onExpiry)
            return timeout.onExpiry();
        call.fail(
            Error(QString("the agent has been reading repositories for over %1; if a file system "
                          "hangs, run `kill -KILL %2` and `githook start`. Nothing queued is lost")
                      .arg(formatDuration(timeout.duration))
                      .arg(QCoreApplication::applicationPid())));
    });
    timer->start(int(timeout.duration));
    capture.run(
        job,
        [this, call, then, stopTimer](const QJsonObject& result) {
            store.closeIfReplaced();
            if (stopTimer())
                guarded(call, [&] { then ? then(result) : call.reply(result); });
            changed();
        },
        [call, stopTimer](const Error& error) {
            if (stopTimer())
                call.fail(error);
        });
}

void Agent::afterCatchingUp(const rpc::Call& call, const std::function<void()>& then)
{
    const auto job = [](capture::Intake& intake) {
        intake.catchUp();
        return QJsonObject();
    };
    afterCapture(call, job, [then](const QJsonObject&) { then(); });
}

void Agent::withTarget(const rpc::Call& call, const Endpoint& endpoint,
                       const std::function<void(const Target&)>& then)
{
    targets.read(endpoint,
                 [this, call, then](const Targets::Pointer& target, const QString& problem) {
                     guarded(call, [&] { target ? then(*target) : throw Error(problem); });
                 });
}

void Agent::stop()
{
    QTimer::singleShot(drainMs, QCoreApplication::quit);
    dispatcher.drain(QCoreApplication::quit);
}

} // namespace githook::agent

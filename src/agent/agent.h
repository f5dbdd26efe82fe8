#pragma once

#include "agent/home.h"
#include "agent/params.h"
#include "capture/service.h"
#include "delivery/dispatcher.h"
#include "rpc/server.h"

namespace githook::agent
{

/// How long a method waits for capture's thread, which a hung file system can block.
struct CaptureTimeout {
    Millis duration = 2 * oneMinute;
    std::function<void()> onExpiry; ///< By default, the call fails.
};

/// The running parts, and what methods need to reach them. For the main thread.
class Agent
{
public:
    explicit Agent(const Home& home);

    Database& database() { return store.database(); }

    std::shared_ptr<const Settings> settings() { return source.required(); }

    /// Throws while the configuration file is missing.
    void requireConfigFile();

    /// Runs `work` in a transaction, and has the dispatcher and the listeners look at the result.
    void change(const std::function<void(Database&, Millis now)>& work);

    /// Tells the listeners that something that a client can see may have changed.
    void changed();

    /// Adds a method that answers at once.
    void answer(const char* method, const std::function<QJsonObject(const Params&)>& handler);

    /// Adds one that answers through the call, now or later.
    void serve(const char* method,
               const std::function<void(const rpc::Call&, const Params&)>& handler);

    /// Runs `work`; what it throws becomes the call's error.
    void guarded(const rpc::Call& call, const std::function<void()>& work);

    /// Runs `job` on capture's thread, then `then` on this one. With no `then`, replies with the
    /// job's result. After `timeout` the job may still run, but `then` does not.
    void afterCapture(const rpc::Call& call, const capture::Service::Job& job,
                      const std::function<void(const QJsonObject&)>& then = {},
                      const CaptureTimeout& timeout = {});

    /// Calls `then` once capture has taken in what git has done so far.
    void afterCatchingUp(const rpc::Call& call, const std::function<void()>& then);

    /// Calls `then` once the endpoint's secrets are read, or fails the call.
    void withTarget(const rpc::Call& call, const Endpoint& endpoint,
                    const std::function<void(const Target&)>& then);

    /// Finishes the attempts under way, for a few seconds at most, and ends the event loop.
    void stop();

    queue::Store store;
    SettingsSource source;
    Targets targets;
    Dispatcher dispatcher;
    rpc::Server server;
    capture::Standing standing;
    QList<std::function<void()>> listeners;
    capture::Service capture;

private:
    QObject m_timerParent;
};

} // namespace githook::agent

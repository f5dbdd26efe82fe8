#pragma once

#include "http/message.h"
#include "http/options.h"

#include <functional>
#include <list>

namespace githook::http
{

class Connection;

/// An asynchronous HTTP client for one origin, on the main thread's event loop. It has its own pool
/// of connections, with one for each concurrent request. It never follows a redirect, answers the
/// server's authentication challenge, stores a cookie, decompresses a body, or repeats a request
/// that the server may have processed.
class Client
{
public:
    using ResponseHandler = std::function<void(const Response&)>;

    explicit Client(ClientOptions options);

    /// Cancels the running requests without calling their handlers.
    ~Client();

    /// Calls `onResponse` once, from the event loop. The handler may destroy the client.
    void send(const Request& request, ResponseHandler onResponse);

private:
    ClientOptions m_options;
    std::list<Connection> m_idleConnections;
    std::list<Connection> m_activeConnections;
};

} // namespace githook::http

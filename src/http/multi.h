#pragma once

#include "http/curl.h"

#include <QHash>
#include <QTimer>

#include <functional>

namespace githook::http
{

/// Runs libcurl's transfers on the main thread's event loop. With no transfer it has no active
/// timer or socket notifier.
class Multi : public QObject
{
public:
    using CompletionHandler = std::function<void(CURLcode)>;

    /// The instance is created on first use, as a child of the application object.
    static Multi& getInstance();

    /// Starts `transfer`. `onComplete` is called from the event loop, and must call remove().
    void add(CURL* transfer, CompletionHandler onComplete);

    /// Cancels `transfer` if it is running.
    void remove(CURL* transfer);

private:
    explicit Multi(QObject* parent);

    void watchSocket(curl_socket_t socket, int events);
    void processEvents(curl_socket_t socket, int events);

    QTimer m_timer;
    QHash<curl_socket_t, QObject*> m_notifierParents;
    QHash<CURL*, CompletionHandler> m_completionHandlers;
    MultiHandle m_handle; ///< Declared last, because its cleanup calls back into the other members.
};

} // namespace githook::http

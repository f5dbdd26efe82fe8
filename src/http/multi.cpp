#include "http/multi.h"

#include <QCoreApplication>
#include <QPointer>
#include <QSocketNotifier>

namespace githook::http
{

Multi& Multi::getInstance()
{
    static QPointer<Multi> instance;
    if (!instance)
        instance = new Multi(QCoreApplication::instance());
    return *instance;
}

Multi::Multi(QObject* parent) : QObject(parent)
{
    // TlsSession uses OpenSSL's objects.
    if (curl_global_sslset(CURLSSLBACKEND_OPENSSL, nullptr, nullptr) != CURLSSLSET_OK)
        throw Error(QString("libcurl must be built with OpenSSL, but is ") + curl_version());
    curl_global_init(CURL_GLOBAL_DEFAULT);
    m_handle.reset(curl_multi_init());

    m_timer.setSingleShot(true);
    m_timer.setTimerType(Qt::PreciseTimer);
    m_timer.callOnTimeout([this] { processEvents(CURL_SOCKET_TIMEOUT, 0); });
    const curl_multi_timer_callback setTimer = [](CURLM*, long timeoutMs, void* timer) {
        if (timeoutMs < 0)
            static_cast<QTimer*>(timer)->stop();
        else
            static_cast<QTimer*>(timer)->start(int(timeoutMs));
        return 0;
    };
    const curl_socket_callback watch = [](CURL*, curl_socket_t socket, int events, void* self,
                                          void*) {
        static_cast<Multi*>(self)->watchSocket(socket, events);
        return 0;
    };
    curl_multi_setopt(m_handle.get(), CURLMOPT_TIMERFUNCTION, setTimer);
    curl_multi_setopt(m_handle.get(), CURLMOPT_TIMERDATA, &m_timer);
    curl_multi_setopt(m_handle.get(), CURLMOPT_SOCKETFUNCTION, watch);
    curl_multi_setopt(m_handle.get(), CURLMOPT_SOCKETDATA, this);
}

void Multi::add(CURL* transfer, CompletionHandler onComplete)
{
    if (const CURLMcode code = curl_multi_add_handle(m_handle.get(), transfer); code != CURLM_OK)
        throw Error(QString("cannot start the request: ") + curl_multi_strerror(code));
    m_completionHandlers.emplace(transfer, std::move(onComplete));
}

void Multi::remove(CURL* transfer)
{
    curl_multi_remove_handle(m_handle.get(), transfer);
    m_completionHandlers.remove(transfer);
}

void Multi::watchSocket(curl_socket_t socket, int events)
{
    if (QObject* previous = m_notifierParents.take(socket)) {
        for (QObject* notifier : previous->children())
            static_cast<QSocketNotifier*>(notifier)->setEnabled(false);
        // One of its notifiers may be emitting the signal that led here.
        previous->deleteLater();
    }
    if (events == CURL_POLL_REMOVE)
        return;
    auto* parent = new QObject(this);
    m_notifierParents.insert(socket, parent);
    const auto addNotifier = [&](QSocketNotifier::Type type, int readyEvent) {
        connect(new QSocketNotifier(socket, type, parent), &QSocketNotifier::activated, this,
                [this, socket, readyEvent] { processEvents(socket, readyEvent); });
    };
    if (events == CURL_POLL_IN || events == CURL_POLL_INOUT)
        addNotifier(QSocketNotifier::Read, CURL_CSELECT_IN);
    if (events == CURL_POLL_OUT || events == CURL_POLL_INOUT)
        addNotifier(QSocketNotifier::Write, CURL_CSELECT_OUT);
}

void Multi::processEvents(curl_socket_t socket, int events)
{
    int count = 0;
    curl_multi_socket_action(m_handle.get(), socket, events, &count);
    while (const CURLMsg* message = curl_multi_info_read(m_handle.get(), &count))
        m_completionHandlers.take(message->easy_handle)(message->data.result);
}

} // namespace githook::http

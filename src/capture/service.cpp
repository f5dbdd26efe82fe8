#include "capture/service.h"

#include "base/backoff.h"

#include <QEventLoop>
#include <QSocketNotifier>
#include <QTimer>

namespace githook::capture
{

Service::Service(queue::Store store, SettingsSource& settings, Callbacks callbacks)
    : m_callbacks(std::move(callbacks)), m_thread(QThread::create([this] { serve(); })),
      m_intake(std::move(store), settings)
{
    m_intake.onStored = [this](const QStringList& endpoints) {
        QMetaObject::invokeMethod(&m_home, [this, endpoints] { m_callbacks.stored(endpoints); });
    };
    m_worker.moveToThread(m_thread.get());
    m_thread->start();
}

Service::~Service()
{
    QMetaObject::invokeMethod(&m_worker, [this] { m_thread->quit(); });
    m_thread->wait();
}

void Service::serve()
{
    const auto pass = [this] {
        m_intake.catchUp();
        conclude();
    };
    QTimer again;
    again.setSingleShot(true);
    again.callOnTimeout([&] {
        ++m_retries;
        pass();
    });
    m_again = &again;
    const QSocketNotifier changes(m_intake.watch().fd(), QSocketNotifier::Read);
    QObject::connect(&changes, &QSocketNotifier::activated, [&] {
        if (m_intake.watch().collect()) {
            m_retries = 0;
            pass();
        } else if (!again.isActive()) {
            conclude();
        }
    });
    pass();
    QEventLoop().exec();
    m_again = nullptr;
    m_intake.store().close();
}

void Service::conclude()
{
    const bool isQuick = !m_intake.standing().settled && m_intake.standing().problems.isEmpty();
    if (m_intake.needsAnotherPass())
        m_again->start(int(backoff(m_retries + 1, isQuick ? 20 : oneSecond, 2 * oneSecond, 0.99)));
    else
        m_again->stop();
    if (std::exchange(m_told, m_intake.standing()) != m_intake.standing())
        QMetaObject::invokeMethod(&m_home,
                                  [this, standing = m_told] { m_callbacks.stands(standing); });
}

void Service::run(const Job& job, const std::function<void(const QJsonObject&)>& done,
                  const std::function<void(const Error&)>& failed)
{
    QMetaObject::invokeMethod(&m_worker, [=, this] {
        QJsonObject result;
        std::optional<Error> failure;
        try {
            m_intake.store().closeIfReplaced();
            result = job(m_intake);
        } catch (const std::exception& error) {
            const auto* ours = dynamic_cast<const Error*>(&error);
            failure.emplace(error.what(), ours ? ours->kind() : Error::Kind::Failure);
            if (dynamic_cast<const StorageError*>(&error))
                m_intake.store().close();
        }
        if (!m_intake.watch().unread.isEmpty())
            m_intake.catchUp();
        conclude();
        QMetaObject::invokeMethod(&m_home, [=] {
            if (failure && failed)
                failed(*failure);
            else if (!failure && done)
                done(result);
        });
    });
}

} // namespace githook::capture

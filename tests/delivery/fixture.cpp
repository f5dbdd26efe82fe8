#include "delivery/fixture.h"

#include "base/error.h"
#include "base/json.h"
#include "os/file.h"

#include <QTcpSocket>

namespace githook::test
{

QByteArray DeliveryFixture::add(const QJsonObject& settings)
{
    return addEndpoint("ci", server.url(), settings);
}

void DeliveryFixture::set(const QJsonObject& settings)
{
    call("endpoint.set", {{"name", "ci"}, {"settings", settings}});
}

void DeliveryFixture::pushAndWait(const QStringList& refspecs)
{
    const qsizetype wanted = deliveries().size() + refspecs.size();
    git(QStringList{"push", "-q", "origin"} + refspecs);
    if (!waitUntil([&] { return deliveries().size() >= wanted; }))
        throw Error("the push was not queued");
}

QString DeliveryFixture::push(const QString& branch)
{
    QString id = commit();
    pushAndWait({"HEAD:refs/heads/" + branch});
    return id;
}

void DeliveryFixture::pushBranches(int count)
{
    const QString prefix = "HEAD:refs/heads/" + commit().left(8) + '-';
    QStringList refspecs;
    for (int i = 0; i < count; ++i)
        refspecs << prefix + QString::number(i);
    pushAndWait(refspecs);
}

QString DeliveryFixture::states()
{
    QStringList list;
    for (const QJsonObject& delivery : deliveries())
        list.prepend(delivery["state"].toString());
    return list.join(' ');
}

QStringList DeliveryFixture::arrived() const
{
    QStringList ids;
    for (const QJsonObject& event : server.events())
        ids << event["data"]["after"].toString();
    return ids;
}

QJsonObject DeliveryFixture::show(const QJsonObject& delivery)
{
    return call("show", {{"id", delivery["id"]}}).value("deliveries")[0].toObject();
}

QString DeliveryFixture::problems()
{
    return toStrings(call("status").value("problems")).join('\n');
}

int DeliveryFixture::getAgentMemoryMiB(const QString& field)
{
    const QString status = QString::fromStdString(
        os::readFile("/proc/" + std::to_string(agentPid()) + "/status").value());
    return status.section(field + ':', 1).section("kB", 0, 0).toInt() / 1024;
}

void DeliveryFixture::stall()
{
    server.handler = [this](const HttpRequest&, QTcpSocket& socket) { m_stalled << &socket; };
}

void DeliveryFixture::release(int status)
{
    server.handler = nullptr;
    for (const auto& socket : std::exchange(m_stalled, {})) {
        if (socket)
            HttpServer::reply(static_cast<QTcpSocket&>(*socket), status);
    }
}

} // namespace githook::test

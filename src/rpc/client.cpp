#include "rpc/client.h"

#include "base/error.h"
#include "base/json.h"
#include "os/installation.h"
#include "os/launch.h"
#include "rpc/socket.h"

#include <QDeadlineTimer>

#include <array>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace githook::rpc
{
namespace
{

constexpr qsizetype maxResponseBytes = 256 * 1024 * 1024;
constexpr Millis heartbeatInterval = 2 * oneSecond;

[[noreturn]] void failAsGone()
{
    throw Error("the agent closed the connection; what it had accepted is safe, so try again");
}

QString formatUnresponsiveMessage()
{
    const QString pid =
        QString::fromStdString(os::readFile(os::agentLockFile()).value_or("")).trimmed();
    return "the agent is not responding; if that persists, run `kill -KILL " + pid +
           "` and `githook start`. Nothing queued is lost";
}

[[noreturn]] void failToStart()
{
    const std::string log = os::readFile(os::agentLogFile()).value_or("");
    const QString last = QString::fromStdString(log).trimmed().section('\n', -1);
    throw Error("the agent did not start" + (last.isEmpty() ? last : " (" + last + ')') +
                "; run `githook agent` to see why");
}

} // namespace

UnresponsiveError::UnresponsiveError() : Error(formatUnresponsiveMessage()) {}

Client::Client(os::Fd socket) : m_socket(std::move(socket)), m_reader(maxResponseBytes) {}

std::optional<Client> Client::connectIfRunning()
{
    os::Fd socket = connectTo(os::socketPath());
    return socket ? std::optional(Client(std::move(socket))) : std::nullopt;
}

Client Client::connect()
{
    const QDeadlineTimer deadline(responseTimeout);
    for (int starts = 0; !deadline.hasExpired();) {
        if (auto client = connectIfRunning())
            return std::move(*client);
        if (os::agentIsRunning()) {
            ::poll(nullptr, 0, 2); // It is starting or stopping.
            continue;
        }
        if (!os::mayAutostart())
            throw Error("the agent is not running, and GITHOOK_AUTOSTART=0 forbids starting it; "
                        "run `githook agent`");
        if (++starts > 2)
            break;
        const os::Fd ready = os::startAgent();
        pollfd closed{ready.get(), POLLIN, 0};
        ::poll(&closed, 1, int(deadline.remainingTime()));
    }
    if (deadline.hasExpired() && os::agentIsRunning())
        throw UnresponsiveError();
    failToStart();
}

int Client::send(const QString& method, const QJsonObject& params)
{
    const QByteArray bytes = frame({{"id", ++m_lastId}, {"method", method}, {"params", params}});
    if (bytes.size() > maxRequestBytes)
        throw Error("the request is over the limit of 1 MiB");
    for (QByteArrayView rest = bytes; !rest.isEmpty();) {
        const ssize_t size = ::send(fd(), rest.data(), size_t(rest.size()), MSG_NOSIGNAL);
        if (size >= 0)
            rest = rest.sliced(size);
        else if (errno == EAGAIN)
            throw UnresponsiveError();
        else if (errno != EINTR)
            failAsGone();
    }
    return m_lastId;
}

void Client::receive()
{
    std::array<char, 65536> chunk;
    const ssize_t size = ::read(fd(), chunk.data(), chunk.size());
    if (size < 0 && errno == EINTR)
        return;
    if (size <= 0)
        failAsGone();
    m_reader.append({chunk.data(), size});
    while (const auto body = m_reader.next()) {
        const QJsonObject message = parseObject(*body);
        if (message.contains("method")) {
            if (onNotification)
                onNotification(message["method"].toString(), message["params"].toObject());
        } else if (message["id"] == m_awaitedId) {
            m_awaitedResponse = message;
        } else if (onReply) {
            onReply(message);
        }
    }
}

bool Client::waitForInput(Millis timeout, QDeadlineTimer deadline) const
{
    const QDeadlineTimer end = std::min(QDeadlineTimer(timeout), deadline);
    pollfd input{fd(), POLLIN, 0};
    int readyCount = 0;
    while ((readyCount = ::poll(&input, 1, int(end.remainingTime()))) < 0 && errno == EINTR) {
    }
    return readyCount != 0;
}

QJsonObject Client::call(const QString& method, const QJsonObject& params, QDeadlineTimer deadline)
{
    m_awaitedId = send(method, params);
    while (m_awaitedResponse.isEmpty()) {
        if (!waitForInput(heartbeatInterval, deadline)) {
            send("hello");
            if (!waitForInput(responseTimeout - heartbeatInterval, deadline))
                throw UnresponsiveError();
        }
        receive();
    }
    const QJsonObject response = std::exchange(m_awaitedResponse, {});
    if (const QJsonValue error = response["error"]; error.isObject())
        throw Error(error["message"].toString(), Error::Kind(error["code"].toInt()));
    return response["result"].toObject();
}

} // namespace githook::rpc

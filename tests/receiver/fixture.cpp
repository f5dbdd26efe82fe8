#include "receiver/fixture.h"

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "os/file.h"
#include "signing/schemes.h"
#include "support/cleanup.h"
#include "support/wait.h"

#include <QRegularExpression>
#include <QSslConfiguration>
#include <QSslSocket>

#include <csignal>

namespace githook::test
{

QJsonObject push(int sequence, const QString& branch)
{
    return {
        {"spec_version", "2026-01"},
        {"event_id", "push-" + QString::number(sequence)},
        {"event_type", "git.push"},
        {"occurred_at", "2027-01-04T09:30:12.345Z"},
        {"sequence", sequence},
        {"source", QJsonObject{{"installation_id", "laptop"},
                               {"repository_id", "r1"},
                               {"repository", "acme/shop"}}},
        {"data", QJsonObject{{"ref", "refs/heads/" + branch},
                             {"remote", QJsonObject{{"name", "origin"},
                                                    {"url", "git@example.test:acme/shop.git"}}}}}};
}

QJsonObject with(QJsonObject object, const QString& path, const QJsonValue& value)
{
    const QString key = path.section('.', 0, 0);
    object.insert(key,
                  key == path ? value : with(object[key].toObject(), path.section('.', 1), value));
    return object;
}

QByteArray request(const QByteArray& methodAndTarget, const Headers& headers,
                   const QByteArray& body)
{
    QByteArray bytes = methodAndTarget + " HTTP/1.1\r\nHost: receiver\r\n";
    for (const Header& header : headers)
        bytes += header.name + ": " + header.value + "\r\n";
    if (headerValue(headers, "Connection").isEmpty())
        bytes += "Connection: close\r\n";
    if (!body.isEmpty())
        bytes += "Content-Length: " + QByteArray::number(body.size()) + "\r\n";
    return bytes + "\r\n" + body;
}

QByteArray signedRequest(const QByteArray& body, const Signing& signing)
{
    const QByteArray id = QRegularExpression(R"re("event_id":"([\w-]*))re")
                              .match(body.left(1000))
                              .captured(1)
                              .toUtf8();
    return request("POST /any/path",
                   sign({signing.scheme}, {signing.key}, id, signing.time, body) + signing.extra,
                   body);
}

QByteArray signedRequest(const QJsonObject& envelope, const Signing& signing)
{
    return signedRequest(toJson(envelope), signing);
}

void makeCertificate(Sandbox& sandbox, const QString& name)
{
    sandbox.sh(
        QString("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
                "-subj /CN=%1 -addext subjectAltName=IP:127.0.0.1 -keyout %1.key -out %1.pem")
            .arg(name));
}

Call::Call(const QUrl& url, const QByteArray& bytes, const QString& caFile)
    : m_socket(std::make_unique<QSslSocket>())
{
    QObject::connect(m_socket.get(), &QSslSocket::readyRead,
                     [this] { m_received += m_socket->readAll(); });
    if (caFile.isEmpty()) {
        m_socket->connectToHost(url.host(), quint16(url.port()));
    } else {
        QSslConfiguration tls = m_socket->sslConfiguration();
        tls.setCaCertificates(QSslCertificate::fromData(readBytes(caFile)));
        m_socket->setSslConfiguration(tls);
        m_socket->connectToHostEncrypted(url.host(), quint16(url.port()));
    }
    send(bytes);
}

Call::~Call() = default;

void Call::send(const QByteArray& bytes)
{
    m_socket->write(bytes);
}

bool Call::isOpen() const
{
    return m_socket->state() == QSslSocket::ConnectedState;
}

bool Call::hasEnded() const
{
    return m_socket->state() == QSslSocket::UnconnectedState;
}

int Call::status() const
{
    if (!waitUntil([this] { return hasEnded(); }))
        throw Error("the connection is still open after: " + m_received);
    return m_received.mid(9, 3).toInt();
}

Headers Call::headers() const
{
    status();
    Headers headers;
    for (const QByteArray& line : m_received.left(m_received.indexOf("\r\n\r\n")).split('\n'))
        headers << Header{line.left(line.indexOf(':')), line.mid(line.indexOf(':') + 1).trimmed()};
    return headers;
}

QByteArray Call::body() const
{
    status();
    return m_received.mid(m_received.indexOf("\r\n\r\n") + 4);
}

Server::Server(Sandbox& sandbox, QStringList words)
{
    if (words[0] == "receive" && !words.contains("--secret"))
        words << "--secret" << secret;
    m_process = sandbox.start(QStringList{"githook"} << words << "--listen=127.0.0.1:0");
    waitOrThrow([this] { return log().contains('\n') || m_process->state() != QProcess::Running; });
    url = QUrl(log().section('\n', 0, 0).section(' ', -1));
    if (url.host() != "127.0.0.1") {
        end(SIGKILL);
        throw Error("it did not start: " + log());
    }
}

Server::~Server()
{
    // The second signal ends any command that still runs.
    signal(SIGINT);
    runCleanup([this] { end(SIGTERM); });
}

int Server::metric(const QByteArray& name) const
{
    for (const QByteArray& line : Call(url, request("GET /metrics")).body().split('\n')) {
        if (line.startsWith("githook_receiver_" + name + ' '))
            return line.split(' ').last().toInt();
    }
    return 0;
}

QString Server::log()
{
    return m_log += m_process->readAllStandardOutput() + m_process->readAllStandardError();
}

void Server::signal(int number) const
{
    if (m_process->state() == QProcess::Running)
        ::kill(pid_t(m_process->processId()), number);
}

int Server::end(int number)
{
    signal(number);
    waitOrThrow([this] { return m_process->state() == QProcess::NotRunning; });
    return m_process->exitStatus() == QProcess::NormalExit ? m_process->exitCode() : -1;
}

QMap<QString, QString> states(Sandbox& sandbox, const QString& store)
{
    QMap<QString, QString> found;
    for (const QString& line : sandbox.githook({"inbox", "list", "--json", "--store", store})
                                   .split('\n', Qt::SkipEmptyParts)) {
        const QJsonObject entry = parseObject(line.toUtf8());
        found[entry["event_id"].toString()] = entry["state"].toString();
    }
    return found;
}

QStringList linesOf(const Sandbox& sandbox, const QString& file)
{
    const auto text = os::readFile((sandbox.directory + '/' + file).toStdString());
    return QString::fromStdString(text.value_or("")).split('\n', Qt::SkipEmptyParts);
}

} // namespace githook::test

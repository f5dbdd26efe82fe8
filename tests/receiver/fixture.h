#pragma once

#include "base/clock.h"
#include "base/headers.h"
#include "support/sandbox.h"

#include <QUrl>

class QSslSocket;

namespace githook::test
{

const QByteArray secret = "whsec_AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=";

/// A push from the installation "laptop", whose id is "push-SEQUENCE".
QJsonObject push(int sequence, const QString& branch = "main");

/// The object with one value replaced; `path` is such as "data.ref".
QJsonObject with(QJsonObject object, const QString& path, const QJsonValue& value);

/// The bytes of a request.
QByteArray request(const QByteArray& methodAndTarget, const Headers& headers = {},
                   const QByteArray& body = {});

struct Signing {
    QByteArray key = secret;
    QString scheme = "githook";
    Millis time = systemTime();
    Headers extra;
};

QByteArray signedRequest(const QByteArray& body, const Signing& signing = {});
QByteArray signedRequest(const QJsonObject& envelope, const Signing& signing = {});

/// Writes `name`.pem and `name`.key, self-signed for 127.0.0.1.
void makeCertificate(Sandbox& sandbox, const QString& name);

/// Bytes sent on a connection of their own. Making one does not wait.
class Call
{
public:
    Call(const QUrl& url, const QByteArray& bytes, const QString& caFile = {});
    ~Call();

    void send(const QByteArray& bytes);
    bool isOpen() const;
    bool hasEnded() const;
    const QByteArray& received() const { return m_received; }

    /// These wait for the end of the connection. The status is 0 when no reply came.
    int status() const;
    Headers headers() const;
    QByteArray body() const;

private:
    QByteArray m_received;
    std::unique_ptr<QSslSocket> m_socket;
};

/// A running `githook receive` or `githook feed`, on a free port.
class Server
{
public:
    /// A receiver gets the secret above, unless the words give one.
    Server(Sandbox& sandbox, QStringList words);
    ~Server();

    /// Sends the bytes, and returns the reply's status.
    int send(const QByteArray& bytes) const { return Call(url, bytes).status(); }
    int post(const QJsonObject& envelope) const { return send(signedRequest(envelope)); }

    /// The value of githook_receiver_NAME; 0 when there is none.
    int metric(const QByteArray& name) const;

    /// All that it has printed.
    QString log();

    void signal(int number) const;

    /// Signals it, and returns its exit status.
    int end(int signal);

    QUrl url;

private:
    std::unique_ptr<QProcess> m_process;
    QByteArray m_log;
};

/// Each event's state by its id, from `githook inbox list`.
QMap<QString, QString> states(Sandbox& sandbox, const QString& store);

/// The lines of a file in the sandbox's current directory; none when it is absent.
QStringList linesOf(const Sandbox& sandbox, const QString& file);

} // namespace githook::test

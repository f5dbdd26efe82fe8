#pragma once

#include "base/error.h"
#include "support/http_server.h"
#include "support/sandbox.h"
#include "support/wait.h"

#include <QNetworkAccessManager>
#include <QNetworkProxy>
#include <QNetworkReply>
#include <QProcess>
#include <QRegularExpression>

namespace githook::test
{

struct Answer {
    int status = 0;
    QString body;
};

/// A receiver in a process of its own, which prints its URL once it listens.
class Peer
{
public:
    Peer(Sandbox& sandbox, const QStringList& command, const QByteArray& secret)
    {
        sandbox.environment.insert("WEBHOOK_SECRET", secret);
        m_process = sandbox.start(QStringList{"sh", "-c", R"(exec "$@" 2>&1)", "sh"} + command);
        sandbox.environment.remove("WEBHOOK_SECRET");
        const QRegularExpression address(R"((http://127\.[\d.]+:\d+/).*\n)");
        waitOrThrow([&] { return output().contains(address) || !m_process->processId(); });
        url = address.match(output()).captured(1);
        if (url.isEmpty())
            throw Error(command.join(' ') + " does not listen: " + output());
    }
    Peer(const Peer&) = delete;
    Peer& operator=(const Peer&) = delete;

    ~Peer()
    {
        m_process->kill();
        m_process->waitForFinished();
    }

    /// All that it has printed so far.
    QString output()
    {
        m_output += m_process->readAllStandardOutput();
        return m_output;
    }

    /// Sends it a copy of a request that went elsewhere.
    Answer post(const HttpRequest& request) const
    {
        QNetworkRequest copy(url);
        for (const Header& header : request.headers) {
            if (!QByteArrayList{"host", "content-length"}.contains(header.name.toLower()))
                copy.setRawHeader(header.name, header.value);
        }
        QNetworkAccessManager network;
        network.setProxy(QNetworkProxy::NoProxy);
        QNetworkReply* reply = network.post(copy, request.body);
        waitOrThrow([reply] { return reply->isFinished(); });
        return {reply->attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt(),
                reply->readAll()};
    }

    QString url;

private:
    std::unique_ptr<QProcess> m_process;
    QByteArray m_output;
};

} // namespace githook::test

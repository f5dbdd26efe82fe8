#include "base/json.h"
#include "receiver/fixture.h"
#include "receiver/http/server.h"
#include "support/check.h"

#include <QTimer>

#include <csignal>
#include <list>

using namespace githook;
using namespace githook::test;
using receiver::maxBodyBytes;

namespace
{

QByteArray paddedTo(qsizetype size)
{
    return toJson(push(1)).leftJustified(size, ' ');
}

QByteArray inChunks(const QByteArray& whole)
{
    const QByteArray body = whole.mid(whole.indexOf("\r\n\r\n") + 4);
    QByteArray bytes =
        whole.left(whole.indexOf("Content-Length")) + "Transfer-Encoding: chunked\r\n\r\n";
    for (qsizetype at = 0; at < body.size(); at += 5000) {
        const QByteArray chunk = body.mid(at, 5000);
        bytes += QByteArray::number(chunk.size(), 16) + "\r\n" + chunk + "\r\n";
    }
    return bytes + "0\r\n\r\n";
}

} // namespace

class ServerTest : public QObject
{
    Q_OBJECT

private slots:
    void takesOneMebibyteAndNoMore()
    {
        Sandbox box;
        Server server(box, {"receive"});
        const QByteArray fits = signedRequest(paddedTo(maxBodyBytes));
        const QByteArray over = signedRequest(paddedTo(maxBodyBytes + 1));
        QCOMPARE(server.send(fits), 202);
        QCOMPARE(server.send(inChunks(fits)), 202);
        QCOMPARE(server.send(over), 413);
        QCOMPARE(server.send(inChunks(over)), 413);
    }

    void refusesWithoutWaitingForTheRest()
    {
        Sandbox box;
        Server server(box, {"receive", "--read-timeout", "1h"});
        const QByteArray chunked = request("POST /", {{"Transfer-Encoding", "chunked"}});
        const QByteArray filler(40'000, 'a');
        QCOMPARE(server.send(request("POST /", {{"Content-Length", "99999999999"}})), 413);
        QCOMPARE(server.send(chunked + "fffffff\r\n"), 413);
        // Newer Boosts call it malformed before it reaches our limit.
        QVERIFY(QList({400, 431}).contains(server.send(chunked + "1;" + filler)));
        QCOMPARE(server.send(chunked + "0\r\nTrailer: " + filler), 431);
        QCOMPARE(server.send("POST / HTTP/1.1\r\nLong: " + filler), 431);
        QCOMPARE(server.send("POST / HTTP/1.1\r\n" + QByteArray("A: b\r\n").repeated(9000)), 431);
        QCOMPARE(
            server.send(request("POST /", {{"Content-Encoding", "gzip"}, {"Content-Length", "9"}})),
            415);
        QCOMPARE(server.send(request("POST /", {{"Transfer-Encoding", "gzip, chunked"}})), 415);
        QCOMPARE(server.send("POST / HTTP/1.1\r\nFolded: a\r\n " + filler.left(9000) + "\r\n\r\n"),
                 431);
        QCOMPARE(server.send("\x16\x03\x01 not HTTP\r\n\r\n"), 400);
        QCOMPARE(server.post(push(1)), 202);
    }

    void answersSeveralRequestsOnOneConnection()
    {
        Sandbox box;
        Server server(box, {"receive"});
        const Headers keep{{"Connection", "keep-alive"}};
        const Call call(server.url, signedRequest(push(1), {.extra = keep}) +
                                        request("HEAD /healthz", keep) + signedRequest(push(2)));
        QCOMPARE(call.status(), 202);
        QCOMPARE(call.received().count("accepted"), 2);
        QCOMPARE(call.received().count("HTTP/1.1 200"), 1);
        QVERIFY(!call.received().contains("\"ok\""));
    }

    void asksForABodyThatIsHeldBack()
    {
        Sandbox box;
        Server server(box, {"receive"});
        const QByteArray whole = signedRequest(push(1), {.extra = {{"Expect", "100-continue"}}});
        const qsizetype bodyStart = whole.indexOf("\r\n\r\n") + 4;
        Call call(server.url, whole.left(bodyStart));
        WAIT_UNTIL(call.received().startsWith("HTTP/1.1 100"));
        call.send(whole.mid(bodyStart));
        VERIFY_CONTAINS(call.body(), "HTTP/1.1 202");
    }

    void endsSilentAndTricklingConnections()
    {
        Sandbox box;
        Server server(box, {"receive", "--read-timeout", "300ms"});
        const Call silent(server.url, {});
        Call trickling(server.url, request("POST /", {{"Content-Length", "1000000"}}));
        QTimer drip;
        drip.callOnTimeout([&] {
            if (trickling.isOpen())
                trickling.send(" ");
        });
        drip.start(10);
        WAIT_UNTIL(trickling.hasEnded());
        QCOMPARE(silent.status(), 0);
        WAIT_UNTIL(server.log().contains("408 too_slow"));
    }

    void stalledConnectionsDoNotKeepASenderOut()
    {
        Sandbox box;
        Server server(box, {"receive", "--read-timeout", "1h"});
        std::list<Call> stalled;
        while (stalled.size() < receiver::maxConnections + 100)
            stalled.emplace_back(server.url, stalled.size() % 2 ? "POST / HT" : "");
        WAIT_UNTIL(std::ranges::count_if(stalled, &Call::hasEnded) == 100);
        QCOMPARE(server.post(push(1)), 202);
    }

    void unfinishedBodiesShareABoundedMemory()
    {
        Sandbox box;
        Server server(box, {"receive", "--read-timeout", "1h"});
        const QByteArray whole = signedRequest(paddedTo(maxBodyBytes));
        std::list<Call> stalled;
        while (stalled.size() < 40)
            stalled.emplace_back(server.url, whole.chopped(1));
        const auto wasTurnedAway = [](const Call& call) {
            return call.received().startsWith("HTTP/1.1 503");
        };
        WAIT_UNTIL(std::ranges::count_if(stalled, wasTurnedAway) >= 8);
        QCOMPARE(server.post(push(2)), 202);
    }

    void answersWhileNobodyReadsItsLog()
    {
        Sandbox box;
        const auto process =
            box.start({"sh", "-c",
                       "mkfifo log; exec githook receive --listen 127.0.0.1:0 --secret s 1<>log"});
        const QUrl url(
            box.sh("until [ -p log ]; do sleep 0.01; done; head -n 1 log").section(' ', -1));
        const QJsonObject wordy = with(push(1), "source.repository", QString(2000, 'a'));
        const QByteArray more =
            signedRequest(wordy, {.key = "s", .extra = {{"Connection", "keep-alive"}}});
        const Call call(url, more.repeated(100) + signedRequest(wordy, {"s"}));
        QCOMPARE(call.body().count("\"status\""), 101);
        process->terminate();
        WAIT_UNTIL(process->state() == QProcess::NotRunning);
    }

    void servesTls()
    {
        Sandbox box;
        makeCertificate(box, "server");
        makeCertificate(box, "other");
        Server server(box, {"receive", "--tls-cert", "server.pem", "--tls-key", "server.key"});
        QCOMPARE(server.url.scheme(), "https");
        const QString authority = box.path("work/server.pem");
        QCOMPARE(Call(server.url, signedRequest(paddedTo(200'000)), authority).status(), 202);
        QCOMPARE(server.post(push(2)), 0);
        WAIT_UNTIL(server.log().contains("no TLS"));
        QCOMPARE(server.end(SIGTERM), 0);
        VERIFY_CONTAINS(
            errorOf([&] {
                Server(box, {"receive", "--tls-cert", "server.pem", "--tls-key", "other.key"});
            }),
            "other.key is not the certificate's key");
    }

    void saysWhenThePortIsTaken()
    {
        Sandbox box;
        const Server first(box, {"receive"});
        const ProcessResult second =
            box.run({"githook", "receive", "--secret", secret, "--listen", first.url.authority()});
        QCOMPARE(second.status, 1);
        VERIFY_CONTAINS(second.err, "already in use");
    }
};

REGISTER_TEST_SUITE(ServerTest)
#include "server_test.moc"

#include "delivery/certificates.h"
#include "delivery/fixture.h"

#include <QTcpSocket>

#include <sys/socket.h>

using namespace githook;
using namespace githook::test;

/// Responses that could be attributed to the wrong request, or exhaust the agent's memory.
class TransportTest : public QObject
{
    Q_OBJECT

    /// Starts a TLS server in Node.js with `script`, which has `tlsOptions` and must set `server`.
    /// Adds the endpoint "ci" for it.
    static std::unique_ptr<QProcess>
    startNodeServer(DeliveryFixture& fixture, const QString& script, const QString& timeout = "15s")
    {
        issueCertificate(fixture, "server");
        auto process = fixture.start(
            {"node", "-e",
             "const read = name => fs.readFileSync(os.homedir() + '/server.' + name);"
             "const tlsOptions = {cert: read('pem'), key: read('key')};" +
                 script +
                 ";server.listen(0, '127.0.0.1', () => console.log('' + server.address().port))"});
        waitOrThrow([&] { return process->canReadLine(); });
        fixture.addEndpoint("ci", "https://127.0.0.1:" + process->readLine().trimmed(),
                            {{"caFile", "~/ca.pem"}, {"retryBase", "1h"}, {"timeout", timeout}});
        return process;
    }

private slots:
    void skipsInterimResponses_data()
    {
        QTest::addColumn<QByteArray>("interim");
        QTest::newRow("100") << QByteArray("HTTP/1.1 100 Continue\r\n\r\n");
        QTest::newRow("102") << QByteArray("HTTP/1.1 102 Processing\r\n\r\n");
        QTest::newRow("103 twice")
            << QByteArray("HTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\n").repeated(2);
    }

    void skipsInterimResponses()
    {
        QFETCH(const QByteArray, interim);
        DeliveryFixture fixture;
        fixture.add({{"retryBase", "1h"}});
        QList<QPointer<QTcpSocket>> sockets;
        fixture.server.handler = [&](const HttpRequest&, QTcpSocket& socket) {
            sockets << &socket;
            sockets.size() == 1 ? void(socket.write(interim)) : HttpServer::reply(socket, 503);
        };
        fixture.push();
        WAIT_UNTIL(sockets.size() == 1);
        fixture.push();
        QCOMPARE(fixture.states(), "sending queued");
        HttpServer::reply(*sockets[0], 202);
        WAIT_UNTIL(fixture.states() == "delivered retrying");
        QCOMPARE(fixture.latest()["last_status"], 503);
        QCOMPARE(sockets[1], sockets[0]);
        const QJsonValue headers =
            fixture.show(fixture.deliveries()[1])["history"][0]["response"]["headers"];
        QCOMPARE(headers.toArray().size(), 1);
    }

    void ignoresUnsolicitedResponse_data()
    {
        QTest::addColumn<bool>("usesTls");
        QTest::addColumn<bool>("followsBody");
        QTest::newRow("on an idle connection") << false << false;
        QTest::newRow("on an idle TLS connection") << true << false;
        QTest::newRow("directly after the body") << false << true;
        QTest::newRow("in the body's TLS record") << true << true;
    }

    void ignoresUnsolicitedResponse()
    {
        QFETCH(const bool, usesTls);
        QFETCH(const bool, followsBody);
        DeliveryFixture fixture;
        issueCertificate(fixture, "server");
        HttpServer tlsServer(createServerTls(fixture));
        HttpServer& server = usesTls ? tlsServer : fixture.server;
        fixture.addEndpoint("ci", server.url(), {{"caFile", "~/ca.pem"}, {"retryBase", "1h"}});
        QPointer<QTcpSocket> socket;
        server.handler = [&](const HttpRequest&, QTcpSocket& current) {
            socket = &current;
            current.write("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\no");
        };
        fixture.push();
        WAIT_UNTIL(socket && fixture.states() == "sending");
        const QByteArray unsolicited = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
        socket->write(followsBody ? 'k' + unsolicited : "k");
        WAIT_UNTIL(fixture.states() == "delivered");
        if (!followsBody)
            socket->write(unsolicited);
        server.handler = nullptr;
        server.status = 503;
        fixture.push();
        WAIT_UNTIL(fixture.latest()["last_status"].isDouble());
        QCOMPARE(fixture.latest()["last_status"], 503);
    }

    void recordsAndRepeatsRequestThatReusedConnectionDrops()
    {
        DeliveryFixture fixture;
        fixture.add({{"retryBase", "1h"}});
        fixture.server.handler = [&](const HttpRequest&, QTcpSocket& socket) {
            fixture.server.requests.size() == 2 ? socket.close() : HttpServer::reply(socket, 202);
        };
        fixture.push();
        fixture.push();
        WAIT_UNTIL(fixture.states() == "delivered delivered");
        QCOMPARE(fixture.server.requests.size(), 3);
        QCOMPARE(fixture.server.requests[2].json()["delivery_attempt"], 2);
        QCOMPARE(fixture.show(fixture.latest())["history"][0]["failure"], "protocol");
    }

    void endsEndlessResponseAtLimit_data()
    {
        QTest::addColumn<QString>("start");
        QTest::addColumn<QString>("unit");
        QTest::addColumn<QString>("state");
        QTest::addColumn<QString>("error");
        const auto addRow = [](const char* name, const QString& start, const QString& unit,
                               const QString& state, const QString& error = {}) {
            QTest::newRow(name) << "HTTP/1.1 " + start << unit << state << error;
        };
        const QString length = "\r\nContent-Length: 1500000000\r\n\r\n";
        const QString chunked = "200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
        addRow("body with a length", "200 OK" + length, "x", "delivered");
        addRow("body without a length", "500 Error\r\n\r\n", "x", "retrying", "500");
        addRow("401 body", "401 No\r\nWWW-Authenticate: Basic" + length, "x", "failed", "401");
        addRow("407 body", "407 No\r\nProxy-Authenticate: Basic" + length, "x", "retrying", "407");
        addRow("redirect body", "301 Moved\r\nLocation: /moved" + length, "x", "failed", "301");
        addRow("compressed body", "200 OK\r\nContent-Encoding: gzip" + length, "x", "delivered");
        addRow("many chunks", chunked, "1\r\nx\r\n", "delivered");
        addRow("one chunk", chunked + "59682f00\r\n", "x", "delivered");
        addRow("status line", "200 ", "x", "retrying", "over the limit");
        addRow("one header", "200 OK\r\nA: ", "x", "retrying", "over the limit");
        addRow("many headers", "200 OK\r\n", "A: b\r\n", "retrying", "over the limit");
        addRow("folded header", "200 OK\r\nA: b\r\n", ' ' + QString(16'000, 'c') + "\r\n",
               "retrying", "over the limit");
        addRow("interim responses", "", "102 Processing\r\n\r\nHTTP/1.1 ", "retrying",
               "over the limit");
        addRow("trailers", chunked + "0\r\n", "A: b\r\n", "retrying", "over the limit");
        addRow("one trailer", chunked + "0\r\nA: ", "x", "retrying");
        addRow("chunk extension", chunked + "1;", "x", "retrying", "timed out");
        addRow("switched protocol", "101 Switching\r\nUpgrade: x\r\n\r\n", "x", "retrying", "101");
    }

    void endsEndlessResponseAtLimit()
    {
        QFETCH(const QString, start);
        QFETCH(const QString, unit);
        QFETCH(const QString, error);
        DeliveryFixture fixture;
        fixture.add({{"retryBase", "1h"}, {"timeout", error == "timed out" ? "500ms" : "15s"}});
        const int peakBefore = fixture.agentPeak();
        QPointer<QTcpSocket> socket;
        fixture.server.handler = [&](const HttpRequest&, QTcpSocket& current) {
            socket = &current;
            HttpServer::replyEndlessly(current, start.toUtf8(), unit.toUtf8());
        };
        const QJsonValue delivery = fixture.ping();
        QTEST(delivery["state"].toString(), "state");
        VERIFY_CONTAINS(delivery["last_error"].toString(), error);
        QCOMPARE_LE(delivery["history"][0]["response"]["body"].toString().size(), 16 * 1024);
        QCOMPARE_LT(fixture.agentPeak() - peakBefore, 32);
        // A closed socket shows that the agent has stopped reading.
        WAIT_UNTIL(!socket);
    }

    void usesHttp2AndReplacesConnectionAfterTimeout()
    {
        DeliveryFixture fixture;
        const auto server = startNodeServer(fixture, R"(
            let firstSession;
            const server = http2.createSecureServer(tlsOptions).on('stream', stream => {
                firstSession ??= stream.session;
                stream.on('error', () => {}).resume();
                if (stream.session === firstSession) return;
                stream.additionalHeaders({':status': 103});
                stream.respond({':status': 202});
                stream.end('h2');
            }))",
                                            "1s");
        QCOMPARE(fixture.ping()["history"][0]["failure"], "timeout");
        WAIT_UNTIL(fixture.ping()["history"][0]["response"]["body"] == "h2");
    }

    void handlesHttp2StreamReset_data()
    {
        QTest::addColumn<QString>("state");
        QTest::newRow("NGHTTP2_HTTP_1_1_REQUIRED") << "delivered";
        QTest::newRow("NGHTTP2_REFUSED_STREAM") << "retrying";
        QTest::newRow("NGHTTP2_INTERNAL_ERROR") << "retrying";
    }

    void handlesHttp2StreamReset()
    {
        DeliveryFixture fixture;
        const auto server = startNodeServer(fixture, QString(R"(
            const server = http2.createSecureServer({...tlsOptions, allowHTTP1: true}, (request, response) => {
                if (!request.stream) return response.end();
                request.stream.on('error', () => {}).close(http2.constants.%1);
            }))")
                                                         .arg(QTest::currentDataTag()));
        fixture.push();
        WAIT_UNTIL(fixture.latest()["state"] != "queued" && fixture.latest()["state"] != "sending");
        QTEST(fixture.states(), "state");
        // An immediate retry would have begun before this round trip.
        fixture.githook({"status"});
        QCOMPARE(fixture.latest()["attempts"], 1);
    }

    void classifiesBodyThatEndsEarly_data()
    {
        QTest::addColumn<QString>("response");
        QTest::addColumn<QString>("state");
        QTest::newRow("no length") << "HTTP/1.0 200 OK\r\n\r\n" << "delivered";
        QTest::newRow("length") << "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n" << "retrying";
        QTest::newRow("chunked") << "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n63\r\n"
                                 << "retrying";
        QTest::newRow("410") << "HTTP/1.1 410 Gone\r\nContent-Length: 99\r\n\r\n" << "retrying";
    }

    void classifiesBodyThatEndsEarly()
    {
        QFETCH(const QString, response);
        DeliveryFixture fixture;
        fixture.add({{"retryBase", "1h"}, {"authorization", "Bearer secret-token"}});
        fixture.server.handler = [&](const HttpRequest& request, QTcpSocket& socket) {
            socket.write(response.toUtf8() + request.header("Authorization").chopped(1));
            socket.flush();
            const linger resetOnClose{1, 0};
            ::setsockopt(int(socket.socketDescriptor()), SOL_SOCKET, SO_LINGER, &resetOnClose,
                         sizeof resetOnClose);
            socket.abort();
        };
        QTEST(fixture.ping()["state"].toString(), "state");
        QCOMPARE(fixture.call("endpoint.show", {{"name", "ci"}})["endpoint"].toObject()["paused"],
                 false);
        QCOMPARE(fixture.filesHolding("secret-toke").size(), 1);
    }

    void acceptsBodyThatEndsWithoutTlsCloseNotify()
    {
        DeliveryFixture fixture;
        const auto server = startNodeServer(fixture, R"(
            const server = net.createServer(socket => {
                const transport = new stream.Duplex({read() {}, write: (bytes, _, done) => socket.write(bytes, done)});
                socket.on('data', bytes => transport.push(bytes));
                const secure = new tls.TLSSocket(transport, {isServer: true, ...tlsOptions});
                secure.once('data', () => secure.write('HTTP/1.0 200 OK\r\n\r\nok', () => socket.end()));
            }))");
        const QJsonValue delivery = fixture.ping();
        QCOMPARE(delivery["last_error"], QJsonValue());
        QCOMPARE(delivery["history"][0]["response"]["body"], "ok");
    }

    void classifiesAlertAfterHandshakeAsTlsFailure()
    {
        DeliveryFixture fixture;
        const auto server =
            startNodeServer(fixture, "const server = https.createServer({...tlsOptions, "
                                     "requestCert: true, minVersion: 'TLSv1.3'})");
        const QJsonValue attempt = fixture.ping()["history"][0];
        QCOMPARE(attempt["failure"], "tls");
        QCOMPARE(attempt["outcome"], "unreachable");
    }

    void keepsSocketsFromSecretCommands()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.stall();
        fixture.push();
        WAIT_UNTIL(fixture.server.requests.size() == 1);
        // Counts the command's descriptors that are in the kernel's table of TCP sockets.
        fixture.addEndpoint(
            "other", fixture.server.url(),
            {{"secret", "command:ls -l /proc/self/fd | tr -cs 0-9 '\\n' >~/inodes; "
                        "awk '$10 > 999 {print $10}' /proc/net/tcp | grep -cxFf ~/inodes; true"}});
        QCOMPARE(fixture.githook({"secret", "show", "other"}), "0");
        fixture.release();
    }
};

REGISTER_TEST_SUITE(TransportTest)
#include "transport_test.moc"

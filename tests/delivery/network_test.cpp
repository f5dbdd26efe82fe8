#include "base/files.h"
#include "delivery/certificates.h"
#include "delivery/fixture.h"

#include <QTcpServer>
#include <QTcpSocket>

#include <csignal>

using namespace githook;
using namespace githook::test;

namespace
{

/// Tinyproxy or MicroSocks on loopback, for the user "me" with the password "hunter2".
class Proxy
{
public:
    Proxy(DeliveryFixture& fixture, const QString& scheme)
        : m_scheme(scheme), m_port(HttpServer().port())
    {
        const QByteArray port = QByteArray::number(m_port);
        writeBytes(fixture.path("proxy.conf"),
                   "Listen 127.0.0.1\nBasicAuth me hunter2\nLogLevel Connect\nPort " + port + '\n');
        const QString command =
            scheme == "http" ? "tinyproxy -d -c ../proxy.conf"
                             : QString("microsocks -i 127.0.0.1 -u me -P hunter2 -p " + port);
        m_process = fixture.start({"sh", "-c", "exec " + command + " 2>&1"});
        waitOrThrow([this] {
            QTcpSocket probe;
            probe.connectToHost("127.0.0.1", m_port);
            return probe.waitForConnected();
        });
    }

    ~Proxy()
    {
        m_process->kill();
        m_process->waitForFinished();
    }

    QString url(const QString& password = "hunter2") const
    {
        return m_scheme + "://me:" + password + "@127.0.0.1:" + QString::number(m_port);
    }

    bool hasCarriedTo(const HttpServer& server)
    {
        m_log += m_process->readAll();
        return m_log.contains("127.0.0.1:" + QByteArray::number(server.port()));
    }

private:
    QString m_scheme;
    quint16 m_port;
    std::unique_ptr<QProcess> m_process;
    QByteArray m_log;
};

} // namespace

class NetworkTest : public QObject
{
    Q_OBJECT

private slots:
    void aPrivateCaWaitsForItsFileAndSaysWhy()
    {
        DeliveryFixture fixture;
        issueCertificate(fixture, "server");
        const HttpServer secure(createServerTls(fixture));
        fixture.addEndpoint("ci", secure.url(), {{"retryBase", "1h"}});
        fixture.push();
        WAIT_UNTIL(fixture.states() == "retrying");
        VERIFY_CONTAINS(fixture.latest()["last_error"].toString(), "certificate");
        VERIFY_CONTAINS(fixture.show(fixture.latest())["advice"].toString(), "--ca-file");
        QCOMPARE(secure.requests.size(), 0);
        fixture.githook({"endpoint", "set", "ci", "--ca-file", fixture.path("home/ca.pem")});
        fixture.githook({"wait", "--timeout", "25"});
        QCOMPARE(secure.requests.size(), 1);
    }

    void aBadCertificateGetsNoRequest_data()
    {
        QTest::addColumn<QString>("address");
        QTest::addColumn<int>("days");
        QTest::newRow("host name") << "127.0.0.2" << 2;
        QTest::newRow("expired") << "127.0.0.1" << -1;
    }

    void aBadCertificateGetsNoRequest()
    {
        QFETCH(QString, address);
        QFETCH(int, days);
        DeliveryFixture fixture;
        issueCertificate(fixture, "server", address, days);
        const HttpServer secure(createServerTls(fixture));
        fixture.addEndpoint("ci", secure.url(), {{"caFile", "~/ca.pem"}, {"retryBase", "1h"}});
        const QJsonValue delivery = fixture.ping();
        QCOMPARE(delivery["history"][0]["outcome"], "unreachable");
        VERIFY_CONTAINS(delivery["last_error"].toString(), QTest::currentDataTag());
        QCOMPARE(secure.requests.size(), 0);
    }

    void aReceiverThatWantsAClientCertificateGetsIt()
    {
        DeliveryFixture fixture;
        issueCertificate(fixture, "server");
        issueCertificate(fixture, "client");
        const HttpServer secure(createServerTls(fixture, QSslSocket::VerifyPeer));
        fixture.addEndpoint("ci", secure.url(), {{"caFile", "~/ca.pem"}, {"retryBase", "1h"}});
        const QJsonValue refused = fixture.ping();
        QCOMPARE(refused["state"], "retrying");
        VERIFY_CONTAINS(refused["advice"].toString(), "client certificate");
        QCOMPARE(secure.requests.size(), 0);
        fixture.set({{"clientCert", "~/client.pem"}, {"clientKey", "~/client.pem"}});
        WAIT_UNTIL(fixture.githook({"status"}).contains("contains no unencrypted PEM private key"));
        fixture.set({{"clientKey", "~/client.key"}});
        WAIT_UNTIL(fixture.states() == "delivered");
    }

    void goesThroughAProxyAndThenDirectByNoProxy_data()
    {
        QTest::addColumn<QString>("kind");
        QTest::addColumn<bool>("isTls");
        QTest::addColumn<QString>("variable");
        QTest::newRow("https_proxy") << "http" << true << "https_proxy";
        QTest::newRow("http_proxy") << "http" << false << "http_proxy";
        QTest::newRow("the endpoint's") << "http" << true << "";
        QTest::newRow("SOCKS") << "socks5" << true << "";
    }

    void goesThroughAProxyAndThenDirectByNoProxy()
    {
        QFETCH(QString, kind);
        QFETCH(bool, isTls);
        QFETCH(QString, variable);
        DeliveryFixture fixture;
        issueCertificate(fixture, "server");
        const HttpServer secure(createServerTls(fixture));
        const HttpServer& receiver = isTls ? secure : fixture.server;
        {
            Proxy proxy(fixture, kind);
            QJsonObject settings{{"caFile", "~/ca.pem"}, {"retryBase", "1h"}};
            if (variable.isEmpty())
                settings["proxy"] = proxy.url();
            else
                fixture.environment.insert(variable, proxy.url());
            fixture.addEndpoint("ci", receiver.url(), settings);
            QCOMPARE(fixture.ping()["last_error"], QJsonValue());
            WAIT_UNTIL(proxy.hasCarriedTo(receiver));
            QCOMPARE(receiver.requests.at(0).header("Proxy-Authorization"), "");
            fixture.endAgent(SIGTERM);
        }
        const QJsonValue stranded = fixture.ping();
        QCOMPARE(stranded["state"], "retrying");
        VERIFY_CONTAINS(stranded["advice"].toString(), "proxy");
        fixture.endAgent(SIGTERM);
        fixture.environment.insert("no_proxy", "example.test, 127.0.0.1");
        fixture.githook({"wait"});
        QCOMPARE(receiver.requests.size(), 2);
        QCOMPARE(receiver.requests.at(1).header("Proxy-Authorization"), "");
        QCOMPARE(fixture.filesHolding(QByteArray("me:hunter2").toBase64()), QStringList());
        for (const QString& file : fixture.filesHolding("hunter2"))
            VERIFY_CONTAINS(file, "/secrets/ci/");
    }

    void aProxyThatRefusesThePasswordFailsNothing()
    {
        DeliveryFixture fixture;
        issueCertificate(fixture, "server");
        const HttpServer secure(createServerTls(fixture));
        const Proxy proxy(fixture, "http");
        fixture.addEndpoint(
            "ci", secure.url(),
            {{"caFile", "~/ca.pem"}, {"proxy", proxy.url("wrong")}, {"retryBase", "1h"}});
        const QJsonValue refused = fixture.ping();
        QCOMPARE(refused["history"][0]["outcome"], "unreachable");
        VERIFY_CONTAINS(refused["advice"].toString(), "proxy");
        fixture.set({{"proxy", proxy.url()}});
        WAIT_UNTIL(fixture.states() == "delivered");
    }

    void answersProxysDigestChallenge()
    {
        DeliveryFixture fixture;
        HttpServer proxy;
        proxy.handler = [](const HttpRequest& request, QTcpSocket& socket) {
            if (request.header("Proxy-Authorization").startsWith("Digest username=\"me\""))
                return HttpServer::reply(socket, 202, {}, "accepted");
            HttpServer::reply(socket, 407,
                              {{"Proxy-Authenticate", R"(Digest realm="r", nonce="n")"}},
                              "challenge");
        };
        fixture.add({{"proxy", proxy.url("").replace("//", "//me:p ss@")}, {"retryBase", "1h"}});
        const QJsonValue response = fixture.ping()["history"][0]["response"];
        QCOMPARE(response["status"], 202);
        QCOMPARE(response["body"], "accepted");
        QCOMPARE(proxy.requests.size(), 2);
        QCOMPARE(proxy.requests[1].body, proxy.requests[0].body);
    }

    void appliesNoProxy_data()
    {
        QTest::addColumn<QString>("host");
        QTest::addColumn<QString>("expectedState");
        // libcurl resolves every name below "localhost" to loopback by itself.
        QTest::newRow("a.test,.B.localhost") << "a.b.localhost" << "delivered";
        QTest::newRow("*.b.localhost") << "a.b.localhost" << "delivered";
        QTest::newRow("b.localhost") << "ab.localhost" << "retrying";
        QTest::newRow("localhost:PORT") << "localhost" << "delivered";
        QTest::newRow("localhost:1") << "localhost" << "retrying";
        QTest::newRow("127.0.0.0/8") << "127.0.0.1" << "delivered";
        QTest::newRow("127.0.0.2") << "127.0.0.1" << "retrying";
        QTest::newRow("a.test *") << "127.0.0.1" << "delivered";
    }

    void appliesNoProxy()
    {
        QFETCH(const QString, host);
        DeliveryFixture fixture;
        HttpServer proxy;
        proxy.status = 503;
        fixture.environment.insert("no_proxy",
                                   QString(QTest::currentDataTag())
                                       .replace("PORT", QString::number(fixture.server.port())));
        fixture.addEndpoint("ci", fixture.server.url().replace("127.0.0.1", host),
                            {{"proxy", proxy.url("")}, {"allowHttp", "true"}, {"retryBase", "1h"}});
        QTEST(fixture.ping()["state"].toString(), "expectedState");
    }

    void bypassesGnomesSocksProxyForLoopback()
    {
        DeliveryFixture fixture;
        const HttpServer proxy;
        fixture.environment.insert("all_proxy", proxy.url("/").replace("http", "socks"));
        fixture.add();
        QCOMPARE(fixture.ping()["state"], "delivered");
    }

    void trustsCaFromEnvironment_data()
    {
        QTest::addColumn<QString>("path");
        QTest::newRow("SSL_CERT_FILE") << "home/ca.pem";
        QTest::newRow("CURL_CA_BUNDLE") << "home/ca.pem";
        QTest::newRow("SSL_CERT_DIR") << "home/certs";
    }

    void trustsCaFromEnvironment()
    {
        QFETCH(const QString, path);
        DeliveryFixture fixture;
        issueCertificate(fixture, "server");
        fixture.sh("cd; mkdir certs; cp ca.pem certs; openssl rehash certs; openssl req -x509 -key "
                   "server.key -out other.pem -subj /CN=other");
        fixture.environment.insert(QTest::currentDataTag(), fixture.path(path));
        const HttpServer secure(createServerTls(fixture));
        fixture.addEndpoint("ci", secure.url(), {{"retryBase", "1h"}});
        QCOMPARE(fixture.ping()["last_error"], QJsonValue());
        fixture.set({{"caFile", "~/other.pem"}});
        QCOMPARE(fixture.ping()["history"][0]["failure"], "tls");
    }

    void choosesHintByFailureKind_data()
    {
        QTest::addColumn<QString>("url");
        QTest::addColumn<QString>("hint");
        QTest::newRow("dns") << "https://ssl-proxy-certificate.invalid" << "DNS lookup";
        QTest::newRow("connect") << "http://127.0.0.1:CLOSED" << "receiver is running";
        QTest::newRow("tls") << "https://127.0.0.1:OPEN" << "--ca-file";
        QTest::newRow("protocol") << "http://127.0.0.1:OPEN" << "not valid HTTP";
    }

    void choosesHintByFailureKind()
    {
        QFETCH(QString, url);
        QFETCH(const QString, hint);
        DeliveryFixture fixture;
        // glibc then fails without sending a query.
        fixture.environment.insert("RES_OPTIONS", "attempts:0");
        QTcpServer server;
        QVERIFY(server.listen(QHostAddress::LocalHost));
        connect(&server, &QTcpServer::newConnection,
                [&] { server.nextPendingConnection()->write("SSH-2.0-OpenSSH\r\n"); });
        fixture.server.goDown();
        url.replace("OPEN", QString::number(server.serverPort()))
            .replace("CLOSED", QString::number(fixture.server.port()));
        fixture.addEndpoint("ci", url, {{"retryBase", "1h"}});
        const QJsonValue delivery = fixture.ping();
        QCOMPARE(delivery["history"][0]["failure"], QTest::currentDataTag());
        VERIFY_CONTAINS(delivery["advice"].toString(), hint);
        VERIFY_CONTAINS(fixture.run({"githook", "doctor"}).out, hint);
    }

    void endsHungNameResolutionAtTimeout()
    {
        DeliveryFixture fixture;
        // glibc reads this file for a name without a dot, and blocks on a FIFO.
        fixture.sh("mkfifo ../aliases");
        fixture.environment.insert("HOSTALIASES", fixture.path("aliases"));
        fixture.environment.insert("RES_OPTIONS", "attempts:0");
        fixture.addEndpoint("ci", "https://hung-host", {{"timeout", "300ms"}, {"retryBase", "1h"}});
        const ProcessResult ping = fixture.run({"githook", "ping", "ci"});
        VERIFY_CONTAINS(ping.out, "timed out resolving");
        fixture.githook({"stop"});
    }

    void aNetworkThatComesUpIsProbedAtOnce()
    {
        DeliveryFixture fixture;
        if (fixture.run({"unshare", "-rn", "true"}).status != 0)
            QSKIP("this user may not make a network namespace");
        const auto agent =
            fixture.start({"unshare", "-rn", "sh", "-c",
                           "githook start; read go; PATH=$PATH:/sbin ip link set lo up"});
        WAIT_UNTIL(agent->canReadLine());
        fixture.add({{"retryBase", "1h"}});
        QCOMPARE(fixture.ping()["attempts"], 1);
        agent->write("\n");
        // Left alone, the next probe would come after 30 s or more.
        QVERIFY(waitUntil([&] { return fixture.latest()["attempts"].toInt() > 1; },
                          std::chrono::seconds(25)));
        QVERIFY(agent->state() == QProcess::NotRunning || agent->waitForFinished());
    }
};

REGISTER_TEST_SUITE(NetworkTest)
#include "network_test.moc"

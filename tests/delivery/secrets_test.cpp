#include "base/files.h"
#include "base/reference.h"
#include "delivery/fixture.h"
#include "os/platform.h"
#include "signing/schemes.h"

#include <QMessageAuthenticationCode>

#include <csignal>

using namespace githook;
using namespace githook::test;

namespace
{

bool isSigned(const HttpRequest& request, const char* scheme, const QString& secret)
{
    return verify(schemeNamed(scheme), secret.toUtf8(), request.headers, request.body);
}

} // namespace

class SecretsTest : public QObject
{
    Q_OBJECT

private slots:
    void eachSchemeSignsTheBytesThatArrive()
    {
        DeliveryFixture fixture;
        for (const Scheme& scheme : schemes()) {
            const QByteArray secret = fixture.addEndpoint(scheme.name, fixture.server.url(),
                                                          {{"signature", scheme.name}});
            fixture.githook({"ping", scheme.name});
            const HttpRequest& request = fixture.server.requests.last();
            const bool isAsymmetric = scheme.key == Scheme::Key::Ed25519;
            QVERIFY2(isSigned(request, scheme.name, isAsymmetric ? publicKeyOf(secret) : secret),
                     scheme.name);
            for (const Scheme& other : schemes())
                QCOMPARE(isSignedWith(other, request.headers), &other == &scheme);
        }
    }

    void aFinalLineEndIsNoPartOfTheKey_data()
    {
        QTest::addColumn<QString>("reference");
        QTest::addColumn<QByteArray>("bytes");
        QTest::newRow("file, LF") << "file:~/key" << QByteArray("abc\n");
        QTest::newRow("file, CRLF") << "file:~/key" << QByteArray("abc\r\n");
        QTest::newRow("file, none") << "file:~/key" << QByteArray("abc");
        QTest::newRow("environment") << "env:KEY" << QByteArray("abc\n");
        QTest::newRow("command") << "command:cat ~/key" << QByteArray("abc\n");
    }

    void aFinalLineEndIsNoPartOfTheKey()
    {
        QFETCH(QString, reference);
        QFETCH(QByteArray, bytes);
        DeliveryFixture fixture;
        writeBytes(fixture.path("home/key"), bytes);
        fixture.environment.insert("KEY", bytes);
        fixture.add({{"secret", reference}, {"signature", "github"}});
        fixture.githook({"ping", "ci"});
        const HttpRequest& request = fixture.server.requests.at(0);
        QCOMPARE(request.header("X-Hub-Signature-256"),
                 "sha256=" + QMessageAuthenticationCode::hash(request.body, "abc",
                                                              QCryptographicHash::Sha256)
                                 .toHex());
    }

    void aRotationOverlapsUntilItIsFinished()
    {
        DeliveryFixture fixture;
        const QString old = fixture.add();
        fixture.githook({"ping", "ci"});
        const QString next = fixture.call("secret.rotate", {{"name", "ci"}})["secret"].toString();
        fixture.endAgent(SIGKILL);
        fixture.githook({"ping", "ci"});
        const HttpRequest during = fixture.server.requests.last();
        QVERIFY(isSigned(during, "standard", old) && isSigned(during, "standard", next));
        QVERIFY(isSigned(during, "githook", old));
        VERIFY_CONTAINS(fixture.githook({"status"}), "rotat");
        fixture.githook({"secret", "rotate", "ci", "--finish"});
        fixture.githook({"ping", "ci"});
        const HttpRequest after = fixture.server.requests.last();
        QVERIFY(!isSigned(after, "standard", old) && isSigned(after, "standard", next));
        QVERIFY(isSigned(after, "githook", next));
        QCOMPARE(fixture.githook({"secret", "show", "ci"}), next);
        QCOMPARE(fixture.filesHolding(old.toUtf8()), QStringList());
    }

    void aSecretKeptElsewhereRotatesByBeingGivenTwice()
    {
        DeliveryFixture fixture;
        fixture.add({{"secret", QJsonArray{"command:echo old", "command:echo new"}}});
        fixture.githook({"ping", "ci"});
        const HttpRequest& request = fixture.server.requests.at(0);
        QVERIFY(isSigned(request, "standard", "old") && isSigned(request, "standard", "new"));
        QVERIFY(isSigned(request, "githook", "old"));
    }

    void deliveriesWaitForAMissingSecretAndSayWhy()
    {
        DeliveryFixture fixture;
        fixture.add({{"secret", "file:~/key"}});
        fixture.push();
        WAIT_UNTIL(fixture.latest()["waiting_for"].toString().contains("home/key"));
        VERIFY_CONTAINS(fixture.githook({"status"}), "home/key");
        QCOMPARE(fixture.server.requests.size(), 0);
        writeBytes(fixture.path("home/key"), "found\n");
        fixture.githook({"wait"});
        QVERIFY(isSigned(fixture.server.requests.at(0), "githook", "found"));
        QCOMPARE(fixture.latest()["attempts"], 1);
    }

    void aCorrectedSecretAppliesToWhatIsWaiting()
    {
        DeliveryFixture fixture;
        writeBytes(fixture.path("home/key"), "wrong");
        fixture.add({{"secret", "file:~/key"}, {"retryMax", "50ms"}});
        fixture.server.handler = [](const HttpRequest& request, QTcpSocket& socket) {
            HttpServer::reply(socket, isSigned(request, "githook", "right") ? 202 : 500);
        };
        fixture.push();
        WAIT_UNTIL(!fixture.server.requests.isEmpty());
        writeBytes(fixture.path("home/key"), "right");
        WAIT_UNTIL(fixture.states() == "delivered");
    }

    void aCommandRunsOnceAndAgainForARedelivery()
    {
        DeliveryFixture fixture;
        fixture.add({{"secret", "command:echo run >>~/runs; wc -l <~/runs"}});
        fixture.server.script = {503, 503, 503};
        fixture.pushBranches(8);
        fixture.push();
        fixture.githook({"wait"});
        QCOMPARE(readBytes(fixture.path("home/runs")), "run\n");
        fixture.githook({"redeliver", fixture.latest()["id"].toString()});
        fixture.githook({"wait"});
        QVERIFY(isSigned(fixture.server.requests.last(), "githook", "2"));
    }

    void aFailingCommandSaysWhyWithoutItsOutput()
    {
        DeliveryFixture fixture;
        writeBytes(fixture.path("home/key"), "hunter2");
        fixture.add({{"secret", "command:cat ~/key; cat ~/key >&2; exit 3"}});
        const ProcessResult ping = fixture.run({"githook", "ping", "ci"});
        VERIFY_CONTAINS(ping.out + ping.err, "exited with status 3");
        QVERIFY(!(ping.out + ping.err).contains("hunter2"));
        QCOMPARE(fixture.filesHolding("hunter2"), QStringList());
        QCOMPARE(fixture.server.requests.size(), 0);
    }

    void aHangingCommandBlocksNothingElseAndEndsWithTheAgent()
    {
        DeliveryFixture fixture;
        fixture.add({{"secret", "command:echo $$ >~/pid.new; mv ~/pid.new ~/pid; exec sleep 100"}});
        fixture.push();
        WAIT_UNTIL(QFile::exists(fixture.path("home/pid")));
        const int command = readBytes(fixture.path("home/pid")).toInt();
        VERIFY_CONTAINS(fixture.latest()["waiting_for"].toString(), "a secret's command");
        fixture.addEndpoint("other", fixture.server.url());
        fixture.githook({"ping", "other"});
        fixture.set({{"secret", "plain"}});
        fixture.githook({"wait"});
        QVERIFY(os::processInfo(command));
        fixture.githook({"stop"});
        QVERIFY(!os::processInfo(command));
    }

    void aCommandIsEndedAtItsLimits()
    {
        VERIFY_CONTAINS(errorOf([] { readReference("command:sleep 100", 50); }), "did not finish");
        VERIFY_CONTAINS(
            errorOf([] { readReference("command:head -c 70000 /dev/zero; sleep 100"); }), "64 KiB");
        VERIFY_CONTAINS(errorOf([] { readReference("command:true"); }), "empty");
    }

    void noSecretShowsEvenWhenTheReceiverEchoesIt_data()
    {
        QTest::addColumn<int>("status");
        QTest::newRow("refused") << 400;
        QTest::newRow("redirected") << 302;
    }

    void noSecretShowsEvenWhenTheReceiverEchoesIt()
    {
        QFETCH(int, status);
        DeliveryFixture fixture;
        fixture.environment.insert("KEY", "hunter2-environment");
        const QString url = fixture.server.url("/hunter2-in-the-path?key=hunter2q")
                                .replace("//", "//me:hunter2-url@");
        fixture.addEndpoint("ci", url,
                            {{"secret", QJsonArray{"hunter2-signing", "env:KEY"}},
                             {"header", "X-Key: Token hunter2-header"}});
        fixture.server.handler = [status](const HttpRequest& request, QTcpSocket& socket) {
            const QByteArray echo = request.target + ' ' + request.header("X-Key") + ' ' +
                                    request.header("Authorization") +
                                    " hunter2-signing hunter2-environment hunter2q hunter2-url";
            HttpServer::reply(socket, status, {{"Location", echo}, {"Set-Cookie", "s=hunter2"}},
                              echo);
        };
        fixture.push();
        WAIT_UNTIL(fixture.states() == "failed");
        const QByteArray basic = QByteArray("me:hunter2-url").toBase64();
        QCOMPARE(fixture.server.requests[0].header("Authorization"), "Basic " + basic);
        fixture.environment.insert("ID", fixture.latest()["id"].toString());
        const QString screen = fixture.sh(
            "exec 2>&1; for c in \"show $ID\" log status 'endpoint list' 'endpoint show ci' "
            "'preview ci' 'ping ci' doctor; do for json in '' --json; do "
            "githook $c $json || [ $? = 1 ]; done; done; "
            "githook metrics; tr '\\0' ' ' </proc/" +
            QString::number(fixture.agentPid()) + "/cmdline");
        VERIFY_CONTAINS(screen, "X-Key");
        QVERIFY2(!screen.contains("hunter2") && !screen.contains(basic), qPrintable(screen));
        for (const QString& file : fixture.filesHolding("hunter2") + fixture.filesHolding(basic))
            VERIFY_CONTAINS(file, "/secrets/ci/");
    }
};

REGISTER_TEST_SUITE(SecretsTest)
#include "secrets_test.moc"

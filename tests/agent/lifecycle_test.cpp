#include "base/json.h"
#include "delivery/fixture.h"
#include "os/installation.h"
#include "os/launch.h"
#include "rpc/frames.h"

#include <QLocalSocket>

#include <csignal>

using namespace githook;
using namespace githook::test;

namespace
{

/// A client that writes whatever it likes.
struct RawClient : QLocalSocket {
    RawClient()
    {
        connectToServer(QString::fromStdString(os::socketPath()));
        waitForConnected();
    }

    QJsonObject next()
    {
        std::optional<QByteArray> body;
        waitOrThrow([this, &body] {
            reader.append(readAll());
            return (body = reader.next()).has_value();
        });
        return parseObject(body.value());
    }

    rpc::FrameReader reader{qsizetype(1) << 30};
};

QByteArray framed(const QByteArray& body)
{
    return "Content-Length: " + QByteArray::number(body.size()) + "\r\n\r\n" + body;
}

const QByteArray hello = framed(R"({"id":7,"method":"hello"})");

} // namespace

class LifecycleTest : public QObject
{
    Q_OBJECT

private slots:
    void aWaitingDeliveryOutlivesSigkillWithItsEventId()
    {
        DeliveryFixture fixture;
        fixture.add({{"retryBase", "1h"}});
        fixture.server.goDown();
        const QString commit = fixture.push();
        WAIT_UNTIL(fixture.states() == "retrying");
        const QJsonValue id = fixture.latest().value("event_id");
        fixture.endAgent(SIGKILL);
        fixture.server.comeBack();
        fixture.githook({"wait"});
        QCOMPARE(fixture.arrived(), QStringList{commit});
        QCOMPARE(fixture.server.events().at(0)["event_id"], id);
    }

    void anAttemptThatIsCutShortIsMadeAgain_data()
    {
        QTest::addColumn<int>("signal");
        QTest::newRow("SIGKILL") << SIGKILL;
        QTest::newRow("SIGTERM") << SIGTERM;
    }

    void anAttemptThatIsCutShortIsMadeAgain()
    {
        QFETCH(int, signal);
        DeliveryFixture fixture;
        fixture.add({{"timeout", "1h"}});
        fixture.stall();
        fixture.push();
        WAIT_UNTIL(fixture.server.requests.size() == 1);
        fixture.endAgent(signal);
        QVERIFY(!os::agentIsRunning());
        fixture.release();
        fixture.githook({"wait"});
        QList<QJsonObject> events = fixture.server.events();
        QCOMPARE(events.size(), 2);
        QCOMPARE(events[0].take("delivery_attempt"), 1);
        QCOMPARE(events[1].take("delivery_attempt"), 2);
        QCOMPARE(events[0], events[1]);
    }

    void sigtermRecordsTheReplyUnderWayAndLeavesNoSocket()
    {
        DeliveryFixture fixture;
        const auto agent = fixture.start({"githook", "agent"});
        WAIT_UNTIL(QFile::exists(QString::fromStdString(os::socketPath())));
        fixture.add();
        fixture.server.handler = [&](const HttpRequest&, QTcpSocket& socket) {
            agent->terminate();
            HttpServer::reply(socket, 202);
        };
        fixture.sh("GITHOOK_AUTOSTART=0 git push -q origin HEAD:refs/heads/new");
        WAIT_UNTIL(agent->state() == QProcess::NotRunning);
        QCOMPARE(agent->exitStatus(), QProcess::NormalExit);
        QCOMPARE(agent->exitCode(), 0);
        QVERIFY(!QFile::exists(QString::fromStdString(os::socketPath())));
        QCOMPARE(fixture.states(), "delivered");
        QCOMPARE(fixture.server.requests.size(), 1);
    }

    void agentsThatStartAtOnceLeaveOne()
    {
        DeliveryFixture fixture;
        std::vector<std::unique_ptr<QProcess>> agents(6);
        for (auto& agent : agents)
            agent = fixture.start({"githook", "agent"});
        WAIT_UNTIL(std::ranges::count(agents, QProcess::Running, &QProcess::state) == 1);
        for (const auto& agent : agents) {
            if (agent->state() == QProcess::Running)
                QCOMPARE(agent->processId(), fixture.agentPid());
            else
                VERIFY_CONTAINS(agent->readAllStandardError(), "running already");
        }
        fixture.endAgent(SIGTERM);
    }

    void clientsThatStartAtOnceShareOneAgent()
    {
        DeliveryFixture fixture;
        QStringList answers =
            fixture.sh("for i in 1 2 3 4 5 6; do githook start & done; wait").split('\n');
        QCOMPARE(answers.size(), 6);
        QCOMPARE(answers.removeDuplicates(), 5);
    }

    void aStartedAgentKeepsNothingOfItsStarter()
    {
        DeliveryFixture fixture;
        VERIFY_CONTAINS(fixture.run({"env", "GITHOOK_AUTOSTART=0", "githook", "status"}).err,
                        "GITHOOK_AUTOSTART=0");
        QVERIFY(!os::agentIsRunning());
        const QString terminalField = "cut -d' ' -f7 ";
        const ProcessResult starter = fixture.runOnTerminal(
            "GIT_DIR=.git githook start >/dev/null && " + terminalField + "/proc/self/stat && " +
            terminalField + "/proc/$(cat ../state/githook/agent.lock)/stat");
        QCOMPARE_GT(starter.out.section('\n', 0, 0).toInt(), 0);
        QCOMPARE(starter.out.section('\n', 1, 1), "0");
        const QString process = "/proc/" + QString::number(fixture.agentPid());
        QCOMPARE(fixture.sh("readlink " + process + "/cwd"), "/");
        QVERIFY(!fixture.sh("tr '\\0' ' ' <" + process + "/environ").contains("GIT_"));
    }

    void theStateIsForItsOwnerOnly()
    {
        DeliveryFixture fixture;
        fixture.sh("umask 0; mkdir -p ../state/githook; githook start");
        fixture.add();
        fixture.push();
        QCOMPARE(fixture.sh("find ../state/githook -ignore_readdir_race -perm /077"), "");
    }

    void anAgentWhoseStateIsDeletedMakesWayForANewInstallation()
    {
        DeliveryFixture fixture;
        fixture.add({{"secret", "command:echo kept elsewhere"}});
        fixture.push();
        fixture.githook({"wait"});
        WAIT_UNTIL(fixture.pushesAreSettled());
        const QString first = QString::number(fixture.agentPid());
        fixture.sh("mv ../state/githook ../old; rm -r ../old");
        WAIT_UNTIL(fixture.run({"grep", "-q", "agent", "/proc/" + first + "/cmdline"}).status != 0);
        fixture.githook({"enable"});
        const QString commit = fixture.push();
        fixture.githook({"wait"});
        QCOMPARE(fixture.arrived().mid(1), QStringList{commit});
        QVERIFY(fixture.server.requests[0].header("X-Webhook-Source") !=
                fixture.server.requests[1].header("X-Webhook-Source"));
    }

    void aBadRequestGetsAnErrorAndHarmsNoOtherClient_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<int>("code");
        QTest::addColumn<bool>("closes");
        const auto lost = [](const char* name, const QByteArray& bytes) {
            QTest::newRow(name) << bytes << -32600 << true;
        };
        lost("oversized", "Content-Length: 1048577\r\n\r\n");
        lost("negative length", "Content-Length: -1\r\n\r\n");
        lost("overflowing length", "Content-Length: 99999999999999999999\r\n\r\n");
        lost("no header", R"({"id":1,"method":"hello"})");
        lost("endless header", QByteArray(2000, 'x'));
        QTest::newRow("not JSON") << framed("\xff{") << -32700 << false;
        QTest::newRow("deep JSON") << framed(QByteArray(500'000, '[')) << -32700 << false;
        QTest::newRow("no method") << framed(R"({"id":1})") << -32600 << false;
        QTest::newRow("unknown method") << framed(R"({"id":1,"method":"x"})") << -32601 << false;
        QTest::newRow("wrong type")
            << framed(R"({"id":1,"method":"log","params":{"limit":"x"}})") << -32602 << false;
        QTest::newRow("bad page") << framed(R"({"id":1,"method":"log","params":{"before":"x"}})")
                                  << -32602 << false;
    }

    void aBadRequestGetsAnErrorAndHarmsNoOtherClient()
    {
        QFETCH(QByteArray, bytes);
        QFETCH(int, code);
        QFETCH(bool, closes);
        DeliveryFixture fixture;
        const int pid = fixture.agentPid();
        RawClient other;
        other.write(hello.first(25));
        RawClient bad;
        bad.write(bytes);
        QCOMPARE(bad.next().value("error")["code"], code);
        if (closes) {
            WAIT_UNTIL(bad.state() == QLocalSocket::UnconnectedState);
        } else {
            bad.write(hello);
            QCOMPARE(bad.next().value("id"), 7);
        }
        other.write(hello.mid(25));
        QCOMPARE(other.next().value("result")["pid"], pid);
    }

    void aClientThatNeverReadsIsDropped()
    {
        DeliveryFixture fixture;
        const int pid = fixture.agentPid();
        RawClient deaf;
        deaf.setReadBufferSize(1);
        const QByteArray longId = '"' + QByteArray(500'000, 'x') + '"';
        deaf.write(framed(R"({"method":"hello","id":)" + longId + '}').repeated(40));
        WAIT_UNTIL(deaf.state() == QLocalSocket::UnconnectedState);
        QCOMPARE(fixture.agentPid(), pid);
    }

    void aSubscriberHearsOfEachOutcome()
    {
        DeliveryFixture fixture;
        fixture.add();
        RawClient subscriber;
        subscriber.write(framed(R"({"id":1,"method":"subscribe"})"));
        QCOMPARE(subscriber.next().value("result")["counts"]["delivered"], 0);
        const QString commit = fixture.push();
        QJsonValue delivery;
        while (delivery.toObject().value("state") != "delivered")
            delivery = subscriber.next().value("params")["deliveries"][0];
        QCOMPARE(delivery.toObject().value("commit"), commit);
        QCOMPARE(subscriber.next().value("params")["counts"]["delivered"], 1);
    }
};

REGISTER_TEST_SUITE(LifecycleTest)
#include "lifecycle_test.moc"

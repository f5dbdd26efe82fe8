#include "base/files.h"
#include "delivery/fixture.h"

#include <csignal>

using namespace githook;
using namespace githook::test;

class ControlsTest : public QObject
{
    Q_OBJECT

private slots:
    void aPausedEndpointKeepsQueueingAcrossARestart()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.githook({"endpoint", "pause", "ci"});
        const QStringList commits{fixture.push(), fixture.push()};
        fixture.endAgent(SIGTERM);
        fixture.githook({"wait"});
        QCOMPARE(fixture.states(), "queued queued");
        fixture.githook({"endpoint", "resume", "ci"});
        fixture.githook({"wait"});
        QCOMPARE(fixture.arrived(), commits);
    }

    void cancellingLetsThoseBehindGo()
    {
        DeliveryFixture fixture;
        fixture.add({{"retryBase", "1h"}});
        fixture.server.script = {503, 503};
        fixture.push();
        WAIT_UNTIL(fixture.states() == "retrying");
        const QString first = fixture.latest()["id"].toString();
        fixture.push();
        WAIT_UNTIL(fixture.server.script.isEmpty() && fixture.states() == "retrying queued");
        fixture.githook({"cancel", first.right(8).toLower()});
        fixture.githook({"wait"});
        QCOMPARE(fixture.states(), "cancelled delivered");
        VERIFY_CONTAINS(fixture.run({"githook", "cancel", first}).err, "nothing to cancel");
    }

    void cancellingCannotCallBackARequest_data()
    {
        QTest::addColumn<int>("status");
        QTest::newRow("delivered delivered") << 202;
        QTest::newRow("cancelled delivered") << 503;
    }

    void cancellingCannotCallBackARequest()
    {
        QFETCH(int, status);
        DeliveryFixture fixture;
        fixture.add({{"timeout", "1h"}});
        fixture.stall();
        fixture.push();
        WAIT_UNTIL(fixture.server.requests.size() == 1);
        fixture.githook({"cancel", fixture.latest()["id"].toString()});
        fixture.push();
        QCOMPARE(fixture.states(), "cancelled queued");
        fixture.release(status);
        fixture.githook({"wait"});
        QCOMPARE(fixture.states(), QTest::currentDataTag());
    }

    void anOvertakenPushIsSkippedAndNeedsForce()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.server.script = {400};
        const QString a = fixture.push();
        const QString id = fixture.latest()["id"].toString();
        const QString b = fixture.push();
        WAIT_UNTIL(fixture.states() == "failed delivered");
        const ProcessResult bulk = fixture.run({"githook", "redeliver", "--failed"});
        VERIFY_CONTAINS(bulk.out + bulk.err, "a newer push of main supersedes it at ci");
        VERIFY_CONTAINS(fixture.run({"githook", "redeliver", id}).err, "--force");
        VERIFY_CONTAINS(fixture.run({"githook", "redeliver", "--as-new", id}).err, "--force");
        QCOMPARE(fixture.states(), "failed delivered");
        fixture.githook({"redeliver", "--force", id});
        fixture.githook({"wait"});
        QCOMPARE(fixture.arrived(), QStringList({a, b, a}));
    }

    void bulkRedeliveryKeepsIdsAndOrderAndItsFilters()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.server.status = 400;
        const QStringList commits{fixture.push(), fixture.push(), fixture.push()};
        fixture.addEndpoint("other", fixture.server.url());
        QCOMPARE(fixture.run({"githook", "ping", "other"}).status, 1);
        QCOMPARE(fixture.run({"githook", "wait"}).status, 1);
        fixture.server.status = 202;
        QCOMPARE(fixture.call("redeliver", {{"failed", true}, {"since", "2999-01-01"}})["count"],
                 0);
        const HttpRequest first = fixture.server.requests.at(0);
        fixture.server.requests.clear();
        fixture.githook({"redeliver", "--failed", "--force", "--endpoint", "ci", "--since", "1h"});
        fixture.githook({"wait"});
        QCOMPARE(fixture.states(), "delivered delivered delivered failed");
        QCOMPARE(fixture.arrived(), commits);
        QCOMPARE(fixture.server.requests[0].header("X-Webhook-Id"), first.header("X-Webhook-Id"));
    }

    void asNewMakesANewEventThatNamesTheOld()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.push();
        fixture.githook({"wait"});
        fixture.githook({"redeliver", "--as-new", fixture.latest()["event_id"].toString()});
        fixture.githook({"wait"});
        const QList<QJsonObject> events = fixture.server.events();
        QCOMPARE(events.size(), 2);
        QVERIFY(events[1]["event_id"] != events[0]["event_id"]);
        QCOMPARE(events[1]["redelivery_of"], events[0]["event_id"]);
        QCOMPARE_GT(events[1]["sequence"].toInteger(), events[0]["sequence"].toInteger());
        QCOMPARE(events[1]["delivery_attempt"], 1);
        QCOMPARE(events[1]["data"], events[0]["data"]);
    }

    void aUrlCorrectedInTheFileAppliesToWhatIsWaiting()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.server.handler = [](const HttpRequest& request, QTcpSocket& socket) {
            HttpServer::reply(socket, request.target == "/right" ? 202 : 503,
                              {{"Retry-After", "3600"}});
        };
        fixture.push();
        WAIT_UNTIL(fixture.states() == "retrying");
        fixture.git({"config", "-f", fixture.path("config/githook/config"), "endpoint.ci.url",
                     fixture.server.url("/right")});
        WAIT_UNTIL(fixture.server.requests.size() == 2);
        WAIT_UNTIL(fixture.states() == "delivered");
    }

    void whatTheOldUrlAnswersLateDoesNotBindTheNew()
    {
        DeliveryFixture fixture;
        fixture.add({{"timeout", "1h"}});
        fixture.stall();
        fixture.push();
        WAIT_UNTIL(fixture.server.requests.size() == 1);
        HttpServer right;
        fixture.set({{"url", right.url()}});
        fixture.push();
        fixture.release(410);
        WAIT_UNTIL(fixture.states() == "failed delivered");
    }

    void aBrokenEditKeepsDeliveriesGoing()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.git(
            {"config", "-f", fixture.path("config/githook/config"), "endpoint.ci.timeuot", "1s"});
        VERIFY_CONTAINS(fixture.problems(), "did you mean 'timeout'");
        fixture.push();
        WAIT_UNTIL(fixture.states() == "delivered");
    }

    void aFormatWithNoMessageForAWaitingEventFailsIt()
    {
        DeliveryFixture fixture;
        fixture.add({{"header", "X-Team: shop"}, {"event", "git.merge"}});
        fixture.githook({"endpoint", "pause", "ci"});
        fixture.sh(
            "git switch -qc topic; git commit -q --allow-empty -m Topic; git switch -q main; "
            "git merge -q --no-ff --no-edit topic; githook wait");
        QCOMPARE(fixture.states(), "queued");
        const int pid = fixture.agentPid();
        fixture.set({{"format", "github"}});
        fixture.githook({"endpoint", "resume", "ci"});
        WAIT_UNTIL(fixture.states() == "failed");
        VERIFY_CONTAINS(fixture.show(fixture.latest())["last_error"].toString(), "has no message");
        VERIFY_CONTAINS(fixture.show(fixture.latest())["advice"].toString(), "`format`");
        QCOMPARE(fixture.agentPid(), pid);
    }

    void removingAnEndpointSaysWhatItWouldDrop()
    {
        DeliveryFixture fixture;
        fixture.add({{"retryBase", "1h"}});
        fixture.server.script = {400, 503};
        fixture.push();
        fixture.push();
        WAIT_UNTIL(fixture.states() == "failed retrying");
        VERIFY_CONTAINS(fixture.run({"githook", "endpoint", "remove", "ci"}).err,
                        "1 waiting and 1 failed");
        QCOMPARE(fixture.states(), "failed retrying");
        fixture.githook({"endpoint", "remove", "ci", "--force"});
        QCOMPARE(fixture.states(), "cancelled cancelled");
    }

    void deliveriesWaitForAnEndpointThatLeftTheFile()
    {
        DeliveryFixture fixture;
        fixture.add({{"retryMax", "50ms"}});
        fixture.server.status = 503;
        fixture.push();
        const QString file = fixture.path("config/githook/config");
        const QByteArray settings = readBytes(file);
        writeBytes(file, "");
        VERIFY_CONTAINS(fixture.problems(), "deliveries wait for the endpoint 'ci'");
        fixture.githook({"wait"});
        fixture.server.status = 202;
        writeBytes(file, settings);
        WAIT_UNTIL(fixture.states() == "delivered");
    }

    void waitFailsOnATimeoutAndOnceForAFailure()
    {
        DeliveryFixture fixture;
        fixture.add({{"timeout", "1h"}});
        fixture.stall();
        fixture.push();
        WAIT_UNTIL(fixture.server.requests.size() == 1);
        VERIFY_CONTAINS(fixture.run({"githook", "wait", "--timeout", "0.05"}).err,
                        "timed out with 1 delivery");
        fixture.release(400);
        VERIFY_CONTAINS(fixture.run({"githook", "wait"}).err, "1 delivery failed");
        fixture.githook({"wait"});
    }

    void aPingThatCannotGoSaysWhy()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.githook({"endpoint", "pause", "ci"});
        const ProcessResult ping = fixture.run({"githook", "ping", "ci"});
        QCOMPARE(ping.status, 1);
        VERIFY_CONTAINS(ping.out + ping.err, "resumed");
    }
};

REGISTER_TEST_SUITE(ControlsTest)
#include "controls_test.moc"

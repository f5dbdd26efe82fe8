#include "delivery/fixture.h"

using namespace githook;
using namespace githook::test;

/// Which redeliveries could roll a deployment back.
class RedeliveryTest : public QObject
{
    Q_OBJECT

private slots:
    void requiresForceWhenNewerPushHasFailedToo()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.server.status = 401;
        fixture.push();
        const QString olderId = fixture.latest()["id"].toString();
        const QString newerCommit = fixture.push();
        WAIT_UNTIL(fixture.states() == "failed failed");
        fixture.server.status = 202;
        fixture.server.requests.clear();
        VERIFY_CONTAINS(fixture.run({"githook", "redeliver", "--as-new", olderId}).err, "--force");
        VERIFY_CONTAINS(fixture.run({"githook", "redeliver", olderId}).err, "--force");
        VERIFY_CONTAINS(fixture.githook({"redeliver", "--failed"}), "Skipped");
        WAIT_UNTIL(fixture.states() == "failed delivered");
        QCOMPARE(fixture.arrived(), QStringList{newerCommit});
    }

    void ignoresCancelledNewerPush()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.server.script = {401, 401};
        fixture.push();
        fixture.push();
        WAIT_UNTIL(fixture.states() == "failed failed");
        fixture.githook({"cancel", fixture.latest()["id"].toString()});
        fixture.githook({"redeliver", "--failed"});
        WAIT_UNTIL(fixture.states() == "delivered cancelled");
    }

    void skipsMergeThatNewerPushSupersedes()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.server.script = {400};
        fixture.sh(
            "git switch -qc topic; git commit -q --allow-empty -m Topic; git switch -q main; "
            "git merge -q --no-ff --no-edit topic");
        WAIT_UNTIL(fixture.states() == "failed");
        fixture.push();
        WAIT_UNTIL(fixture.states() == "failed delivered");
        QCOMPARE(fixture.call("redeliver", {{"failed", true}})["skipped"].toArray().size(), 1);
        QCOMPARE(fixture.states(), "failed delivered");
    }

    void judgesEachRemoteApart()
    {
        DeliveryFixture fixture;
        fixture.add({{"remote", "*"}});
        fixture.server.script = {400};
        const QString commit = fixture.push();
        fixture.sh("git init -q --bare ../backup.git; git remote add backup ../backup.git; "
                   "git push -q backup HEAD^:refs/heads/main");
        WAIT_UNTIL(fixture.states() == "failed delivered");
        QCOMPARE(fixture.call("redeliver", {{"failed", true}})["count"], 1);
        WAIT_UNTIL(fixture.states() == "delivered delivered");
        QCOMPARE(fixture.arrived().last(), commit);
    }

    void skipsNoChatMessage()
    {
        DeliveryFixture fixture;
        fixture.add({{"format", "slack"}, {"rateLimit", "none"}});
        fixture.server.script = {400};
        fixture.push();
        fixture.push();
        WAIT_UNTIL(fixture.states() == "failed delivered");
        QCOMPARE(fixture.call("redeliver", {{"failed", true}})["count"], 1);
        WAIT_UNTIL(fixture.states() == "delivered delivered");
    }
};

REGISTER_TEST_SUITE(RedeliveryTest)
#include "redelivery_test.moc"

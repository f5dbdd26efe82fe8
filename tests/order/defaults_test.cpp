#include "base/files.h"
#include "base/json.h"
#include "delivery/fixture.h"
#include "order/fixture.h"

#include <csignal>

using namespace githook;
using namespace githook::test;

/// Default settings deploy every push of the branch, and nothing else.
class DefaultsTest : public QObject
{
    Q_OBJECT

private slots:
    void runsEachCommandOfTwoReceiversOnDefaultStore()
    {
        Sandbox sandbox;
        Server site(sandbox, {"receive", "--retry-base=10ms", "--retry-max=10ms",
                              "--max-attempts=1000", "--exec", "echo site >>../runs; exit 1"});
        const Server docs(sandbox, {"receive", "--exec", "echo docs >>../runs"});
        sandbox.addEndpoint("site", site.url.toString(), {{"secret", QString(secret)}});
        sandbox.addEndpoint("docs", docs.url.toString(), {{"secret", QString(secret)}});
        sandbox.sh(formatPushScript("A"));
        WAIT_UNTIL(linesOf(sandbox, "../runs").count("site") > 1 &&
                   docs.metric("processed_total") == 1);
        QCOMPARE(site.metric("accepted_total") + docs.metric("accepted_total"), 2);
        site.end(SIGTERM);
        sandbox.sh(formatPushScript("B", "-f"));
        WAIT_UNTIL(docs.metric("processed_total") == 2);
        QCOMPARE(linesOf(sandbox, "../runs").count("docs"), 2);

        const QString siteQueue = QString::number(site.url.port());
        VERIFY_CONTAINS(sandbox.githook({"inbox", "list", "--queue", siteQueue}),
                        "failed_retryable");
        Server third(sandbox, {"receive"});
        WAIT_UNTIL(
            third.log().contains("1 waiting event, for a receiver with --queue '" + siteQueue));
    }

    void runsNoCommandForPingDeletionMergeOrTag()
    {
        DeployFixture fixture({{"ref", "main"}});
        fixture.sh(
            "githook ping deploy; git switch -qc topic; git commit -q --allow-empty -m Topic; "
            "git switch -q main; git merge -q --no-ff --no-edit topic; "
            "git tag main; git push -q origin refs/tags/main; githook wait");
        VERIFY_CONTAINS(fixture.githook({"why"}).simplified(), "only the tag's full name matches");
        fixture.sh("git -C ../remote.git config receive.denyDeleteCurrent ignore; "
                   "git push -q origin :refs/heads/main");
        QCOMPARE(fixture.drain(), QStringList());
        QCOMPARE(
            fixture.githook({"inbox", "list", "--state", "skipped", "--json"}).count("event_id"),
            3);
    }

    void sendsOnlyOriginsPushAndShowsTheOther()
    {
        DeployFixture fixture;
        fixture.sh("git init -q --bare ../fork.git; git remote add fork ../fork.git; "
                   "git config remote.pushDefault fork; " +
                   formatPushScript("A") +
                   "git commit -q --allow-empty -m B; git push -q fork main");
        QCOMPARE(fixture.drain(), QStringList{"A"});
        const QString reason = "fork is not the default push remote, origin";
        VERIFY_CONTAINS(fixture.githook({"status"}).section("NOT SENT", 1), reason);
        VERIFY_CONTAINS(fixture.githook({"why"}).simplified(), reason);

        fixture.sh("githook endpoint set deploy --remote '*'; git commit -q --allow-empty -m C; "
                   "git push -q fork main; githook wait");
        QCOMPARE(fixture.call("status")["unsent"], QJsonArray());
    }

    void sendsPushMadeWhileConfigurationIsMissing_data()
    {
        QTest::addColumn<QString>("path");
        QTest::addColumn<QString>("meanwhile");
        QTest::newRow("the file") << "../config/githook/config" << ":";
        QTest::newRow("its directory, and a restart") << "../config/githook" << "githook stop";
    }

    void sendsPushMadeWhileConfigurationIsMissing()
    {
        QFETCH(const QString, path);
        QFETCH(const QString, meanwhile);
        DeliveryFixture fixture;
        fixture.add();
        fixture.sh("mv " + path + " ../away; " + meanwhile);
        const QString commit = fixture.push();
        VERIFY_CONTAINS(fixture.problems(), "config is missing");
        QCOMPARE(fixture.latest()["waiting_for"], "the configuration file to return");
        VERIFY_CONTAINS(fixture.run({"githook", "wait", "--timeout", "0.2"}).err, "timed out");
        VERIFY_CONTAINS(fixture.run({"githook", "endpoint", "remove", "ci"}).err, "is missing");
        QCOMPARE(fixture.arrived(), QStringList());
        fixture.sh("mv ../away " + path);
        WAIT_UNTIL(fixture.arrived() == QStringList{commit});
        QCOMPARE(fixture.problems(), "");
    }

    void startsNewConfigurationAfterItsDeletion()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.addEndpoint("other", fixture.server.url());
        fixture.sh("rm ../config/githook/config");
        fixture.add();
        QCOMPARE(fixture.call("endpoint.list")["endpoints"].toArray().size(), 1);
    }

    void sendsPushesMadeOnFullDisk_data()
    {
        QTest::addColumn<QString>("clone");
        QTest::newRow("shared with the clone") << "disk/work";
        QTest::newRow("the state directory only") << "work";
    }

    void sendsPushesMadeOnFullDisk()
    {
        QFETCH(const QString, clone);
        DeliveryFixture fixture;
        if (fixture.run({"unshare", "-rm", "true"}).status != 0)
            QSKIP("this user may not make a mount namespace");
        fixture.environment.insert("URL", fixture.server.url());
        fixture.environment.insert("CLONE", clone);
        fixture.runChecked({"unshare", "-rm", "sh", "-ec", R"sh(
cd "$ROOT"; mkdir disk; mount -t tmpfs -o size=16m tmpfs disk; cp -a work disk; cd "$CLONE"
export XDG_STATE_HOME=$ROOT/disk/state
trap 'rm -f "$ROOT/disk/filler"; githook stop' EXIT
githook endpoint add ci "$URL" --event git.push
git commit -q --allow-empty -m A; git tag t; githook wait
cat /dev/zero >"$ROOT/disk/filler" || :
git push -q origin main t
rm "$ROOT/disk/filler"
timeout 20 sh -c 'until githook log --state delivered | grep -q " t: A"; do sleep 0.05; done'
githook wait)sh"});
        QStringList refs;
        for (const QJsonObject& event : fixture.server.events())
            refs << event["data"]["ref"].toString();
        refs.sort();
        QCOMPARE(refs, (QStringList{"refs/heads/main", "refs/tags/t"}));
    }

    void sendsNothingWhenOnlySubmodulesArePushed()
    {
        DeployFixture fixture;
        fixture.sh("git config push.recurseSubmodules only; " + formatPushScript("A"));
        QCOMPARE(fixture.git({"-C", "../remote.git", "log", "-1", "--format=%s"}), "First");
        QCOMPARE(fixture.drain(), QStringList());
    }

    void keepsTagReflogsThatUserEnabledLater()
    {
        Sandbox sandbox;
        sandbox.sh(
            "githook enable; git config core.logAllRefUpdates always; git tag t; githook disable");
        QVERIFY(QFile::exists(sandbox.path("work/.git/logs/refs/tags/t")));
    }
};

REGISTER_TEST_SUITE(DefaultsTest)
#include "defaults_test.moc"

#include "base/clock.h"
#include "order/fixture.h"
#include "support/check.h"
#include "support/http_server.h"

#include <csignal>

using namespace githook;
using namespace githook::test;

/// The order that the sender gives to pushes, seen in the jobs of a real receiver.
class CaptureOrderTest : public QObject
{
    Q_OBJECT

    static QString pullAndPush(const QString& clone, const QString& subject,
                               const QString& options = {})
    {
        return "cd ../" + clone + "; git pull -q; " + formatPushScript(subject, options);
    }

    static void backUpQueue(Sandbox& sandbox)
    {
        sandbox.waitForRecorders();
        sandbox.sh("githook stop; mkdir ../backup; cp ../state/githook/queue.db* ../backup");
    }

    static void restoreQueue(Sandbox& sandbox)
    {
        sandbox.waitForRecorders();
        sandbox.sh("githook stop; rm ../state/githook/queue.db*; cp ../backup/* ../state/githook");
    }

private slots:
    void ordersPushBehindSlowPushOfAnotherClone_data()
    {
        QTest::addColumn<QString>("firstOptions");
        QTest::addColumn<QString>("secondOptions");
        QTest::addColumn<QStringList>("expected");
        QTest::newRow("both recorded") << "" << "" << QStringList{"A", "B"};
        QTest::newRow("second unrecorded") << "" << "--no-verify" << QStringList{"A", "B"};
        QTest::newRow("first unrecorded") << "--no-verify" << "" << QStringList{"B"};
    }

    void ordersPushBehindSlowPushOfAnotherClone()
    {
        QFETCH(const QString, firstOptions);
        QFETCH(const QString, secondOptions);
        DeployFixture fixture;
        fixture.addClone(fixture, "second");
        fixture.installSlowHook();
        const auto slowPush = fixture.startSlowPush(formatPushScript("A", firstOptions));
        fixture.sh(pullAndPush("second", "B", secondOptions));
        fixture.call("wait", {{"timeout", 0.5}});
        fixture.finishSlowPush(*slowPush);
        QTEST(fixture.drain(), "expected");
        QCOMPARE(fixture.deliveries().size(), 2);
    }

    void ordersPushBehindSlowPushAndThirdParty()
    {
        DeployFixture fixture;
        fixture.addClone(fixture, "second");
        fixture.installSlowHook();
        const auto slowPush = fixture.startSlowPush(formatPushScript("A"));
        fixture.sh("git clone -q ../remote.git ../third; " + pullAndPush("third", "Theirs"));
        fixture.sh(pullAndPush("second", "B"));
        fixture.call("wait", {{"timeout", 0.5}});
        fixture.finishSlowPush(*slowPush);
        QCOMPARE(fixture.drain(), (QStringList{"A", "B"}));
    }

    void cancelsSlowUnrecordedPushBehindTwoPushes()
    {
        DeployFixture fixture;
        fixture.addClone(fixture, "second");
        fixture.installSlowHook();
        const auto slowPush = fixture.startSlowPush(formatPushScript("A", "--no-verify"));
        fixture.sh(pullAndPush("second", "B") + formatPushScript("C") + "githook wait");
        fixture.finishSlowPush(*slowPush);
        QCOMPARE(fixture.drain(), (QStringList{"B", "C"}));
    }

    void runsCommitThatIsPushedAgain_data()
    {
        QTest::addColumn<bool>("usesOtherInstallation");
        QTest::newRow("unrecorded") << false;
        QTest::newRow("from another installation") << true;
    }

    void runsCommitThatIsPushedAgain()
    {
        QFETCH(const bool, usesOtherInstallation);
        DeployFixture fixture;
        fixture.sh(formatPushScript("A") + formatPushScript("B"));
        QCOMPARE(fixture.drain(), (QStringList{"A", "B"}));
        Sandbox other;
        Sandbox& installation = usesOtherInstallation ? other : fixture;
        fixture.addClone(installation, "second");
        other.directory = installation.path("second");
        if (usesOtherInstallation)
            other.addEndpoint("deploy", fixture.receiver.url.toString(),
                              {{"secret", QString(secret)}});
        fixture.git({"-C", "../remote.git", "update-ref", "refs/heads/main", "main~2"});
        installation.sh(
            "cd ../second; git fetch -q; git push -q --no-verify origin @~:main; githook wait");
        QCOMPARE(fixture.drain(), (QStringList{"A", "B", "A"}));
    }

    void ordersReleaseBehindSlowTagPush()
    {
        DeployFixture fixture({{"event", "git.release.published"}});
        fixture.sh(
            "for i in 1 2; do git commit -q --allow-empty -m $i; git tag v$i; done; githook wait");
        fixture.installSlowHook();
        const auto slowPush = fixture.startSlowPush("git push -q origin v1");
        fixture.git({"push", "-q", "origin", "v2"});
        fixture.call("wait", {{"timeout", 0.5}});
        fixture.finishSlowPush(*slowPush);
        QCOMPARE(fixture.drain(), (QStringList{"1", "2"}));
    }

    void supersedesSlowPushOfAnotherInstallation()
    {
        DeployFixture fixture;
        Sandbox other;
        fixture.addClone(other, "second");
        other.directory = other.path("second");
        other.addEndpoint("deploy", fixture.receiver.url.toString(), {{"secret", QString(secret)}});
        fixture.installSlowHook();
        const auto slowPush = fixture.startSlowPush(formatPushScript("A"));
        other.sh(pullAndPush("second", "B") + "githook wait");
        fixture.finishSlowPush(*slowPush);
        QCOMPARE(fixture.drain(), QStringList{"B"});
    }

    void datesPushByItsPrePushHook()
    {
        DeployFixture fixture;
        fixture.installSlowHook();
        const Millis startTime = systemTime();
        const auto slowPush = fixture.startSlowPush(formatPushScript("A"));
        const Millis acceptedTime = systemTime();
        fixture.finishSlowPush(*slowPush);
        fixture.drain();
        const QJsonObject delivery = fixture.deliveries().value(0);
        const Millis time = parseTime(delivery["occurred_at"].toString()).value();
        QVERIFY(time >= startTime && time < acceptedTime);
        const qint64 sequence = delivery["sequence"].toInteger();
        QVERIFY(sequence >= acceptedTime * 1000 && sequence <= systemTime() * 1000);
    }

    void ordersClonesByTimeWhileAgentIsDown()
    {
        DeployFixture fixture;
        fixture.addClone(fixture, "second");
        fixture.endAgent(SIGTERM);
        fixture.environment.insert("GITHOOK_AUTOSTART", "0");
        fixture.sh(pullAndPush("second", "A") + pullAndPush("work", "B") +
                   pullAndPush("second", "C", "--no-verify") + pullAndPush("work", "D"));
        QCOMPARE(fixture.drain(), (QStringList{"A", "B", "C", "D"}));
    }

    void runsNoOlderPushAfterRestoredBackup_data()
    {
        QTest::addColumn<QString>("damage");
        QTest::newRow("whole journal") << ":";
        QTest::newRow("start of the journal lost") << "sed -i 1d .git/githook/journal-*";
    }

    void runsNoOlderPushAfterRestoredBackup()
    {
        QFETCH(const QString, damage);
        DeployFixture fixture;
        HttpServer plainReceiver;
        fixture.addEndpoint("plain", plainReceiver.url());
        backUpQueue(fixture);
        for (const char* subject : {"1", "2", "3"})
            fixture.sh(formatPushScript(subject) + "githook wait");
        restoreQueue(fixture);
        fixture.sh(damage + "; githook wait");
        for (const char* subject : {"4", "5", "6"})
            fixture.sh(formatPushScript(subject));
        QCOMPARE(fixture.drain(), (QStringList{"1", "2", "3", "4", "5", "6"}));
        const QList<QJsonObject> events = plainReceiver.events();
        QCOMPARE(events.size(), 7);
        QCOMPARE(events[3], events[2]);
    }

    void runsNoOlderPushOfMovedCloneAfterRestoredBackup()
    {
        DeployFixture fixture;
        fixture.addClone(fixture, "second");
        backUpQueue(fixture);
        fixture.sh("mkdir ../moved; mv ../second ../moved; " + pullAndPush("moved/second", "A") +
                   "githook wait; cd ..; " + pullAndPush("work", "B"));
        QCOMPARE(fixture.drain(), (QStringList{"A", "B"}));
        const QJsonValue firstId = fixture.deliveries().last().value("event_id");
        restoreQueue(fixture);
        fixture.sh("githook wait; cd ../moved/second; git push -q origin @:refs/heads/other");
        QCOMPARE(fixture.drain(), (QStringList{"A", "B"}));
        const QJsonObject replayed = fixture.deliveries().first();
        QCOMPARE(replayed["event_id"], firstId);
        QCOMPARE(replayed["state"], "cancelled");
    }

    void replaysJournalLineAfterPartialLine()
    {
        DeployFixture fixture;
        fixture.sh(formatPushScript("A") + "githook wait");
        backUpQueue(fixture);
        fixture.sh("for path in .git/githook/journal-*; do printf '{\"oper' >>$path; done; " +
                   formatPushScript("B"));
        QCOMPARE(fixture.drain(), (QStringList{"A", "B"}));
        restoreQueue(fixture);
        QCOMPARE(fixture.drain(), (QStringList{"A", "B"}));
    }

    void sendsWhatOnlyTheLostQueueHeld()
    {
        DeployFixture fixture({{"event", "git.release.published"}});
        backUpQueue(fixture);
        fixture.sh("githook endpoint pause deploy; git commit -q --allow-empty -m Release; "
                   "git tag v1; githook wait; git push -q origin v1; githook wait");
        restoreQueue(fixture);
        QCOMPARE(fixture.drain(), QStringList{"Release"});
    }

    void runsReleasesInOrderAfterOutage()
    {
        DeployFixture fixture({{"event", "git.release.published"}});
        HttpServer down;
        down.goDown();
        fixture.githook({"endpoint", "set", "deploy", "--url", down.url()});
        fixture.sh("for i in 1 2 3 4 5; do git commit -q --allow-empty -m $i; git tag v$i; "
                   "git push -q origin v$i; done");
        WAIT_UNTIL(fixture.deliveries().size() == 5);
        QCOMPARE(fixture.deliveries().first()["attempts"], 0);
        fixture.githook({"endpoint", "set", "deploy", "--url", fixture.receiver.url.toString()});
        QCOMPARE(fixture.drain(), (QStringList{"1", "2", "3", "4", "5"}));
    }

    void sendsTagsOfOnePushOldestFirst_data()
    {
        QTest::addColumn<QString>("tags");
        QTest::newRow("created in order") << "git tag v1.9 @~2; git tag v1.10 @~; git tag v1.11 @";
        QTest::newRow("created in reverse") << "git tag v1 @; git tag v2 @~; git tag v3 @~2";
        QTest::newRow("annotated") << "for i in 0 1 2; do GIT_COMMITTER_DATE=\"170000000$i +0000\" "
                                      "git tag -am Notes v$((9 - i)) @~$((2 - i)); done";
    }

    void sendsTagsOfOnePushOldestFirst()
    {
        QFETCH(const QString, tags);
        DeployFixture fixture({{"event", "git.release.published"}});
        fixture.sh("for i in 1 2 3; do git commit -q --allow-empty -m $i; done; " + tags +
                   "; git push -q --tags");
        QCOMPARE(fixture.drain(), (QStringList{"1", "2", "3"}));
    }
};

REGISTER_TEST_SUITE(CaptureOrderTest)
#include "capture_order_test.moc"

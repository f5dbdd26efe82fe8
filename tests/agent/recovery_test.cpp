#include "agent/blocked_scan.h"
#include "base/files.h"
#include "delivery/fixture.h"
#include "os/installation.h"
#include "queue/store.h"

#include <csignal>
#include <sys/resource.h>

using namespace githook;
using namespace githook::test;

/// Files that are deleted, replaced or blocked while the agent runs.
class RecoveryTest : public QObject
{
    Q_OBJECT

private slots:
    void recreatesSocket_data()
    {
        QTest::addColumn<QString>("script");
        QTest::newRow("deleted") << "rm agent.sock";
        QTest::newRow("renamed") << "mv agent.sock old.sock";
        QTest::newRow("replaced") << "touch file; mv file agent.sock";
    }

    void recreatesSocket()
    {
        QFETCH(const QString, script);
        DeliveryFixture fixture;
        const int pid = fixture.agentPid();
        for (int round = 0; round < 2; ++round) {
            fixture.sh("cd ../state/githook; " + script + "; githook status");
            QCOMPARE(fixture.agentPid(), pid);
        }
    }

    void acceptsClientsAgainAfterDescriptorLimit()
    {
        DeliveryFixture fixture;
        const int pid = fixture.agentPid();
        rlimit original{};
        QCOMPARE(::prlimit(pid, RLIMIT_NOFILE, nullptr, &original), 0);
        // poll() fails below the number of descriptors that the event loop watches.
        const rlimit exhausted{10, original.rlim_max};
        QCOMPARE(::prlimit(pid, RLIMIT_NOFILE, &exhausted, nullptr), 0);
        QCOMPARE(fixture.run({"githook", "wait", "--timeout", "0"}).status, 1);
        QCOMPARE(::prlimit(pid, RLIMIT_NOFILE, &original, nullptr), 0);
        fixture.githook({"status"});
        QCOMPARE(fixture.agentPid(), pid);
    }

    void recoversFromQueueReplacedDuringScan()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.githook({"stop"});
        const QByteArray backup = readBytes(queue::databasePath());
        const QString first = fixture.push();
        fixture.githook({"wait"});
        fixture.waitForRecorders();
        const int pid = fixture.agentPid();
        const QString second = fixture.commit();
        ::kill(pid, SIGSTOP);
        const ProcessResult push = fixture.run({"git", "push", "-q"});
        {
            BlockedScan scan(fixture);
            ::kill(pid, SIGCONT);
            scan.waitUntilBlocked();
            writeBytes(queue::databasePath(), backup);
        }
        QCOMPARE(push.status, 0);
        fixture.githook({"wait", "--timeout", "30"});
        const QString third = fixture.push();
        fixture.githook({"wait"});
        QCOMPARE(fixture.agentPid(), pid);
        // The restored queue may send the first push again, under its old id.
        QStringList eventIds;
        for (const QJsonObject& event : fixture.server.events())
            eventIds << event["event_id"].toString();
        QCOMPARE(QSet(eventIds.begin(), eventIds.end()).size(), 3);
        QCOMPARE(fixture.arrived().first(), first);
        QCOMPARE(fixture.arrived().last(2), QStringList({second, third}));
        QCOMPARE(fixture.problems(), "");
        fixture.githook({"stop"});
        QCOMPARE(Database(queue::databasePath()).value("PRAGMA integrity_check"), "ok");
    }

    void usesReplacedQueueWithoutPreviousLog()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.githook({"stop"});
        const QByteArray backup = readBytes(queue::databasePath());
        fixture.ping();
        writeBytes(queue::databasePath(), backup);
        QCOMPARE(fixture.deliveries().size(), 0);
    }

    void endsWaitAtTimeoutWhileScanIsBlocked()
    {
        DeliveryFixture fixture;
        fixture.add();
        BlockedScan scan(fixture);
        const auto wait = fixture.start({"githook", "wait", "--timeout", "1"});
        scan.waitUntilBlocked();
        WAIT_UNTIL(wait->state() == QProcess::NotRunning);
        QCOMPARE(wait->exitCode(), 1);
        VERIFY_CONTAINS(wait->readAllStandardError(), "timed out");
    }

    void isolatesUnreadableSpoolFile_data()
    {
        QTest::addColumn<QString>("script");
        QTest::newRow("damaged record") << "echo junk >1-1.push";
        QTest::newRow("newer record") << "printf 'version 9\\0' >1-1.push";
        QTest::newRow("damaged report") << "echo junk >1-1.report";
        QTest::newRow("directory") << "mkdir 1-1.push";
        QTest::newRow("FIFO") << "mkfifo 1-1.report";
        QTest::newRow("link loop") << "ln -s 1-1.push 1-1.push";
    }

    void isolatesUnreadableSpoolFile()
    {
        QFETCH(const QString, script);
        DeliveryFixture fixture;
        fixture.add();
        fixture.sh("cd ../state/githook/spool; " + script);
        const QString recorded = fixture.push();
        const QString inferred = fixture.commit();
        fixture.git({"push", "--no-verify"});
        fixture.githook({"wait", "--timeout", "30"});
        QCOMPARE(fixture.arrived(), QStringList({recorded, inferred}));
        VERIFY_CONTAINS(fixture.problems(), "spool/1-1.");
    }
};

REGISTER_TEST_SUITE(RecoveryTest)
#include "recovery_test.moc"

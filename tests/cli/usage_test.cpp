#include "cli/commands.h"
#include "os/installation.h"
#include "os/launch.h"
#include "rpc/frames.h"
#include "rpc/server.h"
#include "support/check.h"
#include "support/paths.h"
#include "support/sandbox.h"

#include <QFileInfo>

using namespace githook;
using namespace githook::test;

/// What the command does before it reaches an agent, or without one.
class UsageTest : public QObject
{
    Q_OBJECT

private slots:
    void theFirstRunSaysWhatToDoAndWritesNothing()
    {
        Sandbox sandbox;
        VERIFY_CONTAINS(sandbox.githook({}), "githook endpoint add NAME URL");
        QCOMPARE(sandbox.githook({"--version"}),
                 "githook " + QString::fromStdString(os::version()));
        QCOMPARE(sandbox.githook({"stop"}), "The agent is not running.");
        QCOMPARE(sandbox.githook({"__complete", "ping", ""}), "");
        QVERIFY(!QFileInfo::exists(sandbox.path("state")));
        QVERIFY(!QFileInfo::exists(sandbox.path("config")));
    }

    void everyCommandsHelpHasExamplesAndFitsEightyColumns()
    {
        Sandbox sandbox;
        for (const terminal::Section& section : cli::program().sections) {
            for (const terminal::Command& command : section.commands) {
                if (!command.helper.isEmpty())
                    continue;
                const QString help = sandbox.githook(command.name.split(' ') << "--help");
                VERIFY_CONTAINS(help.section("Examples:", 1), "githook " + command.name);
                for (const QString& line : help.split('\n'))
                    QVERIFY2(line.size() <= 80, qPrintable(line));
            }
        }
        QCOMPARE(sandbox.githook({"help", "secret", "show"}),
                 sandbox.githook({"secret", "show", "-h"}));
    }

    void wrongUsageExitsWithTwo_data()
    {
        QTest::addColumn<QString>("message");
        QTest::newRow("stauts") << "did you mean 'status'?";
        QTest::newRow("pause") << "did you mean 'endpoint pause'?";
        QTest::newRow("endpoint") << "endpoint needs one of: add, set, list";
        QTest::newRow("endpoint lsit") << "did you mean 'list'?";
        QTest::newRow("endpoint add ci") << "needs NAME URL";
        QTest::newRow("endpoint add ci feed: --retryBase 1s") << "did you mean '--retry-base'?";
        QTest::newRow("endpoint set ci") << "give at least one";
        QTest::newRow("endpoint set ci --unset timeuot") << "did you mean 'timeout'?";
        QTest::newRow("endpoint set ci --unset ref --ref main") << "both set and unset";
        QTest::newRow("endpoint pause") << "NAME or --all";
        QTest::newRow("endpoint resume ci --all") << "NAME or --all";
        QTest::newRow("log --limit 0") << "--limit takes a whole number";
        QTest::newRow("redeliver") << "IDs, or --failed";
        QTest::newRow("redeliver ABC --since 1h") << "go with --failed";
        QTest::newRow("undecided snd ABC") << "did you mean 'send'?";
        QTest::newRow("undecided send") << "needs ID";
        QTest::newRow("wait --timeout soon") << "--timeout takes seconds";
    }

    void wrongUsageExitsWithTwo()
    {
        QFETCH(QString, message);
        Sandbox sandbox;
        const ProcessResult outcome =
            sandbox.run(QStringList{"githook"} + QString(QTest::currentDataTag()).split(' '));
        QCOMPARE(outcome.status, 2);
        QCOMPARE(outcome.out, "");
        VERIFY_CONTAINS(outcome.err, message);
        QVERIFY(!os::agentIsRunning());
    }

    void colourAppearsOnlyOnATerminalThatWantsIt()
    {
        Sandbox sandbox;
        VERIFY_CONTAINS(sandbox.runOnTerminal("githook --help").out, "\x1b[1mWatch:\x1b[0m");
        for (const char* command :
             {"NO_COLOR=1 githook --help", "TERM=dumb githook --help", "githook --help | cat"})
            VERIFY_CONTAINS(sandbox.runOnTerminal(command).out, "\nWatch:\n");
    }

    void outputThatCannotBeWrittenIsAFailure()
    {
        const ProcessResult outcome = Sandbox().run({"sh", "-c", "githook --help >/dev/full"});
        QCOMPARE(outcome.status, 1);
        VERIFY_CONTAINS(outcome.err, "cannot write to standard output");
    }

    void withoutAutostartTheMissingAgentIsNamed()
    {
        Sandbox sandbox;
        sandbox.environment.insert("GITHOOK_AUTOSTART", "0");
        const ProcessResult status = sandbox.run({"githook", "status"});
        QCOMPARE(status.status, 1);
        VERIFY_CONTAINS(status.err, "the agent is not running");
        const ProcessResult doctor = sandbox.run({"githook", "doctor"});
        QCOMPARE(doctor.status, 1);
        VERIFY_CONTAINS(doctor.out, "fault  no answer from the agent");
        VERIFY_CONTAINS(doctor.out, "`githook agent`");
    }

    void anAgentOfAnotherVersionIsPointedOut()
    {
        Sandbox sandbox;
        os::makeDirectories(os::stateDirectory());
        rpc::Server older(os::socketPath());
        older.add("hello", [](const rpc::Call& call) {
            call.reply({{"version", "0.0.1"}, {"protocol", rpc::protocolVersion}});
        });
        older.add("doctor", [](const rpc::Call& call) { call.reply({}); });

        const ProcessResult doctor = sandbox.run({"githook", "doctor"});
        QCOMPARE(doctor.status, 1);
        VERIFY_CONTAINS(doctor.out, "fault  the running agent is version 0.0.1");
        VERIFY_CONTAINS(doctor.out, "githook stop && githook start");
        VERIFY_CONTAINS(sandbox.run({"githook", "start"}).err, "version 0.0.1");
        VERIFY_CONTAINS(sandbox.run({"githook", "metrics"}).err, "githook stop && githook start");
    }

    void startingLoadsNoHeavyLibrary()
    {
        const QString needed = Sandbox().run({"readelf", "-d", getProgramPath("bin/githook")}).out;
        VERIFY_CONTAINS(needed, "libQt6Core");
        for (const char* library : {"libQt6Network", "libQt6Sql", "libgit2", "libcrypto"})
            QVERIFY2(!needed.contains(library), library);
    }
};

REGISTER_TEST_SUITE(UsageTest)
#include "usage_test.moc"

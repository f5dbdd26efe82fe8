#include "cli/commands.h"
#include "delivery/fixture.h"

#include <QScopeGuard>

#include <csignal>

using namespace githook;
using namespace githook::test;

class FrozenAgentTest : public QObject
{
    Q_OBJECT

    /// Each command that uses the agent, with valid arguments.
    static QList<QStringList> getCommandLines()
    {
        const QMap<QString, QString> arguments{{"endpoint add", "new feed:"},
                                               {"endpoint set", "ci --ref main"},
                                               {"feed", "ci --token t --listen 127.0.0.1:0"},
                                               {"endpoint pause", "--all"},
                                               {"endpoint resume", "--all"},
                                               {"undecided", ""},
                                               {"redeliver", "--failed"},
                                               {"cancel", "id"}};
        QList<QStringList> lines{{"log", "--follow"}, {"wait", "--timeout", "600"}};
        for (const terminal::Section& section : cli::program().sections) {
            for (const terminal::Command& command : section.commands) {
                if (command.name == "agent" ||
                    (!command.helper.isEmpty() && command.name != "feed"))
                    continue;
                const QString operands = command.operands.section('[', 0, 0).toLower();
                lines << (command.name + ' ' + arguments.value(command.name, operands))
                             .split(' ', Qt::SkipEmptyParts);
            }
        }
        return lines;
    }

private slots:
    void endsEveryCommandWithRecoveryHint()
    {
        DeliveryFixture fixture;
        fixture.add();
        const int pid = fixture.agentPid();
        const QString hint = "kill -KILL " + QString::number(pid);
        ::kill(pid, SIGSTOP);
        const QScopeGuard resume([pid] { ::kill(pid, SIGCONT); });
        std::vector<std::unique_ptr<QProcess>> processes;
        for (const QStringList& line : getCommandLines())
            processes.push_back(fixture.start(QStringList{"githook"} + line));
        QCOMPARE_GT(processes.size(), 25U);

        // These two end before the general timeout.
        const auto completion = fixture.start({"githook", "__complete", "ping", ""});
        VERIFY_CONTAINS(fixture.run({"githook", "wait", "--timeout", "1"}).err, hint);
        WAIT_UNTIL(completion->state() == QProcess::NotRunning);
        QCOMPARE(completion->readAllStandardOutput(), "");
        QCOMPARE(processes.back()->state(), QProcess::Running);

        for (const auto& process : processes) {
            WAIT_UNTIL(process->state() == QProcess::NotRunning);
            const QString output =
                process->readAllStandardOutput() + process->readAllStandardError();
            VERIFY_CONTAINS(process->arguments().join(' ') + ": " + output, hint);
            QCOMPARE(process->exitCode(), 1);
        }

        fixture.sh(hint + "; githook start");
        fixture.githook({"ping", "ci"});
    }

    void keepsWaitingForResponsiveAgent()
    {
        DeliveryFixture fixture;
        fixture.add({{"timeout", "11s"}, {"retryBase", "1h"}});
        fixture.stall();
        const ProcessResult ping = fixture.run({"githook", "ping", "ci"});
        VERIFY_CONTAINS(ping.out + ping.err, "timed out after 11s");
    }
};

REGISTER_TEST_SUITE(FrozenAgentTest)
#include "frozen_agent_test.moc"

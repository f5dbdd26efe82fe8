#include "recorder/invocation.h"
#include "support/check.h"

using namespace githook;

/// Parsing the command line of `git push`. The name of each row is the command line.
class InvocationTest : public QObject
{
    Q_OBJECT

    static std::optional<recorder::PushOptions> parseRowName()
    {
        std::vector<std::string> arguments;
        for (const QByteArray& argument : QByteArray(QTest::currentDataTag()).split(' '))
            arguments.push_back(argument.toStdString());
        return recorder::parsePush(arguments);
    }

private slots:
    void recognisesPush_data()
    {
        QTest::addColumn<bool>("expected");
        for (const char* commandLine :
             {"git push", "/usr/bin/git push origin", "/usr/lib/git-core/git-push origin",
              "git -C dir -c a=b --no-pager push", "git --git-dir=.git push",
              "git --git-dir .git --work-tree . push", "git -C push push"})
            QTest::newRow(commandLine) << true;
        for (const char* commandLine :
             {"git", "git -C", "git fetch", "git stash push", "git -C push status",
              "git -c push fetch", "git --namespace push log", "legit push", "/opt/git/hg push"})
            QTest::newRow(commandLine) << false;
    }

    void recognisesPush() { QTEST(parseRowName().has_value(), "expected"); }

    void rejectsEmptyCommandLine() { QVERIFY(!recorder::parsePush({})); }

    void detectsDryRun_data()
    {
        QTest::addColumn<bool>("expected");
        for (const char* commandLine :
             {"git push --dry-run", "git push --dr", "git push -n", "git push -fn",
              "git push origin main -n", "git push --no-dry-run -n", "git push -no option",
              "git push -o option -n", "git push --repo=origin -n",
              "git push --force-with-lease -n"})
            QTest::newRow(commandLine) << true;
        for (const char* commandLine :
             {"git push", "git push --no-verify", "git push --delete origin topic",
              "git push -n --no-dry-run", "git push -on", "git push -o -n", "git push -fo -n",
              "git push --push-option -n", "git push --receive-pack -n", "git push --exec -n",
              "git push --repo -n", "git push origin -- -n", "git push --end-of-options -n",
              "git push -o"})
            QTest::newRow(commandLine) << false;
    }

    void detectsDryRun() { QTEST(parseRowName().value().dryRun, "expected"); }

    void readsRecurseSubmodules_data()
    {
        QTest::addColumn<QString>("expected");
        QTest::newRow("git push") << "";
        QTest::newRow("git push --recurse-submodules=only") << "only";
        QTest::newRow("git push --recurse-submodules only") << "only";
        QTest::newRow("git push --recu=check") << "check";
        QTest::newRow("git push --recurse-submodules=only --no-recurse-submodules") << "no";
        QTest::newRow("git push --rece=only") << "";
    }

    void readsRecurseSubmodules()
    {
        QTEST(QString::fromStdString(parseRowName().value().recurseSubmodules), "expected");
    }

    void boundsBranchCount_data()
    {
        constexpr int unbounded = -1;
        QTest::addColumn<int>("expected");
        QTest::newRow("git push origin main") << 1;
        QTest::newRow("git push origin +main HEAD:refs/heads/topic :old") << 3;
        QTest::newRow("git push -o option origin -f main") << 1;
        QTest::newRow("git push origin -- main topic") << 2;
        for (const char* commandLine :
             {"git push", "git push origin", "git push origin --all",
              "git push origin main :", "git push origin +:", "git push origin refs/heads/*"})
            QTest::newRow(commandLine) << unbounded;
    }

    void boundsBranchCount()
    {
        const std::optional<size_t> maxBranchCount = parseRowName().value().mostBranches;
        QTEST(maxBranchCount ? int(*maxBranchCount) : -1, "expected");
    }
};

REGISTER_TEST_SUITE(InvocationTest)
#include "invocation_test.moc"

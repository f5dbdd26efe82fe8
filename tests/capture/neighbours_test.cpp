#include "capture/fixture.h"
#include "support/check.h"
#include "support/paths.h"

#include <QFile>
#include <QVersionNumber>

using namespace githook;
using namespace githook::test;

/// githook among other hooks, other tools and every kind of clone.
class NeighboursTest : public QObject
{
    Q_OBJECT

    static constexpr const char* ownHook = R"sh(cat >.git/hooks/pre-push <<'END'
#!/bin/sh
. "$(dirname "$0")/helper"
{ basename "$0"; echo "$1"; cat; } >"$OUT"
test ! -e "$OUT.refuse"
END
echo "OUT=$ROOT/seen" >.git/hooks/helper; chmod +x .git/hooks/pre-push)sh";

    static QString snapshot(Sandbox& sandbox)
    {
        return sandbox.sh("cd .git; stat -c '%a %N' config hooks/*; sha1sum config; "
                          "find -L hooks -type f | sort | xargs sha1sum; ls");
    }

    static QJsonValue repositoryOf(CaptureFixture& fixture)
    {
        return fixture.call("status").value("repositories")[0];
    }

    /// Clones the remote beside the repository, enables the clone, and makes it the current one.
    static void enterClone(CaptureFixture& fixture, const QString& options,
                           const QString& name = "clone")
    {
        fixture.sh("git -C ../remote.git config uploadpack.allowFilter true; git clone -q " +
                   options + " \"file://$ROOT/remote.git\" '../" + name + "'");
        fixture.directory = fixture.path(name);
        fixture.githook({"enable"});
    }

private slots:
    void usesConfiguredHookOnlyIfGitSupportsIt()
    {
        CaptureFixture fixture;
        const auto version =
            QVersionNumber::fromString(fixture.git({"version"}).section(' ', 2, 2));
        const bool hasConfiguredHooks = version >= QVersionNumber(2, 54);
        QCOMPARE(repositoryOf(fixture)["hook"], hasConfiguredHooks ? "config" : "shim");
        QCOMPARE(QFile::exists(fixture.path("work/.git/hooks/pre-push")), !hasConfiguredHooks);
        fixture.sh("git push -q origin HEAD:refs/tags/t");
        QCOMPARE(fixture.takeNames(), QStringList{"push t"});
    }

    void anExistingHookGetsEveryLineAndCanRefuse()
    {
        CaptureFixture fixture(ownHook);
        fixture.commit();
        fixture.sh("touch ../seen.refuse");
        const QStringList push{"git", "push", "origin", "main", "main:refs/heads/f"};
        QCOMPARE(fixture.run(push).status, 1);
        const QStringList seen = fixture.sh("cat ../seen").split('\n');
        QCOMPARE(seen.size(), 4);
        QCOMPARE(seen.first(2), (QStringList{"pre-push", "origin"}));
        QCOMPARE(fixture.takeNames(), QStringList());
        fixture.sh("rm ../seen.refuse");
        QCOMPARE(fixture.run(push).status, 0);
        QCOMPARE(fixture.takeNames(), (QStringList{"push main", "push f"}));
    }

    void disablingRestoresEverything_data()
    {
        QTest::addColumn<QString>("before");
        QTest::newRow("plain") << ":";
        QTest::newRow("own hook") << ownHook;
        QTest::newRow("linked hook")
            << "echo '#!/bin/sh' >guard; chmod +x guard; ln -s ../../guard .git/hooks/pre-push";
        QTest::newRow("no final line end")
            << "printf '[core]\\n\\tlogAllRefUpdates = false' >>.git/config";
    }

    void disablingRestoresEverything()
    {
        QFETCH(const QString, before);
        CaptureFixture fixture(before + "\ngit tag first");
        fixture.githook({"disable"});
        fixture.sh("rm -r .git/githook");
        const QString original = snapshot(fixture);
        QVERIFY(!original.contains("githook") &&
                !fixture.sh("cat .git/config").contains("include"));
        fixture.githook({"enable"});
        fixture.sh("git tag -am T t; git push -q origin t");
        QCOMPARE(fixture.takeNames(), (QStringList{"tag t", "push t"}));
        fixture.githook({"disable"});
        QCOMPARE(snapshot(fixture).remove("githook\n"), original);
        QCOMPARE(fixture.sh("exec 2>&1; git tag u; git push -q origin u; git gc -q"), "");
        fixture.githook({"enable"});
        QCOMPARE(fixture.takeNames(), QStringList());
    }

    void aReplacedHookIsMendedAndTheNewOneKept()
    {
        CaptureFixture fixture;
        fixture.sh(ownHook);
        fixture.git({"tag", "t"});
        QCOMPARE(fixture.takeNames(), QStringList{"tag t"});
        fixture.sh("git push -q origin t; test -s ../seen");
        QCOMPARE(fixture.takeNames(), QStringList{"push t"});
    }

    void linesAddedToTheHookRunAndOutliveGithook()
    {
        CaptureFixture fixture;
        fixture.sh(
            "echo 'exit 3' >>.git/hooks/pre-push; chmod +x .git/hooks/pre-push; githook reconcile");
        fixture.commit();
        QCOMPARE(fixture.run({"git", "push"}).status, 1);
        fixture.githook({"disable"});
        QCOMPARE(fixture.run({"git", "push"}).status, 1);
    }

    void aHookThatTheUserTookAwayStaysAway()
    {
        CaptureFixture fixture(ownHook);
        fixture.sh("touch ../seen.refuse; mv .git/hooks/pre-push ../off; githook reconcile; "
                   "git tag t; git push -q origin t");
        QCOMPARE(fixture.takeNames(), (QStringList{"tag t", "push t"}));
        fixture.sh("mv ../off .git/hooks/pre-push; githook reconcile");
        QCOMPARE(fixture.run({"git", "push", "origin", ":t"}).status, 1);
        fixture.sh("rm .git/hooks/pre-push; githook reconcile; githook disable");
        QVERIFY(!QFile::exists(fixture.path("work/.git/hooks/pre-push")));
    }

    void theUsersOwnIncludeIsTheirsToSet()
    {
        CaptureFixture fixture("git config include.path ../first");
        fixture.sh("git config include.path ../second; git config --unset include.path; git tag t");
        QCOMPARE(fixture.takeNames(), QStringList{"tag t"});
    }

    void gcIsSilentAboutTagsInOtherNamespaces()
    {
        CaptureFixture fixture;
        fixture.sh("git tag -am T t; git update-ref refs/rtags/t t; git update-ref refs/keep/t t");
        QCOMPARE(fixture.sh("git gc -q 2>&1"), "");
    }

    void anotherToolsHooksDirectoryIsLeftAlone()
    {
        CaptureFixture fixture(
            "mkdir -p .husky/_; printf '#!/bin/sh\\nsh -e .husky/pre-push \"$@\"\\n' "
            ">.husky/_/pre-push; "
            "chmod +x .husky/_/pre-push; echo 'cat >../seen' >.husky/pre-push; git add .husky; "
            "git commit -qm Husky; git config core.hooksPath .husky/_");
        if (repositoryOf(fixture)["hook"] == "config") {
            fixture.sh("git push -q origin HEAD:refs/tags/t; grep tags/t ../seen");
            QCOMPARE(fixture.takeNames(), QStringList{"push t"});
            QCOMPARE(fixture.sh("git status --porcelain; git config core.hooksPath"), ".husky/_");
            return;
        }
        QCOMPARE(repositoryOf(fixture)["hook"], "none");
        QCOMPARE(fixture.sh("git status --porcelain; git config core.hooksPath"), ".husky/_");
        fixture.git({"push"});
        QCOMPARE(fixture.takeOne()["evidence"], "inferred");

        fixture.sh("{ githook doctor | grep -o 't=$(mktemp.*'; cat .husky/pre-push; } >../new; "
                   "mv ../new .husky/pre-push; githook reconcile; git tag t; git push -q origin t; "
                   "grep tags/t ../seen");
        QCOMPARE(repositoryOf(fixture)["hook"], "manual");
        QCOMPARE(fixture.takeNames(), (QStringList{"tag t", "push t"}));
    }

    void aPushWorksAfterGithookIsUninstalled()
    {
        Sandbox sandbox;
        sandbox.sh(QString(ownHook) + "\nmkdir ../prefix; cp -r '" + getProgramPath("bin") + "' '" +
                   getProgramPath("libexec") +
                   "' ../prefix; ../prefix/bin/githook enable; githook stop; rm -r ../prefix");
        sandbox.commit();
        const ProcessResult outcome = sandbox.run({"git", "push", "-q"});
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.err, "");
        VERIFY_CONTAINS(sandbox.sh("cat ../seen"), "refs/heads/main");
    }

    void aPushIsSilentWhenNothingCanBeRecordedAndIsFoundLater()
    {
        CaptureFixture fixture;
        fixture.stopAgent();
        fixture.commit();
        const ProcessResult outcome =
            fixture.run({"env", "XDG_STATE_HOME=/dev/full/none", "git", "push", "-q"});
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.out + outcome.err, "");
        QCOMPARE(fixture.takeOne()["evidence"], "inferred");
    }

    void aPipedPushReturnsWhileTheAgentStartsAndTheReceiverHangs()
    {
        CaptureFixture fixture({}, {{"timeout", "1h"}});
        fixture.receiver.handler = [](const HttpRequest&, QTcpSocket&) {};
        fixture.githook({"stop"});
        fixture.commit();
        fixture.sh("git push 2>&1 | cat; git rev-parse origin/main");
        WAIT_UNTIL(fixture.receiver.requests.size() == 1);
        const QString pid = QString::number(fixture.call("hello")["pid"].toInt());
        QCOMPARE(fixture.sh("readlink /proc/" + pid + "/cwd"), "/");
        const QString variables = '\n' + fixture.sh("tr '\\0' '\\n' </proc/" + pid + "/environ");
        VERIFY_CONTAINS(variables, "\nHOME=");
        QVERIFY(!variables.contains("\nGIT_"));
        fixture.receiver.goDown();
    }

    void everyKindOfCloneTellsTheWholePush_data()
    {
        QTest::addColumn<QString>("options");
        QTest::newRow("shallow") << "--depth 1";
        QTest::newRow("blobless") << "--filter=blob:none";
        QTest::newRow("treeless") << "--filter=tree:0";
        QTest::newRow("separate git directory") << "--separate-git-dir ../elsewhere";
    }

    void everyKindOfCloneTellsTheWholePush()
    {
        QFETCH(const QString, options);
        CaptureFixture fixture;
        fixture.sh("for i in 1 2 3; do echo $i >file; git commit -qam $i; done; git push -q");
        const QJsonValue repositoryId = fixture.take().at(0)["source"]["repository_id"];
        enterClone(fixture, options, "dépôt à moi");
        const QStringList made{fixture.commit("B", "new"), fixture.commit("C")};
        fixture.git({"push", "origin", "main", "main:refs/heads/f"});
        const QList<QJsonObject> events = fixture.take();
        QCOMPARE(events.size(), 2);
        for (const QJsonObject& event : events) {
            QCOMPARE(event["source"]["repository_id"], repositoryId);
            QCOMPARE(commitsIn(event["data"].toObject()), made);
            QCOMPARE(event["data"]["forced"], false);
            QCOMPARE(event["data"]["commits_truncated"], false);
            QCOMPARE(event["data"]["commits"][0]["added"], QJsonArray{"new"});
        }
    }

    void aLinkedWorktreeIsTheSameRepository()
    {
        CaptureFixture fixture;
        fixture.git({"worktree", "add", "-qb", "f", "../linked"});
        fixture.directory = fixture.path("linked");
        const QString made = fixture.commit();
        fixture.git({"push", "origin", "f"});
        const QJsonObject event = fixture.take().at(0);
        QCOMPARE(event["source"]["repository_id"], repositoryOf(fixture)["id"]);
        QCOMPARE(commitsIn(event["data"].toObject()), QStringList{made});
    }

    void aSubmodulesPushIsItsOwn()
    {
        CaptureFixture fixture(
            "git clone -q --bare . ../sub.git; git -c protocol.file.allow=always submodule -q add "
            "\"$ROOT/sub.git\" sub; git commit -qm Sub; git push -q");
        const QString advance = "git -C sub commit -qm S --allow-empty; git commit -qam Bump; "
                                "git push -q --recurse-submodules=";
        fixture.sh(advance + "only");
        QCOMPARE(fixture.takeNames(), QStringList());
        fixture.directory = fixture.path("work/sub");
        fixture.addEndpoint("sub", fixture.receiver.url());
        fixture.directory = fixture.path("work");
        fixture.sh(advance + "on-demand");
        QStringList repositories;
        for (const QJsonObject& event : fixture.take())
            repositories << event["source"]["repository"].toString();
        repositories.sort();
        QCOMPARE(repositories, (QStringList{"remote", "sub"}));
    }

    void aMovedRepositoryCarriesOn_data()
    {
        QTest::addColumn<QString>("move");
        QTest::newRow("renamed") << "mv work moved";
        QTest::newRow("copied and deleted") << "cp -a work moved; rm -rf work";
        QTest::newRow("copied") << "cp -r work moved";
    }

    void aMovedRepositoryCarriesOn()
    {
        QFETCH(const QString, move);
        CaptureFixture fixture;
        fixture.sh("git tag v1; git commit -qm B --allow-empty; git push -q");
        const QJsonValue repositoryId = fixture.take().at(0)["source"]["repository_id"];
        fixture.directory = fixture.path();
        fixture.sh(move);
        fixture.directory = fixture.path("moved");
        fixture.sh("git tag t; git push -q origin v1");
        const QList<QJsonObject> events = fixture.take();
        QCOMPARE(namesOf(events), (QStringList{"tag t", "push v1", "release v1"}));
        QCOMPARE(events[0]["source"]["repository_id"], repositoryId);
        fixture.git({"tag", "later/on"});
        QCOMPARE(fixture.takeNames(), QStringList{"tag later/on"});
    }

    void aCopyThatStartsAnotherProjectIsNotTheEndpoints()
    {
        CaptureFixture fixture;
        fixture.sh(
            "git init -q --bare ../new.git; cp -a . ../new; cd ../new; githook enable; "
            "git remote set-url origin \"$ROOT/new.git\"; git tag t; git push -q origin main");
        QCOMPARE(fixture.takeNames(), QStringList());
        fixture.git({"tag", "ours"});
        QCOMPARE(fixture.takeNames(), QStringList{"tag ours"});
    }

    void aSeparateGitDirectoryIsKnownByItsWorkTree()
    {
        CaptureFixture fixture("mkdir ../gits; git init -q --separate-git-dir ../gits/work");
        QCOMPARE(repositoryOf(fixture)["path"], fixture.path("work"));
    }

    void aDeletedRepositoryIsShownAndCanBeDropped()
    {
        CaptureFixture fixture;
        fixture.directory = fixture.path();
        fixture.sh("rm -rf work; githook reconcile");
        VERIFY_CONTAINS(repositoryOf(fixture)["problem"].toString(), "no longer at");
        fixture.githook({"disable", fixture.path("work")});
        QVERIFY(repositoryOf(fixture).isUndefined());
    }

    void anEndpointAddedBeforeTheFirstRemoteStillApplies()
    {
        CaptureFixture fixture("git remote remove origin");
        fixture.sh("git remote add origin ../remote.git; git tag t; git push -q origin t");
        QCOMPARE(fixture.takeNames(), (QStringList{"tag t", "push t"}));
    }

    void anotherRepositoryIsNotTheEndpoints()
    {
        CaptureFixture fixture;
        fixture.sh("git clone -q --bare . ../second.git; git clone -q ../second.git ../second; cd "
                   "../second; "
                   "githook enable; git commit -qm B --allow-empty; git push -q");
        QCOMPARE(fixture.takeNames(), QStringList());
        VERIFY_CONTAINS(fixture.githook({"why"}), "does not cover");
    }

    void aRepositoryThatCannotBeReadIsRefusedByName()
    {
        Sandbox sandbox;
        sandbox.sh("git init -q --object-format=sha256 ../new");
        const ProcessResult outcome = sandbox.run({"githook", "enable", sandbox.path("new")});
        QCOMPARE(outcome.status, 1);
        VERIFY_CONTAINS(outcome.err, "SHA-256");
        QVERIFY(!QFile::exists(sandbox.path("new/.git/githook")));
    }
};

REGISTER_TEST_SUITE(NeighboursTest)
#include "neighbours_test.moc"

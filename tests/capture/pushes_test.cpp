#include "capture/fixture.h"
#include "model/event.h"
#include "support/check.h"

using namespace githook;
using namespace githook::test;

/// Each runs with and without git's exit status.
class PushesTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<CaptureFixture> fixture;

    void rejectOnRemote(const QString& ref)
    {
        fixture->sh("printf '#!/bin/sh\\ntest $1 != " + ref +
                    "\\n' >../remote.git/hooks/update; chmod +x ../remote.git/hooks/update");
    }

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<QString>("exitStatus");
        QTest::newRow("with exit status") << "1";
        QTest::newRow("without") << "0";
    }

    void init()
    {
        QFETCH_GLOBAL(const QString, exitStatus);
        if (exitStatus == "1" && !kernelReportsExitStatus())
            QSKIP("this kernel does not report git's exit status");
        fixture = std::make_unique<CaptureFixture>();
        fixture->environment.insert("GITHOOK_EXIT_STATUS", exitStatus);
    }

    void cleanup() { fixture.reset(); }

    /// A tag has no tracking ref, so only the exit status can confirm its push.
    void confirmsTagPushOnlyWithExitStatus()
    {
        QFETCH_GLOBAL(const QString, exitStatus);
        fixture->sh("git push -q origin HEAD:refs/tags/t");
        QCOMPARE(fixture->takeOne()["evidence"], exitStatus == "1" ? "confirmed" : "inferred");
    }

    void aNewBranchListsWhatTheRemoteLacked()
    {
        fixture->git({"checkout", "-qb", "f"});
        const QStringList made{fixture->commit("B"), fixture->commit("C", "other")};
        fixture->git({"push", "origin", "f"});
        const QJsonObject data = fixture->takeOne();
        QCOMPARE(data["created"], true);
        QCOMPARE(data["forced"], false);
        QCOMPARE(data["before"], noObject);
        QCOMPARE(data["evidence"], "confirmed");
        QCOMPARE(commitsIn(data), made);
        QCOMPARE(data["commits"][0]["modified"], QJsonArray{"file"});
        QCOMPARE(data["head_commit"]["added"], QJsonArray{"other"});
    }

    void aNewBranchAtAKnownTipListsNothing()
    {
        fixture->git({"push", "origin", "main:refs/heads/f"});
        const QJsonObject data = fixture->takeOne();
        QCOMPARE(commitsIn(data), QStringList());
        QCOMPARE(data["head_commit"]["id"], fixture->id("main"));
    }

    void newBranchesAreJudgedByTheRemoteAsItWasBeforeThePush()
    {
        fixture->stopAgent();
        const QString made = fixture->commit();
        fixture->sh("git push origin main:refs/heads/f main:refs/heads/g; git push origin main");
        const QList<QJsonObject> events = fixture->take();
        QCOMPARE(namesOf(events), (QStringList{"push f", "push g", "push main"}));
        for (const QJsonObject& event : events)
            QCOMPARE(commitsIn(event["data"].toObject()), QStringList{made});
    }

    void aForcePushBackwardsHasNoCommits()
    {
        const QString a = fixture->id("HEAD");
        const QString b = fixture->commit();
        fixture->git({"push"});
        fixture->take();
        fixture->sh("git reset -q --hard HEAD^; git push -f");
        const QJsonObject data = fixture->takeOne();
        QCOMPARE(data["forced"], true);
        QCOMPARE(data["before"], b);
        QCOMPARE(data["after"], a);
        QCOMPARE(data["total_commits"], 0);
    }

    void aForcePushOverUnfetchedWorkNamesIt()
    {
        const QString c =
            fixture->asOther("git commit -qm C --allow-empty; git push -q; git rev-parse HEAD");
        const QString b = fixture->commit();
        fixture->git({"push", "-f"});
        const QJsonObject data = fixture->takeOne();
        QCOMPARE(data["before"], c);
        QCOMPARE(data["forced"], true);
        QCOMPARE(commitsIn(data), QStringList{b});
    }

    void thereBackAndThereAgainIsThreeEvents_data()
    {
        QTest::addColumn<QString>("first");
        QTest::addColumn<QString>("rest");
        QTest::addColumn<bool>("isLive");
        for (const bool isLive : {true, false}) {
            const QString hooked = "--verify";
            const QString skipped = "--no-verify";
            QTest::addRow("recorded %d", isLive) << hooked << hooked << isLive;
            QTest::addRow("unrecorded %d", isLive) << skipped << skipped << isLive;
            QTest::addRow("first unrecorded %d", isLive) << skipped << hooked << isLive;
            QTest::addRow("first recorded %d", isLive) << hooked << skipped << isLive;
        }
    }

    void thereBackAndThereAgainIsThreeEvents()
    {
        QFETCH(const QString, first);
        QFETCH(const QString, rest);
        QFETCH(const bool, isLive);
        const QString a = fixture->id("HEAD");
        const QString b = fixture->commit();
        if (!isLive)
            fixture->stopAgent();
        // One time for all, so that the first and the last line are identical.
        fixture->sh(QString("export GIT_COMMITTER_DATE=\"$(date +%s) +0000\"; git push %1; "
                            "git push -f %2 origin HEAD^:main; git push %2")
                        .arg(first, rest));
        QStringList afters;
        for (const QJsonObject& event : fixture->take())
            afters << event["data"]["after"].toString();
        QCOMPARE(afters, (QStringList{b, a, b}));
    }

    void aDeletionIsOneEvent()
    {
        fixture->git({"push", "origin", "main:refs/heads/f"});
        fixture->take();
        fixture->git({"push", "origin", ":f"});
        const QJsonObject data = fixture->takeOne();
        QCOMPARE(data["deleted"], true);
        QCOMPARE(data["after"], noObject);
        QVERIFY(data["head_commit"].isNull());
    }

    void anAnnotatedTagIsAPushAndARelease()
    {
        fixture->sh("git tag -am Notes v1.0.0; git push origin v1.0.0");
        const QList<QJsonObject> events = fixture->take();
        QCOMPARE(namesOf(events), (QStringList{"tag v1.0.0", "push v1.0.0", "release v1.0.0"}));
        QCOMPARE(events[1]["data"]["after"], fixture->id("v1.0.0"));
        QCOMPARE(events[1]["data"]["head_commit"]["id"], fixture->id("HEAD"));
        QCOMPARE(events[2]["data"]["notes"], "Notes");
        QCOMPARE(events[2]["data"]["prerelease"], false);
        fixture->sh("git push origin :v1.0.0; git push origin v1.0.0");
        QCOMPARE(fixture->takeNames(), (QStringList{"push v1.0.0", "push v1.0.0"}));
    }

    void aBackupGetsNothingAndAFetchedTagIsNoRelease()
    {
        fixture->asOther("git tag -am Theirs v2.0.0; git push -q origin v2.0.0");
        fixture->sh("git init -q --bare ../backup.git; git remote add backup ../backup.git; "
                    "git fetch -q --tags; git push backup main v2.0.0");
        QCOMPARE(fixture->takeNames(), QStringList());
        fixture->githook({"endpoint", "set", "all", "--remote", "*"});
        fixture->sh("git push backup :v2.0.0; git push backup v2.0.0");
        QCOMPARE(fixture->takeNames(), (QStringList{"push v2.0.0", "push v2.0.0"}));
    }

    void whatDidNotHappenIsNoEvent()
    {
        rejectOnRemote("refs/heads/bad");
        fixture->git({"push"});
        fixture->commit();
        const QList<std::tuple<QString, int, QString>> pushes{
            {"--dry-run", 0, "main -> main"},
            {"-fn", 0, "main -> main"},
            {"--dry origin main", 0, "main -> main"},
            {"origin main:refs/heads/bad", 1, "main -> bad (hook declined)"},
            {"--atomic origin main main:refs/heads/bad", 1, "main -> main (atomic push failure)"},
            {"origin :refs/heads/absent", 0, "[deleted]"}};
        for (const auto& [arguments, expectedStatus, expectedOutput] : pushes) {
            const ProcessResult result = fixture->run(("git push " + arguments).split(' '));
            VERIFY_CONTAINS(result.err, expectedOutput);
            QCOMPARE(result.status, expectedStatus);
        }
        fixture->asOther("git commit -qm C --allow-empty; git push -q");
        QCOMPARE(fixture->run({"git", "push"}).status, 1);
        QCOMPARE(fixture->takeNames(), QStringList());
        QCOMPARE(fixture->undecided(), QJsonArray());
    }

    void anUpToDatePushThatMovesAStaleTrackingRefIsNoEvent()
    {
        fixture->commit();
        fixture->sh("git push \"$(git remote get-url origin)\" main");
        QCOMPARE(fixture->takeOne().value("remote")["name"], "origin");
        fixture->git({"push"});
        QCOMPARE(fixture->takeNames(), QStringList());
    }

    void ofTwoRefsOnlyTheAcceptedOneIsAnEvent()
    {
        rejectOnRemote("refs/heads/bad");
        fixture->commit();
        QCOMPARE(fixture->run({"git", "push", "origin", "main", "main:refs/heads/bad"}).status, 1);
        QCOMPARE(fixture->takeOne()["ref"], "refs/heads/main");
    }

    void pushesThatLeaveNoTrackingRefAreEvents()
    {
        fixture->commit();
        fixture->sh("git push origin HEAD:refs/for/main; "
                    "git config remote.origin.fetch +refs/heads/main:refs/remotes/origin/main; "
                    "git checkout -q --detach; git push origin HEAD:refs/heads/f");
        QCOMPARE(fixture->takeNames(), (QStringList{"push refs/for/main", "push f"}));
    }

    void aRewrittenUrlIsStillItsRemote()
    {
        fixture->sh(
            R"(git remote set-url origin here:remote.git; git config "url./nowhere/.insteadOf" here:
git config "url.$ROOT/.pushInsteadOf" here:; git commit -qm B --allow-empty; git push -q --no-verify)");
        const QJsonValue remote = fixture->takeOne().value("remote");
        QCOMPARE(remote["name"], "origin");
        QCOMPARE(remote["url"], fixture->path("remote.git"));
    }

    void eachPushUrlHasItsEvent()
    {
        fixture->sh("git clone -q --bare . ../second.git; for r in remote second; do "
                    "git remote set-url --add --push origin \"$ROOT/$r.git\"; done");
        fixture->commit();
        fixture->git({"push"});
        QStringList urls;
        for (const QJsonObject& event : fixture->take())
            urls << event["data"]["remote"]["url"].toString();
        QCOMPARE(urls, (QStringList{fixture->path("remote.git"), fixture->path("second.git")}));

        rejectOnRemote("refs/heads/main");
        fixture->commit();
        QCOMPARE(fixture->run({"git", "push"}).status, 1);
        QCOMPARE(fixture->takeOne().value("remote")["url"], fixture->path("second.git"));
    }

    void onlyTheNewestTwentyCommitsAreListed()
    {
        fixture->sh("for i in $(seq 25); do git commit -qm $i --allow-empty; done; git push");
        const QJsonObject data = fixture->takeOne();
        QCOMPARE(commitsIn(data),
                 fixture->git({"rev-list", "--reverse", "-20", "HEAD"}).split('\n'));
        QCOMPARE(data["total_commits"], 25);
        QCOMPARE(data["commits_truncated"], true);
    }

    void aPushThatCannotBeLookedIntoIsUndecided()
    {
        // An ssh that logs the ways in which it could prompt, and fails unless it is pushing.
        fixture->sh(R"sh(cat >../ssh <<'END'
#!/bin/sh
for command; do :; done
(: </dev/tty) 2>/dev/null && terminal=terminal
echo ${command%% *} $terminal $DISPLAY $SSH_ASKPASS >>"$0.log"
case $command in *upload-pack*) exit 255 ;; esac
exec sh -c "$command"
END
chmod +x ../ssh; git config core.sshCommand "$ROOT/ssh"; git config ssh.variant simple
git remote set-url origin "host:$ROOT/remote.git"; git tag v1; git tag v2)sh");
        const ProcessResult push = fixture->runOnTerminal(
            "GITHOOK_EXIT_STATUS=0 DISPLAY=display SSH_ASKPASS=askpass git push origin v1 v2 && "
            "until grep -q upload-pack ../ssh.log; do sleep 0.02; done");
        QCOMPARE(push.status, 0);
        QCOMPARE(fixture->sh("cat ../ssh.log"),
                 "git-receive-pack terminal display askpass\ngit-upload-pack");
        QCOMPARE(fixture->takeNames(), (QStringList{"tag v1", "tag v2"}));
        const QJsonArray undecided = fixture->undecided();
        QCOMPARE(undecided.size(), 2);

        QCOMPARE(fixture->run({"githook", "wait"}).status, 1);
        fixture->githook({"undecided", "send", undecided[0]["id"].toString()});
        fixture->githook({"undecided", "dismiss", undecided[1]["id"].toString()});
        QCOMPARE(fixture->takeNames(), (QStringList{"push v1", "release v1"}));
        QCOMPARE(fixture->undecided(), QJsonArray());
    }

    void theRemoteIsAskedAtTheUrlThatWasPushedTo()
    {
        fixture->sh(R"(git clone -q --bare . ../mirror.git
git config "url.$ROOT/mirror.git.insteadOf" "$ROOT/remote.git"
git config "url.$ROOT/remote.git.pushInsteadOf" "$ROOT/remote.git"; git tag t; git push -q origin t)");
        QCOMPARE(fixture->takeNames(), (QStringList{"tag t", "push t"}));
    }

    void anInterruptedPushIsOneEventIfItLands_data()
    {
        QTest::addColumn<QString>("then");
        QTest::newRow("the remote goes on") << "git -C ../remote.git fetch -q ../work main:main";
        QTest::newRow("pushed again") << "git push -q";
        QTest::newRow("beside a damaged record")
            << "git -C ../remote.git fetch -q ../work main:main";
    }

    void anInterruptedPushIsOneEventIfItLands()
    {
        QFETCH(const QString, then);
        if (QByteArray(QTest::currentDataTag()).contains("damaged"))
            fixture->sh("echo junk >../state/githook/spool/1-1.push");
        // A remote that presses Ctrl-C in the first push, and tells when it has been asked.
        fixture->sh(R"sh(mkfifo ../asked; cat >../ssh <<'END'
#!/bin/sh
for command; do :; done
sh -c "$command"
case $command in *upload-pack*) [ ! -p "$ROOT/asked" ] || echo >"$ROOT/asked" ;; esac
END
printf '#!/bin/sh\nrm "$0"; kill -INT 0\n' >../remote.git/hooks/pre-receive
chmod +x ../ssh ../remote.git/hooks/pre-receive
git config core.sshCommand "$ROOT/ssh"; git config ssh.variant simple
git remote set-url origin "host:$ROOT/remote.git")sh");
        const QString made = fixture->commit();
        fixture->sh("env --default-signal=INT setsid -w git push -q || status=$?; "
                    "test $status = 130; read -r _ <../asked; rm ../asked; " +
                    then);
        QCOMPARE(fixture->takeOne()["after"], made);
        QCOMPARE(fixture->undecided(), QJsonArray());
    }

    void aRemoteRenamedThereAndBackRepeatsNothing()
    {
        fixture->commit();
        fixture->git({"push"});
        fixture->takeOne();
        fixture->sh("git remote rename origin up; git remote rename up origin");
        QCOMPARE(fixture->takeNames(), QStringList());
    }

    void anEndpointCanHoldInferredPushes()
    {
        fixture->githook({"endpoint", "set", "all", "--evidence", "confirmed"});
        fixture->commit();
        fixture->git({"push", "--no-verify"});
        QCOMPARE(fixture->takeNames(), QStringList());
        fixture->githook({"undecided", "send", fixture->undecided().at(0)["id"].toString()});
        QCOMPARE(fixture->takeOne()["evidence"], "inferred");
    }

    void aPushOutlivesItsRepository()
    {
        fixture->stopAgent();
        const QString made = fixture->commit();
        fixture->git({"push"});
        fixture->stopAgent();
        fixture->directory = fixture->path();
        fixture->sh("rm -rf work");
        QCOMPARE(fixture->takeOne()["after"], made);
    }
};

REGISTER_TEST_SUITE(PushesTest)
#include "pushes_test.moc"

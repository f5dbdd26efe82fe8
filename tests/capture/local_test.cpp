#include "base/clock.h"
#include "base/files.h"
#include "capture/fixture.h"
#include "support/check.h"

using namespace githook;
using namespace githook::test;

class LocalTest : public QObject
{
    Q_OBJECT

    static constexpr const char* conflict =
        "git checkout -qb f; echo f >file; git commit -qam F; git checkout -q main; "
        "echo m >file; git commit -qam M; git merge f >/dev/null || :";

private slots:
    void aTagArrivesWithoutBeingAskedFor()
    {
        CaptureFixture fixture;
        fixture.git({"tag", "deep/er/light"});
        WAIT_UNTIL(fixture.receiver.requests.size() == 1);
        const QJsonObject light = fixture.takeOne();
        QCOMPARE(light["tag_name"], "deep/er/light");
        QCOMPARE(light["annotated"], false);
        QVERIFY(light["message"].isNull() && light["previous"].isNull());

        const QString first = fixture.id("HEAD");
        const QString second = fixture.commit();
        fixture.git({"tag", "-fam", "Moved", "deep/er/light"});
        const QJsonObject moved = fixture.takeOne();
        QCOMPARE(moved["previous"], first);
        QCOMPARE(moved["target"], second);
        QCOMPARE(moved["tag_object"], fixture.id("deep/er/light"));
        QCOMPARE(moved["tagger"]["email"], "dev@example.com");
        QCOMPARE(moved["message"], "Moved");
    }

    void aTagMadeAgainAtOnceIsANewEvent()
    {
        CaptureFixture fixture;
        fixture.environment.insert("GIT_COMMITTER_DATE", "1800000000 +0000");
        for (int i = 0; i < 2; ++i) {
            fixture.sh("git tag -d t 2>/dev/null || :; git tag t");
            QCOMPARE(fixture.takeNames(), QStringList{"tag t"});
        }
    }

    void mergesNameTheirSources()
    {
        CaptureFixture fixture(
            "for b in a b c d; do git checkout -qb $b main; git commit -qm $b --allow-empty; done; "
            "git checkout -q main");
        const QString start = fixture.id("main");
        fixture.git({"merge", "a"});
        const QJsonObject forward = fixture.takeOne();
        QCOMPARE(forward["fast_forward"], true);
        QCOMPARE(forward["source_branch"], "a");
        QCOMPARE(forward["before"], start);
        fixture.git({"merge", "-m", "In my own words", "b"});
        const QJsonObject real = fixture.takeOne();
        QCOMPARE(real["parents"], (QJsonArray{fixture.id("a"), fixture.id("b")}));
        QCOMPARE(real["source_branch"], "b");
        QCOMPARE(real["strategy"], "ort");
        QCOMPARE(real["total_commits"], 2);
        fixture.git({"merge", "--no-edit", "c", "d"});
        QCOMPARE(fixture.takeOne()["source_branches"].toArray(), (QJsonArray{"c", "d"}));
    }

    void aConflictedMergeCountsOnceCommitted()
    {
        CaptureFixture fixture;
        fixture.sh(QString(conflict) + "; git merge --abort");
        QCOMPARE(fixture.takeNames(), QStringList());
        fixture.sh("git merge f >/dev/null || :; echo both >file; git commit -qam Resolved");
        const QJsonObject data = fixture.takeOne();
        QCOMPARE(data["merge_commit"], fixture.id("HEAD"));
        QCOMPARE(data["source_branch"], "f");
        fixture.git({"commit", "--amend", "-qm", "Reworded"});
        QCOMPARE(fixture.takeNames(), QStringList());
    }

    void housekeepingIsNoEvent_data()
    {
        QTest::addColumn<bool>("isLive");
        QTest::newRow("live") << true;
        QTest::newRow("agent down") << false;
    }

    void housekeepingIsNoEvent()
    {
        QFETCH(const bool, isLive);
        CaptureFixture fixture;
        fixture.sh("git checkout -qb f; git commit -qm F --allow-empty; git checkout -q main; "
                   "git merge -q --no-ff --no-edit f; git tag -am T t; git push -q origin main t");
        QCOMPARE(fixture.take().size(), 4);
        if (!isLive)
            fixture.stopAgent();
        fixture.asOther("git commit -qm C --allow-empty; git tag -am V v9; git push -q origin "
                        "HEAD:main HEAD:refs/heads/g v9");
        const ProcessResult outcome = fixture.run(
            {"sh", "-ec",
             "git pull -q --ff-only --tags; git gc -q; git pack-refs --all; "
             "git remote rename --no-progress origin up; git branch -m main trunk; git "
             "branch -c trunk copy; "
             "git reflog expire --rewrite --all; git checkout -q f; echo x >x; git add x; "
             "git commit -qm X; git rebase -q trunk; git checkout -q trunk; "
             "git merge -q --squash f >/dev/null; git commit -qm Squashed; git branch -m "
             "copy again; "
             "git checkout -q --detach; git merge -q --no-edit f; git gc -q"});
        QCOMPARE(outcome.err, "");
        QCOMPARE(outcome.status, 0);
        QCOMPARE(fixture.takeNames(), QStringList());
        QCOMPARE(fixture.call("reconcile")["found"], 0);
    }

    void aLogThatGitIsStillCopyingIsNotRead()
    {
        CaptureFixture fixture;
        fixture.commit();
        fixture.git({"push"});
        fixture.takeOne();
        // The steps of `git remote rename` in git 2.56, with a pass between two of them.
        fixture.sh(R"sh(cd .git; touch packed-refs.lock; old=refs/remotes/origin new=refs/remotes/up
git config remote.up.url "$ROOT/remote.git"; git config remote.up.fetch "+refs/heads/main:$new/main"
cp -r $old $new; cp -r logs/$old logs/$new; githook reconcile
tail -n 1 logs/$old/main | sed "s|\t.*|\tremote: renamed $old/main to $new/main|" >>logs/$new/main
rm packed-refs.lock)sh");
        fixture.take();
        VERIFY_CONTAINS(fixture.githook({"metrics"}),
                        "githook_events_total{type=\"git.push\"} 1\n");
    }

    void aMergeSurvivesTheRenamingAndCopyingOfItsBranch()
    {
        CaptureFixture fixture(
            "git checkout -qb f; git commit -qm F --allow-empty; git checkout -q main");
        fixture.stopAgent();
        fixture.sh("git merge -q f; git branch -c copy; git branch -m trunk");
        QCOMPARE(fixture.takeNames(), QStringList{"merge main"});
    }

    void whatHappenedWhileNothingRanArrivesInOrderWithItsTime()
    {
        CaptureFixture fixture(
            "git checkout -qb f; git commit -qm F --allow-empty; git checkout -q main");
        fixture.stopAgent();
        const Millis start = systemTime();
        fixture.sh("git push -q origin f; git tag t; git merge -q f; git push -q");
        fixture.stopAgent();
        const Millis end = systemTime();
        const QList<QJsonObject> events = fixture.take();
        QCOMPARE(namesOf(events), (QStringList{"push f", "tag t", "merge main", "push main"}));
        for (const QJsonObject& event : events) {
            const Millis time = parseTime(event["occurred_at"].toString()).value_or(0);
            QVERIFY(time >= start && time <= end);
        }
        VERIFY_CONTAINS(fixture.githook({"metrics"}), "githook_reconciled_events_total 4");
        fixture.stopAgent();
        QCOMPARE(fixture.takeNames(), QStringList());
    }

    void thePastIsNeverSent()
    {
        CaptureFixture fixture(
            "git tag --create-reflog v1; git checkout -qb f; git commit -qm F --allow-empty; "
            "git checkout -q main; git merge -q f; git push -q");
        fixture.git({"push", "origin", "v1"});
        QCOMPARE(fixture.takeNames(), QStringList{"push v1"});

        fixture.sh("git tag v2; git commit -qm G --allow-empty; git push -q");
        fixture.take();
        fixture.stopAgent();
        fixture.sh("rm ../state/githook/queue.db*; git commit -qm H --allow-empty; git push -q");
        QCOMPARE(fixture.takeOne()["after"], fixture.id("HEAD"));
    }

    void aReleaseCanBePublishedByHand()
    {
        CaptureFixture fixture("git tag nightly-1.2.0-rc.1; echo Notes >../notes");
        fixture.githook({"release", "nightly-1.2.0-rc.1", "--notes-file", "../notes", "--asset",
                         "https://example.com/app.tar.gz"});
        const QJsonObject data = fixture.takeOne();
        QCOMPARE(data["notes"].toString().trimmed(), "Notes");
        QCOMPARE(data["prerelease"], true);
        QCOMPARE(data["assets"][0]["name"], "app.tar.gz");
        VERIFY_CONTAINS(fixture.run({"githook", "release", "absent"}).err, "no tag 'absent'");
    }

    void messagesArriveAsText()
    {
        CaptureFixture fixture;
        const QString message = "🎉 \"quoted\" \\ \x01\x1b[31m\n\nSecond\tparagraph";
        fixture.commit(message);
        fixture.sh(R"sh(printf 'caf\351' >../m
git -c i18n.commitEncoding=ISO-8859-1 commit -q --allow-empty -F ../m
raw=$(git cat-file commit HEAD | sed "/^encoding/d; s/^parent.*/parent $(git rev-parse HEAD)/" |
    git hash-object -t commit -w --stdin)
git push -q origin $raw:main)sh");
        const QJsonValue commits = fixture.takeOne().value("commits");
        QCOMPARE(commits[0]["message"], message);
        QCOMPARE(commits[1]["message"], "caf\u00e9");
        QCOMPARE(commits[2]["message"], "caf\ufffd");
    }

    void anEnvelopeStaysUnderItsLimitAndMarksEachCut()
    {
        CaptureFixture fixture;
        writeBytes(fixture.path("m"), QByteArray("\x01🎉").repeated(60'000));
        fixture.sh("blob=$(git rev-parse HEAD:file); seq -f \"100644 $blob\t%0100g\" 3000 | "
                   "git update-index --index-info; git commit -qF ../m");
        fixture.commit("Small");
        fixture.git({"push"});
        const QJsonValue commits = fixture.takeOne().value("commits");
        QVERIFY(fixture.receiver.requests[0].body.size() < qsizetype(256) * 1024);
        QCOMPARE(commits[0]["files_truncated"], true);
        QCOMPARE(commits[0]["message_truncated"], true);
        QVERIFY(!commits[0]["message"].toString().contains(QChar::ReplacementCharacter));
        QCOMPARE(commits[1]["files_truncated"], false);
        QCOMPARE(commits[1]["message"], "Small");
    }

    void aTokenInARemotesUrlIsWrittenNowhere()
    {
        // A remote helper that takes such a URL, and serves it from the bare repository.
        CaptureFixture fixture(R"sh(mkdir ../bin; cat >../bin/git-remote-https <<END
#!/bin/sh
read -r _; printf 'connect\n\n'; read -r _ service; echo; exec \$service "$ROOT/remote.git"
END
chmod -R +x ../bin; git remote set-url origin https://u:TOKEN@example.test/o/r.git)sh");
        fixture.environment.insert("GIT_EXEC_PATH", fixture.path("bin"));
        fixture.environment.insert("GITHOOK_EXIT_STATUS", "0");
        fixture.stopAgent();
        fixture.sh("git tag v1; git commit -qm B --allow-empty; git push -q origin main v1");
        fixture.asOther("git commit -qm C --allow-empty; git push -qf");
        fixture.sh("git commit -qm D --allow-empty; "
                   "git pull -q --no-rebase --no-edit \"$(git remote get-url origin)\" main; "
                   "git push -q \"$(git remote get-url origin)\" main");
        fixture.stopAgent();
        QCOMPARE(fixture.filesHolding("TOKEN"), QStringList());
        const QList<QJsonObject> events = fixture.take();
        QCOMPARE(namesOf(events), (QStringList{"tag v1", "push main", "push v1", "release v1",
                                               "merge main", "push main"}));
        QCOMPARE(events[1]["data"]["remote"]["url"], "https://example.test/o/r.git");
        QCOMPARE(events[1]["source"]["repository"], "o/r");
        QCOMPARE(fixture.filesHolding("TOKEN"), QStringList());
        for (const HttpRequest& request : fixture.receiver.requests)
            QVERIFY(!request.body.contains("TOKEN"));
        QVERIFY(!fixture.sh("githook status --json; githook preview all; cat .git/githook/*")
                     .contains("TOKEN"));
    }

    void theActorIsTheIdentityInForce()
    {
        CaptureFixture fixture("printf '[user]\\nemail = work@example.com\\n' >~/work; "
                               "git config --global \"includeIf.gitdir:$PWD/.path\" ~/work");
        fixture.git({"tag", "a"});
        QCOMPARE(fixture.take().at(0)["actor"]["id"], "work@example.com");
        fixture.sh(
            "printf '[user]\\nemail = oss@example.com\\n' >~/oss; "
            "git config --global 'includeIf.hasconfig:remote.*.url:/**.path' ~/oss; git tag b");
        QCOMPARE(fixture.take().at(0)["actor"]["username"], "oss");
        fixture.sh("git config extensions.worktreeConfig true; git worktree add -qb f ../linked; "
                   "cd ../linked; git config --worktree user.email side@example.com; "
                   "git push -q origin f");
        QCOMPARE(fixture.take().at(0)["actor"]["username"], "side");
    }
};

REGISTER_TEST_SUITE(LocalTest)
#include "local_test.moc"

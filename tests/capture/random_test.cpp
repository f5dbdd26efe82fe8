#include "base/error.h"
#include "capture/fixture.h"
#include "support/check.h"

#include <QRandomGenerator>
#include <QRegularExpression>

#include <csignal>

using namespace githook;
using namespace githook::test;

namespace
{

// The remote keeps its own log of our pushes, and refuses the ref that $REFUSE names.
constexpr const char* remoteHooks = R"sh(cd ../remote.git; : >accepted; : >../made
printf '#!/bin/sh\n[ -n "$OTHER" ] || cat >>accepted\n' >hooks/post-receive
printf '#!/bin/sh\ntest "$1" != "$REFUSE"\n' >hooks/update
chmod +x hooks/post-receive hooks/update
cd ../work; for b in a b c/d; do git branch $b; done)sh";

/// Random git operations. What each did locally goes to the file "made".
class Session
{
public:
    Session(CaptureFixture& fixture, quint32 seed) : m_fixture(fixture), m_random(seed) {}

    void step()
    {
        const QString branch = pick({"main", "a", "b", "c/d"});
        const QString second = pick({"main", "a", "b", "c/d"});
        const QString tag = pick({"t1", "t2", "x/t3", "t4"});
        const QString commit = QString("git checkout -q %1; git commit -qm %2 --allow-empty; ")
                                   .arg(branch)
                                   .arg(++m_steps);
        const QString push = "git push -q " + m_remote + ' ';
        const QString refuse = "REFUSE=refs/heads/" + pick({branch, second}) + ' ';
        const QStringList plain{
            commit + push + branch,
            commit + push + branch,
            commit + push + "-f " + branch,
            commit + push + "-f " + branch + ' ' + second + ' ' + pick({"", "--tags"}),
            commit + push + "-f --all",
            commit + refuse + push + "-f " + branch + ' ' + second,
            commit + refuse + push + "-f --atomic " + branch + ' ' + second,
            commit + push + pick({"-fn ", "--dry-run "}) + branch,
            commit + "git push -qf \"$ROOT/remote.git\" " + branch,
            commit + push + "-f HEAD:refs/for/main",
            push + branch,
            push + "-f " + branch + "^:refs/heads/" + branch + "; " + push + "-f " + branch,
            push + "-f " + tag,
            "REFUSE=refs/tags/" + tag + ' ' + push + "-f " + tag,
            push + ":refs/tags/" + tag,
            "git fetch -q --no-tags " + m_remote,
            commit + "git tag -f " + pick({"", "-am Tag "}) + tag + " && echo $(git rev-parse " +
                tag + ") refs/tags/" + tag + " >>../made",
            commit + "git checkout -q " + second +
                "; was=$(git rev-parse HEAD); git merge -q --no-edit " + branch +
                "; [ $was = $(git rev-parse HEAD) ] || echo $(git rev-parse HEAD) refs/heads/" +
                second + " >>../made",
            pick({"git gc -q", "git pack-refs --all", "git reflog expire --rewrite --all"}),
            "git branch -m " + branch + " away; git branch -m away " + branch};
        const int choice = m_random.bounded(int(plain.size()) + 8);
        if (choice < plain.size())
            return run(plain[choice]);
        switch (choice - plain.size()) {
        case 0:
        case 1:
            // With a stale tracking ref, its entry would not be the truth.
            forgetTracking("git fetch -q --no-tags --prune " + m_remote);
            run(commit + push + "-f --no-verify " + branch);
            m_hasUnrecorded = true;
            return;
        case 2:
            return forgetTracking(push + ":refs/heads/" + pick({"a", "b", "c/d"}));
        case 3:
            m_fixture.asOther(
                QString("git commit -qm %1 --allow-empty; git push -qf origin HEAD:refs/heads/%2")
                    .arg(m_steps)
                    .arg(branch));
            return;
        case 4:
            return renameRemote();
        case 5:
            m_fixture.call("hello");
            return;
        default:
            m_fixture.environment.insert("GITHOOK_AUTOSTART", pick({"0", "1"}));
            m_fixture.endAgent(SIGKILL);
        }
    }

private:
    QString pick(const QStringList& choices)
    {
        return choices[m_random.bounded(int(choices.size()))];
    }

    /// Git may reject an operation, but a script that the shell or git cannot parse is an error.
    void run(const QString& script)
    {
        static const QRegularExpression usageError("usage:|not found|not a git command|Syntax");
        const QString errors = m_fixture.run({"sh", "-c", script}).err;
        if (errors.contains(usageError))
            throw Error(script + ": " + errors);
    }

    /// Git deletes a tracking log with its ref, and with it the only trace of an unrecorded push.
    void forgetTracking(const QString& script)
    {
        if (std::exchange(m_hasUnrecorded, false))
            m_fixture.call("wait");
        run(script);
    }

    void renameRemote()
    {
        const QString former = std::exchange(m_remote, m_remote == "origin" ? "up" : "origin");
        m_fixture.git({"remote", "rename", former, m_remote});
    }

    CaptureFixture& m_fixture;
    QRandomGenerator m_random;
    QString m_remote = "origin";
    int m_steps = 0;
    bool m_hasUnrecorded = false;
};

/// The lines, grouped by the ref that ends each, and otherwise in their order.
QStringList byRef(QStringList lines)
{
    std::ranges::stable_sort(lines, {}, [](const QString& line) { return line.section(' ', -1); });
    return lines;
}

} // namespace

/// GITHOOK_TEST_OPERATIONS and GITHOOK_TEST_SEED choose a longer or another run.
class RandomTest : public QObject
{
    Q_OBJECT

private slots:
    void eventsMatchTheRemotesOwnLog_data()
    {
        QTest::addColumn<QString>("exitStatus");
        QTest::newRow("with exit status") << "1";
        QTest::newRow("without") << "0";
    }

    void eventsMatchTheRemotesOwnLog()
    {
        QFETCH(const QString, exitStatus);
        if (exitStatus == "1" && !kernelReportsExitStatus())
            QSKIP("this kernel does not report git's exit status");
        CaptureFixture fixture(remoteHooks);
        fixture.environment.insert("GITHOOK_EXIT_STATUS", exitStatus);
        Session session(fixture, qEnvironmentVariable("GITHOOK_TEST_SEED", "1").toUInt());
        const int operationCount = qEnvironmentVariable("GITHOOK_TEST_OPERATIONS", "200").toInt();
        for (int i = 0; i < operationCount; ++i)
            session.step();
        fixture.take();

        // As they first arrived: a killed agent may send one again, under the same id.
        QSet<QString> ids;
        QStringList pushed;
        QStringList made;
        QSet<QString> tagPushEvidence;
        for (const QJsonObject& event : fixture.receiver.events()) {
            if (ids.contains(event["event_id"].toString()))
                continue;
            ids.insert(event["event_id"].toString());
            const auto field = [&](const char* key) { return event["data"][key].toString(); };
            if (event["event_type"] == "git.push" && field("ref").startsWith("refs/tags/"))
                tagPushEvidence << field("evidence");
            if (event["event_type"] == "git.push")
                pushed << field("before") + ' ' + field("after") + ' ' + field("ref");
            else if (event["event_type"] == "git.merge")
                made << field("merge_commit") + ' ' + field("ref");
            else
                made << event["data"]["tag_object"].toString(field("target")) + ' ' + field("ref");
        }
        const QStringList accepted = byRef(fixture.sh("cat ../remote.git/accepted").split('\n'));
        qInfo("%lld pushed refs, %lld tags and merges", accepted.size(), made.size());
        // Without these, a run in which every operation fails would match the empty log.
        QCOMPARE_GE(accepted.size(), operationCount / 4);
        QCOMPARE_GE(made.size(), operationCount / 50);
        QVERIFY(!tagPushEvidence.isEmpty());
        QCOMPARE(tagPushEvidence.contains("confirmed"), exitStatus == "1");
        QCOMPARE(fixture.undecided(), QJsonArray());
        pushed = byRef(pushed);
        // With what follows, which tells a lost event from a late one.
        for (qsizetype i = 0; i < std::max(pushed.size(), accepted.size()); ++i)
            QVERIFY2(pushed.value(i) == accepted.value(i),
                     qPrintable("sent:\n" + pushed.mid(i, 3).join('\n') + "\naccepted:\n" +
                                accepted.mid(i, 3).join('\n')));
        QCOMPARE(byRef(made), byRef(fixture.sh("cat ../made").split('\n')));
    }
};

REGISTER_TEST_SUITE(RandomTest)
#include "random_test.moc"

#include "base/files.h"
#include "bench/gitea.h"
#include "bench/process.h"
#include "bench/rows/rows.h"
#include "rpc/client.h"

#include <future>

namespace githook::bench
{
namespace
{

using Hook = Site::Hook;

struct Series {
    void add(const PushTimes& times)
    {
        push.add(times.push);
        latency.add(times.latency);
        total.add(times.total());
    }

    Samples push;
    Samples latency;
    Samples total;
};

/// Pushes of one commit. The sites take turns, so that a change in the machine's load hits all.
std::vector<Series> pushInTurns(const QList<Site*>& sites, int count)
{
    constexpr int warmUps = 3;
    QList<QStringList> commits;
    for (Site* site : sites)
        commits << site->addCommits(warmUps + count);
    std::vector<Series> series(size_t(sites.size()));
    for (int round = 0; round < warmUps + count; ++round) {
        for (int i = 0; i < sites.size(); ++i) {
            const PushTimes times = sites[i]->pushToMain(commits[i][round]);
            if (round >= warmUps)
                series[size_t(i)].add(times);
        }
    }
    return series;
}

/// 100,000 lines over the reflogs that a push touches, and 10,000 packed tags with a reflog each.
void age(Site& site)
{
    const QString id = site.git({"rev-parse", "HEAD"});
    for (const auto& [ref, message] :
         {std::pair("heads/main", "commit: A change"), {"remotes/origin/main", "update by push"}}) {
        QByteArray lines;
        for (int i = 0; i < 50'000; ++i)
            lines += QString("%1 %1 A Developer <dev@example.com> %2 +0000\t%3\n")
                         .arg(id, QString::number(1'600'000'000 + i), message)
                         .toLatin1();
        const QString file = site.directory + "/.git/logs/refs/" + ref;
        writeBytes(file, lines + readBytes(file));
    }
    site.sh("seq -f 'create refs/tags/t%g HEAD' 10000 | "
            "git update-ref --create-reflog -m 'fetch: storing tag' --stdin; git pack-refs --all");
}

/// Calls `status` every millisecond or so until `work` is done.
void probeDuring(Samples& answers, const std::function<void()>& work)
{
    auto client = rpc::Client::connect();
    std::atomic<bool> isDone = false;
    auto probing = std::async(std::launch::async, [&] {
        for (; !isDone; rest(1))
            answers.add(timeOf([&client] { client.call("status"); }));
    });
    {
        const auto finish = qScopeGuard([&isDone] { isDone = true; });
        work();
    }
    probing.get();
}

void largePush(Verdicts& verdicts, const QString& name, int commits, int files)
{
    Site site(Hook::Githook);
    const QString base = site.addCommits(1).last();
    site.pushToMain(base);
    const QString tip = site.addCommits(commits, files).last();
    const qint64 agent = site.agent();
    const double idle = residentMegabytes(agent);
    Samples log;
    Samples latency;
    Samples answers;
    for (int round = 0; round < 4; ++round) {
        const auto push = [&] {
            const size_t expected = site.sink.count() + 1;
            timeCommand(site, {"git", "push", "-q", "origin", tip + ":refs/heads/main"});
            const double returned = now();
            return site.sink.arrival(expected) - returned;
        };
        // Probing takes processor time, so it has a round of its own.
        round < 3 ? latency.add(push()) : probeDuring(answers, push);
        site.settle();
        log.add(timeCommand(site, {"git", "log", "--name-status", base + ".." + tip}));
        site.pushToMain(base);
    }
    show(name + ": git log --name-status", log);
    show(name + ": push returns to arrival", latency);
    show(name + ": status meanwhile", answers);
    // The agent gives memory back a few seconds after its last work.
    for (int i = 0; i < 100 && residentMegabytes(agent) > 1.1 * idle; ++i)
        rest(100);
    show(name + ": memory",
         figure(idle, "MB before, ") + figure(peakMegabytes(agent), "MB at most"));
    verdicts.atMost(name, latency.median(), "ms", {2, "git log's", log.median()});
    verdicts.atMost(name + ", slowest answer", answers.percentile(100), "ms", 10);
    verdicts.atMost(name + ", memory afterwards", residentMegabytes(agent), "MB",
                    {1.1, "that before", idle});
}

} // namespace

void pushRow(Verdicts& verdicts)
{
    Site plain(Hook::None);
    Site shell(Hook::Shell);
    Site ours(Hook::Githook);
    const auto series = pushInTurns({&plain, &shell, &ours}, 100);
    show("no hook", series[0].push);
    show("shell hook", series[1].push);
    const QJsonValue repository = ours.call("status").value("repositories")[0];
    show("githook (" + repository["hook"].toString() + " hook)", series[2].push);
    const auto added = [&series](size_t i) {
        return series[i].push.median() - series[0].push.median();
    };
    verdicts.atMost("added", added(2), "ms", {1.0 / 8, "the shell hook's", added(1)});
}

void latencyRow(Verdicts& verdicts)
{
    Site ours(Hook::Githook);
    Site older(Hook::Githook);
    older.environment.insert("GITHOOK_EXIT_STATUS", "0");
    const auto series = pushInTurns({&ours, &older}, 100);
    show("githook", series[0].latency);
    show("githook, as before Linux 6.15", series[1].latency);
    if (!Gitea::isInstalled())
        return verdicts.skip("median and p99", noGitea);
    Gitea gitea;
    const Samples theirs = pushInTurns({&gitea.site}, 20)[0].latency;
    show("Gitea", theirs);
    for (const auto& [i, suffix] : {std::pair(0U, ""), {1U, ", before Linux 6.15"}}) {
        verdicts.atMost(QString("median") + suffix, series[i].latency.median(), "ms",
                        {1.0 / 50, "Gitea's", theirs.median()});
        verdicts.atMost(QString("p99") + suffix, series[i].latency.percentile(99), "ms",
                        {1.0 / 20, "Gitea's", theirs.percentile(99)});
    }
}

void refsRow(Verdicts& verdicts)
{
    const auto measure = [](const QString& label, Hook hook, int rounds) {
        Samples totals;
        for (int round = 0; round < rounds; ++round) {
            Site site(hook);
            totals.add(site.push(toBranches(site.addCommits(200), "topic"), 200).total());
        }
        show(label, totals);
        return totals.median();
    };
    measure("no hook, until git returns", Hook::None, 5);
    const double theirs = measure("shell hook", Hook::Shell, 1);
    const double ours = measure("githook", Hook::Githook, 5);
    verdicts.atMost("all delivered", ours, "ms", {1.0 / 20, "the shell hook's", theirs});
}

void reflogRow(Verdicts& verdicts)
{
    Site plain(Hook::None);
    Site ours(Hook::Githook);
    Site oldPlain(Hook::None);
    Site oldOurs(Hook::None);
    age(oldPlain);
    age(oldOurs);
    show("enabling the old one", figure(timeOf([&] { oldOurs.useGithook(); }), "ms"));
    const auto series = pushInTurns({&plain, &ours, &oldPlain, &oldOurs}, 40);
    const auto share = [&series](const QString& name, size_t i) {
        show(name + ": push with no hook", series[i].push);
        show(name + ": push", series[i + 1].push);
        show(name + ": push returns to arrival", series[i + 1].latency);
        return series[i + 1].total.median() - series[i].push.median();
    };
    const double inNew = share("new", 0);
    verdicts.atMost("added to the push, and until arrival", share("old", 2), "ms",
                    {2, "a new repository's", inNew});
}

void largeRow(Verdicts& verdicts)
{
    largePush(verdicts, "10,000 commits", 10'000, 1);
    largePush(verdicts, "100,000 files", 1, 100'000);
}

} // namespace githook::bench

#include "bench/gitea.h"
#include "bench/process.h"
#include "bench/rows/rows.h"
#include "http/client.h"
#include "sql/database.h"

#include <QEventLoop>

namespace githook::bench
{
namespace
{

constexpr int backlog = 100'000;
constexpr int drainSeconds = 20;

/// Requests a second from `start` until all have come, or the time is up.
double drainRate(const QString& label, qint64 sender, Sink& sink, size_t total,
                 const std::function<void()>& start)
{
    const size_t before = sink.count();
    const double used = processorTime(sender);
    const double started = now();
    start();
    const bool isDone = sink.awaitCount(total, drainSeconds * 1000);
    const size_t count = sink.count() - before;
    const double seconds = ((isDone ? sink.arrival(total) : now()) - started) / 1000;
    const double rate = double(count) / seconds;
    show(label, QString("%1   %2 in %3%4, %5 of processor time each")
                    .arg(figure(rate, "/s"), QString::number(count), figure(seconds, "s"),
                         isDone ? "" : " (cut short)",
                         figure(1000 * (processorTime(sender) - used) / double(count), "µs")));
    return rate;
}

/// Gitea has no pause, so its queue fills while the receiver keeps it waiting.
double giteaDrainRate()
{
    constexpr int webhooks = 200;
    constexpr int pushes = 5;
    Gitea gitea(webhooks);
    Site& site = gitea.site;
    site.sink.hold();
    for (const QString& commit : site.addCommits(pushes))
        site.git({"push", "-q", "origin", commit + ":refs/heads/main"});
    site.sink.arrival(1);
    awaitQuiet(gitea.pid(), 500);
    return drainRate("Gitea", gitea.pid(), site.sink, size_t(webhooks) * pushes,
                     [&] { site.sink.release(); });
}

/// What the HTTP client and SQLite's commits allow by themselves: one ref needs one of each in
/// turn.
void showCeilings()
{
    constexpr int count = 5000;
    Site site(Site::Hook::None);
    http::Client client({.timeout = oneMinute, .maxBodyBytes = 1024});
    const http::Request request{
        site.sink.url(), {{"Content-Type", "application/json"}}, QByteArray(1500, ' ')};
    for (const int atOnce : {6, 1}) {
        QEventLoop loop;
        int finished = 0;
        const std::function<void()> post = [&] {
            client.send(request, [&](const http::Response&) {
                if (++finished + atOnce <= count)
                    post();
                else if (finished == count)
                    loop.quit();
            });
        };
        for (int i = 0; i < atOnce; ++i)
            post();
        show(QString("bare requests, %1 at a time").arg(atOnce),
             figure(count * 1000 / timeOf([&] { loop.exec(); }), "/s"));
    }
    Database database(site.path("bare.db"));
    database.execute("CREATE TABLE bare (value)");
    const double took = timeOf([&] {
        for (int i = 0; i < count; ++i)
            database.execute("INSERT INTO bare VALUES (1)");
    });
    show("bare SQLite commits", figure(count * 1000 / took, "/s"));
}

struct Drain {
    double rate = 0;
    double megabytes = 0;
};

Drain drain(const QString& label, int refs)
{
    Site site(Site::Hook::Githook);
    site.call("endpoint.pause");
    site.sends = false;
    // One new commit on each, as in the pushes that Gitea tells of.
    site.push(toBranches(QStringList(refs, site.addCommits(1)[0]), "topic"), 0);
    site.multiplyHistory(backlog / refs);
    const qint64 agent = site.agent();
    awaitQuiet(agent, 100);
    const double rate =
        drainRate(label, agent, site.sink, backlog, [&] { site.call("endpoint.resume"); });
    return {rate, peakMegabytes(agent)};
}

} // namespace

void drainRow(Verdicts& verdicts)
{
    showCeilings();
    const Drain many = drain("githook, 200 refs", 200);
    const Drain one = drain("githook, one ref", 1);
    if (Gitea::isInstalled()) {
        const double theirs = giteaDrainRate();
        verdicts.atLeast("many refs", many.rate, "/s", {30, "Gitea's", theirs});
        verdicts.atLeast("one ref", one.rate, "/s", {10, "Gitea's", theirs});
    } else {
        verdicts.skip("rates", noGitea);
    }
    verdicts.atMost("peak memory", std::max(many.megabytes, one.megabytes), "MB", 60);
}

void idleRow(Verdicts& verdicts)
{
    std::optional<Gitea> gitea;
    if (Gitea::isInstalled())
        gitea.emplace().site.pushToMain(gitea->site.addCommits(1)[0]);

    Site site(Site::Hook::None);
    site.sh("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=sink "
            "-addext subjectAltName=IP:127.0.0.1 -keyout ../tls.key -out ../tls.pem;"
            "for i in $(seq 199); do git clone -q ../remote.git ../clone$i; done");
    Sink secure({"127.0.0.1", 0, site.path("tls.pem"), site.path("tls.key")});
    site.addEndpoint("secure", secure.url(), {{"caFile", site.path("tls.pem")}});
    for (int i = 1; i < 200; ++i)
        site.call("repository.enable", {{"directory", site.path("clone") + QString::number(i)}});
    const qint64 agent = site.agent();
    site.pushToMain(site.addCommits(1)[0]);
    secure.arrival(1);

    // Time to close connections and give memory back, which is not yet quiet.
    rest(12'000);
    const qint64 before = wakeUps(agent);
    const qint64 giteaBefore = gitea ? wakeUps(gitea->pid()) : 0;
    rest(60'000);
    const auto report = [](const QString& label, qint64 pid, qint64 since) {
        const std::pair figures(residentMegabytes(pid), double(std::abs(wakeUps(pid) - since)));
        show(label, figure(figures.first, "MB, ") + figure(figures.second, "wake-ups"));
        return figures;
    };
    const auto [memory, woken] = report("githook", agent, before);
    if (gitea)
        verdicts.atMost("memory", memory, "MB",
                        {1.0 / 6, "Gitea's", report("Gitea", gitea->pid(), giteaBefore).first});
    else
        verdicts.skip("memory", noGitea);
    verdicts.atMost("a quiet minute", woken, "wake-ups", 0);
}

} // namespace githook::bench

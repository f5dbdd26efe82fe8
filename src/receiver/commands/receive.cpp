#include "base/glob.h"
#include "base/signals.h"
#include "base/text.h"
#include "base/url_secrets.h"
#include "receiver/commands/commands.h"
#include "receiver/commands/options.h"
#include "receiver/intake.h"
#include "receiver/job_filter.h"
#include "receiver/monitor.h"
#include "receiver/poller.h"
#include "receiver/pruner.h"
#include "receiver/worker.h"

#include <QCoreApplication>

namespace githook::receiver
{
namespace
{

JobPolicy parseJobPolicy(const Arguments& arguments)
{
    const QStringList knownNames = getKnownTriggerNames();
    for (const QString& glob : arguments.values("on")) {
        const QString pattern = glob.startsWith('!') ? glob.mid(1) : glob;
        const bool matchesKnownName = std::ranges::any_of(
            knownNames, [&](const QString& name) { return passes({pattern}, {name}); });
        if (matchesKnownName)
            continue;
        // Every type has a dot. A name with one may be a type that a later sender adds.
        const QString message = "--on: " + unknownName("event type", pattern, knownNames);
        if (!pattern.contains('.'))
            failUsage(message);
        terminal::printNote(message);
    }
    return {arguments.values("on"), arguments.has("latest-only")};
}

/// `server` is null for a receiver that only polls.
QString chooseQueueName(const Arguments& arguments, const HttpServer* server,
                        const QList<PollSettings>& feeds)
{
    if (arguments.has("queue")) {
        if (arguments.value("queue").trimmed().isEmpty())
            failUsage("--queue is empty; give a name, or leave it out");
        return arguments.value("queue");
    }
    if (arguments.has("store"))
        return "default";
    return server ? QString::number(QUrl(server->url()).port())
                  : formatWithoutSecrets(feeds.first().url);
}

void printOtherQueues(Store& store, QueueId ownQueue)
{
    const QMap<QString, qint64> counts = store.with(
        [&](Database& database) { return countWaitingInOtherQueues(database, ownQueue); });
    for (const auto& [name, count] : counts.asKeyValueRange())
        terminal::print("The queue " + name + " has " + counted(count, "waiting event") +
                        ", for a receiver with --queue " + shellQuoted(name));
}

WorkerSettings workerSettingsOf(const Arguments& arguments)
{
    WorkerSettings settings{{arguments.value("exec"), QProcessEnvironment::systemEnvironment(),
                             durationOf(arguments, "timeout", 10 * oneMinute)},
                            parseJobPolicy(arguments)};
    if (arguments.has("exec") && settings.command.text.trimmed().isEmpty())
        failUsage("--exec is empty; give a shell command, or leave it out to store events only");
    // The command has no use for our secrets, and whatever it prints is logged.
    for (const char* option : {"secret", "token", "store"}) {
        for (const QString& text : arguments.values(option)) {
            if (const QString reference = splitSource(text).second; reference.startsWith("env:"))
                settings.command.environment.remove(reference.mid(4).trimmed());
        }
    }
    settings.concurrency =
        size_t(arguments.number("concurrency", int(settings.concurrency), 1, 64));
    settings.maxAttempts =
        int(arguments.number("max-attempts", settings.maxAttempts, 1, 1'000'000));
    settings.retryBase = durationOf(arguments, "retry-base", settings.retryBase);
    settings.retryMax = durationOf(arguments, "retry-max", settings.retryMax);
    settings.lease = durationOf(arguments, "lease", settings.lease);
    if (settings.lease < 2 * oneSecond)
        failUsage("--lease must be at least 2s, since other receivers renew once a second");
    return settings;
}

QList<PollSettings> pollSettingsOf(const Arguments& arguments)
{
    const QStringList urls = arguments.values("poll");
    const QStringList tokens = arguments.values("token");
    if (urls.size() != tokens.size())
        failUsage("give one --token for each --poll, in the same order");
    QList<PollSettings> feeds;
    for (qsizetype i = 0; i < urls.size(); ++i) {
        QUrl url(urls[i]);
        rejectUnescapedPassword("--poll", url);
        if (url.host().isEmpty() || !url.userInfo().isEmpty() ||
            (url.scheme() != "http" && url.scheme() != "https"))
            failUsage("--poll takes a feed's URL, such as https://laptop.example:8443/events");
        checkPrivacy(arguments, url.host(), url.scheme() == "https", "poll over https");
        if (url.path().size() <= 1)
            url.setPath("/events");
        PollSettings feed{url, secretOf("token", tokens[i]), arguments.value("ca-file")};
        feed.interval = durationOf(arguments, "poll-interval", feed.interval);
        feed.maxInterval =
            durationOf(arguments, "poll-max", std::max(feed.interval, feed.maxInterval));
        feeds << feed;
    }
    return feeds;
}

void route(const Request& request, Reply reply, Intake& intake, Monitor& monitor)
{
    if (request.method == "POST")
        return intake.take(request, std::move(reply));
    if (const bool health = request.reads("/healthz"); health || request.reads("/metrics")) {
        QMetaObject::invokeMethod(qApp, [&monitor, health, reply = std::move(reply)] {
            reply(health ? monitor.health() : monitor.metrics());
        });
        return;
    }
    const Refusal refusal{405, "not_post", "POST a webhook, or GET /healthz or /metrics"};
    intake.note(refusal, request.peer);
    Response response = responseTo(refusal);
    response.headers << Header{"Allow", "POST"};
    reply(response);
}

int receive(const Arguments& arguments)
{
    if (!arguments.has("listen") && !arguments.has("poll"))
        failUsage("give --listen ADDRESS:PORT, --poll URL, or both");
    const WorkerSettings workerSettings = workerSettingsOf(arguments);
    const QList<PollSettings> feeds = pollSettingsOf(arguments);
    const Millis keepDuration = durationOf(arguments, "keep", 0, 36'500 * oneDay);
    const Trust trust = trustOf(arguments);
    LiveLog log;
    Metrics metrics;
    Store store(storeOf(arguments));
    std::optional<HttpServer> server;
    if (arguments.has("listen"))
        server.emplace(listeningOf(arguments));
    const QString queueName = chooseQueueName(arguments, server ? &*server : nullptr, feeds);
    const QueueId queue =
        store.with([&](Database& database) { return openQueue(database, queueName); });

    std::optional<Worker> worker;
    const auto onNews = [&worker] {
        if (worker)
            worker->noteArrival();
    };
    std::list<Poller> pollers;
    for (const PollSettings& feed : feeds)
        pollers.emplace_back(feed, trust, store, queue, log, metrics, onNews);
    Monitor monitor(store, queue, metrics);
    std::optional<Pruner> pruner;
    if (keepDuration > 0)
        pruner.emplace(store, queue, keepDuration, log);
    Intake intake(store.address(), queue, trust, log, metrics, onNews);

    onTermination(QCoreApplication::quit);
    if (server)
        terminal::print("Listening on " + server->url());
    for (const PollSettings& feed : feeds)
        terminal::print("Polling " + formatWithoutSecrets(feed.url));
    terminal::print("Storing events in " + store.address().label() + ", queue " + queueName +
                    (arguments.has("exec") ? "" : "; with no --exec, they wait there"));
    printOtherQueues(store, queue);
    terminal::flushOutput();

    if (arguments.has("exec"))
        worker.emplace(store.address(), queue, workerSettings, log, metrics);
    if (server)
        server->start(
            {[&](const Request& request, Reply reply) {
                 route(request, std::move(reply), intake, monitor);
             },
             [&](const Refusal& refusal, const QString& peer) { intake.note(refusal, peer); }});
    QCoreApplication::exec();

    pollers.clear();
    if (server)
        server->stop();
    if (worker) {
        worker->finish([] { QMetaObject::invokeMethod(qApp, &QCoreApplication::quit); });
        QCoreApplication::exec();
    }
    return terminal::exitSuccess;
}

} // namespace

terminal::Command receiveCommand()
{
    const QList<Option> own{
        storeOption(),
        {"queue", "NAME",
         "The store's queue to use (the port, else the polled URL; with --store, default)"},
        {"exec", "CMD", "The shell command to run for each push and release"},
        {.name = "on",
         .value = "TYPE",
         .help = "Run it for these instead: a glob on the event type, or deletion",
         .many = true},
        {"latest-only", {}, "Of the pushes that wait for one branch, run only the newest"},
        {"keep", "DURATION", "Delete a finished event's body and output after this time (never)"},
        {"concurrency", "N", "How many commands may run at once (4)"},
        {"timeout", "DURATION", "How long one run may take (10m)"},
        {"max-attempts", "N", "How many failed runs make a dead letter (10)"},
        {"retry-base", "DURATION", "The wait after the first failure; it doubles (1s)"},
        {"retry-max", "DURATION", "The longest wait between runs (1h)"},
        {"lease", "DURATION", "How long a silent receiver keeps the events it was running (10s)"},
        {.name = "poll", .value = "URL", .help = "A feed to poll", .many = true},
        {.name = "token", .value = "REF", .help = "That feed's token", .many = true},
        {"poll-interval", "DURATION", "The wait after news; it doubles while all is quiet (2s)"},
        {"poll-max", "DURATION", "The longest wait between polls (1m)"},
        {"ca-file", "FILE", "Trust only this PEM authority for feeds"},
    };
    return {
        .name = "receive",
        .summary = "Verify, store and act on webhooks",
        .details =
            "Checks each webhook's signature and time, stores it, answers 202, and only then runs "
            "CMD: once for each event, and one at a time for a ref. A push that is older than one "
            "that has started is kept as superseded. Pings, deletions, and local tags and merges "
            "are kept as skipped, unless --on names them. /healthz and /metrics are on the same "
            "port.\n"
            "CMD gets the event's JSON on standard input, and GITHOOK_EVENT_ID, "
            "GITHOOK_EVENT_TYPE, "
            "GITHOOK_REPOSITORY, GITHOOK_REF, GITHOOK_COMMIT and more in its environment. Exit "
            "status 0 means done, 65 means never retry, and any other means retry.",
        .options = trustOptions() + listenOptions(false) + own,
        .examples = {"githook receive --listen 127.0.0.1:8080 --secret file:secret --exec ./deploy",
                     "githook receive --poll https://laptop.example:8443 --token env:TOKEN \\\n"
                     "    --secret env:SECRET --store postgresql://githook@db.example/inbox"},
        .takesSecrets = true,
        .run = receive,
    };
}

} // namespace githook::receiver

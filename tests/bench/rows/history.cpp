#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "bench/process.h"
#include "bench/rows/rows.h"
#include "bench/site.h"
#include "receiver/store/inbox.h"
#include "receiver/store/store.h"
#include "rpc/client.h"
#include "terminal/table.h"

#include <array>
#include <csignal>

namespace githook::bench
{
namespace
{

constexpr int seedPushes = 50;
constexpr int seedEndpoints = 4;
constexpr int copiesForAMillion = 1'000'000 / (seedPushes * seedEndpoints);

/// Gives the site `copies` times 200 delivered deliveries.
void addHistory(Site& site, int copies)
{
    for (int i = 1; i < seedEndpoints; ++i)
        site.addEndpoint("more" + QString::number(i), site.sink.url());
    if (copies > 0)
        site.push(toBranches(site.addCommits(seedPushes), "topic"),
                  size_t(seedPushes) * seedEndpoints);
    if (copies > 1)
        site.multiplyHistory(copies);
    awaitQuiet(site.agent(), 100);
}

/// Gives the site a receiver's inbox, and a saved request. Returns an event's id.
QString addInbox(Site& site, int events)
{
    const QJsonObject envelope = site.sampleEnvelope();
    writeBytes(site.directory + "/request", signedPost(envelope, "bench"));
    QList<receiver::Arrival> arrivals;
    for (int i = 0; i < events; ++i)
        arrivals << receiver::Arrival{receiver::Event::parse(toJson(numbered(envelope, i))), i};
    receiver::Store({.path = site.directory + "/inbox"}).with([&](Database& database) {
        return receiver::addEvents(database, receiver::openQueue(database, "default"), arrivals,
                                   systemTime());
    });
    return arrivals[0].event.id();
}

/// Times each step of a tour as a command, or as the method behind it.
class Tour
{
public:
    struct Step {
        QString command;
        QString method;
        std::array<Samples, 2> times; ///< Of the command, and of the method.
    };

    Tour(int copies, int inboxEvents) : m_inboxEvent(addInbox(m_site, inboxEvents))
    {
        addHistory(m_site, copies);
        m_delivery = newest("sink");
        m_site.addEndpoint("news", "feed:");
        m_site.addEndpoint("broken", m_site.sink.url(), {{"expectBody", "?"}, {"ref", "broken"}});
        m_site.addEndpoint("strict", m_site.sink.url(), {{"evidence", "confirmed"}});
        for (int round = 0; round < 6; ++round) {
            m_byMethod = round % 2;
            m_next = 0;
            look();
            configure();
            repair();
            receive();
        }
    }

    std::vector<Step> steps;

private:
    /// Either may be empty. An ID in the command stands for `id`.
    void time(const QString& command, const QString& method, const QJsonObject& params = {},
              const QString& id = {})
    {
        if (m_next == steps.size())
            steps.push_back({command, method});
        Samples& times = steps[m_next++].times[m_byMethod];
        if (m_byMethod && !method.isEmpty()) {
            auto client = rpc::Client::connect();
            times.add(timeOf([&] { client.call(method, params); }));
        } else if (!m_byMethod && !command.isEmpty()) {
            const QString line = "githook " + QString(command).replace("ID", shortId(id));
            times.add(timeCommand(m_site, line.split(' ')));
        }
    }

    QJsonObject here(QJsonObject params = {}) const
    {
        params["directory"] = m_site.directory;
        return params;
    }

    QString newest(const QString& endpoint)
    {
        return m_site.call("log", {{"endpoint", endpoint}}).value("deliveries")[0]["id"].toString();
    }

    void look()
    {
        const QJsonObject sink{{"name", "sink"}};
        const QJsonObject byId{{"id", shortId(m_delivery)}};
        time("--help", {});
        time("start", "hello");
        time("status", "status");
        time({}, "subscribe");
        time("log", "log");
        time("log --limit 200", "log", {{"limit", 200}});
        time("log --state failed", "log", {{"state", "failed"}});
        time("log --state delivered", "log", {{"state", "delivered"}});
        time("log --endpoint broken", "log", {{"endpoint", "broken"}});
        time("log --endpoint sink --state failed", "log",
             {{"endpoint", "sink"}, {"state", "failed"}});
        time("log --since 1ms", "log", {{"since", "1ms"}});
        time("show ID", "show", byId, m_delivery);
        time("why", "explain");
        time("why ID", "explain", byId, m_delivery);
        time("undecided", "undecided.list");
        time("endpoint list", "endpoint.list");
        time("endpoint show sink", "endpoint.show", sink);
        time({}, "endpoint.keys");
        time("secret show sink", "secret.show", sink);
        time("preview sink", "preview", here(sink));
        time("metrics", "metrics");
        time("doctor", "doctor", here());
        time({}, "feed.read", sink);
        time({}, "repository.open", here());
        time({}, "git.finished", here());
        time("reconcile", "reconcile");
        time("wait", "wait");
    }

    void configure()
    {
        const QJsonObject trial{{"name", "trial"}};
        time("endpoint add trial feed:", "endpoint.add",
             here({{"name", "trial"}, {"url", "feed:"}}));
        time("endpoint set trial --ref main", "endpoint.set",
             {{"name", "trial"}, {"settings", QJsonObject{{"ref", "main"}}}});
        time("secret rotate trial", "secret.rotate", trial);
        time("endpoint remove trial", "endpoint.remove", trial);
        time("endpoint pause sink", "endpoint.pause", {{"name", "sink"}});
        time("endpoint resume sink", "endpoint.resume", {{"name", "sink"}});
        time("disable", "repository.disable", here());
        time("enable", "repository.enable", here());
    }

    void repair()
    {
        time("ping sink", "ping", here({{"name", "sink"}}));
        m_site.git({"tag", "-f", "one", "main"});
        time("release one", "release", here({{"tag", "one"}}));
        m_site.addCommits(1);
        m_site.git({"push", "-q", "--no-verify", "origin", "main:broken"});
        m_site.settle();
        const QString held = m_site.call("undecided.list").value("undecided")[0]["id"].toString();
        time("undecided send ID", "undecided.settle", {{"id", shortId(held)}, {"send", true}},
             held);
        const QString sent = newest("sink");
        time("redeliver ID", "redeliver", {{"ids", QJsonArray{shortId(sent)}}}, sent);
        time("redeliver --failed", "redeliver", {{"failed", true}});
        time("retry", "retry");
        m_site.settle();
        const QString failed = newest("broken");
        time("cancel ID", "cancel", {{"ids", QJsonArray{shortId(failed)}}}, failed);
        time("stop", {});
        m_site.agent();
        m_site.settle();
    }

    void receive()
    {
        time("inbox list --store inbox", {});
        time("inbox list --store inbox --state processed", {});
        time("inbox show --store inbox ID", {}, {}, m_inboxEvent);
        time("inbox retry --store inbox --failed", {});
        time("verify request --secret bench", {});
    }

    Site m_site{Site::Hook::Githook};
    QString m_inboxEvent;
    QString m_delivery;
    bool m_byMethod = false;
    size_t m_next = 0;
};

} // namespace

void historyRow(Verdicts& verdicts)
{
    std::array sites{Site(Site::Hook::Githook), Site(Site::Hook::Githook)};
    addHistory(sites[0], 0);
    addHistory(sites[1], copiesForAMillion);
    for (const QString command : {"status", "log", "start"}) {
        std::array<Samples, 2> times;
        for (size_t turn = 0; turn < 40; ++turn) {
            Site& site = sites[turn % 2];
            if (command == "start")
                site.endAgent(SIGTERM);
            // Starting counts until the agent has answered from its database.
            times[turn % 2].add(
                timeCommand(site, {"githook", command == "start" ? "status" : command}));
            awaitQuiet(site.agent(), 10);
        }
        show(command + ", with none", times[0]);
        show(command + ", with 1,000,000", times[1]);
        verdicts.atMost(command, times[1].median(), "ms", {2, "that with none", times[0].median()});
    }
}

void commandsRow(Verdicts&)
{
    const auto few = Tour(1, 200).steps;
    const auto many = Tour(copiesForAMillion, 100'000).steps;
    terminal::Table table({"COMMAND", "FEW", "MANY", "METHOD", "FEW", "MANY"}, 2);
    for (size_t i = 0; i < few.size(); ++i) {
        terminal::Table::Row row;
        for (const size_t byMethod : {0U, 1U}) {
            row << (byMethod ? few[i].method : few[i].command);
            if (few[i].times[byMethod].size() == 0) {
                row << ""
                    << "";
                continue;
            }
            const double small = few[i].times[byMethod].median();
            const double large = many[i].times[byMethod].median();
            const bool grows = large > 2 * small && large > small + 10;
            row << figure(small, "ms") << figure(large, grows ? "ms !" : "ms");
        }
        table.add(row);
    }
    table.print();
    terminal::print("  Medians of 3; ! marks over twice the time and 10 ms more. The inbox has 200 "
                    "events, or 100,000.");
}

} // namespace githook::bench

#include "base/json.h"
#include "receiver/fixture.h"
#include "signing/schemes.h"
#include "support/check.h"
#include "support/http_server.h"

#include <csignal>

using namespace githook;
using namespace githook::test;

namespace
{

QByteArray get(const QByteArray& query = {}, const Headers& headers = {})
{
    return request("GET /events" + query, Headers{{"Authorization", "Bearer t0ken"}} + headers);
}

/// Returns the commit once the agent has its event.
QString pushCommit(Sandbox& box)
{
    const qsizetype before = box.deliveries().size();
    const QString commit = box.commit();
    box.git({"push", "-q"});
    waitOrThrow([&] { return box.deliveries().size() > before; });
    return commit;
}

} // namespace

/// With real git and the real agent.
class FeedTest : public QObject
{
    Q_OBJECT

private slots:
    void servesSignedPagesByCursor()
    {
        Sandbox box;
        const QByteArray key = box.addEndpoint("news", "feed:");
        const QStringList commits{pushCommit(box), pushCommit(box), pushCommit(box)};
        const Server feed(box, {"feed", "news", "--token", "t0ken"});
        QStringList served;
        QByteArray cursor;
        for (const int expected : {2, 1, 0}) {
            const Call call(feed.url, get("?limit=2&after=" + cursor));
            QCOMPARE(call.status(), 200);
            QVERIFY(verify(schemeNamed("githook"), key, call.headers(), call.body()));
            const QJsonObject page = parseObject(call.body());
            QCOMPARE(page["events"].toArray().size(), expected);
            for (const QJsonValue event : page["events"].toArray())
                served << event["data"]["after"].toString();
            cursor = page["next"].toString().toUtf8();
        }
        QCOMPARE(served, commits);
        QCOMPARE(box.call("status").value("counts")["delivered"], 3);

        const QByteArray tag =
            headerValue(Call(feed.url, get("?after=" + cursor)).headers(), "ETag");
        const QByteArray ifChanged = get("?after=" + cursor, {{"If-None-Match", tag}});
        QCOMPARE(feed.send(ifChanged), 304);
        pushCommit(box);
        QCOMPARE(feed.send(ifChanged), 200);
    }

    void refusesStrangersBadQueriesAndHaste()
    {
        Sandbox box;
        box.addEndpoint("news", "feed:");
        VERIFY_CONTAINS(errorOf([&] { Server(box, {"feed", "new", "--token", "t0ken"}); }),
                        "'news'");
        Server feed(box, {"feed", "news", "--token", "old", "--token", "t0ken"});
        QCOMPARE(feed.send(request("GET /events")), 401);
        QCOMPARE(feed.send(request("GET /events", {{"Authorization", "Bearer t0ke"}})), 401);
        QCOMPARE(feed.send(get("/more")), 404);
        QCOMPARE(feed.send(get("?limit=0")), 400);
        QCOMPARE(feed.send(get("?after=nonsense")), 400);
        QCOMPARE(feed.send(get("?limit=99999")), 200);
        QVERIFY(!feed.log().contains("t0ke"));

        const Server strict(box, {"feed", "news", "--token", "t0ken", "--rate-limit", "1"});
        for (int i = 0; i < 5; ++i)
            QCOMPARE(strict.send(request("GET /events")), 401);
        QCOMPARE(strict.send(get()), 200);
        WAIT_UNTIL(Call(strict.url, get()).body().contains("the limit is 1 a second"));
    }

    void answers410ForACursorThatTheAgentDoesNotHave()
    {
        Sandbox box;
        box.addEndpoint("news", "feed:");
        pushCommit(box);
        const Server feed(box, {"feed", "news", "--token", "t0ken"});
        const QString cursor = parseObject(Call(feed.url, get()).body())["next"].toString();
        box.endAgent(SIGTERM);
        box.sh("rm \"$XDG_STATE_HOME\"/githook/queue*");
        QCOMPARE(feed.send(get("?after=" + cursor.toUtf8())), 410);
    }

    void withWebhooksDroppedPollingFindsEachEventOnce()
    {
        Sandbox box;
        makeCertificate(box, "feed");
        HttpServer lossy;
        const QString source = box.call("status")["installation_id"].toString();
        const QByteArray key = box.addEndpoint("deploy", lossy.url());
        const Server feed(box, {"feed", "deploy", "--token", "t0ken", "--tls-cert", "feed.pem",
                                "--tls-key", "feed.key"});
        const Server receiver(box, {"receive", "--secret", source + '=' + key, "--store", "inbox",
                                    "--exec", "echo $GITHOOK_COMMIT >>runs", "--poll",
                                    feed.url.toString(), "--token", "t0ken", "--ca-file",
                                    "feed.pem", "--poll-interval=100ms", "--poll-max=200ms"});
        QStringList commits;
        for (int i = 0; i < 6; ++i)
            commits << pushCommit(box);
        WAIT_UNTIL(linesOf(box, "runs") == commits && lossy.requests.size() == 6);
        QCOMPARE(receiver.metric("poll_found_total"), 6);

        // Two of the webhooks turn up after all.
        for (const HttpRequest& late : lossy.requests.first(2)) {
            Headers headers = late.headers;
            headers.removeIf(
                [](const Header& header) { return !header.name.toLower().contains("webhook"); });
            QCOMPARE(receiver.send(request("POST /", headers, late.body)), 202);
        }
        WAIT_UNTIL(receiver.metric("poll_only_events") == 4);
        commits << pushCommit(box);
        WAIT_UNTIL(linesOf(box, "runs") == commits);
    }

    void aPushReachesTheCommandAndARedeliveryDoesNot()
    {
        Sandbox box;
        const Server receiver(
            box, {"receive", "--exec", "echo $GITHOOK_EVENT_TYPE $GITHOOK_COMMIT >>runs"});
        box.addEndpoint("deploy", receiver.url.toString(), {{"secret", QString(secret)}});
        const QStringList expected{"git.push " + pushCommit(box)};
        box.githook({"wait"});
        box.githook({"redeliver", box.deliveries()[0]["id"].toString()});
        WAIT_UNTIL(receiver.metric("duplicate_total") == 1 &&
                   receiver.metric("processed_total") == 1);
        QCOMPARE(linesOf(box, "runs"), expected);
    }
};

REGISTER_TEST_SUITE(FeedTest)
#include "feed_test.moc"

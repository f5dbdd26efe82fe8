#include "base/json.h"
#include "receiver/fixture.h"
#include "signing/schemes.h"
#include "support/check.h"
#include "support/http_server.h"

#include <QUrlQuery>

#include <csignal>

using namespace githook;
using namespace githook::test;

namespace
{

/// A feed whose cursor is the number of events passed, and which can be told to misbehave.
struct ScriptedFeed {
    ScriptedFeed()
    {
        http.handler = [this](const HttpRequest& request, QTcpSocket& socket) {
            if (status != 200)
                return HttpServer::reply(socket, status, headers);
            const int after = QUrlQuery(QUrl(request.target)).queryItemValue("after").toInt();
            QJsonArray page;
            for (const QJsonObject& event : events.mid(after, 2))
                page << event;
            const QByteArray body =
                toJson({{"events", page}, {"next", QString::number(after + page.size())}});
            const QByteArray tag = '"' + QByteArray::number(qHash(body)) + '"';
            if (request.header("If-None-Match") == tag)
                return HttpServer::reply(socket, 304);
            HttpServer::reply(
                socket, 200,
                sign({"githook"}, {key}, {}, systemTime(), body) << Header{"ETag", tag}, body);
        };
    }

    Server poller(Sandbox& box) const
    {
        return {box,
                {"receive", "--store", "inbox", "--poll", http.url(""), "--token", "t0ken",
                 "--poll-interval=10ms", "--poll-max=40ms"}};
    }

    QByteArray lastTarget() const
    {
        return http.requests.isEmpty() ? "" : http.requests.last().target;
    }

    HttpServer http;
    QList<QJsonObject> events{push(1), push(2), push(3)};
    QByteArray key = secret;
    int status = 200;
    Headers headers;
};

} // namespace

class PollerTest : public QObject
{
    Q_OBJECT

private slots:
    void keepsItsCursorAcrossACrash()
    {
        Sandbox box;
        ScriptedFeed before;
        Server first = before.poller(box);
        WAIT_UNTIL(first.metric("polls_total{result=\"not_modified\"}") > 0);
        QCOMPARE(before.http.requests[0].target, "/events");
        QCOMPARE(before.http.requests[0].header("Authorization"), "Bearer t0ken");
        first.end(SIGKILL);
        before.events << push(4);
        before.http.requests.clear();
        const Server second = before.poller(box);
        WAIT_UNTIL(before.lastTarget() == "/events?after=4");
        QCOMPARE(before.http.requests[0].target, "/events?after=3");
        QCOMPARE(states(box, "inbox").size(), 4);
    }

    void countsWhatNoWebhookBrought()
    {
        Sandbox box;
        ScriptedFeed feed;
        feed.status = 503;
        const Server server = feed.poller(box);
        QCOMPARE(server.post(push(2)), 202);
        feed.status = 200;
        WAIT_UNTIL(server.metric("poll_only_events") == 2);
        QCOMPARE(server.metric("poll_found_total"), 2);
        QCOMPARE(server.post(push(3)), 202);
        QCOMPARE(server.metric("duplicate_total"), 1);
        WAIT_UNTIL(server.metric("poll_only_events") == 1);
    }

    void neverPassesAPageThatItCannotTrustOrStore()
    {
        Sandbox box;
        ScriptedFeed feed;
        feed.key = "another secret";
        Server server = feed.poller(box);
        WAIT_UNTIL(server.log().contains("the signature does not match"));
        feed.key = secret;
        feed.events[1].remove("source");
        WAIT_UNTIL(server.log().contains("source is missing"));
        feed.events[1] = with(push(2), "data.padding", QString(3'000'000, 'x'));
        WAIT_UNTIL(server.log().contains("over 2 MiB"));
        feed.status = 302;
        feed.headers = {{"Location", feed.http.url("/elsewhere").toUtf8()}};
        WAIT_UNTIL(server.log().contains("it answered 302"));
        for (const HttpRequest& seen : feed.http.requests)
            QCOMPARE(seen.target, "/events");
        QVERIFY(states(box, "inbox").isEmpty());
    }

    void waitsAsLongAsA429Asks()
    {
        Sandbox box;
        ScriptedFeed feed;
        feed.status = 429;
        feed.headers = {{"Retry-After", "1800"}};
        Server server = feed.poller(box);
        WAIT_UNTIL(server.log().contains("again in 30m"));
        QCOMPARE(server.metric("polls_total{result=\"limited\"}"), 1);
    }

    void reportsAPrunedCursorAndReadsOnFromTheStart()
    {
        Sandbox box;
        ScriptedFeed feed;
        Server server = feed.poller(box);
        WAIT_UNTIL(feed.lastTarget() == "/events?after=3");
        feed.status = 410;
        WAIT_UNTIL(server.log().contains("events may be missing"));
        feed.events = {push(3), push(9)};
        feed.status = 200;
        WAIT_UNTIL(states(box, "inbox").contains("push-9"));
        QCOMPARE(server.metric("poll_found_total"), 4);
    }
};

REGISTER_TEST_SUITE(PollerTest)
#include "poller_test.moc"

#include "base/clock.h"
#include "delivery/fixture.h"

#include <QElapsedTimer>
#include <QMessageAuthenticationCode>
#include <QTcpSocket>
#include <QTimer>

using namespace githook;
using namespace githook::test;

class OutcomesTest : public QObject
{
    Q_OBJECT

private slots:
    void eachStatusHasItsOutcome()
    {
        DeliveryFixture fixture;
        fixture.add({{"retryBase", "1h"}});
        const QMap<QString, QList<int>> table{{"delivered", {200, 201, 204, 299}},
                                              {"retrying", {408, 425, 429, 500, 503, 599}},
                                              {"failed", {304, 400, 401, 403, 404, 413, 422}}};
        for (const auto& [state, statuses] : table.asKeyValueRange()) {
            for (const int status : statuses) {
                fixture.server.status = status;
                const QJsonValue delivery = fixture.ping();
                QCOMPARE(delivery["last_status"], status);
                QCOMPARE(delivery["state"], state);
                QCOMPARE(delivery["advice"].isString(), state != "delivered");
            }
        }
    }

    void aChallengeIsNotAnsweredAndItsReplyIsKept()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.server.handler = [](const HttpRequest&, QTcpSocket& socket) {
            HttpServer::reply(socket, 401, {{"WWW-Authenticate", "Basic realm=\"ci\""}}, "Who?");
        };
        const QJsonValue delivery = fixture.ping();
        QCOMPARE(delivery["state"], "failed");
        QCOMPARE(delivery["history"][0]["response"]["body"], "Who?");
        QCOMPARE(fixture.server.requests.size(), 1);
    }

    void aRedirectFailsShowingItsLocationAndIsNeverFollowed()
    {
        DeliveryFixture fixture;
        fixture.add();
        for (const int status : {301, 302, 307, 308}) {
            fixture.server.requests.clear();
            fixture.server.handler = [status](const HttpRequest& request, QTcpSocket& socket) {
                HttpServer::reply(socket, request.target == "/moved" ? 200 : status,
                                  {{"Location", "/moved"}});
            };
            fixture.push();
            QCOMPARE(fixture.run({"githook", "wait"}).status, 1);
            QCOMPARE(fixture.latest()["state"], "failed");
            VERIFY_CONTAINS(fixture.latest()["last_error"].toString(), "Location: /moved");
            QCOMPARE(fixture.server.requests.size(), 1);
        }
    }

    void retriesKeepTheIdAndAreSignedAfresh()
    {
        DeliveryFixture fixture;
        const QByteArray secret = fixture.add();
        fixture.server.script = {503, 503, 202};
        fixture.push();
        fixture.githook({"wait"});
        QCOMPARE(fixture.server.requests.size(), 3);
        int attempt = 0;
        for (const HttpRequest& request : std::as_const(fixture.server.requests)) {
            QCOMPARE(request.json()["delivery_attempt"], ++attempt);
            QCOMPARE(request.json()["event_id"], fixture.latest()["event_id"]);
            QCOMPARE(request.header("X-Webhook-Id"), fixture.latest()["event_id"].toString());
            const QByteArray text = request.header("X-Webhook-Timestamp") + '.' + request.body;
            QCOMPARE(request.header("X-Webhook-Signature"),
                     "sha256=" +
                         QMessageAuthenticationCode::hash(text, secret, QCryptographicHash::Sha256)
                             .toHex());
        }
        QCOMPARE(fixture.show(fixture.latest())["history"].toArray().size(), 3);
    }

    void pushesDuringAnOutageArriveInOrder()
    {
        DeliveryFixture fixture;
        fixture.add({{"retryBase", "1h"}});
        fixture.server.status = 503;
        const QString a = fixture.push();
        WAIT_UNTIL(fixture.states() == "retrying");
        const QString b = fixture.push();
        WAIT_UNTIL(fixture.server.requests.size() == 2 && fixture.states() == "retrying queued");
        VERIFY_CONTAINS(fixture.latest()["waiting_for"].toString(), "the earlier delivery");
        fixture.server.status = 202;
        const QString other = fixture.push("other");
        WAIT_UNTIL(fixture.states() == "retrying queued delivered");
        const QString c = fixture.push();
        fixture.githook({"wait"});
        QCOMPARE(fixture.arrived(), QStringList({a, a, other, a, b, c}));
    }

    void aPushDuringAnAttemptThatFailsMakesItRetryAtOnce()
    {
        DeliveryFixture fixture;
        fixture.add({{"retryBase", "1h"}, {"timeout", "1h"}});
        fixture.stall();
        const QString a = fixture.push();
        WAIT_UNTIL(fixture.server.requests.size() == 1);
        const QString b = fixture.push();
        fixture.release(503);
        fixture.githook({"wait"});
        QCOMPARE(fixture.arrived(), QStringList({a, a, b}));
    }

    void retryAfterHoldsTheWholeEndpoint()
    {
        DeliveryFixture fixture;
        fixture.add();
        QElapsedTimer sinceRefusal;
        QList<qint64> gaps;
        fixture.server.handler = [&](const HttpRequest&, QTcpSocket& socket) {
            if (sinceRefusal.isValid()) {
                gaps << sinceRefusal.elapsed();
                return HttpServer::reply(socket, 202);
            }
            sinceRefusal.start();
            HttpServer::reply(socket, 429, {{"Retry-After", "2"}});
        };
        fixture.push();
        WAIT_UNTIL(fixture.latest()["last_status"].isDouble());
        fixture.push();
        fixture.push("other");
        fixture.githook({"wait"});
        QCOMPARE(gaps.size(), 3);
        QCOMPARE_GE(gaps[0], 1999);
    }

    void readsDiscordsRetryAfterAsMilliseconds()
    {
        DeliveryFixture fixture;
        fixture.addEndpoint("ci", fixture.server.url("/api/webhooks/1/token"),
                            {{"format", "discord"}});
        fixture.server.handler = [](const HttpRequest&, QTcpSocket& socket) {
            HttpServer::reply(socket, 429, {{"Retry-After", "1971"}}, R"({"retry_after": 1971})");
        };
        const QJsonValue delivery = fixture.ping();
        QCOMPARE(parseTime(delivery["next_attempt_at"].toString()).value() -
                     parseTime(delivery["updated_at"].toString()).value(),
                 1971);
    }

    void completesRetryingDeliveriesOfEndpointThatBecomesFeed()
    {
        DeliveryFixture fixture;
        fixture.add({{"retryBase", "1h"}});
        fixture.server.status = 503;
        fixture.push();
        fixture.push();
        WAIT_UNTIL(fixture.states() == "retrying queued");
        fixture.set({{"url", "feed:"}});
        WAIT_UNTIL(fixture.states() == "retrying queued");
        const QJsonObject page = fixture.call("feed.read", {{"name", "ci"}});
        QCOMPARE(page["count"], 2);
        fixture.call("feed.read", {{"name", "ci"}, {"after", page["next"]}});
        QCOMPARE(fixture.states(), "delivered delivered");
        QCOMPARE(fixture.deliveries()[1]["last_error"], QJsonValue());
    }

    void goneFailsAndPausesTheEndpoint()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.server.script = {410};
        fixture.push();
        WAIT_UNTIL(fixture.states() == "failed");
        fixture.push();
        VERIFY_CONTAINS(fixture.latest()["waiting_for"].toString(), "resumed");
        VERIFY_CONTAINS(fixture.githook({"status"}), "410");
        fixture.githook({"endpoint", "resume", "ci"});
        WAIT_UNTIL(fixture.states() == "failed delivered");
    }

    void aSuccessWithoutTheExpectedBodyFails()
    {
        DeliveryFixture fixture;
        fixture.add({{"expectBody", "déployé"}});
        QByteArrayList bodies{"no rule matched", "c'est déployé"};
        fixture.server.handler = [&](const HttpRequest&, QTcpSocket& socket) {
            HttpServer::reply(socket, 200, {}, bodies.takeFirst());
        };
        fixture.push();
        fixture.push();
        WAIT_UNTIL(fixture.states() == "failed delivered");
        VERIFY_CONTAINS(fixture.deliveries()[1]["last_error"].toString(), "expectBody");
    }

    void aTrickledReplyEndsAtTheTimeout()
    {
        DeliveryFixture fixture;
        fixture.add({{"timeout", "2s"}, {"retryBase", "1h"}});
        fixture.server.handler = [](const HttpRequest&, QTcpSocket& socket) {
            socket.write("HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\n");
            auto* drip = new QTimer(&socket);
            drip->callOnTimeout([&socket] { socket.write("x"); });
            drip->start(1000);
        };
        fixture.push();
        WAIT_UNTIL(fixture.states() == "retrying");
        QCOMPARE(fixture.latest()["last_error"], "timed out after 2s");
        QCOMPARE_GE(fixture.show(fixture.latest()).value("history")[0]["duration_ms"].toInt(),
                    1999);
    }

    void aReplyThatIsNotHttpIsRetried()
    {
        DeliveryFixture fixture;
        fixture.add({{"retryBase", "1h"}});
        for (const char* bytes : {"", "SSH-2.0-OpenSSH\r\n", "HTTP/1.1 20", "HTTP/1.1 200 OK\r\nA",
                                  "HTTP/1.1 100 Continue\r\n\r\n"}) {
            fixture.server.handler = [bytes](const HttpRequest&, QTcpSocket& socket) {
                socket.write(bytes);
                socket.disconnectFromHost();
            };
            const QJsonValue delivery = fixture.ping();
            QVERIFY2(delivery["state"] == "retrying", bytes);
        }
    }

    void aHungEndpointDelaysNoOtherOnItsHost()
    {
        DeliveryFixture fixture;
        fixture.addEndpoint("hung", fixture.server.url("/hung"), {{"timeout", "1h"}});
        int hung = 0;
        fixture.server.handler = [&](const HttpRequest& request, QTcpSocket& socket) {
            request.target == "/hung" ? void(++hung) : HttpServer::reply(socket, 202);
        };
        fixture.pushBranches(10);
        WAIT_UNTIL(hung == 6);
        fixture.add();
        fixture.pushBranches(10);
        WAIT_UNTIL(fixture.states().count("delivered") == 10);
        QCOMPARE(hung, 6);
        fixture.server.goDown();
    }

    void aRequestCarriesItsHeadersAndNoCookie()
    {
        DeliveryFixture fixture;
        fixture.add({{"header", QJsonArray{"X-Team: web", "X-Team: shop"}},
                     {"authorization", "Bearer token"}});
        fixture.server.handler = [](const HttpRequest&, QTcpSocket& socket) {
            HttpServer::reply(socket, 202, {{"Set-Cookie", "session=1"}});
        };
        fixture.githook({"ping", "ci"});
        fixture.githook({"ping", "ci"});
        const HttpRequest request = fixture.server.requests.at(1);
        QCOMPARE(request.header("Cookie"), "");
        QCOMPARE(request.header("X-Team"), "web, shop");
        QCOMPARE(request.header("Authorization"), "Bearer token");
        QCOMPARE(request.header("Content-Type"), "application/json");
        QCOMPARE(request.header("X-Webhook-Source"),
                 fixture.call("status")["installation_id"].toString());
        QVERIFY(request.header("User-Agent").startsWith("githook/"));
    }

    void anEndpointAddedInOneRepositoryGetsNothingFromAnother()
    {
        DeliveryFixture fixture;
        fixture.add();
        fixture.sh("cd ..; git init -q --bare other.git; git init -q other; cd other; "
                   "git remote add origin ../other.git; githook enable; "
                   "git commit -q --allow-empty -m Other; git push -q origin main; githook wait");
        QCOMPARE(fixture.call("explain")["summary"], "main: Other");
        const QString ours = fixture.push();
        fixture.githook({"wait"});
        QCOMPARE(fixture.arrived(), QStringList{ours});
    }
};

REGISTER_TEST_SUITE(OutcomesTest)
#include "outcomes_test.moc"

#include "delivery/outcome.h"
#include "support/check.h"

using namespace githook;

/// Response classification: "Outcomes" and "Retries" in docs/delivery.md, with default settings.
class OutcomeTest : public QObject
{
    Q_OBJECT

    static AttemptResult classify(const http::Response& response, const Delivery& delivery = {},
                                  const Target& target = {}, int failedProbeCount = 0)
    {
        constexpr double maxJitter = 0.999'999'999;
        return evaluateResponse(target, delivery, response, failedProbeCount, 0, maxJitter);
    }

private slots:
    void classifiesResponse_data()
    {
        QTest::addColumn<http::Response>("response");
        QTest::addColumn<QString>("expected");
        const auto addRows = [](const char* expected, std::initializer_list<int> statuses) {
            for (const int status : statuses)
                QTest::addRow("%d", status) << http::Response{.status = status} << expected;
        };
        addRows("delivered", {200, 202, 204, 299});
        addRows("retry", {408, 425, 429, 500, 503, 599});
        addRows("failed", {300, 301, 304, 308, 400, 401, 403, 404, 410, 413, 422, 499});
        addRows("unreachable", {407});
        using enum http::FailureKind;
        for (const auto& [kind, expected] : {std::pair(Request, "failed"),
                                             {Dns, "unreachable"},
                                             {Connect, "unreachable"},
                                             {Tls, "unreachable"},
                                             {Proxy, "unreachable"},
                                             {Timeout, "retry"},
                                             {Protocol, "retry"}})
            QTest::newRow(qPrintable(http::formatFailureKind(kind)))
                << http::Response{.failure = http::Failure{kind, "x"}} << expected;
        QTest::newRow("incomplete 200")
            << http::Response{.status = 200, .failure = http::Failure{Timeout, "x"}} << "retry";
    }

    void classifiesResponse()
    {
        QFETCH(const http::Response, response);
        const AttemptResult result = classify(response);
        QTEST(QString(nameOf(result.outcome)), "expected");
        QCOMPARE(result.gone, response.status == 410);
        QCOMPARE(result.error.isEmpty(), result.outcome == Outcome::Delivered);
    }

    void requiresExpectedBody()
    {
        const Target target{.endpoint = {.keys = {{"expectBody", {"déployé"}}}}};
        QCOMPARE(classify({.status = 200, .body = "c'est déployé"}, {}, target).outcome,
                 Outcome::Delivered);
        QCOMPARE(classify({.status = 200, .body = "no rule matched"}, {}, target).outcome,
                 Outcome::Failed);
    }

    void computesDelay_data()
    {
        QTest::addColumn<http::Response>("response");
        QTest::addColumn<int>("failedProbeCount");
        QTest::addColumn<Millis>("delay");
        QTest::addColumn<bool>("blocksEndpoint");
        const auto createResponse = [](int status, const char* retryAfter, const char* body = "") {
            return http::Response{
                .status = status, .headers = {{"retry-after", retryAfter}}, .body = body};
        };
        const http::Failure noConnection{http::FailureKind::Connect};
        const char* body = R"({"retry_after": 1.25})";
        QTest::newRow("backoff") << http::Response{.status = 503} << 0 << 8 * oneSecond << false;
        QTest::newRow("header") << createResponse(503, "2") << 0 << 2 * oneSecond << true;
        QTest::newRow("above retryMax") << createResponse(429, "86400") << 0 << oneHour << true;
        QTest::newRow("invalid header") << createResponse(429, "x") << 0 << 8 * oneSecond << false;
        QTest::newRow("body") << createResponse(429, "1", body) << 0 << Millis(1250) << true;
        QTest::newRow("body of a 503")
            << createResponse(503, "", body) << 0 << 8 * oneSecond << false;
        QTest::newRow("header of a 400") << createResponse(400, "2") << 0 << Millis(0) << false;
        QTest::newRow("second probe")
            << http::Response{.failure = noConnection} << 1 << 2 * oneSecond << false;
        QTest::newRow("late probe")
            << http::Response{.failure = noConnection} << 30 << oneMinute << false;
        QTest::newRow("slow probe")
            << http::Response{.failure = noConnection, .duration = 15 * oneSecond} << 30
            << 45 * oneSecond << false;
    }

    void computesDelay()
    {
        QFETCH(const http::Response, response);
        QFETCH(const int, failedProbeCount);
        QFETCH(const bool, blocksEndpoint);
        const AttemptResult result = classify(response, {.failures = 3}, {}, failedProbeCount);
        QTEST(result.delay, "delay");
        QCOMPARE(result.hold, blocksEndpoint ? result.delay : 0);
    }

    void retriesStaleConnectionImmediatelyOnce()
    {
        const http::Response response{.failure = http::Failure{.isStaleConnection = true}};
        QCOMPARE(classify(response).delay, 0);
        QCOMPARE(classify(response, {.failures = 1}).delay, 2 * oneSecond);
    }

    void readsDiscordsRetryAfterUnit_data()
    {
        QTest::addColumn<QString>("format");
        QTest::addColumn<QString>("url");
        QTest::addColumn<QString>("retryAfter");
        QTest::addColumn<int>("failureCount");
        QTest::addColumn<Millis>("expected");
        const auto addRow = [](const char* name, const char* format, const char* url,
                               const char* retryAfter, int failureCount, Millis expected) {
            QTest::newRow(name) << format << url << retryAfter << failureCount << expected;
        };
        const char* unversioned = "https://discord.com/api/webhooks/1/t";
        addRow("milliseconds", "discord", unversioned, "1971", 0, 1971);
        addRow("seconds", "discord", unversioned, "2", 0, 2 * oneSecond);
        addRow("repeated", "discord", unversioned, "1971", 5, 32 * oneSecond);
        addRow("date", "discord", unversioned, "Thu, 01 Jan 1970 00:02:00 GMT", 0, 2 * oneMinute);
        addRow("Slack format", "slack", "https://discord.com/api/webhooks/1/t/slack", "1971", 0,
               1971);
        addRow("version 10", "discord", "https://discord.com/api/v10/webhooks/1/t", "90", 0,
               90 * oneSecond);
        addRow("other service", "slack", "https://example.test/api/webhooks/1", "90", 0,
               90 * oneSecond);
    }

    void readsDiscordsRetryAfterUnit()
    {
        QFETCH(const QString, format);
        QFETCH(const QString, url);
        QFETCH(const QString, retryAfter);
        QFETCH(const int, failureCount);
        const Target target{.endpoint = {.keys = {{"format", {format}}}}, .url = url};
        const http::Response response{.status = 429,
                                      .headers = {{"Retry-After", retryAfter.toUtf8()}}};
        QTEST(classify(response, {.failures = failureCount}, target).hold, "expected");
    }

    void givesUpAfterTimeAndTenAttempts_data()
    {
        QTest::addColumn<int>("failureCount");
        QTest::addColumn<Millis>("elapsed");
        QTest::addColumn<QString>("expected");
        QTest::newRow("both limits") << 9 << 7 * oneDay << "failed";
        QTest::newRow("one attempt short") << 8 << 7 * oneDay << "retry";
        QTest::newRow("one millisecond short") << 9 << 7 * oneDay - 1 << "retry";
    }

    void givesUpAfterTimeAndTenAttempts()
    {
        QFETCH(const int, failureCount);
        QFETCH(const Millis, elapsed);
        const Delivery delivery{.failures = failureCount, .waited = elapsed};
        QTEST(QString(nameOf(classify({.status = 503}, delivery).outcome)), "expected");
    }

    void masksSecretsInError()
    {
        const http::Response redirect{.status = 302,
                                      .headers = {{"Location", "/login?key=hunter2"}}};
        Target target;
        target.redactor.addSecret("hunter2");
        VERIFY_CONTAINS(classify(redirect, {}, target).error, "Location: /login?key=***");
    }
};

REGISTER_TEST_SUITE(OutcomeTest)
#include "outcome_test.moc"

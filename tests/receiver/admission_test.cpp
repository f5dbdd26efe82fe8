#include "base/files.h"
#include "base/json.h"
#include "receiver/commands/options.h"
#include "receiver/fixture.h"
#include "signing/crypto.h"
#include "support/check.h"

using namespace githook;
using namespace githook::test;

namespace
{

/// The request with its body replaced after signing.
QByteArray withBody(const QByteArray& original, const QByteArray& body)
{
    return original.left(original.indexOf("Content-Length")) + "\r\n" + body;
}

} // namespace

class AdmissionTest : public QObject
{
    Q_OBJECT

private slots:
    void takesEveryTimestampedSchemeAndSeveralSecrets()
    {
        Sandbox box;
        const QByteArray signingKey = generateSecret(true);
        writeBytes(box.path("work/old"), secret + "\r\n");
        box.environment.insert("NEW", "the new one");
        Server server(box, {"receive", "--secret", "file:old", "--secret", "env:NEW", "--secret",
                            publicKeyOf(signingKey)});
        int sequence = 0;
        for (const char* scheme : {"githook", "epoch", "standard"}) {
            QCOMPARE(server.send(signedRequest(push(++sequence), {secret, scheme})), 202);
            QCOMPARE(server.send(signedRequest(push(++sequence), {"the new one", scheme})), 202);
        }
        QCOMPARE(server.send(signedRequest(push(++sequence), {signingKey, "ed25519"})), 202);
        QCOMPARE(server.metric("accepted_total"), sequence);
        QCOMPARE(box.githook({"inbox", "list", "--json"}).count("\"state\":\"received\""),
                 sequence);
    }

    void takesTheSchemesThatAreNamed()
    {
        Sandbox box;
        Server server(box, {"receive", "--signature", "github", "--signature", "standard"});
        QCOMPARE(server.send(signedRequest(push(1), {secret, "github"})), 202);
        QCOMPARE(server.send(signedRequest(push(2), {secret, "standard"})), 202);
        QCOMPARE(server.send(signedRequest(push(3), {secret, "epoch"})), 401);
    }

    void refusesWithAReasonAndStoresNothing()
    {
        Sandbox box;
        Server server(box, {"receive", "--store", "inbox"});
        const Millis now = systemTime();
        const QByteArray deep = QByteArray(400'000, '[') + QByteArray(400'000, ']');
        QList<std::tuple<QByteArray, int, QByteArray>> cases{
            {request("POST /", {}, toJson(push(1))), 401, "unsigned"},
            {signedRequest(push(1), {"another secret"}), 401, "bad_signature"},
            {signedRequest(push(1)).replace("heads/main", "heads/evil"), 401, "bad_signature"},
            {signedRequest(push(1), {secret, "github"}), 401, "wrong_scheme"},
            {signedRequest(push(1), {.time = now - 6 * oneMinute}), 401, "stale_timestamp"},
            {signedRequest(push(1), {.time = now + oneHour}), 401, "stale_timestamp"},
            {signedRequest(QByteArray("{\"event_id\":")), 400, "not_json"},
            {signedRequest(QByteArray("[]")), 400, "not_json"},
            {signedRequest("{\"data\":" + deep + '}'), 400, "not_json"},
            {signedRequest(with(push(1), "event_id", QString("a") + QChar(0))), 400,
             "bad_envelope"},
            {signedRequest(with(push(1), "occurred_at", "today")), 400, "bad_envelope"},
            {signedRequest(with(push(1), "data", QJsonValue())), 400, "bad_envelope"},
            {signedRequest(push(1), {.extra = {{"X-Webhook-Id", "push-2"}}}), 400, "id_mismatch"},
            {request("GET /"), 405, "not_post"},
        };
        for (const char* field :
             {"spec_version", "event_id", "event_type", "occurred_at", "source", "data"})
            cases.append(
                {signedRequest(with(push(1), field, QJsonValue::Undefined)), 400, "bad_envelope"});
        QHash<QByteArray, int> counts;
        for (const auto& [bytes, status, reason] : cases) {
            const Call call(server.url, bytes);
            QCOMPARE(parseObject(call.body())["error"].toString(), reason);
            QCOMPARE(call.status(), status);
            QCOMPARE(server.metric("invalid_total{reason=\"" + reason + "\"}"), ++counts[reason]);
        }
        WAIT_UNTIL(server.log().count("refused") == cases.size());
        VERIFY_CONTAINS(server.log(), "400 bad_envelope from 127.0.0.1: occurred_at is missing");
        QVERIFY(!server.log().contains(secret));
        QVERIFY(states(box, "inbox").isEmpty());
    }

    void allowsFiveMinutesEitherWay()
    {
        const receiver::Trust trust{{{{}, secret}}, {&schemeNamed("epoch")}};
        constexpr Millis time = 1799055013'000;
        const Headers headers = sign({"epoch"}, {secret}, {}, time, "body");
        const auto passesAfter = [&](Millis offset) {
            return std::holds_alternative<receiver::Proof>(
                receiver::authenticate(trust, headers, "body", time + offset));
        };
        QVERIFY(passesAfter(300'000) && passesAfter(-300'000));
        QVERIFY(!passesAfter(300'001) && !passesAfter(-300'001));
    }

    void aSourcesSecretIsGoodOnlyForThatSource()
    {
        Sandbox box;
        Server server(box, {"receive", "--secret", "laptop=one", "--secret", "desktop=two"});
        const auto from = [&](const QByteArray& header, const QString& body,
                              const QByteArray& key) {
            return server.send(
                signedRequest(with(push(1), "source.installation_id", body),
                              {.key = key, .extra = {{"X-Webhook-Source", header}}}));
        };
        QCOMPARE(from("laptop", "laptop", "two"), 401);
        QCOMPARE(from("desktop", "laptop", "two"), 401);
        QCOMPARE(from("laptop", "desktop", "two"), 401);
        QCOMPARE(from("", "laptop", "one"), 401);
        QCOMPARE(from("laptop", "laptop", "one"), 202);
    }

    void tellsASourceFromASecretWithAnEqualsSign()
    {
        using Parts = std::pair<QString, QString>;
        QCOMPARE(receiver::splitSource("laptop=" + secret), Parts("laptop", secret));
        QCOMPARE(receiver::splitSource("whsec_abcdef=="), Parts("", "whsec_abcdef=="));
        QCOMPARE(receiver::splitSource("command:A=b c"), Parts("", "command:A=b c"));
        const terminal::Arguments unset{.options = {{"secret", {"01KE4T3V8ZQ2M6N7P9R0S1T2V3="}}}};
        VERIFY_CONTAINS(errorOf([&] { receiver::trustOf(unset); }), "--secret is empty");
    }

    void plainHttpStaysOnThisMachineUnlessAllowed()
    {
        terminal::Arguments arguments;
        const auto errorFor = [&](const QString& address) {
            arguments.options["listen"] = QStringList{address};
            return errorOf([&] { receiver::listeningOf(arguments); });
        };
        QCOMPARE(errorFor("localhost:0") + errorFor("[::1]:80"), "");
        VERIFY_CONTAINS(errorFor("127.0.0.1"), "an IP address and a port");
        VERIFY_CONTAINS(errorFor("0.0.0.0:80"), "--allow-http");
        arguments.options["allow-http"] = QStringList{"true"};
        QCOMPARE(errorFor("0.0.0.0:80"), "");
        arguments.options = {{"tls-cert", {"server.pem"}}};
        QCOMPARE(errorFor("[::]:443"), "");
    }

    void showsASendersTextAsText()
    {
        Sandbox box;
        Server server(box, {"receive"});
        QCOMPARE(server.post(with(push(1), "source.repository", "a\x1b[2J\n%1b")), 202);
        WAIT_UNTIL(server.log().contains("accepted"));
        for (const QString& shown : {server.log(), box.githook({"inbox", "list"}),
                                     box.githook({"inbox", "show", "push-1"})}) {
            VERIFY_CONTAINS(shown, "a\\x1b[2J\\x0a%1b");
            QVERIFY(!shown.contains('\x1b'));
        }
    }

    void verifyNamesTheCause()
    {
        Sandbox box;
        const QJsonObject event = with(push(1), "data.note", "café");
        const QByteArray body = toJson(event);
        const QByteArray good = signedRequest(body);
        const QByteArray overBodyAlone = "sha256=" + crypto::hmacSha256(secret, body).toHex();
        const QList<std::tuple<QByteArray, int, QString>> cases{
            {good, 0, "Valid: signed in the githook scheme"},
            {QByteArray(good).replace("\r\n", "\n") + '\n', 0, "Valid"},
            {withBody(good, body + '\n'), 1, "The body was changed after it was signed: white"},
            {withBody(good, QByteArray(body).replace(",", ", ")), 1, "parsed and written again"},
            {withBody(good, QString::fromLatin1(body).toUtf8()), 1, "Latin-1"},
            {good.chopped(10), 1, "Content-Length says"},
            {signedRequest(body, {"another"}), 1, "the wrong secret"},
            {signedRequest(body, {secret + '\n'}), 1, "ends in a line end"},
            {signedRequest(body, {secret, "github"}), 1, "--signature github"},
            {request("POST /", {{"X-Webhook-Signature", overBodyAlone}}, body), 1,
             "the body alone"},
            {signedRequest(body, {.time = systemTime() - 2 * oneHour}), 1, "2h in the past"},
            {signedRequest(QByteArray("{}")), 1, "spec_version is missing"},
        };
        for (const auto& [saved, status, cause] : cases) {
            writeBytes(box.path("work/saved"), saved);
            const ProcessResult outcome =
                box.run({"githook", "verify", "saved", "--secret", secret});
            VERIFY_CONTAINS(outcome.out, cause);
            QCOMPARE(outcome.status, status);
        }
        const QByteArray old = signedRequest(body, {.time = 1'000'000'000'000});
        QCOMPARE(
            box.run({"githook", "verify", "-", "--secret", secret, "--at", "2001-09-09T01:46:41Z"},
                    old)
                .status,
            0);
        QCOMPARE(box.run({"githook", "verify", "--body", "-", "--secret", secret, "--signature",
                          "github", "--header", "X-Hub-Signature-256: " + overBodyAlone},
                         body)
                     .status,
                 0);
    }
};

REGISTER_TEST_SUITE(AdmissionTest)
#include "admission_test.moc"

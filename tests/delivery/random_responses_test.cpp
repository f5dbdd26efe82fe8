#include "base/json.h"
#include "delivery/certificates.h"
#include "delivery/fixture.h"

#include <QRandomGenerator>
#include <QTcpSocket>
#include <QTimer>

#include <sys/resource.h>

using namespace githook;
using namespace githook::test;

namespace
{

/// What the server really answered to one request.
struct ServerAnswer {
    int status = 0; ///< 0 if the response is malformed, incomplete or over a header limit.
    QByteArray bytes;
    QByteArray endlessUnit; ///< If not empty, repeated after `bytes` until the client disconnects.
    bool closesConnection = false;
    qsizetype unsolicitedSize = 0; ///< The end of `bytes` that follows the response.
};

/// Answers each request at random, and records the answer under the request's event id and attempt.
class RandomResponder
{
public:
    explicit RandomResponder(quint32 seed) : m_seed(seed) {}

    void respond(const HttpRequest& request, QTcpSocket& socket)
    {
        m_random.seed(m_seed * 1'000'003 + quint32(answers.size()));
        const QString tag =
            formatTag(request.json()["event_id"], request.json()["delivery_attempt"]);
        const ServerAnswer answer = createAnswer(tag.toUtf8());
        repeatedRequestCount += answers.contains(tag) ? 1 : 0;
        answers.insert(tag, answer);
        reusedConnectionCount += socket.property("isUsed").toBool() ? 1 : 0;
        socket.setProperty("isUsed", true);
        if (!answer.endlessUnit.isEmpty())
            HttpServer::replyEndlessly(socket, answer.bytes, answer.endlessUnit);
        else
            writeInPieces(socket, answer,
                          m_random.bounded(3) == 0 ? m_random.bounded(1, 40) : 1 << 20);
    }

    static QString formatTag(const QJsonValue& eventId, const QJsonValue& attemptNumber)
    {
        return eventId.toString() + '/' + QString::number(attemptNumber.toInt());
    }

    QHash<QString, ServerAnswer> answers;
    int repeatedRequestCount = 0;
    int reusedConnectionCount = 0;

private:
    template <typename Value>
    Value choose(std::initializer_list<Value> values)
    {
        return values.begin()[m_random.bounded(int(values.size()))];
    }

    ServerAnswer createAnswer(const QByteArray& tag)
    {
        QByteArray head;
        while (m_random.bounded(3) == 0)
            head += choose({"HTTP/1.1 100 Continue\r\n\r\n", "HTTP/1.1 102 Processing\r\n\r\n",
                            "HTTP/1.1 103 Early Hints\r\nX-Tag: interim\r\n\r\n"});
        const int status = choose({200, 202, 301, 400, 401, 408, 429, 500, 503, 503});
        head += "HTTP/1.1 " + QByteArray::number(status) + " Status\r\nX-Tag: " + tag + "\r\n";
        // A client that loses the framing would read this body as the next response.
        const QByteArray decoy = "HTTP/1.1 200 OK\r\nX-Tag: decoy\r\nContent-Length: 0\r\n\r\n";
        const QByteArray chunked = head + "Transfer-Encoding: chunked\r\n\r\n";
        const QByteArray complete =
            head + "Content-Length: " + QByteArray::number(decoy.size()) + "\r\n\r\n" + decoy;
        switch (m_random.bounded(24)) {
        case 0:
            return {status, head + "Content-Length: 1500000000\r\n\r\n", decoy};
        case 1:
            return {status, chunked + "59682f00\r\n", decoy};
        case 2:
            return {0, head + "A: ", "x"};
        case 3:
            return {0, head, "A: b\r\n"};
        case 4:
            return {0, complete.first(m_random.bounded(int(complete.size()))), {}, true};
        case 5:
            return {0,
                    choose<QByteArray>({"SSH-2.0-OpenSSH\r\n", "HTTP/1.1 2x0 OK\r\n\r\n",
                                        head + "Content-Length: -1\r\n\r\n", chunked + "zz\r\n"}) +
                        decoy};
        case 6: // Stalls until the client's timeout.
            return {0, m_random.bounded(2) == 0 ? head : complete.chopped(1)};
        case 7:
            return {status, head + "\r\n" + decoy, {}, true};
        case 8:
            return {status, complete, {}, true};
        case 9:
        case 10:
            return {status, complete + decoy, {}, false, decoy.size()};
        case 11:
        case 12:
            return {status, chunked + QByteArray::number(decoy.size(), 16) + ";a=b\r\n" + decoy +
                                "\r\n0\r\nX-Tag: trailer\r\n\r\n"};
        default:
            return {status, complete};
        }
    }

    /// Unsolicited bytes go with the response's last one. No HTTP/1.1 client can recognize those
    /// that arrive after its next request.
    static void writeInPieces(QTcpSocket& socket, ServerAnswer answer, qsizetype pieceSize)
    {
        const bool isLastPiece = answer.bytes.size() - answer.unsolicitedSize <= pieceSize;
        socket.setSocketOption(QAbstractSocket::LowDelayOption, 1);
        socket.write(isLastPiece ? answer.bytes : answer.bytes.first(pieceSize));
        answer.bytes.remove(0, pieceSize);
        if (!isLastPiece)
            QTimer::singleShot(1, &socket, [&socket, answer, pieceSize] {
                writeInPieces(socket, answer, pieceSize);
            });
        else if (answer.closesConnection)
            socket.disconnectFromHost();
    }

    quint32 m_seed;
    QRandomGenerator m_random;
};

QString getExpectedOutcome(int status)
{
    if (status / 100 == 2)
        return "delivered";
    return status == 0 || status == 408 || status == 429 || status >= 500 ? "retry" : "failed";
}

} // namespace

/// GITHOOK_TEST_OPERATIONS and GITHOOK_TEST_SEED choose a longer or another run.
class RandomResponsesTest : public QObject
{
    Q_OBJECT

    /// Any allocation beyond 96 MiB more than the agent now has then fails. ASan needs more.
    static void limitAgentMemory(DeliveryFixture& fixture)
    {
        if (qEnvironmentVariableIsSet("ASAN_OPTIONS"))
            return;
        const rlim_t bytes = rlim_t(fixture.getAgentMemoryMiB("VmData") + 96) * 1024 * 1024;
        const rlimit limit{bytes, bytes};
        QCOMPARE(::prlimit(fixture.agentPid(), RLIMIT_DATA, &limit, nullptr), 0);
    }

private slots:
    void recordsWhatServerAnswered_data()
    {
        QTest::addColumn<bool>("usesTls");
        QTest::newRow("http") << false;
        QTest::newRow("https") << true;
    }

    void recordsWhatServerAnswered()
    {
        QFETCH(const bool, usesTls);
        const int deliveryCount = qEnvironmentVariable("GITHOOK_TEST_OPERATIONS", "120").toInt();
        RandomResponder responder(2 * qEnvironmentVariable("GITHOOK_TEST_SEED", "1").toUInt() +
                                  (usesTls ? 1 : 0));
        DeliveryFixture fixture;
        issueCertificate(fixture, "server");
        HttpServer tlsServer(createServerTls(fixture));
        HttpServer& server = usesTls ? tlsServer : fixture.server;
        server.handler = std::bind_front(&RandomResponder::respond, &responder);
        fixture.addEndpoint(
            "ci", server.url(),
            {{"caFile", "~/ca.pem"}, {"timeout", "1s"}, {"retryBase", "1ms"}, {"retryMax", "5ms"}});
        const int agentPid = fixture.agentPid();
        limitAgentMemory(fixture);
        fixture.pushBranches(deliveryCount);
        QCOMPARE(fixture.call("wait", {{"timeout", 170}})["waiting"], 0);
        QCOMPARE(fixture.agentPid(), agentPid);

        QHash<QString, ServerAnswer> unrecorded = responder.answers;
        for (const QJsonObject& delivery : fixture.deliveries()) {
            QString outcome;
            for (const QJsonValue attempt : fixture.show(delivery)["history"].toArray()) {
                const QString tag =
                    RandomResponder::formatTag(delivery["event_id"], attempt["number"]);
                // The status is 0 for a request that a closed connection kept from the server.
                const ServerAnswer answer = unrecorded.take(tag);
                const QByteArray context = toJson(attempt.toObject()) + '\n' + answer.bytes;
                outcome = attempt["outcome"].toString();
                // On a loaded machine any attempt can time out.
                if (attempt["failure"].isString() && attempt["duration_ms"].toInt() >= 999) {
                    QVERIFY2(outcome == "retry" || outcome == "unreachable", context);
                    continue;
                }
                QVERIFY2(outcome == getExpectedOutcome(answer.status), context);
                QVERIFY2(attempt["failure"].isString() == (answer.status == 0), context);
                if (answer.status != 0) {
                    QVERIFY2(attempt["response"]["status"] == answer.status, context);
                    QVERIFY2(attempt["response"]["headers"][0]["value"] == tag, context);
                }
            }
            QCOMPARE(delivery["state"], outcome);
        }
        QCOMPARE(unrecorded.keys(), QStringList());
        QCOMPARE(responder.repeatedRequestCount, 0);
        QCOMPARE_GT(responder.reusedConnectionCount, deliveryCount / 4);
        qInfo() << responder.answers.size() << "requests," << responder.reusedConnectionCount
                << "on reused connections; peak memory" << fixture.agentPeak() << "MiB";
    }
};

REGISTER_TEST_SUITE(RandomResponsesTest)
#include "random_responses_test.moc"

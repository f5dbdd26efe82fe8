#include "signing/crypto.h"
#include "signing/schemes.h"
#include "support/check.h"

using namespace githook;

namespace
{

// Both keys are the bytes 0 to 31.
const QByteArray secret = "whsec_AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=";
const QByteArray privateKey =
    "whsk_AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8DoQe/884Qvh1w3RjnS8CZZ+TWMJulDV8d3IZkElUxuA==";
const QByteArray publicKey = "whpk_A6EHv/POEL4dcN0Y50vAmWfk1jCbpQ1fHdyGZBJVMbg=";
const QByteArray id = "01KE4T3V8ZQ2M6N7P9R0S1T2V3";
const QByteArray body = R"({"event_type":"githook.ping","data":{"text":"café 🚀"}})";
constexpr Millis sentAt = 1799055013'456;

} // namespace

class SchemesTest : public QObject
{
    Q_OBJECT

private slots:
    void givesTheKnownAnswer_data()
    {
        QTest::addColumn<QString>("header");
        QTest::addColumn<QString>("expected");
        QTest::newRow("githook")
            << "X-Webhook-Signature"
            << "sha256=e0c2057929202e5147c34c5e7d24e13dd5efdaf69af6cbdd3f55241870606234";
        QTest::newRow("epoch")
            << "X-Signature"
            << "3fe79fffb33795be685458e63a4c1ef19fe5bb0a065c081751f06d27fa942d8a";
        QTest::newRow("standard") << "webhook-signature"
                                  << "v1,F8Fs7tYohZ3Hs0DuXzKSJvqRuFOoXDPy1MEZP1u3QtY=";
        QTest::newRow("ed25519") << "webhook-signature"
                                 << "v1a,CYmwFQoeGWovbKwFFTleTuJRYt9S4j1dW9kXCWC8UOyrkBRx3EpP4M7P+"
                                    "neQuX6ufu0odJ9g9wWjAcPxPkdwCQ==";
        QTest::newRow("github")
            << "X-Hub-Signature-256"
            << "sha256=ab072f857272856a9a19cf6eb23eb1d19006a7dcbdc26bd9a7159604ba413c4c";
    }

    void givesTheKnownAnswer()
    {
        QFETCH(QString, header);
        QFETCH(QString, expected);
        const Scheme& scheme = schemeNamed(QTest::currentDataTag());
        const bool asymmetric = scheme.key == Scheme::Key::Ed25519;
        const Headers headers =
            sign({scheme.name}, {asymmetric ? privateKey : secret}, id, sentAt, body);
        QCOMPARE(headerValue(headers, header.toUtf8()), expected);
        QVERIFY(verify(scheme, asymmetric ? publicKey : secret, headers, body));
        QVERIFY(!verify(scheme, asymmetric ? publicKey : secret, headers, body + ' '));
        QVERIFY(!verify(scheme, generateSecret(asymmetric), headers, body));
        if (scheme.timeHeader)
            QCOMPARE(signedTime(scheme, headers).value(), 1799055013'000);
    }

    void rotationListsBothAndKeepsTheOldWhereOneFits()
    {
        const QByteArray next = generateSecret(false);
        const Headers headers = sign({"githook", "standard"}, {secret, next}, id, sentAt, body);
        QVERIFY(verify(schemeNamed("standard"), secret, headers, body));
        QVERIFY(verify(schemeNamed("standard"), next, headers, body));
        QVERIFY(verify(schemeNamed("githook"), secret, headers, body));
        QVERIFY(!verify(schemeNamed("githook"), next, headers, body));
    }

    void aPublicKeyIsNoHmacKey()
    {
        QCOMPARE(publicKeyOf(privateKey), publicKey);
        const Headers forged{
            {"X-Hub-Signature-256", "sha256=" + crypto::hmacSha256(publicKey, body).toHex()}};
        QVERIFY(!verify(schemeNamed("github"), publicKey, forged, body));
    }

    void refusesToSignWithoutAUsableKey()
    {
        VERIFY_CONTAINS(errorOf([] { sign({"ed25519"}, {secret}, id, sentAt, body); }), "whsk_");
        VERIFY_CONTAINS(errorOf([] { sign({"githook"}, {}, id, sentAt, body); }), "does not suit");
    }
};

REGISTER_TEST_SUITE(SchemesTest)
#include "schemes_test.moc"

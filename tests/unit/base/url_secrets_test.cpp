#include "base/url_secrets.h"
#include "support/check.h"

#include <QRandomGenerator>

using namespace githook;

class UrlSecretsTest : public QObject
{
    Q_OBJECT

private slots:
    void detectsTokenInPath_data()
    {
        QTest::addColumn<bool>("expected");
        for (const char* path :
             {"/", "/hooks/git", "/generic-webhook-trigger/invoke", "/job/shop/buildWithParameters",
              "/api/v2/notifications", "/hooks/deploy_web01.php", "/.well-known/webhooks",
              "/hooks/déploiement-prod", "/release-2027-01"})
            QTest::newRow(path) << false;
        for (const char* path :
             {"/deploy/0123456789abcdef0123456789abcdef",
              "/deploy/abcdefghijklmnopqrstuvwxyzabcdef", "/3f2504e0-4f89-41d3-9a0c-0305e82c3301",
              "/build_hooks/5c23354f454e1350f8543e78", "/bot12345:AAbbCCdd/sendMessage",
              "/api/deploy/Xk3_p9Lq-Zr2Vb8NwT5yA", "/k3p9q2x7m1z5/run",
              "/correct-horse-battery-staple-again"})
            QTest::newRow(path) << true;
    }

    void detectsTokenInPath()
    {
        const QUrl url(QString("https://example.test") + QTest::currentDataTag());
        QTEST(mayContainSecret(url), "expected");
        QTEST(formatWithoutSecrets(url) != url.toString(), "expected");
    }

    void detectsRandomTokens()
    {
        QRandomGenerator random(1);
        const QString base64Url =
            "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_";
        for (const int alphabetSize : {10, 16, 36, 64}) {
            int missCount = 0;
            for (int round = 0; round < 2000; ++round) {
                QString token;
                while (token.size() < 20)
                    token += base64Url[random.bounded(alphabetSize)];
                missCount += mayContainSecret(QUrl("https://example.test/" + token)) ? 0 : 1;
            }
            QCOMPARE(missCount, 0);
        }
    }

    void keepsDifferentTokensDistinct()
    {
        QCOMPARE_NE(formatWithoutSecrets(QUrl("https://h/k3p9q2x7m1z5")),
                    formatWithoutSecrets(QUrl("https://h/k3p9q2x7m1z6")));
    }

    void rejectsUnescapedPassword_data()
    {
        QTest::addColumn<bool>("expected");
        for (const char* url :
             {"https://ci:12#Suffix@host/", "https://ci:#x@host/", "https://a.b:12#x@host/",
              "https://ci:12?x@host/", "https://ci:12/@host/", "https://tok/en@host/",
              "https://a.b:12/x@host/", "https://a.b:12?x@host/", "https://ci:p@ss#x@host/"})
            QTest::newRow(url) << true;
        for (const char* url : {"https://ci:12%23x@host/", "https://x.example.test/webhookb2/a@b/c",
                                "http://localhost:8080/?to=a@b", "https://registry/@scope/name",
                                "https://jenkins:8443/job/a%40b", "https://jenkins/#a%40b"})
            QTest::newRow(url) << false;
    }

    void rejectsUnescapedPassword()
    {
        const QUrl url(QTest::currentDataTag());
        QTEST(errorOf([&] { rejectUnescapedPassword("url", url); }).contains("%23"), "expected");
    }
};

REGISTER_TEST_SUITE(UrlSecretsTest)
#include "url_secrets_test.moc"

#include "http/proxy.h"
#include "support/check.h"

using namespace githook;

class ProxySelectionTest : public QObject
{
    Q_OBJECT

private slots:
    void init()
    {
        for (const QByteArray name : {"http_proxy", "https_proxy", "all_proxy", "no_proxy"}) {
            qunsetenv(name.constData());
            qunsetenv(name.toUpper().constData());
        }
    }

    void selectsProxy_data()
    {
        QTest::addColumn<QString>("variables");
        QTest::addColumn<QString>("configured");
        QTest::addColumn<QString>("url");
        QTest::addColumn<QString>("expected");
        const auto addRow = [](const char* name, const char* variables, const char* configured,
                               const char* url, const char* expected) {
            QTest::newRow(name) << variables << configured << url << expected;
        };
        addRow("nothing set", "", "", "https://h", "");
        addRow("scheme before all", "all_proxy=a https_proxy=b http_proxy=c", "", "https://h",
               "http://b");
        addRow("upper case", "HTTP_PROXY=c:3128", "", "http://h", "http://c:3128");
        addRow("endpoint before variable", "https_proxy=b", "d", "https://h", "http://d");
        addRow("none", "https_proxy=b", "none", "https://h", "");
        addRow("socks5 resolves remotely", "", "socks5://s", "https://h", "socks5h://s");
        addRow("GNOME", "all_proxy=socks://s:1080/", "", "https://h", "socks5h://s:1080/");
        addRow("GNOME, loopback", "all_proxy=socks://localhost:1080/", "", "http://[::1]", "");
        addRow("remote proxy, loopback", "http_proxy=c", "", "http://localhost", "");
        addRow("local proxy, loopback", "http_proxy=localhost:1", "", "http://127.0.0.1",
               "http://localhost:1");
        addRow("endpoint's proxy, loopback", "", "d", "http://localhost", "http://d");
    }

    void selectsProxy()
    {
        QFETCH(const QString, variables);
        QFETCH(const QString, configured);
        QFETCH(const QString, url);
        for (const QString& variable : variables.split(' ', Qt::SkipEmptyParts))
            qputenv(qPrintable(variable.section('=', 0, 0)), variable.section('=', 1).toUtf8());
        QTEST(http::selectProxy(url, configured).url, "expected");
    }

    void rewritesNoProxyForLibcurl()
    {
        const auto rewrite = [](const char* list, const char* url = "https://h") {
            qputenv("NO_PROXY", list);
            return http::selectProxy(QUrl(url), "proxy").exemptHosts;
        };
        QCOMPARE(rewrite("a.test:443, b.test:8443 *.c.test,.d.test"),
                 "a.test,b.test:8443,c.test,.d.test");
        QCOMPARE(rewrite("[2001:db8::1]:443,192.0.2.0/24"), "2001:db8::1");
        for (const char* subnet : {"192.0.2.0/24", "192/8", "192.0.0.0/255.0.0.0", "0.0.0.0/0"})
            QCOMPARE(rewrite(subnet, "https://192.0.2.7"), "*");
        QCOMPARE(rewrite("fc00::/7", "https://[fd00::1]"), "*");
        QCOMPARE(rewrite("fc00::/7", "https://[fe80::1]"), "");
        QCOMPARE(rewrite("a.test,*"), "*");
    }
};

REGISTER_TEST_SUITE(ProxySelectionTest)
#include "proxy_test.moc"

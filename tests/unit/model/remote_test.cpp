#include "model/remote.h"
#include "support/check.h"

using namespace githook;

class RemoteTest : public QObject
{
    Q_OBJECT

private slots:
    void everyFormOfUrlIsTakenApart_data()
    {
        QTest::addColumn<QString>("url");
        QTest::addColumn<QString>("identity");
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("page");
        const auto row = [](const char* url, const char* identity, const char* name,
                            const char* page) {
            QTest::newRow(url) << url << identity << name << page;
        };
        for (const char* url :
             {"https://git.test/o/r.git", "https://git.test/o/r", "https://GIT.test/o/r.git/",
              "https://u:TOKEN@git.test/o/r.git", "https://git.test/o/r.git?token=TOKEN",
              "git@git.test:o/r.git", "git.test:o/r", "u:TOKEN@git.test:o/r.git",
              "git@Git.Test:/o/r.git", "ssh://git@git.test/o/r.git",
              "ssh://git@git.test:2222/o/r.git", "git+ssh://git.test/o/r",
              "git://git.test:9418/o/r.git", "helper::https://git.test/o/r.git"})
            row(url, "git.test/o/r", "o/r", "https://git.test/o/r");
        row("http://git.test:3000/o/r.git", "git.test/o/r", "o/r", "http://git.test:3000/o/r");
        row("git@git.test:a/b/c/r.git", "git.test/a/b/c/r", "a/b/c/r", "https://git.test/a/b/c/r");
        row("ssh://git@ssh.git.test:443/o/r.git", "ssh.git.test/o/r", "o/r",
            "https://git.test/o/r");
        row("git@[::1]:o/r.git", "::1/o/r", "o/r", "https://[::1]/o/r");
        row("https://git.test/o/a%20b.git", "git.test/o/a b", "o/a b", "https://git.test/o/a%20b");
        row("git@git.test:o/a@b.git", "git.test/o/a@b", "o/a@b", "https://git.test/o/a@b");
        row("/srv/a b/r.git", "/srv/a b/r", "r", "file:///srv/a%20b/r");
        row("/srv/a:b/r/.git", "/srv/a:b/r", "r", "file:///srv/a:b/r");
        row("file:///srv/r.git", "/srv/r", "r", "file:///srv/r");
    }

    void everyFormOfUrlIsTakenApart()
    {
        QFETCH(QString, url);
        const RemoteAddress address = RemoteAddress::parse(url);
        QTEST(address.identity(), "identity");
        QTEST(address.name(), "name");
        QTEST(address.webUrl(), "page");
    }
};

REGISTER_TEST_SUITE(RemoteTest)
#include "remote_test.moc"

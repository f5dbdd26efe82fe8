#include "base/files.h"
#include "delivery/fixture.h"
#include "os/file.h"
#include "queue/store.h"

#include <QCryptographicHash>
#include <QDirIterator>

#include <csignal>

using namespace githook;
using namespace githook::test;

/// Plants a distinct token wherever a user can put a secret, and searches all that githook writes.
class LeaksTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<DeliveryFixture> m_fixture;
    QMap<QString, QString> m_tokens; ///< By location.
    QString m_output;

    QString plantToken(const QString& location)
    {
        return m_tokens[location] =
                   QCryptographicHash::hash(location.toUtf8(), QCryptographicHash::Md5).toHex();
    }

    /// Keeps the output of githook with `arguments`, and returns its exit status.
    int runGithook(const QStringList& arguments)
    {
        const ProcessResult result = m_fixture->run(QStringList{"githook"} + arguments);
        m_output += result.out + result.err + '\n';
        return result.status;
    }

    /// Describes each occurrence of a token, except in the files whose job is to hold it.
    QStringList findLeaks() const
    {
        static const QRegularExpression secretFilePattern(
            "/state/githook/secrets/|/home/secret$|/work/.git/config$");
        QMap<QString, QByteArray> contents{{"the output", m_output.toUtf8()}};
        QDirIterator files(m_fixture->path(), QDir::Files | QDir::Hidden,
                           QDirIterator::Subdirectories);
        while (files.hasNext()) {
            if (const QString path = files.next(); !path.contains(secretFilePattern))
                contents[path] =
                    QByteArray::fromStdString(os::readFile(path.toStdString()).value_or(""));
        }
        QStringList leaks;
        for (const auto& [source, bytes] : contents.asKeyValueRange()) {
            for (const auto& [location, token] : m_tokens.asKeyValueRange()) {
                if (bytes.toLower().contains(token.toUtf8()))
                    leaks << location + " in " + source;
            }
        }
        return leaks;
    }

    void addEndpointsWithSecrets()
    {
        const HttpServer& server = m_fixture->server;
        const auto createUrl = [&](const QString& userInfo) {
            return server.url().replace("//", "//" + userInfo + '@');
        };
        writeBytes(m_fixture->path("home/secret"), plantToken("secret file").toUtf8());
        m_fixture->environment.insert("KEY", plantToken("variable"));
        const QString cloneUrl = "relay://me:" + plantToken("filter password") +
                                 "@host.test/o/r?token=" + plantToken("filter query");
        const QList<QStringList> endpoints{
            {createUrl("me:" + plantToken("URL password"))},
            {createUrl(plantToken("URL user"))},
            {server.url("/hook?key=" + plantToken("URL query"))},
            {server.url("/hook#" + plantToken("URL fragment"))},
            {server.url("/deploy/" + plantToken("URL path"))},
            {server.url("/bot1:" + plantToken("URL path prefix") + "/send")},
            {server.url("/services/" + plantToken("chat URL")), "--format", "slack", "--rate-limit",
             "none"},
            {server.url(), "--secret", plantToken("secret"), "--secret", "file:~/secret"},
            {server.url(), "--secret", "env:KEY", "--secret",
             "command:cat ~/secret; cat ~/secret >&2"},
            {server.url(), "--authorization", "Bearer " + plantToken("authorization")},
            {server.url(), "--header", "X-Key: " + plantToken("header")},
            {server.url(), "--proxy", createUrl("me:" + plantToken("proxy password")).chopped(5)},
            {server.url(), "--remote", cloneUrl},
        };
        for (qsizetype i = 0; i < endpoints.size(); ++i) {
            QCOMPARE(
                runGithook(QStringList{"endpoint", "add", "e" + QString::number(i)} + endpoints[i]),
                0);
        }
    }

    /// Makes origin's URL one with credentials, which a remote helper serves from the local remote.
    void addCredentialsToRemote()
    {
        const QString helper = m_fixture->path("home/git-remote-relay");
        writeBytes(helper, "#!/bin/sh\nread -r _; printf 'connect\\n\\n'; read -r _ service; echo\n"
                           "exec git \"${service#git-}\" \"$ROOT/remote.git\"\n");
        QVERIFY(QFile::setPermissions(helper, QFile::ReadOwner | QFile::ExeOwner));
        m_fixture->environment.insert("PATH", m_fixture->path("home") + ':' +
                                                  m_fixture->environment.value("PATH"));
        m_fixture->git({"-C", "../remote.git", "config", "receive.advertisePushOptions", "true"});
        m_fixture->git({"remote", "set-url", "origin",
                        "relay://me:" + plantToken("remote password") +
                            "@host.test/o/r?token=" + plantToken("remote query")});
    }

private slots:
    void init()
    {
        m_fixture = std::make_unique<DeliveryFixture>();
        m_tokens.clear();
        m_output.clear();
        // As a debugging receiver does, it echoes the request.
        m_fixture->server.handler = [](const HttpRequest& request, QTcpSocket& socket) {
            QByteArray echo = request.target;
            for (const auto& [name, value] : request.headers)
                echo +=
                    ' ' + value + ' ' +
                    QByteArray::fromBase64(value.mid(value.indexOf(' '))).toPercentEncoding(":");
            HttpServer::reply(socket, 302, {{"Location", echo}}, echo);
        };
    }

    void cleanup() { m_fixture.reset(); }

    void findsPlantedToken()
    {
        writeBytes(m_fixture->path("state/file"), plantToken("file").toUtf8());
        m_output = plantToken("output");
        QCOMPARE(findLeaks().size(), 2);
    }

    void keepsSendersSecrets()
    {
        addCredentialsToRemote();
        addEndpointsWithSecrets();
        m_fixture->endAgent(SIGTERM);
        m_fixture->environment.insert("GITHOOK_AUTOSTART", "0");
        m_fixture->commit();
        m_fixture->git({"push", "-o", plantToken("push option")});
        m_fixture->waitForRecorders();
        QCOMPARE(QDir(m_fixture->path("state/githook/spool")).entryList(QDir::Files).size(), 1);
        QCOMPARE(findLeaks().join("; "), "");

        m_fixture->environment.remove("GITHOOK_AUTOSTART");
        QCOMPARE(runGithook({"wait"}), 1);
        const QList<QJsonObject> deliveries = m_fixture->deliveries();
        QCOMPARE(m_fixture->server.requests.size(), 13);
        QList<QStringList> commands{{"status"},
                                    {"log"},
                                    {"why"},
                                    {"doctor"},
                                    {"endpoint", "list"},
                                    {"show", deliveries.at(0)["event_id"].toString()}};
        for (const QJsonObject& delivery : deliveries) {
            const QString name = delivery["endpoint"].toString();
            commands << QList<QStringList>{
                {"endpoint", "show", name}, {"preview", name}, {"ping", name}};
        }
        for (const QStringList& command : commands)
            QVERIFY2(runGithook(command) <= 1 && runGithook(command + QStringList{"--json"}) <= 1,
                     qPrintable(command[0]));
        QCOMPARE(runGithook({"metrics"}), 0);
        VERIFY_CONTAINS(m_output, "X-Key");
        QCOMPARE(findLeaks().join("; "), "");
    }

    void keepsSecretsOfRejectedCommands()
    {
        const QString url = m_fixture->server.url();
        const QString secretUrl = url + '/' + plantToken("misplaced URL");
        m_fixture->add();
        const QList<QStringList> commands{
            {"add", "a", "https://ci:12#" + plantToken("password with #") + "@host.test/"},
            {"add", "a", "https://ci:12?" + plantToken("password with ?") + "@host.test/"},
            {"add", "a", "https://ci:12/" + plantToken("password with /") + "@host.test/"},
            {"add", "a", "http://" + plantToken("user with /") + "/x@host.test/"},
            {"add", "a", "https://ci:" + plantToken("password as port") + "#@host.test/"},
            {"add", "a", "http://host.test/" + plantToken("plain http URL")},
            {"add", "a", "htps://host.test/" + plantToken("invalid URL")},
            {"add", secretUrl, "a"},
            {"set", secretUrl, "--ref", "main"},
            {"set", "ci", "--proxy",
             "http://me:12#" + plantToken("proxy password") + "@127.0.0.1:1"},
            {"set", "ci", "--authorization", "Bearer", plantToken("unquoted value")},
            {"set", "ci", "--header", "Bearer " + plantToken("header without a name")},
            {"set", "ci", "--secrett=" + plantToken("misspelled option")},
            {"set", "ci", "--secret", "auth-source:" + plantToken("unknown source")},
            {"set", "ci", "--secret", "“" + plantToken("quoted secret") + "”"},
            {"set", "ci", "--signature", "ed25519", "--secret", plantToken("invalid key")},
        };
        for (const QStringList& command : commands)
            QVERIFY2(runGithook(QStringList{"endpoint"} + command) != 0,
                     qPrintable(command.join(' ')));
        QCOMPARE(findLeaks().join("; "), "");
    }

    void masksPathTokenInAttemptOfEarlierVersion()
    {
        m_fixture->add();
        const QString id = m_fixture->ping()["id"].toString();
        const QString token = plantToken("URL path");
        QCOMPARE(Database(queue::databasePath())
                     .execute("UPDATE attempts SET record = json_remove(json_set(CAST(record AS "
                              "TEXT), '$.request.url', ?), '$.failure')",
                              {m_fixture->server.url('/' + token)}),
                 1);
        QCOMPARE(runGithook({"show", id}), 0);
        VERIFY_CONTAINS(m_output, m_fixture->server.url("/***"));
        VERIFY_CONTAINS(m_output, "The receiver redirects");
        QVERIFY(!m_output.contains(token));
    }

    void keepsPasswordOfInvalidProxyVariable()
    {
        m_fixture->environment.insert("http_proxy",
                                      "gopher://me:" + plantToken("password") + "@127.0.0.1:1");
        m_fixture->add({{"retryBase", "1h"}});
        QCOMPARE(runGithook({"ping", "ci"}), 1);
        QCOMPARE(runGithook({"doctor"}), 1);
        VERIFY_CONTAINS(m_output, "through the proxy");
        QCOMPARE(findLeaks().join("; "), "");
    }

    void keepsReceiversSecrets()
    {
        const QString secret = plantToken("secret");
        const QString feedUrl = m_fixture->server.url('/' + plantToken("feed path") +
                                                      "/events?key=" + plantToken("feed query"));
        auto receiver = m_fixture->start({"githook", "receive", "--secret", secret, "--poll",
                                          feedUrl, "--token", plantToken("token")});
        WAIT_UNTIL((m_output += receiver->readAllStandardOutput()).contains("poll failed"));
        receiver->terminate();
        QVERIFY(receiver->waitForFinished());
        QCOMPARE(runGithook({"inbox", "list"}), 0);
        for (const QString& store :
             {"postgresql://me:" + plantToken("store password") + "@127.0.0.1:1/db",
              "postgresql://me:12/" + plantToken("store password with /") + "@127.0.0.1:1/db"})
            QVERIFY(runGithook({"inbox", "list", "--store", store}) != 0);
        QCOMPARE(findLeaks().join("; "), "");
    }
};

REGISTER_TEST_SUITE(LeaksTest)
#include "leaks_test.moc"

#include "base/files.h"
#include "base/reference.h"
#include "config/editor.h"
#include "config/secrets.h"
#include "config/source.h"
#include "support/check.h"

#include <QStringEncoder>
#include <QTemporaryDir>
#include <QThread>

using namespace githook;

namespace
{

using Keys = QMap<QString, QStringList>;

constexpr const char* url = "https://example.test/hook";
constexpr const char* section = "[endpoint \"ci\"]\n\turl = https://example.test/hook\n";

} // namespace

/// Reading and editing the configuration file.
class ConfigFileTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<QTemporaryDir> m_home;
    std::unique_ptr<SettingsSource> m_source;

    QString path(const QString& name = "config") const
    {
        return m_home->filePath("config/githook/" + name);
    }
    void save(const QByteArray& text) { writeBytes(path(), text); }
    QString problem() { return m_source->current().problem; }
    Endpoint ci() { return m_source->required()->endpoint("ci"); }

    void add(Keys keys, const QString& name = "ci")
    {
        keys.insert("url", keys.value("url", {url}));
        addEndpoint(*m_source->required(), {name, keys, "/work/shop"});
    }
    void change(const Keys& keys) { changeEndpoint(*m_source->required(), {"ci", keys, "/"}); }

private slots:
    void init()
    {
        m_home = std::make_unique<QTemporaryDir>();
        qputenv("HOME", m_home->path().toUtf8());
        qputenv("XDG_CONFIG_HOME", m_home->filePath("config").toUtf8());
        qputenv("XDG_STATE_HOME", m_home->filePath("state").toUtf8());
        m_source = std::make_unique<SettingsSource>();
    }

    void defaultsFillWhatIsLeftOut()
    {
        QCOMPARE(m_source->required()->endpoints.size(), 0);
        QCOMPARE(m_source->required()->historyKeep, 30 * oneDay);
        save(section + QByteArray("[release]\npattern = a\npattern = b\n[history]\nkeep = 2w\n"));
        QCOMPARE(ci().timeout, 15 * oneSecond);
        QCOMPARE(ci().retry, (RetryPolicy{oneSecond, oneHour, 7 * oneDay}));
        QCOMPARE(ci().values("signature"), (QStringList{"githook", "standard"}));
        QCOMPARE(m_source->required()->releasePatterns, (QStringList{"a", "b"}));
        QCOMPARE(m_source->required()->historyKeep, 14 * oneDay);
    }

    void aMistakeIsNamedWithItsCure_data()
    {
        QTest::addColumn<QString>("message");
        for (const auto& [line, message] : std::initializer_list<std::pair<const char*, QString>>{
                 {"retrybsae = 1s", "'ci': unknown key 'retrybsae'; did you mean 'retryBase'?"},
                 {"retry-base = 1s", "did you mean 'retryBase'?"},
                 {"ref = “main”", "ref has curly or single quotes"},
                 {"ref = !‘wip/*’", "ref has curly or single quotes"},
                 {"ref = 'main'", "ref has curly or single quotes"},
                 {"secret = file:„~/key“", "secret has curly or single quotes"},
                 {"header = X-Key: “k”", "header has curly or single quotes"},
                 {"[release]\npattern = “v*”", "release.pattern has curly or single quotes"},
                 {"ref = ma\u200bin", "invisible character U+200B"},
                 {"ref = main\u00a0next", "has a space"},
                 {"secret = auth-source:x", "unknown source"},
                 {"secret = bitwarden:x", "unknown source"},
                 {"secret = $WEBHOOK_SECRET", "unknown source"},
                 {"secret = ~/key", "unknown source"},
                 {"authorization = op://vault/item", "unknown source"},
                 {"url = \"https://ci:12#Suffix@host/\"", "%23"},
                 {"format = slak", "did you mean 'slack'?"},
                 {"signature = standrad", "did you mean 'standard'?"},
                 {"event = git.psuh", "did you mean 'git.push'?"},
                 {"timeout = 15", "timeout '15' is no duration"},
                 {"rateLimit = 5", "rateLimit '5' is no rate"},
                 {"allowHttp = maybe", "allowHttp is true or false"},
                 {"ref = main, next", "give `ref` once for each"},
                 {"ref =", "ref needs a value"},
                 {"path = caf\xe9/*", "path is not UTF-8"},
                 {"secret", "secret needs a value"},
                 {"secret = File:~/hunter2", "in lower case"},
                 {"secret = file:hunter2", "starts with / or ~/"},
                 {"header = hunter2", "'Name: value'"},
                 {"header = Content-Type: a/b", "sets the header Content-Type itself"},
                 {"url = http://u:hunter2@example.test", "use https, or set allowHttp"},
                 {"url = example.test/hunter2", "the url is not valid"},
                 {"proxy = ftp://u:hunter2@example.test", "the proxy is not valid"},
                 {"clientKey = /key.pem", "needs a clientCert"},
                 {"[endpoint \"other\"]\nref = main", "'other': it has no url"},
                 {"[endpoint]\nurl = feed:", "[endpoint \"deploy\"]"},
                 {"[endpoint \"../x\"]\nurl = feed:", "name is up to 64"},
                 {"[endpiont \"x\"]\nurl = feed:", "did you mean 'endpoint.x.url'?"},
                 {"[history]\nkepe = 1d", "did you mean 'history.keep'?"},
                 {"[endpoint", "config:3"},
             })
            QTest::newRow(line) << message;
    }

    void aMistakeIsNamedWithItsCure()
    {
        QFETCH(QString, message);
        save(section + QByteArray(QTest::currentDataTag()) + '\n');
        VERIFY_CONTAINS(problem(), message);
        QVERIFY(problem().startsWith(path()) && !problem().contains("hunter2"));
    }

    void theSameSettingsHoweverTheyAreSaved_data()
    {
        QTest::addColumn<QByteArray>("text");
        const QByteArray plain = section + QByteArray("\tformat = github\n\tpath = café/*\n");
        QTest::newRow("plain") << plain;
        QTest::newRow("CRLF") << QByteArray(plain).replace('\n', "\r\n");
        QTest::newRow("byte-order mark") << "\xef\xbb\xbf" + plain;
        QTest::newRow("no last line end") << plain.chopped(1);
        QTest::newRow("a Latin-1 comment") << "# caf\xe9\n" + plain;
        QTest::newRow("stray spaces") << QByteArray(plain).replace('\n', " \t\n\n  ");
        QTest::newRow("pasted spaces") << QByteArray(plain).replace("= ", "=\u00a0");
        QTest::newRow("letter case")
            << QByteArray("[Endpoint \"ci\"]\nURL=https://example.test/hook\nFormat=GitHub ; why\n"
                          "PATH=\"café/*\"\n");
    }

    void theSameSettingsHoweverTheyAreSaved()
    {
        QFETCH(QByteArray, text);
        save(text);
        QCOMPARE(problem(), "");
        const Endpoint before = ci();
        QCOMPARE(before.values("url") + before.values("format") + before.values("path"),
                 (QStringList{url, "github", "café/*"}));
        change({{"ref", {"main"}}});
        add({}, "second");
        QCOMPARE(ci().values("ref") + ci().values("path"), (QStringList{"main", "café/*"}));
        removeEndpoint("ci");
        QCOMPARE(m_source->required()->endpoints.size(), 1);
        QVERIFY(!readBytes(path()).contains("\"ci\""));
        QCOMPARE(readBytes(path()).contains("caf\xe9"), text.contains("caf\xe9"));
    }

    void aFileThatWouldReadAsEmptyIsRefused()
    {
        save(QStringEncoder(QStringEncoder::Utf16,
                            QStringEncoder::Flag::WriteBom)(QString(section)));
        VERIFY_CONTAINS(problem(), "save it as UTF-8");
        save("# Mine\r" + QByteArray(section).replace('\n', '\r'));
        VERIFY_CONTAINS(problem(), "bare CR");
        QVERIFY(QFile::remove(path()) && QFile::link("/nowhere/config", path()));
        VERIFY_CONTAINS(problem(), "link to /nowhere/config, which is missing");
    }

    void aSecretFileIsTheSameHoweverItIsSaved()
    {
        for (const QByteArray& saved :
             {QByteArray("abc"), QByteArray("abc\n"), QByteArray("abc\r\n"),
              QByteArray("\xef\xbb\xbf"
                         "abc\r\n"),
              QByteArray("abc\n\n"), QByteArray("abc \n"), QByteArray("\n\tabc\r"),
              QByteArray("abc\u00a0"), QByteArray::fromHex("fffe6100620063000d000a00"),
              QByteArray::fromHex("feff006100620063000a000a")}) {
            writeBytes(m_home->filePath("key"), saved);
            QCOMPARE(readReference("file:~/key"), "abc");
        }
    }

    void rejectsAmbiguousSecretFile_data()
    {
        QTest::addColumn<QByteArray>("contents");
        QTest::newRow("UTF-16") << QByteArray::fromHex("6100620063000a00");
        QTest::newRow("quotes") << QByteArray("“abc”\n");
        QTest::newRow("U+200B") << QByteArray("abc\u200b\n");
        QTest::newRow("empty") << QByteArray(" \n\n");
    }

    void rejectsAmbiguousSecretFile()
    {
        QFETCH(const QByteArray, contents);
        writeBytes(m_home->filePath("key"), contents);
        VERIFY_CONTAINS(errorOf([] { readReference("file:~/key"); }), QTest::currentDataTag());
    }

    void keepsEveryByteOfBinaryKey()
    {
        const QByteArray key = QByteArray::fromHex("2000ff80c309");
        writeBytes(m_home->filePath("key"), key);
        QCOMPARE(readReference("file:~/key"), key);
    }

    void acceptsValuesThatResembleMistakes()
    {
        add({{"expectBody", {"'ok'"}},
             {"header", {"X-Key: id:key"}},
             {"path", {"docs/l’été/*", "docs/«a»"}},
             {"secret", {"command:'pass' show 'a b'", "$2b$12$abc"}}});
        QCOMPARE(ci().values("secret").size(), 2);
    }

    void aBrokenEditKeepsTheLastGoodSettingsEvenOverARestart()
    {
        save(section);
        const Endpoint good = ci();
        save("[endpoint \"ci\"\n");
        QCOMPARE(ci(), good);
        m_source = std::make_unique<SettingsSource>();
        QCOMPARE(ci(), good);
        VERIFY_CONTAINS(problem(), "the last good settings stay in force");
        QVERIFY(!errorOf([&] { add({}, "second"); }).isEmpty());
        QCOMPARE(readBytes(path()), "[endpoint \"ci\"\n");
        save(section + QByteArray("timeout = 2s\n"));
        QCOMPARE(problem(), "");
        QCOMPARE(ci().timeout, 2 * oneSecond);
    }

    void aSaveThatIsUnderWayIsNotTakenForAnEmptyFile()
    {
        save(section);
        QCOMPARE(problem(), "");
        QVERIFY(QFile::rename(path(), path("config~")));
        const std::unique_ptr<QThread> editor(QThread::create([this] { save(section); }));
        editor->start();
        const qsizetype seen = m_source->required()->endpoints.size();
        editor->wait();
        QCOMPARE(seen, 1);
        QVERIFY(QFile::remove(path()));
        QVERIFY(m_source->current().isMissing);
        QCOMPARE(m_source->required()->endpoints.size(), 1);
        save("");
        QCOMPARE(m_source->required()->endpoints.size(), 0);
    }

    void includedFilesAreFollowedButNotEdited()
    {
        save("[include]\npath = more/one\n");
        writeBytes(path("more/one"), "[include]\npath = two\n");
        QCOMPARE(m_source->required()->endpoints.size(), 0);
        writeBytes(path("more/two"), section + QByteArray("ref = main\n"));
        QCOMPARE(ci().values("ref"), QStringList{"main"});
        VERIFY_CONTAINS(errorOf([&] { change({{"ref", {"next"}}}); }), "change it there");
        VERIFY_CONTAINS(errorOf([&] { removeEndpoint("ci"); }), "change it there");
        writeBytes(path("more/two"), QByteArray(4, '\0'));
        VERIFY_CONTAINS(problem(), "more/two: it is not UTF-8");
    }

    void editsKeepCommentsAndALinkIntoDotfiles()
    {
        const QString real = m_home->filePath("dotfiles/githook");
        const QByteArray text =
            "# Top\n[endpoint \"ci\"]\n    ; Why here\n    url = feed:\n"
            "    # Slow\n\ttimeout = 1m\n\n# Tail\n[history]\n  keep=1d # Short\n";
        writeBytes(real, text);
        QVERIFY(QDir().mkpath(path({})) && QFile::link(real, path()));
        change({{"timeout", {"2m"}}});
        add({}, "second");
        removeEndpoint("second");
        QVERIFY(QFileInfo(path()).isSymLink());
        QCOMPARE(readBytes(real), QByteArray(text).replace("1m", "2m"));
    }

    void awkwardValuesSurviveTheFile()
    {
        const QStringList values{"a # b", "c;d", "\"e\"", "f\\",    "[g]",
                                 "é\tü",  "$^.", "a # b", "h\" ; i"};
        add({{"path", values}, {"expectBody", {R"({"ok": true} ; \n)"}}});
        QCOMPARE(ci().values("path"), values);
        QCOMPARE(ci().value("expectBody"), R"({"ok": true} ; \n)");
        VERIFY_CONTAINS(errorOf([&] { change({{"path", {"a\n[include]"}}}); }), "one line");
    }

    void relativePathsAreAnchoredWhereTheyWereTyped()
    {
        add({{"secret", {"file:key"}}, {"caFile", {"../ca.pem"}}, {"repository", {".", "h/o/*"}}});
        QCOMPARE(ci().values("secret") + ci().values("caFile") + ci().values("repository"),
                 (QStringList{"file:/work/shop/key", "/work/ca.pem", "/work/shop", "h/o/*"}));
    }

    void noSecretReachesTheFile_data()
    {
        QTest::addColumn<Keys>("keys");
        QTest::newRow("secret") << Keys{{"secret", {"hunter2"}}};
        QTest::newRow("authorization") << Keys{{"authorization", {"Bearer hunter2"}}};
        QTest::newRow("header") << Keys{{"header", {"X-Key: hunter2"}}};
        QTest::newRow("proxy") << Keys{{"proxy", {"http://u:hunter2@example.test"}}};
        QTest::newRow("credentials") << Keys{{"url", {"https://hunter2@example.test"}}};
        QTest::newRow("query") << Keys{{"url", {"https://example.test/?key=hunter2"}}};
        QTest::newRow("chat") << Keys{{"url", {"https://example.test/hunter2"}},
                                      {"format", {"Slack"}}};
    }

    void noSecretReachesTheFile()
    {
        QFETCH(Keys, keys);
        add(keys, "added");
        add({});
        change(keys);
        QVERIFY(!readBytes(path()).contains("hunter2") && !readBytes(path()).contains("whsec_"));
        QVERIFY(!maskedKeys(ci()).value(keys.lastKey()).join(' ').contains("hunter2"));
        QByteArray stored;
        for (const Confidential& value : confidentialIn(ci()))
            stored += readReference(toReference(value.text));
        VERIFY_CONTAINS(stored, "hunter2");
        removeEndpoint("ci");
        QCOMPARE(QDir(m_home->filePath("state/githook/secrets")).entryList({"[a-z]*"}),
                 QStringList{"added"});
    }

    void aPastedCloneUrlLosesItsCredentials()
    {
        const QStringList pasted{"https://u:hunter2@example.test/o/r.git"};
        add({{"repository", pasted}, {"remote", pasted}});
        QCOMPARE(ci().values("repository") + ci().values("remote"),
                 QStringList(2, "https://example.test/o/r.git"));
    }

    void aChatFormatTakesThePresentUrlOutOfTheFile()
    {
        add({});
        change({{"format", {"discord"}}});
        QVERIFY(!readBytes(path()).contains(url));
        QCOMPARE(readReference(toReference(ci().value("url"))), url);
    }
};

REGISTER_TEST_SUITE(ConfigFileTest)
#include "config_file_test.moc"

#include "support/check.h"
#include "unit/formats/samples.h"

#include <QRegularExpression>

using namespace githook;
using namespace githook::test;

namespace
{

const char* const hostile = "@everyone <!channel> a -> b & [x](http://y)";

QString textIn(const QString& service, const QJsonObject& envelope)
{
    const QByteArray body = rendered(service, envelope).body;
    if (service == "ntfy")
        return body;
    return parseObject(body).value(service == "slack" ? "text" : "content").toString();
}

QString lastLineIn(const QString& service, const QJsonObject& envelope)
{
    return textIn(service, envelope).section('\n', -1);
}

/// Every text that a user chooses is `text`.
QList<QJsonObject> eventsFullOf(const QString& text)
{
    QJsonArray commits;
    QJsonArray assets;
    for (int i = 0; i < 20; ++i) {
        commits << sampleCommit('2', text);
        assets << QJsonObject{{"name", text}, {"url", text}};
    }
    const QString notes = (text + '\n').repeated(20);
    QList<QJsonObject> events{
        samplePush({{"ref", "refs/heads/" + text}, {"commits", commits}, {"total_commits", 25}}),
        sampleRelease({{"tag_name", text}, {"notes", notes}, {"url", text}, {"assets", assets}}),
        sampleEvent(event_type::tag, {{"tag_name", text}, {"message", notes}}),
        sampleEvent(event_type::merge, {{"source_branches", QJsonArray{text, text}},
                                        {"target_branch", text},
                                        {"commits", commits}})};
    for (QJsonObject& event : events)
        event = with(event, {{"actor", QJsonObject{{"name", text}}},
                             {"source", QJsonObject{{"repository", text}}}});
    return events;
}

} // namespace

class ChatTest : public QObject
{
    Q_OBJECT

private slots:
    void eachEventReadsAsASentence_data()
    {
        QTest::addColumn<QJsonObject>("event");
        QTest::addColumn<QString>("text");
        const auto row = [](const char* name, const QJsonObject& event, const QString& text) {
            QTest::newRow(name) << event << "acme/shop: A Developer " + text;
        };
        const QJsonObject noCommits{{"commits", QJsonArray()}, {"total_commits", 0}};
        row("push", samplePush(), "pushed 1 commit to branch main\n2222222 Fix the cart");
        row("new branch", samplePush({{"created", true}}),
            "pushed 1 commit to new branch main\n2222222 Fix the cart");
        row("rewind", samplePush(with(noCommits, {{"forced", true}})),
            "force-pushed branch main\nNow at 2222222 Fix the cart");
        row("pushed tag", samplePush(with(noCommits, {{"ref", "refs/tags/v1"}, {"created", true}})),
            "pushed new tag v1\nNow at 2222222 Fix the cart");
        row("review", samplePush({{"ref", "refs/for/main"}}),
            "pushed 1 commit to refs/for/main\n2222222 Fix the cart");
        row("deletion", sampleDeletion("refs/heads/f"), "deleted branch f");
        row("release", sampleRelease(),
            "released v1.0.0\nFirst release\nIt has a cart.\nhttps://files.test/shop.tgz");
        row("pre-release",
            sampleRelease(
                {{"prerelease", true}, {"notes", QJsonValue()}, {"assets", QJsonArray()}}),
            "published pre-release v1.0.0");
        row("tag", sampleEvent(event_type::tag, {{"tag_name", "v1"}, {"message", "One\n"}}),
            "made tag v1 locally\nOne");
        row("moved tag", sampleEvent(event_type::tag, {{"tag_name", "v1"}, {"previous", "1111"}}),
            "moved tag v1 locally");
        row("merge",
            sampleEvent(event_type::merge,
                        {{"source_branches", QJsonArray{"a", "b"}}, {"target_branch", "main"}}),
            "merged a, b into main locally");
        row("merge of no branch", sampleEvent(event_type::merge, {{"target_branch", "main"}}),
            "merged into main locally");
        row("ping", sampleEvent(event_type::ping, {}), "sent a ping from githook");
        QTest::newRow("anonymous ping") << anonymousPing() << "Someone sent a ping from githook";
    }

    void eachEventReadsAsASentence()
    {
        QFETCH(QJsonObject, event);
        QTEST(textIn("ntfy", event), "text");
        QTEST(textIn("slack", event), "text");
        QTEST(textIn("discord", event).remove('\\'), "text");
    }

    void aLongPushShowsItsNewestCommitsAndCountsTheRest()
    {
        QJsonArray commits;
        for (int i = 6; i <= 25; ++i)
            commits << sampleCommit('2', QString::number(i));
        QCOMPARE(textIn("ntfy", samplePush({{"commits", commits}, {"total_commits", 25}})),
                 "acme/shop: A Developer pushed 25 commits to branch main\n… 20 earlier commits\n"
                 "2222222 21\n2222222 22\n2222222 23\n2222222 24\n2222222 25");
    }

    void slackPingsNobodyAndHidesNoLink()
    {
        const QJsonObject push = samplePush({}, hostile);
        QCOMPARE(lastLineIn("slack", push),
                 "2222222 @everyone &lt;!channel&gt; a -&gt; b &amp; [x](http://y)");
        const QJsonObject body = parseObject(rendered("slack", push).body);
        QCOMPARE(body["mrkdwn"], false);
        QCOMPARE(body["link_names"], false);
        for (const QJsonObject& event : eventsFullOf("<http://y|x>"))
            QVERIFY(!textIn("slack", event).contains('<'));
    }

    void discordPingsNobodyAndHidesNoLink()
    {
        const QJsonObject push = samplePush({}, hostile);
        QCOMPARE(lastLineIn("discord", push),
                 "2222222 \\@everyone \\<!channel> a -> b & \\[x\\](http\\://y)");
        QCOMPARE(parseObject(rendered("discord", push).body).value("allowed_mentions")["parse"],
                 QJsonArray());
    }

    void discordShowsMarkdownAsText()
    {
        const QString markdown = "# \\*a* _b_ ~~c~~ `d` ||e|| <@1> [f](g) :h:i";
        const QRegularExpression escaped("\\\\(.)");
        const QRegularExpression live("[\\\\*_~`|<@[]|^#", QRegularExpression::MultilineOption);
        for (const QJsonObject& event : eventsFullOf(markdown)) {
            QString text = textIn("discord", event);
            QCOMPARE(QString(text).replace(escaped, "\\1"), textIn("ntfy", event));
            QVERIFY2(!text.replace(escaped, "x").contains(live), qPrintable(text));
        }
    }

    void discordIsAskedToConfirmTheMessage()
    {
        QCOMPARE(rendered("discord", samplePush()).query, "wait=true");
    }

    void ntfyGetsUsersTextInThePlainBodyAlone()
    {
        QCOMPARE(lastLineIn("ntfy", samplePush({}, hostile)), QString("2222222 ") + hostile);
        for (const QJsonObject& event : eventsFullOf("chosen")) {
            const Message message = rendered("ntfy", event);
            QCOMPARE(message.contentType, "text/plain; charset=utf-8");
            for (const Header& header : message.headers)
                QVERIFY(!header.value.contains("chosen"));
        }
    }

    void controlCharactersAreShownAndStartNoLine()
    {
        QCOMPARE(lastLineIn("ntfy", samplePush({}, "a\rb\x1b[1m\tc\u2028d")),
                 "2222222 a\\x0db\\x1b[1m c\\u2028d");
    }

    void aSubjectOfEmojiIsCutBetweenThem()
    {
        for (const QString& emoji : {QString("😀"), QString("👩‍👩‍👧"), QString("🇳🇴")}) {
            const QString line = lastLineIn("discord", samplePush({}, emoji.repeated(5000)));
            QVERIFY(line.contains(emoji));
            QCOMPARE(QString(line).remove(emoji), "2222222 …");
        }
    }

    void noTextTakesAMessagePastItsServicesLimit()
    {
        for (const char* unit : {"😀", "&", "*", "\\", "\x01", "\u202e", "a", "\u0301"}) {
            for (const QJsonObject& event : eventsFullOf(QString(unit).repeated(5000))) {
                QVERIFY(textIn("discord", event).size() <= 2000);
                QVERIFY(textIn("slack", event).size() <= 3000);
                QVERIFY(rendered("ntfy", event).body.size() < 4096);
                QVERIFY(!textIn("slack", event).remove("&amp;").contains('&'));
            }
        }
    }

    void chatGetsPushesAndReleasesUnsignedAtALimitedRate()
    {
        for (const char* service : {"slack", "discord", "ntfy"}) {
            const Format& format = formatNamed(service);
            QCOMPARE(format.defaultEvents, (QStringList{"git.push", "git.release.published"}));
            QVERIFY(format.defaultSignatures.isEmpty());
            QVERIFY(format.defaultRate.intervalMs >= 1000);
            QVERIFY(format.urlIsSecret);
        }
    }
};

REGISTER_TEST_SUITE(ChatTest)
#include "chat_test.moc"

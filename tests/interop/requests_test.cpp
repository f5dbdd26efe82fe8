#include "formats/format.h"
#include "interop/project.h"
#include "support/check.h"
#include "support/http_server.h"

#include <QRegularExpression>

using namespace githook;
using namespace githook::test;

namespace
{

/// Without the fields that belong to one occurrence, which a preview cannot foretell.
QString timeless(QString body)
{
    static const QRegularExpression occurrence(
        R"x("(event_id|occurred_at|time|sequence|pushed_at)":[^,}]+|"id":"\w{26}")x");
    return body.remove(occurrence);
}

bool variesWithTheOccurrence(const QString& header)
{
    static const QRegularExpression varying("(-id|-delivery|-timestamp)$|signature");
    return header.contains(varying);
}

/// Sorted "name: value" lines; only the name where the value varies. Less those that Qt adds.
QStringList headerLines(const Headers& headers)
{
    QStringList lines;
    for (const Header& header : headers) {
        const QString name = header.name.toLower();
        if (QStringList{"host", "connection", "content-length", "accept-language"}.contains(name))
            continue;
        lines << (variesWithTheOccurrence(name) ? name : name + ": " + header.value);
    }
    lines.sort();
    return lines;
}

Headers headersOf(const QJsonValue& list)
{
    Headers headers;
    for (const QJsonValue header : list.toArray())
        headers << Header{header["name"].toString().toUtf8(), header["value"].toString().toUtf8()};
    return headers;
}

} // namespace

class RequestsTest : public QObject
{
    Q_OBJECT

private slots:
    void previewShowsTheRequestThatThePushThenCauses_data()
    {
        QTest::addColumn<QString>("format");
        for (const QString& format : formatNames())
            QTest::newRow(qPrintable(format)) << format;
    }

    void previewShowsTheRequestThatThePushThenCauses()
    {
        QFETCH(QString, format);
        HttpServer server;
        Project project;
        project.addEndpoint("hook", server.url(), {{"format", format}});
        project.commit("Add a cart", "cart");
        project.commit("Fix the \"cart\" 🛒");
        const QJsonObject preview =
            project.call("preview", {{"name", "hook"}, {"directory", project.directory}});
        QVERIFY(preview["skipped"].isNull());
        QVERIFY(project.deliveries().isEmpty());

        project.deliver("git push -q");
        QCOMPARE(server.requests.size(), 1);
        const HttpRequest& request = server.requests[0];
        QCOMPARE(preview["method"].toString(), request.method);
        QCOMPARE(timeless(preview["body"].toString()), timeless(request.body));
        QCOMPARE(headerLines(headersOf(preview["headers"])), headerLines(request.headers));
    }

    void githubsDefaultIsOnePushForEachRefThatReachedTheRemote()
    {
        HttpServer server;
        Project project;
        project.addEndpoint("ci", server.url(), {{"format", "github"}});
        project.deliver("git tag local; git switch -qc f; git commit -qm F --allow-empty;"
                        "git switch -q main; git merge -q --no-ff --no-edit f; git tag v1;"
                        "git push -q origin v1 f");
        QCOMPARE(server.requests.size(), 2);
        for (const HttpRequest& request : server.requests)
            QCOMPARE(request.header("X-GitHub-Event"), "push");
    }

    void aReleaseByHandNamesTheDefaultRemoteAndPassesAnyRemoteFilter()
    {
        HttpServer server;
        Project project;
        project.addEndpoint("ci", server.url(),
                            {{"format", "github"}, {"event", "release"}, {"remote", "mirror"}});
        project.deliver("git remote add mirror ../mirror.git; git tag one; githook release one");
        QCOMPARE(server.requests.size(), 1);
        const QJsonObject body = server.requests[0].json();
        QCOMPARE(body["release"]["tag_name"], "one");
        QCOMPARE(body["repository"]["full_name"], "acme/shop");
    }

    void githubsDeliveryIdSurvivesARetry()
    {
        HttpServer server;
        server.script = {503};
        Project project;
        project.addEndpoint("ci", server.url(), {{"format", "github"}});
        project.push();
        QCOMPARE(server.requests.size(), 2);
        const QByteArray id = server.requests[0].header("X-GitHub-Delivery");
        QVERIFY(!id.isEmpty());
        QCOMPARE(server.requests[1].header("X-GitHub-Delivery"), id);
    }

    void aDiscordUrlKeepsItsQueryAndStaysOutOfTheConfig()
    {
        HttpServer server;
        Project project;
        project.addEndpoint("chat", server.url("/TOKEN?thread_id=7"), {{"format", "discord"}});
        project.push("@everyone [x](http://y)");
        QCOMPARE(server.requests.size(), 1);
        QCOMPARE(server.requests[0].target, "/TOKEN?thread_id=7&wait=true");
        VERIFY_CONTAINS(server.requests[0].json().value("content").toString(), "\\@everyone \\[x");
        QVERIFY(!headerLines(server.requests[0].headers).join(' ').contains("signature"));
        QVERIFY(!readBytes(project.path("config/githook/config")).contains("TOKEN"));
    }
};

REGISTER_TEST_SUITE(RequestsTest)
#include "requests_test.moc"

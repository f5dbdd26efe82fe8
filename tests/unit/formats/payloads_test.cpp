#include "support/check.h"
#include "unit/formats/samples.h"

#include <QUuid>

using namespace githook;
using namespace githook::test;

namespace
{

QJsonValue github(const QJsonObject& envelope, const QString& kind = {})
{
    return parseObject(rendered("github", envelope, kind).body);
}

QJsonValue repositoryAt(const QString& url)
{
    return github(samplePush({{"remote", sampleRemote(url)}}))["repository"];
}

} // namespace

class PayloadsTest : public QObject
{
    Q_OBJECT

private slots:
    void anUnknownFormatNamesTheNearest()
    {
        VERIFY_CONTAINS(errorOf([] { formatNamed("slak"); }), "did you mean 'slack'");
    }

    void theOwnFormatIsTheEnvelope()
    {
        const Message message = rendered("githook", samplePush());
        QCOMPARE(message.contentType, "application/json");
        QCOMPARE(parseObject(message.body), samplePush());
    }

    void githubReportsOnlyBranchesAndTagsThatReachedARemote()
    {
        const auto kinds = formatNamed("github").kinds;
        QCOMPARE(kinds(samplePush()), QStringList{"push"});
        QCOMPARE(kinds(samplePush({{"created", true}})), (QStringList{"push", "create"}));
        QCOMPARE(kinds(sampleDeletion("refs/tags/v1")), (QStringList{"push", "delete"}));
        QCOMPARE(kinds(sampleRelease()), QStringList{"release"});
        QCOMPARE(kinds(anonymousPing()), QStringList{"ping"});
        QCOMPARE(kinds(samplePush({{"ref", "refs/for/main"}})), QStringList());
        QCOMPARE(kinds(sampleRelease({{"remote", QJsonValue()}})), QStringList());
        QCOMPARE(kinds(sampleEvent(event_type::tag, {{"ref", "refs/tags/v1"}})), QStringList());
        QCOMPARE(kinds(sampleEvent(event_type::merge, {{"ref", "refs/heads/f"}})), QStringList());
    }

    void aGithubPushHasWhatJenkinsAndArgoRead()
    {
        const Message message = rendered("github", samplePush());
        QCOMPARE(message.contentType, "application/json");
        QCOMPARE(headerValue(message.headers, "X-GitHub-Event"), "push");
        const QJsonValue push = parseObject(message.body);
        QCOMPARE(push["ref"], "refs/heads/main");
        QCOMPARE(push["before"], QString(40, '1'));
        QCOMPARE(push["after"], QString(40, '2'));
        QCOMPARE(push["pusher"]["name"], "dev");
        QCOMPARE(push["commits"][0]["modified"], QJsonArray{"cart.c"});
        QCOMPARE(push["head_commit"]["message"], "Fix the cart\n\nIt was broken.");
        const QJsonObject repository{{"name", "shop"},
                                     {"full_name", "acme/shop"},
                                     {"owner", QJsonObject{{"login", "acme"}, {"name", "acme"}}},
                                     {"html_url", "https://git.test/acme/shop"},
                                     {"url", "https://git.test/acme/shop"},
                                     {"clone_url", "https://git.test/acme/shop.git"},
                                     {"ssh_url", "git@git.test:acme/shop.git"},
                                     {"default_branch", "main"},
                                     {"master_branch", "main"},
                                     {"pushed_at", 1799055012}};
        QCOMPARE(push["repository"], repository);
    }

    void githubRepositoryUrlsFollowTheRemote()
    {
        const QJsonValue web = repositoryAt("http://git.test:3000/acme/web/shop");
        QCOMPARE(web["html_url"], "http://git.test:3000/acme/web/shop");
        QCOMPARE(web["clone_url"], "http://git.test:3000/acme/web/shop");
        QCOMPARE(web["owner"]["login"], "acme/web");
        QCOMPARE(web["name"], "shop");
        QVERIFY(web["ssh_url"].isUndefined());

        const QJsonValue ssh = repositoryAt("ssh://git@git.test:2222/acme/shop.git");
        QCOMPARE(ssh["html_url"], "https://git.test/acme/shop");
        QCOMPARE(ssh["ssh_url"], "ssh://git@git.test:2222/acme/shop.git");

        const QJsonValue local = repositoryAt("/srv/shop.git");
        QCOMPARE(local["html_url"], "file:///srv/shop");
        QVERIFY(local["owner"].isUndefined());
    }

    void githubListsNoFilesUnlessItCanListAll()
    {
        const QJsonObject whole = sampleCommit('2', "Whole");
        const QJsonObject cut = with(sampleCommit('3', "Cut"), {{"files_truncated", true}});
        for (const QJsonObject& doubt : {QJsonObject{{"forced", true}},
                                         {{"evidence", "inferred"}},
                                         {{"commits_truncated", true}},
                                         {{"commits", QJsonArray{whole, cut}}},
                                         {{"head_commit", cut}}}) {
            const QJsonValue push = github(samplePush(doubt));
            for (const char* list : {"added", "modified", "removed"}) {
                QCOMPARE(push["commits"][0][list], QJsonArray());
                QCOMPARE(push["head_commit"][list], QJsonArray());
            }
        }
    }

    void githubNamesCreatedAndDeletedRefsWithoutTheirPrefix()
    {
        const QJsonValue created =
            github(samplePush({{"ref", "refs/heads/fix/cart"}, {"created", true}}), "create");
        QCOMPARE(created["ref"], "fix/cart");
        QCOMPARE(created["ref_type"], "branch");
        QCOMPARE(created["master_branch"], "main");
        const QJsonValue deleted = github(sampleDeletion("refs/tags/v1"), "delete");
        QCOMPARE(deleted["ref"], "v1");
        QCOMPARE(deleted["ref_type"], "tag");
        QVERIFY(github(sampleDeletion("refs/tags/v1"))["head_commit"].isNull());
    }

    void aGithubReleaseHasItsNotesAndAssets()
    {
        const QJsonValue body = github(sampleRelease());
        QCOMPARE(body["action"], "published");
        QCOMPARE(body["release"]["tag_name"], "v1.0.0");
        QCOMPARE(body["release"]["body"], "First release\n\nIt has a cart.\n");
        QCOMPARE(body["release"]["assets"][0]["browser_download_url"],
                 "https://files.test/shop.tgz");
    }

    void githubLeavesOutWhatIsUnknown()
    {
        QCOMPARE(github(anonymousPing()).toObject().keys(), (QStringList{"hook", "zen"}));
        QVERIFY(github(sampleRelease())["release"]["html_url"].isUndefined());
        const QJsonObject remote = with(sampleRemote(), {{"default_branch", QJsonValue()}});
        const QJsonValue push =
            github(with(samplePush({{"remote", remote}}), {{"actor", anonymousPing()["actor"]}}));
        QVERIFY(push["repository"]["default_branch"].isUndefined());
        QVERIFY(push["sender"].isUndefined());
        QCOMPARE(push["pusher"], QJsonObject()); // Jenkins needs the object.
    }

    void theGithubDeliveryIdFollowsTheEventAndTheKindAlone()
    {
        const auto id = [](const QJsonObject& changes, const QString& kind) {
            const QJsonObject push = with(samplePush({{"created", true}}), changes);
            return headerValue(rendered("github", push, kind).headers, "X-GitHub-Delivery");
        };
        QVERIFY(!QUuid::fromString(QString(id({}, "push"))).isNull());
        QCOMPARE(id({{"delivery_attempt", 2}}, "push"), id({}, "push"));
        QVERIFY(id({}, "create") != id({}, "push"));
        QVERIFY(id({{"event_id", "01KE4T3V8ZQ2M6N7P9R0S1T2V4"}}, "push") != id({}, "push"));
    }

    void aCloudEventCarriesTheDataAndItsContext()
    {
        const Message message = rendered("cloudevents", samplePush());
        QCOMPARE(message.contentType, "application/cloudevents+json");
        QJsonObject event = parseObject(message.body);
        QCOMPARE(event.take("data"), samplePush().value("data"));
        const QJsonObject context{{"specversion", "1.0"},
                                  {"id", "01KE4T3V8ZQ2M6N7P9R0S1T2V3"},
                                  {"type", "git.push"},
                                  {"source", "/githook/INSTALLATION/REPOSITORY"},
                                  {"subject", "refs/heads/main"},
                                  {"time", "2027-01-04T09:30:12.345Z"},
                                  {"datacontenttype", "application/json"},
                                  {"sequence", "00000000000000000042"},
                                  {"githookversion", "2026-01"},
                                  {"repository", "acme/shop"},
                                  {"actor", "dev@example.com"}};
        QCOMPARE(event, context);
    }

    void aCloudEventHasNoNullAttribute()
    {
        const QJsonObject event = parseObject(rendered("cloudevents", anonymousPing()).body);
        QCOMPARE(event["source"], "/githook/INSTALLATION");
        for (const char* name : {"subject", "repository", "actor", "redeliveryof"})
            QVERIFY2(!event.contains(name), name);
    }
};

REGISTER_TEST_SUITE(PayloadsTest)
#include "payloads_test.moc"

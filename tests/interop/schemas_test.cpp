#include "interop/project.h"
#include "support/check.h"
#include "support/http_server.h"

#include <QDir>
#include <QJsonDocument>

using namespace githook;
using namespace githook::test;

namespace
{

QString schemaFolder()
{
    return sourcePath("resources/schemas");
}

QJsonObject sampleOf(const QJsonValue& type, const QJsonObject& body)
{
    return {{"type", type}, {"body", body}};
}

QStringList typesOf(const QJsonArray& samples)
{
    QStringList types;
    for (const QJsonValue sample : samples)
        types << sample["type"].toString();
    types.sort();
    types.removeDuplicates();
    return types;
}

/// The first sample of that type, with one part of its JSON replaced.
QJsonArray altered(const QJsonArray& samples, const QString& type, const char* from, const char* to)
{
    for (const QJsonValue sample : samples) {
        if (sample["type"] == type)
            return {parseObject(toJson(sample.toObject()).replace(from, to))};
    }
    throw Error("no sample of " + type);
}

QStringList fieldsIn(const QJsonObject& schema)
{
    QStringList fields = schema["properties"].toObject().keys();
    for (const QJsonValue part : schema)
        fields += part.isObject() ? fieldsIn(part.toObject()) : QStringList();
    return fields;
}

} // namespace

class SchemasTest : public QObject
{
    Q_OBJECT

    Project m_project;
    QJsonArray m_envelopes;
    QJsonArray m_github;

    QString faults(const QStringList& arguments, const QJsonArray& samples)
    {
        const ProcessResult outcome =
            m_project.run(QStringList{"node", nodeScript("validate")} + arguments,
                          QJsonDocument(samples).toJson());
        if (outcome.status != 0)
            throw Error(outcome.err);
        return outcome.out;
    }

private slots:
    void initTestCase()
    {
        HttpServer own;
        HttpServer github;
        m_project.addEndpoint("own", own.url(), {{"remote", "*"}});
        m_project.addEndpoint("github", github.url(),
                              {{"remote", "*"}, {"format", "github"}, {"event", "*"}});
        m_project.deliverEveryKindOfEvent("own");
        const QJsonValue latest = own.events("git.push").last().value("event_id");
        m_project.call("redeliver", {{"ids", QJsonArray{latest}}, {"as_new", true}});

        // What is cut to fit, and a push to a URL that no remote has.
        m_project.deliver(
            "seq 100000 >../message; mkdir many; seq -f many/%0200g 2000 | xargs touch;"
            "git add many; git commit -qF ../message; git tag -aF ../message v2.0.0;"
            "git init -q --bare ../other.git; git push -q ../other.git main v2.0.0");

        // All that can be unknown.
        m_project.deliver(
            "git config --global --remove-section user; git remote set-head origin -d;"
            "git tag v3; git push -q origin v3");
        m_project.deliver("git remote remove origin; git tag v4");
        m_project.call("release", {{"directory", m_project.directory}, {"tag", "v4"}});
        for (const char* name : {"own", "github"})
            m_project.call("ping", {{"name", name}});
        m_project.settle();

        for (const QJsonObject& event : own.events())
            m_envelopes << sampleOf(event["event_type"], event);
        for (const HttpRequest& request : github.requests)
            m_github << sampleOf(QString(request.header("X-GitHub-Event")), request.json());
    }

    void everyDeliveryFitsItsSchemaAndHasNoOtherField()
    {
        QCOMPARE(typesOf(m_envelopes),
                 (QStringList{"git.merge", "git.push", "git.release.published", "git.tag.created",
                              "githook.ping"}));
        QCOMPARE(faults({schemaFolder(), "closed"}, m_envelopes), "");
    }

    void theDeliveriesIncludeTheRareShapes()
    {
        const QByteArray all = toJson({{"all", m_envelopes}}).replace('"', '\'');
        for (const char* part :
             {"'redelivery_of':'", "'evidence':'inferred'", "'forced':true",
              "'commits_truncated':true", "'files_truncated':true", "'message_truncated':true",
              "'notes_truncated':true", "'head_commit':null", "'remote':null",
              "'default_branch':null", "'repository_id':null", "'id':null", "'tagger':null",
              "'previous':'", "'target_type':'tree'", "'strategy':null", "'fast_forward':true",
              "'prerelease':true"})
            QVERIFY2(all.contains(part), part);
    }

    void aSchemaRejectsAMissingOrMistypedField()
    {
        const auto faultsWith = [this](const char* type, const char* from, const char* to) {
            return faults({schemaFolder()}, altered(m_envelopes, type, from, to));
        };
        VERIFY_CONTAINS(faultsWith("git.push", "\"after\"", "\"later\""), "property 'after'");
        VERIFY_CONTAINS(faultsWith("git.merge", "\"tree_id\":\"", "\"tree_id\":\"0"), "pattern");
        VERIFY_CONTAINS(faultsWith("git.tag.created", "false", "0"), "must be boolean");
        VERIFY_CONTAINS(faultsWith("git.release.published", "2026-01", "2030-01"), "spec_version");
        VERIFY_CONTAINS(faultsWith("githook.ping", "event_id", "id"), "property 'event_id'");
    }

    void aSchemaLeavesRoomForNewFields()
    {
        const QJsonArray grown = altered(m_envelopes, "git.push", "\":{\"", "\":{\"new\":1,\"");
        QCOMPARE(faults({schemaFolder()}, grown), "");
        VERIFY_CONTAINS(faults({schemaFolder(), "closed"}, grown), "additional properties");
    }

    void everyFieldInGithubsFormatHasGithubsType()
    {
        QCOMPARE(typesOf(m_github), (QStringList{"create", "delete", "ping", "push", "release"}));
        QCOMPARE(faults({"github"}, m_github), "");
        VERIFY_CONTAINS(faults({"github"}, altered(m_github, "push", "false", "0")), "boolean");
        VERIFY_CONTAINS(faults({"github"}, altered(m_github, "release", "tag_name", "tag")),
                        "additional properties");
    }

    void theDocsShowAValidEventAndNameEveryField()
    {
        const QJsonObject example = parseObject(docExample("webhooks.md", "The envelope", "json"));
        QCOMPARE(faults({schemaFolder(), "closed"}, {sampleOf("git.push", example)}), "");
        const QString page = readBytes(sourcePath("docs/webhooks.md"));
        QStringList fields;
        for (const QFileInfo& file : QDir(schemaFolder()).entryInfoList(QDir::Files))
            fields << fieldsIn(parseObject(readBytes(file.filePath())));
        QVERIFY(fields.contains("head_commit"));
        for (const QString& field : std::as_const(fields))
            QVERIFY2(page.contains('`' + field + '`'), qPrintable(field));
    }
};

REGISTER_TEST_SUITE(SchemasTest)
#include "schemas_test.moc"

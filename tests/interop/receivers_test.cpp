#include "interop/peer.h"
#include "interop/project.h"
#include "signing/schemes.h"
#include "support/check.h"

#include <QTcpServer>

using namespace githook;
using namespace githook::test;

namespace
{

/// Still a valid event, but about another commit.
HttpRequest tampered(HttpRequest request, const QString& pushed)
{
    request.body.replace(pushed.right(40).toLatin1(), QByteArray(40, 'f'));
    return request;
}

/// On an address that outgoing connections do not take their ports from.
QStringList freeAddressOptions()
{
    QTcpServer server;
    server.listen(QHostAddress("127.0.0.2"));
    return {"-ip", "127.0.0.2", "-port", QString::number(server.serverPort())};
}

} // namespace

class ReceiversTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<Project> m_project;
    std::unique_ptr<HttpServer> m_witness;
    const QByteArray m_secret = generateSecret(false);

    Peer nodePeer(const QString& script, const QByteArray& secret)
    {
        return {*m_project, {"node", nodeScript(script)}, secret};
    }

    /// The witness gets the same requests as the peer, for a test to copy.
    void subscribe(const Peer& peer, QJsonObject settings, const QByteArray& secret)
    {
        settings["secret"] = QString(secret);
        m_project->addEndpoint("peer", peer.url, settings);
        m_project->addEndpoint("witness", m_witness->url(), settings);
    }

    const HttpRequest& lastRequest() const { return m_witness->requests.last(); }

private slots:
    void init()
    {
        m_project = std::make_unique<Project>();
        m_witness = std::make_unique<HttpServer>();
    }

    void cleanup()
    {
        m_project.reset();
        m_witness.reset();
    }

    void aLibraryAcceptsAPushAndRejectsATamperedCopy_data()
    {
        QTest::addColumn<QString>("format");
        QTest::addColumn<QString>("complaint");
        QTest::newRow("standard") << "githook"
                                  << "No matching signature";
        QTest::newRow("cloudevents") << "cloudevents"
                                     << "No matching signature";
        QTest::newRow("octokit") << "github"
                                 << "signature does not match";
    }

    void aLibraryAcceptsAPushAndRejectsATamperedCopy()
    {
        QFETCH(QString, format);
        QFETCH(QString, complaint);
        Peer peer = nodePeer(QTest::currentDataTag(), m_secret);
        subscribe(peer, {{"format", format}}, m_secret);
        const QString pushed = m_project->push();
        WAIT_UNTIL(peer.output().contains(pushed));

        QCOMPARE(peer.post(lastRequest()).status / 100, 2);
        const Answer answer = peer.post(tampered(lastRequest(), pushed));
        QCOMPARE(answer.status, 400);
        VERIFY_CONTAINS(answer.body, complaint);
    }

    void standardWebhooksVerifiesWithEitherSecretDuringARotation()
    {
        const Peer old = nodePeer("standard", m_project->addEndpoint("ci", m_witness->url()));
        const QJsonObject rotation = m_project->call("secret.rotate", {{"name", "ci"}});
        const Peer fresh = nodePeer("standard", rotation["secret"].toString().toUtf8());
        const QString pushed = m_project->push();
        for (const Peer* peer : {&old, &fresh}) {
            QCOMPARE(peer->post(lastRequest()).status, 202);
            QCOMPARE(peer->post(tampered(lastRequest(), pushed)).status, 400);
        }

        m_project->call("secret.rotate", {{"name", "ci"}, {"finish", true}});
        m_project->push();
        QCOMPARE(old.post(lastRequest()).status, 400);
        QCOMPARE(fresh.post(lastRequest()).status, 202);
    }

    void nodeVerifiesEd25519WithThePublicKeyAlone()
    {
        const QByteArray key = generateSecret(true);
        Peer peer = nodePeer("ed25519", publicKeyOf(key));
        subscribe(peer, {{"signature", "ed25519"}}, key);
        const QString pushed = m_project->push();
        WAIT_UNTIL(peer.output().contains(pushed));

        QCOMPARE(peer.post(lastRequest()).status, 202);
        QCOMPARE(peer.post(tampered(lastRequest(), pushed)).body, "bad signature");
    }

    void octokitDispatchesEveryKindOfEvent()
    {
        Peer peer = nodePeer("octokit", m_secret);
        subscribe(peer, {{"format", "github"}, {"event", "*"}}, m_secret);
        m_project->deliverEveryKindOfEvent("peer");
        for (const char* line :
             {"create branch long\n", "delete branch long\n", "create tag v1.0.0\n",
              "delete tag tree\n", "release v1.0.0\n", "ping https://git.test/acme/shop\n"})
            WAIT_UNTIL(peer.output().contains(line));
    }

    void everyKindOfEventIsAValidCloudEvent()
    {
        Peer peer = nodePeer("cloudevents", m_secret);
        subscribe(peer, {{"format", "cloudevents"}}, m_secret);
        m_project->deliverEveryKindOfEvent("peer");
        for (const char* type :
             {"git.tag.created", "git.merge", "git.release.published", "githook.ping"})
            WAIT_UNTIL(peer.output().contains(type));

        HttpRequest faulty = lastRequest();
        faulty.body.replace("githookversion", "githook_Version");
        VERIFY_CONTAINS(peer.post(faulty).body, "invalid extension name");
    }

    void webhookRunsItsCommandWithTheDocumentedRecipe()
    {
        const QString log = m_project->path("deployed");
        const QString deploy = m_project->path("deploy");
        writeBytes(deploy, "#!/bin/sh\necho \"$1 $2\" >>\"${0%/*}/deployed\"\n");
        m_project->sh("chmod +x ../deploy && touch ../deployed");
        writeBytes(m_project->path("hooks.yaml"),
                   docExample("integrations.md", "adnanh/webhook", "yaml")
                       .replace("/srv/shop/deploy", deploy.toUtf8()));
        Peer peer(*m_project,
                  QStringList{"webhook", "-verbose", "-template", "-hooks", "../hooks.yaml"} +
                      freeAddressOptions(),
                  m_secret);
        peer.url += "hooks/deploy";
        subscribe(peer, {{"format", "github"}}, m_secret);
        m_project->call("ping", {{"name", "peer"}});
        m_project->deliver("git push -q origin main:other");
        const QString pushed = m_project->push();
        WAIT_UNTIL(peer.output().contains("finished handling deploy"));
        QCOMPARE(readBytes(log), pushed.toUtf8() + '\n');

        QCOMPARE(peer.post(tampered(lastRequest(), pushed)).status, 500);
        QCOMPARE(peer.post(lastRequest()).body, "Deploying");
        WAIT_UNTIL(peer.output().count("finished handling deploy") == 2);

        m_project->deliver("git -C ../acme/shop.git config receive.denyDeleteCurrent ignore;"
                           "git push -q origin :main");
        QCOMPARE(peer.post(lastRequest()).body, "Hook rules were not satisfied.");
    }

    void theDocumentedReceiverActsOnceAndOnlyOnFreshSignedRequests()
    {
        writeBytes(m_project->path("receiver.mjs"),
                   docExample("webhooks.md", "A receiver in Node", "js"));
        Peer peer(*m_project, {"env", "PORT=0", "node", "../receiver.mjs"}, m_secret);
        subscribe(peer, {}, m_secret);
        const QString first = m_project->push();
        const HttpRequest request = lastRequest();
        QCOMPARE(peer.post(request).status, 202);
        QCOMPARE(peer.post(tampered(request, first)).status, 401);
        const auto signedAt = [&](Millis time) {
            return HttpRequest{.headers = sign({"githook"}, {m_secret}, {}, time, request.body)
                                          << Header{"Content-Type", "application/json"},
                               .body = request.body};
        };
        QCOMPARE(peer.post(signedAt(systemTime())).status, 202);
        QCOMPARE(peer.post(signedAt(systemTime() - oneHour)).status, 401);
        QCOMPARE(peer.post(signedAt(systemTime() + oneHour)).status, 401);
        QCOMPARE(peer.post({.headers = {{"Content-Type", "application/json"}}}).status, 401);

        const QString second = m_project->push();
        WAIT_UNTIL(peer.output().contains(second));
        QCOMPARE(peer.output().count(first), 1);
    }
};

REGISTER_TEST_SUITE(ReceiversTest)
#include "receivers_test.moc"

#include "base/files.h"
#include "receiver/fixture.h"
#include "receiver/postgres.h"
#include "support/check.h"
#include "support/http_server.h"
#include "support/json_lines.h"
#include "upgrade/fixture.h"

using namespace githook;
using namespace githook::test;

/// Opens what a released receiver stored: see create-inbox-fixture.
class InboxUpgradeTest : public QObject
{
    Q_OBJECT

    Postgres m_postgres;
    std::unique_ptr<HttpServer> m_feed;
    std::unique_ptr<Sandbox> m_sandbox;
    QStringList m_storeOptions;
    QByteArray m_secret;
    QMap<QString, QJsonObject> m_oldEvents; ///< By commit subject.

    static void addStoreRows()
    {
        QTest::addColumn<QString>("store");
        for (const char* store : {"default", "sqlite", "postgresql"})
            QTest::newRow(store) << store;
    }

    Server startReceiver(const QStringList& options = {})
    {
        return {*m_sandbox, QStringList{"receive", "--secret", m_secret, "--lease=2s", "--poll",
                                        m_feed->url(""), "--token", "token", "--exec",
                                        "echo $GITHOOK_EVENT_ID >>runs"} +
                                m_storeOptions + options};
    }

    QString runInboxCommand(const QStringList& arguments)
    {
        return m_sandbox->githook(QStringList{"inbox"} + arguments + m_storeOptions);
    }

    QJsonObject showEvent(const QString& id)
    {
        return parseObject(runInboxCommand({"show", id, "--json"}).toUtf8());
    }

    QString getId(const QString& subject) const
    {
        return m_oldEvents[subject]["event_id"].toString();
    }

    QStringList readRuns() const { return linesOf(*m_sandbox, "runs"); }

private slots:
    void initTestCase_data() { addVersionRows(); }

    void init()
    {
        QFETCH(const QString, store);
        m_feed = std::make_unique<HttpServer>();
        m_feed->status = 304;
        m_sandbox = std::make_unique<Sandbox>();
        restoreFixture(*m_sandbox, "inbox", {"FEED=" + m_feed->url("")});
        m_storeOptions = QStringList{"--store", m_sandbox->path("inbox.sqlite")};
        if (store == "default") {
            m_sandbox->sh("mkdir -p state/githook; mv inbox.sqlite state/githook");
            m_storeOptions.clear();
        } else if (store == "postgresql") {
            m_storeOptions[1] =
                m_postgres.createDatabase(readBytes(m_sandbox->path("postgresql.sql")));
        }
        m_secret = readExpected(*m_sandbox, "secret");
        for (const QJsonObject& event : parseJsonLines(readExpected(*m_sandbox, "events.jsonl")))
            m_oldEvents[event["summary"].toString().section(": ", 1)] = event;
    }

    void cleanup() { m_sandbox.reset(); }

    void showsEveryEvent_data() { addStoreRows(); }

    void showsEveryEvent()
    {
        QSet<QString> oldStates;
        for (const QJsonObject& old : std::as_const(m_oldEvents)) {
            const QJsonObject current = showEvent(old["event_id"].toString());
            for (const char* field :
                 {"state", "attempts", "duplicates", "note", "output", "only_polled", "envelope"})
                QCOMPARE(current[field], old[field]);
            oldStates << old["state"].toString();
        }
        QCOMPARE(oldStates, (QSet<QString>{"received", "processing", "processed", "superseded",
                                           "failed_retryable", "failed_permanent"}));
    }

    void runsEachUnfinishedEventOnce_data() { addStoreRows(); }

    void runsEachUnfinishedEventOnce()
    {
        const Server receiver = startReceiver();
        for (const QJsonObject& old : std::as_const(m_oldEvents)) {
            const Call call(receiver.url, signedRequest(old["envelope"].toObject(), {m_secret}));
            QCOMPARE(parseObject(call.body())["status"], "duplicate");
        }
        // The interrupted job counts as a failed attempt, and the newer push of its branch wins.
        WAIT_UNTIL(showEvent(getId("Processing"))["state"] == "superseded");
        WAIT_UNTIL(showEvent(getId("Retrying"))["state"] == "processed");
        runInboxCommand({"retry", "--failed"});
        WAIT_UNTIL(showEvent(getId("Dead letter"))["state"] == "processed");
        QStringList expected{getId("Received"), getId("Retrying"), getId("Dead letter")};
        QStringList runs = readRuns();
        expected.sort();
        runs.sort();
        QCOMPARE(runs, expected);
    }

    void givesOldEventsOnlyToFirstQueue_data() { addStoreRows(); }

    void givesOldEventsOnlyToFirstQueue()
    {
        const Server first = startReceiver();
        const Server second = startReceiver({"--queue", "second"});
        const QByteArray request =
            signedRequest(m_oldEvents["Processed"]["envelope"].toObject(), {m_secret});
        QCOMPARE(parseObject(Call(first.url, request).body())["status"], "duplicate");
        QCOMPARE(parseObject(Call(second.url, request).body())["status"], "accepted");
    }

    void supersedesPushOlderThanFailedOne_data() { addStoreRows(); }

    void supersedesPushOlderThanFailedOne()
    {
        const Server receiver = startReceiver();
        const QJsonObject older =
            with(with(m_oldEvents["Dead letter"]["envelope"].toObject(), "event_id", "late"),
                 "sequence", 0);
        QCOMPARE(receiver.send(signedRequest(older, {m_secret})), 202);
        WAIT_UNTIL(showEvent("late")["state"] == "superseded");
    }

    void supersedesPushOlderThanProcessedOne_data() { addStoreRows(); }

    void supersedesPushOlderThanProcessedOne()
    {
        const Server receiver = startReceiver();
        const QJsonObject older =
            with(m_oldEvents["Superseded"]["envelope"].toObject(), "event_id", "late");
        QCOMPARE(receiver.send(signedRequest(older, {m_secret})), 202);
        WAIT_UNTIL(showEvent("late")["state"] == "superseded");
    }

    void pollsFromStoredCursor_data() { addStoreRows(); }

    void pollsFromStoredCursor()
    {
        const Server receiver = startReceiver();
        WAIT_UNTIL(!m_feed->requests.isEmpty());
        QCOMPARE(m_feed->requests[0].target,
                 "/events?after=" + readExpected(*m_sandbox, "feed-cursor"));
    }
};

REGISTER_TEST_SUITE(InboxUpgradeTest)
#include "inbox_test.moc"

#include "delivery/fixture.h"
#include "os/installation.h"
#include "queue/store.h"
#include "rpc/socket.h"

#include <QDeadlineTimer>
#include <QRandomGenerator>
#include <QTcpSocket>

#include <csignal>
#include <sys/socket.h>

using namespace githook;
using namespace githook::test;

namespace
{

constexpr int branches = 8;
constexpr int pushesPerKill = 2;

int setting(const char* name, int fallback)
{
    return qEnvironmentVariableIsSet(name) ? qEnvironmentVariableIntValue(name) : fallback;
}

/// Accepts 6 requests in 10. It resets, stalls, or answers 429 or 500 to the rest.
struct FickleReceiver {
    void answer(const HttpRequest& request, QTcpSocket& socket)
    {
        const QJsonObject event = request.json();
        const QString ref = event["data"]["ref"].toString();
        const QString after = event["data"]["after"].toString();
        ids[ref + ' ' + after] << event["event_id"].toString();
        switch (random.bounded(10)) {
        case 0:
            ::setsockopt(int(socket.socketDescriptor()), SOL_SOCKET, SO_LINGER, &reset,
                         sizeof reset);
            return socket.abort();
        case 1:
            return;
        case 2:
            return HttpServer::reply(socket, 429, {{"Retry-After", "0.005"}});
        case 3:
            return HttpServer::reply(socket, 500);
        default:
            // A repeat of the latest is allowed; a repeat of an older one would be a rollback.
            if (QStringList& lane = accepted[request.target + ' ' + ref]; !lane.endsWith(after))
                lane << after;
            return HttpServer::reply(socket, 202);
        }
    }

    static constexpr linger reset{1, 0};
    QRandomGenerator random;
    QHash<QString, QSet<QString>> ids;    ///< By occurrence.
    QHash<QString, QStringList> accepted; ///< Commits, by endpoint and ref.
};

QByteArray someRefspecs(QRandomGenerator& random)
{
    QByteArray line;
    const int first = random.bounded(branches);
    for (int i = random.bounded(3); i >= 0; --i)
        line += " HEAD:refs/heads/b" + QByteArray::number((first + i) % branches);
    return line + '\n';
}

} // namespace

class CrashTest : public QObject
{
    Q_OBJECT

private slots:
    /// GITHOOK_TEST_KILLS and GITHOOK_TEST_SEED choose a longer or another run.
    void killsAtRandomMomentsLoseAndDoubleNothing()
    {
        const int kills = setting("GITHOOK_TEST_KILLS", 40);
        const auto seed = quint32(setting("GITHOOK_TEST_SEED", 1));
        QRandomGenerator random(seed);
        FickleReceiver receiver{QRandomGenerator(~seed)};
        DeliveryFixture fixture;
        fixture.server.handler = std::bind_front(&FickleReceiver::answer, &receiver);
        const QStringList endpoints{"/one", "/two"};
        for (const QString& path : endpoints)
            fixture.addEndpoint(path.mid(1), fixture.server.url(path),
                                {{"timeout", "300ms"}, {"retryBase", "2ms"}, {"retryMax", "20ms"}});
        fixture.git({"-C", "../remote.git", "config", "core.logAllRefUpdates", "true"});
        fixture.endAgent(SIGKILL);

        const QString pushEachLine = "while read refs; do git commit -q --allow-empty -m Load; "
                                     "git push -q origin $refs; printf .; done";
        const auto pusher =
            fixture.start({"env", "GITHOOK_AUTOSTART=0", "sh", "-ec", pushEachLine});
        for (int kill = 0; kill < kills; ++kill) {
            WAIT_UNTIL(pusher->bytesAvailable() >= (kill - 1) * pushesPerKill);
            const auto agent = fixture.start({"githook", "agent"});
            for (int i = 0; i < pushesPerKill; ++i)
                pusher->write(someRefspecs(random));
            // Counted from its start, its listening or a request, to hit all on a slow machine too.
            const int stage = random.bounded(6);
            const qsizetype requests = fixture.server.requests.size() + std::max(0, stage - 1);
            if (stage > 0)
                WAIT_UNTIL(fixture.server.requests.size() >= requests &&
                           rpc::connectTo(os::socketPath()));
            const QDeadlineTimer moment(random.bounded(50), Qt::PreciseTimer);
            WAIT_UNTIL(moment.hasExpired());
            QVERIFY2(agent->state() == QProcess::Running,
                     agent->readAllStandardError().constData());
            agent->kill();
            WAIT_UNTIL(agent->state() == QProcess::NotRunning);
        }
        const qsizetype whileKilling = fixture.server.requests.size();
        pusher->closeWriteChannel();
        WAIT_UNTIL(pusher->state() == QProcess::NotRunning);
        QCOMPARE(pusher->bytesAvailable(), kills * pushesPerKill);
        fixture.githook({"wait"});
        fixture.endAgent(SIGKILL);

        qsizetype events = 0;
        for (const QString& ref : fixture
                                      .git({"-C", "../remote.git", "for-each-ref",
                                            "--format=%(refname)", "refs/heads/b*"})
                                      .split('\n')) {
            const QStringList truth =
                fixture.sh("cut -d' ' -f2 ../remote.git/logs/" + ref).split('\n');
            events += truth.size();
            for (const QString& path : endpoints)
                QCOMPARE(receiver.accepted[path + ' ' + ref], truth);
        }
        QCOMPARE(receiver.ids.size(), events);
        for (const QSet<QString>& ids : std::as_const(receiver.ids))
            QCOMPARE(ids.size(), 1);
        Database database(queue::databasePath());
        QCOMPARE(database.value("PRAGMA integrity_check"), "ok");
        QCOMPARE(database.value("SELECT count(*) FROM events"), events);
        QCOMPARE(database.rows("SELECT state, sum(count) FROM counts WHERE count != 0 GROUP BY 1"),
                 QList<Row>({{"delivered", events * endpoints.size()}}));
        qInfo("seed %u: %d kills, %lld events, %lld requests, %lld of them before the last kill",
              seed, kills, events, fixture.server.requests.size(), whileKilling);
    }
};

REGISTER_TEST_SUITE(CrashTest)
#include "crash_test.moc"

#include "bench/site.h"

#include "base/files.h"
#include "base/json.h"
#include "base/ulid.h"
#include "bench/figures.h"
#include "bench/process.h"
#include "signing/schemes.h"
#include "sql/database.h"
#include "support/paths.h"
#include "support/wait.h"

#include <csignal>

namespace githook::bench
{
namespace
{

/// Inserts `copies` copies of each row. The changed columns' expressions may use the copy's number.
void copyRows(Database& database, const QString& table, int copies,
              const QMap<QString, QString>& changed)
{
    QStringList columns;
    for (const Row& row : database.rows("SELECT name FROM pragma_table_info(?)", {table}))
        columns << changed.value(row[0].toString(), row[0].toString());
    database.execute("CREATE TEMP TABLE old_" + table + " AS SELECT * FROM " + table);
    database.execute("WITH RECURSIVE copies (copy) AS (SELECT 1 UNION ALL SELECT copy + 1 FROM "
                     "copies WHERE copy < ?) INSERT INTO " +
                         table + " SELECT " + columns.join(", ") + " FROM copies CROSS JOIN old_" +
                         table,
                     {copies});
}

} // namespace

Site::Site(Hook hook)
{
    if (hook == Hook::Githook)
        useGithook();
    if (hook == Hook::Shell) {
        QFile::copy(test::sourcePath("tests/bench/pre-push"), directory + "/.git/hooks/pre-push");
        environment.insert("WEBHOOK_URL", sink.url());
        environment.insert("WEBHOOK_SECRET", "secret");
        sends = true;
    }
}

void Site::useGithook()
{
    addEndpoint("sink", sink.url());
    sends = m_hasAgent = true;
}

qint64 Site::agent()
{
    return call("hello").value("pid").toInteger();
}

void Site::settle()
{
    if (!m_hasAgent)
        return rest(5);
    waitForRecorders();
    if (call("wait", {{"timeout", 120}}).value("timed_out").toBool())
        throw Error("the agent did not deliver everything within two minutes");
    awaitQuiet(agent(), 10);
}

QStringList Site::addCommits(int count, int files)
{
    QByteArray stream = "reset refs/heads/main\nfrom refs/heads/main^0\n";
    const auto data = [](const QString& text) {
        return "data " + QByteArray::number(text.size()) + '\n' + text.toLatin1() + '\n';
    };
    for (int i = 0; i < count; ++i) {
        ++m_changes;
        stream += "blob\nmark :1\n" + data(QString::number(m_changes)) +
                  "commit refs/heads/main\ncommitter A Developer <dev@example.com> " +
                  QByteArray::number(systemTime() / oneSecond - count + i) + " +0000\n" +
                  data(QString("Make change %1\n\nAnd say why it was made.\n").arg(m_changes));
        for (int file = 0; file < files; ++file) {
            const int number = files == 1 ? m_changes % 500 : file;
            stream += QString("M 644 :1 src/d%1/f%2\n").arg(number / 100).arg(number).toLatin1();
        }
    }
    writeBytes(path("import"), stream);
    return sh(QString("git fast-import --quiet <'%1'; git rev-list --reverse -n %2 main")
                  .arg(path("import"))
                  .arg(count))
        .split('\n');
}

PushTimes Site::push(const QStringList& refspecs, size_t requests)
{
    const size_t expected = sink.count() + (sends ? requests : 0);
    PushTimes times{timeCommand(*this, QStringList{"git", "push", "-qf", "origin"} + refspecs)};
    const double returned = now();
    if (sends)
        times.latency = sink.arrival(expected) - returned;
    settle();
    if (sink.count() != expected)
        throw Error("a push caused more requests than it should");
    return times;
}

PushTimes Site::pushToMain(const QString& commit)
{
    return push({commit + ":refs/heads/main"}, 1);
}

QJsonObject Site::sampleEnvelope()
{
    addCommits(1);
    const QJsonObject request = call("preview", {{"name", "sink"}, {"directory", directory}});
    return parseObject(request["body"].toString().toUtf8());
}

void Site::multiplyHistory(int times)
{
    endAgent(SIGTERM);
    {
        Database database(path("state/githook/queue.db"));
        database.row("PRAGMA journal_mode = OFF");
        const auto shifted = [&database](const QString& column, const QString& largest) {
            return column + " + copy * " + database.value("SELECT " + largest).toString();
        };
        // As in a ULID, the start rises and the end is random.
        const QString uid = "substr(uid, 1, 4) || printf('%06X', copy) || hex(randomblob(8))";
        const QString sequenceSpan = "max(sequence) - min(sequence) + 1 FROM events";
        const QString events = "max(id) FROM events";
        const QString deliveries = "max(id) FROM deliveries";
        const QMap<QString, QString> ofEvents{{"id", shifted("id", events)},
                                              {"uid", uid},
                                              {"sequence", shifted("sequence", sequenceSpan)}};
        QMap<QString, QString> ofDeliveries = ofEvents;
        ofDeliveries.insert(
            {{"id", shifted("id", deliveries)}, {"event", shifted("event", events)}});
        const QMap<QString, QString> ofAttempts{{"delivery", shifted("delivery", deliveries)}};
        database.transaction([&] {
            copyRows(database, "events", times - 1, ofEvents);
            copyRows(database, "deliveries", times - 1, ofDeliveries);
            copyRows(database, "attempts", times - 1, ofAttempts);
            database.execute(
                "UPDATE installation SET sequence = (SELECT max(sequence) FROM events)");
        });
    }
    qint64 total = 0;
    for (const QJsonValue count : call("status").value("counts").toObject())
        total += count.toInteger();
    if (total < times)
        throw Error("the agent does not count the copied deliveries");
}

QJsonObject numbered(QJsonObject envelope, int number)
{
    QJsonObject data = envelope["data"].toObject();
    data["ref"] = "refs/heads/topic" + QString::number(number % 200);
    envelope["data"] = data;
    envelope["event_id"] = newUlid(systemTime());
    envelope["sequence"] = number + 1;
    return envelope;
}

QByteArray signedPost(const QJsonObject& envelope, const QByteArray& secret)
{
    const QByteArray body = toJson(envelope);
    const QByteArray id = envelope["event_id"].toString().toUtf8();
    QByteArray bytes = "POST /hooks/bench HTTP/1.1\r\nHost: 127.0.0.1\r\n"
                       "Content-Type: application/json\r\nX-Webhook-Id: " +
                       id + "\r\n";
    for (const Header& header : sign({"githook", "github"}, {secret}, id, systemTime(), body))
        bytes += header.name + ": " + header.value + "\r\n";
    return bytes + "Content-Length: " + QByteArray::number(body.size()) + "\r\n\r\n" + body;
}

QStringList toBranches(const QStringList& commits, const QString& prefix)
{
    QStringList refspecs;
    for (const QString& commit : commits)
        refspecs << commit + ":refs/heads/" + prefix + QString::number(refspecs.size());
    return refspecs;
}

} // namespace githook::bench

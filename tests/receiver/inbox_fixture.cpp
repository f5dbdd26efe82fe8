#include "receiver/inbox_fixture.h"

#include "support/wait.h"

#include <QTest>

namespace githook::test
{
namespace
{

bool isOnServer()
{
    QFETCH_GLOBAL(const bool, onServer);
    return onServer;
}

} // namespace

void addStoreRows()
{
    QTest::addColumn<bool>("onServer");
    QTest::newRow("sqlite") << false;
    QTest::newRow("postgresql") << true;
}

InboxFixture::InboxFixture(Postgres& postgres)
    : store(isOnServer() ? postgres.createDatabase() : path("inbox")),
      m_connection(receiver::StoreAddress::parse(store))
{
}

Server InboxFixture::startReceiver(const QString& command, const QStringList& options)
{
    QStringList arguments = QStringList{"receive", "--store", store, "--exec", command} + options;
    if (!options.join(' ').contains("--retry-base"))
        arguments << QStringList{"--retry-base=10ms", "--retry-max=20ms"};
    return {*this, arguments};
}

ProcessResult InboxFixture::runInboxCommand(const QStringList& arguments)
{
    return run(QStringList{"githook", "inbox"} + arguments << "--store" << store);
}

QVariant InboxFixture::query(const QString& sql)
{
    return m_connection.with([&sql](Database& database) { return database.value(sql); });
}

EventStates InboxFixture::getStates()
{
    EventStates eventStates;
    for (const Row& row : m_connection.with(
             [](Database& database) { return database.rows("SELECT event_id, state FROM inbox"); }))
        eventStates.insert(row[0].toString(), row[1].toString());
    return eventStates;
}

QString InboxFixture::postAndWait(const Server& server, const QJsonObject& event)
{
    if (const int status = server.post(event); status != 202)
        return "HTTP " + QString::number(status);
    const QStringList finalStates{"processed", "superseded", "skipped", "failed_permanent"};
    QString state;
    waitOrThrow(
        [&] { return finalStates.contains(state = getStates()[event["event_id"].toString()]); });
    return state;
}

} // namespace githook::test

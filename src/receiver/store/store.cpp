#include "receiver/store/store.h"

#include "base/error.h"
#include "base/files.h"
#include "base/reference.h"
#include "base/url_secrets.h"
#include "os/file.h"
#include "receiver/store/schema.h"

#include <QFileInfo>
#include <QSqlDatabase>
#include <QUrlQuery>

namespace githook::receiver
{
namespace
{

void configure(QSqlDatabase& database, const QUrl& url)
{
    database.setHostName(url.host());
    database.setPort(url.port());
    database.setUserName(url.userName());
    database.setPassword(url.password());
    database.setDatabaseName(url.path().mid(1));
    // The last of a name wins, so the URL can change these.
    QStringList options{"connect_timeout=5", "tcp_user_timeout=10000", "keepalives_idle=10",
                        "keepalives_interval=5", "fallback_application_name=githook"};
    for (auto [name, value] : QUrlQuery(url).queryItems(QUrl::FullyDecoded))
        options << name + "='" + value.replace('\\', "\\\\").replace('\'', "\\'") + '\'';
    database.setConnectOptions(options.join(';'));
}

std::unique_ptr<Database> connect(const StoreAddress& address)
{
    if (!QSqlDatabase::isDriverAvailable("QPSQL"))
        throw Error("Qt's PostgreSQL driver is missing; install it (libqt6sql6-psql on Debian)");
    auto database =
        std::make_unique<Database>("QPSQL", address.label(), [&address](QSqlDatabase& settings) {
            configure(settings, address.server);
        });
    // Receivers that start together must not both create the tables.
    const Row schemaLock{qint64(0x6769'7468'6f6f'6b)};
    database->row("SELECT set_config('client_min_messages', 'error', false)");
    database->row("SELECT pg_advisory_lock(?)", schemaLock);
    database->migrate(getInboxMigrations(SqlDialect::Postgresql));
    database->row("SELECT pg_advisory_unlock(?)", schemaLock);
    // Only now, since migrating a large inbox takes longer.
    database->row("SELECT set_config('statement_timeout', '5s', false), "
                  "set_config('idle_in_transaction_session_timeout', '10s', false)");
    return database;
}

std::unique_ptr<Database> openFile(const QString& path)
{
    os::makeDirectories(QFileInfo(path).path().toStdString());
    auto database = std::make_unique<Database>(path);
    database->migrate(getInboxMigrations(SqlDialect::Sqlite));
    return database;
}

} // namespace

StoreAddress StoreAddress::parse(const QString& text)
{
    if (!text.isEmpty() && !isReference(text) && !text.contains("://"))
        return {.path = QFileInfo(expandHome(text)).absoluteFilePath()};
    const QUrl url(QString::fromUtf8(readReference(text)));
    rejectUnescapedPassword("--store", url);
    if (!url.isValid() || (url.scheme() != "postgresql" && url.scheme() != "postgres"))
        throw Error("--store takes a path, or a URL such as postgresql://USER@HOST:5432/DATABASE "
                    "with special characters percent-encoded, or a reference to such a URL",
                    Error::Kind::Usage);
    return {.server = url};
}

QString StoreAddress::label() const
{
    return isServer()
               ? server.toString(QUrl::RemoveUserInfo | QUrl::RemoveQuery | QUrl::RemoveFragment)
               : path;
}

Database& Store::database()
{
    if (!m_database)
        m_database = m_address.isServer() ? connect(m_address) : openFile(m_address.path);
    return *m_database;
}

} // namespace githook::receiver

#include "receiver/postgres.h"

#include "base/error.h"
#include "base/files.h"
#include "support/wait.h"

#include <QStandardPaths>
#include <QUrl>

#include <csignal>
#include <pwd.h>
#include <unistd.h>

namespace githook::test
{
namespace
{

QString programPath(const QString& name)
{
    // Debian keeps the server's programs off the PATH.
    const QDir versions("/usr/lib/postgresql");
    QStringList folders;
    for (const QString& version : versions.entryList({"[0-9]*"}, QDir::Dirs))
        folders.prepend(versions.filePath(version + "/bin"));
    const QString path = QStandardPaths::findExecutable(name, folders);
    if (path.isEmpty())
        throw Error("PostgreSQL's " + name + " is missing; run `scripts/packages test`");
    return path;
}

} // namespace

Postgres::Postgres()
{
    writeBytes(m_root.filePath("password"), password);
    if (const passwd* nobody = ::getpwnam("nobody"); ::getuid() == 0) {
        for (const QString& path : {m_root.path(), m_root.filePath("password")}) {
            if (::chown(qPrintable(path), nobody->pw_uid, nobody->pw_gid) != 0)
                throw Error("cannot give away " + path);
        }
    }
    run("initdb", {"--pgdata=data", "--username=githook", "--auth=scram-sha-256",
                   "--pwfile=password", "--no-sync", "--encoding=UTF8", "--no-locale"});
    start();
}

Postgres::~Postgres()
{
    stop();
}

void Postgres::launch(QProcess& process, const QString& program, const QStringList& arguments) const
{
    QProcessEnvironment environment;
    environment.insert("PATH", qEnvironmentVariable("PATH"));
    environment.insert("PGPASSWORD", password);
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(m_root.path());
    process.setProcessChannelMode(QProcess::MergedChannels);
    QStringList words{"--pdeathsig=QUIT"};
    // PostgreSQL refuses to run as root.
    if (::getuid() == 0)
        words << QStringList{"--reuid=nobody", "--regid=nogroup", "--clear-groups"};
    process.start("setpriv", words << programPath(program) << arguments);
}

void Postgres::run(const QString& program, const QStringList& arguments) const
{
    QProcess process;
    launch(process, program, arguments);
    if (!process.waitForFinished(180'000) || process.exitCode() != 0)
        throw Error(program + " failed: " + process.readAll());
}

QString Postgres::createDatabase(const QString& setUp)
{
    if (m_server.state() == QProcess::NotRunning)
        start();
    const QString name = "inbox" + QString::number(++m_databases);
    run("createdb", {"--host", m_root.path(), "--username=githook", name});
    if (!setUp.isEmpty()) {
        const QString script = m_root.filePath(name + ".sql");
        writeBytes(script, setUp.toUtf8());
        QFile::setPermissions(script, QFile::ReadOwner | QFile::ReadOther);
        run("psql", {"--host", m_root.path(), "--username=githook", "--set=ON_ERROR_STOP=1",
                     "--file", script, name});
    }
    return "postgresql://githook:" + QUrl::toPercentEncoding(password) + "@/" + name +
           "?host=" + m_root.path();
}

void Postgres::start()
{
    launch(m_server, "postgres",
           {"-D", "data", "-k", m_root.path(), "-c", "listen_addresses=", "-c", "fsync=off"});
    QByteArray said;
    const auto isReady = [&] {
        return (said += m_server.readAll()).contains("ready to accept connections");
    };
    waitOrThrow([&] { return isReady() || m_server.state() == QProcess::NotRunning; });
    if (!isReady())
        throw Error("PostgreSQL did not start: " + said);
}

void Postgres::stop()
{
    if (m_server.state() == QProcess::NotRunning)
        return;
    ::kill(pid_t(m_server.processId()), SIGINT);
    m_server.waitForFinished(60'000);
}

} // namespace githook::test

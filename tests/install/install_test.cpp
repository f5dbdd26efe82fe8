#include "base/files.h"
#include "support/check.h"
#include "support/http_server.h"
#include "support/paths.h"
#include "support/sandbox.h"

#include <QFileInfo>

using namespace githook;
using namespace githook::test;

class InstallTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<HttpServer> m_server;
    std::unique_ptr<Sandbox> m_sandbox;
    QString m_prefix;

    /// From now on, scripts find this prefix's githook, and have it as $PREFIX.
    void usePrefix(const QString& relative)
    {
        m_prefix = m_sandbox->path(relative);
        m_sandbox->environment.insert("PREFIX", m_prefix);
        m_sandbox->environment.insert("PATH", m_prefix + "/bin:" + qEnvironmentVariable("PATH"));
    }

    QString sh(const QString& script) { return m_sandbox->sh(script); }
    void install() { sh(R"("$SOURCE/scripts/install" --from "$BUILD" --prefix "$PREFIX")"); }
    void addEndpoint() { sh("githook endpoint add ci --retry-base 20ms " + m_server->url()); }

    QString push()
    {
        QString commit = m_sandbox->commit();
        sh("git push -q");
        return commit;
    }

    QStringList commitsReceived() const
    {
        QStringList commits;
        for (const QJsonObject& event : m_server->events("git.push"))
            commits << event["data"]["after"].toString();
        return commits;
    }

private slots:
    void init()
    {
        m_server = std::make_unique<HttpServer>();
        m_sandbox = std::make_unique<Sandbox>();
        m_sandbox->environment.insert("SOURCE", sourcePath("."));
        m_sandbox->environment.insert("BUILD", buildPath("."));
        usePrefix("my programs");
    }

    void cleanup() { m_sandbox.reset(); }

    void theInstalledTreeDeliversAPushWithItsOwnHelpers()
    {
        install();
        addEndpoint();
        const QString commit = push();
        sh("githook wait && githook receive --help");
        QCOMPARE(commitsReceived(), QStringList{commit});
        const QString pid = m_sandbox->call("hello")["pid"].toVariant().toString();
        QCOMPARE(QFileInfo("/proc/" + pid + "/exe").symLinkTarget(),
                 m_prefix + "/libexec/githook/githook-agent");
        VERIFY_CONTAINS(sh("git config hook.githook.command"), m_prefix + "/libexec/githook/");
    }

    void upgradingUnderARunningAgentLosesNothing()
    {
        install();
        addEndpoint();
        m_server->goDown();
        QStringList commits{push()};
        sh(R"(cd "$PREFIX"; touch bin/obsolete; echo bin/obsolete >>share/githook/installed-files)");
        install();
        QVERIFY(!QFileInfo::exists(m_prefix + "/bin/obsolete"));
        commits << push();
        sh("githook stop");
        commits << m_sandbox->commit();
        sh("GITHOOK_AUTOSTART=0 git push -q");
        m_server->comeBack();
        sh("githook wait");
        QCOMPARE(commitsReceived(), commits);
    }

    void uninstallingLeavesOthersFilesAndARepositoryThatStillPushes()
    {
        writeBytes(m_prefix + "/bin/other", "");
        install();
        addEndpoint();
        sh(R"("$SOURCE/scripts/install" --uninstall --prefix "$PREFIX")");
        QCOMPARE(sh(R"(cd "$PREFIX"; find . ! -type d -o -name '*githook*')"), "./bin/other");
        m_sandbox->commit();
        QCOMPARE(sh("git push -q 2>&1"), "");
    }

    void theManPageUnitAndDesktopEntryAreValid()
    {
        install();
        QCOMPARE(sh(R"(groff -man -ww -z "$PREFIX/share/man/man1/githook.1" 2>&1)"), "");
        VERIFY_CONTAINS(readBytes(m_prefix + "/share/systemd/user/githook.service"),
                        "ExecStart=\"" + m_prefix + "/bin/githook\" agent");
        if (QFileInfo::exists(buildPath("bin/githook-tray")))
            QCOMPARE(sh(R"(desktop-file-validate "$PREFIX"/share/applications/*)"), "");
    }

    void bothShellsComplete()
    {
        install();
        const ProcessResult bash = m_sandbox->run({"bash", "-ec", R"(
            . "$PREFIX/share/bash-completion/completions/githook"
            COMP_WORDS=(githook endpoint re) COMP_CWORD=2
            _githook && echo "${COMPREPLY[*]}")"});
        QCOMPARE(bash.out, "remove resume");
        // zsh completes only in its line editor, which needs a terminal.
        const ProcessResult zsh = m_sandbox->run({"zsh", "-fec", R"(
            export fragments=$PREFIX/share/zsh/site-functions
            zmodload zsh/zpty && zpty shell zsh -f
            zpty -w shell 'fpath+=($fragments); autoload compinit; compinit -D -u'
            zpty -w shell $'githook endp\tres\t--h\t'
            zpty -r shell screen '*Usage:*[[]OPTION*' && print -r -- $screen)"});
        VERIFY_CONTAINS(zsh.out, "Usage: githook endpoint resume");
    }

    void thePackageNamesWhatNoProgramLinksAndRunsUnpacked()
    {
        sh(R"(cpack --config "$BUILD/CPackConfig.cmake" -B ../package
              dpkg-deb --extract ../package/githook_*.deb ../root)");
        const QString depends = sh("dpkg-deb --field ../package/githook_*.deb Depends");
        for (const char* package : {"git,", "libqt6sql6-sqlite", "libqt6network6", "libgit2-"})
            VERIFY_CONTAINS(depends, package);
        usePrefix("root/usr");
        VERIFY_CONTAINS(readBytes(m_prefix + "/share/systemd/user/githook.service"),
                        "ExecStart=\"/usr/bin/githook\" agent");
        addEndpoint();
        const QString commit = push();
        sh("githook wait");
        QCOMPARE(commitsReceived(), QStringList{commit});
    }
};

REGISTER_TEST_SUITE(InstallTest)
#include "install_test.moc"

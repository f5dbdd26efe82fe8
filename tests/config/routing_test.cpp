#include "base/files.h"
#include "base/json.h"
#include "support/check.h"
#include "support/http_server.h"
#include "support/sandbox.h"

using namespace githook;
using namespace githook::test;

/// Which endpoints get the events of real pushes, and what `githook why` says of the others.
class RoutingTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<HttpServer> m_server;
    std::unique_ptr<Sandbox> m_sandbox;

    QString sh(const QString& script) { return m_sandbox->sh(script); }
    QString configFile() const { return m_sandbox->path("config/githook/config"); }

    /// An endpoint for each name, with those lines; it covers every repository unless they say.
    void configure(const QMap<QString, QString>& endpoints)
    {
        QString text;
        for (const auto& [name, lines] : endpoints.asKeyValueRange())
            text += "[endpoint \"" + name + "\"]\nurl = " + m_server->url('/' + name) + '\n' +
                    lines + (lines.contains("repository") ? "\n" : "\nrepository = *\n");
        writeBytes(configFile(), text.toUtf8());
    }

    /// The endpoints that get a request because of the script, sorted.
    QString reachedBy(const QString& script)
    {
        m_server->requests.clear();
        sh(script + "\ngithook wait");
        QStringList names;
        for (const HttpRequest& request : std::as_const(m_server->requests))
            names << request.target.mid(1);
        names.sort();
        return names.join(' ');
    }

    QString reachedByChange(const QString& file = "file", const QString& push = "git push -q")
    {
        m_sandbox->commit("A change", file);
        return reachedBy(push);
    }

    QString why(const QString& name)
    {
        for (const QString& line : sh("githook why").split('\n')) {
            if (line.startsWith("  " + name + ' '))
                return line.simplified();
        }
        return {};
    }

    /// A remote with a forge's address, which ssh "reaches" without leaving this machine.
    void addForge(const QString& name, const QString& repository)
    {
        m_sandbox->environment.insert("GIT_SSH_VARIANT", "simple");
        m_sandbox->environment.insert("GIT_SSH_COMMAND", R"(f() { cd && eval "$2"; }; f)");
        sh("git init -q --bare ~/" + repository + ".git; git remote add " + name +
           " git@forge.test:" + repository + ".git");
    }

private slots:
    void init()
    {
        m_server = std::make_unique<HttpServer>();
        m_sandbox = std::make_unique<Sandbox>();
        sh("githook enable");
    }

    void cleanup() { m_sandbox.reset(); }

    void anEndpointAddedInOneRepositoryFollowsItAndIgnoresOthers()
    {
        m_sandbox->addEndpoint("ci", m_server->url("/ci"));
        QCOMPARE(reachedBy("git init -q --bare ../other.git; git clone -q . ../other; cd ../other\n"
                           "git remote set-url origin ../other.git; githook enable; git push -q"),
                 "");
        VERIFY_CONTAINS(why("ci"), "`repository` does not cover " + m_sandbox->path("other"));
        sh("mv ../work ../home/moved");
        m_sandbox->directory = m_sandbox->path("home/moved");
        QCOMPARE(reachedByChange(), "ci");
    }

    void repositoryGlobsMatchTheMainDirectory()
    {
        sh("ln -s .. ~/link; git worktree add -q ~/tree");
        const QString work = m_sandbox->path("work");
        configure({{"exact", "repository = " + work},
                   {"slash", "repository = " + work + '/'},
                   {"link", "repository = ~/link/**"},
                   {"prefix", "repository = " + work.chopped(1)},
                   {"tree", "repository = ~/tree"},
                   {"excluded", "repository = *\nrepository = !" + work},
                   {"onlyExclusion", "repository = !~/elsewhere"},
                   {"none", "# no repository"}});
        QCOMPARE(reachedBy("cd ~/tree; git push -q origin tree"), "exact link slash");
    }

    void aForgeGlobMatchesAPushByItsUrlAndATagByEveryRemote()
    {
        sh("git remote remove origin");
        addForge("origin", "acme/shop");
        configure({{"acme", "repository = forge.test/acme/*\nremote = *"},
                   {"pasted", "repository = https://Forge.test/acme/shop.git\nremote = *"},
                   {"mine", "repository = forge.test/me/*\nremote = *"}});
        QCOMPARE(reachedBy("git tag one"), "acme pasted");
        addForge("fork", "me/shop");
        QCOMPARE(reachedBy("git push -q origin main"), "acme pasted");
        QCOMPARE(reachedBy("git push -q fork main"), "mine");
        QCOMPARE(reachedBy("git tag two"), "");
    }

    void onlyTheDefaultPushRemoteCountsUnlessRemoteSaysOtherwise()
    {
        addForge("backup", "me/shop");
        configure({{"all", "remote = *"},
                   {"byName", "remote = back*"},
                   {"byUrl", "remote = forge.test/me/*"},
                   {"default", ""},
                   {"notBackup", "remote = !backup"}});
        QCOMPARE(reachedByChange(), "all default notBackup");
        QCOMPARE(reachedBy("git push -q backup main"), "all byName byUrl");
        VERIFY_CONTAINS(why("default"), "backup is not the default push remote, origin");
        VERIFY_CONTAINS(why("notBackup"), "does not pass `remote` (!backup)");
        QCOMPARE(reachedByChange("file", "git push -q \"$(git remote get-url origin)\" main"),
                 "all default notBackup");
        sh("git config remote.pushDefault backup");
        QCOMPARE(reachedByChange("file", "git push -q backup main"), "all byName byUrl");
        sh("git remote rename origin upstream");
        QCOMPARE(reachedByChange("file", "git push -q backup main"), "all byName byUrl default");
    }

    void eventsPassByGlobAndExclusion()
    {
        configure({{"pushes", "event = git.push"},
                   {"rest", "event = !git.push"},
                   {"tags", "event = git.*\nevent = !git.push\nevent = !git.release.*"}});
        QCOMPARE(reachedByChange(), "pushes");
        QCOMPARE(why("rest"), "rest not sent git.push does not pass `event` (!git.push)");
        QCOMPARE(reachedBy("git tag v1"), "rest tags");
        QCOMPARE(reachedBy("git push -q origin v1"), "pushes rest");
    }

    void refsPassByFullOrShortName()
    {
        configure({{"any", ""},
                   {"full", "ref = refs/heads/release/*"},
                   {"main", "ref = main"},
                   {"others", "ref = !main"},
                   {"wip", "ref = refs/wip/*"}});
        QCOMPARE(reachedByChange(), "any main");
        QCOMPARE(reachedBy("git push -q origin HEAD:refs/heads/release/1/x"), "any full others");
        VERIFY_CONTAINS(why("main"), "refs/heads/release/1/x does not pass `ref` (main)");
        QCOMPARE(reachedBy("git push -q origin HEAD:refs/heads/not/main"), "any others");
        QCOMPARE(reachedBy("git push -q origin HEAD:refs/wip/index/refs/heads/main"), "wip");
    }

    void pathsLookAtOneDiffOverTheWholePush()
    {
        configure({{"code", "path = !docs\npath = !**/*.md"},
                   {"docs", "path = docs/**"},
                   {"markdown", "path = **/*.md"}});
        QCOMPARE(reachedByChange("README.md"), "markdown");
        QCOMPARE(why("docs"), "docs not sent no changed file passes `path` (docs/**)");
        QCOMPARE(reachedByChange("docs/deep/é.txt"), "docs");
        QCOMPARE(reachedByChange("docs2/a.c"), "code");

        m_sandbox->commit("Taken back", "docs/draft");
        sh("git revert --no-edit HEAD");
        QCOMPARE(reachedByChange(), "code");

        m_sandbox->commit("Beyond the listed commits", "docs/old");
        QCOMPARE(
            reachedBy("for i in $(seq 21); do git commit -qm . --allow-empty; done; git push -q"),
            "docs");
        QCOMPARE(reachedBy("git mv docs/old new; git commit -qm Move; git push -q"), "code docs");
    }

    void matchesPathsOfCommitsThatNewBranchAdds()
    {
        configure({{"docs", "path = docs/**"},
                   {"markdown", "path = **/docs/**/*.md"},
                   {"src", "path = src"}});
        sh("git branch topic");
        QCOMPARE(reachedByChange("docs/old"), "docs");
        sh("git switch -q topic");
        m_sandbox->commit("Source", "src/a");
        sh("git merge -q --no-edit main; githook wait");
        QCOMPARE(reachedBy("git push -q origin topic"), "src");
        QCOMPARE(reachedBy("git push -q origin topic:same"), "");
        m_sandbox->commit("Beyond the listed commits", "app/docs/a.md");
        QCOMPARE(reachedBy("for i in $(seq 21); do git commit -qm . --allow-empty; done; "
                           "git push -q origin topic:long"),
                 "markdown");
    }

    void aPushWhoseFilesAreUnknownPassesPath()
    {
        configure({{"docs", "path = docs/**"}});
        QCOMPARE(reachedBy("git clone -q ../remote.git ../other; cd ../other\n"
                           "git commit -qm Theirs --allow-empty; git push -q; cd ../work\n"
                           "git push -qf"),
                 "docs");
    }

    void editsApplyAtOnceAndABrokenOneChangesNothing()
    {
        const QJsonObject agent = m_sandbox->call("hello");
        configure({{"first", ""}});
        QCOMPARE(reachedByChange(), "first");
        configure({{"second", ""}});
        QCOMPARE(reachedByChange(), "second");
        configure({{"third", "rfe = main"}});
        QCOMPARE(reachedByChange(), "second");
        VERIFY_CONTAINS(sh("githook status"), "did you mean 'ref'?");
        QCOMPARE(m_sandbox->call("hello"), agent);
    }

    void anEditBehindALinkWakesWhatWasWaiting()
    {
        HttpServer down;
        down.goDown();
        m_sandbox->addEndpoint("ci", down.url(), {{"retryBase", "1h"}});
        sh("cd ../config/githook; mv config ~/dotfile; ln -s ~/dotfile config");
        m_sandbox->commit();
        sh("git push -q");
        WAIT_UNTIL(m_sandbox->deliveries().value(0).value("state") == "retrying");
        sh("git config -f ~/dotfile endpoint.ci.url " + m_server->url());
        QVERIFY(
            waitUntil([&] { return m_server->requests.size() == 1; }, std::chrono::seconds(20)));
    }

    void eventsWaitForTheFirstGoodSettings()
    {
        sh("githook stop; rm ../state/githook/last-good*");
        configure({{"ci", "rfe = main"}});
        m_sandbox->commit();
        sh("git push -q");
        VERIFY_CONTAINS(sh("githook status"), "events wait until it is mended");
        configure({{"ci", "ref = main"}});
        WAIT_UNTIL(m_server->requests.size() == 1);
    }
};

REGISTER_TEST_SUITE(RoutingTest)
#include "routing_test.moc"

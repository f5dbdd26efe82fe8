#pragma once

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "support/paths.h"
#include "support/sandbox.h"

namespace githook::test
{

/// A sandbox whose origin looks like a forge's: git@git.test:acme/shop.git, served locally.
class Project : public Sandbox
{
public:
    Project()
    {
        writeBytes(path("ssh"), ("cd " + shellQuoted(path()) + " && eval \"$2\"").toUtf8());
        git({"config", "--global", "ssh.variant", "simple"});
        git({"config", "--global", "core.sshCommand", "sh " + shellQuoted(path("ssh"))});
        sh("mkdir ../acme && mv ../remote.git ../acme/shop.git && "
           "git remote set-url origin git@git.test:acme/shop.git && git remote set-head origin -a");
    }

    /// Waits until every event so far has been delivered.
    void settle()
    {
        const QJsonObject result = call("wait", {{"timeout", 120}});
        if (result["timed_out"].toBool() || !result["failed"].toArray().isEmpty())
            throw Error("not delivered: " + toJson(call("log")));
    }

    void deliver(const QString& script)
    {
        sh(script);
        settle();
    }

    /// Delivers a push of one new commit, and returns its ref and id.
    QString push(const QString& message = "Fix the \"cart\" 🛒\n\nCafé \\ \x01 <b>\u2028.")
    {
        const QString id = commit(message);
        deliver("git push -q");
        return "refs/heads/main " + id;
    }

    /// Pushes of every shape, tags, merges, releases, and a ping to the endpoint.
    void deliverEveryKindOfEvent(const QString& endpoint)
    {
        push();
        deliver("sh " + shellQuoted(sourcePath("tests/interop/history.sh")));
        call("release", {{"directory", directory},
                         {"tag", "v1.0.0"},
                         {"notes", "Now with a download"},
                         {"assets", QJsonArray{"https://files.test/shop.tgz"}}});
        call("ping", {{"name", endpoint}, {"directory", directory}});
        settle();
    }
};

/// A script of tests/interop/node, where it finds its packages.
inline QString nodeScript(const QString& name)
{
    return getProgramPath("tests/interop/" + name + ".mjs");
}

/// The first code block in that language under the heading, so that tests run what the docs show.
inline QByteArray docExample(const QString& page, const QString& heading, const QString& language)
{
    const QString text = readBytes(sourcePath("docs/" + page));
    const QString example = text.section("# " + heading + '\n', 1)
                                .section("```" + language + '\n', 1)
                                .section("```", 0, 0);
    if (example.isEmpty())
        throw Error(page + " has no example under " + heading);
    return example.toUtf8();
}

} // namespace githook::test

#pragma once

#include <QJsonObject>
#include <QProcessEnvironment>
#include <QTemporaryDir>

#include <memory>

namespace githook::test
{

struct ProcessResult {
    int status = -1;
    QString out; ///< Without the final line end.
    QString err;
};

/// A scratch home with its own git and githook settings, and a repository "work" on branch main
/// whose first commit is on its bare "origin" ("remote.git"). Ends the agent when it goes.
/// It runs the event loop whenever it waits, so servers in the test keep answering.
class Sandbox
{
public:
    Sandbox();
    ~Sandbox();

    /// A path below the scratch directory, which scripts know as $ROOT.
    QString path(const QString& relative = {}) const;

    /// "githook" is the one just built.
    ProcessResult run(const QStringList& command, const QByteArray& input = {});

    /// Left running; killed when the result goes.
    std::unique_ptr<QProcess> start(const QStringList& command);

    /// These four return standard output, and throw (which fails the test) unless it exits with 0.
    QString runChecked(const QStringList& command);
    QString sh(const QString& script);
    QString git(const QStringList& arguments);
    QString githook(const QStringList& arguments);

    /// Runs `script` with a controlling terminal of `columnCount` columns. The result's `out` is
    /// what the terminal received, with plain line ends.
    ProcessResult runOnTerminal(const QString& script, int columnCount = 200);

    /// Commits a change to `file`, and returns the commit's id.
    QString commit(const QString& message = "A change", const QString& file = "file");

    /// Calls the agent, starting it if need be. Throws its error.
    QJsonObject call(const QString& method, const QJsonObject& params = {});

    /// Adds an endpoint for the current repository that retries quickly; returns its secret.
    QByteArray addEndpoint(const QString& name, const QString& url, QJsonObject settings = {});

    /// The deliveries, newest first.
    QList<QJsonObject> deliveries();

    /// Sends the signal to the agent, if one runs, and waits until it has gone.
    void endAgent(int signal);

    /// Whether the recorder's background process for every push has ended.
    bool pushesAreSettled() const;

    /// Waits until pushesAreSettled().
    void waitForRecorders() const;

    /// The files in githook's configuration and state directories that hold this text.
    QStringList filesHolding(const QByteArray& text) const;

    QProcessEnvironment environment;
    QString directory; ///< Where commands run; at first the repository.

private:
    /// Makes this process's own code find this sandbox, and never another or the user's files.
    void activate() const;

    QTemporaryDir m_root;
    int m_commits = 0;
};

} // namespace githook::test

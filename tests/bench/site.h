#pragma once

#include "bench/sink.h"
#include "support/sandbox.h"

namespace githook::bench
{

/// One push's times, in milliseconds.
struct PushTimes {
    double push = 0;    ///< Until git returns.
    double latency = 0; ///< From then until the last request arrives; negative if that was sooner.

    double total() const { return push + latency; }
};

/// A developer's machine, and the receiver that its pushes reach. Several can exist at once.
class Site : public test::Sandbox
{
public:
    enum class Hook { None, Shell, Githook };

    explicit Site(Hook hook);

    /// Adds the endpoint "sink", which starts the agent and enables the repository.
    void useGithook();

    qint64 agent();

    /// Waits until all is delivered, and neither the recorder nor the agent is busy.
    void settle();

    /// Adds commits to main, each of which changes that many files. Returns their ids in order.
    QStringList addCommits(int count, int files = 1);

    /// Pushes to origin, and waits for the requests that it causes and then for quiet.
    PushTimes push(const QStringList& refspecs, size_t requests);
    PushTimes pushToMain(const QString& commit);

    /// The envelope that pushing one more commit would send.
    QJsonObject sampleEnvelope();

    /// With the agent stopped, makes its events and deliveries `times` as many, by copying them.
    void multiplyHistory(int times);

    Sink sink;

    /// Whether a push causes requests.
    bool sends = false;

private:
    bool m_hasAgent = false;
    int m_changes = 0;
};

/// The envelope as event number `number` of many, which go to 200 branches in turn.
QJsonObject numbered(QJsonObject envelope, int number);

/// The bytes of a POST to /hooks/bench, signed as both githook and GitHub do.
QByteArray signedPost(const QJsonObject& envelope, const QByteArray& secret);

/// A refspec for each commit, to a branch whose name starts with `prefix`.
QStringList toBranches(const QStringList& commits, const QString& prefix);

} // namespace githook::bench

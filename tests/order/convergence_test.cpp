#include "base/error.h"
#include "model/event.h"
#include "order/deployment.h"
#include "support/check.h"

#include <QProcess>
#include <QRandomGenerator>

#include <csignal>

using namespace githook;
using namespace githook::test;

namespace
{

/// The oracle for one branch. `updates` and each job's end are "BEFORE AFTER REF". Returns the
/// first violation, or an empty text.
QString findBranchViolation(const QStringList& updates, const QStringList& jobs)
{
    qsizetype index = -1;
    QString eventId;
    for (const QString& job : jobs) {
        if (std::exchange(eventId, job.section(' ', 1, 1)) == job.section(' ', 1, 1))
            continue; // A retry.
        const qsizetype previous =
            std::exchange(index, updates.indexOf(job.section(' ', 2), index + 1));
        if (index < 0)
            return QString("the job for update %1 started after the job for update %2: %3")
                .arg(updates.lastIndexOf(job.section(' ', 2)))
                .arg(previous)
                .arg(job);
    }
    if (!updates.isEmpty() && (jobs.isEmpty() || !jobs.last().endsWith(updates.last())))
        return "the last job is not for the remote's tip, " + updates.last();
    return {};
}

/// Checks a drained deployment's jobs against the remote's log.
QString findViolation(const QStringList& remoteLog, const QStringList& jobLog)
{
    const QStringList pushJobs = jobLog.filter(QString(event_type::push) + ' ');
    for (const QString& branch : Deployment::branches) {
        const QString ref = "refs/heads/" + branch;
        if (const QString violation =
                findBranchViolation(remoteLog.filter(ref), pushJobs.filter(ref));
            !violation.isEmpty())
            return violation;
    }
    QHash<std::pair<QString, QString>, QSet<QString>> eventIds;
    for (const QString& job : jobLog.filter(tagRefPrefix))
        eventIds[{job.section(' ', 0, 0), job.section(' ', -1)}] << job.section(' ', 1, 1);
    for (const QString& update : remoteLog.filter(tagRefPrefix)) {
        for (const QString type : {event_type::push, event_type::release}) {
            if (const qsizetype count = eventIds[{type, update.section(' ', -1)}].size();
                count != 1)
                return QString("%1 events of type %2 ran for %3").arg(count).arg(type, update);
        }
    }
    return {};
}

/// Random operations and faults on a deployment.
class OperationGenerator
{
public:
    explicit OperationGenerator(quint32 seed) : m_random(seed) {}

    void runOperation()
    {
        using Operation = void (OperationGenerator::*)(Installation&);
        static const QList<Operation> operations =
            QList<Operation>(32, &OperationGenerator::pushCommit) +
            QList<Operation>(7, &OperationGenerator::pushSlowly) +
            QList<Operation>(7, &OperationGenerator::pushAmendedCommit) +
            QList<Operation>(2, &OperationGenerator::pushEarlierCommit) +
            QList<Operation>(7, &OperationGenerator::pushTags) +
            QList<Operation>(10, &OperationGenerator::setRejectionStatus) +
            QList<Operation>(5, &OperationGenerator::setJobStatus) +
            QList<Operation>(4, &OperationGenerator::killAgent) +
            QList<Operation>(9, &OperationGenerator::startAgent) +
            QList<Operation>(3, &OperationGenerator::killReceiver) +
            QList<Operation>(3, &OperationGenerator::backUpQueue) +
            QList<Operation>(4, &OperationGenerator::restoreQueue) +
            QList<Operation>(5, &OperationGenerator::redeliverFailed) +
            QList<Operation>(2, &OperationGenerator::skewClock);
        ++m_operationCount;
        Installation& installation = *deployment.installations.at(m_random.bounded(2U));
        (this->*choose(operations))(installation);
    }

    /// Throws the first violation.
    void drainAndCheck()
    {
        for (const auto& process : std::exchange(m_slowPushes, {}))
            waitOrThrow([&] { return process->state() == QProcess::NotRunning; });
        deployment.drain();
        for (const QString& store : Deployment::storeNames) {
            const QString violation =
                findViolation(deployment.readRemoteLog(), deployment.readJobLog(store));
            if (!violation.isEmpty())
                throw Error(QString("%1, by operation %2: %3")
                                .arg(store)
                                .arg(m_operationCount)
                                .arg(violation));
        }
    }

    Deployment deployment;

private:
    template <typename T>
    T choose(const QList<T>& choices)
    {
        return choices[m_random.bounded(int(choices.size()))];
    }

    /// The start of a script in a random clone. It sets $branch, and $tip to the remote's commit.
    QString formatPrelude()
    {
        const QString clone = choose(Deployment::clones);
        return "cd ../" + clone + "; branch=" + choose(Deployment::branches) +
               "; git fetch -q --no-tags origin $branch --refmap=; tip=$(git rev-parse "
               "FETCH_HEAD); "
               "commit() { git commit-tree -m " +
               QString::number(m_operationCount) + " $tip^{tree} \"$@\"; }; ";
    }

    QString formatCommitPush()
    {
        return formatPrelude() + "git push -q origin $(commit -p $tip):$branch";
    }

    void pushCommit(Installation& installation) { installation.sandbox.sh(formatCommitPush()); }

    /// Returns once the remote has accepted the push, while its hook still runs.
    void pushSlowly(Installation& installation)
    {
        const qsizetype updateCount = deployment.readRemoteLog().size();
        m_slowPushes.push_back(installation.sandbox.start(
            {"env", "HOOK_SECONDS=0.5", "sh", "-ec", formatCommitPush()}));
        waitOrThrow([&] { return deployment.readRemoteLog().size() > updateCount; });
    }

    void pushAmendedCommit(Installation& installation)
    {
        installation.sandbox.sh(formatPrelude() +
                                "parent=$(git rev-parse -q --verify $tip^ || :); "
                                "git push -qf origin $(commit ${parent:+-p $parent}):$branch");
    }

    /// A branch that returns to an earlier commit cannot be ordered against pushes that are still
    /// on their way: see "Order" in docs/receiver.md.
    void pushEarlierCommit(Installation& installation)
    {
        drainAndCheck();
        installation.sandbox.sh(formatPrelude() +
                                "git push -qf origin $(git rev-list -3 $tip | tail -n 1):$branch");
        drainAndCheck();
    }

    void pushTags(Installation& installation)
    {
        const QString prefix = 'v' + QString::number(m_operationCount);
        const QString tags = prefix + ".0" + choose<QString>({"", ' ' + prefix + ".1"});
        installation.sandbox.sh(formatPrelude() + "for tag in " + tags +
                                "; do git tag $tag $tip; done; git push -q origin " + tags);
    }

    void setRejectionStatus(Installation& installation)
    {
        installation.network.rejectionStatus = choose<int>({0, 0, 0, 401, 503});
    }

    void setJobStatus(Installation&) { deployment.setJobStatus(choose<int>({0, 0, 1, 65})); }

    void killAgent(Installation& installation) { installation.sandbox.endAgent(SIGKILL); }

    void startAgent(Installation& installation) { installation.sandbox.call("hello"); }

    void killReceiver(Installation&)
    {
        deployment.restartReceiver(m_random.bounded(Deployment::receiverCount));
    }

    void backUpQueue(Installation& installation)
    {
        installation.sandbox.sh("githook stop; rm -rf ../backup; mkdir ../backup; cp "
                                "../state/githook/queue.db* ../backup");
        startAgent(installation);
    }

    void restoreQueue(Installation& installation)
    {
        if (!QFile::exists(installation.sandbox.path("backup")))
            return backUpQueue(installation);
        installation.sandbox.sh(
            "githook stop; rm ../state/githook/queue.db*; cp ../backup/* ../state/githook");
        startAgent(installation);
    }

    void redeliverFailed(Installation& installation)
    {
        installation.sandbox.call("redeliver", {{"failed", true}});
    }

    /// Nor can a push whose sender's clock is set before it is delivered.
    void skewClock(Installation& installation)
    {
        drainAndCheck();
        installation.network.clockSkew = choose<int>({-240, -90, 0, 30, 240}) * oneSecond;
    }

    QRandomGenerator m_random;
    int m_operationCount = 0;
    std::vector<std::unique_ptr<QProcess>> m_slowPushes;
};

} // namespace

/// GITHOOK_TEST_OPERATIONS and GITHOOK_TEST_SEED choose a longer or another run.
class ConvergenceTest : public QObject
{
    Q_OBJECT

private slots:
    void oracleDetectsViolations()
    {
        const QStringList updates{"a b main", "b c main"};
        const QString first = "git.push 1 a b main";
        const QString second = "git.push 2 b c main";
        QCOMPARE(findBranchViolation(updates, {first, first, second}), "");
        QCOMPARE(findBranchViolation(updates, {second}), "");
        VERIFY_CONTAINS(findBranchViolation(updates, {second, first, second}), "started after");
        VERIFY_CONTAINS(findBranchViolation(updates, {second, "git.push 3 b c main"}),
                        "started after");
        VERIFY_CONTAINS(findBranchViolation(updates, {first}), "not for the remote's tip");
    }

    void startsJobsInRemotesOrderAndEndsAtItsTips()
    {
        const int operationCount = qEnvironmentVariable("GITHOOK_TEST_OPERATIONS", "120").toInt();
        OperationGenerator generator(qEnvironmentVariable("GITHOOK_TEST_SEED", "1").toUInt());
        generator.deployment.installations[0]->network.clockSkew = 4 * oneMinute;
        for (int i = 0; i < operationCount; ++i)
            generator.runOperation();
        generator.drainAndCheck();
        const Deployment& deployment = generator.deployment;
        const qsizetype updateCount = deployment.readRemoteLog().size();
        qInfo("%lld ref updates; %lld jobs on SQLite and %lld on PostgreSQL", updateCount,
              deployment.readJobLog("sqlite").size(), deployment.readJobLog("postgresql").size());
        QCOMPARE_GE(updateCount, operationCount / 3);
    }
};

REGISTER_TEST_SUITE(ConvergenceTest)
#include "convergence_test.moc"

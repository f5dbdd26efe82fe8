#include "agent/blocked_scan.h"
#include "agent/methods.h"
#include "agent/upkeep.h"
#include "delivery/fixture.h"

#include <csignal>
#include <sys/eventfd.h>

using namespace githook;
using namespace githook::test;
using namespace std::chrono_literals;

namespace
{

/// An agent in the test's process, whose wake signal and reconcile interval the test controls.
class InProcessAgent
{
public:
    explicit InProcessAgent(std::chrono::milliseconds reconcileInterval)
        : m_upkeep(m_agent, {[this] { return openWakeSignal(); }, reconcileInterval})
    {
        agent::addDeliveryMethods(m_agent);
        agent::addStatusMethods(m_agent);
        agent::addWaitMethod(m_agent);
        m_agent.serve("scan", [this](const rpc::Call& call, const agent::Params&) {
            const auto scan = [](capture::Intake& intake) {
                intake.reconcile();
                return QJsonObject();
            };
            m_agent.afterCapture(call, scan, {}, {.duration = 50});
        });
    }

    void signalWake() const { QCOMPARE(::eventfd_write(m_wakeSignal, 1), 0); }

private:
    os::Fd openWakeSignal()
    {
        m_wakeSignal = ::eventfd(0, EFD_CLOEXEC);
        return os::Fd(m_wakeSignal);
    }

    int m_wakeSignal = -1;
    agent::Home m_home;
    agent::Agent m_agent{m_home};
    agent::Upkeep m_upkeep;
};

} // namespace

/// What the agent does when the machine wakes, and periodically.
class UpkeepTest : public QObject
{
    Q_OBJECT

    std::unique_ptr<DeliveryFixture> m_fixture;
    std::unique_ptr<InProcessAgent> m_agent;

    void startAgent(std::chrono::milliseconds reconcileInterval)
    {
        m_agent = std::make_unique<InProcessAgent>(reconcileInterval);
        m_fixture->call("wait");
    }

    /// Creates a tag whose reflog appears without an inotify event in any watched directory.
    void createUnwatchedTag(const QString& name)
    {
        m_fixture->sh(
            "cp -a .git ../copy; git -C ../copy tag " + name +
            "; cp ../copy/refs/tags/* .git/refs/tags; mv .git/logs \"$(mktemp -d -p ..)\"; "
            "mv ../copy/logs .git/logs; rm -r ../copy");
    }

    qsizetype getTagEventCount() const
    {
        return m_fixture->server.events("git.tag.created").size();
    }

private slots:
    void init()
    {
        m_fixture = std::make_unique<DeliveryFixture>();
        m_fixture->add({{"retryBase", "1h"}});
        m_fixture->endAgent(SIGTERM);
    }

    void cleanup()
    {
        m_agent.reset();
        m_fixture.reset();
    }

    void retriesDeliveriesOnEachWake()
    {
        startAgent(24h);
        m_fixture->server.script = {503, 503};
        m_fixture->push();
        for (const int attemptCount : {1, 2}) {
            WAIT_UNTIL(m_fixture->server.requests.size() == attemptCount &&
                       m_fixture->states() == "retrying");
            m_agent->signalWake();
        }
        WAIT_UNTIL(m_fixture->states() == "delivered");
    }

    void reconcilesOnWake()
    {
        startAgent(24h);
        createUnwatchedTag("asleep");
        m_fixture->call("wait");
        QCOMPARE(getTagEventCount(), 0);
        m_agent->signalWake();
        WAIT_UNTIL(getTagEventCount() == 1);
    }

    void reconcilesAtEachInterval()
    {
        startAgent(200ms);
        for (const int tagCount : {1, 2}) {
            createUnwatchedTag("t" + QString::number(tagCount));
            WAIT_UNTIL(getTagEventCount() == tagCount);
        }
    }

    void failsCallWhileScanIsBlocked()
    {
        startAgent(24h);
        BlockedScan scan(*m_fixture);
        const QString error = errorOf([this] { m_fixture->call("scan"); });
        scan.waitUntilBlocked();
        VERIFY_CONTAINS(error, "reading repositories for over 50ms");
    }

    void opensKernelWakeSignal() { QVERIFY(os::openClockChanges()); }
};

REGISTER_TEST_SUITE(UpkeepTest)
#include "upkeep_test.moc"

#include "support/check.h"
#include "support/http_server.h"
#include "support/paths.h"
#include "support/sandbox.h"
#include "tray/icon.h"
#include "tray/indicator.h"

#include <QAbstractButton>
#include <QApplication>
#include <QMessageBox>

#include <csignal>

using namespace githook;
using namespace githook::test;
using tray::Condition;

namespace
{

/// An indicator on a real agent, whose endpoint "deploy" sends to `server`.
struct Desktop {
    explicit Desktop(const QJsonObject& settings = {})
    {
        sandbox.addEndpoint("deploy", server.url(), settings);
        indicator = std::make_unique<tray::Indicator>();
        indicator->notify = [this](const QString& title, const QString& body) {
            notifications << title + '\n' + body;
        };
        waitOrThrow([this] { return indicator->condition() != Condition::NoAgent; });
    }

    void push(const QString& message)
    {
        sandbox.commit(message);
        sandbox.git({"push", "-q"});
    }

    /// Returns the notifications that precede one for a new failure. The indicator debounces them,
    /// so only a later notification proves that no earlier one is pending.
    QStringList flushNotifications()
    {
        const QString sentinel = "A webhook failed\nmain: Sentinel → deploy";
        const qsizetype previousCount = notifications.size();
        server.script = {400};
        push("Sentinel");
        waitOrThrow([&] { return notifications.size() > previousCount; });
        return notifications.last().startsWith(sentinel)
                   ? notifications.first(notifications.size() - 1)
                   : notifications;
    }

    /// The enabled entry that holds this text; with `inner`, that entry of its submenu.
    QAction* entry(const QString& text, const QString& inner = {})
    {
        const auto find = [](const QMenu* menu, const QString& part) -> QAction* {
            for (QAction* action : menu->actions()) {
                if (action->isEnabled() && action->text().contains(part))
                    return action;
            }
            return nullptr;
        };
        QAction* outer = find(&indicator->menu(), text);
        return outer && !inner.isEmpty() ? find(outer->menu(), inner) : outer;
    }

    void choose(const QString& text, const QString& inner = {})
    {
        if (!waitUntil([&] { return entry(text, inner) != nullptr; }))
            throw Error("no entry " + text);
        entry(text, inner)->trigger();
    }

    Sandbox sandbox;
    HttpServer server;
    std::unique_ptr<tray::Indicator> indicator;
    QStringList notifications;
};

QMessageBox* openQuestion()
{
    for (QWidget* window : QApplication::topLevelWidgets()) {
        if (auto* box = qobject_cast<QMessageBox*>(window); box && box->isVisible())
            return box;
    }
    return nullptr;
}

constexpr std::array conditions{Condition::Idle,   Condition::Sending, Condition::Retrying,
                                Condition::Failed, Condition::Paused,  Condition::NoAgent};

QImage smallIcon(Condition condition)
{
    return tray::iconFor(condition).pixmap(16).toImage();
}

int countPixels(const std::function<bool(int, int)>& counts)
{
    int count = 0;
    for (int i = 0; i < 16 * 16; ++i)
        count += counts(i % 16, i / 16) ? 1 : 0;
    return count;
}

} // namespace

class IndicatorTest : public QObject
{
    Q_OBJECT

private slots:
    void iconsDifferInOutline()
    {
        for (size_t i = 0; i < conditions.size(); ++i) {
            for (size_t j = 0; j < i; ++j) {
                const QImage a = smallIcon(conditions[i]);
                const QImage b = smallIcon(conditions[j]);
                const int different = countPixels([&](int x, int y) {
                    return (qAlpha(a.pixel(x, y)) > 127) != (qAlpha(b.pixel(x, y)) > 127);
                });
                QVERIFY2(different >= 16, qPrintable(QString("%1 and %2").arg(i).arg(j)));
            }
        }
    }

    void iconsHaveLightAndDarkParts()
    {
        for (const Condition condition : conditions) {
            const QImage image = smallIcon(condition);
            for (const bool light : {true, false}) {
                QVERIFY(countPixels([&](int x, int y) {
                            const QColor colour = image.pixelColor(x, y);
                            return colour.alpha() > 127 &&
                                   (light ? qGray(colour.rgb()) > 190 : qGray(colour.rgb()) < 128);
                        }) >= 16);
            }
        }
    }

    void showsASlowAttemptAsSending()
    {
        Desktop desktop;
        QCOMPARE(desktop.indicator->condition(), Condition::Idle);
        QTcpSocket* held = nullptr;
        desktop.server.handler = [&](const HttpRequest&, QTcpSocket& socket) { held = &socket; };
        desktop.push("Slow");
        WAIT_UNTIL(held && desktop.indicator->condition() == Condition::Sending);
        HttpServer::reply(*held, 202);
        WAIT_UNTIL(desktop.entry("Slow → deploy (delivered)"));
        WAIT_UNTIL(desktop.indicator->condition() == Condition::Idle);
    }

    void retriesNowOnRequestAndNotifiesOfNoRetry()
    {
        Desktop desktop({{"retryBase", "1h"}});
        desktop.server.script = {503};
        desktop.push("Later");
        WAIT_UNTIL(desktop.indicator->condition() == Condition::Retrying);
        desktop.choose("Retry now");
        WAIT_UNTIL(desktop.entry("Later → deploy (delivered)"));
        QCOMPARE(desktop.flushNotifications(), QStringList());
    }

    void notifiesOnceOfAFailureAndRedeliversIt()
    {
        Desktop desktop;
        desktop.server.script = {503, 400};
        desktop.push("<b>R&D</b> \x1b[31m");
        WAIT_UNTIL(!desktop.notifications.isEmpty());
        QCOMPARE(desktop.indicator->condition(), Condition::Failed);
        VERIFY_CONTAINS(desktop.notifications[0], "‹b›R＆D‹/b› \\x1b[31m");
        VERIFY_CONTAINS(desktop.notifications[0], "400");

        desktop.choose("main: <b>R&&D</b> \\x1b[31m → deploy (failed)", "Redeliver");
        WAIT_UNTIL(desktop.indicator->condition() == Condition::Idle);
        QCOMPARE(desktop.server.events().size(), 3);
        QCOMPARE(desktop.flushNotifications().size(), 1);
    }

    void asksBeforeSendingAnOvertakenPush()
    {
        Desktop desktop;
        desktop.server.script = {400};
        desktop.push("Old");
        desktop.push("New");
        WAIT_UNTIL(desktop.entry("New → deploy (delivered)"));

        desktop.choose("Redeliver all failed");
        WAIT_UNTIL(desktop.notifications.join('\n').contains("skipped 1 delivery"));

        desktop.choose("Old", "Redeliver");
        WAIT_UNTIL(openQuestion());
        QCOMPARE(desktop.server.events().size(), 2);
        for (QAbstractButton* button : openQuestion()->buttons()) {
            if (button->text() == "Send anyway")
                button->click();
        }
        WAIT_UNTIL(desktop.entry("Old → deploy (delivered)"));
    }

    void pausesAndResumesAll()
    {
        Desktop desktop;
        desktop.choose("Pause all");
        WAIT_UNTIL(desktop.indicator->condition() == Condition::Paused);
        desktop.push("Held");
        WAIT_UNTIL(desktop.entry("Held → deploy (queued)"));
        QCOMPARE(desktop.indicator->condition(), Condition::Paused);
        desktop.choose("Resume all");
        WAIT_UNTIL(desktop.entry("Held → deploy (delivered)"));
    }

    void settlesAnUndecidedPush()
    {
        Desktop desktop({{"evidence", "confirmed"}});
        desktop.sandbox.commit("Unsure");
        desktop.sandbox.git({"push", "-q", "--no-verify"});
        WAIT_UNTIL(desktop.indicator->condition() == Condition::Failed);
        desktop.choose("(undecided)", "Send");
        WAIT_UNTIL(desktop.entry("Unsure → deploy (delivered)"));
    }

    void findsTheAgentAgainAfterARestart()
    {
        Desktop desktop;
        desktop.sandbox.endAgent(SIGKILL);
        WAIT_UNTIL(desktop.indicator->condition() == Condition::NoAgent);
        QVERIFY(desktop.entry("Start the agent"));
        desktop.sandbox.call("hello");
        WAIT_UNTIL(desktop.indicator->condition() == Condition::Idle);
    }

    void saysWhenThereIsNoTray()
    {
        Sandbox sandbox;
        const ProcessResult outcome =
            sandbox.run({getProgramPath("bin/githook-tray"), "--wait", "0"});
        QCOMPARE(outcome.status, 1);
        VERIFY_CONTAINS(outcome.err, "no system tray");
        QCOMPARE(sandbox.run({getProgramPath("bin/githook-tray"), "--wait", "soon"}).status, 2);
    }
};

REGISTER_TEST_SUITE(IndicatorTest)
#include "indicator_test.moc"

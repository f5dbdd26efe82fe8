#include "capture/fixture.h"

#include "base/error.h"
#include "model/event.h"

#include <QVersionNumber>

#include <algorithm>
#include <csignal>

namespace githook::test
{

CaptureFixture::CaptureFixture(const QString& prepare, const QJsonObject& settings)
{
    if (!prepare.isEmpty())
        sh(prepare);
    addEndpoint("all", receiver.url(), settings);
}

QList<QJsonObject> CaptureFixture::take()
{
    if (call("wait", {{"timeout", 120}})["timed_out"].toBool())
        throw Error("the agent did not settle");
    QList<QJsonObject> fresh;
    for (const QJsonObject& event : receiver.events()) {
        if (const QString eventId = event["event_id"].toString(); !m_taken.contains(eventId)) {
            m_taken.insert(eventId);
            fresh << event;
        }
    }
    std::ranges::sort(fresh, {},
                      [](const QJsonObject& event) { return event["sequence"].toInteger(); });
    return fresh;
}

QStringList CaptureFixture::takeNames()
{
    return namesOf(take());
}

QJsonObject CaptureFixture::takeOne()
{
    const QList<QJsonObject> events = take();
    if (events.size() != 1)
        throw Error("not one event, but: " + namesOf(events).join(", "));
    return events[0]["data"].toObject();
}

void CaptureFixture::stopAgent()
{
    environment.insert("GITHOOK_AUTOSTART", "0");
    waitForRecorders();
    endAgent(SIGTERM);
}

QString CaptureFixture::asOther(const QString& script)
{
    waitForRecorders();
    return sh(QString("cd '%1'; [ -d other ] || git clone -q remote.git other; cd other; "
                      "export OTHER=1; git fetch -q --prune; ")
                  .arg(path()) +
              script);
}

QJsonArray CaptureFixture::undecided()
{
    return call("wait")["undecided"].toArray();
}

bool kernelReportsExitStatus()
{
    return QVersionNumber::fromString(QSysInfo::kernelVersion()) >= QVersionNumber(6, 15);
}

QStringList namesOf(const QList<QJsonObject>& events)
{
    QStringList names;
    for (const QJsonObject& event : events)
        names << event["event_type"].toString().section('.', 1, 1) + ' ' +
                     shortRef(event["data"]["ref"].toString());
    return names;
}

QStringList commitsIn(const QJsonObject& data)
{
    QStringList ids;
    for (const QJsonValue commit : data["commits"].toArray())
        ids << commit["id"].toString();
    return ids;
}

} // namespace githook::test

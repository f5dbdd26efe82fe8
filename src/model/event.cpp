#include "model/event.h"

#include "base/json.h"
#include "base/text.h"
#include "model/remote.h"

namespace githook
{

bool isTagRef(const QString& ref)
{
    return ref.startsWith(QLatin1String(tagRefPrefix));
}

bool isDeliberate(const QJsonObject& envelope)
{
    return envelope[u"redelivery_of"].isString() || envelope[u"manual"].toBool();
}

QString getRemoteKey(const QJsonObject& envelope)
{
    const QJsonValue remote = envelope[u"data"][u"remote"];
    const QString url = remote[u"url"].toString();
    return url.isEmpty() ? remote[u"name"].toString() : RemoteAddress::parse(url).identity();
}

QString shortRef(const QString& ref)
{
    return ref.startsWith("refs/heads/") || ref.startsWith("refs/tags/") ? ref.section('/', 2)
                                                                         : ref;
}

QString commitOf(const QJsonObject& envelope)
{
    const QJsonValue data = envelope["data"];
    for (const QJsonValue& id :
         {data["head_commit"]["id"], data["merge_commit"], data["target_commit"]}) {
        if (id.isString())
            return id.toString();
    }
    return data["target_type"] == "commit" ? data["target"].toString() : QString();
}

QString summaryOf(const QJsonObject& envelope)
{
    const QJsonValue type = envelope["event_type"];
    const QJsonValue data = envelope["data"];
    if (type == event_type::ping)
        return "ping";
    QString what;
    if (type == event_type::push)
        what = data["deleted"].toBool() ? "deleted" : data["head_commit"]["message"].toString();
    else if (type == event_type::merge)
        what = "merged " + toStrings(data["source_branches"]).join(", ");
    else
        what = type == event_type::tag ? "tagged" : "released";
    return shortRef(data["ref"].toString()) + ": " + cutToBytes(firstLine(what), 200);
}

} // namespace githook

#include "base/json.h"
#include "formats/format.h"
#include "formats/known.h"

#include <QUrl>

namespace githook
{
namespace
{

/// `sequence` counts within one installation and repository, and CloudEvents compares it within
/// one source, so the source names both.
QString sourceOf(const QJsonValue& source)
{
    QString path = "/githook";
    for (const char* part : {"installation_id", "repository_id"}) {
        if (source[part].isString())
            path += '/' + QUrl::toPercentEncoding(source[part].toString());
    }
    return path;
}

Message renderCloudEvent(const QJsonObject& envelope, const QString& /*kind*/)
{
    // The sequence extension is a text that sorts as text.
    const QString sequence =
        QString::number(envelope["sequence"].toInteger()).rightJustified(20, '0');
    return {"application/cloudevents+json",
            toJson(known({{"specversion", "1.0"},
                          {"id", envelope["event_id"]},
                          {"source", sourceOf(envelope["source"])},
                          {"type", envelope["event_type"]},
                          {"subject", envelope["data"]["ref"]},
                          {"time", envelope["occurred_at"]},
                          {"datacontenttype", "application/json"},
                          {"data", envelope["data"]},
                          {"sequence", sequence},
                          {"githookversion", envelope["spec_version"]},
                          {"repository", envelope["source"]["repository"]},
                          {"actor", envelope["actor"]["id"]},
                          {"redeliveryof", envelope["redelivery_of"]}}))};
}

} // namespace

Format cloudEventsFormat()
{
    return {.name = "cloudevents",
            .kinds = oneKindPerType,
            .render = renderCloudEvent,
            .defaultSignatures = {"githook", "standard"}};
}

} // namespace githook

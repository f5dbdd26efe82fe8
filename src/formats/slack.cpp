#include "base/json.h"
#include "formats/chat.h"

namespace githook
{
namespace
{

/// Slack's mentions and labelled links all go between angle brackets.
QString escapeSlackMarkup(const QString& line)
{
    return QString(line).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
}

Message renderSlack(const QJsonObject& envelope, const QString& /*kind*/)
{
    return {"application/json", toJson({{"text", chatText(envelope, 3000, escapeSlackMarkup)},
                                        {"mrkdwn", false},
                                        {"link_names", false},
                                        {"unfurl_links", false},
                                        {"unfurl_media", false}})};
}

} // namespace

Format slackFormat()
{
    return chatFormat("slack", renderSlack, {.intervalMs = 1000, .burst = 1});
}

} // namespace githook

#include "base/json.h"
#include "formats/chat.h"

#include <QRegularExpression>

namespace githook
{
namespace
{

/// Discord drops a backslash before any punctuation. The colon is for emoji names and for URLs,
/// inside which it would show the other backslashes.
QString escapeDiscordMarkup(const QString& line)
{
    static const QRegularExpression markup(R"(([\\*_~`|\[\]<@]|:(?=\S)|^[#>-]))");
    return QString(line).replace(markup, R"(\\1)");
}

Message renderDiscord(const QJsonObject& envelope, const QString& /*kind*/)
{
    constexpr int suppressEmbeds = 4;
    return {.contentType = "application/json",
            .body = toJson({{"content", chatText(envelope, 2000, escapeDiscordMarkup)},
                            {"allowed_mentions", QJsonObject{{"parse", QJsonArray()}}},
                            {"flags", suppressEmbeds}}),
            // Without it, Discord answers 204 even for a message that it did not save.
            .query = "wait=true"};
}

} // namespace

Format discordFormat()
{
    // Five at once, and thirty in any minute.
    return chatFormat("discord", renderDiscord, {.intervalMs = 2400, .burst = 5});
}

} // namespace githook

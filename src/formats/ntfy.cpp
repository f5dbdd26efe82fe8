#include "formats/chat.h"

namespace githook
{
namespace
{

Message renderNtfy(const QJsonObject& envelope, const QString& /*kind*/)
{
    // ntfy makes an attachment of 4,096 bytes or more. It takes orders from headers, so users'
    // text stays out of them.
    return {
        "text/plain; charset=utf-8", chatText(envelope, 4095).toUtf8(), {{"X-Title", "githook"}}};
}

} // namespace

Format ntfyFormat()
{
    return chatFormat("ntfy", renderNtfy, {.intervalMs = 5000, .burst = 60});
}

} // namespace githook

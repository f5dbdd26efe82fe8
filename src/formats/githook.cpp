#include "base/json.h"
#include "formats/format.h"

namespace githook
{
namespace
{

Message wrap(const QByteArray& envelope)
{
    return {"application/json", envelope};
}

Message renderEnvelope(const QJsonObject& envelope, const QString& /*kind*/)
{
    return wrap(toJson(envelope));
}

} // namespace

Format githookFormat()
{
    return {.name = "githook",
            .kinds = oneKindPerType,
            .render = renderEnvelope,
            .wrap = wrap,
            .defaultSignatures = {"githook", "standard"}};
}

} // namespace githook

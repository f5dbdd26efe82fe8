#include "http/failure.h"

#include <algorithm>
#include <array>
#include <utility>

namespace githook::http
{
namespace
{

constexpr std::array failureKindNames{"request", "dns",     "connect", "tls",
                                      "proxy",   "timeout", "protocol"};

} // namespace

QString formatFailureKind(FailureKind kind)
{
    return failureKindNames.at(size_t(std::to_underlying(kind)));
}

std::optional<FailureKind> parseFailureKind(const QString& name)
{
    const auto* const found = std::ranges::find(failureKindNames, name);
    if (found == failureKindNames.end())
        return std::nullopt;
    return FailureKind(found - failureKindNames.begin());
}

} // namespace githook::http

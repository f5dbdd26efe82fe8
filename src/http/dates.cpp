#include "http/dates.h"

#include <curl/curl.h>

#include <algorithm>
#include <cmath>

namespace githook::http
{

std::optional<Millis> parseDate(const QByteArray& value)
{
    const time_t seconds = curl_getdate(value.constData(), nullptr);
    return seconds < 0 ? std::nullopt : std::optional(seconds * oneSecond);
}

std::optional<Millis> parseRetryAfter(const QByteArray& value, Millis now)
{
    bool isNumber = false;
    const double seconds = value.trimmed().toDouble(&isNumber);
    if (isNumber && seconds >= 0)
        return Millis(std::ceil(std::min(seconds, 1e9) * oneSecond));
    return parseDate(value).transform(
        [now](Millis date) { return std::max<Millis>(0, date - now); });
}

} // namespace githook::http

#include "config/settings.h"

#include "base/error.h"
#include "base/text.h"
#include "base/typography.h"
#include "config/endpoint_parser.h"
#include "formats/format.h"

#include <algorithm>

namespace githook
{

QStringList Settings::getChatEndpointNames() const
{
    QStringList names;
    for (const Endpoint& each : endpoints) {
        if (formatNamed(each.value("format")).isChat)
            names << each.name;
    }
    return names;
}

const Endpoint* Settings::find(const QString& name) const
{
    const auto found = std::ranges::find(endpoints, name, &Endpoint::name);
    return found == endpoints.end() ? nullptr : &*found;
}

const Endpoint& Settings::endpoint(const QString& name) const
{
    if (const Endpoint* found = find(name))
        return *found;
    QStringList names;
    for (const Endpoint& known : endpoints)
        names << known.name;
    throw Error(unknownName("endpoint", name, names) +
                (names.isEmpty() ? "; add one with `githook endpoint add NAME URL`" : ""));
}

Settings parseSettings(const QList<git::ConfigEntry>& entries)
{
    Settings settings;
    QStringList names;
    QStringList patterns;
    QMap<QString, QList<git::ConfigEntry>> sections;
    for (const auto& [name, value] : entries) {
        if (name.startsWith("endpoint.")) {
            const QString endpoint = name.section('.', 1, -2);
            if (!names.contains(endpoint))
                names << endpoint;
            sections[endpoint] << git::ConfigEntry{name.section('.', -1), value};
            continue;
        }
        rejectLiteralQuotes(name, value);
        rejectInvisibleCharacters(name, value);
        if (name == "release.pattern") {
            patterns << value;
        } else if (name == "history.keep") {
            settings.historyKeep = durationFor(name, value);
        } else if (name != "include.path") {
            throw Error(unknownName("key", name,
                                    {"release.pattern", "history.keep", "include.path",
                                     "endpoint." + name.section('.', 1)}));
        }
    }
    if (!patterns.isEmpty())
        settings.releasePatterns = patterns;
    for (const QString& name : names)
        settings.endpoints << parseEndpoint(name, sections[name]);
    return settings;
}

} // namespace githook

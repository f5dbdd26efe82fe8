#pragma once

#include "git/config_file.h"
#include "model/endpoint.h"

namespace githook
{

/// The configuration file, checked and with its defaults filled in.
struct Settings {
    QList<Endpoint> endpoints;
    QStringList releasePatterns{"v[0-9]*"};
    Millis historyKeep = 30 * oneDay;

    QStringList getChatEndpointNames() const;

    /// Null when there is none of that name.
    const Endpoint* find(const QString& name) const;

    /// Throws, suggesting a name, when there is none.
    const Endpoint& endpoint(const QString& name) const;
};

/// Throws for the first bad key or value, naming it and the nearest valid one.
Settings parseSettings(const QList<git::ConfigEntry>& entries);

} // namespace githook

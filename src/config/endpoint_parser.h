#pragma once

#include "git/config_file.h"
#include "model/endpoint.h"
#include "model/endpoint_keys.h"

namespace githook
{

/// The key of that name, in any letter case. Throws for an unknown one.
const EndpointKey& endpointKey(const QString& name);

/// The values that a key can take; none when it is free text.
QStringList choicesFor(const QString& key);

/// `entries` are named by their key alone. Errors never quote a value that could be secret.
Endpoint parseEndpoint(const QString& name, const QList<git::ConfigEntry>& entries);

Millis durationFor(const QString& key, const QString& value);

/// "Name: value" as its two parts.
std::pair<QString, QString> splitHeader(const QString& header);

} // namespace githook

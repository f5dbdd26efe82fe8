#pragma once

#include <QString>

class QJsonObject;

namespace githook
{

constexpr const char* specVersion = "2026-01";

namespace event_type
{
constexpr const char* push = "git.push";
constexpr const char* tag = "git.tag.created";
constexpr const char* merge = "git.merge";
constexpr const char* release = "git.release.published";
constexpr const char* ping = "githook.ping";
} // namespace event_type

/// The object id that stands for "none".
constexpr const char* noObject = "0000000000000000000000000000000000000000";

constexpr const char* tagRefPrefix = "refs/tags/";

bool isTagRef(const QString& ref);

/// Whether the user asked for the event, as opposed to git reporting it.
bool isDeliberate(const QJsonObject& envelope);

/// Identifies the event's remote by host and path, since two clones may give it different names and
/// reach it by different protocols. Empty when the event has no remote.
QString getRemoteKey(const QJsonObject& envelope);

/// "main" for "refs/heads/main", "v1" for "refs/tags/v1"; any other ref as it is.
QString shortRef(const QString& ref);

/// The commit that an event is about; empty when there is none.
QString commitOf(const QJsonObject& envelope);

/// One line for a list, such as "main: Fix the cart". It holds users' text.
QString summaryOf(const QJsonObject& envelope);

} // namespace githook

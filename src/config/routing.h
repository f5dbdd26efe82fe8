#pragma once

#include "config/settings.h"
#include "model/decision.h"
#include "model/profile.h"

#include <functional>

class QJsonObject;

namespace githook
{

/// Whether any file that the event changed passes the test; nothing when its files are unknown.
using ChangedFiles =
    std::function<std::optional<bool>(const std::function<bool(const QByteArray&)>&)>;

/// What routing needs from the repository besides the envelope.
struct RepositoryFacts {
    ChangedFiles files;
    bool isTagNamedLikeBranch = false; ///< Then only its full name matches `ref`.
};

Decision route(const Endpoint& endpoint, const Profile& repository, const QJsonObject& envelope,
               const RepositoryFacts& facts);

/// Whether some event of the repository can be this endpoint's.
bool covers(const Endpoint& endpoint, const Profile& repository);

/// The same, by a glob. An id is for a repository that the user has enabled, not for its clones.
bool coversByGlob(const Endpoint& endpoint, Profile repository);

} // namespace githook

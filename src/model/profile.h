#pragma once

#include <QStringList>

class QJsonObject;

namespace githook
{

/// A remote of a repository. No URL here has credentials.
struct RemoteProfile {
    QString name;
    QString url;
    QStringList pushUrls;
    QString defaultBranch;

    bool operator==(const RemoteProfile&) const = default;
};

/// What envelopes, routing and lists need to know of a repository. It is stored, so that a push
/// can be told even when the repository has gone.
struct Profile {
    QString id;
    QString formerId; ///< The id that it had before its first remote.
    QString name;
    QString path; ///< The main working directory.
    QString userName;
    QString userEmail;
    QList<RemoteProfile> remotes;
    QString defaultRemote;

    /// The remote of that name, or else one with that URL; null when there is none.
    const RemoteProfile* findRemote(const QString& remoteName, const QString& url = {}) const;

    /// RemoteAddress::identity() of a URL that may be relative to this repository.
    QString getUrlIdentity(const QString& url) const;

    QJsonObject toJson() const;
    static Profile fromJson(const QJsonObject& json);

    bool operator==(const Profile&) const = default;
};

} // namespace githook

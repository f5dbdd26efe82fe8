#include "base/url_secrets.h"

#include "base/error.h"
#include "base/redactor.h"

#include <QCryptographicHash>
#include <QRegularExpression>

#include <algorithm>

namespace githook
{
namespace
{

constexpr qsizetype minTokenLength = 12;

/// A longer path segment counts as a token even if it consists of words.
constexpr qsizetype maxNameLength = 31;

bool isTokenLike(const QString& segment)
{
    // Words and short numbers, joined by punctuation or in camel case.
    static const QRegularExpression name(
        R"(\A[-_.]*((?>\p{L}\p{Ll}{0,14}\d{0,2}|\d{1,4}))(?:[-_.]+(?1)|\p{Lu}\p{Ll}{2,14})*\z)");
    return segment.size() > maxNameLength ||
           (segment.size() >= minTokenLength && !segment.contains(name));
}

} // namespace

bool mayContainSecret(const QUrl& url)
{
    return !url.userInfo().isEmpty() || url.hasQuery() || url.hasFragment() ||
           url.path().contains('@') || std::ranges::any_of(url.path().split('/'), isTokenLike);
}

QString formatWithoutSecrets(const QUrl& url)
{
    QStringList segments = url.path(QUrl::PrettyDecoded).split('/');
    for (QString& segment : segments) {
        if (isTokenLike(segment))
            segment =
                masked + QCryptographicHash::hash(segment.toUtf8(), QCryptographicHash::Sha256)
                             .toHex()
                             .left(8);
    }
    return url.toString(QUrl::RemoveUserInfo | QUrl::RemovePath | QUrl::RemoveQuery |
                        QUrl::RemoveFragment) +
           segments.join('/');
}

void rejectUnescapedPassword(const QString& subject, const QUrl& url)
{
    // An @ is valid in a path or a query. There it counts only after a host that could be a user
    // name, but not as in "http://registry/@scope"; or directly after a port that could start a
    // password.
    static const QRegularExpression passwordEnd(R"(\A[/?][^/=]*@)");
    const bool isHostAmbiguous = url.userInfo().isEmpty() && !url.host().contains('.') &&
                                 !url.host().contains(':') && url.host() != "localhost";
    const bool hasPort = url.port() >= 0;
    const QString rest = url.toString(QUrl::RemoveScheme | QUrl::RemoveAuthority);
    if (url.fragment().contains('@') || (hasPort && rest.contains(passwordEnd)) ||
        (isHostAmbiguous && rest.contains('@') && (hasPort || !rest.contains("/@"))))
        throw Error(subject + " has an @ after its host, so a password may contain #, ? or /; "
                              "write these as %23, %3F and %2F, and any other @ as %40",
                    Error::Kind::Usage);
}

} // namespace githook

#pragma once

#include <QUrl>

/// Finds the parts of a URL that can be secret.
namespace githook
{

/// True if `url` has credentials, a query, a fragment, or a path segment that looks like a token.
bool mayContainSecret(const QUrl& url);

/// `url` without its credentials, query and fragment, and with "***" and a short hash in place of
/// each token in its path. URLs with different tokens stay different.
QString formatWithoutSecrets(const QUrl& url);

/// Throws if `url` seems to have a password with an unescaped #, ? or /. In
/// "https://ci:12#34@host/" a parser sees the host "ci", the port 12 and no password. The error
/// starts with `subject`.
void rejectUnescapedPassword(const QString& subject, const QUrl& url);

} // namespace githook

#pragma once

#include <QByteArrayList>

class QUrl;

namespace githook
{

constexpr const char* masked = "***";

/// Masks known secrets in text from a server, which may echo its request.
class Redactor
{
public:
    /// Also covers the percent-encoded and JSON-escaped forms. Ignores a `secret` under 4 bytes,
    /// whose masking would garble every response.
    void addSecret(const QByteArray& secret);

    /// Adds the path and the query of `url`, whole and in parts.
    void addUrl(const QUrl& url);

    QByteArray redact(QByteArray text) const;

    /// The same for `text` that was cut, and may end with the start of a secret.
    QByteArray redactTruncated(const QByteArray& text) const;

private:
    QByteArrayList m_secrets; ///< The longest first, since one may contain another.
};

} // namespace githook

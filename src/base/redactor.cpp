#include "base/redactor.h"

#include <QUrl>
#include <QUrlQuery>

#include <algorithm>

namespace githook
{
namespace
{

constexpr qsizetype minSecretBytes = 4;

// A shorter path segment is a word such as "hooks".
constexpr qsizetype minSecretSegmentLength = 12;

} // namespace

void Redactor::addSecret(const QByteArray& secret)
{
    for (const QByteArray& form :
         {secret, secret.toPercentEncoding(), QByteArray(secret).replace('/', "\\/")}) {
        if (secret.size() >= minSecretBytes && !m_secrets.contains(form))
            m_secrets << form;
    }
    std::ranges::sort(m_secrets, std::greater(), &QByteArray::size);
}

void Redactor::addUrl(const QUrl& url)
{
    addSecret(url.path(QUrl::FullyEncoded).toUtf8());
    addSecret(url.query(QUrl::FullyEncoded).toUtf8());
    for (const QString& segment : url.path().split('/')) {
        if (segment.size() >= minSecretSegmentLength)
            addSecret(segment.toUtf8());
    }
    for (const auto& [name, value] : QUrlQuery(url).queryItems(QUrl::FullyDecoded)) {
        if (value != "true" && value != "false")
            addSecret(value.toUtf8());
    }
}

QByteArray Redactor::redact(QByteArray text) const
{
    for (const QByteArray& secret : m_secrets)
        text.replace(secret, masked);
    return text;
}

QByteArray Redactor::redactTruncated(const QByteArray& text) const
{
    const QByteArray redacted = redact(text);
    return redacted.chopped(std::min(redacted.size(), m_secrets.value(0).size()));
}

} // namespace githook

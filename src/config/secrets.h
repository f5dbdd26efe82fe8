#pragma once

#include "base/redactor.h"
#include "model/endpoint.h"

class QUrl;

/// Secrets in the state directory. The configuration names one as "stored:ENDPOINT/SLOT", which is
/// the file secrets/ENDPOINT/SLOT. During a rotation, the new secret is beside it in SLOT.next.
namespace githook
{

/// The slot of an endpoint that names no secret. It is filled when first needed.
constexpr const char* generatedSlot = "generated";

QString storedReference(const QString& endpoint, const QString& slot);

/// Whether the text stands for a value that is kept elsewhere.
bool isIndirect(const QString& text);

/// What readReference() takes for it: a stored secret becomes its file.
QString toReference(const QString& text);

/// Writes the value to a new slot, and returns the text that stands for it.
QString storeSecret(const QString& endpoint, const QString& key, const QByteArray& value);

/// Deletes the endpoint's stored secrets, but for those that `kept` stand for.
void forgetSecrets(const QString& endpoint, const QStringList& kept = {});

/// A new secret of the kind that the endpoint's schemes need.
QByteArray newSecretFor(const Endpoint& endpoint);

/// The endpoint's signing secrets, unread and oldest first, with any rotation's new one.
QStringList signingSecrets(const Endpoint& endpoint);

bool isRotating(const Endpoint& endpoint);

/// Both return the new secret.
QByteArray startRotation(const Endpoint& endpoint);
QByteArray finishRotation(const Endpoint& endpoint);

/// Whether the endpoint's URL, once read, must not be shown.
bool isSecretUrl(const Endpoint& endpoint, const QUrl& url);

/// "https://host/***"
QString maskedUrl(const QUrl& url);

/// `value` without the credentials or query of a pasted clone URL, if `key` is a filter that takes
/// one. Filters do not compare those parts.
QString removeFilterCredentials(const QString& key, QString value);

/// A key's value, or the part of it that can be secret, as the configuration has it.
struct Confidential {
    QString key;
    QString text;
};

/// All that `endpoint add` would keep out of the configuration, whether literal or indirect.
QList<Confidential> confidentialIn(const Endpoint& endpoint);

/// The endpoint's keys as they may be shown.
QMap<QString, QStringList> maskedKeys(const Endpoint& endpoint);

} // namespace githook

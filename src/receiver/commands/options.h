#pragma once

#include "receiver/admission.h"
#include "receiver/http/server.h"
#include "receiver/store/store.h"
#include "terminal/command.h"

/// The options that several commands share, each beside what reads it. A bad value is a usage
/// error.
namespace githook::receiver
{

using terminal::Arguments;
using terminal::Option;

[[noreturn]] void failUsage(const QString& message);

Millis durationOf(const Arguments& arguments, const QString& option, Millis fallback,
                  Millis maxDuration = 7 * oneDay);

/// The value behind a secret's or a token's reference; never empty.
QByteArray secretOf(const QString& option, const QString& reference);

/// "SOURCE=REF" as its two parts; the first is empty for a bare reference or secret.
std::pair<QString, QString> splitSource(const QString& text);

QList<Option> trustOptions();
Trust trustOf(const Arguments& arguments);

Option storeOption();
StoreAddress storeOf(const Arguments& arguments);

QList<Option> listenOptions(bool required);
Listening listeningOf(const Arguments& arguments);

/// Throws unless the traffic is encrypted, stays on this machine, or --allow-http is given.
void checkPrivacy(const Arguments& arguments, const QString& host, bool isEncrypted,
                  const QString& cure);

} // namespace githook::receiver

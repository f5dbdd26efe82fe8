#pragma once

#include "base/clock.h"

namespace githook
{

/// Whether the text is "file:PATH", "env:NAME" or "command:CMD" rather than a value itself.
bool isReference(const QString& text);

enum class SourceCheck {
    KnownPrefix, ///< For a header's value, which is often "ID:KEY".
    AnyPrefix,   ///< For a signing secret, whose misreading only the receiver would notice.
};

/// Throws if `text` is not a reference but looks like one, such as "auth-source:x" or "$TOKEN". The
/// error starts with `subject`, and does not quote `text`.
void rejectUnknownSource(const QString& subject, const QString& text, SourceCheck check);

/// The value that a reference names, without surrounding whitespace; any other text as it is.
/// Blocks while a command runs. Throws, without quoting the value, when there is none.
QByteArray readReference(const QString& text, Millis commandTimeout = oneMinute);

} // namespace githook

#pragma once

#include <QString>

/// Checks for what a word processor, a chat program or shell quoting adds to a value. Their errors
/// start with `subject`, and never quote `value`.
namespace githook
{

/// Throws if `value` is in curly or single quotes, which would become part of it.
void rejectLiteralQuotes(const QString& subject, const QString& value);

/// Throws if `value` has a zero-width character or a text direction mark.
void rejectInvisibleCharacters(const QString& subject, const QString& value);

} // namespace githook

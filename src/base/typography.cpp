#include "base/typography.h"

#include "base/error.h"

#include <QRegularExpression>

namespace githook
{

void rejectLiteralQuotes(const QString& subject, const QString& value)
{
    // Also after a glob's "!", a source such as "file:", or a header's name.
    static const QRegularExpression quoted(
        R"(\A(?:!|(?!command:)[\w-]+:\s*)?(?:[“”„‘’‚«»].*|'.*'|[^“„«]*[”»])\z)");
    if (value.contains(quoted))
        throw Error(subject + " has curly or single quotes around it, which would be part of the "
                              "value; remove them");
}

void rejectInvisibleCharacters(const QString& subject, const QString& value)
{
    // Not U+200C and U+200D, which are part of ordinary words and emoji.
    static const QRegularExpression invisible(
        R"([\x{ad}\x{200b}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2060}\x{feff}])");
    if (const auto match = invisible.match(value); match.hasMatch())
        throw Error(subject + QString::asprintf(" has the invisible character U+%04X; remove it",
                                                match.captured().at(0).unicode()));
}

} // namespace githook

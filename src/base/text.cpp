#include "base/text.h"

#include <QTextBoundaryFinder>

#include <algorithm>
#include <numeric>
#include <vector>

namespace githook
{
namespace
{

bool steersTerminal(QChar character)
{
    const char16_t code = character.unicode();
    return character.category() == QChar::Other_Control || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

/// Two swapped letters, the commonest slip, count as one edit.
qsizetype editDistance(const QString& from, const QString& to)
{
    QList<qsizetype> row(to.size() + 1);
    std::ranges::iota(row, 0);
    QList<qsizetype> above;
    for (qsizetype i = 0; i < from.size(); ++i) {
        const QList<qsizetype> twoAbove = std::exchange(above, row);
        ++row[0];
        for (qsizetype j = 0; j < to.size(); ++j) {
            const qsizetype replace = above[j] + (from[i] == to[j] ? 0 : 1);
            row[j + 1] = std::min({replace, above[j + 1] + 1, row[j] + 1});
            if (i > 0 && j > 0 && from[i] == to[j - 1] && from[i - 1] == to[j])
                row[j + 1] = std::min(row[j + 1], twoAbove[j - 1] + 1);
        }
    }
    return row.last();
}

} // namespace

QString printable(const QString& text, bool keepLines)
{
    QString shown;
    shown.reserve(text.size());
    for (const QChar character : text) {
        const uint code = character.unicode();
        if (!steersTerminal(character) || (keepLines && (code == '\n' || code == '\t')))
            shown += character;
        else
            shown += QString::asprintf(code < 0x100 ? "\\x%02x" : "\\u%04x", code);
    }
    return shown;
}

QString cutToBytes(const QString& text, qsizetype maxBytes)
{
    const QByteArray bytes = QStringView(text).left(maxBytes + 2).toUtf8();
    if (bytes.size() <= maxBytes)
        return text;
    qsizetype end = maxBytes;
    while (end > 0 && (uchar(bytes[end]) & 0xC0U) == 0x80U)
        --end;
    const qsizetype fits = QString::fromUtf8(bytes.first(end)).size();
    QTextBoundaryFinder characters(QTextBoundaryFinder::Grapheme, text.left(fits + 2));
    characters.setPosition(fits);
    return text.left(characters.isAtBoundary() ? fits : characters.toPreviousBoundary());
}

QString firstLine(const QString& text)
{
    return text.left(text.indexOf('\n')).trimmed();
}

QString counted(qint64 count, const QString& singular, const QString& plural)
{
    return QString::number(count) + ' ' +
           (count == 1 ? singular : (plural.isEmpty() ? singular + 's' : plural));
}

QString nearest(const QString& word, const QStringList& candidates)
{
    const QString typed = word.left(100).toLower();
    const auto best = std::ranges::min_element(candidates, {}, [&](const QString& candidate) {
        return editDistance(typed, candidate.toLower());
    });
    return best == candidates.end() ? QString() : *best;
}

QString unknownName(const QString& what, const QString& word, const QStringList& candidates)
{
    // A misplaced URL may have a secret.
    const QString shownWord = word.contains("://") ? word.section("://", 0, 0) + "://***" : word;
    const QString message = "unknown " + what + " '" + shownWord + '\'';
    return candidates.isEmpty() ? message
                                : message + "; did you mean '" + nearest(word, candidates) + "'?";
}

QString shortId(const QString& id)
{
    return id.right(8);
}

QString shellQuoted(QString word)
{
    return '\'' + word.replace('\'', "'\\''") + '\'';
}

} // namespace githook

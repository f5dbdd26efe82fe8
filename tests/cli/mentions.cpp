#include "cli/mentions.h"

#include "base/files.h"
#include "support/paths.h"

#include <QDirIterator>
#include <QRegularExpression>

namespace githook::test
{

QStringList matches(const QString& text, const QString& pattern)
{
    QStringList found;
    const QRegularExpression expression(pattern, QRegularExpression::MultilineOption);
    for (const QRegularExpressionMatch& match : expression.globalMatch(text))
        found << match.captured(1);
    return found;
}

QString textOf(const QString& file)
{
    return readBytes(sourcePath(file));
}

QStringList filesIn(const QString& folder, const QStringList& patterns)
{
    QStringList files;
    QDirIterator found(sourcePath(folder), patterns, QDir::Files, QDirIterator::Subdirectories);
    while (found.hasNext())
        files << QDir(sourcePath(".")).relativeFilePath(found.next());
    return files;
}

QStringList markdownFiles()
{
    return filesIn("docs", {"*.md"}) + QDir(sourcePath(".")).entryList({"*.md"});
}

QStringList commandsIn(QString code)
{
    code.remove("\\\n").replace(QRegularExpression(R"('[^'\n]*'|"[^"\n]*")"), "VALUE");
    return matches(code, R"((?:^|[$();&|]|=\S* ) *githook ((?:[a-z]|--).*?)(?= \||[#;&)]|$))");
}

QStringList commandsInFile(const QString& file)
{
    QString text = textOf(file);
    if (file.endsWith(".1"))
        return commandsIn(matches(text.replace("\\-", "-"), R"(^\.B (.*))").join('\n'));
    if (!file.endsWith(".md"))
        return commandsIn(matches(text, R"(`(githook [^`'"\n]*))").join('\n'));
    const QString fence = R"(^ *```\w*\n([\s\S]*?)^ *```)";
    const QStringList blocks = matches(text, fence);
    text.remove(QRegularExpression(fence, QRegularExpression::MultilineOption));
    return commandsIn((blocks + matches(text.replace('\n', ' '), "`([^`]+)`")).join('\n'));
}

QStringList optionsIn(const QString& text)
{
    return matches(text, R"((?:^|[\s[|])(--[a-z][a-z-]*))");
}

} // namespace githook::test

#include "formats/chat.h"

#include "base/json.h"
#include "base/text.h"
#include "model/event.h"

#include <algorithm>

namespace githook
{
namespace
{

constexpr qsizetype mostLines = 5;
constexpr qsizetype nameBytes = 100;
constexpr qsizetype subjectBytes = 240;
constexpr qsizetype lineBytes = 512;

struct Story {
    QString deed; ///< Follows the actor's name.
    QStringList lines;
};

QString shortened(const QString& text, qsizetype maxBytes)
{
    const QString start = cutToBytes(text, maxBytes);
    return start.size() == text.size() ? text : start + "…";
}

QString label(const QJsonValue& text)
{
    return shortened(text.toString(), nameBytes);
}

QString commitLine(const QJsonValue& commit)
{
    return commit["id"].toString().left(7) + ' ' +
           shortened(firstLine(commit["message"].toString()), subjectBytes);
}

/// The newest commits, oldest first.
QStringList commitLines(const QJsonValue& data)
{
    const QJsonArray commits = data["commits"].toArray();
    QStringList lines;
    for (qsizetype i = std::max<qsizetype>(0, commits.size() - mostLines); i < commits.size(); ++i)
        lines << commitLine(commits[i]);
    if (const qint64 earlier = data["total_commits"].toInteger() - lines.size(); earlier > 0)
        lines.prepend("… " + counted(earlier, "earlier commit"));
    if (lines.isEmpty() && data["head_commit"].isObject())
        lines << "Now at " + commitLine(data["head_commit"]);
    return lines;
}

QStringList firstFew(QStringList lines)
{
    if (lines.size() > mostLines) {
        lines.resize(mostLines);
        lines << "…";
    }
    return lines;
}

QStringList noteLines(const QJsonValue& notes)
{
    QStringList lines;
    for (const QString& line : notes.toString().split('\n')) {
        if (const QString text = line.trimmed(); !text.isEmpty())
            lines << shortened(text, subjectBytes);
    }
    return firstFew(lines);
}

Story pushStory(const QJsonValue& data)
{
    const QString ref = data["ref"].toString();
    const QString target = label(shortRef(ref));
    const QString typed = (ref.startsWith("refs/tags/")    ? "tag "
                           : ref.startsWith("refs/heads/") ? "branch "
                                                           : "") +
                          target;
    if (data["deleted"].toBool())
        return {"deleted " + typed};
    const qint64 total = data["total_commits"].toInteger();
    const QString verb = data["forced"].toBool() ? "force-pushed " : "pushed ";
    const QString where = data["created"].toBool() ? "new " + typed : typed;
    return {verb + (total > 0 ? counted(total, "commit") + " to " : "") + where, commitLines(data)};
}

Story releaseStory(const QJsonValue& data)
{
    QStringList assets;
    for (const QJsonValue asset : data["assets"].toArray())
        assets << asset["url"].toString();
    return {(data["prerelease"].toBool() ? "published pre-release " : "released ") +
                label(data["tag_name"]),
            noteLines(data["notes"]) + toStrings(data["url"]) + firstFew(assets)};
}

Story storyOf(const QJsonValue& type, const QJsonValue& data)
{
    if (type == event_type::push)
        return pushStory(data);
    if (type == event_type::release)
        return releaseStory(data);
    // These two have not left the developer's machine, and must not read as if they had.
    if (type == event_type::tag)
        return {(data["previous"].isString() ? "moved tag " : "made tag ") +
                    label(data["tag_name"]) + " locally",
                noteLines(data["message"])};
    if (type == event_type::merge) {
        const QString sources = toStrings(data["source_branches"]).join(", ");
        return {"merged " + (sources.isEmpty() ? "" : label(sources) + ' ') + "into " +
                    label(data["target_branch"]) + " locally",
                commitLines(data)};
    }
    return {"sent a ping from githook"};
}

QStringList linesOf(const QJsonObject& envelope)
{
    const Story story = storyOf(envelope["event_type"], envelope["data"]);
    const QString actor = label(envelope["actor"]["name"]);
    const QString repository = label(envelope["source"]["repository"]);
    return QStringList{(repository.isEmpty() ? "" : repository + ": ") +
                       (actor.isEmpty() ? "Someone" : actor) + ' ' + story.deed} +
           story.lines;
}

} // namespace

QString chatText(const QJsonObject& envelope, qsizetype maxBytes, Escape escape)
{
    const QStringList lines = linesOf(envelope);
    // Escaping lengthens a line, and a cut made after it could split an escape: cut first, and
    // harder until the whole fits.
    QString text;
    for (qsizetype room = lineBytes; room > 0; room /= 2) {
        QStringList shown;
        for (const QString& line : lines) {
            const QString plain = printable(shortened(line, room).replace('\t', ' '));
            shown << (escape ? escape(plain) : plain);
        }
        text = shown.join('\n');
        if (text.toUtf8().size() <= maxBytes)
            break;
    }
    return text;
}

Format chatFormat(const QString& name, decltype(Format::render) render, Rate rate)
{
    return {.name = name,
            .kinds = oneKindPerType,
            .render = render,
            .defaultEvents = {event_type::push, event_type::release},
            .defaultRate = rate,
            .urlIsSecret = true,
            .isChat = true};
}

} // namespace githook

#include "receiver/event.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "model/event.h"

#include "os/hash.h"

#include <algorithm>

namespace githook::receiver
{
namespace
{

qint64 keyOf(const QStringList& parts)
{
    const QByteArray bytes = parts.join('\n').toUtf8();
    return os::fingerprint({bytes.data(), size_t(bytes.size())});
}

QString repositoryOf(const QJsonObject& envelope)
{
    const QJsonValue source = envelope[u"source"];
    return source[u"repository_id"].toString(source[u"repository"].toString());
}

/// Fit for a header, a key in any database and an environment variable.
bool isName(const QJsonValue& value)
{
    const QString text = value.toString();
    return !text.isEmpty() && text.size() <= 255 && std::ranges::all_of(text, [](QChar character) {
        return character >= u' ' && character <= u'~';
    });
}

/// `value` in a form that every database can store, and that has no space.
QString encodeKey(const QJsonValue& value)
{
    return value.toString().toUtf8().left(256).toPercentEncoding();
}

} // namespace

Event Event::parse(const QByteArray& body)
{
    return {body, parseObject(body)};
}

std::optional<qint64> Event::sequence() const
{
    const qint64 number = envelope[u"sequence"].toInteger(-1);
    return number >= 0 ? std::optional(number) : std::nullopt;
}

std::optional<Millis> Event::occurredAt() const
{
    return parseTime(envelope[u"occurred_at"].toString());
}

bool Event::isDeletion() const
{
    return type() == event_type::push && envelope[u"data"][u"deleted"].toBool();
}

bool Event::isTagPublication() const
{
    return type() == event_type::release ||
           (type() == event_type::push && isTagRef(envelope[u"data"][u"ref"].toString()));
}

qint64 Event::lane() const
{
    if (isTagPublication())
        return keyOf({repositoryOf(envelope), tagRefPrefix});
    const QString ref = envelope[u"data"][u"ref"].toString();
    return ref.isEmpty() ? keyOf({id()}) : keyOf({repositoryOf(envelope), ref});
}

std::optional<qint64> Event::pushTarget() const
{
    const QJsonValue data = envelope[u"data"];
    const QString ref = data[u"ref"].toString();
    if (type() != event_type::push || ref.isEmpty() || isTagRef(ref))
        return std::nullopt;
    return keyOf({repositoryOf(envelope), getRemoteKey(envelope), ref});
}

PushFacts Event::getPushFacts(Millis receivedAt, Millis clockOffset) const
{
    constexpr qsizetype maxCommitCount = 20;
    const QJsonValue data = envelope[u"data"];
    PushFacts facts{.eventId = id(),
                    .installation = encodeKey(installation()),
                    .sequence = sequence(),
                    .time = occurredAt().value_or(0) - clockOffset,
                    .before = encodeKey(data[u"before"]),
                    .after = isDeletion() ? QString() : encodeKey(data[u"after"]),
                    .isForced = data[u"forced"].toBool(),
                    .isDeliberate = isDeliberate(envelope)};
    const QJsonArray commits = data[u"commits"].toArray();
    for (qsizetype i = 0; i < std::min(commits.size(), maxCommitCount); ++i)
        facts.commits << encodeKey(commits[i][u"id"]);
    // Its occurred_at is that of the original push. Its sequence is when the user asked for it.
    if (facts.isDeliberate)
        facts.time = std::max(
            facts.time, std::min(facts.sequence.value_or(0) / 1000 - clockOffset, receivedAt));
    return facts;
}

QString Event::about() const
{
    static const QStringList known{event_type::push, event_type::tag, event_type::merge,
                                   event_type::release};
    const QString repository = envelope[u"source"][u"repository"].toString();
    return (known.contains(type()) ? repository + ' ' + summaryOf(envelope) : repository).trimmed();
}

QString Event::label() const
{
    return (shortId(id()) + "  " + type() + "  " + about()).trimmed();
}

void checkEnvelope(const Event& event)
{
    const auto require = [&event](const char* field, bool isValid, const char* expected) {
        if (isValid)
            return;
        if (!event.envelope.contains(QLatin1String(field)))
            throw Error(field + QString(" is missing; send githook's own format"));
        throw Error(field + QString(" must be ") + expected);
    };
    for (const char* field : {"spec_version", "event_id", "event_type"})
        require(field, isName(event.envelope[QLatin1String(field)]),
                "a text of 1 to 255 printable ASCII characters");
    require("occurred_at", event.occurredAt().has_value(), "an RFC 3339 time");
    for (const char* field : {"source", "data"})
        require(field, event.envelope[QLatin1String(field)].isObject(), "an object");
}

} // namespace githook::receiver

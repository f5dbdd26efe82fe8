#include "receiver/store/inbox.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "receiver/commands/commands.h"
#include "receiver/commands/options.h"

#include "terminal/table.h"
#include "terminal/times.h"

#include <QFile>
#include <QJsonDocument>

namespace githook::receiver
{
namespace
{

using namespace terminal;

constexpr qint64 endless = std::numeric_limits<qint64>::max();
constexpr qint64 pageSize = 100;
constexpr qint64 tableRows = 50;

Store existingStore(const Arguments& arguments)
{
    const StoreAddress address = storeOf(arguments);
    if (!address.isServer() && !QFile::exists(address.path))
        throw Error("there is no inbox at " + address.path +
                    "; give the --store that `githook receive` has");
    return Store(address);
}

std::optional<QueueId> findSelectedQueue(Database& database, const Arguments& arguments)
{
    return arguments.has("queue") ? std::optional(findQueue(database, arguments.value("queue")))
                                  : std::nullopt;
}

Span stateSpan(EventState state)
{
    const char* name = getStateName(state);
    if (state == EventState::Processed)
        return {name, Style::Good};
    if (state == EventState::DeadLetter)
        return {name, Style::Bad};
    return {name, state == EventState::Retryable || state == EventState::Superseded ? Style::Warning
                                                                                    : Style::Plain};
}

QString formatSummary(const Entry& entry)
{
    return entry.isPruned() ? "(deleted by --keep)" : entry.event.about();
}

QJsonObject objectFor(const Entry& entry)
{
    const auto time = [](std::optional<Millis> value) {
        return value ? QJsonValue(formatTime(*value)) : QJsonValue();
    };
    return {{"event_id", entry.event.id()},           {"event_type", entry.event.type()},
            {"queue", textOrNull(entry.queueName)},   {"state", getStateName(entry.state)},
            {"summary", formatSummary(entry)},        {"attempts", entry.attempts},
            {"duplicates", entry.duplicates},         {"only_polled", entry.onlyPolled},
            {"received_at", time(entry.receivedAt)},  {"finished_at", time(entry.finishedAt)},
            {"next_attempt_at", time(entry.retryAt)}, {"note", textOrNull(entry.note)}};
}

int list(const Arguments& arguments)
{
    EntryFilter filter;
    if (arguments.has("state"))
        filter.state = parseState(arguments.value("state"));
    const bool asJson = arguments.has("json");
    qint64 room = arguments.number("limit", asJson ? endless : tableRows, 1, endless);
    Store store = existingStore(arguments);
    filter.queue =
        store.with([&](Database& database) { return findSelectedQueue(database, arguments); });
    Table table({"ID", "RECEIVED", "QUEUE", "EVENT", "STATE", "RUNS", "ABOUT"});
    qint64 before = endless;
    const auto nextPage = [&](qint64 size) {
        return store.with(
            [&](Database& database) { return listEvents(database, filter, before, size); });
    };
    for (QList<Entry> page; room > 0 && !(page = nextPage(std::min(room, pageSize))).isEmpty();) {
        for (const Entry& entry : page) {
            if (asJson)
                printJson(objectFor(entry));
            else
                table.add({shortId(entry.event.id()), relativeTime(formatTime(entry.receivedAt)),
                           entry.queueName, entry.event.type(), stateSpan(entry.state),
                           QString::number(entry.attempts), formatSummary(entry)});
        }
        room -= page.size();
        before = page.last().row;
    }
    if (asJson)
        return exitSuccess;
    if (before == endless)
        print(filter.state ? "No event is " + arguments.value("state") + '.'
                           : "The inbox is empty.");
    else
        table.print();
    if (room == 0 && !nextPage(1).isEmpty())
        printNote("There are older ones; --limit shows more.");
    return exitSuccess;
}

void printEntryAsJson(const Entry& entry)
{
    QJsonObject object = objectFor(entry);
    object["envelope"] = entry.isPruned() ? QJsonValue() : entry.event.envelope;
    object["output"] = QString::fromUtf8(entry.output);
    printJson(object);
}

void printEntry(const Entry& entry)
{
    const auto when = [](Millis time) {
        return formatSeconds(time) + " (" + relativeTime(formatTime(time)) + ')';
    };
    Table facts;
    facts.add({"Event", {entry.event.id(), Style::Strong}});
    facts.add({"About", entry.event.type() + ' ' + formatSummary(entry)});
    if (!entry.queueName.isEmpty())
        facts.add({"Queue", entry.queueName});
    facts.add({"State", stateSpan(entry.state)});
    if (!entry.note.isEmpty())
        facts.add({"Note", entry.note});
    facts.add({"Received", when(entry.receivedAt) + (entry.onlyPolled ? ", only by polling" : "")});
    if (entry.duplicates > 0)
        facts.add({"Ignored", counted(entry.duplicates, "duplicate")});
    facts.add({"Runs", QString::number(entry.attempts)});
    if (entry.finishedAt)
        facts.add({"Finished", when(*entry.finishedAt)});
    if (entry.retryAt)
        facts.add({"Next run", when(*entry.retryAt)});
    facts.print();
    if (!entry.output.isEmpty()) {
        printHeading("The end of the last run's output");
        printLines(QString::fromUtf8(entry.output), 2);
    }
    if (!entry.isPruned()) {
        printHeading("Envelope");
        printLines(QJsonDocument(entry.event.envelope).toJson(), 2);
    }
}

int show(const Arguments& arguments)
{
    const QList<Entry> entries = existingStore(arguments).with([&](Database& database) {
        return findEvent(database, findSelectedQueue(database, arguments), arguments.operands[0]);
    });
    for (const Entry& entry : entries) {
        if (arguments.has("json")) {
            printEntryAsJson(entry);
            continue;
        }
        if (entry.row != entries.first().row)
            print();
        printEntry(entry);
    }
    return exitSuccess;
}

/// Throws if the event is in several queues, since each has a command of its own.
Entry findOnlyEntry(Database& database, std::optional<QueueId> queue, const QString& idPart)
{
    const QList<Entry> entries = findEvent(database, queue, idPart);
    QStringList queueNames;
    for (const Entry& entry : entries)
        queueNames << entry.queueName;
    if (entries.size() > 1)
        throw Error(idPart + " is in the queues " + queueNames.join(", ") +
                    "; name one with --queue");
    return entries.first();
}

void retryOne(Database& database, const Entry& entry, bool force)
{
    const QString id = shortId(entry.event.id());
    if (entry.isPruned())
        throw Error(id + " cannot run again, because --keep has deleted its body; send it with "
                         "`githook redeliver --as-new`");
    if (entry.state == EventState::Processing)
        throw Error(id + " is running now; wait until it has finished");
    if (entry.state == EventState::Processed && !force)
        throw Error(id + " was processed; --force runs it again");
    const std::optional<QString> newerId = findNewerPushId(database, entry);
    if (newerId && entry.state != EventState::Superseded && !force)
        throw Error(id + " is older than " + shortId(*newerId) +
                    ", which has started, and could roll it back; --force runs it anyway");
    const bool isForced =
        force || entry.state == EventState::Superseded || entry.state == EventState::Skipped;
    if (!retryEvent(database, entry, isForced))
        throw Error(id + " has just changed its state; look at it again");
    print(id + " will run again" +
          (newerId ? ", though the newer " + shortId(*newerId) + " has started." : "."));
}

int retry(const Arguments& arguments)
{
    if (arguments.operands.isEmpty() != arguments.has("failed"))
        failUsage("give the ids of events, or --failed");
    existingStore(arguments).with([&](Database& database) {
        const std::optional<QueueId> queue = findSelectedQueue(database, arguments);
        if (arguments.has("failed"))
            print(counted(retryDeadLetters(database, queue), "dead letter") +
                  " will run again, except for superseded pushes.");
        QList<Entry> entries;
        for (const QString& id : arguments.operands)
            entries << findOnlyEntry(database, queue, id);
        for (const Entry& entry : entries)
            retryOne(database, entry, arguments.has("force"));
    });
    return exitSuccess;
}

} // namespace

QList<Command> inboxCommands()
{
    const Option queueOption{"queue", "NAME", "Only this queue (all)"};
    return {
        {.name = "inbox list",
         .summary = "List the events that were received, newest first",
         .options =
             {storeOption(),
              queueOption,
              {.name = "state", .value = "STATE", .help = "Only these", .choices = getStateNames()},
              {"limit", "N", "At most this many (50; with --json, all)"},
              {"json", {}, "Print one JSON object a line"}},
         .examples = {"githook inbox list --state failed_permanent"},
         .takesSecrets = true,
         .run = list},
        {.name = "inbox show",
         .operands = "ID",
         .summary = "Show an event, its state and its command's output",
         .options = {storeOption(), queueOption, {"json", {}, "Print JSON"}},
         .examples = {"githook inbox show R0S1T2V3"},
         .takesSecrets = true,
         .run = show},
        {.name = "inbox retry",
         .operands = "[ID...]",
         .summary = "Run failed, superseded or skipped events again",
         .details = "A running receiver picks them up within a second.",
         .options = {storeOption(),
                     queueOption,
                     {"failed", {}, "Every dead letter"},
                     {"force",
                      {},
                      "Even one that was processed, or that failed and was superseded"}},
         .examples = {"githook inbox retry R0S1T2V3", "githook inbox retry --failed"},
         .takesSecrets = true,
         .run = retry},
    };
}

} // namespace githook::receiver

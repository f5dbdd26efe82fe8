#include "capture/ref_push.h"

#include "model/event.h"

#include <QSet>

#include <algorithm>

namespace githook::capture
{
namespace
{

using Line = Report::Line;
using spool::Record;

// Emacs adds git's output as soon as it is idle.
constexpr spool::Nanos reportOutputTimeout = 5 * spool::second;

QString text(const std::string& bytes)
{
    return QString::fromStdString(bytes);
}

QString keyOf(const QString& run, const RefPush& push)
{
    return run + ' ' + push.change.ref + ' ' + push.change.after + ' ' + push.urlIdentity;
}

/// A report's lines by the identity of the URL and the last part of the name.
class Printed
{
public:
    Printed(const Report& report, const Profile& profile) : m_report(report)
    {
        QHash<QString, QString> urlIdentities;
        for (const Line& line : report.lines) {
            if (!urlIdentities.contains(line.url))
                urlIdentities.insert(line.url, profile.getUrlIdentity(line.url));
            const QString& name = line.command ? line.command->ref : line.name;
            m_lines.insert({urlIdentities[line.url], name.section('/', -1)}, &line);
        }
        for (const Report::Command& command : report.commands)
            m_sent.insert(command.ref);
    }

    std::optional<bool> wordOn(const RefPush& push) const
    {
        const QString& ref = push.change.ref;
        std::optional<bool> word;
        bool isPrinted = false;
        for (const Line* line : m_lines.values({push.urlIdentity, ref.section('/', -1)})) {
            if (!line->names(ref) || line->result == Line::Result::Unknown)
                continue;
            isPrinted = true;
            // A branch and a tag of one name print alike; only the trace tells which went.
            if (line->command || !m_report.traced || line->result != Line::Result::Accepted)
                word = word == true || line->result == Line::Result::Accepted;
        }
        // Git never asked for it, as when a later hook refused. A remote helper asks untraced.
        return !isPrinted && m_report.traced && !m_sent.contains(ref) ? std::optional(false) : word;
    }

private:
    const Report& m_report;
    QMultiHash<std::pair<QString, QString>, const Line*> m_lines;
    QSet<QString> m_sent;
};

class Collector
{
public:
    Collector(const Evidence& evidence, const Profile& profile, const git::Repository* repository)
        : m_evidence(evidence), m_profile(profile), m_repository(repository)
    {
        for (const auto& record : evidence.records)
            ++m_urlsOfProcess[processOf(record.content)];
        for (const auto& record : evidence.records)
            addRecord(record);
        for (const auto& report : evidence.reports) {
            if (report.progress == Progress::Finished)
                addReport(report.content);
        }
    }

    QList<RefPush> pushes;

private:
    static QString processOf(const Record& record)
    {
        return QString("%1-%2").arg(record.pid).arg(record.pidStarted);
    }

    RefPush sharedBy(const Spooled<Record>& spooled) const
    {
        const Record& record = spooled.content;
        const QString url = text(record.url);
        const bool byName = record.remote != record.url;
        const RemoteProfile* known = m_profile.findRemote(text(record.remote), url);
        RefPush push{.process = processOf(record),
                     .change = {.time = record.started / spool::millisecond},
                     .remote = {known ? known->name : text(byName ? record.remote : ""), url},
                     .urlIdentity = m_profile.getUrlIdentity(url),
                     .byName = byName,
                     .progress = spooled.progress,
                     .isRecorded = true,
                     .started = record.started,
                     .exitTime = record.started / spool::millisecond};
        push.hasSiblings = m_urlsOfProcess[push.process] > 1;
        if (record.outcome) {
            push.outcome = std::make_shared<Record::Outcome>(*record.outcome);
            push.exitTime = push.outcome->exited / spool::millisecond;
            push.observed = push.outcome->observed;
            push.gitFailed = push.outcome->succeeded == false;
            if (push.outcome->succeeded == true)
                push.accepted = true;
        }
        return push;
    }

    void addRecord(const Spooled<Record>& spooled)
    {
        const Record& record = spooled.content;
        RefPush shared = sharedBy(spooled);
        const auto report = std::ranges::find(m_evidence.reports, text(record.report),
                                              [](const auto& each) { return each.content.id; });
        std::optional<Printed> printed;
        if (report != m_evidence.reports.end() && report->content.complete)
            printed.emplace(report->content, m_profile);
        const bool awaitsReport = report != m_evidence.reports.end() &&
                                  report->progress != Progress::Finished &&
                                  spool::now() - shared.observed < reportOutputTimeout;
        for (const spool::Update& update : record.updates) {
            RefPush push = shared;
            push.change = {text(update.ref), text(update.before), text(update.after),
                           shared.change.time};
            push.key = keyOf(text(record.report.empty() ? fileName(record) : record.report), push);
            if (push.outcome) {
                push.tracked = push.outcome->tracked.contains(update.ref);
                if (const auto held = push.outcome->held.find(update.ref);
                    held != push.outcome->held.end())
                    push.held = text(held->second);
            }
            if (printed && !push.accepted)
                push.accepted = printed->wordOn(push);
            if (push.accepted)
                push.progress = Progress::Finished;
            else if (awaitsReport && !push.tracked)
                push.progress = std::min(push.progress, Progress::Finishing);
            add(std::move(push));
        }
    }

    /// The remote that the command named, if the URL is one of its own; else any with that URL.
    Destination destinationOf(const Report& report, const QString& printedUrl) const
    {
        const QString urlIdentity = m_profile.getUrlIdentity(printedUrl);
        const RemoteProfile* chosen = m_profile.findRemote({}, printedUrl);
        Destination found{chosen ? chosen->name : QString(), printedUrl};
        for (const RemoteProfile& remote : m_profile.remotes) {
            for (const QString& url : remote.pushUrls) {
                if (m_profile.getUrlIdentity(url) != urlIdentity)
                    continue;
                if (report.words.contains(remote.name))
                    return {remote.name, url};
                if (remote.name == found.name)
                    found.url = url;
            }
        }
        return found;
    }

    RefPush fromReport(const Report& report, const Destination& remote) const
    {
        return {.process = report.id,
                .change = {.time = report.started / spool::millisecond},
                .remote = remote,
                .urlIdentity = m_profile.getUrlIdentity(remote.url),
                .byName = !remote.name.isEmpty(),
                .started = report.started,
                .exitTime = std::max(report.lastActive, report.started) / spool::millisecond,
                .observed = report.complete ? report.lastActive + spool::second : 0};
    }

    /// Pushes by hooks and of submodules are in the same trace. Without the repository, only the
    /// URL tells them apart.
    bool couldBeOurs(const Report::Command& command) const
    {
        return command.after == noObject || !m_repository ||
               git::readTag(*m_repository, command.after);
    }

    void addCommand(RefPush push, const Report::Command& command, std::optional<bool> accepted)
    {
        if (command.before == command.after || !couldBeOurs(command))
            return;
        push.change = {command.ref, command.before, command.after, push.change.time};
        push.key = keyOf(push.process, push);
        push.accepted = accepted;
        add(std::move(push));
    }

    const RemoteProfile* remoteNamedIn(const Report& report) const
    {
        const auto named = std::ranges::find_if(m_profile.remotes, [&](const RemoteProfile& each) {
            return report.words.contains(each.name);
        });
        return named != m_profile.remotes.end() ? &*named : nullptr;
    }

    /// For a URL that is no remote's. A hook that refuses our push prints last, and a deletion of
    /// its own has no object to give it away.
    bool isNested(const Report& report, const Line& line) const
    {
        return !line.isInLastBlock || !m_repository ||
               (line.command && line.command->after == noObject && remoteNamedIn(report));
    }

    void addReport(const Report& report)
    {
        QHash<QString, RefPush> byUrl;
        for (const Line& line : report.lines) {
            if (!byUrl.contains(line.url))
                byUrl.insert(line.url, fromReport(report, destinationOf(report, line.url)));
            RefPush push = byUrl[line.url];
            if (push.remote.name.isEmpty() && isNested(report, line))
                continue;
            if (line.command) {
                addCommand(push, *line.command, true);
            } else if (line.result == Line::Result::UpToDate) {
                push.change.ref =
                    line.name.startsWith("refs/") ? line.name : "refs/heads/" + line.name;
                push.key = keyOf(report.id, push);
                push.accepted = false;
                add(std::move(push));
            }
        }
        if (!printsOurs(report))
            addUnprinted(report);
    }

    bool printsOurs(const Report& report) const
    {
        // A submodule's push is not quiet with ours.
        return !report.lines.isEmpty() &&
               (!report.lines.last().command || couldBeOurs(*report.lines.last().command));
    }

    /// With --quiet, or a client that died, nothing says for certain where the commands went.
    void addUnprinted(const Report& report)
    {
        const RemoteProfile* named = remoteNamedIn(report);
        const RemoteProfile* remote = named ? named : m_profile.findRemote(m_profile.defaultRemote);
        if (!remote || m_recorded.contains(report.id))
            return;
        for (const Report::Command& command : report.commands) {
            if (command.accepted != false)
                addCommand(fromReport(report, {remote->name, remote->pushUrls.value(0)}), command,
                           {});
        }
    }

    void add(RefPush push)
    {
        if (m_keys.contains(push.key))
            return;
        m_keys.insert(push.key);
        if (push.process != push.key.section(' ', 0, 0))
            m_recorded.insert(push.key.section(' ', 0, 0));
        pushes << std::move(push);
    }

    const Evidence& m_evidence;
    const Profile& m_profile;
    const git::Repository* m_repository;
    QHash<QString, int> m_urlsOfProcess;
    QSet<QString> m_keys;
    QSet<QString> m_recorded; ///< The reports whose push the recorder saw too.
};

} // namespace

bool Evidence::isFinished() const
{
    const auto finished = [](const auto& each) { return each.progress == Progress::Finished; };
    return std::ranges::all_of(records, finished) && std::ranges::all_of(reports, finished);
}

void Evidence::discard() const
{
    for (const auto& record : records)
        record.discard();
    for (const auto& report : reports)
        report.discard();
}

QList<RefPush> collectPushes(const Evidence& evidence, const Profile& profile,
                             const git::Repository* repository)
{
    QList<RefPush> pushes = Collector(evidence, profile, repository).pushes;
    std::ranges::stable_sort(pushes, {}, &RefPush::started);
    return pushes;
}

} // namespace githook::capture

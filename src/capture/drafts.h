#pragma once

#include "capture/opened.h"
#include "capture/timeline.h"
#include "config/settings.h"
#include "queue/events.h"

namespace githook::capture
{

/// Makes the events of one clone's timeline, and routes them. It reads git, and writes nothing.
class Drafter
{
public:
    Drafter(Database& database, const Clone& clone, Opened& opened, const Settings& settings,
            const Timeline& timeline);

    /// None, one, or a push and then its release.
    QList<queue::NewEvent> buildEvents(qsizetype occurrence);

private:
    QList<queue::NewEvent> eventsOfEntry(const Entry& entry);
    QList<queue::NewEvent> eventsOfPush(qsizetype occurrence, const RefPush& push);
    QStringList knownBefore(qsizetype occurrence, const RefPush& push);
    bool isRelease(const RefChange& change);

    Database& m_database;
    const Clone& m_clone;
    const git::Repository* m_repository;
    const Settings& m_settings;
    const QList<Occurrence>& m_occurrences;
    Describer& m_describer;
    QSet<std::pair<QString, QString>> m_newTags;
    QHash<std::pair<QString, QString>, QStringList> m_known; ///< By the process and the URL.
};

/// The envelope with a decision for each endpoint. `known` is as for Describer::push().
queue::NewEvent routed(const QJsonObject& envelope, const RefChange& change, Describer& describer,
                       const Profile& profile, const QList<Endpoint>& endpoints,
                       const KnownCommits& known = {});

} // namespace githook::capture

#pragma once

#include "base/json.h"
#include "formats/format.h"
#include "model/event.h"

namespace githook::test
{

inline QJsonObject with(QJsonObject object, const QJsonObject& changes)
{
    for (const QString& name : changes.keys())
        object[name] = changes[name];
    return object;
}

/// Its id is the digit, forty times.
inline QJsonObject sampleCommit(char digit, const QString& message)
{
    const QJsonObject person{{"name", "A Developer"}, {"email", "dev@example.com"}};
    return {{"id", QString(40, digit)},
            {"tree_id", QString(40, 'e')},
            {"message", message},
            {"message_truncated", false},
            {"timestamp", "2027-01-04T10:29:00+01:00"},
            {"author", person},
            {"committer", person},
            {"added", QJsonArray{"new"}},
            {"modified", QJsonArray{"cart.c"}},
            {"removed", QJsonArray{"old"}},
            {"files_truncated", false}};
}

inline QJsonObject sampleRemote(const QString& url = "git@git.test:acme/shop.git")
{
    return {{"name", "origin"}, {"url", url}, {"default_branch", "main"}};
}

inline QJsonObject sampleEvent(const QString& type, const QJsonObject& data)
{
    return {{"spec_version", specVersion},
            {"event_id", "01KE4T3V8ZQ2M6N7P9R0S1T2V3"},
            {"event_type", type},
            {"occurred_at", "2027-01-04T09:30:12.345Z"},
            {"delivery_attempt", 1},
            {"sequence", 42},
            {"source", QJsonObject{{"provider", "githook"},
                                   {"installation_id", "INSTALLATION"},
                                   {"repository_id", "REPOSITORY"},
                                   {"repository", "acme/shop"}}},
            {"actor",
             QJsonObject{{"id", "dev@example.com"}, {"username", "dev"}, {"name", "A Developer"}}},
            {"data", data}};
}

/// One commit to main, unless `changes` to its data say otherwise.
inline QJsonObject samplePush(const QJsonObject& changes = {},
                              const QString& message = "Fix the cart\n\nIt was broken.\n")
{
    const QJsonObject commit = sampleCommit('2', message);
    return sampleEvent(event_type::push, with({{"ref", "refs/heads/main"},
                                               {"before", QString(40, '1')},
                                               {"after", commit["id"]},
                                               {"created", false},
                                               {"deleted", false},
                                               {"forced", false},
                                               {"remote", sampleRemote()},
                                               {"head_commit", commit},
                                               {"commits", QJsonArray{commit}},
                                               {"total_commits", 1},
                                               {"commits_truncated", false},
                                               {"evidence", "confirmed"}},
                                              changes));
}

inline QJsonObject sampleDeletion(const QString& ref)
{
    return samplePush({{"ref", ref},
                       {"after", noObject},
                       {"deleted", true},
                       {"head_commit", QJsonValue()},
                       {"commits", QJsonArray()},
                       {"total_commits", 0}});
}

inline QJsonObject sampleRelease(const QJsonObject& changes = {})
{
    const QJsonObject asset{{"name", "shop.tgz"}, {"url", "https://files.test/shop.tgz"}};
    return sampleEvent(event_type::release, with({{"remote", sampleRemote()},
                                                  {"tag_name", "v1.0.0"},
                                                  {"ref", "refs/tags/v1.0.0"},
                                                  {"target_commit", QString(40, '2')},
                                                  {"name", "v1.0.0"},
                                                  {"notes", "First release\n\nIt has a cart.\n"},
                                                  {"prerelease", false},
                                                  {"url", QJsonValue()},
                                                  {"assets", QJsonArray{asset}}},
                                                 changes));
}

/// From outside a repository, by a user whom git does not know.
inline QJsonObject anonymousPing()
{
    const QJsonValue null;
    return with(sampleEvent(event_type::ping, {{"endpoint", "ci"}, {"remote", null}}),
                {{"actor", QJsonObject{{"id", null}, {"username", null}, {"name", null}}},
                 {"source", QJsonObject{{"provider", "githook"},
                                        {"installation_id", "INSTALLATION"},
                                        {"repository_id", null},
                                        {"repository", null}}}});
}

/// The format's first message for the event, or the one of this kind.
inline Message rendered(const QString& name, const QJsonObject& envelope, const QString& kind = {})
{
    const Format& format = formatNamed(name);
    return format.render(envelope, kind.isEmpty() ? format.kinds(envelope).value(0) : kind);
}

} // namespace githook::test

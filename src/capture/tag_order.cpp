#include "capture/tag_order.h"

#include "model/event.h"
#include "model/version.h"
#include "os/file.h"

#include <algorithm>

namespace githook::capture
{
namespace
{

class TagAgeReader
{
public:
    explicit TagAgeReader(const git::Repository& repository) : m_repository(repository) {}

    TagAge readAge(const RefChange& change)
    {
        const auto tag = git::readTag(m_repository, change.after);
        const auto commit = git::readCommit(m_repository, change.after);
        const qint64 commitDate = commit ? commit->committer.seconds : 0;
        const QString reflog = m_repository.commonDirectory() + "/logs/" + change.ref;
        return {tag && tag->tagger ? tag->tagger->seconds : commitDate, commitDate,
                commit ? countDepthInSecond(*commit) : 0,
                os::fileInfo(reflog.toStdString()).value_or(os::FileInfo()).modified, change.ref};
    }

private:
    int countDepthInSecond(const git::Commit& tip)
    {
        constexpr qsizetype maxWalkLength = 1000;
        QStringList path;
        std::optional<git::Commit> commit = tip;
        for (; commit && commit->committer.seconds == tip.committer.seconds &&
               path.size() < maxWalkLength;
             commit = git::readCommit(m_repository, commit->parents.value(0))) {
            path.prepend(commit->id);
            if (m_depths.contains(commit->id))
                break;
        }
        int depth = m_depths.value(path.first());
        for (const QString& id : std::as_const(path))
            m_depths.insert(id, depth++);
        return depth - 1;
    }

    const git::Repository& m_repository;
    QHash<QString, int> m_depths;
};

} // namespace

bool isOlderTag(const TagAge& first, const TagAge& second)
{
    const auto getDates = [](const TagAge& age) {
        return std::tie(age.creatorDate, age.commitDate, age.depthInSecond, age.reflogTime);
    };
    if (getDates(first) != getDates(second))
        return getDates(first) < getDates(second);
    const int order =
        QVersionNumber::compare(parseTagVersion(first.name), parseTagVersion(second.name));
    return order != 0 ? order < 0 : first.name < second.name;
}

void sortTagsByAge(QList<RefPush>& pushes, const git::Repository& repository)
{
    QHash<std::pair<QString, QString>, QList<qsizetype>> indexesByCommand;
    for (qsizetype i = 0; i < pushes.size(); ++i) {
        if (isTagRef(pushes[i].change.ref))
            indexesByCommand[{pushes[i].process, pushes[i].urlIdentity}] << i;
    }
    TagAgeReader reader(repository);
    for (const QList<qsizetype>& indexes : std::as_const(indexesByCommand)) {
        if (indexes.size() < 2)
            continue;
        std::vector<std::pair<TagAge, RefPush>> tags;
        for (const qsizetype index : indexes)
            tags.emplace_back(reader.readAge(pushes[index].change), pushes[index]);
        std::ranges::sort(tags, isOlderTag, &std::pair<TagAge, RefPush>::first);
        for (qsizetype i = 0; i < indexes.size(); ++i)
            pushes[indexes[i]] = std::move(tags[size_t(i)].second);
    }
}

} // namespace githook::capture

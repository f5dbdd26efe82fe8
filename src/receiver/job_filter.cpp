#include "receiver/job_filter.h"

#include "base/glob.h"
#include "model/event.h"

namespace githook::receiver
{
namespace
{

constexpr const char* deletionName = "deletion";

} // namespace

QStringList getKnownTriggerNames()
{
    return {event_type::push,  event_type::release, event_type::tag,
            event_type::merge, event_type::ping,    deletionName};
}

std::optional<QString> findSkipReason(const Event& event, const QStringList& globs)
{
    static const QStringList skippedByDefault{event_type::ping, event_type::tag, event_type::merge,
                                              deletionName};
    const QString name = event.isDeletion() ? deletionName : event.type();
    if (globs.isEmpty() ? !skippedByDefault.contains(name) : passes(globs, {name}))
        return std::nullopt;
    return name + (globs.isEmpty() ? " runs the command only with --on" : " does not match --on");
}

} // namespace githook::receiver

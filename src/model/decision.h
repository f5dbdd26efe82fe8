#pragma once

#include <QStringList>

namespace githook
{

/// Whether an event goes to one endpoint, and why.
struct Decision {
    QString endpoint;
    QStringList kinds; ///< The format's messages to send; none when it does not go there.
    QString reason;
    bool held = false;            ///< It goes only once the user has settled the push.
    bool failsOnlyRemote = false; ///< It passes every filter but `remote`. This is not stored.

    bool goes() const { return !kinds.isEmpty(); }
};

} // namespace githook

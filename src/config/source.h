#pragma once

#include "config/settings.h"
#include "os/file.h"

#include <memory>
#include <mutex>

namespace githook
{

/// The configuration as it is on disk right now, for any thread.
class SettingsSource
{
public:
    struct Snapshot {
        /// The last good settings, which outlast a restart; null if there never were any.
        /// The same object until they change.
        std::shared_ptr<const Settings> settings;
        QString problem; ///< What is wrong with the file, if anything.
        bool isMissing =
            false; ///< The file was deleted. `settings` still route events, but nothing is sent.
    };

    /// Reads the file again if it, or one that it includes, has changed.
    Snapshot current();

    /// The current settings. Throws the problem when there have never been good ones.
    std::shared_ptr<const Settings> required();

    /// Where a change to the configuration can happen: beside each file and its link's target.
    QStringList directories();

private:
    void load();

    /// Leaves the settings null if there never were good ones.
    void useLastGood();

    /// Checks the file and those that it includes, and notes them for current().
    void follow(const QString& path, QStringList& visited);
    void use(const QList<git::ConfigEntry>& entries);

    std::mutex m_mutex;
    Snapshot m_snapshot;
    QList<git::ConfigEntry> m_entries;
    QMap<QString, std::optional<os::FileInfo>> m_files;
};

} // namespace githook

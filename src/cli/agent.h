#pragma once

#include "base/json.h"
#include "rpc/client.h"
#include "terminal/command.h"

namespace githook::cli
{

/// Calls the agent, starting it if need be. Its errors gain the command line's own cures.
QJsonObject ask(const QString& method, const QJsonObject& params = {});

/// After a call has thrown: whether the agent went away, rather than refusing it.
bool hasHungUp(const rpc::Client& agent);

/// The parameters, with the current directory as `directory`.
QJsonObject here(QJsonObject params = {});

/// The parameters, with each of these options that was given, under its own name.
QJsonObject withOptions(QJsonObject params, const terminal::Arguments& arguments,
                        const QStringList& options);

/// The parameters, with the first operand as `key` if there is one.
QJsonObject withOperand(const QString& key, const terminal::Arguments& arguments,
                        QJsonObject params = {});

QList<QJsonObject> objectsIn(const QJsonValue& array);

/// For the result of `hello`: how the agent's version differs from ours; empty when it does not.
QString versionMismatch(const QJsonObject& hello);

constexpr const char* mismatchCure = "run `githook stop && githook start`; nothing queued is lost";

} // namespace githook::cli

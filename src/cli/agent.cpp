#include "cli/agent.h"

#include "base/error.h"
#include "os/installation.h"

#include <QDir>

#include <poll.h>

namespace githook::cli
{

QJsonObject ask(const QString& method, const QJsonObject& params)
try {
    return rpc::Client::connect().call(method, params);
} catch (const Error& error) {
    const QString message = error.what();
    if (error.kind() == Error::Kind::NeedsForce && !message.contains("--force"))
        throw Error(message + "\nAdd --force to do it all the same.");
    if (error.kind() == Error::Kind::UnknownMethod)
        throw Error("the running agent is of another version and has no '" + method + "'; " +
                    mismatchCure);
    throw;
}

bool hasHungUp(const rpc::Client& agent)
{
    pollfd socket{agent.fd(), 0, 0};
    return ::poll(&socket, 1, 0) != 0;
}

QJsonObject here(QJsonObject params)
{
    // There is none when it has been deleted.
    if (const QString directory = QDir::currentPath(); !directory.isEmpty())
        params["directory"] = directory;
    return params;
}

QJsonObject withOptions(QJsonObject params, const terminal::Arguments& arguments,
                        const QStringList& options)
{
    for (const QString& option : options) {
        if (arguments.has(option))
            params[option] = arguments.value(option);
    }
    return params;
}

QJsonObject withOperand(const QString& key, const terminal::Arguments& arguments,
                        QJsonObject params)
{
    if (!arguments.operands.isEmpty())
        params[key] = arguments.operands[0];
    return params;
}

QList<QJsonObject> objectsIn(const QJsonValue& array)
{
    QList<QJsonObject> objects;
    for (const auto& item : array.toArray())
        objects << item.toObject();
    return objects;
}

QString versionMismatch(const QJsonObject& hello)
{
    const QString ours = QString::fromStdString(os::version());
    if (hello["version"] == ours && hello["protocol"] == rpc::protocolVersion)
        return {};
    return "the running agent is version " + hello["version"].toString() +
           ", but this command is version " + ours;
}

} // namespace githook::cli

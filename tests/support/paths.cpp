#include "support/paths.h"

namespace githook::test
{

QString sourcePath(const QString& relative)
{
    return SOURCE_DIR "/" + relative;
}

QString buildPath(const QString& relative)
{
    return BUILD_DIR "/" + relative;
}

QString getProgramPath(const QString& relative)
{
    return qEnvironmentVariable("GITHOOK_PROGRAMS", BUILD_DIR) + '/' + relative;
}

} // namespace githook::test

#pragma once

#include <QString>

namespace githook::test
{

/// A path below the checkout.
QString sourcePath(const QString& relative);

/// A path below the build tree of the tests.
QString buildPath(const QString& relative);

/// A path below the build tree of the programs under test, such as "bin/githook". GITHOOK_PROGRAMS
/// names a tree other than that of the tests.
QString getProgramPath(const QString& relative);

} // namespace githook::test

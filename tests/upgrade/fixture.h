#pragma once

#include "support/sandbox.h"

namespace githook::test
{

/// Adds the global data column "version", with a row for each directory of tests/upgrade/fixtures.
void addVersionRows();

/// Restores the part ("sender" or "inbox") of the current version's fixture into the sandbox's
/// root. Each of `placeholders` is "NAME=VALUE".
void restoreFixture(Sandbox& sandbox, const QString& part, const QStringList& placeholders);

/// Reads a file in which the fixture records what the released program reported.
QByteArray readExpected(const Sandbox& sandbox, const QString& name);

} // namespace githook::test

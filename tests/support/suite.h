#pragma once

#include <QObject>

#include <memory>

/// Runs the Qt Test classes ("suites") that are linked into one executable.
namespace githook::test
{

using SuiteFactory = std::unique_ptr<QObject> (*)();

/// Registers a suite under the name of `sourceFile`: "capture/pushes" for
/// tests/capture/pushes_test.cpp. Always returns true, to initialise a static variable.
bool registerSuite(const char* sourceFile, SuiteFactory createSuite);

/// Runs the suite that the first command-line argument names and passes it the other arguments.
/// Without arguments, runs every suite. Returns the exit status.
int runSuites();

} // namespace githook::test

/// Ends each *_test.cpp, before the include of its moc file.
#define REGISTER_TEST_SUITE(Suite)                                                                 \
    static const bool is##Suite##Registered = githook::test::registerSuite(                        \
        __FILE__, []() -> std::unique_ptr<QObject> { return std::make_unique<Suite>(); });

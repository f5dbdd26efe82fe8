#pragma once

// Not <QtTest>, which takes in all of Qt Core and doubles a test's compile time.
#include <QTest>

#include "support/suite.h"
#include "support/wait.h"

/// The message of what `work` throws; empty when it does not.
template <typename Work>
QString errorOf(Work work)
{
    try {
        work();
    } catch (const std::exception& error) {
        return error.what();
    }
    return {};
}

#define VERIFY_CONTAINS(text, part)                                                                \
    do {                                                                                           \
        const QString& whole_ = (text);                                                            \
        QVERIFY2(whole_.contains(part), qPrintable("not in: " + whole_));                          \
    } while (false)

/// Runs the event loop until the condition holds, and fails the test if it never does.
#define WAIT_UNTIL(condition)                                                                      \
    QVERIFY2(githook::test::waitUntil([&] { return bool(condition); }), #condition)

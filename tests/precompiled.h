#pragma once

#include "../src/precompiled.h"

#include <QTcpSocket>
#include <QTemporaryDir>
#include <QTest>

#pragma once

#include "base/json.h"

namespace githook::test
{

inline QList<QJsonObject> parseJsonLines(const QString& text)
{
    QList<QJsonObject> objects;
    for (const QString& line : text.split('\n', Qt::SkipEmptyParts))
        objects << parseObject(line.toUtf8());
    return objects;
}

} // namespace githook::test

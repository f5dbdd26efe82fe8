#pragma once

#include <QVersionNumber>

/// The version in a tag's name: its first dotted number, or else its first number.
namespace githook
{

QVersionNumber parseTagVersion(const QString& tagName);

/// Whether a suffix such as "-rc1", "b2" or ".dev3" follows the version.
bool isPrerelease(const QString& tagName);

} // namespace githook

#include "model/version.h"

#include <QRegularExpression>

namespace githook
{
namespace
{

QRegularExpressionMatch matchVersion(const QString& tagName)
{
    static const QRegularExpression dotted(R"(\d+(\.\d+)+)");
    static const QRegularExpression plain(R"((?<![a-uw-z\d])\d+)",
                                          QRegularExpression::CaseInsensitiveOption);
    const QString withoutBuild = tagName.section('+', 0, 0);
    const QRegularExpressionMatch match = dotted.match(withoutBuild);
    return match.hasMatch() ? match : plain.match(withoutBuild);
}

} // namespace

QVersionNumber parseTagVersion(const QString& tagName)
{
    return QVersionNumber::fromString(matchVersion(tagName).captured());
}

bool isPrerelease(const QString& tagName)
{
    static const QRegularExpression marker(R"(^(-[a-z]|\.?(a|b|rc|alpha|beta|dev|pre)(?![a-z])))",
                                           QRegularExpression::CaseInsensitiveOption);
    const QRegularExpressionMatch version = matchVersion(tagName);
    if (!version.hasMatch())
        return false;
    const QString suffix = tagName.sliced(version.capturedEnd());
    // Semantic versioning takes any hyphen. After a single number, "-01" is rather part of a date.
    return marker.match(suffix).hasMatch() ||
           (suffix.startsWith('-') && version.captured().contains('.'));
}

} // namespace githook

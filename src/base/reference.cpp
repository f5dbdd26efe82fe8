#include "base/reference.h"

#include "base/error.h"
#include "base/files.h"
#include "base/typography.h"

#include <QDeadlineTimer>
#include <QProcess>
#include <QRegularExpression>
#include <QStringDecoder>
#include <QThread>

#include <csignal>
#include <unistd.h>

namespace githook
{
namespace
{

constexpr qint64 maxValueBytes = 64 * 1024;

QByteArray outputOf(const QString& command, Millis timeout)
{
    QProcess process;
    process.setStandardInputFile(QProcess::nullDevice());
    // What it prints there could be the secret.
    process.setStandardErrorFile(QProcess::nullDevice());
    process.setChildProcessModifier([] { ::setsid(); });
    process.start("/bin/sh", {"-c", command});
    if (!process.waitForStarted())
        throw Error("cannot start the command: " + process.errorString());
    const QDeadlineTimer deadline(timeout);
    while (process.state() != QProcess::NotRunning && !process.waitForFinished(50)) {
        const bool tooLong = process.bytesAvailable() > maxValueBytes;
        if (tooLong || deadline.hasExpired() ||
            QThread::currentThread()->isInterruptionRequested()) {
            ::kill(-pid_t(process.processId()), SIGKILL);
            process.waitForFinished();
            throw Error(tooLong ? "the command printed over 64 KiB"
                                : "the command did not finish in " + formatDuration(timeout));
        }
    }
    if (process.exitStatus() != QProcess::NormalExit)
        throw Error("the command was killed");
    if (process.exitCode() != 0)
        throw Error(QString("the command exited with status %1").arg(process.exitCode()));
    return process.readAllStandardOutput();
}

/// Removes what an editor adds to a value: a byte-order mark, an encoding, surrounding whitespace.
QByteArray decodeValue(QByteArray bytes, const QString& source)
{
    QStringDecoder decoder(
        QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8),
        QStringConverter::Flag::Stateless);
    const QString text = QString(decoder(bytes)).trimmed();
    // A binary key can start or end with any byte, and loses only a final line end.
    if (decoder.hasError()) {
        if (bytes.endsWith('\n'))
            bytes.chop(bytes.endsWith("\r\n") ? 2 : 1);
        return bytes;
    }
    if (text.contains(QChar::Null))
        throw Error(source + " has NUL bytes, as UTF-16 without a byte-order mark does; save it as "
                             "UTF-8");
    rejectLiteralQuotes(source, text);
    rejectInvisibleCharacters(source, text);
    return text.toUtf8();
}

} // namespace

bool isReference(const QString& text)
{
    return text.startsWith("file:") || text.startsWith("env:") || text.startsWith("command:");
}

void rejectUnknownSource(const QString& subject, const QString& text, SourceCheck check)
{
    static const QRegularExpression knownPrefix(
        R"(\A(?:(?i:file|env|command|cmd|exec|shell|auth-?source|authinfo|netrc|key(?:ring|chain)|pass|op|vault|gpg|sops|secret-tool) ?:|\$[{(]|\$[A-Z_]+\z|~/))");
    static const QRegularExpression anyPrefix(R"(\A[a-z][a-z-]{1,19}:)");
    if (isReference(text))
        return;
    if (text.contains(knownPrefix) || (check == SourceCheck::AnyPrefix && text.contains(anyPrefix)))
        throw Error(subject + " looks like a reference to an unknown source; the sources are "
                              "file:PATH, env:NAME and command:CMD, in lower case. If it is the "
                              "value itself, put it in a file",
                    Error::Kind::Usage);
}

QByteArray readReference(const QString& text, Millis commandTimeout)
{
    if (!isReference(text))
        return text.toUtf8();
    const QString where = text.section(':', 1).trimmed();
    QString source = "the command's output";
    QByteArray value;
    if (text.startsWith("file:")) {
        source = expandHome(where);
        value = readBytes(source, maxValueBytes);
    } else if (text.startsWith("env:")) {
        source = "the environment variable " + where;
        value = qgetenv(where.toUtf8().constData());
    } else {
        value = outputOf(where, commandTimeout);
    }
    value = decodeValue(value, source);
    if (value.isEmpty())
        throw Error(source + " is empty or not set");
    return value;
}

} // namespace githook

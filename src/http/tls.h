#pragma once

#include <QByteArray>
#include <QString>

namespace githook::http
{

/// PEM data. The server's certificate is always verified.
struct TlsOptions {
    QByteArray caCertificates; ///< Empty for the CAs of the system and the environment.
    QByteArray clientCertificate;
    QByteArray clientKey;
};

/// Returns the contents of the file at `path`. Throws unless it has a PEM certificate.
QByteArray readCertificateFile(const QString& path);

/// Returns the contents of the file at `path`. Throws unless it has an unencrypted PEM key.
QByteArray readPrivateKeyFile(const QString& path);

} // namespace githook::http

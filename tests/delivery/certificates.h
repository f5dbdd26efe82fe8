#pragma once

#include "support/sandbox.h"

#include <QSslConfiguration>

namespace githook::test
{

/// Creates ~/NAME.pem and ~/NAME.key, signed by the CA in ~/ca.pem.
void issueCertificate(Sandbox& sandbox, const QString& name, const QString& address = "127.0.0.1",
                      int validDays = 2);

/// The configuration of a server with the certificate "server".
QSslConfiguration createServerTls(Sandbox& sandbox,
                                  QSslSocket::PeerVerifyMode clientMode = QSslSocket::VerifyNone);

} // namespace githook::test

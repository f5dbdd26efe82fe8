#include "delivery/certificates.h"

#include "base/files.h"

#include <QSslKey>

namespace githook::test
{

void issueCertificate(Sandbox& sandbox, const QString& name, const QString& address, int validDays)
{
    sandbox.sh(
        QString("cd; key='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'; [ -e ca.pem ] || "
                "openssl req -x509 $key -keyout ca.key -out ca.pem -subj /CN=ca; "
                "openssl req $key -keyout %1.key -subj /CN=%1 -addext subjectAltName=IP:%2 | "
                "openssl x509 -req -CA ca.pem -CAkey ca.key -copy_extensions copy -days %3 "
                "-out %1.pem")
            .arg(name, address, QString::number(validDays)));
}

QSslConfiguration createServerTls(Sandbox& sandbox, QSslSocket::PeerVerifyMode clientMode)
{
    QSslConfiguration tls = QSslConfiguration::defaultConfiguration();
    tls.setLocalCertificate(QSslCertificate(readBytes(sandbox.path("home/server.pem"))));
    tls.setPrivateKey(QSslKey(readBytes(sandbox.path("home/server.key")), QSsl::Ec));
    tls.setCaCertificates({QSslCertificate(readBytes(sandbox.path("home/ca.pem")))});
    tls.setPeerVerifyMode(clientMode);
    return tls;
}

} // namespace githook::test

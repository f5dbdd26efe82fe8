#include "http/tls.h"

#include "base/error.h"
#include "base/files.h"

#include <QScopeGuard>

#include <openssl/err.h>
#include <openssl/pem.h>

#include <memory>

namespace githook::http
{
namespace
{

/// True if `read`, one of OpenSSL's PEM_read_bio functions, finds its object in `pem`.
bool containsPemObject(const QByteArray& pem, auto read, auto destroy)
{
    const QScopeGuard clearErrors(ERR_clear_error);
    const std::unique_ptr<BIO, decltype(&BIO_free)> input(
        BIO_new_mem_buf(pem.constData(), int(pem.size())), BIO_free);
    // Without a callback, OpenSSL prompts for a passphrase on the terminal.
    const auto rejectPassphrase = [](char*, int, int, void*) { return -1; };
    auto* object = read(input.get(), nullptr, rejectPassphrase, nullptr);
    const bool isFound = object != nullptr;
    destroy(object);
    return isFound;
}

} // namespace

QByteArray readCertificateFile(const QString& path)
{
    QByteArray pem = readBytes(path);
    if (!containsPemObject(pem, PEM_read_bio_X509, X509_free))
        throw Error(path + " contains no PEM certificate");
    return pem;
}

QByteArray readPrivateKeyFile(const QString& path)
{
    QByteArray pem = readBytes(path);
    if (!containsPemObject(pem, PEM_read_bio_PrivateKey, EVP_PKEY_free))
        throw Error(path + " contains no unencrypted PEM private key");
    return pem;
}

} // namespace githook::http

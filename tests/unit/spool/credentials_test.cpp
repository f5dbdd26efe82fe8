#include "spool/record.h"
#include "support/check.h"

class CredentialsTest : public QObject
{
    Q_OBJECT

private slots:
    void onlyTheSecretPartOfAUrlIsDropped()
    {
        const std::initializer_list<std::pair<const char*, const char*>> cases{
            {"https://TOKEN@git.test/o/r", "https://git.test/o/r"},
            {"https://u:TO@KEN@git.test:8443/o/r", "https://git.test:8443/o/r"},
            {"https://u:TO/KEN@git.test/o/r", "https://git.test/o/r"},
            {"https://u:123/TOKEN@git.test/o/r", "https://git.test/o/r"},
            {"https://git.test/o/r?token=TOKEN", "https://git.test/o/r"},
            {"ssh://git:TOKEN@git.test/o/r", "ssh://git@git.test/o/r"},
            {"u:TOKEN@git.test:o/r", "u@git.test:o/r"},
            {"https://git.test:8443/o/a@b", "https://git.test:8443/o/a@b"},
            {"git@git.test:a@b", "git@git.test:a@b"},
            {"git@[::1]:o/r", "git@[::1]:o/r"},
            {"/srv/a:b@c:d", "/srv/a:b@c:d"}};
        for (const auto& [url, clean] : cases)
            QCOMPARE(githook::spool::withoutCredentials(url).c_str(), clean);
    }
};

REGISTER_TEST_SUITE(CredentialsTest)
#include "credentials_test.moc"

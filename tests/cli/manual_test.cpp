#include "base/files.h"
#include "base/json.h"
#include "cli/commands.h"
#include "cli/mentions.h"
#include "model/endpoint_keys.h"
#include "support/check.h"
#include "support/sandbox.h"

#include <QRegularExpression>

#include <algorithm>

using namespace githook;
using namespace githook::test;

/// Keeps what the manual and our own messages say of commands, options and keys true.
class ManualTest : public QObject
{
    Q_OBJECT

    Sandbox m_sandbox;

    /// Asks the real program, which knows the receiver's commands too. Empty when all is well.
    QString faultIn(const QString& command)
    {
        QStringList name;
        for (const QString& word : command.split(' ', Qt::SkipEmptyParts)) {
            const QStringList choices = matches(word, R"((?:^|\|)([a-z]+)(?=\\?\||$))");
            if (choices.isEmpty() || !help(name).out.section('\n', 0, 0).contains(" COMMAND ["))
                break;
            for (const QString& choice : choices) {
                if (const ProcessResult outcome = help(name + QStringList{choice});
                    outcome.status != 0)
                    return outcome.err;
            }
            name << choices[0];
        }
        const QStringList known = optionsIn(help(name).out) << "--help"
                                                            << "--version";
        for (const QString& option : optionsIn(command)) {
            if (!known.contains(option))
                return "no option " + option;
        }
        return {};
    }

    ProcessResult help(const QStringList& name)
    {
        if (!m_help.contains(name))
            m_help[name] = m_sandbox.run(QStringList{"githook"} + name << "--help");
        return m_help[name];
    }

    QHash<QStringList, ProcessResult> m_help;

private slots:
    void theCheckFindsCommandsAndTheirFaults()
    {
        QCOMPARE(commandsIn("$ git push && githook wait --timeout 1 # why\n"
                            "A=$(githook secret show ci) githook log \\\n --json | jq --raw\n"
                            "(use-package githook ensure)\ngithook: no"),
                 (QStringList{"wait --timeout 1 ", "secret show ci", "log  --json"}));
        QCOMPARE(faultIn("endpoint pause|resume ci --all"), "");
        VERIFY_CONTAINS(faultIn("endpoint pause|delete ci"), "unknown endpoint command 'delete'");
        QCOMPARE(faultIn("log [--all]"), "no option --all");
    }

    void everyCommandThatIsMentionedExists()
    {
        QStringList faults;
        QSet<QString> checkedSuffixes;
        for (const QString& file : markdownFiles() + filesIn("resources/man", {"*"}) +
                                       filesIn("src", {"*.cpp", "*.h"}) +
                                       filesIn("elisp", {"*.el"})) {
            for (const QString& command : commandsInFile(file)) {
                checkedSuffixes << file.section('.', -1);
                if (const QString fault = faultIn(command); !fault.isEmpty())
                    faults << file + ": githook " + command + ": " + fault;
            }
        }
        QVERIFY2(faults.isEmpty(), qPrintable(faults.join('\n')));
        QVERIFY(checkedSuffixes.contains(QSet<QString>{"md", "1", "cpp", "el"}));
    }

    void everyCommandAndOptionIsDocumentedAndEveryExampleIsValid()
    {
        const QStringList inGuide = commandsInFile("docs/cli.md");
        const QString inManPage = '\n' + commandsInFile("resources/man/githook.1").join('\n');
        for (const terminal::Section& section : cli::program().sections) {
            for (const terminal::Command& command : section.commands) {
                const QStringList uses =
                    inGuide.filter(QRegularExpression('^' + command.name + "\\b"));
                QVERIFY2(!uses.isEmpty(), qPrintable(command.name));
                VERIFY_CONTAINS(inManPage, '\n' + command.name);
                for (const terminal::Option& option : command.options) {
                    const bool isKey =
                        std::ranges::any_of(endpointKeys, [&](const EndpointKey& key) {
                            return option.help == key.help;
                        });
                    if (!isKey)
                        VERIFY_CONTAINS(uses.join('\n'), "--" + option.name);
                }
                for (const QString& example : commandsIn(command.examples.join('\n')))
                    QCOMPARE(faultIn(example), "");
            }
        }
    }

    void theGuideListsEveryKeyWithItsTrueDefault()
    {
        const QString guide = textOf("docs/configuration.md");
        m_sandbox.githook({"endpoint", "add", "bare", "https://example.test/hook"});
        const QJsonValue settings =
            m_sandbox.call("endpoint.show", {{"name", "bare"}}).value("endpoint")["settings"];
        QStringList listed = matches(guide.section("## Endpoint keys", 1).section("\n## ", 0, 0),
                                     R"(^\| (`\w+`.*))");
        QCOMPARE(size_t(listed.size()), endpointKeys.size());
        for (const EndpointKey& key : endpointKeys) {
            const QStringList cells = listed.takeFirst().split('|');
            QCOMPARE(cells[0].trimmed(), '`' + QString(key.name) + '`' +
                                             (key.shape == EndpointKey::Many ? " (many)" : ""));
            if (!key.confidential && key.name != QLatin1String("repository")) {
                for (const QString& value : toStrings(settings[key.name]))
                    VERIFY_CONTAINS(cells.value(2), '`' + value + '`');
            }
        }
    }

    void everyConfigurationInTheManualIsValid()
    {
        int found = 0;
        for (const QString& file : markdownFiles()) {
            for (const QString& example : matches(textOf(file), R"(^ *```ini\n([\s\S]*?)^ *```)")) {
                if (!example.contains(QRegularExpression(R"(\[(endpoint|release|history))")))
                    continue;
                writeBytes(m_sandbox.path("config/githook/config"), example.toUtf8());
                const QStringList problems = toStrings(m_sandbox.call("status").value("problems"));
                QVERIFY2(problems.isEmpty(), qPrintable(file + ": " + problems.join('\n')));
                ++found;
            }
        }
        QVERIFY(found > 0);
    }
};

REGISTER_TEST_SUITE(ManualTest)
#include "manual_test.moc"

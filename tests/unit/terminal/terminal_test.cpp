#include "support/check.h"
#include "terminal/completion.h"
#include "terminal/parser.h"
#include "terminal/table.h"
#include "terminal/times.h"

using namespace githook;
using namespace githook::terminal;

namespace
{

const Command fetch{.name = "thing fetch",
                    .operands = "NAME [REV]",
                    .options = {{.name = "header", .value = "TEXT", .many = true},
                                {.name = "limit", .value = "N"},
                                {.name = "state", .value = "STATE", .choices = {"old", "open"}},
                                {.name = "force"}}};

Arguments parsed(const QStringList& words, const Command& command = fetch)
{
    return parseArguments(command, words).value();
}

QStringList linesOf(Table& table, int columns = 0)
{
    QStringList lines;
    for (const Table::Row& row : table.layOut(columns)) {
        lines << QString();
        for (const Span& span : row)
            lines.last() += span.text;
    }
    return lines;
}

} // namespace

class TerminalTest : public QObject
{
    Q_OBJECT

private slots:
    void optionsAndOperandsMixInAnyOrder()
    {
        const Arguments arguments = parsed({"--header", "a", "x", "--force", "y", "--header=b"});
        QCOMPARE(arguments.operands, (QStringList{"x", "y"}));
        QCOMPARE(arguments.values("header"), (QStringList{"a", "b"}));
        QVERIFY(arguments.has("force"));
        QCOMPARE(arguments.value("limit", "none"), "none");
    }

    void valuesArriveUntouched()
    {
        for (const char* value : {"[a,b]", "a,b", "", " x ", "--force", "-h", "\"q\"", "a=b=", "%%",
                                  "{}", "++", "été 日本"}) {
            QCOMPARE(parsed({"x", "--header", value}).values("header"), QStringList{value});
            const Arguments joined = parsed({QString("--header=") + value, "x"});
            QCOMPARE(joined.values("header"), QStringList{value});
            QCOMPARE(joined.operands, QStringList{"x"});
        }
        QCOMPARE(parsed({"x", "--header", "--limit="}).values("header"), QStringList{"--limit="});
        QCOMPARE(parsed({"[a,b]", ""}).operands, (QStringList{"[a,b]", ""}));
    }

    void twoDashesEndTheOptions()
    {
        QCOMPARE(parsed({"--", "--force", "-x"}).operands, (QStringList{"--force", "-x"}));
        QCOMPARE(parsed({"--", "--limit="}).operands, QStringList{"--limit="});
    }

    void helpWinsOverAMissingOperand() { QVERIFY(!parseArguments(fetch, {"--help"})); }

    void wrongUsageNamesTheCause_data()
    {
        QTest::addColumn<QStringList>("words");
        QTest::addColumn<QString>("message");
        QTest::newRow("no operand") << QStringList{} << "thing fetch needs NAME";
        QTest::newRow("too many") << QStringList{"a", "b", "c"} << "unexpected argument 'c'";
        QTest::newRow("mistyped") << QStringList{"a", "--limti=hidden"}
                                  << "unknown option '--limti'; did you mean '--limit'?";
        QTest::newRow("no value") << QStringList{"a", "--limit"} << "--limit needs N";
        QTest::newRow("twice") << QStringList{"a", "--limit=1", "--limit=2"} << "only once";
        QTest::newRow("flag value") << QStringList{"a", "--force=false"} << "takes no value";
    }

    void wrongUsageNamesTheCause()
    {
        QFETCH(QStringList, words);
        QFETCH(QString, message);
        VERIFY_CONTAINS(errorOf([&] { parsed(words); }), message);
    }

    void aRequiredOptionIsAskedFor()
    {
        const Command listen{.options = {{.name = "listen", .value = "ADDR", .required = true}}};
        QCOMPARE(errorOf([&] { parsed({}, listen); }), "--listen ADDR is required");
    }

    void aStrayWordIsNotQuotedWhenItCouldBeASecret()
    {
        Command command = fetch;
        command.takesSecrets = true;
        const QString message = errorOf([&] { parsed({"a", "b", "hunter2"}, command); });
        VERIFY_CONTAINS(message, "too many");
        QVERIFY(!message.contains("hunter2"));
    }

    void numbersAreCheckedAgainstTheirRange()
    {
        QCOMPARE(parsed({"a"}).number("limit", 5, 1, 9), 5);
        QCOMPARE(parsed({"a", "--limit", "9"}).number("limit", 5, 1, 9), 9);
        for (const char* bad : {"0", "10", "-1", "2.5", "x", ""})
            QCOMPARE(errorOf([&] { parsed({"a", "--limit", bad}).number("limit", 5, 1, 9); }),
                     "--limit takes a whole number from 1 to 9");
    }

    void completionFollowsTheTable()
    {
        const Program program{
            .sections = {{"All", {fetch, {.name = "thing free"}, {.name = "top"}}}},
            .suggest = [](const Command&, const QString& placeholder) {
                return placeholder == "REV" ? QStringList{"main"} : QStringList();
            }};
        QCOMPARE(completions(program, {"t"}), (QStringList{"thing", "top"}));
        QCOMPARE(completions(program, {"thing", ""}), (QStringList{"fetch", "free"}));
        QCOMPARE(completions(program, {"thing", "fetch", "--l"}), QStringList{"--limit"});
        QCOMPARE(completions(program, {"thing", "fetch", "--state", "op"}), QStringList{"open"});
        QCOMPARE(completions(program, {"thing", "fetch", "--limit", "1", "a", ""}),
                 QStringList{"main"});
        QCOMPARE(completions(program, {"nothing", ""}), QStringList());
    }

    void columnsLineUpAroundWideAndCombiningCharacters()
    {
        Table table({"NAME", "N"});
        table.add({"日本語", "1"});
        table.add({"e\u0301", "2"});
        table.add({"🚀", "3"});
        table.add({"a\x1b", "4"});
        table.add({"last", ""});
        QCOMPARE(linesOf(table), (QStringList{"NAME    N", "日本語  1", "e\u0301       2",
                                              "🚀      3", "a\\x1b   4", "last"}));
        table.add({"b", "5"});
        QCOMPARE(linesOf(table), QStringList{"b       5"});
    }

    void theLastColumnIsCutAtTheTerminalsEdge()
    {
        for (const auto& [columns, line] : {std::pair(20, "id  " + QString("語").repeated(7) + "…"),
                                            {0, "id  " + QString("語").repeated(30)}}) {
            Table table({"ID", "TEXT"});
            table.add({"id", QString("語").repeated(30)});
            QCOMPARE(linesOf(table, columns).last(), line);
        }
        QCOMPARE(elided("abe\u0301cd", 4), "abe\u0301…");
        QCOMPARE(elided("abcd", 4), "abcd");
    }

    void wrappingKeepsACommandOnOneLine()
    {
        QCOMPARE(wrapped("then run `githook stop && githook start` here", 12),
                 (QStringList{"then run", "`githook stop && githook start`", "here"}));
    }

    void timesAreRelativeBothWays()
    {
        const Millis now = parseTime("2027-01-04T09:30:00Z").value();
        QCOMPARE(relativeTime("2027-01-04T09:29:59.500Z", now), "now");
        QCOMPARE(relativeTime("2027-01-04T09:26:30Z", now), "3m ago");
        QCOMPARE(relativeTime("2027-01-04T09:30:20Z", now), "in 20s");
        QCOMPARE(relativeTime("2026-12-25T09:30:00Z", now), "10d ago");
        QCOMPARE(relativeTime("", now), "");
    }
};

REGISTER_TEST_SUITE(TerminalTest)
#include "terminal_test.moc"

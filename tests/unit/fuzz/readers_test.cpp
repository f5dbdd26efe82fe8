#include "base/error.h"
#include "base/json.h"
#include "capture/report.h"
#include "rpc/frames.h"
#include "spool/reflog_line.h"
#include "support/check.h"

#include <QRandomGenerator>

using namespace githook;

namespace
{

const QByteArray idA(40, 'a');
const QByteArray idB(40, 'b');
const QByteArray noId(40, '0');

/// Damages good samples in the ways that files and streams get damaged, and in some that they do
/// not. GITHOOK_TEST_SEED and GITHOOK_TEST_ROUNDS choose the inputs.
class Fuzzer
{
public:
    int below(qsizetype bound) { return m_random.bounded(int(bound)); }

    QByteArray mutated(QByteArray bytes)
    {
        static const QByteArrayList tokens =
            QByteArray("-1|0|99999999999999999999|9223372036854775807|-9223372036854775808| |\t|\n|"
                       "\r\n\r\n|> |\\|\\377|\\7|\"|[|{|]|:|@|/|..| -> |refs/|To |\xff|\xc3")
                .split('|')
            << QByteArray(1, '\0');
        for (int edits = 1 + below(4); edits > 0; --edits) {
            const int at = below(bytes.size() + 1);
            const int length = below(2) ? below(3) : below(60);
            switch (below(5)) {
            case 0:
                bytes.truncate(at);
                break;
            case 1:
                bytes.remove(at, length);
                break;
            case 2:
                bytes.replace(at, 1, QByteArray(1, char(below(256))));
                break;
            case 3:
                bytes.insert(at, bytes.mid(below(bytes.size() + 1), length));
                break;
            default:
                bytes.replace(at, length, tokens[below(tokens.size())]);
            }
        }
        return bytes;
    }

    /// `read` says whether it accepted the input. It must accept some and refuse some.
    void run(const QByteArray& sample, const std::function<bool(const QByteArray&)>& read)
    {
        QVERIFY(read(sample));
        const int rounds = std::max(20'000, qEnvironmentVariableIntValue("GITHOOK_TEST_ROUNDS"));
        int accepted = 0;
        for (int round = 0; round < rounds; ++round) {
            const QByteArray input = mutated(sample);
            accepted += read(input) ? 1 : 0;
            QVERIFY2(!QTest::currentTestFailed(), input.toPercentEncoding(" ").constData());
        }
        QVERIFY(accepted > rounds / 100 && accepted < rounds);
    }

private:
    QRandomGenerator m_random{quint32(qEnvironmentVariableIntValue("GITHOOK_TEST_SEED"))};
};

/// The bodies in a stream that arrives `step` bytes at a time, and then "lost" if it was refused.
QByteArrayList bodiesIn(const QByteArray& stream, qsizetype step)
{
    rpc::FrameReader reader(100);
    QByteArrayList bodies;
    try {
        for (qsizetype at = 0; at < stream.size(); at += step) {
            reader.append(stream.mid(at, step));
            while (const auto body = reader.next())
                bodies << *body;
        }
    } catch (const Error&) {
        bodies << "lost";
    }
    return bodies;
}

spool::Record sampleRecord()
{
    const std::string a = idA.toStdString();
    const std::string b = idB.toStdString();
    spool::Record record{1'800'000'000 * spool::second, 42, 7, "token", "/r/.git", "/r/.git"};
    record.remote = "origin";
    record.url = "https://example.test/r.git";
    record.updates = {{"refs/heads/main", a, b}, {"refs/tags/v1", noId.toStdString(), a}};
    record.outcome = {
        record.started + 1,    record.started + 2,       true, {"refs/heads/main"}, {-5},
        {{"refs/tags/v1", a}}, {{"refs/remotes/o/x", b}}};
    return record;
}

std::string fileOf(const spool::Record& record)
{
    return encode(record) + (record.outcome ? encode(*record.outcome) : "");
}

void checkRecord(const spool::Record& record)
{
    for (const spool::Update& update : record.updates)
        QVERIFY(spool::isObjectId(update.before) && spool::isObjectId(update.after));
    QVERIFY(fileOf(spool::decode(fileOf(record))) == fileOf(record));
}

QByteArray reportOf(const QByteArray& output)
{
    return toJson({{"version", 1}, {"directory", "/r"}, {"pid", 1}}) + '\n' +
           toJson({{"output", QJsonArray::fromStringList(QString(output).split('\n'))}}) + '\n';
}

void checkReport(const capture::Report& report, const QByteArray& trace)
{
    for (const auto& line : report.lines) {
        if (!line.command)
            continue;
        QVERIFY(line.result == capture::Report::Line::Result::Accepted);
        QVERIFY(line.command->accepted != false && line.command->ref.startsWith("refs/"));
        QVERIFY(trace.contains((line.command->before + ' ' + line.command->after).toUtf8()));
    }
}

void checkLine(const spool::ReflogLine& line)
{
    QVERIFY(spool::isObjectId(line.before) && spool::isObjectId(line.after));
    QVERIFY(line.seconds >= 0 && line.seconds < 253'402'300'800);
}

} // namespace

class ReadersTest : public QObject
{
    Q_OBJECT

private slots:
    void framesDoNotDependOnWhereReadsEnd()
    {
        Fuzzer fuzzer;
        const QByteArray stream = rpc::frame({{"id", 1}}) + "X: y\r\ncontent-length:0\r\n\r\n" +
                                  rpc::frame({{"method", "\r\n\r\né"}});
        fuzzer.run(stream, [&](const QByteArray& input) {
            const QByteArrayList bodies = bodiesIn(input, input.size());
            [&] { QCOMPARE(bodiesIn(input, 1 + fuzzer.below(20)), bodies); }();
            return bodies.size() == 3 && !bodies.contains("lost");
        });
    }

    void aRecordIsRefusedOrSurvivesBeingWrittenAgain()
    {
        Fuzzer().run(QByteArray::fromStdString(fileOf(sampleRecord())),
                     [](const QByteArray& input) {
                         std::optional<spool::Record> record;
                         try {
                             record = spool::decode(input.toStdString());
                         } catch (const std::runtime_error&) {
                             return false;
                         }
                         checkRecord(*record);
                         return true;
                     });
    }

    void aRecordCutAnywhereIsRefusedOrHasEveryRefAndNoOutcome()
    {
        const std::string whole = fileOf(sampleRecord());
        const std::string start = encode(sampleRecord());
        for (size_t size = 0; size < whole.size(); ++size) {
            if (size < start.size())
                VERIFY_CONTAINS(errorOf([&] { spool::decode(whole.substr(0, size)); }),
                                "cut short");
            else
                QVERIFY(fileOf(spool::decode(whole.substr(0, size))) == start);
        }
    }

    void aReportVouchesOnlyForWhatWasTracedAndAccepted()
    {
        const QByteArray output = "To https://me:token@example.test/r.git\n"
                                  "   aaaaaaa..bbbbbbb  main -> main\n"
                                  "*\trefs/tags/é:refs/tags/é\t[new tag]\n"
                                  " ! [remote rejected] old (hook declined)";
        const QByteArray sent = "packet:  push> ";
        const QByteArray trace =
            sent + idA + ' ' + idB + " refs/heads/main\\0 report-status\n" + sent + noId + ' ' +
            idA + " refs/tags/\\303\\251\n" + sent + idA + ' ' + noId + " refs/heads/old\n" +
            "packet: push< ok refs/heads/main\npacket: push< ng refs/heads/old declined\n";
        const auto vouchesForTwo = [](const QByteArray& file, const QByteArray& traced) {
            try {
                const capture::Report report = capture::parseReport(file, traced);
                checkReport(report, traced);
                return report.lines.size() == 3 && report.lines[0].command &&
                       report.lines[1].command;
            } catch (const Error&) {
                return false;
            }
        };
        const QByteArray file = reportOf(output);
        Fuzzer().run(file, [&](const auto& input) { return vouchesForTwo(input, trace); });
        Fuzzer().run(trace, [&](const auto& input) { return vouchesForTwo(file, input); });
        Fuzzer().run(output,
                     [&](const auto& text) { return vouchesForTwo(reportOf(text), trace); });
    }

    void aReflogLineIsRefusedOrHasIdsAndATime()
    {
        const QByteArray sample = idA + ' ' + idB + " A <a@b> 1800000000 +0100\tupdate by push";
        Fuzzer().run(sample, [](const QByteArray& input) {
            // With no byte to spare, so that a sanitizer sees a read past the end.
            const std::vector<char> exact(input.begin(), input.end());
            const auto line = spool::ReflogLine::parse({exact.data(), exact.size()});
            if (line)
                checkLine(*line);
            return line.has_value();
        });
    }
};

REGISTER_TEST_SUITE(ReadersTest)
#include "readers_test.moc"

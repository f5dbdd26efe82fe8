#include "base/error.h"
#include "bench/rows/rows.h"
#include "support/paths.h"
#include "support/sandbox.h"
#include "terminal/output.h"

#include <QRegularExpression>

namespace githook::bench
{

void magitRow(Verdicts& verdicts)
{
    test::Sandbox sandbox;
    sandbox.directory = test::sourcePath(".");
    sandbox.environment.insert("GITHOOK_BUILD", test::getProgramPath("."));
    sandbox.environment.insert("BENCH_TAGS", qEnvironmentVariable("BENCH_TAGS", "1000"));
    const QString output = sandbox.sh("emacs --batch -L elisp -L tests/elisp "
                                      "-l tests/bench/magit_refresh.el -f bench-run");
    for (const QString& line : output.split('\n'))
        terminal::print("  " + line);
    const auto share = QRegularExpression(R"(Added to a Magit refresh: ([\d.]+)%)").match(output);
    if (!share.hasMatch())
        throw Error("magit_refresh.el did not print what githook adds");
    verdicts.atMost("added to a refresh", share.captured(1).toDouble(), "%", 2);
}

} // namespace githook::bench

#include "analyzer/target/target.h"
#include "cli/commands/commands.h"
#include "debugger/launch/replay.h"
#include "report/text/terminal.h"
#include "suite/files/folder.h"
#include "support/error.h"
#include "support/signals.h"
#include "support/size.h"

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

std::string describe(const debugger::ReplayResult& result) {
  if (result.hung) return "did not end in time (--max-time)";
  std::string text = fmt::format("exit status {}", result.exitStatus);
  if (result.signal != 0) text = "killed by " + nameOfSignal(result.signal);
  return result.sanitizerReport ? "sanitizer report, " + text : text;
}

} // namespace

int replayCommand(const ReplayOptions& options, const std::function<void(suite::Test&)>& adapt) {
  const std::vector<std::filesystem::path> files = suite::testsIn(options.testOrSuite);
  const analyzer::NamedProgram target(options.targets, options.flags);
  const bool isSuite = std::filesystem::is_directory(options.testOrSuite);
  size_t failed = 0;
  size_t damaged = 0;
  for (const std::filesystem::path& file : files) {
    suite::Test test;
    try {
      test = suite::readTest(file);
      if (adapt) adapt(test);
    } catch (const UserError& error) {
      report::printError(error.what(), error.remedy());
      ++damaged;
      continue;
    }
    const debugger::ReplayResult result =
        debugger::replay({target.binary(), test.arguments, test.inputFunctions,
                          std::chrono::milliseconds(static_cast<int64_t>(options.seconds * 1000))},
                         test.input);
    const bool fails = result.signal != 0 || result.sanitizerReport || result.hung;
    failed += fails;
    if (fails || !isSuite)
      fmt::print(stderr, "breakpath: {}: {}\n", report::shownPath(file),
                 report::styled(stderr, fails ? report::Style::Error : report::Style::Bold,
                                describe(result)));
    if (!fails && test.outcome.bug && !isSuite)
      fmt::print(stderr,
                 "breakpath: the test was written for a bug ({}). Many do not crash an ordinary "
                 "build; try one with -fsanitize=address.\n",
                 report::shownPath(*test.outcome.bug));
  }
  if (isSuite)
    fmt::print(stderr, "breakpath: {} run, {} crashed\n", counted(files.size() - damaged, "test"),
               failed);
  return failed > 0 ? foundBug : damaged > 0 ? cannotStart : clean;
}

} // namespace breakpath::cli

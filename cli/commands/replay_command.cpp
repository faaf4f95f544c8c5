#include "analyzer/target/target.h"
#include "cli/commands/commands.h"
#include "debugger/launch/replay.h"
#include "report/text/terminal.h"
#include "suite/files/folder.h"
#include "support/error.h"
#include "support/signals.h"
#include "support/size.h"

#include <llvm/Support/MemoryBuffer.h>

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

std::string describe(const debugger::ReplayResult& result) {
  if (result.hung) return "did not end in time (--max-time)";
  std::string text = fmt::format("exit status {}", result.exitStatus);
  if (result.signal != 0) text = "killed by " + nameOfSignal(result.signal);
  return result.sanitizerReport ? "sanitizer report, " + text : text;
}

/// By one of its messages, as the binary may be stripped.
bool hasLibFuzzer(const std::filesystem::path& binary) {
  const auto file = llvm::MemoryBuffer::getFile(binary.native(), false, false);
  if (!file) return false;
  const llvm::StringRef bytes = (*file)->getBuffer();
  return bytes.contains("ERROR: libFuzzer: deadly signal");
}

/// These have libFuzzer run standard input once, with no thread, timer or handler of its own.
std::vector<std::string> flagsForLibFuzzer() {
  std::vector<std::string> flags{"-rss_limit_mb=0", "-timeout=0", "-detect_leaks=0",
                                 "-verbosity=0"};
  for (const char* signal :
       {"segv", "bus", "abrt", "ill", "fpe", "int", "term", "xfsz", "usr1", "usr2"})
    flags.push_back(fmt::format("-handle_{}=0", signal));
  flags.insert(flags.end(), {"/dev/stdin", "-ignore_remaining_args=1"});
  return flags;
}

} // namespace

int replayCommand(const ReplayOptions& options, const std::function<void(suite::Test&)>& adapt) {
  const std::vector<std::filesystem::path> files = suite::testsIn(options.testOrSuite);
  const analyzer::NamedProgram target(options.targets, options.flags);
  const bool isSuite = std::filesystem::is_directory(options.testOrSuite);
  const std::vector<std::string> firstArguments =
      hasLibFuzzer(target.binary()) ? flagsForLibFuzzer() : std::vector<std::string>{};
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
    test.arguments.insert(test.arguments.begin(), firstArguments.begin(), firstArguments.end());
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

#include "cli/arguments/run_flags.h"
#include "cli/arguments/values.h"
#include "cli/commands/function_commands.h"
#include "cli/step/step_command.h"
#include "debugger/runtime/protocol.h"
#include "suite/files/corpus.h"
#include "suite/files/layout.h"
#include "suite/test.h"
#include "support/error.h"
#include "support/files.h"

#include <algorithm>
#include <memory>

namespace breakpath::cli {
namespace {

using suite::RunOptions;

/// A test does not say what sizes its input could have had. It gets room to grow.
void makeRoomFor(const debugger::Input& input, RunOptions& options) {
  constexpr uint64_t leastRoom = 64;
  interp::InputOptions& sizes = options.interpreter.input;
  const auto widen = [&](const char* flag, interp::SizeRange& range, const std::string& bytes) {
    if (!options.flags.contains(flag)) range.greatest = std::max(range.greatest, bytes.size());
  };
  widen("--stdin", sizes.standardInput, input.standardInput);
  const bool hasStrings = !sizes.strings.empty();
  for (const auto& [channel, name, bytes, isAbsent] : input.strings) {
    if (channel == debugger::Channel::Connection)
      widen("--socket", sizes.connection, bytes);
    else if (channel != debugger::Channel::Object && !hasStrings)
      sizes.strings.push_back({channel, name, {0, std::max(leastRoom, bytes.size())}});
  }
}

void openTest(const std::filesystem::path& file, StepOptions& step) {
  RunOptions& options = step.run;
  const suite::Test test = suite::readTest(file);
  const std::filesystem::path folder =
      std::filesystem::absolute(file).lexically_normal().parent_path();
  if (folder.filename() == suite::layout::testsName &&
      suite::layout::hasReport(folder.parent_path()))
    inheritFlags(folder.parent_path(), options, false);
  if (options.arguments.empty()) options.arguments = test.arguments;
  std::vector<std::string>& functions = options.interpreter.input.functions;
  for (const std::string& function : test.inputFunctions)
    if (std::ranges::count(functions, function) == 0) functions.push_back(function);
  if (test.outcome.bug && isListOfChecks(*test.outcome.bug))
    addChecks(*test.outcome.bug, options.interpreter.checks);
  options.interpreter.checks.allocationFailure |=
      std::ranges::count(functions, runtime::allocationFunction) > 0;
  chooseOneFunction(options);
  makeRoomFor(test.input, options);
  step.input = test.input;
  step.goesToBug = test.outcome.bug.has_value();
}

void openSeed(StepOptions& step) {
  const std::vector<debugger::Input> seeds =
      suite::readSeeds(step.run.seeds, step.run.interpreter.input);
  if (seeds.empty()) throw UserError("--seed names no input", "give a file, or a folder with one");
  makeRoomFor(seeds.front(), step.run);
  step.input = seeds.front();
}

} // namespace

void addStepCommand(Commands& commands) {
  const auto options = std::make_shared<StepOptions>();
  Command& command =
      commands.emplace_back("step", "Step through the program, with formulas beside its values");
  addRunFlags(command, options->run);
  // These are about a suite, or about checking breakpath itself.
  std::erase_if(command.flags, [](const Flag& flag) {
    return flag.name == "--out" || flag.name == "--stats" || flag.name == "--stops" ||
           flag.name == "--verify" || flag.name == "--inputs";
  });
  command.flag("--seed").help = "Start with this input: a file, or the first of a corpus";
  command.flag("--max-time").help = "Pause a command after this long [60]";
  const auto test = std::make_shared<std::filesystem::path>();
  command
      .addValue("--test", "FILE", "Start with this test's input, and go to its bug",
                [test](const std::string& path) { *test = path; })
      .excludes = {"--seed"};
  command.addValue(
      "--script", "FILE", "Carry out these commands before those on standard input",
      [options](const std::string& path) { options->script += readFile(path) + "\n"; });
  command.addSwitch("--timing", "Say how long each command took",
                    [options] { options->showsTimes = true; });
  command.footer =
      "The program's own arguments go after --. At the prompt, `help` lists the commands.";
  command.start = [options, test](const Given& given) {
    completeOptions(given, options->run);
    if (test->empty())
      chooseOneFunction(options->run);
    else
      openTest(*test, *options);
    if (!options->run.seeds.empty()) openSeed(*options);
    options->run.interpreter.input.isAutomatic = false;
    return stepCommand(std::move(*options));
  };
}

} // namespace breakpath::cli

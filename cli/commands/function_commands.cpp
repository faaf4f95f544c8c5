#include "cli/commands/function_commands.h"

#include "cli/commands/console.h"
#include "cli/commands/function_survey.h"
#include "report/text/terminal.h"
#include "suite/calls/values.h"
#include "suite/files/function_files.h"
#include "suite/files/layout.h"
#include "support/size.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

namespace fs = std::filesystem;
using analyzer::FunctionSet;
using analyzer::Unmakeable;
using debugger::Library;
using suite::RunOptions;
using Clock = Cancellation::Clock;

bool startsAtMain(RunOptions& options) {
  if (options.functions == std::vector<std::string>{"main"}) {
    options.functions.clear();
    options.flags.erase("--function");
  }
  return options.functions.empty();
}

const FunctionSet::Function& onlyOneOf(const Functions& chosen, const FunctionSet& functions) {
  if (chosen.size() == 1) return *chosen[0];
  std::vector<std::string> names;
  for (const FunctionSet::Function* each : chosen | std::views::take(4))
    names.push_back(shellWord(functions.nameOf(*each)));
  throw UserError(
      fmt::format("this command takes one function, and --function names {}", chosen.size()),
      "name one, such as " + llvm::join(names, " or "));
}

UserError refusalOf(const std::string& function, const Unmakeable& failure) {
  return {fmt::format("no driver can be made for `{}`: {}", function, failure.reason),
          "write a harness for it, or name a function that calls it"};
}

/// Gives what `make` does, and refuses a function whose arguments cannot be made.
template <typename Make>
auto madeFor(const FunctionSet::Function& function, const FunctionSet& functions, Make make) {
  try {
    return make();
  } catch (const Unmakeable& failure) {
    throw refusalOf(functions.nameOf(function), failure);
  }
}

} // namespace

int forEachFunction(RunOptions options, const FunctionCommand& command) {
  if (startsAtMain(options)) return command.start(std::move(options), "");
  printWarningsOf(options);
  options.latestEnd = Clock::now() + std::chrono::duration_cast<Clock::duration>(
                                         std::chrono::duration<double>(options.limits.seconds));
  FunctionSet functions(options, Library::Analysis, cancellationBySignals());
  const Functions chosen = functions.select(options.functions);
  if (chosen.size() == 1 && llvm::none_of(options.functions, analyzer::isGlob)) {
    std::shared_ptr<const suite::Driver> driver;
    try {
      driver = functions.build(*chosen[0], options.interpreter.checks.leak);
    } catch (const Unmakeable& failure) {
      // A new suite says so, as it would among others. One that is there is worth more.
      if (!command.canResume || options.resumes)
        throw refusalOf(functions.nameOf(*chosen[0]), failure);
      options.latestEnd = Clock::time_point::max();
    }
    if (driver) return startWith(std::move(driver), options, command, "");
  }
  return surveyFunctions(options, command, functions, chosen);
}

void chooseOneFunction(RunOptions& options) {
  if (startsAtMain(options)) return;
  printWarningsOf(options);
  const Cancellation never;
  FunctionSet functions(options, Library::Analysis, never);
  const FunctionSet::Function& function = onlyOneOf(functions.select(options.functions), functions);
  analyzer::adopt(
      madeFor(function, functions,
              [&] { return functions.build(function, options.interpreter.checks.leak); }),
      options);
}

int replayCalls(const ReplayOptions& options) {
  const fs::path& given = options.testOrSuite;
  const fs::path whole =
      fs::is_directory(given) ? given : fs::absolute(given).parent_path().parent_path();
  // What is to be replayed, and the suite that it is of.
  std::vector<std::pair<fs::path, fs::path>> parts;
  const bool isInSuite = suite::layout::hasReport(whole);
  if (isInSuite && whole == given)
    for (const suite::FunctionEntry& entry : suite::readFunctionList(whole))
      if (entry.obstacle.empty()) parts.emplace_back(whole / entry.folder, whole / entry.folder);
  if (parts.empty()) parts.emplace_back(given, whole);

  const Cancellation never;
  std::optional<FunctionSet> functions;
  int status = clean;
  for (const auto& [tests, folder] : parts) {
    const auto recorded = isInSuite ? suite::readDriver(folder) : nullptr;
    RunOptions run{.targets = options.targets,
                   .functions = options.functions,
                   .sources = {.flags = options.flags}};
    if (recorded && (run.functions.empty() || parts.size() > 1))
      run.functions = {recorded->plan.function};
    if (startsAtMain(run)) return replayCommand(options);
    printWarningsOf(run);
    if (!functions) functions.emplace(run, Library::Replay, never);
    const FunctionSet::Function& function = onlyOneOf(functions->select(run.functions), *functions);
    const auto driver =
        madeFor(function, *functions, [&] { return functions->build(function, false); });
    if (parts.size() > 1) fmt::print(stderr, "breakpath: {}\n", forTerminal(driver->plan.function));
    // A fix may have changed what the driver takes.
    const int own = replayCommand(
        {tests, {driver->program.binary}, {}, {}, options.seconds}, [&](suite::Test& test) {
          if (recorded) test.input = carriedOver(test.input, recorded->plan, driver->plan);
        });
    if (status != foundBug && own != clean) status = own;
  }
  return status;
}

int driverCommand(RunOptions options) {
  printWarningsOf(options);
  const Cancellation never;
  FunctionSet functions(options, Library::Analysis, never);
  const Functions chosen = functions.select(options.functions);
  if (options.out.empty()) {
    const FunctionSet::Function& function = onlyOneOf(chosen, functions);
    report::print("{}",
                  madeFor(function, functions, [&] { return functions.harnessFor(function); }));
    return clean;
  }
  makeOutFolder(options.out);
  const std::vector<std::string> names = fileNamesFor(chosen, functions);
  size_t made = 0;
  for (const auto& [function, name] : llvm::zip(chosen, names)) {
    try {
      writeFile(options.out / (name + (function->isCpp ? ".cpp" : ".c")),
                functions.harnessFor(*function));
      ++made;
    } catch (const Unmakeable& failure) {
      report::print("{}: no driver: {}\n", forTerminal(functions.nameOf(*function)),
                    forTerminal(failure.reason));
    }
  }
  report::print("{} for {} in {}\n", counted(made, "driver"), counted(chosen.size(), "function"),
                forTerminal(options.out.string()));
  return made == chosen.size() ? clean : incomplete;
}

} // namespace breakpath::cli

// The command lines of run, update, sites, replay, count and driver.
#include "cli/arguments/run_flags.h"
#include "cli/arguments/values.h"
#include "cli/commands/function_commands.h"
#include "suite/files/layout.h"

#include <array>
#include <memory>

namespace breakpath::cli {
namespace {

using suite::RunOptions;

void addClusterFlag(Command& command) {
  command
      .addValue("--cluster", "slurm", "Run the --jobs as a job array, and gather them",
                [](const std::string& text) {
                  parseChoice("--cluster", text, std::array<std::string_view, 1>{"slurm"});
                })
      .excludes = {"--resume", "--function"};
}

/// The suite of one function among several has its own sizes and inputs.
void inheritFromPart(const std::filesystem::path& suite, RunOptions& options) {
  if (options.resumes) options.flags.erase("--input-size");
  if (suite::layout::hasReport(suite)) inheritFlags(suite, options, false);
}

/// Those that a suite of several functions has from other functions than that in `folder`.
std::vector<suite::Finding> bugsOfOthers(const std::filesystem::path& whole,
                                         const std::string& folder) {
  std::vector<suite::Finding> bugs = suite::layout::readResults(whole).bugs;
  std::erase_if(bugs,
                [&](const suite::Finding& bug) { return bug.test.starts_with(folder + '/'); });
  return bugs;
}

void addRun(Commands& commands) {
  const auto options = std::make_shared<RunOptions>();
  Command& command =
      commands.emplace_back("run", "Explore the program, report bugs, write a test suite");
  addRunFlags(command, *options);
  addJobsFlag(command, *options);
  addRangeFlag(command, *options).excludes = {"--resume"};
  command.addSwitch("--resume", "Go on with the unfinished suite in --out",
                    [options] { options->resumes = true; });
  addClusterFlag(command);
  command.start = [options](const Given& given) {
    completeOptions(given, *options);
    if (options->resumes) inheritFlags(options->out, *options, true);
    if (given.has("--cluster")) return slurmCommand(*options);
    return forEachFunction(
        *options, {.start = [](RunOptions own, auto&) { return runCommand(std::move(own)); },
                   .prepare =
                       [](RunOptions& own, auto&) {
                         if (own.resumes) inheritFromPart(own.out, own);
                       },
                   .writesSuite = true,
                   .canResume = true});
  };
}

void addUpdate(Commands& commands) {
  const auto options = std::make_shared<RunOptions>();
  const auto flags = std::make_shared<UpdateFlags>();
  Command& command = commands.emplace_back("update", "Bring a suite up to date with the program");
  command
      .addValue("--from", "SUITE", "The old suite, which also gives the other flags",
                into(flags->from))
      .isRequired = true;
  command.addValue("--fail-on", "any|new", "Which bugs give exit status 1 [any]",
                   [flags](const std::string& text) {
                     flags->failsOnlyOnNewBugs =
                         parseChoice("--fail-on", text,
                                     std::array<std::string_view, 2>{"any", "new"}) == 1;
                   });
  addRunFlags(command, *options);
  addJobsFlag(command, *options);
  command.flag("--out").help = "The folder for the new suite [that of the old]";
  Flag& check = command.flag("--check");
  check.help = "Alone: write nothing, and fail if it is out of date. With LIST: as for run";
  check.isValue = isListOfChecks;
  check.read = [flags, readList = check.read](const std::string& text) {
    flags->onlyChecks |= text.empty();
    readList(text);
  };
  command.start = [options, flags](const Given& given) {
    completeOptions(given, *options);
    inheritFlags(flags->from, *options, false);
    if (!given.has("--out")) options->out = flags->from;
    const auto start = [flags](RunOptions own, const std::filesystem::path& folder) -> int {
      UpdateFlags ofPart = *flags;
      if (folder.empty()) return updateCommand(std::move(own), ofPart);
      ofPart.from /= folder;
      ofPart.knownBugs = bugsOfOthers(flags->from, folder);
      return suite::layout::hasReport(ofPart.from) ? updateCommand(std::move(own), ofPart)
                                                   : addFunctionCommand(own, ofPart);
    };
    return forEachFunction(
        *options, {.start = start,
                   .prepare = [flags](RunOptions& own,
                                      auto& folder) { inheritFromPart(flags->from / folder, own); },
                   .writesSuite = !flags->onlyChecks,
                   .from = flags->from});
  };
}

void addSites(Commands& commands) {
  const auto options = std::make_shared<RunOptions>();
  Command& command =
      commands.emplace_back("sites", "List the breakpoints that the static pass picks");
  addTargetFlags(command, *options);
  command.start = [options](const Given&) {
    chooseOneFunction(*options);
    return sitesCommand(*options);
  };
}

void addReplay(Commands& commands) {
  const auto options = std::make_shared<ReplayOptions>();
  Command& command = commands.emplace_back("replay", "Run tests natively, on any build");
  command.addOperand("TEST_OR_SUITE", "A test's file, or a suite's folder",
                     into(options->testOrSuite));
  command
      .addOperand("PROGRAM", "Any build of the program, or its source files",
                  into(options->targets))
      .takesMany = true;
  addCompilerFlags(command, options->flags);
  addFunctionFlag(command, options->functions).help =
      "The function that the tests call [that of their suite]";
  command.addValue(
      "--max-time", "SECONDS", "End a test that takes longer [10]",
      [options](const std::string& text) { options->seconds = parseSeconds("--max-time", text); });
  command.start = [options](const Given&) { return replayCalls(*options); };
}

void addCount(Commands& commands) {
  const auto options = std::make_shared<RunOptions>();
  Command& command = commands.emplace_back("count", "Count the inputs of each path, line and bug");
  addInputFlags(command, *options);
  addCheckFlag(command, options->interpreter);
  addLimits(command, *options);
  addSolverFlags(command, options->solver);
  command.start = [options](const Given& given) {
    completeOptions(given, *options);
    options->interpreter.input.isAutomatic = false;
    return forEachFunction(*options,
                           {[](RunOptions own, auto&) { return countCommand(std::move(own)); }});
  };
}

void addDriver(Commands& commands) {
  const auto options = std::make_shared<RunOptions>();
  options->out.clear();
  Command& command = commands.emplace_back(
      "driver", "Print the driver of a function, to edit and use as a harness");
  addSourceFlags(command, *options);
  Flag& function = command.flag("--function");
  function.help = "The function; with --out, also a glob or several";
  function.isRequired = true;
  command.addValue("--out", "DIR", "Write a file for each function there [standard output]",
                   into(options->out));
  command.footer =
      "Exit status: 0 written, 2 could not start, 3 some of the functions have no driver.";
  command.start = [options](const Given&) { return driverCommand(*options); };
}

} // namespace

void addRunCommands(Commands& commands) {
  for (const auto add : {addRun, addUpdate, addSites, addReplay, addCount, addDriver})
    add(commands);
}

} // namespace breakpath::cli

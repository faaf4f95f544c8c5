// The command lines of run, update, sites, replay and count.
#include "cli/arguments/run_flags.h"
#include "cli/arguments/values.h"
#include "cli/commands/commands.h"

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
      .excludes = {"--resume"};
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
    return given.has("--cluster") ? slurmCommand(*options) : runCommand(*options);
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
    return updateCommand(*options, *flags);
  };
}

void addSites(Commands& commands) {
  const auto options = std::make_shared<RunOptions>();
  Command& command =
      commands.emplace_back("sites", "List the breakpoints that the static pass picks");
  addTargetFlags(command, *options);
  command.start = [options](const Given&) { return sitesCommand(*options); };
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
  command.addValue(
      "--max-time", "SECONDS", "End a test that takes longer [10]",
      [options](const std::string& text) { options->seconds = parseSeconds("--max-time", text); });
  command.start = [options](const Given&) { return replayCommand(*options); };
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
    return countCommand(*options);
  };
}

} // namespace

void addRunCommands(Commands& commands) {
  for (const auto add : {addRun, addUpdate, addSites, addReplay, addCount}) add(commands);
}

} // namespace breakpath::cli

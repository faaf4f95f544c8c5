#include "cli/arguments/run_flags.h"

#include "cli/arguments/parser.h"
#include "cli/arguments/saved_flags.h"
#include "cli/arguments/values.h"
#include "debugger/runtime/protocol.h"
#include "solver/store.h"
#include "support/error.h"

#include <algorithm>
#include <array>

namespace breakpath::cli {
namespace {

using suite::RunOptions;

void addStringFlags(Command& command, interp::InputOptions& input) {
  const auto add = [&](const char* flag, const char* type, debugger::Channel channel,
                       const char* help) {
    command.addValue(flag, type, help, [&input, flag, channel](const std::string& text) {
      addInputString(flag, channel, text, input.strings);
      input.setDefaultSize(input.defaultSize);
    });
  };
  add("--arg", "SIZE", debugger::Channel::Argument, "One more argument is input");
  add("--env", "NAME:SIZE", debugger::Channel::Variable, "This variable's value is input");
  add("--file", "PATH:SIZE", debugger::Channel::File, "This file's contents are input");
}

void noteFlags(const Given& given, RunOptions& options) {
  for (auto [flag, values] : given.values) {
    std::erase(values, "");
    if (isSaved(flag) && !values.empty()) options.flags[flag] = std::move(values);
  }
  if (!given.programArguments.empty())
    options.flags["--"] = options.arguments = given.programArguments;
}

} // namespace

void addCompilerFlags(Command& command, std::vector<std::string>& flags) {
  command.addValue("--cflags", "FLAGS", "Compiler flags that the sources need, such as -I and -D",
                   [&](const std::string& text) {
                     std::ranges::copy(splitFlags(text), std::back_inserter(flags));
                   });
}

Flag& addFunctionFlag(Command& command, std::vector<std::string>& functions) {
  return command.addValue(
      "--function", "NAME",
      "Start at this function, with generated arguments; a glob, or repeated, for many [main]",
      into(functions));
}

void addSourceFlags(Command& command, RunOptions& options) {
  command
      .addOperand(
          "TARGET",
          "A binary built with -g, or source files; with --function, libraries and objects too",
          into(options.targets))
      .takesMany = true;
  command.addValue("-p", "BUILD_DIR", "The folder of compile_commands.json",
                   into(options.sources.buildDirectory));
  addCompilerFlags(command, options.sources.flags);
  command.addValue(
      "--source-map", "OLD=NEW", "Sources that were under OLD are now under NEW",
      [&](const std::string& text) { options.sources.sourceMap.push_back(parseSourceMap(text)); });
  addFunctionFlag(command, options.functions);
}

void addTargetFlags(Command& command, RunOptions& options) {
  addSourceFlags(command, options);
  command.addValue("--input-function", "NAME", "This function's result is input, as rand's is",
                   into(options.interpreter.input.functions));
  addStringFlags(command, options.interpreter.input);
}

void addCheckFlag(Command& command, interp::Options& options) {
  command.addValue(
      "--check", "LIST",
      "Also signed-overflow, shift, leak, uninitialized-read, allocation-failure; all, none",
      [&](const std::string& text) {
        addChecks(text, options.checks);
        std::vector<std::string>& functions = options.input.functions;
        if (options.checks.allocationFailure &&
            std::ranges::count(functions, runtime::allocationFunction) == 0)
          functions.emplace_back(runtime::allocationFunction);
      });
}

void addLimits(Command& command, RunOptions& options) {
  suite::Limits& limits = options.limits;
  command.addValue(
      "--max-time", "SECONDS", "Stop after this long [60]",
      [&](const std::string& text) { limits.seconds = parseSeconds("--max-time", text); });
  command.addValue(
      "--max-depth", "N", "Cut a path after this many forks [10000]",
      [&](const std::string& text) { limits.depth = parseAmount("--max-depth", text, 1 << 30); });
  command.addValue(
      "--max-paths", "N", "Stop after this many paths [1000000]",
      [&](const std::string& text) { limits.paths = parseAmount("--max-paths", text); });
  command.addValue("--max-memory", "SIZE", "Stop when breakpath takes this much memory [4G]",
                   [&](const std::string& text) {
                     options.solver.memoryLimit = limits.memory = parseAmount("--max-memory", text);
                   });
  command.addValue("--access-budget", "N",
                   "Nodes for which a long loop that cannot be proved is checked [256M]",
                   [&](const std::string& text) {
                     options.interpreter.accessBudget = parseAmount("--access-budget", text);
                   });
}

void addStoreFlag(Command& command, std::vector<std::string>& stores) {
  command.addValue(
      "--store", "PATH|redis://...|none",
      "Where answers are kept, nearest first; repeatable [BREAKPATH_STORE, or the cache folder]",
      into(stores));
}

void addSolverFlags(Command& command, solver::SolverOptions& options) {
  addStoreFlag(command, options.stores);
  command.addValue("--solver-time", "SECONDS", "Give up on a query after this long [10]",
                   [&](const std::string& text) {
                     const std::chrono::duration<double> limit(parseSeconds("--solver-time", text));
                     options.timeLimit = std::chrono::ceil<std::chrono::milliseconds>(limit);
                   });
  command.addValue(
      "--solver-layers", "LIST", "Keep only these layers, to measure them [all]",
      [&](const std::string& text) { options.layers = solver::parseSolverLayers(text); });
  command.addValue("--solver-log", "FILE",
                   "Append the queries that reach CaDiCaL or Z3, in SMT-LIB",
                   [&](const std::string& text) { options.log = text; });
}

void addInputFlags(Command& command, RunOptions& options) {
  interp::InputOptions& input = options.interpreter.input;
  addTargetFlags(command, options);
  command.addValue("--stdin", "SIZE", "Bytes of standard input: N, MIN..MAX or auto [auto]",
                   [&](const std::string& text) {
                     input.standardInput = parseInputSize("--stdin", text);
                     input.setDefaultSize(input.defaultSize);
                   });
  command.addValue("--socket", "SIZE", "Bytes that each connection receives [auto]",
                   [&](const std::string& text) {
                     input.connection = parseInputSize("--socket", text);
                     input.setDefaultSize(input.defaultSize);
                   });
}

void addGateFlags(Command& command, RunOptions& options) {
  command.addValue("--suppress", "FILE",
                   "Findings that are known and accepted [.breakpath-suppress]",
                   into(options.suppressFile));
  command.addValue("--min-coverage", "PERCENT",
                   "Exit status 1 if a smaller share of the reachable branches was reached",
                   [&](const std::string& text) {
                     options.leastCoverage = parsePercent("--min-coverage", text);
                   });
}

void addRunFlags(Command& command, RunOptions& options) {
  addInputFlags(command, options);
  command.addValue("--inputs", "auto|named",
                   "Whether all that the program takes is input, or only what flags name [auto]",
                   [&](const std::string& text) {
                     options.interpreter.input.isAutomatic =
                         parseChoice("--inputs", text,
                                     std::array<std::string_view, 2>{"auto", "named"}) == 0;
                   });
  command.addValue("--input-size", "N", "The greatest size that auto starts with [64]",
                   [&](const std::string& text) {
                     options.interpreter.input.setDefaultSize(
                         parseAmount("--input-size", text, 64 << 10));
                   });
  command.addValue("--seed", "PATH", "Start from these inputs: a file, a corpus or a suite",
                   into(options.seeds));
  command.addValue(
      "--coverage", "LEVEL", "What is guaranteed: branch, error, context or path [error]",
      [&](const std::string& text) {
        options.coverage = merge::Coverage(parseChoice("--coverage", text, merge::coverageNames));
      });
  command.addValue("--stops", "region|every", "One stop for a run of sites, or for each [region]",
                   [&](const std::string& text) {
                     options.interpreter.stops = interp::Stops(parseChoice(
                         "--stops", text, std::array<std::string_view, 2>{"region", "every"}));
                   });
  command.addValue("--search", "auto|symbolic",
                   "With symbolic, no fuzzing engine helps, and a run repeats exactly [auto]",
                   [&](const std::string& text) {
                     options.fuzzes =
                         parseChoice("--search", text,
                                     std::array<std::string_view, 2>{"auto", "symbolic"}) == 0;
                   });
  command.addSwitch("--stop-at-bug", "End at the first finding that makes the exit status 1",
                    [&] { options.stopsAtBug = true; });
  addCheckFlag(command, options.interpreter);
  command.addSwitch(
      "--verify",
      "Run each path natively too, and check every merge and every answer of the solver",
      [&] { options.interpreter.verify = options.solver.verify = true; });
  addLimits(command, options);
  command.addValue(
      "--max-tests", "N",
      "Keep this many tests besides those of bugs and new branches [1000; all for --coverage path]",
      [&](const std::string& text) {
        options.limits.tests = text == "0" ? 0 : parseAmount("--max-tests", text);
      });
  addGateFlags(command, options);
  command.addValue("--out", "DIR", "The folder for the suite [breakpath-out]", into(options.out));
  command.addSwitch("--stats", "Say where the time went", [&] { options.showsStatistics = true; });
  addSolverFlags(command, options.solver);
  command.footer = "The program's own arguments go after --.\n"
                   "Exit status: 0 complete and no bug, 1 a bug, 2 could not start, 3 incomplete.";
}

void addJobsFlag(Command& command, RunOptions& options) {
  command.addValue(
      "--jobs", "N", "Explore in this many worker processes [1]",
      [&](const std::string& text) { options.jobs = parseAmount("--jobs", text, 1024); });
}

Flag& addRangeFlag(Command& command, RunOptions& options) {
  return command.addValue(
      "--range", "FROM_TEST..TO_TEST",
      "Follow only the paths from one test's up to another's, which is excluded",
      [&](const std::string& text) {
        std::tie(options.rangeFrom, options.rangeTo) = parseRange(text);
      });
}

void completeOptions(const Given& given, RunOptions& options) {
  options.solver.stores = solver::chooseStores(options.solver.stores);
  noteFlags(given, options);
}

void inheritFlags(const std::filesystem::path& suite, RunOptions& options, bool isResuming) {
  std::vector<std::string> words = wordsFromSuite(suite, options.flags, isResuming);
  Command command;
  addRunFlags(command, options);
  command.flag("TARGET").isRequired = false;
  try {
    noteFlags(readFlags(command, std::move(words)), options);
  } catch (const UserError& error) {
    throw UserError("the flags in " + suite.string() + " cannot be used: " + error.what(),
                    "use the version of breakpath that wrote it, or a later one");
  }
}

} // namespace breakpath::cli

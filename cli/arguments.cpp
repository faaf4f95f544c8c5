#include "cli/arguments.h"

#include "cli/saved_flags.h"
#include "cli/values.h"
#include "solver/store.h"
#include "support/error.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdio>

namespace breakpath::cli {
namespace {

using Action = std::function<int()>;
using analyzer::RunOptions;

/// A flag with one value that `take` reads. Given twice, it is read twice.
CLI::Option* addValue(CLI::App& command, const std::string& name, const std::string& type,
                      const std::string& help,
                      const std::function<void(const std::string&)>& take) {
  return command
      .add_option_function<std::vector<std::string>>(
          name, [take](const auto& values) { std::ranges::for_each(values, take); }, help)
      ->type_name(type)
      ->allow_extra_args(false);
}

void addCompilerFlags(CLI::App& command, std::vector<std::string>& flags) {
  addValue(command, "--cflags", "FLAGS", "Compiler flags that the sources need, such as -I and -D",
           [&](const std::string& text) {
             std::ranges::copy(splitFlags(text), std::back_inserter(flags));
           });
}

void addStringFlags(CLI::App& command, interp::InputOptions& input) {
  const auto add = [&](const char* flag, const char* type, debugger::Channel channel,
                       const char* help) {
    addValue(command, flag, type, help, [&input, flag, channel](const std::string& text) {
      addInputString(flag, channel, text, input.strings);
    });
  };
  add("--arg", "SIZE", debugger::Channel::Argument, "One more argument is input");
  add("--env", "NAME:SIZE", debugger::Channel::Variable, "This variable's value is input");
  add("--file", "PATH:SIZE", debugger::Channel::File, "This file's contents are input");
}

void addTargetFlags(CLI::App& command, RunOptions& options) {
  command.add_option("TARGET", options.targets, "A binary built with -g -O0, or source files")
      ->required()
      ->type_name("");
  command.add_option("-p", options.sources.buildDirectory, "The folder of compile_commands.json")
      ->type_name("BUILD_DIR");
  addCompilerFlags(command, options.sources.flags);
  addValue(
      command, "--source-map", "OLD=NEW", "Sources that were under OLD are now under NEW",
      [&](const std::string& text) { options.sources.sourceMap.push_back(parseSourceMap(text)); });
  addValue(command, "--input-function", "NAME", "This function's result is input, as rand's is",
           [&](const std::string& name) { options.interpreter.input.functions.push_back(name); });
  addStringFlags(command, options.interpreter.input);
}

void addLimits(CLI::App& command, RunOptions& options) {
  analyzer::Limits& limits = options.limits;
  addValue(command, "--max-time", "SECONDS", "Stop after this long [60]",
           [&](const std::string& text) { limits.seconds = parseSeconds("--max-time", text); });
  addValue(
      command, "--max-depth", "N", "Cut a path after this many forks [10000]",
      [&](const std::string& text) { limits.depth = parseAmount("--max-depth", text, 1 << 30); });
  addValue(command, "--max-paths", "N", "Stop after this many paths [1000000]",
           [&](const std::string& text) { limits.paths = parseAmount("--max-paths", text); });
  addValue(command, "--max-memory", "SIZE", "Stop when breakpath takes this much memory [4G]",
           [&](const std::string& text) { limits.memory = parseAmount("--max-memory", text); });
  addValue(command, "--access-budget", "N",
           "Nodes for which a loop that input does not reach is checked [2000000]",
           [&](const std::string& text) {
             options.interpreter.accessBudget = parseAmount("--access-budget", text);
           });
}

void addStoreFlag(CLI::App& command, std::vector<std::string>& stores) {
  addValue(
      command, "--store", "PATH|redis://...|none",
      "Where answers are kept, nearest first; repeatable [BREAKPATH_STORE, or the cache folder]",
      [&](const std::string& address) { stores.push_back(address); });
  command.parse_complete_callback([&] { stores = solver::chooseStores(stores); });
}

void addSolverFlags(CLI::App& command, solver::SolverOptions& options) {
  addStoreFlag(command, options.stores);
  addValue(command, "--solver-time", "SECONDS", "Give up on a query after this long [10]",
           [&](const std::string& text) {
             const std::chrono::duration<double> limit(parseSeconds("--solver-time", text));
             options.timeLimit = std::chrono::ceil<std::chrono::milliseconds>(limit);
           });
  addValue(command, "--solver-layers", "LIST", "Keep only these layers, to measure them [all]",
           [&](const std::string& text) { options.layers = solver::parseSolverLayers(text); });
}

void addInputFlags(CLI::App& command, RunOptions& options) {
  addTargetFlags(command, options);
  addValue(command, "--stdin", "SIZE", "Bytes of standard input: N, or MIN..MAX [0..64]",
           [&](const std::string& text) {
             options.interpreter.input.standardInput = parseInputSize("--stdin", text);
           });
  addValue(command, "--socket", "SIZE", "Bytes that each connection receives [0..64]",
           [&](const std::string& text) {
             options.interpreter.input.connection = parseInputSize("--socket", text);
           });
}

void addRunFlags(CLI::App& command, RunOptions& options) {
  addInputFlags(command, options);
  addValue(command, "--seed", "PATH", "Start from these inputs: a file, a corpus or a suite",
           [&](const std::string& path) { options.seeds.emplace_back(path); });
  addValue(
      command, "--coverage", "LEVEL", "What is guaranteed: branch, error, context or path [error]",
      [&](const std::string& text) {
        options.coverage = merge::Coverage(parseChoice("--coverage", text, merge::coverageNames));
      });
  addValue(command, "--stops", "region|every", "One stop for a run of sites, or for each [region]",
           [&](const std::string& text) {
             options.interpreter.stops = interp::Stops(
                 parseChoice("--stops", text, std::array<std::string_view, 2>{"region", "every"}));
           });
  command.add_flag_callback(
      "--verify", [&] { options.interpreter.verify = options.solver.verify = true; },
      "Run each path natively too, and check every merge and every answer of the solver");
  addLimits(command, options);
  command.add_option("--out", options.out, "The folder for the suite [breakpath-out]")
      ->type_name("DIR");
  addSolverFlags(command, options.solver);
  command.footer("The program's own arguments go after --.\n"
                 "Exit status: 0 complete and no bug, 1 a bug, 2 could not start, 3 incomplete.");
}

void addJobsFlag(CLI::App& command, RunOptions& options) {
  addValue(command, "--jobs", "N", "Explore in this many worker processes [1]",
           [&](const std::string& text) { options.jobs = parseAmount("--jobs", text, 1024); });
}

CLI::Option* addRangeFlag(CLI::App& command, RunOptions& options) {
  return addValue(command, "--range", "FROM_TEST..TO_TEST",
                  "Follow only the paths from one test's up to another's, which is excluded",
                  [&](const std::string& text) {
                    std::tie(options.rangeFrom, options.rangeTo) = parseRange(text);
                  });
}

/// The program's arguments are in `options` already.
void noteFlags(const CLI::App& command, RunOptions& options) {
  for (const CLI::Option* option : command.get_options())
    if (option->count() > 0 && isSaved(option->get_name()))
      options.flags[option->get_name()] = option->results();
  if (!options.arguments.empty()) options.flags["--"] = options.arguments;
}

/// Reads into `options` the flags that `suite` has and `options` lacks.
void inheritFlags(const std::filesystem::path& suite, RunOptions& options, bool isResuming) {
  std::vector<std::string> words = wordsFromSuite(suite, options.flags, isResuming);
  const auto dashes = std::ranges::find(words, "--");
  if (dashes != words.end()) options.arguments.assign(dashes + 1, words.end());
  CLI::App command;
  addRunFlags(command, options);
  command.get_option("TARGET")->required(false);
  // The stores are chosen already.
  command.parse_complete_callback({});
  try {
    command.parse(std::vector(std::make_reverse_iterator(dashes), words.rend()));
  } catch (const CLI::ParseError& error) {
    throw UserError("the flags in " + suite.string() + " cannot be used: " + error.what(),
                    "use the version of breakpath that wrote it, or a later one");
  }
  noteFlags(command, options);
}

void addRunCommand(CLI::App& app, RunOptions& options, Action& action) {
  CLI::App& command =
      *app.add_subcommand("run", "Explore the program, report bugs, write a test suite");
  addRunFlags(command, options);
  addJobsFlag(command, options);
  command.add_flag("--resume", options.resumes, "Go on with the unfinished suite in --out")
      ->excludes(addRangeFlag(command, options));
  addValue(command, "--cluster", "slurm", "Run the --jobs as a job array, and gather them",
           [](const std::string& text) {
             parseChoice("--cluster", text, std::array<std::string_view, 1>{"slurm"});
           })
      ->excludes("--resume");
  command.callback([&] {
    noteFlags(command, options);
    if (options.resumes) inheritFlags(options.out, options, true);
    const auto start = command.count("--cluster") > 0 ? slurmCommand : runCommand;
    action = [options, start] { return start(options); };
  });
}

void addUpdateCommand(CLI::App& app, RunOptions& options, Action& action) {
  const auto flags = std::make_shared<UpdateFlags>();
  CLI::App& command = *app.add_subcommand("update", "Bring a suite up to date with the program");
  command.add_option("--from", flags->from, "The old suite, which also gives the other flags")
      ->required()
      ->type_name("SUITE");
  command.add_flag("--check", flags->onlyChecks, "Write nothing, and fail if it is out of date");
  addValue(command, "--fail-on", "any|new", "Which bugs give exit status 1 [any]",
           [flags](const std::string& text) {
             flags->failsOnlyOnNewBugs =
                 parseChoice("--fail-on", text, std::array<std::string_view, 2>{"any", "new"}) == 1;
           });
  addRunFlags(command, options);
  addJobsFlag(command, options);
  command.get_option("--out")->description("The folder for the new suite [that of the old]");
  command.callback([&, flags] {
    noteFlags(command, options);
    inheritFlags(flags->from, options, false);
    if (command.count("--out") == 0) options.out = flags->from;
    action = [options, flags] { return updateCommand(options, *flags); };
  });
}

void addSplitCommand(CLI::App& app, RunOptions& options, Action& action) {
  const auto parts = std::make_shared<uint64_t>();
  CLI::App& command = *app.add_subcommand("split", "Cut a run into jobs for many machines");
  addValue(command, "--parts", "N", "The number of jobs", [parts](const std::string& text) {
    *parts = parseAmount("--parts", text, 10'000);
  })->required();
  addRunFlags(command, options);
  addRangeFlag(command, options);
  command.get_option("--out")->description("The folder for the jobs [breakpath-jobs]");
  command.footer("The program's own arguments go after --.");
  command.callback([&, parts] {
    noteFlags(command, options);
    if (command.count("--out") == 0) options.out = "breakpath-jobs";
    action = [options, parts] { return splitCommand(options, *parts); };
  });
}

void addGatherCommand(CLI::App& app, RunOptions& options, Action& action) {
  const auto plan = std::make_shared<std::filesystem::path>();
  CLI::App& command = *app.add_subcommand("gather", "Join the results of jobs into one suite");
  command.add_option("JOBS", *plan, "The folder that split wrote")->required()->type_name("");
  command.add_option("--out", options.out, "The folder for the suite [breakpath-out]")
      ->type_name("DIR");
  command.callback([&, plan] {
    inheritFlags(*plan, options, false);
    options.targets = {"PROGRAM"};
    action = [options, plan] { return gatherCommand(*plan, options); };
  });
}

void addReplayFlags(CLI::App& command, ReplayOptions& options) {
  command.add_option("TEST_OR_SUITE", options.testOrSuite, "A test's file, or a suite's folder")
      ->required()
      ->type_name("");
  command.add_option("PROGRAM", options.targets, "Any build of the program, or its source files")
      ->required()
      ->type_name("");
  addCompilerFlags(command, options.flags);
  addValue(command, "--max-time", "SECONDS", "End a test that takes longer [10]",
           [&](const std::string& text) { options.seconds = parseSeconds("--max-time", text); });
}

void addCountCommand(CLI::App& app, RunOptions& options, Action& action) {
  CLI::App& command = *app.add_subcommand("count", "Count the inputs of each path, line and bug");
  addInputFlags(command, options);
  addLimits(command, options);
  addSolverFlags(command, options.solver);
  command.callback([&] { action = [options] { return countCommand(options); }; });
}

void addSolveCommand(CLI::App& app, Action& action) {
  const auto options = std::make_shared<SolveOptions>();
  CLI::App& command = *app.add_subcommand("solve", "Answer an SMT-LIB 2 script through the store");
  command
      .add_option("FILE", options->script, "A script in QF_BV or QF_ABV, or - for standard input")
      ->required()
      ->type_name("");
  addSolverFlags(command, options->solver);
  command.add_flag("--verify", options->solver.verify, "Solve again what a store calls unsat");
  command.add_flag("--stats", options->printsStatistics, "Say how the queries were answered");
  command.callback([options, &action] { action = [options] { return solveCommand(*options); }; });
}

void addStoreCommand(CLI::App& app, Action& action) {
  const auto options = std::make_shared<StoreOptions>();
  CLI::App& command = *app.add_subcommand("store", "Show or clear the stores of solver answers");
  addStoreFlag(command, options->stores);
  command.add_flag("--clear", options->clears, "Remove all of breakpath's records");
  command.callback([options, &action] { action = [options] { return storeCommand(*options); }; });
}

} // namespace

Action parseArguments(int argc, char** argv) {
  CLI::App app("Finds the inputs that make a C program fail, by running it in a debugger.",
               "breakpath");
  app.set_version_flag("--version", "breakpath " BREAKPATH_VERSION);
  app.require_subcommand(1);
  Action action;

  RunOptions run;
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  if (dashes != end) run.arguments.assign(dashes + 1, end);
  addRunCommand(app, run, action);
  addUpdateCommand(app, run, action);
  addTargetFlags(*app.add_subcommand("sites", "List the breakpoints that the static pass picks")
                      ->callback([&] { action = [run] { return sitesCommand(run); }; }),
                 run);
  ReplayOptions replay;
  addReplayFlags(*app.add_subcommand("replay", "Run tests natively, on any build")->callback([&] {
    action = [replay] { return replayCommand(replay); };
  }),
                 replay);
  addSplitCommand(app, run, action);
  addGatherCommand(app, run, action);
  addCountCommand(app, run, action);
  addSolveCommand(app, action);
  addStoreCommand(app, action);

  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::Success& request) {
    return [status = app.exit(request)] { return status; };
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    if (chosen.empty() && argc > 1)
      throw UserError(std::string("unknown command ") + argv[1], "see `breakpath --help`");
    throw UserError(error.what(), "see `breakpath " +
                                      (chosen.empty() ? "" : chosen[0]->get_name() + " ") +
                                      "--help`");
  }
  return action;
}

} // namespace breakpath::cli

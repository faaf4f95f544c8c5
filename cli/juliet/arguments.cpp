#include "cli/arguments/command_line.h"
#include "cli/arguments/run_flags.h"
#include "cli/arguments/values.h"
#include "cli/commands/console.h"
#include "cli/juliet/command.h"
#include "solver/store.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>

#include <array>
#include <memory>

namespace breakpath::cli {
namespace {

void addCwes(const std::string& text, std::set<int>& cwes) {
  for (llvm::StringRef word : llvm::split(text, ',')) {
    if (word.consume_front_insensitive("CWE")) word.consume_front("-");
    int cwe = 0;
    if (word.getAsInteger(10, cwe))
      throw UserError("--cwe " + text + " is not a list of numbers", "write it as --cwe 121,122");
    cwes.insert(cwe);
  }
}

void addSelectionFlags(Command& command, juliet::Selection& selection) {
  command.addValue("--cwe", "LIST", "Only the cases of these CWEs, such as 121,122 [all]",
                   [&](const std::string& text) { addCwes(text, selection.cwes); });
  command.addValue("--filter", "REGEX", "Only the cases with a match in a name of theirs",
                   into(selection.filter));
  command.addValue(
      "--sample", "N", "Only this many of those, picked by --seed",
      [&](const std::string& text) { selection.sample = parseAmount("--sample", text); });
  command.addValue("--seed", "N", "Which sample [0]", [&](const std::string& text) {
    if (llvm::StringRef(text).getAsInteger(10, selection.seed))
      throw UserError("--seed " + text + " is not a number", "give a whole number from 0");
  });
}

} // namespace

void addJulietCommand(Commands& commands) {
  const auto options = std::make_shared<JulietOptions>();
  juliet::Options& run = options->run;
  Command& command = commands.emplace_back(
      "juliet", "Score a folder laid out like NIST's Juliet suite",
      "The limits are those of each analysis. After an interruption the same command goes on.\n"
      "Exit status: 0 all passed or none regressed, 1 otherwise, 2 could not start, 3 "
      "interrupted.");
  command.addOperand("DIR", "The folder with testcases and testcasesupport", into(options->folder));
  addSelectionFlags(command, options->selection);
  command.addValue("--baseline", "FILE", "Fail only on verdicts that are worse than these",
                   into(options->baseline));
  command.addValue("--jobs", "N", "Score this many cases at once [1]",
                   [&](const std::string& text) { run.jobs = parseAmount("--jobs", text, 1024); });
  command.addValue("--out", "DIR", "The folder for the reports [juliet-out]", into(run.out));
  command.addValue(
      "--cc", "clang|gcc", "What builds the programs [clang]", [&](const std::string& text) {
        run.compiler = juliet::Compiler(
            parseChoice("--cc", text, std::array<std::string_view, 2>{"clang", "gcc"}));
      });
  const size_t firstOfAnalysis = command.flags.size();
  addLimits(command, run.analysis);
  addSolverFlags(command, run.analysis.solver);
  command.start = [options, &command, firstOfAnalysis](const Given& given) {
    suite::RunOptions& analysis = options->run.analysis;
    analysis.solver.stores = solver::chooseStores(analysis.solver.stores);
    printWarningsOf(analysis);
    for (size_t index = firstOfAnalysis; index < command.flags.size(); ++index)
      if (const std::string& flag = command.flags[index].name; given.has(flag))
        analysis.flags[flag] = given.values.at(flag);
    return julietCommand(*options);
  };
}

} // namespace breakpath::cli

// The command lines of solve and store.
#include "cli/arguments/run_flags.h"
#include "cli/commands/commands.h"
#include "solver/store.h"

#include <memory>

namespace breakpath::cli {
namespace {

void addSolve(Commands& commands) {
  const auto options = std::make_shared<SolveOptions>();
  Command& command = commands.emplace_back("solve", "Answer an SMT-LIB 2 script through the store");
  command.addOperand("FILE", "A script in QF_BV or QF_ABV, or - for standard input",
                     into(options->script));
  addSolverFlags(command, options->solver);
  command.addSwitch("--verify", "Solve again what a store calls unsat",
                    [options] { options->solver.verify = true; });
  command.addSwitch("--stats", "Say how the queries were answered",
                    [options] { options->printsStatistics = true; });
  command.start = [options](const Given&) {
    options->solver.stores = solver::chooseStores(options->solver.stores);
    return solveCommand(*options);
  };
}

void addStore(Commands& commands) {
  const auto options = std::make_shared<StoreOptions>();
  Command& command = commands.emplace_back("store", "Show or clear the stores of solver answers");
  addStoreFlag(command, options->stores);
  command.addSwitch("--clear", "Remove all of breakpath's records",
                    [options] { options->clears = true; });
  command.start = [options](const Given&) {
    options->stores = solver::chooseStores(options->stores);
    return storeCommand(*options);
  };
}

} // namespace

void addSolverCommands(Commands& commands) {
  addSolve(commands);
  addStore(commands);
}

} // namespace breakpath::cli

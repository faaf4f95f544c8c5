#include "cli/commands/commands.h"
#include "report/text/terminal.h"
#include "solver/script.h"
#include "solver/store.h"
#include "support/error.h"
#include "support/files.h"
#include "support/size.h"

#include <fmt/core.h>
#include <iostream>
#include <sstream>

namespace breakpath::cli {

int solveCommand(SolveOptions options) {
  options.solver.warn = report::printWarning;
  const bool isPiped = options.script == "-";
  std::istringstream file(isPiped ? "" : readFile(options.script));
  const solver::SolverStatistics statistics =
      solver::runScript(isPiped ? std::cin : file, isPiped ? "<stdin>" : options.script, std::cout,
                        options.solver, Cancellation());
  if (options.printsStatistics)
    fmt::print(stderr, "queries {}, solver_calls {}, store_hits {}\n", statistics.queries,
               statistics.solverCalls, statistics.storeHits);
  return clean;
}

int storeCommand(const StoreOptions& options) {
  if (options.stores.empty()) throw UserError("no store is in use", "name one with --store");
  int status = clean;
  for (const std::string& address : options.stores) {
    try {
      if (options.clears) {
        solver::clearStore(address);
        fmt::print("{}: cleared\n", solver::storeName(address));
        continue;
      }
      const solver::StoreStatistics statistics = solver::inspectStore(address);
      fmt::print("{}: {}, {}\n", solver::storeName(address), counted(statistics.records, "record"),
                 counted(statistics.bytes, "byte"));
    } catch (const UserError& error) {
      report::printError(error.what(), error.remedy());
      status = cannotStart;
    }
  }
  return status;
}

} // namespace breakpath::cli

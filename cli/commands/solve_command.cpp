#include "cli/commands/commands.h"
#include "report/text/terminal.h"
#include "solver/script.h"
#include "support/files.h"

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

} // namespace breakpath::cli

#include "analyzer/run.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/verdict.h"

namespace breakpath::cli {

int runCommand(analyzer::RunOptions options) {
  printWarningsOf(options);
  Console console(options);
  const analyzer::Results results = analyzer::run(options, console, cancellationBySignals());
  console.printVerdict(results);
  return exitStatusOf(results);
}

} // namespace breakpath::cli

#include "analyzer/commands/run.h"
#include "cli/commands/commands.h"
#include "cli/commands/console.h"
#include "report/text/verdict.h"

namespace breakpath::cli {

int runCommand(suite::RunOptions options) {
  printWarningsOf(options);
  Console console(options);
  const suite::Results results = analyzer::run(options, console, cancellationBySignals());
  console.printVerdict(results);
  return exitStatusOf(results);
}

} // namespace breakpath::cli

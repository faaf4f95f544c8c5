#include "analyzer/commands/run.h"
#include "analyzer/commands/sites.h"
#include "cli/commands/commands.h"
#include "cli/commands/console.h"
#include "report/text/terminal.h"
#include "support/size.h"
#include "support/text.h"

#include <fmt/core.h>

namespace breakpath::cli {

int sitesCommand(suite::RunOptions options) {
  options.sources.warn = report::printWarning;
  options.sources.showProgress = report::progressPrinter();
  const std::vector<analyzer::SiteListing> sites = analyzer::listSites(options);
  for (const analyzer::SiteListing& site : sites) {
    fmt::print(
        "{} {}\n",
        report::styled(stdout, report::Style::Bold, report::shownLocation(site.location) + ":"),
        site.reason);
    for (const analyzer::SiteListing::Step& step : site.chain)
      fmt::print("    {}: {}\n", report::shownLocation(step.location), forTerminal(step.what));
  }
  fmt::print("{}\n", counted(sites.size(), "site"));
  return clean;
}

int runCommand(suite::RunOptions options) {
  printWarningsOf(options);
  Console console(options);
  const suite::Results results =
      analyzer::run(options, console.callbacks(), cancellationBySignals());
  console.printVerdict(results);
  return exitStatusOf(results, options);
}

} // namespace breakpath::cli

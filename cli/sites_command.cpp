#include "analyzer/sites.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "support/size.h"
#include "support/text.h"

#include <fmt/core.h>

namespace breakpath::cli {

int sitesCommand(analyzer::RunOptions options) {
  options.sources.warn = printWarning;
  const std::vector<analyzer::SiteListing> sites = analyzer::listSites(options);
  for (const analyzer::SiteListing& site : sites) {
    fmt::print("{} {}\n", styled(stdout, Style::Bold, shownLocation(site.location) + ":"),
               site.reason);
    for (const analyzer::SiteListing::Step& step : site.chain)
      fmt::print("    {}: {}\n", shownLocation(step.location), forTerminal(step.what));
  }
  fmt::print("{}\n", counted(sites.size(), "site"));
  return clean;
}

} // namespace breakpath::cli

#include "cli/commands/commands.h"
#include "report/text/terminal.h"
#include "solver/store.h"
#include "support/error.h"
#include "support/size.h"

#include <fmt/core.h>

namespace breakpath::cli {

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

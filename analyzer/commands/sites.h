// `breakpath sites` as a function.
#pragma once

#include "suite/options.h"
#include "suite/results.h"

namespace breakpath::analyzer {

struct SiteListing {
  struct Step {
    suite::Location location;
    std::string what;
  };
  suite::Location location;
  /// "input", "path-dependent", "access" or "pointer".
  std::string reason;
  std::vector<Step> chain;
};

/// What the static pass picks, in the user's own files. The program is not run.
std::vector<SiteListing> listSites(const suite::RunOptions& options);

} // namespace breakpath::analyzer

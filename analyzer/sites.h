// `breakpath sites` as a function.
#pragma once

#include "analyzer/options.h"
#include "analyzer/results.h"

namespace breakpath::analyzer {

struct SiteListing {
  struct Step {
    Location location;
    std::string what;
  };
  Location location;
  /// "input", "path-dependent", "access" or "pointer".
  std::string reason;
  std::vector<Step> chain;
};

/// What the static pass picks, in the user's own files. The program is not run.
std::vector<SiteListing> listSites(const RunOptions& options);

} // namespace breakpath::analyzer

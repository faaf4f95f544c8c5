#include "analyzer/commands/sites.h"

#include "analyzer/target/subject.h"
#include "analyzer/target/target.h"

#include <algorithm>
#include <array>

namespace breakpath::analyzer {

std::vector<SiteListing> listSites(const suite::RunOptions& options) {
  // In the order of Site::Reason.
  constexpr std::array reasons{"input", "path-dependent", "access", "pointer"};
  const Cancellation never;
  const Target target(options, never);
  const StaticPass pass(target, options);
  pass.warnOfBuild(options);
  const ir::Program& program = pass.sources.program;
  std::vector<SiteListing> listings;
  for (const taint::Site& site : pass.analysis->sites()) {
    const ir::Place& place = program.statements[site.statement].place;
    if (place.file == ir::none || program.files[place.file].isSystemHeader) continue;
    SiteListing& listing = listings.emplace_back();
    listing.location = locate(program, place);
    listing.reason = reasons.at(site.reason);
    for (const taint::Site::Step& step : pass.analysis->explain(site))
      listing.chain.push_back({locate(program, step.place), step.what});
  }
  std::ranges::sort(listings, {}, [](const SiteListing& each) {
    return std::tie(each.location.file, each.location.begin, each.reason);
  });
  return listings;
}

} // namespace breakpath::analyzer

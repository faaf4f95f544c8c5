#include "analyzer/hybrid/validation.h"

#include <algorithm>

namespace breakpath::analyzer {
namespace {

enum Rank : uint8_t { OfFinding, OfBranch, Other };

std::vector<std::pair<Rank, std::string>> inOrder(const suite::Suite& earlier) {
  std::set<std::string> ofFindings;
  for (const suite::Finding& bug : earlier.results.knownBugs()) ofFindings.insert(bug.test);
  std::vector<std::pair<Rank, std::string>> order;
  for (const auto& [name, test] : earlier.tests) {
    const auto purpose = earlier.purposes.find(name);
    const bool hasPurpose = purpose != earlier.purposes.end();
    const bool hadFinding =
        ofFindings.contains(name) || (hasPurpose && purpose->second == suite::Purpose::FixedBug);
    order.emplace_back(hadFinding ? OfFinding : hasPurpose ? OfBranch : Other, name);
  }
  std::ranges::sort(order);
  return order;
}

} // namespace

bool validate(HybridSearch& search, const suite::Suite& earlier,
              const std::function<bool()>& isOurs, const std::function<bool()>& goesOn,
              std::map<std::string, suite::Outcome>& replayed) {
  std::vector<std::pair<Rank, std::string>> left = inOrder(earlier);
  std::erase_if(left, [&](const auto&) { return !isOurs(); });
  for (const uint64_t work : {shortRun, longRun})
    std::erase_if(left, [&](const auto& each) {
      const auto& [rank, name] = each;
      if (!goesOn()) return false;
      std::optional<suite::Outcome> outcome =
          search.replay(earlier.tests.at(name), work, rank == OfFinding);
      if (outcome) replayed[name] = std::move(*outcome);
      return outcome.has_value();
    });
  return left.empty();
}

} // namespace breakpath::analyzer

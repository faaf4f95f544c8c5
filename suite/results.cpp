#include "suite/results.h"

#include <algorithm>
#include <tuple>

namespace breakpath::suite {

double Reach::percent() const {
  if (branches == 0) return linesReached > 0 ? 100 : 0;
  return 100 * static_cast<double>(branchesReached) / static_cast<double>(branches);
}

size_t Results::openBugs() const {
  return bugs.size() - std::ranges::count_if(bugs, &Finding::isSuppressed);
}

std::vector<Finding> Results::knownBugs() const {
  std::vector<Finding> known = bugs;
  known.insert(known.end(), unreachedBugs.begin(), unreachedBugs.end());
  return known;
}

bool Results::isTestOfBug(const std::string& test) const {
  return std::ranges::count(bugs, test, &Finding::test) > 0;
}

bool Results::isCutShort() const {
  return std::ranges::count(incompleteBecause, Incompleteness::Limit, &Incompleteness::kind) > 0;
}

bool Results::hasLostInput() const {
  return std::ranges::any_of(incompleteBecause, [](const Incompleteness& reason) {
    return reason.kind == Incompleteness::ConcretizedValue ||
           reason.kind == Incompleteness::SolverGaveUp;
  });
}

void Results::addConcretizedInput(const ConcretizedInput& more) {
  auto own = std::ranges::find(concretizedInput, more.function, &ConcretizedInput::function);
  if (own == concretizedInput.end()) own = concretizedInput.insert(own, {more.function});
  own->calls += more.calls;
  own->bytes += more.bytes;
  std::ranges::sort(
      concretizedInput, [](const ConcretizedInput& one, const ConcretizedInput& other) {
        return std::tie(other.bytes, one.function) < std::tie(one.bytes, other.function);
      });
}

void Results::addExpensiveLine(const ExpensiveLine& more) {
  auto own = std::ranges::find_if(expensiveLines, [&](const ExpensiveLine& each) {
    return each.location.file == more.location.file && each.location.caret == more.location.caret;
  });
  if (own == expensiveLines.end()) own = expensiveLines.insert(own, {more.location});
  own->queries += more.queries;
  own->milliseconds += more.milliseconds;
  std::ranges::sort(expensiveLines, std::greater{}, &ExpensiveLine::milliseconds);
}

} // namespace breakpath::suite

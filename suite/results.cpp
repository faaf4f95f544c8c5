#include "suite/results.h"

#include <algorithm>
#include <tuple>

namespace breakpath::suite {

bool Results::isCutShort() const {
  return std::ranges::count(incompleteBecause, Incompleteness::Limit, &Incompleteness::kind) > 0;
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

} // namespace breakpath::suite

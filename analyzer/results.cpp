#include "analyzer/results.h"

#include <algorithm>
#include <tuple>

namespace breakpath::analyzer {

Location locate(const ir::Program& program, const ir::Place& place) {
  return {place.file == ir::none ? "" : program.files[place.file].path, place.begin, place.end,
          place.caret.line ? place.caret : place.begin};
}

bool Results::isCutShort() const {
  return std::ranges::count(shortfalls, "limit", &Shortfall::reason) > 0;
}

void Results::addFixedInput(const FixedInput& more) {
  auto own = std::ranges::find(fixedInput, more.function, &FixedInput::function);
  if (own == fixedInput.end()) own = fixedInput.insert(own, {more.function});
  own->calls += more.calls;
  own->bytes += more.bytes;
  std::ranges::sort(fixedInput, [](const FixedInput& one, const FixedInput& other) {
    return std::tie(other.bytes, one.function) < std::tie(one.bytes, other.function);
  });
}

} // namespace breakpath::analyzer

#include "interp/semantics/memory/shifting.h"

#include <algorithm>
#include <bit>

namespace breakpath::interp {
namespace {

/// All of a small object, if none of the block's bytes takes a look at the process.
std::vector<Term> wholeObject(ExecutionContext& path, const Value& pointer, Term length) {
  constexpr uint64_t largest = 1024;
  const Extent extent = extentOf(path, pointer.object);
  if (!pointer.expr || !pointer.object || extent.capacity > largest || path.followsInput())
    return {};
  const Term offset = path.term(pointer.expr);
  std::vector<Term> bytes;
  Term reachesAwkward = path.boolean(false);
  std::optional<uint64_t> runStart;
  for (uint64_t at = 0; at <= extent.capacity; ++at) {
    Value byte;
    const bool isPlain =
        at == extent.capacity ||
        (path.load(extent.address + at, 1, byte) == Memory::Load::Done && !byte.indeterminate);
    bytes.push_back(isPlain ? path.term(byte, 8) : path.constant(0, 8));
    if (!isPlain && !runStart) runStart = at;
    if (isPlain && runStart)
      reachesAwkward = reachesAwkward || (length != 0 && offset < at &&
                                          offset + length > *std::exchange(runStart, std::nullopt));
  }
  return path.isPossible(reachesAwkward) ? std::vector<Term>{} : bytes;
}

} // namespace

std::vector<Term> unitsFrom(std::span<const Term> units, Term start, uint64_t count) {
  const uint64_t last = units.size() - 1;
  const uint64_t least = std::min(start.least(), last);
  const unsigned stages = std::bit_width(std::min(start.greatest(), last) - least);
  const auto needed = [&](unsigned stage) { return count + (uint64_t{1} << stage) - 1; };
  const auto rest = units.subspan(least, std::min(units.size() - least, needed(stages)));
  std::vector<Term> shifted(rest.begin(), rest.end());
  // A barrel shifter: n log n choices, where a look-up for each unit would make n squared.
  for (unsigned stage = stages; stage-- > 0;) {
    const Term shifts = (start - least).extract(stage, 1);
    const uint64_t step = uint64_t{1} << stage;
    for (uint64_t at = 0; at < needed(stage) && at + step < shifted.size(); ++at)
      shifted[at] = shifts.choose(shifted[at + step], shifted[at]);
  }
  shifted.resize(count, units[0].like(0));
  return shifted;
}

std::vector<Term> bytesFrom(ExecutionContext& path, Region& source, Term length, uint64_t most) {
  std::vector<Term> bytes =
      most > 1 ? wholeObject(path, source.pointer(), length) : std::vector<Term>{};
  if (!bytes.empty()) return unitsFrom(bytes, path.term(source.pointer().expr), most);
  for (uint64_t at = 0; at < most; ++at) bytes.push_back(source.byte(at));
  return bytes;
}

} // namespace breakpath::interp

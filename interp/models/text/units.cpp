#include "interp/models/text/units.h"

namespace breakpath::interp {

void Text::append(const Text& more) {
  if (more.units.empty()) return;
  const uint64_t most = std::min<uint64_t>(length.greatest(), units.size());
  const uint64_t least = std::min(length.least(), most);
  std::vector<Term> padded(most - least, more.units[0]);
  padded.insert(padded.end(), more.units.begin(), more.units.end());
  const std::vector<Term> moved = unitsFrom(padded, length.like(most) - length, padded.size());
  units.resize(most, more.units[0]);
  for (uint64_t at = least; at < least + moved.size(); ++at) {
    if (at < most)
      units[at] = (length > at).choose(units[at], moved[at - least]);
    else
      units.push_back(moved[at - least]);
  }
  length = length + more.length;
}

void Text::terminate(unsigned unit) {
  const Term zero = length.like(0).resize(8 * unit);
  for (uint64_t at = length.least(); at < units.size(); ++at)
    units[at] = (length > at).choose(units[at], zero);
  units.push_back(zero);
}

Term bytesOf(Term count, unsigned unit) {
  return unit == narrow ? count : lesserOf(count, count.like(~uint64_t{0} / unit)) * unit;
}

bool touchesNothing(ExecutionContext& path, const Value& pointer, Term count) {
  if (count.least() > 0 || count.constant()) return count.least() == 0;
  const ObjectId object = withObject(path, pointer).object;
  const bool isUsable =
      object ? object.kind() != ObjectId::Null && extentOf(path, object).isUsable() : !pointer.expr;
  return !isUsable && path.branch(count == 0);
}

std::optional<Region> checkedRegion(ExecutionContext& path, const Value& pointer, Term bytes,
                                    Access access) {
  if (touchesNothing(path, pointer, bytes)) return std::nullopt;
  Region region(path, pointer, access);
  region.check(Value::of(bytes.expr()));
  return region;
}

Region pointerHolder(ExecutionContext& path, const Value& place) {
  return settledRegion(path, place, sizeof(void*), Access::Write);
}

bool isBetterDoneNatively(ExecutionContext& path, const Value& bytes,
                          std::initializer_list<std::pair<Value, Access>> blocks) {
  constexpr uint64_t large = 1 << 20;
  if (bytes.expr || bytes.bits < large) return false;
  return std::ranges::all_of(blocks, [&](const auto& block) {
    Region region(path, block.first, block.second);
    region.check(bytes);
    const Extent extent = extentOf(path, region.pointer().object);
    return region.address() && path.state.memory.shadows(extent.address, extent.capacity).empty();
  });
}

void storeUnits(Region& target, std::span<const Term> units, Term count) {
  if (units.empty()) return;
  const unsigned unit = units[0].width() / 8;
  const uint64_t most = std::min({units.size(), count.greatest(), target.room() / unit});
  const Term always = count == count;
  for (uint64_t at = 0; at < most; ++at)
    target.storeIf(at < count.least() ? always : count > at, at * unit, units[at]);
}

void writeUnits(ExecutionContext& path, const Value& pointer, std::span<const Term> units,
                Term count) {
  if (units.empty()) return;
  const Term bytes = bytesOf(count, units[0].width() / 8);
  if (auto target = checkedRegion(path, pointer, bytes, Access::Write))
    storeUnits(*target, units, count);
}

} // namespace breakpath::interp

// Runs of characters whose start and length may depend on input, and how they get into memory.
//
// A unit is a `char` or a `wchar_t`. Where a function takes `unit`, that is its size in bytes.
#pragma once

#include "interp/semantics/memory/region.h"
#include "interp/semantics/memory/shifting.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <span>
#include <vector>

namespace breakpath::interp {

inline constexpr unsigned narrow = sizeof(char);
inline constexpr unsigned wide = sizeof(wchar_t);

struct Text {
  /// Those from `length` on mean nothing.
  std::vector<Term> units;
  /// 64 bits.
  Term length;

  void append(const Text& more);
  /// Makes every unit from `length` on zero, and sees to it that there is one. `length` stays.
  void terminate(unsigned unit);
};

/// The size of so many units. Where that overflows, it is larger than any object.
Term bytesOf(Term count, unsigned unit);

/// Whether `count` is zero. It forks to tell only for a pointer that must not be used at all.
bool touchesNothing(ExecutionContext& path, const Value& pointer, Term count);

/// Reports the inputs for which `bytes` bytes may not be touched. Nothing if there are none to
/// touch. It may fork.
std::optional<Region> checkedRegion(ExecutionContext& path, const Value& pointer, Term bytes,
                                    Access access);

/// Where a function is to store a pointer, checked and at a constant offset. It may fork.
Region pointerHolder(ExecutionContext& path, const Value& place);

/// Checks large blocks, and says whether to leave them to the process, which is far faster at them.
/// That takes that they hold only plain bytes.
bool isBetterDoneNatively(ExecutionContext& path, const Value& bytes,
                          std::initializer_list<std::pair<Value, Access>> blocks);

/// Stores the first `count` of `units`. A store for only some inputs may look at the process, so a
/// model that cannot be started again half-way calls prepareToSynchronize first.
void storeUnits(Region& target, std::span<const Term> units, Term count);
/// The same with the check before it, which may fork.
void writeUnits(ExecutionContext& path, const Value& pointer, std::span<const Term> units,
                Term count);

/// A zero with just the bits to count that far. A long chain of choices is expensive in 64.
inline Term counterUpTo(const ExecutionContext& path, uint64_t most) {
  return path.constant(0, std::max<unsigned>(std::bit_width(most), 2));
}

inline Term greaterOf(Term left, Term right) { return (left < right).choose(right, left); }
inline Term isSpace(Term unit) { return unit == ' ' || unit - '\t' <= '\r' - '\t'; }

} // namespace breakpath::interp

// What memory holds, at offsets that may depend on input.
#include "interp/semantics/memory/region.h"
#include "interp/semantics/memory/unset.h"
#include "interp/semantics/values/arithmetic.h"
#include "interp/semantics/values/provenance.h"

#include <algorithm>

namespace breakpath::interp {
namespace {

/// An offset that can be at more places than this is concretized, as its formula would swamp the
/// solver.
constexpr uint64_t mostCandidates = 1 << 16;
/// Up to this many are taken without asking the solver which are really possible.
constexpr uint64_t fewCandidates = 512;

/// Turns the pointers that overlap these bytes into their addresses.
void flattenPointers(ExecutionContext& path, ObjectId object, uint64_t offset, unsigned size) {
  const auto shadows = [&] {
    return path.state.memory.shadows(extentOf(path, object).address + offset, size);
  };
  // Finding an address may move the object that holds the pointer, so that comes first.
  for (const Shadow& shadow : shadows()) addressOf(path, shadow.value);
  for (const Shadow& shadow : shadows()) {
    if (!shadow.value.object) continue;
    const Value address = addressOf(path, shadow.value);
    Value part =
        Value::of(path.term(address, 64).extract(shadow.first * 8, shadow.size * 8).expr());
    part.indeterminate = address.indeterminate;
    path.state.memory.store(shadow.address, shadow.size, part, shadow.prediction);
  }
}

bool isPointer(const Shadow& shadow) { return bool(shadow.value.object); }

/// The interpreter has run all of its statement, so the process has never written to it.
bool isNewTemporary(const ExecutionContext& path, const Frame& frame, ir::LocalId local) {
  const ir::Local& declared = frame.function().locals[local];
  return declared.name.empty() && declared.addressTaken && frame.awaits == Frame::Awaits::Nothing &&
         declared.scopeBegin >= path.program.statements[frame.statement].begin;
}

void defineBytes(ExecutionContext& path, ObjectId object, uint64_t offset, unsigned size) {
  path.inspectProcess(object);
  Memory& memory = path.state.memory;
  const uint64_t address = extentOf(path, object).address + offset;
  const Frame* frame = object.kind() == ObjectId::Local ? path.findFrame(object.number()) : nullptr;
  if (!isReal(address) && frame && frame->ranNatively &&
      !isNewTemporary(path, *frame, object.local()))
    throw NeedsNativeRun{"a variable that debug info does not locate"};
  for (unsigned i = 0; i < size; ++i)
    if (Value byte; path.load(address + i, 1, byte) == Memory::Load::Undefined)
      memory.store(address + i, 1,
                   {.bits = runtime::freshByte, .indeterminate = true, .isUnset = true});
}

} // namespace

Value loadPlain(ExecutionContext& path, ObjectId object, uint64_t offset, unsigned size) {
  while (true) {
    Value value;
    const uint64_t address = extentOf(path, object).address + offset;
    switch (path.load(address, size, value)) {
    case Memory::Load::Done: return value;
    case Memory::Load::Unmapped: return Value::of(path.constant(0, size * 8).expr());
    case Memory::Load::Undefined:
      path.repeatably([&] { defineBytes(path, object, offset, size); });
      break;
    case Memory::Load::PartOfPointer:
      path.repeatably([&] { flattenPointers(path, object, offset, size); });
      break;
    }
  }
}

Value asType(ExecutionContext& path, const Value& loaded, ir::Type type) {
  if (loaded.expr) path.state.workAtLastInputUse = path.state.work;
  if (loaded.object && type.kind != ir::Type::Pointer) return expose(path, loaded);
  return loaded;
}

std::optional<uint64_t> Region::address() const {
  if (pointer_.expr) return std::nullopt;
  // A look at the process may have given the object its real address since.
  const bool mayHaveMoved = extent_.address >= provisionalStart;
  return (mayHaveMoved ? extentOf(path_, pointer_.object) : extent_).address + pointer_.bits;
}

void Region::settleOffset() {
  if (!pointer_.expr) return;
  const Term offset = path_.term(pointer_.expr);
  const unsigned shift = std::min(pointer_.expr.trailingZeros(), 12U);
  pointer_.bits = path_.splitOn(offset >> shift, fewCandidates, "the offset of a pointer") << shift;
  pointer_.expr = {};
}

bool Region::isLookUpTable() const {
  return access_ == Access::Read && pointer_.object && !pointer_.object.isHeap() &&
         extent_.capacity <= mostCandidates &&
         !path_.state.memory.holdsInput(extent_.address, extent_.capacity);
}

Region::Candidates Region::candidates(uint64_t skip, unsigned size) {
  const Term offset = path_.term(pointer_.expr);
  const uint64_t step = uint64_t{1} << std::min(pointer_.expr.trailingZeros(), 12U);
  if (!range_ && path_.followsInput() && !isLookUpTable()) {
    // A store is mostly a terminator, and longer input should stay possible.
    const Bits now =
        access_ == Access::Write ? path_.evaluate(offset) : path_.concretize(offset, "an offset");
    range_ = {now, now};
  }
  if (!range_) {
    const bool isSmall = extent_.capacity / step <= fewCandidates;
    range_ = isSmall ? pointer_.expr.range() : path_.rangeOf(offset, fewCandidates * step);
  }
  if (skip + size > extent_.capacity) return {};
  auto first = static_cast<uint64_t>(range_->least);
  uint64_t last = std::min<Bits>(range_->greatest, extent_.capacity - skip - size);
  if (pointer_.subObject) {
    const SubObject& subObject = path_.subObjects()[pointer_.subObject];
    if (!subObject.begin.expr && skip + size <= subObject.size) {
      first = std::max(first, subObject.begin.bits);
      last = std::min(last, subObject.begin.bits + subObject.size - skip - size);
    }
  }
  first = (first + step - 1) / step * step;
  if (first > last) return {};
  if ((last - first) / step < mostCandidates) return {first, step, (last - first) / step + 1};
  const uint64_t fixed = path_.concretize(offset, "an index into a very large object");
  range_ = {fixed, fixed};
  return candidates(skip, size);
}

Value Region::loadAt(uint64_t offset, unsigned size) {
  Value value;
  if (path_.load(extent_.address + offset, size, value) == Memory::Load::Done) return value;
  value = loadPlain(path_, pointer_.object, offset, size);
  extent_ = extentOf(path_, pointer_.object);
  return value;
}

Value Region::load(uint64_t skip, unsigned size) {
  if (extent_.address >= provisionalStart) extent_ = extentOf(path_, pointer_.object);
  if (pointer_.expr) return loadAny(skip, size);
  if (pointer_.bits + skip >= extent_.capacity) return {};
  return loadAt(pointer_.bits + skip, size);
}

Term Region::byte(uint64_t skip) { return path_.term(load(skip, 1), 8); }

bool Region::isUninitialized(uint64_t skip) const {
  const auto start = address();
  Value byte;
  return start &&
         (path_.load(*start + skip, 1, byte) == Memory::Load::Undefined || byte.indeterminate);
}

Value Region::loadAny(uint64_t skip, unsigned size) {
  const Term offset = path_.term(pointer_.expr);
  const Candidates places = candidates(skip, size);
  std::vector<Value> values(places.count);
  // Bytes that are uninitialised or part of a pointer are expensive, and mostly out of the index's
  // reach.
  std::vector<uint64_t> awkward;
  Term reachesAwkward = path_.boolean(false);
  for (uint64_t i = 0; i < places.count; ++i) {
    const auto result = path_.load(extent_.address + places[i] + skip, size, values[i]);
    if (result == Memory::Load::Done && !values[i].indeterminate) continue;
    awkward.push_back(i);
    reachesAwkward = reachesAwkward || offset == places[i];
  }
  std::vector<bool> reachable(places.count, true);
  const bool needsAwkward = path_.isPossible(reachesAwkward);
  for (const uint64_t i : awkward) {
    reachable[i] = needsAwkward;
    values[i] = needsAwkward ? loadAt(places[i] + skip, size) : Value{};
  }

  Value result;
  if (size == sizeof(void*)) {
    const auto targetOf = [](const Value& value) {
      return std::pair(value.object, value.subObject);
    };
    const bool wantsPointer = path_.frame().node().type.kind == ir::Type::Pointer;
    for (Value& value : values)
      if (wantsPointer && value.bits != 0) value = withObject(path_, value);
    std::vector<bool> tried = reachable;
    tried.flip();
    for (uint64_t i = 0; i < places.count; ++i) {
      if (tried[i]) continue;
      // In a large table the candidates depend on the current input, and the order must not.
      const bool isLarge = extent_.capacity / places.step > fewCandidates;
      if (isLarge && i + 1 < places.count && !path_.isPossible(offset == places[i])) continue;
      result = values[i];
      Term isThisTarget = path_.boolean(false);
      for (uint64_t j = i; j < places.count; ++j)
        if (!tried[j] && targetOf(values[j]) == targetOf(result)) tried[j] = true;
      if (std::ranges::count(tried, false) == 0) break;
      for (uint64_t j = i; j < places.count; ++j)
        if (reachable[j] && targetOf(values[j]) == targetOf(result))
          isThisTarget = isThisTarget || offset == places[j];
      if (path_.branch(isThisTarget)) break;
    }
    for (Value& value : values)
      if (targetOf(value) != targetOf(result)) value = result;
  }

  std::vector<Expr> entries;
  bool anyIsUnset = false;
  for (const Value& value : values) {
    entries.push_back(path_.term(value, size * 8).expr());
    anyIsUnset |= value.isUnset;
    result.indeterminate |= value.indeterminate;
  }
  if (entries.empty()) return Value::of(path_.constant(0, size * 8).expr());
  result = result.at(path_.terms().lookup(entries, ((offset - places.first) / places.step).expr()));
  if (!anyIsUnset) return result;
  const Term when = isUnsetBehind(path_, pointer_.at((offset + skip).expr()), 1);
  if (path_.findInput(when, BugKind::UninitializedRead)) markUnset(path_, result, when);
  return result;
}

void Region::store(uint64_t skip, unsigned size, const Value& value, Prediction prediction) {
  if (value.expr) path_.state.workAtLastInputUse = path_.state.work;
  if (pointer_.expr) {
    const Candidates places = candidates(skip, size);
    const auto shadows = path_.state.memory.shadows(
        extentOf(path_, pointer_.object).address + places.first + skip, places.count * places.step);
    const bool amongPointers = size == sizeof(void*) && std::ranges::any_of(shadows, isPointer);
    if (!value.object && !amongPointers) return storeAny(path_.boolean(true), skip, size, value);
    settleOffset();
  }
  if (pointer_.bits + skip < extent_.capacity)
    path_.state.memory.store(*address() + skip, size, value, prediction);
}

void Region::storeIf(Term when, uint64_t skip, Term word) {
  if (when.isFalse()) return;
  if (pointer_.expr)
    storeAny(when, skip, word.width() / 8, Value::of(word.expr()));
  else if (pointer_.bits + skip < extent_.capacity)
    storeAtIf(when, pointer_.bits + skip, word.width() / 8, Value::of(word.expr()));
}

void Region::storeAny(Term when, uint64_t skip, unsigned size, const Value& value) {
  const Candidates places = candidates(skip, size);
  const Term offset = path_.term(pointer_.expr);
  // A pointer that may be overwritten becomes a number, so those out of reach are spared.
  const uint64_t start = extentOf(path_, pointer_.object).address + skip;
  std::vector<bool> isOnPointer(places.count);
  Term hitsPointer = path_.boolean(false);
  for (uint64_t i = 0; i < places.count; ++i) {
    isOnPointer[i] =
        std::ranges::any_of(path_.state.memory.shadows(start + places[i], size), isPointer);
    if (isOnPointer[i]) hitsPointer = hitsPointer || offset == places[i];
  }
  const bool sparesPointers = !path_.isPossible(when && hitsPointer);
  for (uint64_t i = 0; i < places.count; ++i)
    if (!isOnPointer[i] || !sparesPointers)
      storeAtIf(when && offset == places[i], places[i] + skip, size, value);
}

void Region::storeAtIf(Term when, uint64_t offset, unsigned size, const Value& value) {
  if (path_.followsInput()) when = path_.boolean(path_.evaluate(when) != 0);
  if (when.isFalse()) return;
  if (extent_.address >= provisionalStart) extent_ = extentOf(path_, pointer_.object);
  Memory& memory = path_.state.memory;
  if (when.isTrue()) return memory.store(extent_.address + offset, size, value);
  const Value old = addressOf(path_, loadAt(offset, size));
  extent_ = extentOf(path_, pointer_.object);
  // A stack block shrinks to its real size once it is found in the process.
  if (offset + size > extent_.capacity) return;
  bool uncertain = false;
  for (unsigned i = 0; i < size; ++i) uncertain |= memory.isUncertain(extent_.address + offset + i);
  const Term stored = path_.term(value, size * 8);
  const Term choice = when.choose(stored, path_.term(old, size * 8));
  Value mixed = partlySet(path_, extent_.address + offset, when, stored, choice);
  mixed.indeterminate = value.indeterminate;
  memory.store(extent_.address + offset, size, mixed,
               uncertain || mixed.isUnset ? Prediction::Loose : Prediction::Exact);
}

} // namespace breakpath::interp

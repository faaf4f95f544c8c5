#include "interp/models/text/text.h"

#include "interp/semantics/memory/unset.h"

#include <bit>

namespace breakpath::interp {
namespace {

/// Checks the first unit, and gives the lowest pointer of the object that `region` may start at.
Value lowestStart(ExecutionContext& path, Region& region, unsigned unit,
                  const std::optional<Term>& limit) {
  constexpr uint64_t fewPlaces = 512;
  if (!region.pointer().expr) return region.pointer();
  region.check(path.constant(unit, 64), limit ? *limit != 0 : path.boolean(true));
  if (!region.pointer().object ||
      (region.pointer().expr && (1U << region.pointer().expr.trailingZeros()) < unit))
    region.settleOffset();
  const Value& pointer = region.pointer();
  if (!pointer.expr) return pointer;
  const Term offset = path.term(pointer.expr);
  const bool isSmall = extentOf(path, pointer.object).capacity <= fewPlaces;
  uint64_t least = isSmall ? offset.least() : path.rangeOf(offset, fewPlaces).least;
  Value lowest = pointer;
  if (pointer.subObject) {
    const Value& begin = path.subObjects()[pointer.subObject].begin;
    if (begin.expr) lowest.subObject = 0;
    if (!begin.expr) least = std::max(least, begin.bits);
  }
  return lowest.at(offset.like((least + unit - 1) / unit * unit).expr());
}

/// The usual case, with no formula. Nothing if anything about the string needs one.
std::optional<uint64_t> plainLength(ExecutionContext& path, const Value& pointer, unsigned unit,
                                    uint64_t limit) {
  if (pointer.expr) return std::nullopt;
  Region region(path, pointer, Access::Read);
  const uint64_t start = *region.address();
  const uint64_t room = region.room() / unit;
  uint64_t length = 0;
  for (Value value; length < limit; ++length) {
    if (length >= room || path.load(start + length * unit, unit, value) != Memory::Load::Done ||
        value.expr || value.indeterminate || path.state.memory.isUnset(start + length * unit))
      return std::nullopt;
    if (value.bits == 0) break;
  }
  region.check({std::min(length + 1, limit) * unit});
  return length;
}

} // namespace

TextReader::TextReader(ExecutionContext& path, const Value& pointer, unsigned unit)
    : path_(path), region_(path, pointer, Access::Read), unit_(unit), room_(region_.room() / unit),
      unitsRead_(counterUpTo(path, room_ + 1)), readsUnset_(path.boolean(false)) {}

bool TextReader::isPastEnd() const {
  if (region_.pointer().object) return count_ >= room_;
  return !path_.state.memory.isMapped(path_.evaluate(region_.pointer()) + count_ * unit_, unit_);
}

std::optional<Term> TextReader::next(Term reached, std::optional<Term> startsLater) {
  const Term isNeeded = startsLater ? reached || *startsLater : reached;
  if (isNeeded.isFalse()) return std::nullopt;
  const Term read = reached.choose(unitsRead_.like(count_ + 1), unitsRead_);
  if (isPastEnd()) return unitsRead_ = read, std::nullopt;
  // A long buffer mostly ends in bytes that no input reaches, and that nothing has written.
  const bool isWorthAsking = count_ >= 128 && std::has_single_bit(count_);
  const bool isFirstGarbage = !readsGarbage_ && region_.isUninitialized(count_ * unit_);
  if ((isWorthAsking || isFirstGarbage) && !path_.isPossible(isNeeded)) return std::nullopt;
  if (isFirstGarbage && isNeeded.expr() != reached.expr() && !path_.isPossible(reached))
    return ++count_, path_.constant(0, 8 * unit_);
  readsGarbage_ |= isFirstGarbage;
  unitsRead_ = read;
  if (const auto start = region_.address(); start && checksUnset)
    readsUnset_ = readsUnset_ || (reached && isUnset(path_, *start + count_ * unit_, unit_));
  const Value unit = region_.load(count_++ * unit_, unit_);
  if (unit.expr) path_.state.workAtLastInputUse = path_.state.work;
  return path_.term(unit, 8 * unit_);
}

void TextReader::finish(Region& start, Term skipped) {
  reportUnset(path_, readsUnset_, region_.pointer().object);
  // What was read within the object can be out of bounds only if input decides where that ends.
  const bool mayOverrun =
      !region_.holds(unitsRead_.like(unitsRead_.greatest()).resize(64) * unit_).isTrue() ||
      !start.pointer().object || start.pointer().subObject != region_.pointer().subObject ||
      (start.pointer().expr && &start == &region_);
  if (mayOverrun) start.check((unitsRead_ - skipped).resize(64) * unit_, unitsRead_ > skipped);
  if (readsGarbage_ && readsUnset_.isFalse()) path_.noteUninitialized();
}

TextScan::TextScan(ExecutionContext& path, const Value& pointer, unsigned unit,
                   std::optional<Term> limit)
    : unit_(unit), limit_(limit), region_(path, pointer, Access::Read),
      base_(lowestStart(path, region_, unit, limit)), reader_(path, base_, unit),
      start_(((path.term(region_.pointer(), 64) - base_.bits) >> std::countr_zero(unit))
                 .resize(reader_.countBits())),
      stop_(start_), isHere_(path.boolean(false)), goesOn_(isHere_) {}

std::optional<Term> TextScan::next() {
  const uint64_t place = reader_.count();
  const bool allHaveStarted = place > start_.greatest();
  isHere_ = allHaveStarted ? goesOn_ : goesOn_ || start_ == place;
  if (limit_ && place >= limit_->least())
    isHere_ = isHere_ && (start_.like(place) - start_).resize(64) < *limit_;
  return allHaveStarted ? reader_.next(isHere_) : reader_.next(isHere_, start_ > place);
}

void TextScan::stopIf(Term condition) {
  goesOn_ = isHere_ && !condition;
  stop_ = goesOn_.choose(stop_.like(reader_.count()), stop_);
}

Term TextScan::finish() {
  reader_.finish(region_, start_);
  return (stop_ - start_).resize(64);
}

Value TextScan::pointerTo(Term place) const {
  return region_.pointer().at((place.resize(64) * unit_ + base_.bits).expr());
}

Term stringLength(ExecutionContext& path, const Value& pointer, unsigned unit,
                  std::optional<Term> limit) {
  if (limit && touchesNothing(path, pointer, *limit)) return limit->like(0);
  if (const auto most = limit ? limit->constant() : ~uint64_t{0})
    if (const auto length = plainLength(path, pointer, unit, *most))
      return path.constant(*length, 64);
  TextScan scan(path, pointer, unit, limit);
  while (const auto next = scan.next()) scan.stopIf(*next == 0);
  return scan.finish();
}

Text readString(ExecutionContext& path, const Value& pointer, unsigned unit,
                std::optional<Term> limit) {
  if (limit && touchesNothing(path, pointer, *limit)) return {{}, limit->like(0)};
  TextScan scan(path, pointer, unit, limit);
  std::vector<Term> units;
  while (const auto next = scan.next()) {
    units.push_back(*next);
    scan.stopIf(*next == 0);
  }
  const Term length = scan.finish();
  if (units.empty()) return {{}, length.like(0)};
  return {unitsFrom(units, scan.start(), std::min(length.greatest(), units.size())), length};
}

std::optional<std::string> constantString(ExecutionContext& path, const Value& pointer,
                                          unsigned unit) {
  if (pointer.object.kind() == ObjectId::Literal && !pointer.expr && unit == narrow) {
    const std::string& literal = path.program.literals[pointer.object.literal()];
    if (pointer.bits < literal.size()) return literal.c_str() + pointer.bits;
  }
  const Text text = readString(path, pointer, unit);
  if (!text.length.constant()) return std::nullopt;
  std::string characters;
  for (const Term each : text.units) {
    if (!each.constant() || (unit == wide && each.least() > 0x7f)) return std::nullopt;
    characters += static_cast<char>(each.least());
  }
  return characters;
}

} // namespace breakpath::interp

#include "merge/remainder/state.h"

#include "interp/semantics/memory/region.h"

namespace breakpath::merge::remainder {
namespace {

using Slot = Contents::Slot;

Interval bytesOf(const Interval& offsets, int64_t size) {
  return {offsets.least, offsets.greatest + size - 1};
}

Value untyped(const Value& value) {
  return {.range = value.is(0) ? value.range : Interval{}, .mayBeUnset = value.mayBeUnset};
}

Value unknown(ir::Type type, bool mayBeUnset) {
  return {.range = Interval::whole(type), .mayBeUnset = mayBeUnset};
}

/// The first slot that ends after `offset`.
template <typename Slots>
auto firstFrom(Slots& slots, int64_t offset) {
  auto slot = slots.upper_bound(offset);
  if (slot != slots.begin() && std::prev(slot)->first + std::prev(slot)->second.size > offset)
    --slot;
  return slot;
}

void widen(Slot& slot, const Value& before, std::span<const Number> thresholds) {
  Interval& range = slot.value.range;
  if (thresholds.empty() || range.target != before.range.target) return;
  const Interval all = Interval::whole(slot.type);
  if (range.greatest > before.range.greatest) {
    const auto next = std::ranges::lower_bound(thresholds, range.greatest);
    range.greatest = next == thresholds.end() ? all.greatest : std::min(*next, all.greatest);
  }
  if (range.least < before.range.least) {
    const auto next = std::ranges::upper_bound(thresholds, range.least);
    range.least = next == thresholds.begin() ? all.least : std::max(next[-1], all.least);
  }
}

} // namespace

template <typename Visit>
void State::forEachValue(Visit visit) {
  for (Frame& each : frames) std::ranges::for_each(each.registers, visit);
  for (auto& [object, contents] : objects_)
    for (auto& [offset, slot] : contents.slots) visit(slot.value);
}

bool State::isFromStart(ObjectId object) const {
  return object.kind() != ObjectId::Function && object.kind() != ObjectId::Arguments &&
         (object.kind() != ObjectId::Local || object.number() < start_->path.state.nextSerial);
}

const Contents& State::contents(ObjectId object) const {
  static const Contents untouched;
  static const Contents fresh = Contents::fresh();
  const auto found = objects_.find(object);
  return found != objects_.end() ? found->second : isFromStart(object) ? untouched : fresh;
}

Contents& State::edit(ObjectId object) {
  const auto found = objects_.find(object);
  return found != objects_.end() ? found->second
                                 : objects_.emplace(object, contents(object)).first->second;
}

Value State::readGap(ObjectId object, const Contents& contents, int64_t begin, int64_t end,
                     ir::Type type) const {
  if (contents.isFresh) return unknown(type, true);
  const bool isSmudged = contents.smudged && overlap(*contents.smudged, {begin, end - 1});
  if (isSmudged || type.kind == ir::Type::Void)
    return unknown(type, (isSmudged && contents.mayHaveGotUnset) ||
                             start_->mayBeUnset({object, begin}, end - begin));
  const Value value = start_->load({object, begin}, type);
  return value.range.target && this->contents(value.object()).isFresh
             ? unknown(type, value.mayBeUnset)
             : value;
}

Value State::read(ObjectId object, const Interval& offsets, int64_t size, ir::Type type) const {
  const Contents& all = contents(object);
  const auto begin = static_cast<int64_t>(offsets.least);
  const auto end = static_cast<int64_t>(offsets.greatest) + size;
  auto slot = firstFrom(all.slots, begin);
  if (offsets.isConstant()) {
    if (slot == all.slots.end() || slot->first >= end)
      return readGap(object, all, begin, end, type);
    if (slot->first == begin && slot->second.size == size && slot->second.type.kind == type.kind)
      return slot->second.value.as(type);
  }
  bool isZero = true;
  bool mayBeUnset = false;
  for (int64_t at = begin; at < end; ++slot) {
    const int64_t gapEnd = slot == all.slots.end() ? end : std::min(end, slot->first);
    if (at < gapEnd) isZero = false, mayBeUnset |= readGap(object, all, at, gapEnd, {}).mayBeUnset;
    if (gapEnd == end) break;
    isZero &= slot->second.value.is(0);
    mayBeUnset |= slot->second.value.mayBeUnset;
    at = slot->first + slot->second.size;
  }
  return {.range = isZero && type.kind != ir::Type::Float ? Interval::of(0) : Interval::whole(type),
          .mayBeUnset = mayBeUnset};
}

void State::put(ObjectId object, int64_t offset, Slot slot) {
  auto& slots = edit(object).slots;
  const int64_t end = offset + slot.size;
  for (auto old = firstFrom(slots, offset); old != slots.end() && old->first < end;) {
    const int64_t oldBegin = old->first;
    const int64_t oldEnd = oldBegin + old->second.size;
    const Value rest = untyped(old->second.value);
    old = slots.erase(old);
    if (oldBegin < offset) slots[oldBegin] = {offset - oldBegin, {}, rest};
    if (oldEnd > end) slots[end] = {oldEnd - end, {}, rest};
  }
  slots[offset] = slot;
}

Origin State::sizeOf(Cell container) const {
  return {{ghost::size(numberIn(start_->containers, container))}, {ir::Type::Integer, 64}};
}

Interval State::knownSize(Cell container) const {
  const Origin kept = sizeOf(container);
  return read(kept.cell.object, Interval::of(0), sizeof(uint64_t), kept.type).range;
}

bool State::propose(const Measure& measure) {
  bool isChosen = false;
  for (Frame& each : frames) {
    for (Loop& loop : each.loops) {
      if (std::ranges::count(loop.facts->measures, measure) == 0)
        loop.facts->measures.push_back(measure);
      isChosen |= loop.facts->measure() == measure;
    }
  }
  return isChosen;
}

void State::move(Cell cell, ir::Type type, const Interval& delta) {
  if (delta.least > 0 || delta.greatest < 0)
    propose({cell, type, delta.least > 0 ? Measure::Up : Measure::Down});
  for (Frame& each : frames) {
    for (Loop& loop : each.loops) {
      const Measure& measure = loop.facts->measure();
      if (measure.cell != cell || loop.trend >= Loop::Unknown) continue;
      const Number gain = measure.way == Measure::Up ? delta.least : -delta.greatest;
      if (gain < 0 || measure.type != type || measure.way == Measure::TowardZero)
        loop.trend = Loop::Unknown;
      else if (gain > 0)
        loop.trend = Loop::Advanced;
    }
  }
}

void State::takeInput() {
  move({ghost::input, Measure::progress}, {}, Interval::of(1));
  forEachValue(
      [](Value& value) { value.credit += value.credit >= 0 && value.credit < Value::mostCredit; });
}

void State::noteOverwritten(ObjectId object, const Interval& bytes,
                            const std::optional<Origin>& origin,
                            const std::optional<Origin>& below) {
  constexpr int64_t largestContainer = 32;
  const auto isHit = [&](Cell cell, ir::Type type) {
    return cell.object == object &&
           overlap(bytes, bytesOf(Interval::of(cell.offset), std::max(type.bits / 8, 1)));
  };
  if (origin) move(origin->cell, origin->type, origin->delta);
  if (below) propose({below->cell, below->type, Measure::TowardZero});
  forEachValue([&](Value& value) {
    if (value.below && isHit(value.below->cell, value.below->type)) value.below.reset();
    if (value.variable && isHit(value.variable->owner, {ir::Type::Integer, value.variable->bits}))
      value.variable.reset();
  });
  for (Frame& each : frames) {
    for (Loop& loop : each.loops)
      if (const Measure& measure = loop.facts->measure(); loop.trend < Loop::Unknown &&
                                                          isHit(measure.cell, measure.type) &&
                                                          !(origin && origin->cell == measure.cell))
        loop.trend = below && measure == Measure{below->cell, below->type, Measure::TowardZero}
                         ? Loop::Advanced
                         : Loop::Unknown;
    for (Value& value : each.registers) {
      for (std::optional<Origin>* link : {&value.origin, &value.index}) {
        if (!*link || !isHit((*link)->cell, (*link)->type)) continue;
        if (origin && origin->cell == (*link)->cell && origin->type == (*link)->type)
          (*link)->delta = interp::compute(ir::Op::Subtract, (*link)->delta, origin->delta);
        else
          link->reset();
      }
    }
  }
  if (!contents(object).opaque && !start_->path.program.hasCpp) return;
  edit(object).isChanged = true;
  for (const Elements& each : start_->elements)
    if (each.isIndirect && isHit(each.cell, interp::pointerType))
      forgetContainers([&](Cell cell) { return cell == each.cell; });
  forgetBounds([&](const Bound& bound) {
    return bound.kind == Bound::Size && bound.owner.object == object &&
           overlap(bytes, bytesOf(Interval::of(bound.owner.offset), largestContainer));
  });
}

void State::forgetBounds(const std::function<bool(const Bound&)>& isVoid) {
  forEachValue([&](Value& value) {
    for (const auto which : allBounds)
      if (value.*which && isVoid(*(value.*which))) (value.*which).reset();
    if (value.text && isVoid({{value.text}, Bound::Text})) value.text = {};
  });
}

void State::forgetContainers(const std::function<bool(Cell)>& isChanged) {
  forgetBounds([&](const Bound& bound) { return isChanged(bound.owner); });
  forgetPointers([&](ObjectId each) {
    return each.kind() == ObjectId::Arguments && isChanged(start_->elements[each.number()].cell);
  });
}

void State::setText(ObjectId object, Number longest) {
  forgetBounds([&](const Bound& bound) {
    return bound.kind == Bound::Text && bound.owner.object == object;
  });
  Contents& all = edit(object);
  all.hasText = longest >= 0;
  all.longest = all.hasText ? longest : Interval::far;
  all.textRestsOnStart = false;
  all.isRewritten = true;
}

void State::smudge(ObjectId object, const Interval& bytes, bool mayBeUnset) {
  noteOverwritten(object, bytes);
  Contents& all = edit(object);
  include(all.smudged, bytes);
  all.mayHaveGotUnset |= mayBeUnset;
  for (auto slot = firstFrom(all.slots, static_cast<int64_t>(bytes.least));
       slot != all.slots.end() && slot->first <= bytes.greatest; ++slot)
    slot->second.value = unknown(slot->second.type, mayBeUnset || slot->second.value.mayBeUnset);
}

void State::write(ObjectId object, const Interval& offsets, int64_t size, ir::Type type,
                  const Value& given, bool isWithinText) {
  Value value = given;
  const Interval bytes = bytesOf(offsets, size);
  if (value.mayBeUnset) {
    edit(object).mayHaveGotUnset = true;
    edit(object).filled = 0;
    forgetBounds([&](const Bound& bound) {
      return bound.kind == Bound::Filled && bound.owner.object == object;
    });
  }
  const bool isZero = value.is(0) && !value.mayBeUnset;
  if (isZero && offsets == Interval::of(0) && size > 1)
    setText(object, 0);
  else if (contents(object).hasText && !isZero && (!isWithinText || value.mayBeUnset))
    setText(object, -1);
  if (!offsets.isConstant()) return smudge(object, bytes, value.mayBeUnset);
  const Cell cell{object, static_cast<int64_t>(offsets.least)};
  const auto ifOwn = [&](const std::optional<Origin>& link) {
    return link && link->cell == cell && link->type == type ? link : std::nullopt;
  };
  noteOverwritten(object, bytes, ifOwn(value.origin), ifOwn(value.below));
  if (value.below && value.below->cell.object == object) value.below.reset();
  if (value.variable && value.variable->owner.object == object) value.variable.reset();
  if (value.bound && value.bound->kind == Bound::Size && value.bound->owner == cell)
    value = unknown(type, value.mayBeUnset);
  put(object, cell.offset,
      {size, type, type.kind == ir::Type::Void ? untyped(value) : value.kept()});
}

void State::copy(ObjectId to, const Interval& toOffsets, ObjectId from, const Interval& fromOffsets,
                 int64_t size) {
  // An iterator is a struct around a pointer.
  ir::Type type;
  if (size == sizeof(void*) && fromOffsets.isConstant()) {
    const Contents& source = contents(from);
    const Cell cell{from, static_cast<int64_t>(fromOffsets.least)};
    const auto slot = source.slots.find(cell.offset);
    if (slot != source.slots.end() ? slot->second.type == interp::pointerType
                                   : !source.isFresh && start_->holdsPointer(cell))
      type = interp::pointerType;
  }
  write(to, toOffsets, size, type, read(from, fromOffsets, size, type).kept());
}

void State::learn(const Value& value) {
  const auto refine = [&](const Origin& origin, const auto& change) {
    const int64_t size = interp::sizeOf(origin.type);
    Value held = read(origin.cell.object, Interval::of(origin.cell.offset), size, origin.type);
    change(held);
    if (held.range.least <= held.range.greatest)
      put(origin.cell.object, origin.cell.offset, {size, origin.type, held});
  };
  const auto tighten = [](Value& held, Bound bound, const Interval& delta) {
    constexpr Number near = 64;
    if (delta.least < -near || delta.least > near) return;
    bound.slack += static_cast<int>(delta.least);
    bound.isExact = false;
    std::optional<Bound>& own = bound.kind == Bound::Filled     ? held.filled
                                : bound.kind == Bound::Variable ? held.variable
                                                                : held.bound;
    if (!own || (own->sharesLength(bound) && own->slack < bound.slack)) own = bound;
  };
  if (value.text && value.index && !value.mayBe(0))
    refine(*value.index, [&](Value& held) {
      tighten(held, {{value.text}, Bound::Text, 1}, value.index->delta);
      held.range.greatest =
          std::min(held.range.greatest, Value::greatestCount - value.index->delta.least);
    });
  if (const auto& bound = value.filled; bound && !value.range.target) {
    Number& filled = edit(bound->owner.object).filled;
    filled = std::max(filled, (value.range.least + bound->slack) * bound->owner.offset);
  }
  if (const auto& bound = value.bound; bound && bound->kind == Bound::Size && !value.range.target &&
                                       value.range.least + bound->slack > 0)
    refine(sizeOf(bound->owner),
           [](Value& held) { held.range.least = std::max<Number>(held.range.least, 1); });
  if (!value.origin) return;
  const Interval delta = value.origin->delta;
  refine(*value.origin, [&](Value& held) {
    if (held.mayBeNull && value.is(0)) held = {.range = value.range, .mayBeUnset = held.mayBeUnset};
    if (held.range.target != value.range.target) return;
    held.mayBeNull &= value.mayBeNull;
    held.range.least = std::max(held.range.least, value.range.least - delta.greatest);
    held.range.greatest = std::min(held.range.greatest, value.range.greatest - delta.least);
    held.isNonZero |= value.isNonZero && delta == Interval::of(0);
    for (const auto which : allBounds)
      if (value.*which) tighten(held, *(value.*which), delta);
    held.inherit(value.limit, delta.least);
  });
}

void State::forgetPointers(const std::function<bool(ObjectId)>& isGone) {
  forEachValue([&](Value& value) {
    if (value.range.target && isGone(value.object())) value = {.mayBeUnset = value.mayBeUnset};
  });
}

void State::end(ObjectId object) {
  if (contents(object) == Contents::fresh())
    return forgetPointers([&](ObjectId each) { return each == object; });
  noteOverwritten(object, {});
  forgetBounds([&](const Bound& bound) { return bound.owner.object == object; });
  forgetPointers([&](ObjectId each) { return each == object; });
  objects_.erase(object);
  if (isFromStart(object)) objects_.emplace(object, Contents::fresh());
}

State State::joined(const State& other, std::span<const Number> thresholds) const {
  State both = *this;
  both.hasChangedContainers |= other.hasChangedContainers;
  both.hasStoredElements |= other.hasStoredElements;
  for (size_t depth = 0; depth < frames.size(); ++depth)
    for (ir::Register at{};
         at < std::max(frames[depth].registers.size(), other.frames[depth].registers.size()); ++at)
      both.frames[depth].set(at, frames[depth].get(at).joined(other.frames[depth].get(at)));
  for (const auto& [object, theirs] : other.objects_) both.edit(object);
  for (auto& [object, ours] : both.objects_) {
    const Contents& theirs = other.contents(object);
    if (ours == theirs) continue;
    for (const auto& [offset, slot] : theirs.slots) {
      // Only where this state has no slot, so that the two do not take turns in cutting them up.
      for (int64_t at = offset, end = offset + slot.size; at < end;) {
        const auto next = firstFrom(ours.slots, at);
        const int64_t gapEnd = next == ours.slots.end() ? end : std::min(end, next->first);
        const ir::Type type = gapEnd - at == slot.size ? slot.type : ir::Type{};
        if (at < gapEnd)
          ours.slots[at] = {gapEnd - at, type, read(object, Interval::of(at), gapEnd - at, type)};
        at = gapEnd == end ? end : next->first + next->second.size;
      }
    }
    for (auto& [offset, slot] : ours.slots) {
      const Value before = slot.value;
      slot.value = before.joined(other.read(object, Interval::of(offset), slot.size, slot.type));
      if (slot.type.kind == ir::Type::Void)
        slot.value = untyped(slot.value);
      else
        widen(slot, before, thresholds);
    }
    if (theirs.smudged) include(ours.smudged, *theirs.smudged);
    if (theirs.opaque) include(ours.opaque, *theirs.opaque);
    ours.longest = std::max(ours.longest, theirs.longest);
    ours.filled = std::min(ours.filled, theirs.filled);
    ours.hasText &= theirs.hasText;
    for (const auto flag : {&Contents::isFresh, &Contents::mayHaveGotUnset, &Contents::mayBeDead,
                            &Contents::textRestsOnStart, &Contents::isRewritten,
                            &Contents::isChanged, &Contents::mayBeGood, &Contents::mayHaveFailed})
      ours.*flag |= theirs.*flag;
  }
  return both;
}

} // namespace breakpath::merge::remainder

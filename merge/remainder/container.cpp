#include "merge/remainder/container.h"

namespace breakpath::merge::remainder {
namespace {

constexpr ir::Type flagType{ir::Type::Integer, 8};
/// In the ghost of its size, a flag that is sure to be set once no element is from the start.
constexpr Interval replacedAt{8, 8};

/// The ghost of its size, which is dead once the container has been destroyed.
ObjectId ghostOf(const Step& step, Cell cell) { return step.state.sizeOf(cell).cell.object; }

bool isFromStart(const Step& step, Cell cell) {
  return !step.state.contents(cell.object).isFresh &&
         !step.state.read(ghostOf(step, cell), replacedAt, 1, flagType).is(1);
}

bool isOverwritten(const Contents& contents, const Interval& bytes) {
  return (contents.smudged && overlap(*contents.smudged, bytes)) ||
         std::ranges::any_of(contents.slots, [&](const auto& slot) {
           return overlap({slot.first, slot.first + slot.second.size - 1}, bytes);
         });
}

/// Elements that were added since the start are set. Those that a deque or a list had are not
/// looked at.
bool mayHaveUnsetAt(const Step& step, Cell cell, ContainerType type) {
  return isFromStart(step, cell) &&
         (type.kind > ContainerType::Vector || step.attempt.start.hasUnsetElements(cell, type));
}

} // namespace

Container::Container(const Step& step, const Value& pointer, ContainerType type)
    : Container(step, type, pointer) {
  if (parent_) return;
  require(!step.state.contents(ghostOf(step, cell_)).mayBeDead);
  if (!isFromStart(step, cell_)) return;
  require(!isOverwritten(contents(), {cell_.offset, cell_.offset + type.size() - 1}));
  // The object around it may have outlived it, or never have made it.
  if (isWhole_) return;
  const Value storage = step.attempt.start.load(cell_, interp::pointerType);
  require(!storage.mayBeUnset &&
          (storage.range.target || (storage.is(0) && type.kind == ContainerType::Vector)));
}

Container::Container(const Step& step, ContainerType type, const Value& pointer)
    : step_(step), type_(type) {
  const int64_t size = type.size();
  if (pointer.object().kind() == ObjectId::Arguments) {
    require(isString());
    step.reach(pointer, size, interp::Access::Read);
    parent_ = step.elementsAt(pointer);
    if (!pointer.origin || pointer.origin->delta != Interval::of(0)) return;
    cell_ = pointer.origin->cell;
  } else {
    if (!isString()) step.attempt.holders.insert(pointer.object());
    step.requireAlive(pointer, false);
    const Interval::Target& target = *pointer.range.target;
    require(pointer.range.isConstant() && !pointer.part && pointer.range.least >= target.begin &&
            pointer.range.least + size <= target.end);
    cell_ = {target.object, static_cast<int64_t>(pointer.range.least)};
    isWhole_ =
        cell_.offset == 0 && target.end == size && !target.object.isHeap() &&
        (contents().isFresh || extentOf(step.path, target.object).capacity == uint64_t(size));
    include(step.state.edit(target.object).opaque, {cell_.offset, cell_.offset + size - 1});
  }
  if (parent_ || (isString() && cell_.object.isHeap())) step.attempt.innerStrings.insert(cell_);
}

ObjectId Container::source() const {
  return parent_ || type_.holdsStrings() || cell_.object.isHeap() ? ghost::elements(0)
                                                                  : cell_.object;
}

bool Container::isAsAtStart() const {
  return !parent_ && type_.kind <= ContainerType::Vector && !contents().isChanged;
}

bool Container::mayHaveUnset() const {
  return parent_ ? mayHaveUnsetAt(step_, parent_->cell, parent_->type)
                 : mayHaveUnsetAt(step_, cell_, type_);
}

Value Container::size() const {
  Value count = atLeast(0);
  if (cell_.object) count.bound = Bound{cell_, Bound::Size, 0, true};
  if (parent_) return count;
  count.origin = step_.state.sizeOf(cell_);
  count.range.least = std::min(step_.state.knownSize(cell_).least, longest);
  count.range.greatest = std::min(step_.state.knownSize(cell_).greatest, longest);
  if (isAsAtStart())
    if (const auto bytes = step_.attempt.start.lengthOf(cell_, isString()).constant())
      count.range = Interval::of(*bytes / type_.elementSize);
  return count;
}

Value Container::begin() const {
  require(bool(cell_.object));
  const Elements own{cell_, type_, parent_.has_value(), !type_.holdsStrings() && mayHaveUnset()};
  Value first =
      Value::pointerTo(ghost::elements(numberIn(step_.attempt.start.elements, own)), 0, 0);
  first.bound = Bound{cell_};
  step_.state.learn(size());
  return first;
}

Value Container::end() const {
  Value last = begin();
  const Interval count = size().range;
  last.range.least = count.least * type_.elementSize;
  last.range.greatest = count.greatest * type_.elementSize;
  last.bound->isExact = true;
  return last;
}

Value Container::at(const Value& index) const {
  Start& start = step_.attempt.start;
  const bool isBounded =
      index.bound && index.bound->sharesLength({cell_}) && index.bound->slack > 0;
  require(
      !index.mayBeUnset && index.range.least >= 0 &&
      (isBounded || index.range.greatest < size().range.least ||
       (index.limit && isAsAtStart() &&
        start.endsWithin(*index.limit, 1, start.lengthOf(cell_, isString()) / type_.elementSize))));
  Value element = begin();
  element.range.greatest = longest * type_.elementSize;
  element.bound->slack = static_cast<int>(type_.elementSize);
  return element;
}

Value Container::anyElement() const { return at(Value::of(0)); }

void Container::make(const Value& size) const {
  require(!parent_);
  if (isWhole_) step_.state.edit(cell_.object).isFresh = true;
  step_.state.edit(ghostOf(step_, cell_)).mayBeDead = false;
  assign(size);
}

void Container::destroy() const {
  // Either would be destroyed again, where the proof does not look.
  require(!parent_ && cell_.object.kind() != ObjectId::Global);
  change();
  step_.state.edit(ghostOf(step_, cell_)).mayBeDead = true;
}

void Container::assign(const Value& size) const {
  change(size);
  if (!parent_) step_.state.write(ghostOf(step_, cell_), replacedAt, 1, flagType, Value::of(1));
}

void Container::change(const Value& size) const {
  State& state = step_.state;
  if (source() == ghost::elements(0)) changeElements(step_);
  if (parent_) return;
  state.edit(cell_.object).isChanged = state.hasChangedContainers = true;
  state.forgetContainers([&](Cell each) { return each == cell_; });
  const Origin kept = state.sizeOf(cell_);
  state.write(kept.cell.object, Interval::of(0), sizeof(uint64_t), kept.type,
              {.range = size.range, .origin = size.origin});
}

void Container::changeElements(const Step& step) {
  step.state.hasChangedContainers = true;
  step.state.forgetContainers([&](Cell each) { return step.attempt.innerStrings.contains(each); });
}

} // namespace breakpath::merge::remainder

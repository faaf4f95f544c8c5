#include "merge/remainder/step.h"

namespace breakpath::merge::remainder {

using interp::Access;
using interp::BugKind;

namespace {

bool isElement(const Value& pointer) { return pointer.object().kind() == ObjectId::Arguments; }

bool isFilled(const Value& pointer, int64_t slack) {
  return pointer.bound && pointer.bound->kind == Bound::Filled &&
         pointer.bound->owner.object == pointer.object() && pointer.bound->slack >= slack &&
         pointer.range.least >= 0;
}

} // namespace

void Step::setResult(const Value& value) const {
  if (node().result != ir::none) state.frame().registers[node().result] = value;
}

void Step::also(const std::function<void(Step&)>& change) const {
  State other = state;
  Step step(attempt, other);
  try {
    change(step);
  } catch (const Ended&) {
    return;
  }
  attempt.outcomes.push_back(std::move(other));
}

Value Step::argument(size_t index) const {
  require(index < argumentCount());
  return operand(call().arguments[index].value);
}

void Step::mayHave(BugKind kind) const {
  require(!state.frame().function().isLibrary && attempt.isFound(node(), kind));
}

void Step::relyOn(const Value& value) const {
  if (value.mayBeUnset) mayHave(BugKind::UninitializedRead);
}

void Step::requireAlive(const Value& pointer) const {
  relyOn(pointer);
  if (pointer.mayBeNull || pointer.is(0)) mayHave(BugKind::NullDereference);
  if (pointer.is(0)) throw Ended{};
  const ObjectId object = pointer.object();
  require(object && object != someLiteral && !state.contents(object).mayBeDead &&
          !(object.isHeap() && state.hasChangedContainers));
  uint64_t serial = object.number();
  if (object.kind() == ObjectId::Block) {
    const interp::Block* block = interp::findBlock(path.state, object.number());
    // A load from the list of variables makes the run incomplete.
    require(block &&
            (!block->description || !std::string_view(block->description).ends_with("variables")));
    if (block->description) return;
    serial = block->frame;
  } else if (object.kind() != ObjectId::Local) {
    return;
  }
  const auto frame = std::ranges::find(state.frames, serial, &Frame::serial);
  require(frame != state.frames.end());
  const ir::LocalId local = object.kind() == ObjectId::Local
                                ? object.local()
                                : interp::findBlock(path.state, object.number())->array;
  if (local == ir::none) return;
  const ir::Local& declared = frame->function().locals[local];
  require(interp::NodeRange{declared.scopeBegin, declared.scopeEnd}.contains(frame->pc));
}

Number Step::longestText(const Value& pointer) const {
  const Contents& contents = state.contents(pointer.object());
  if (!contents.textRestsOnStart) return contents.longest;
  return Number{path.term(extentOf(path, pointer.object()).size, 64).least()} - 1;
}

/// Whether the terminator lies at least `slack` bytes further on.
bool Step::isWithinText(const Value& pointer, int slack) const {
  const ObjectId object = pointer.object();
  const Contents& contents = state.contents(object);
  const bool isBounded = pointer.bound && pointer.bound->sharesLength({{object}, Bound::Text}) &&
                         pointer.bound->slack >= slack;
  if (!contents.hasText || pointer.range.least < pointer.range.target->begin ||
      pointer.range.least < 0 || longestText(pointer) >= pointer.range.target->end)
    return false;
  // The offset may still be the very one that the path has.
  if (!isBounded && pointer.range.greatest + slack > 0)
    return slack == 0 && !contents.isRewritten && pointer.range.isConstant() &&
           attempt.start.hasTerminator(object, pointer);
  return !contents.textRestsOnStart || attempt.start.hasTerminator(object, Value::of(0));
}

Value Step::text(const Value& pointer) const {
  requireAlive(pointer);
  const ObjectId object = pointer.object();
  const Contents& contents = state.contents(object);
  require(!contents.opaque && !isElement(pointer));
  Value bounded = pointer.kept();
  bounded.mayBeNull = false;
  if (!isWithinText(pointer, 0)) {
    // The offset may still be the very one that the path has.
    require(contents.hasText && !contents.isRewritten && pointer.range.target->begin == 0 &&
            longestText(pointer) < pointer.range.target->end &&
            attempt.start.hasTerminator(object, pointer));
    bounded.range.least = std::max<Number>(bounded.range.least, 0);
  }
  bounded.range.greatest = std::min(bounded.range.greatest, longestText(pointer));
  bounded.bound = Bound{{object}, Bound::Text};
  return bounded;
}

void Step::print(const Value& pointer) const {
  require(!pointer.mayBeNull);
  if (pointer.kept() != Value::pointerTo(someLiteral, 0, 0)) text(pointer);
}

Interval Step::reach(const Value& pointer, int64_t size, Access access) const {
  requireAlive(pointer);
  const Interval::Target& target = *pointer.range.target;
  Interval offsets{pointer.range.least, pointer.range.greatest};
  if (isElement(pointer)) {
    const Attempt::Container& container = attempt.containers[target.object.number()];
    const bool isBounded = pointer.bound && pointer.bound->sharesLength({container.cell}) &&
                           pointer.bound->slack >= size;
    require(offsets.least >= 0 && isBounded && size == container.elementSize);
    return offsets;
  }
  if (size == 1 && isWithinText(pointer, 0))
    offsets.greatest = std::min(offsets.greatest, longestText(pointer));
  if (offsets.least < target.begin || offsets.greatest + size > target.end) {
    mayHave(access == Access::Read ? BugKind::OutOfBoundsRead : BugKind::OutOfBoundsWrite);
    // Other inputs go on within the object, which must then be known to end there.
    const bool isFromStart = !state.contents(target.object).isFresh;
    require(!isFromStart || !extentOf(path, target.object).size.expr);
    offsets = {std::max(offsets.least, target.begin),
               std::min(offsets.greatest, target.end - size)};
  }
  if (offsets.least > offsets.greatest) throw Ended{};
  const Contents& contents = state.contents(target.object);
  // The program itself only asks a stream where its base lies.
  const bool asksStream = access == Access::Read && !state.frame().function().isLibrary &&
                          offsets == Interval::of(0) && contents.opaque == Interval{};
  require(!contents.opaque || asksStream ||
          !overlap(*contents.opaque, {offsets.least, offsets.greatest + size - 1}));
  if (access == Access::Write && target.object.kind() != ObjectId::Local && !target.object.isHeap())
    require(!contents.isFresh &&
            (isOnStack(path.state, target.object) ||
             path.state.memory.isWritable(extentOf(path, target.object).address, 1)));
  return offsets;
}

Value Step::load(const Value& pointer, ir::Type type) const {
  const int64_t size = interp::sizeOf(type);
  if (!pointer.range.target && pointer.range.isConstant() && pointer.range.least > 0 &&
      !pointer.mayBeUnset) {
    // Such as a table of virtual functions.
    const auto address = static_cast<uint64_t>(pointer.range.least);
    require(path.state.memory.isMapped(address, size) && !path.state.memory.isWritable(address, 1));
    return attempt.start.load({{}, static_cast<int64_t>(address)}, type);
  }
  const Interval offsets = reach(pointer, size, Access::Read);
  if (isElement(pointer)) return Value::any(type);
  const ObjectId object = pointer.object();
  const bool isCharacter = size == 1 && pointer.range.target->end > 1 && isWithinText(pointer, 0);
  Value value = isCharacter ? Value::any(type) : state.read(object, offsets, size, type);
  value.mayBeUnset &= !isFilled(pointer, size);
  if (isCharacter) {
    value.text = object;
    if (pointer.stride == 1) value.index = pointer.index ? pointer.index : pointer.origin;
  } else if (offsets.isConstant() && type.kind != ir::Type::Float) {
    value.origin = Origin{{object, static_cast<int64_t>(offsets.least)}, type};
  }
  return value;
}

void Step::store(const Value& pointer, int64_t size, ir::Type type, const Value& value) const {
  const Interval offsets = reach(pointer, size, Access::Write);
  // The elements of a container are taken to be set.
  if (isElement(pointer) || (pointer.object().isHeap() && path.program.hasCpp))
    require(!value.mayBeUnset);
  if (isElement(pointer)) {
    require(!attempt.containers[pointer.object().number()].holdsStrings);
    state.hasChangedContainers = true;
    return;
  }
  const ObjectId object = pointer.object();
  const bool fillsOn =
      pointer.index && !pointer.index->mayWrap && pointer.index->cell.object != object &&
      pointer.stride == size && !value.mayBeUnset &&
      (isFilled(pointer, 0) || offsets == Interval::of(0) ||
       (offsets.isConstant() && offsets.least > 0 &&
        !state.read(object, Interval::of(0), static_cast<int64_t>(offsets.least), {}).mayBeUnset));
  state.write(pointer.object(), offsets, size, type, value,
              size == 1 && pointer.bound && isWithinText(pointer, 1));
  if (!fillsOn) return;
  state.hasFilled = true;
  state.learn({.bound = Bound{{object, size}, Bound::Filled, 1}, .origin = pointer.index});
}

void Step::copy(const Value& to, const Value& from, int64_t size) const {
  const Interval source = reach(from, size, Access::Read);
  const Interval target = reach(to, size, Access::Write);
  require(!isElement(to) && !isElement(from) && !(to.object().isHeap() && path.program.hasCpp));
  state.copy(to.object(), target, from.object(), source, size);
}

} // namespace breakpath::merge::remainder

#include "merge/remainder/step.h"

#include "interp/models/stdio/outlet.h"
#include "interp/models/stdlib/allocation.h"
#include "interp/semantics/memory/sources.h"

namespace breakpath::merge::remainder {

using interp::Access;
using interp::BugKind;

namespace {

bool isElement(const Value& pointer) { return pointer.object().kind() == ObjectId::Arguments; }

bool isFilled(const Value& pointer, int64_t slack) {
  return pointer.filled && pointer.filled->owner.object == pointer.object() &&
         pointer.filled->slack >= slack && pointer.range.least >= 0;
}

/// How much further a write with this limit could reach, if the default size of input grew. The
/// path itself asks for that growth, unless a proof ends it first.
int64_t headroomOf(Start& start, const Limit& limit, ObjectId target) {
  interp::ExecutionContext& path = start.path;
  const uint64_t size = path.options().input.defaultSize;
  const Limit number{limit.number, limit.isSigned};
  if (!path.options().input.isAutomatic || !start.isLength(limit.number) ||
      !start.isAtMost(number, size + 1) || start.isAtMost(number, size * 3 / 4))
    return 0;
  const std::map<ObjectId, uint64_t>& reads = path.inputHeadroom();
  uint64_t most = reads.empty() ? Value::smallCount : 0;
  for (const auto& [object, headroom] : reads)
    if (object == target || !reads.contains(target)) most = std::max(most, headroom);
  return static_cast<int64_t>(std::min<uint64_t>(most, Value::smallCount)) * limit.scale;
}

} // namespace

void Step::setResult(const Value& value) const {
  if (node().result != ir::none) state.frame().set(node().result, value);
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

bool Step::isKnownToHave(BugKind kind) const {
  return !state.frame().function().isLibrary && attempt.isFound(node(), kind);
}

void Step::mayHave(BugKind kind) const { require(isKnownToHave(kind)); }

void Step::requireInput(uint64_t descriptor) const {
  const runtime::Opening opening = interp::openingOf(path, descriptor);
  const bool isFile = opening.kind == runtime::Opening::File;
  require(isFile || (opening.kind == runtime::Opening::None && descriptor == 0 &&
                     interp::isUntouched(path, 0)));
  attempt.inputSizes[descriptor] =
      sourceNumbered(path, isFile ? opening.source : runtime::standardInputSource).bytes.size();
  Number total = 0;
  for (const auto& [each, size] : attempt.inputSizes) total += size;
  // That leaves room for what has been pushed back.
  require(total <= (Value::greatestCount - Value::smallCount) / 2);
}

bool Step::hasVaryingSize(ObjectId object) const {
  return !state.contents(object).isFresh && extentOf(path, object).size.expr;
}

/// Of a string or a sequence, which get their blocks from the plain `new`.
bool Step::mayHoldElements(ObjectId object) const {
  return object.isHeap() && path.program.hasCpp && !attempt.holders.contains(object) &&
         allocatorOf(path, object).value_or(interp::Allocator::New) == interp::Allocator::New;
}

void Step::relyOn(const Value& value) const {
  if (value.mayBeUnset) mayHave(BugKind::UninitializedRead);
}

void Step::requireAlive(const Value& pointer, bool usesValues) const {
  relyOn(pointer);
  if (pointer.mayBeNull || pointer.is(0)) mayHave(BugKind::NullDereference);
  if (pointer.is(0)) throw Ended{};
  const ObjectId object = pointer.object();
  require(object && object != someLiteral && !state.contents(object).mayBeDead &&
          !((state.hasChangedContainers || (usesValues && state.hasStoredElements)) &&
            mayHoldElements(object)));
  uint64_t serial = object.number();
  if (object.kind() == ObjectId::Block) {
    const interp::Block* block = interp::findBlock(path.state, object.number());
    // A load from the list of variables makes the run incomplete.
    require(block &&
            (!block->description || !std::string_view(block->description).ends_with("variables")));
    if (block->description)
      return require(path.state.memory.isMapped(block->address, block->capacity));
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

std::optional<Number> Step::longestKnownText(ObjectId object) const {
  const Contents& contents = state.contents(object);
  if (!contents.hasText ||
      (contents.textRestsOnStart && !attempt.start.hasTerminator(object, Value::of(0))))
    return std::nullopt;
  return longestText(Value::pointerTo(object, 0, 0));
}

/// Whether the terminator lies at least `slack` bytes further on.
bool Step::isWithinText(const Value& pointer, int slack) const {
  const ObjectId object = pointer.object();
  const Contents& contents = state.contents(object);
  const bool isBounded = pointer.bound && pointer.bound->sharesLength({{object}, Bound::Text}) &&
                         pointer.bound->slack >= slack;
  if (!contents.hasText || pointer.part || pointer.range.least < pointer.range.target->begin ||
      pointer.range.least < 0 || longestText(pointer) >= pointer.range.target->end)
    return false;
  if (!isBounded && pointer.range.greatest + slack > 0) {
    if (contents.isRewritten) return false;
    if (slack == 0 && pointer.range.isConstant())
      return attempt.start.hasTerminator(object, pointer);
    return pointer.limit && attempt.start.hasTerminator(object, *pointer.limit, slack);
  }
  return longestKnownText(object).has_value();
}

Value Step::text(const Value& pointer) const {
  requireAlive(pointer);
  const ObjectId object = pointer.object();
  const Contents& contents = state.contents(object);
  require(!contents.opaque && !isElement(pointer) && !pointer.part);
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

/// The offsets at which the access is within its bounds.
Interval Step::confine(const Value& pointer, int64_t size, Access access) const {
  const BugKind overrun =
      access == Access::Read ? BugKind::OutOfBoundsRead : BugKind::OutOfBoundsWrite;
  const Interval::Target& target = *pointer.range.target;
  Interval offsets{pointer.range.least, pointer.range.greatest};
  const auto headroom = [&] {
    return access == Access::Write && pointer.limit && !hasVaryingSize(target.object)
               ? headroomOf(attempt.start, *pointer.limit, target.object)
               : 0;
  };
  // An array of zeros has a terminator past any short length.
  if (size == 1 && isWithinText(pointer, 0) &&
      ((pointer.bound && pointer.bound->sharesLength({{target.object}, Bound::Text})) ||
       headroom() == 0))
    offsets.greatest = std::min(offsets.greatest, longestText(pointer));
  if (offsets.least < target.begin || (pointer.part && !pointer.part->holds(size)))
    mayHave(overrun);
  offsets.least = std::max(offsets.least, target.begin);
  if (offsets.greatest + size <= target.end) return offsets;
  const auto end = static_cast<uint64_t>(target.end);
  const interp::Extent extent =
      hasVaryingSize(target.object) ? extentOf(path, target.object) : interp::Extent{0, {end}, end};
  require(isKnownToHave(overrun) ||
          (pointer.limit && attempt.start.endsWithin(*pointer.limit, size + headroom(),
                                                     path.term(extent.size, 64))));
  offsets.greatest = std::min(offsets.greatest, Number{extent.capacity} - size);
  return offsets;
}

Interval Step::reach(const Value& pointer, int64_t size, Access access) const {
  requireAlive(pointer);
  const Interval::Target& target = *pointer.range.target;
  if (isElement(pointer)) {
    const Elements container = elementsAt(pointer);
    const bool isBounded = pointer.bound && pointer.bound->sharesLength({container.cell}) &&
                           pointer.bound->slack >= size;
    require(pointer.range.least >= 0 && size == container.type.elementSize &&
            (isBounded || (!container.isIndirect &&
                           pointer.range.greatest < state.knownSize(container.cell).least * size)));
    return {pointer.range.least, pointer.range.greatest};
  }
  const Interval offsets = confine(pointer, size, access);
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
             path.state.memory.isWritable(extentOf(path, target.object).address + offsets.least,
                                          offsets.greatest - offsets.least + size)));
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
  if (isElement(pointer))
    return {.range = Interval::whole(type), .mayBeUnset = elementsAt(pointer).mayBeUnset};
  const ObjectId object = pointer.object();
  const bool isCharacter = size == 1 && pointer.range.target->end > 1 && isWithinText(pointer, 0);
  Value value = isCharacter ? Value::any(type) : state.read(object, offsets, size, type);
  const Contents& contents = state.contents(object);
  value.mayBeUnset &= !isFilled(pointer, size) && offsets.greatest + size > contents.filled;
  if (value.mayBeUnset && pointer.limit && !contents.isFresh && !contents.mayHaveGotUnset)
    value.mayBeUnset = !attempt.start.isSetUpTo(object, *pointer.limit, size);
  if (isCharacter) {
    if (longestText(pointer) < Value::greatestCount) value.text = object;
    if (pointer.stride == 1) value.index = pointer.index ? pointer.index : pointer.origin;
  } else if (offsets.isConstant() && type.kind != ir::Type::Float) {
    value.origin = Origin{{object, static_cast<int64_t>(offsets.least)}, type};
  }
  return value;
}

void Step::store(const Value& pointer, int64_t size, ir::Type type, const Value& value) const {
  const Interval offsets = reach(pointer, size, Access::Write);
  // The elements of a container are taken to be set.
  require(!value.mayBeUnset || (!isElement(pointer) && !mayHoldElements(pointer.object())));
  if (isElement(pointer)) {
    require(!elementsAt(pointer).type.holdsStrings());
    state.hasStoredElements = true;
    return;
  }
  const ObjectId object = pointer.object();
  const auto followsSetBytes = [&] {
    return !value.mayBeUnset &&
           (isFilled(pointer, 0) || offsets == Interval::of(0) ||
            (offsets.isConstant() && offsets.least > 0 &&
             !state.read(object, Interval::of(0), static_cast<int64_t>(offsets.least), {})
                  .mayBeUnset));
  };
  const bool fillsOn = pointer.index && pointer.index->cell.object != object &&
                       pointer.stride == size && followsSetBytes();
  const bool endsText = size == 1 && value.is(0) && pointer.range.target->end > 1 &&
                        !isWithinText(pointer, 0) && followsSetBytes();
  state.write(pointer.object(), offsets, size, type, value, size == 1 && isWithinText(pointer, 1));
  if (endsText) state.setText(object, offsets.greatest);
  if (!fillsOn) return;
  state.hasFilled = true;
  state.learn({.filled = Bound{{object, size}, Bound::Filled, 1}, .origin = pointer.index});
}

void Step::copy(const Value& to, const Value& from, int64_t size) const {
  const Interval source = reach(from, size, Access::Read);
  const Interval target = reach(to, size, Access::Write);
  require(!isElement(to) && !isElement(from) && !mayHoldElements(to.object()));
  state.copy(to.object(), target, from.object(), source, size);
}

} // namespace breakpath::merge::remainder

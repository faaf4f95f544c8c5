// Whether memory may be touched.
#include "interp/semantics/context/checks.h"
#include "interp/semantics/memory/input_size.h"
#include "interp/semantics/memory/region.h"
#include "interp/semantics/values/provenance.h"
#include "support/size.h"

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

constexpr int expiredPointerCwe = 825;

const char* nounOf(Access access) { return access == Access::Read ? "read" : "write"; }

Term fits(Term offset, Term length, Term size) {
  if (length.greatest() <= size.least()) return offset <= size - length;
  return offset <= size && length <= size - offset;
}

Term sizeOf(const ExecutionContext& path, const SubObject& subObject) {
  return subObject.length ? path.term(subObject.length) : path.constant(subObject.size, 64);
}

/// Zero for the access that starts at the first byte past the end, or for the shortest that crosses
/// the end.
Term distanceOutside(Term offset, Term length, Term size) {
  const Term crossing = length.constant() ? offset.like(0) : offset + length - size - 1;
  return offset.isNegative().choose(-offset, (offset >= size).choose(offset - size, crossing));
}

} // namespace

int cweOfOverrun(const State& state, ObjectId object, Access access, bool isBefore) {
  if (access == Access::Read) return isBefore ? 127 : 126;
  if (isBefore) return 124;
  return isOnStack(state, object) ? 121 : object.isHeap() ? 122 : 787;
}

Region settledRegion(ExecutionContext& path, const Value& pointer, uint64_t size, Access access) {
  Region region(path, pointer, access);
  region.check({size});
  region.settleOffset();
  return region;
}

Region::Region(ExecutionContext& path, const Value& pointer, Access access)
    : path_(path), pointer_(withObject(path, pointer)), access_(access) {
  path.relyOn(pointer);
  if (pointer_.object.kind() == ObjectId::Function)
    throw NeedsNativeRun{"a table or code that the binary does not locate"};
  if (pointer_.expr) path.state.workAtLastInputUse = path.state.work;
  if (!pointer_.object && pointer_.expr) {
    const Term address = path.term(pointer_.expr);
    checkFatal(path, BugKind::NullDereference, address == 0,
               fmt::format("{} through a null pointer", nounOf(access)));
    pointer_ = attributeAddress(path, pointer_);
  } else if (!pointer_.object) {
    pointer_ = attributeStrayAddress(path, pointer_);
  }
  extent_ = extentOf(path, pointer_.object);
  if (pointer_.object.isHeap() && (!extent_.isAlive || !path.state.objects->exposed.empty())) {
    pointer_ = followReallocation(path, pointer_);
    extent_ = extentOf(path, pointer_.object);
  }
  checkAlive();
  if (path.trace && pointer.object && pointer.object == pointer_.object && !extent_.size.expr &&
      extent_.capacity >> 32 == 0)
    path.note({.kind = TraceEvent::Bounds,
               .size = static_cast<uint32_t>(extent_.size.bits),
               .address = extent_.address,
               .value = pointer});
  const uint64_t errorNumber = path.image().library.errorNumber.value;
  if (access == Access::Write && !pointer_.object && pointer_.bits != errorNumber)
    path.native().noteForeignWrite(path);
}

void Region::checkAlive() {
  const ObjectId object = pointer_.object;
  if (object.kind() == ObjectId::Null)
    failFatally(path_, BugKind::NullDereference,
                fmt::format("{} through a null pointer", nounOf(access_)));
  if (object.kind() == ObjectId::Block && isReal(extent_.address) && extent_.isAlive &&
      extent_.capacity > 0 &&
      !path_.state.memory.isMapped(extent_.address + std::min(pointer_.bits, extent_.capacity - 1),
                                   1) &&
      !isOnStack(path_.state, object))
    failFatally(path_, BugKind::Crash,
                fmt::format("{} of memory that is no longer mapped", nounOf(access_)));
  if (extent_.isUsable()) return;
  const auto describeUse = [&](ExecutionContext& witness, Finding& finding) {
    finding.object = describe(witness, object);
    finding.message = fmt::format("{} of {}{}", nounOf(access_), finding.object->name,
                                  object.isHeap()         ? " that was freed"
                                  : extent_.hasScopeEnded ? " after its scope has ended"
                                                          : "");
    if (extent_.hasScopeEnded) finding.cwe = expiredPointerCwe;
    return Touch{pointer_, 1};
  };
  path_.check({object.isHeap() ? BugKind::UseAfterFree : BugKind::UseAfterReturn,
               path_.boolean(true), describeUse});
}

uint64_t Region::room() const {
  const uint64_t least = pointer_.expr ? path_.term(pointer_.expr).least() : pointer_.bits;
  const uint64_t toEnd = least < extent_.capacity ? extent_.capacity - least : 0;
  if (!pointer_.subObject) return toEnd;
  const SubObject& subObject = path_.subObjects()[pointer_.subObject];
  const auto into = (path_.term(pointer_, 64) - path_.term(subObject.begin, 64)).constant();
  return std::min(toEnd, into ? subObject.size - std::min(*into, subObject.size) : subObject.size);
}

Term Region::holds(Term length) const {
  const Term offset = path_.term(pointer_, 64);
  const Term inObject = fits(offset, length, path_.term(extent_.size, 64));
  if (!pointer_.subObject) return inObject;
  const SubObject& subObject = path_.subObjects()[pointer_.subObject];
  return inObject &&
         fits(offset - path_.term(subObject.begin, 64), length, sizeOf(path_, subObject));
}

void Region::check(const Value& length) {
  const auto fitsNow = [&](uint64_t offset, uint64_t size) {
    return offset <= size && length.bits <= size - offset;
  };
  const ObjectId::Kind kind = pointer_.object.kind();
  const bool mayBeReadOnly = access_ == Access::Write && kind != ObjectId::Local &&
                             kind != ObjectId::Heap &&
                             !path_.state.memory.isWritable(extent_.address + pointer_.bits, 1);
  if (pointer_.object && !mayBeReadOnly && !length.expr && !pointer_.expr && !extent_.size.expr &&
      fitsNow(pointer_.bits, extent_.size.bits)) {
    if (!pointer_.subObject) return;
    const SubObject& subObject = path_.subObjects()[pointer_.subObject];
    if (!subObject.begin.expr && !subObject.length &&
        fitsNow(pointer_.bits - subObject.begin.bits, subObject.size))
      return;
  }
  check(path_.term(length, 64), path_.boolean(true));
}

void Region::check(Term length, Term when) {
  length = length.resize(64);
  when = when && length != 0;
  if (!pointer_.object) return checkUnowned(length, when);
  if (const Term happens = when && !holds(length); !happens.isFalse())
    reportOverrun(length, happens);
  if (access_ == Access::Write && pointer_.expr && length.constant())
    noteWriteAtEnd(path_, *this, length);
  if (access_ == Access::Write && !isOnStack(path_.state, pointer_.object) &&
      !path_.state.memory.isWritable(extent_.address + (pointer_.expr ? 0 : pointer_.bits), 1))
    checkFatal(path_, BugKind::Crash, when, "write to read-only memory");
}

void Region::checkUnowned(Term length, Term when) {
  constexpr uint64_t span = 1 << 16;
  const auto isAllowed = [&](uint64_t address, uint64_t size) {
    const Memory& memory = path_.state.memory;
    return access_ == Access::Write ? memory.isWritable(address, size)
                                    : memory.isMapped(address, size);
  };
  const Term address = path_.term(pointer_, 64);
  const uint64_t longest = path_.rangeOf(when.choose(length, length.like(0)), span).greatest;
  if (longest == 0) return;
  range_ = path_.rangeOf(address, span);
  const auto width = static_cast<uint64_t>(range_->greatest - range_->least);
  if (width < span && longest < literalStart && isAllowed(range_->least, width + longest)) return;

  const uint64_t lowest = debugger::Checkpoint::pageSize;
  if (!address.constant())
    checkFatal(path_, BugKind::Crash, when && address - lowest >= literalStart,
               fmt::format("{} at an address that input chooses", nounOf(access_)));
  pointer_.bits = path_.concretize(address, "an address outside every known object");
  pointer_.expr = {};
  uint64_t allowed = 0;
  while (allowed < longest && isAllowed(pointer_.bits + allowed, 1))
    allowed += lowest - (pointer_.bits + allowed) % lowest;
  checkFatal(
      path_, pointer_.bits < lowest ? BugKind::NullDereference : BugKind::Crash,
      when && length > allowed,
      fmt::format("{} at the invalid address {:#x}", nounOf(access_), pointer_.bits + allowed));
}

void Region::reportOverrun(Term length, Term happens) {
  const Term offset = path_.term(pointer_, 64);
  const SubObject* subObject =
      pointer_.subObject ? &path_.subObjects()[pointer_.subObject] : nullptr;
  const Term objectSize = path_.term(extent_.size, 64);
  const Term begin = subObject ? path_.term(subObject->begin, 64) : offset.like(0);
  const Term blockSize = extent_.isPartlyUsed ? path_.term(extent_.allocated, 64) : objectSize;
  const Term leavesObject = !fits(offset, length, blockSize);

  const auto describeOverrun = [&](ExecutionContext& witness, Finding& finding) {
    finding.object = describe(witness, pointer_.object);
    const auto bytes = static_cast<uint64_t>(witness.evaluate(length));
    if ((subObject && subObject->size == 0) ||
        (extent_.isPartlyUsed && !witness.evaluate(leavesObject))) {
      finding.cwe = cweOfOverrun(witness.state, pointer_.object, access_, false);
      finding.message = fmt::format("{} of {} past the size of a container, within its capacity",
                                    nounOf(access_), counted(bytes, "byte"));
      return Touch{pointer_, bytes};
    }
    const bool inMember =
        subObject && !witness.evaluate(fits(offset - begin, length, sizeOf(path_, *subObject)));
    const auto at = static_cast<int64_t>(witness.evaluate(inMember ? offset - begin : offset));
    if (inMember) {
      std::string& name = finding.object->name;
      // A reserved name, as that of the array in a `std::array`, would tell the user nothing.
      if (subObject->name->empty())
        name = "a row of " + name;
      else if (!subObject->name->starts_with("_M_"))
        name = fmt::format("member `{}` of {}", *subObject->name, name);
      else if (subObject->size != finding.object->size)
        name = "an array in " + name;
      finding.object->size = witness.evaluate(sizeOf(path_, *subObject));
    }
    const uint64_t size = finding.object->size;
    const bool isElement = witness.frame().node().op != ir::Op::Call && size % bytes == 0 &&
                           at % static_cast<int64_t>(bytes) == 0;
    finding.cwe = cweOfOverrun(witness.state, pointer_.object, access_, at < 0);
    finding.message = fmt::format(
        "{} of {} at offset {}{} of {}, which has {}", nounOf(access_), counted(bytes, "byte"), at,
        isElement ? fmt::format(" (index {})", at / static_cast<int64_t>(bytes)) : "",
        finding.object->name, counted(size, "byte"));
    const uint64_t inside = at < 0 || static_cast<uint64_t>(at) > size ? 0 : size - at;
    return Touch{pointer_.at((offset + inside).expr()), bytes - inside};
  };
  // Sanitizers see only what leaves the whole object, so that comes before leaving a member.
  Term distance = distanceOutside(offset, length, blockSize);
  if (subObject || extent_.isPartlyUsed)
    distance = leavesObject.choose(
        distance, distanceOutside(offset - begin, length,
                                  subObject ? sizeOf(path_, *subObject) : objectSize) +
                      16);
  path_.check({access_ == Access::Read ? BugKind::OutOfBoundsRead : BugKind::OutOfBoundsWrite,
               happens, describeOverrun, distance});
}

} // namespace breakpath::interp

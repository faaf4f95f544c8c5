// Memory as the program reaches it through one pointer: what may be touched, and what is there.
//
//   Region target(path, pointer, Access::Write);   // null, freed or returned?
//   target.check(Value{4});                        // in bounds?
//   target.store(0, 4, value);
//
// The pointer's offset and the object's size may both depend on input. Loads and stores check
// nothing themselves; where they would fall outside the object, they give anything and do nothing.
#pragma once

#include "interp/semantics/values/objects.h"

namespace breakpath::interp {

enum class Access : bool { Read, Write };

class Region {
public:
  /// Reports a pointer that is null or dangling.
  Region(ExecutionContext& path, const Value& pointer, Access access);

  const Value& pointer() const { return pointer_; }
  /// In the path's Memory, unless the offset depends on input.
  std::optional<uint64_t> address() const;
  /// No input has more bytes than this from the pointer to the end of the object.
  uint64_t room() const;
  /// Whether the `length` bytes from the pointer on may be touched.
  Term holds(Term length) const;

  /// Reports the inputs for which those bytes may not be touched, if `when` holds.
  void check(const Value& length);
  void check(Term length, Term when);

  /// A whole pointer keeps its object. Loading from several that differ in it forks.
  Value load(uint64_t skip, unsigned size);
  Term byte(uint64_t skip);
  /// Whether nothing has written that byte. False if the offset depends on input.
  bool isUninitialized(uint64_t skip) const;
  /// Forks for a pointer that goes to an offset which depends on input.
  void store(uint64_t skip, unsigned size, const Value& value,
             Prediction prediction = Prediction::Exact);
  /// Stores a word of whole bytes, only for the inputs that meet `when`. Never forks.
  void storeIf(Term when, uint64_t skip, Term word);

  /// Forks until the offset is a constant.
  void settleOffset();

private:
  struct Candidates {
    uint64_t first = 0;
    uint64_t step = 1;
    uint64_t count = 0;
    uint64_t operator[](uint64_t index) const { return first + index * step; }
  };

  void checkAlive();
  void checkUnowned(Term length, Term when);
  void reportOverrun(Term length, Term happens);
  /// Whether it is read, and holds nothing that depends on input.
  bool isLookUpTable() const;
  Candidates candidates(uint64_t skip, unsigned size);
  Value loadAt(uint64_t offset, unsigned size);
  Value loadAny(uint64_t skip, unsigned size);
  void storeAny(Term when, uint64_t skip, unsigned size, const Value& value);
  void storeAtIf(Term when, uint64_t offset, unsigned size, const Value& value);

  ExecutionContext& path_;
  Value pointer_;
  Access access_;
  Extent extent_;
  /// Of the offset, once it was needed.
  std::optional<solver::Interval> range_;
};

/// Checks `size` bytes, and forks until they lie at a constant offset.
Region settledRegion(ExecutionContext& path, const Value& pointer, uint64_t size, Access access);

/// The weakness that it is to touch bytes before the object, or else past it.
int cweOfOverrun(const State& state, ObjectId object, Access access, bool isBefore);

/// Loads from a live object at a constant offset, with no check of bounds. It looks at the process
/// for bytes that nothing has written.
Value loadPlain(ExecutionContext& path, ObjectId object, uint64_t offset, unsigned size);
/// A pointer that is loaded as a number gives its address.
Value asType(ExecutionContext& path, const Value& loaded, ir::Type type);

inline unsigned sizeOf(ir::Type type) { return (type.bits + 7) / 8; }

} // namespace breakpath::interp

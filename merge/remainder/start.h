#pragma once

// The path's own state, from which a proof starts. Every answer is told to the path's trace.
#include "interp/semantics/context/execution_context.h"
#include "interp/semantics/values/objects.h"
#include "merge/remainder/signature.h"
#include "merge/remainder/value.h"

namespace breakpath::merge::remainder {

/// What the ghost of a container's elements stands for.
struct Elements {
  Cell cell;
  ContainerType type;
  /// The container is itself an element, and `cell` only refers to it.
  bool isIndirect = false;
  bool mayBeUnset = false;
  bool operator==(const Elements&) const = default;
};

/// It is added if it is new.
template <typename Item>
size_t numberIn(std::vector<Item>& all, const Item& item) {
  const size_t number = std::ranges::find(all, item) - all.begin();
  if (number == all.size()) all.push_back(item);
  return number;
}

class Start {
public:
  explicit Start(interp::ExecutionContext& path) : path(path) {}

  interp::ExecutionContext& path;
  /// By the numbers of their ghosts, which all states share.
  std::vector<Elements> elements;
  std::vector<Cell> containers;

  Value abstract(const interp::Value& value, ir::Type type);
  /// Whether the number may be a length of input that has the default size.
  bool isLength(solver::Expr number) const;
  /// With no object, the offset is an address.
  Value load(Cell cell, ir::Type type);
  bool holdsPointer(Cell cell);
  bool mayBeUnset(Cell cell, int64_t size);
  /// Whether the object has a zero at or after this offset, and all bytes up to that are set.
  bool hasTerminator(ObjectId object, const Value& pointer);
  /// The same for each offset with this limit, and so many bytes more.
  bool hasTerminator(ObjectId object, const Limit& limit, int slack);
  /// Whether each value with this limit is at most `greatest`, or, of an exact one, at least
  /// `least`.
  bool isAtMost(const Limit& limit, Number greatest);
  bool isAtLeast(const Limit& limit, Number least);
  /// Whether so many bytes at each offset with this limit end within `room`.
  bool endsWithin(const Limit& limit, int64_t size, interp::Term room);
  /// Whether those bytes of the object are set, and all before them.
  bool isSetUpTo(ObjectId object, const Limit& limit, int64_t size);
  /// Of a `std::string` or a `std::vector`, in bytes.
  interp::Term lengthOf(Cell container, bool isString);
  /// Of the same. For a vector of strings, it asks about their characters.
  bool hasUnsetElements(Cell container, ContainerType type);

private:
  struct Storage {
    interp::Value first;
    interp::Term bytes;
  };

  Storage storageOf(Cell container, bool isString);
  uint64_t addressOf(Cell cell) const;
  bool hasTerminatorFrom(ObjectId object, interp::Term from);
  /// Signed, and so wide that nothing overflows.
  interp::Term greatestOf(const Limit& limit) const;
  /// False also if the solver cannot tell soon.
  bool isImpossible(interp::Term condition);
  void noteRefuted(solver::Expr condition, std::vector<solver::Expr> core);
  Interval rangeOf(solver::Expr expr, ir::Type type);

  std::map<std::tuple<Cell, ir::Type::Kind, uint8_t, bool>, Value> loaded_;
  std::map<std::pair<Cell, int64_t>, bool> mayBeUnset_;
  std::map<Cell, bool> hasUnsetElements_;
  std::unordered_map<solver::Expr, bool> isImpossible_;
  std::map<std::pair<ObjectId, uint32_t>, bool> hasTerminator_;
  std::optional<std::vector<solver::Expr>> conditions_;
};

} // namespace breakpath::merge::remainder

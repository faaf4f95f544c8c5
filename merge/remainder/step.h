#pragma once

// One node on one abstract state: its operands, its checked accesses, and its outcomes.
#include "merge/remainder/growth.h"
#include "merge/remainder/remainder.h"
#include "merge/remainder/state.h"

#include "interp/semantics/memory/region.h"
#include <set>

namespace breakpath::merge::remainder {

/// What all the states of one attempt share.
struct Attempt {
  Start& start;
  const IsFound& isFound;
  /// Those whose current node is done, and that go on with the next.
  std::vector<State> outcomes;

  /// Strings that are, or may be, elements of a sequence.
  std::set<Cell> innerStrings;
  /// Objects in which a sequence lies. So they are not where one has its elements.
  std::set<ObjectId> holders;
  Growth growth;
  /// The greatest size of the input behind each descriptor that is read.
  std::map<uint64_t, uint64_t> inputSizes;
  /// Where a counter may overflow before it passes its limit, so that its loop may never end.
  std::optional<ir::Place> overflow;
};

/// Thrown when no input goes on from here.
struct Ended {};

class Step {
public:
  Step(Attempt& attempt, State& state) : attempt(attempt), state(state), path(attempt.start.path) {}

  Attempt& attempt;
  State& state;
  interp::ExecutionContext& path;

  const ir::Node& node() const { return state.frame().node(); }
  Value operand(ir::Register which) const { return state.frame().get(which); }
  void setResult(const Value& value) const;
  /// A further outcome of this node, which `change` makes of a copy of the state.
  void also(const std::function<void(Step&)>& change) const;

  /// The node may have this bug, which is no news if it has been found.
  void mayHave(interp::BugKind kind) const;
  bool isKnownToHave(interp::BugKind kind) const;
  /// The value decides something.
  void relyOn(const Value& value) const;

  Value load(const Value& pointer, ir::Type type) const;
  void store(const Value& pointer, ir::Type type, const Value& value) const {
    store(pointer, interp::sizeOf(type), type, value);
  }
  void store(const Value& pointer, int64_t size, ir::Type type, const Value& value) const;
  void copy(const Value& to, const Value& from, int64_t size) const;
  /// Gives the offsets at which an access of that size may start, if it does not fail.
  Interval reach(const Value& pointer, int64_t size, interp::Access access) const;
  void requireAlive(const Value& pointer, bool usesValues = true) const;
  /// For a pointer into the ghost of a container's elements.
  Elements elementsAt(const Value& pointer) const {
    return attempt.start.elements[pointer.object().number()];
  }
  /// Whether input decides the size of the object. The target of a pointer then has the least.
  bool hasVaryingSize(ObjectId object) const;
  /// That the descriptor leads to input, which comes to an end.
  void requireInput(uint64_t descriptor) const;
  /// That it points into a string which ends within its bounds. Gives it with a bound by that end.
  Value text(const Value& pointer) const;
  /// The same for one that is only printed.
  void print(const Value& pointer) const;
  /// How far on the terminator may lie, from the start of the object.
  Number longestText(const Value& pointer) const;
  /// The same, if it is sure that the object has one.
  std::optional<Number> longestKnownText(ObjectId object) const;

  // For a Call node.
  size_t argumentCount() const { return call().arguments.size(); }
  Value argument(size_t index) const;
  const ir::Call& call() const { return state.frame().function().calls[node().call]; }

private:
  bool isWithinText(const Value& pointer, int slack) const;
  bool mayHoldElements(ObjectId object) const;
  Interval confine(const Value& pointer, int64_t size, interp::Access access) const;
};

/// For a node that neither jumps, calls nor returns.
void compute(Step& step);
/// Each carries the call out, and is false if it does not know the function.
bool summarizeC(Step& step, const ir::Function& callee);
bool summarizeCpp(Step& step, const ir::Function& callee);
/// Whether it is the destructor of a string, of a sequence of those or of numbers, or of no
/// concern.
bool isPlainDestructor(const ir::Function& function);

/// The proof fails if it may be unset.
inline Value setArgument(const Step& step, size_t index) {
  Value value = step.argument(index);
  require(!value.mayBeUnset);
  return value;
}

} // namespace breakpath::merge::remainder

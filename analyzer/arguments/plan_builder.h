// A plan while it is made. It is a value, so that an attempt that fails can be taken back.
#pragma once

#include "frontend/api/api.h"
#include "suite/calls/plan.h"

#include <functional>

namespace breakpath::analyzer {

/// Thrown where no valid argument is known.
struct Unmakeable {
  std::string reason;
};

class PlanBuilder {
public:
  /// No variable gets one of the `reserved` names, which must outlive it.
  explicit PlanBuilder(const std::set<std::string>& reserved) : reserved_(&reserved) {}

  /// A name that is like `hint`, and new.
  std::string variable(const std::string& hint);

  // These give the number of the slot.
  size_t add(suite::Slot slot);
  size_t count(const std::string& name, uint64_t most, uint64_t least = 0);
  /// Of `element`, which is a number or `void`. Without lengths there are `fixed` of them.
  size_t elements(const std::string& name, const frontend::api::Type& element,
                  const std::vector<uint64_t>& lengths, uint64_t fixed = 0);
  size_t isAbove(size_t count, uint64_t threshold);
  size_t flag(const std::string& name) { return isAbove(count(name, 1), 0); }
  suite::Slot& operator[](size_t slot) { return plan.slots[slot]; }

  void step(std::string text, suite::Step::Kind kind = suite::Step::Statement);
  /// Declares the variable, or assigns to it if that has been done.
  void bind(const std::string& declarator, const std::string& name, const std::string& value);
  /// The steps of `work` are taken only if the Condition holds.
  void under(size_t condition, const std::function<void()>& work);
  bool isConditional() const { return !when_.empty(); }

  /// Only the first for each `subject` is kept.
  void assume(const std::string& subject, std::string text);
  /// Of all that are offered, the Elements with the highest priority take the rest of the input.
  void offerAsRest(size_t elements, unsigned priority);
  suite::CallPlan finish();

  suite::CallPlan plan;
  /// Some pointer that input could have made null is not.
  bool hasPointers = false;

private:
  const std::set<std::string>* reserved_;
  std::set<std::string> variables_, declared_, slotNames_, subjects_;
  std::vector<uint64_t> when_;
  std::multimap<unsigned, size_t, std::greater<>> offers_;
};

/// `${N}`
std::string valueOf(size_t slot);
/// `${N}, ${#N}`
std::string bytesOf(size_t elements);

} // namespace breakpath::analyzer

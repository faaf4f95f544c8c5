// What a plan makes of one input.
#pragma once

#include "debugger/input.h"
#include "interp/state/options.h"
#include "suite/calls/plan.h"

#include <functional>

namespace breakpath::suite {

/// Replaces each `${N}` and `${#N}`.
std::string expand(std::string_view text,
                   const std::function<std::string(size_t slot, bool isSize)>& valueOf);

/// These are valid in C and in C++.
std::string stringLiteral(std::string_view bytes);
std::string numberLiteral(std::string_view bytes, NumberFormat format);

class SlotValues {
public:
  /// With `keepsAllBytes`, a string is not cut at its first zero: a bug may read on from there.
  SlotValues(const CallPlan& plan, const debugger::Input& input, bool keepsAllBytes);

  bool holds(const std::vector<uint64_t>& conditions) const;
  /// Elements that are wider than a byte come as a list in braces.
  std::string literalOf(size_t slot) const;
  uint64_t sizeOf(size_t slot) const { return bytes_.at(slot).size(); }
  /// Such as `parse("GIF8", 4, &out)`.
  std::string shownCall() const { return show(plan_.shown, 0); }

private:
  std::string show(std::string_view text, unsigned depth) const;

  const CallPlan& plan_;
  std::vector<uint64_t> numbers_;
  std::vector<std::string> bytes_;
};

/// With the sizes that the run had.
std::vector<std::string> assumptionsOf(const CallPlan& plan, const interp::InputOptions& input);

/// The input that gives `now` the arguments that `input` gave `before`, as far as both have them.
debugger::Input carriedOver(debugger::Input input, const CallPlan& before, const CallPlan& now);

} // namespace breakpath::suite

#include "analyzer/observers/finding_details.h"

#include "debugger/driven_program.h"
#include "support/size.h"

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

/// Of a long path, a finding keeps so many steps from its start and from its end.
constexpr size_t firstStepsKept = 16;
constexpr size_t lastStepsKept = 48;
constexpr size_t deepStack = 1000;

} // namespace

std::vector<suite::Finding::Step> stepsTo(const interp::State& state,
                                          std::span<const Decision> decisions,
                                          const ir::Program& program, const SourceIndex& sources) {
  std::vector<suite::Finding::Step> steps;
  size_t nextFrame = 1;
  // Those in the middle of a deep recursion, which would be cut out anyway.
  size_t unlisted = 0;
  const auto addCallsBefore = [&](uint64_t serial) {
    for (; nextFrame < state.frames.size() && state.frames[nextFrame]->serial < serial;
         ++nextFrame) {
      const interp::Frame& caller = *state.frames[nextFrame - 1];
      if (sources.numberOf(caller.place().file) == ir::none) continue;
      if (steps.size() > deepStack && state.frames.size() - nextFrame > deepStack)
        ++unlisted;
      else
        steps.push_back({locate(program, caller.place()),
                         fmt::format("`{}` calls `{}`", caller.function().name,
                                     state.frames[nextFrame]->function().name)});
    }
  };
  for (const Decision& decision : decisions) {
    if (decision.location.file == debugger::driverFileName) continue;
    addCallsBefore(decision.serial);
    steps.push_back(
        {decision.location, decision.question + (decision.answer ? " is true" : " is false")});
  }
  addCallsBefore(state.nextSerial);
  if (steps.size() > firstStepsKept + lastStepsKept + 1) {
    const size_t omitted = steps.size() + unlisted - firstStepsKept - lastStepsKept;
    steps[firstStepsKept].what = counted(omitted, "step") + " from here on are left out";
    steps.erase(steps.begin() + firstStepsKept + 1, steps.end() - lastStepsKept);
  }
  return steps;
}

std::string sourceLineOf(const suite::Finding& finding) {
  const auto source = suite::SourceText::read(finding.location.file);
  return source ? source->lineWithoutBlanks(finding.location.caret.line) : "";
}

} // namespace breakpath::analyzer

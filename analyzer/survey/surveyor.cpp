#include "analyzer/survey/surveyor.h"

#include "debugger/runtime/protocol.h"
#include "interp/engine.h"
#include "solver/terms/walk.h"
#include "support/size.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>
#include <utility>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using Kind = Tree::Step::Kind;

/// Of a long path, a finding keeps so many steps from its start and from its end.
constexpr size_t firstStepsKept = 16;
constexpr size_t lastStepsKept = 48;

/// The function that a frame is calling by name, if it is.
const ir::Function* calleeOf(const ir::Program& program, const interp::Frame& frame) {
  if (frame.node().op != ir::Op::Call) return nullptr;
  const ir::FunctionId callee = frame.function().calls[frame.node().index].callee;
  return callee == ir::none ? nullptr : &program.functions[callee];
}

uint64_t bytesOfInputIn(solver::Expr formula) {
  std::unordered_set<uint32_t> seen;
  uint64_t bytes = 0;
  solver::walk(
      formula, [&](solver::Expr each) { return seen.contains(each.id()); },
      [&](solver::Expr each) {
        seen.insert(each.id());
        if (each.op() == solver::Op::Variable) bytes += (each.width() + 7) / 8;
      });
  return bytes;
}

void addNote(Stretch& stretch, const Stretch::Event& event) {
  const auto isSame = [&](const Stretch::Event& note) {
    return note.landmark == event.landmark && note.answer == event.answer;
  };
  if (stretch.notes.size() < Tree::mostNotes && std::ranges::none_of(stretch.notes, isSame))
    stretch.notes.push_back(event);
}

/// From the root on.
std::vector<const Stretch*> chainOf(const Stretch& last) {
  std::vector<const Stretch*> chain;
  for (const Stretch* each = &last; each != nullptr; each = each->before.get())
    chain.push_back(each);
  std::ranges::reverse(chain);
  return chain;
}

} // namespace

Surveyor::Surveyor(const interp::Engine& engine, Suite& suite)
    : program_(engine.program), suite_(suite), atlas_(program_), meter_(engine, atlas_) {}

Landmark& Surveyor::landmarkFor(Kind kind, const ir::Place& place, std::string text) {
  const Tree::Step step{kind, atlas_.numberOf(place.file), place.begin.line, place.begin.column,
                        std::move(text)};
  return landmarks_.try_emplace(step, Landmark{step, place}).first->second;
}

Landmark& Surveyor::landmarkAt(const interp::State& state, Kind kind, Atlas::Labels labels) {
  if (state.frames.empty()) return landmarkFor(kind, {}, "");
  const interp::Frame& inner = *state.frames.back();
  const auto found =
      std::find_if(state.frames.rbegin(), state.frames.rend(), [&](const auto& each) {
        return atlas_.numberOf(each->place().file) != ir::none;
      });
  const interp::Frame& own = found == state.frames.rend() ? inner : **found;
  Landmark*& landmark = shortcuts_[{&inner.node(), &own.node(), labels.data(), kind}];
  if (landmark) return *landmark;

  std::string text;
  const ir::Function* callee = &own == &inner ? calleeOf(program_, own) : &inner.function();
  if (kind == Kind::Condition && &own == &inner)
    text = atlas_.questionAt(own.function(), own.pc, labels);
  else if (kind == Kind::Condition)
    text = fmt::format("a condition in `{}`", callee->name);
  else if (kind == Kind::Split)
    text = callee ? fmt::format("`{}`", callee->name) : "an operation";
  return *(landmark = &landmarkFor(kind, own.place(), std::move(text)));
}

void Surveyor::asks(Stretch& stretch, const interp::State& state, Atlas::Labels labels,
                    std::optional<bool> onlyAnswer) {
  Landmark& landmark = landmarkAt(state, Kind::Condition, labels);
  if (!onlyAnswer) asked_ = &landmark;
  if (std::exchange(solverGaveUp_, false) || !onlyAnswer) return;
  addNote(stretch, {&landmark, *onlyAnswer, state.nextSerial});
  const interp::Frame& frame = *state.frames.back();
  meter_.refute(frame.routine->id, frame.pc, labels, *onlyAnswer);
}

void Surveyor::draws(Stretch& stretch, const std::string& function) {
  if (function == runtime::objectFunction) return;
  if (stretch.draws.empty() || *stretch.draws.back().first != function)
    stretch.draws.emplace_back(&*inputFunctions_.insert(function).first, 0);
  ++stretch.draws.back().second;
}

void Surveyor::fixes(const interp::State& state, solver::Expr holds) {
  const ir::Function* callee =
      state.frames.empty() ? nullptr : calleeOf(program_, *state.frames.back());
  if (callee && !callee->hasSource())
    suite_.results.addFixedInput({callee->name, 1, bytesOfInputIn(holds)});
}

void Surveyor::leftGap(Stretch& stretch, const interp::Gap& gap) {
  solverGaveUp_ = gap.kind == interp::Gap::SolverGaveUp;
  addNote(stretch, {&landmarkFor(Kind::Gap, gap.place.value_or(ir::Place{}), gap.what)});
  nodeOf(stretch);
}

std::shared_ptr<Stretch> Surveyor::fork(std::shared_ptr<Stretch>& stretch,
                                        const interp::State& state) {
  Landmark* asked = std::exchange(asked_, nullptr);
  return forkAt(stretch, asked ? *asked : landmarkAt(state, Kind::Split), state.nextSerial);
}

std::shared_ptr<Stretch> Surveyor::forkAt(std::shared_ptr<Stretch>& stretch, Landmark& landmark,
                                          uint64_t serial) {
  const uint32_t trueSide = suite_.survey.tree.fork(nodeOf(*stretch), idOf(landmark));
  const auto side = [&](bool answer) {
    auto next = std::make_shared<Stretch>();
    next->before = stretch;
    next->fork = {&landmark, answer, serial};
    next->node = answer ? trueSide : trueSide + 1;
    next->edition = edition_;
    return next;
  };
  std::shared_ptr<Stretch> other = side(false);
  stretch = side(true);
  return other;
}

void Surveyor::endAtBug(std::shared_ptr<Stretch>& stretch, interp::BugKind kind,
                        const ir::Place& place, const std::string& test) {
  std::shared_ptr<Stretch> passing =
      forkAt(stretch, landmarkFor(Kind::Bug, place, std::string(nameOf(kind))), 0);
  endLeaf(*stretch, Tree::End::Bug, Tree::none, test);
  stretch = std::move(passing);
}

void Surveyor::end(Stretch& stretch, const interp::State& state, interp::Ending::Reason reason,
                   const std::string& test) {
  using interp::Ending;
  if (reason == Ending::Merged)
    endLeaf(stretch, Tree::End::Merged, idOf(landmarkAt(state, Kind::Merge)), test);
  else if (reason == Ending::Exited)
    endLeaf(stretch, Tree::End::Exit, Tree::none, test);
  else if (reason == Ending::Excluded)
    endLeaf(stretch, Tree::End::Excluded, Tree::none, test);
  else if (reason == Ending::Bug && stretch.notes.empty())
    endLeaf(stretch, Tree::End::Impossible, Tree::none, test);
}

void Surveyor::endLeaf(Stretch& stretch, Tree::End end, uint32_t step, const std::string& test) {
  Tree::Node& node = suite_.survey.tree.nodes[nodeOf(stretch)];
  // A worker that is given more work comes by the same bugs again.
  if (node.end == Tree::End::Fork || node.test != 0) return;
  node.end = end;
  node.step = step;
  node.test = numberOfTest(test);
  if (!test.empty() && inputFunctions_.size() > 1) recordOrder(stretch, test);
}

void Surveyor::recordOrder(const Stretch& stretch, const std::string& test) {
  decltype(stretch.draws) runs;
  for (const Stretch* each : chainOf(stretch))
    for (const auto& run : each->draws)
      if (!runs.empty() && runs.back().first == run.first)
        runs.back().second += run.second;
      else
        runs.push_back(run);
  if (runs.size() < 2) return;
  std::string order;
  for (const auto& [function, calls] : runs) addToOrder(order, *function, calls);
  suite_.survey.orders.emplace(test, std::move(order));
}

uint32_t Surveyor::idOf(Landmark& landmark) {
  if (std::exchange(landmark.edition, edition_) != edition_)
    landmark.id = suite_.survey.tree.idOf(landmark.step);
  return landmark.id;
}

uint32_t Surveyor::nodeOf(Stretch& stretch) {
  Tree& tree = suite_.survey.tree;
  std::vector<Stretch*> stale;
  for (Stretch* each = &stretch; each && each->edition != edition_; each = each->before.get())
    stale.push_back(each);
  for (Stretch* each : stale | std::views::reverse) {
    each->edition = edition_;
    if (each->before)
      each->node = tree.fork(each->before->node, idOf(*each->fork.landmark)) + !each->fork.answer;
  }
  for (const Stretch::Event& note : stretch.notes)
    tree.nodes[stretch.node].add({idOf(*note.landmark), note.answer});
  return stretch.node;
}

std::vector<Bug::Step> Surveyor::pathTo(const Stretch& stretch, const interp::State& state) const {
  std::vector<Bug::Step> steps;
  size_t nextFrame = 1;
  const auto addCallsBefore = [&](uint64_t serial) {
    for (; nextFrame < state.frames.size() && state.frames[nextFrame]->serial < serial;
         ++nextFrame) {
      const interp::Frame& caller = *state.frames[nextFrame - 1];
      if (atlas_.numberOf(caller.place().file) != ir::none)
        steps.push_back({locate(program_, caller.place()),
                         fmt::format("`{}` calls `{}`", caller.function().name,
                                     state.frames[nextFrame]->function().name)});
    }
  };
  const auto addDecision = [&](const Stretch::Event& event) {
    if (!event.landmark || event.landmark->step.kind != Kind::Condition) return;
    addCallsBefore(event.serial);
    steps.push_back({locate(program_, event.landmark->place),
                     event.landmark->step.text + (event.answer ? " is true" : " is false")});
  };
  for (const Stretch* each : chainOf(stretch)) {
    addDecision(each->fork);
    std::ranges::for_each(each->notes, addDecision);
  }
  addCallsBefore(state.nextSerial);
  if (steps.size() > firstStepsKept + lastStepsKept + 1) {
    const size_t omitted = steps.size() - firstStepsKept - lastStepsKept;
    steps[firstStepsKept].what = counted(omitted, "step") + " from here on are left out";
    steps.erase(steps.begin() + firstStepsKept + 1, steps.end() - lastStepsKept);
  }
  return steps;
}

void Surveyor::flush() {
  suite_.survey.coverage.absorb(meter_.take());
  ++edition_;
}

} // namespace breakpath::analyzer

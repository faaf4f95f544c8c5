#include "analyzer/executor/tree_recorder.h"

#include "debugger/runtime/protocol.h"
#include "interp/semantics/context/engine.h"
#include "solver/terms/walk.h"
#include "support/size.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>
#include <utility>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using Kind = suite::Tree::Step::Kind;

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

void addNote(TreeNode& treeNode, const TreeNode::Event& event) {
  const auto isSame = [&](const TreeNode::Event& note) {
    return note.landmark == event.landmark && note.answer == event.answer;
  };
  if (treeNode.notes.size() < suite::Tree::mostNotes &&
      std::ranges::none_of(treeNode.notes, isSame))
    treeNode.notes.push_back(event);
}

/// From the root on.
std::vector<const TreeNode*> chainOf(const TreeNode& last) {
  std::vector<const TreeNode*> chain;
  for (const TreeNode* each = &last; each != nullptr; each = each->before.get())
    chain.push_back(each);
  std::ranges::reverse(chain);
  return chain;
}

} // namespace

TreeRecorder::TreeRecorder(const interp::Engine& engine, suite::Suite& suite)
    : program_(engine.program), suite_(suite), sources_(program_), meter_(engine, sources_) {}

Landmark& TreeRecorder::landmarkFor(Kind kind, const ir::Place& place, std::string text) {
  const suite::Tree::Step step{kind, sources_.numberOf(place.file), place.begin.line,
                               place.begin.column, std::move(text)};
  return landmarks_.try_emplace(step, Landmark{step, place}).first->second;
}

Landmark& TreeRecorder::landmarkAt(const interp::State& state, Kind kind,
                                   SourceIndex::Labels labels) {
  if (state.frames.empty()) return landmarkFor(kind, {}, "");
  const interp::Frame& inner = *state.frames.back();
  const auto found =
      std::find_if(state.frames.rbegin(), state.frames.rend(), [&](const auto& each) {
        return sources_.numberOf(each->place().file) != ir::none;
      });
  const interp::Frame& own = found == state.frames.rend() ? inner : **found;
  Landmark*& landmark = shortcuts_[{&inner.node(), &own.node(), labels.data(), kind}];
  if (landmark) return *landmark;

  std::string text;
  const ir::Function* callee = &own == &inner ? calleeOf(program_, own) : &inner.function();
  if (kind == Kind::Condition && &own == &inner)
    text = sources_.questionAt(own.function(), own.pc, labels);
  else if (kind == Kind::Condition)
    text = fmt::format("a condition in `{}`", callee->name);
  else if (kind == Kind::Split)
    text = callee ? fmt::format("`{}`", callee->name) : "an operation";
  return *(landmark = &landmarkFor(kind, own.place(), std::move(text)));
}

void TreeRecorder::asks(TreeNode& treeNode, const interp::State& state, SourceIndex::Labels labels,
                        std::optional<bool> onlyAnswer) {
  Landmark& landmark = landmarkAt(state, Kind::Condition, labels);
  if (!onlyAnswer) asked_ = &landmark;
  if (std::exchange(solverGaveUp_, false) || !onlyAnswer) return;
  addNote(treeNode, {&landmark, *onlyAnswer, state.nextSerial});
  const interp::Frame& frame = *state.frames.back();
  meter_.refute(frame.routine->id, frame.pc, labels, *onlyAnswer);
}

void TreeRecorder::nondetCalls(TreeNode& treeNode, const std::string& function) {
  if (function == runtime::objectFunction) return;
  if (treeNode.nondetCalls.empty() || *treeNode.nondetCalls.back().first != function)
    treeNode.nondetCalls.emplace_back(&*inputFunctions_.insert(function).first, 0);
  ++treeNode.nondetCalls.back().second;
}

void TreeRecorder::concretized(const interp::State& state, solver::Expr holds) {
  const ir::Function* callee =
      state.frames.empty() ? nullptr : calleeOf(program_, *state.frames.back());
  if (callee && !callee->hasSource())
    suite_.results.addConcretizedInput({callee->name, 1, bytesOfInputIn(holds)});
}

void TreeRecorder::incomplete(TreeNode& treeNode, const interp::Incompleteness& reason) {
  solverGaveUp_ = reason.kind == interp::Incompleteness::SolverGaveUp;
  addNote(treeNode,
          {&landmarkFor(Kind::Incompleteness, reason.place.value_or(ir::Place{}), reason.what)});
  nodeOf(treeNode);
}

std::shared_ptr<TreeNode> TreeRecorder::fork(std::shared_ptr<TreeNode>& treeNode,
                                             const interp::State& state) {
  Landmark* asked = std::exchange(asked_, nullptr);
  return forkAt(treeNode, asked ? *asked : landmarkAt(state, Kind::Split), state.nextSerial);
}

std::shared_ptr<TreeNode> TreeRecorder::forkAt(std::shared_ptr<TreeNode>& treeNode,
                                               Landmark& landmark, uint64_t serial) {
  const uint32_t trueSide = suite_.reportData.tree.fork(nodeOf(*treeNode), idOf(landmark));
  const auto side = [&](bool answer) {
    auto next = std::make_shared<TreeNode>();
    next->before = treeNode;
    next->fork = {&landmark, answer, serial};
    next->node = answer ? trueSide : trueSide + 1;
    next->edition = edition_;
    return next;
  };
  std::shared_ptr<TreeNode> other = side(false);
  treeNode = side(true);
  return other;
}

void TreeRecorder::endAtBug(std::shared_ptr<TreeNode>& treeNode, interp::BugKind kind,
                            const ir::Place& place, const std::string& test) {
  std::shared_ptr<TreeNode> passing =
      forkAt(treeNode, landmarkFor(Kind::Bug, place, std::string(nameOf(kind))), 0);
  endLeaf(*treeNode, suite::Tree::End::Bug, suite::Tree::none, test);
  treeNode = std::move(passing);
}

void TreeRecorder::end(TreeNode& treeNode, const interp::State& state,
                       interp::Ending::Reason reason, const std::string& test) {
  using interp::Ending;
  if (reason == Ending::Merged)
    endLeaf(treeNode, suite::Tree::End::Merged, idOf(landmarkAt(state, Kind::Merge)), test);
  else if (reason == Ending::Exited)
    endLeaf(treeNode, suite::Tree::End::Exit, suite::Tree::none, test);
  else if (reason == Ending::Excluded)
    endLeaf(treeNode, suite::Tree::End::Excluded, suite::Tree::none, test);
  else if (reason == Ending::Bug && treeNode.notes.empty())
    endLeaf(treeNode, suite::Tree::End::Impossible, suite::Tree::none, test);
}

void TreeRecorder::endLeaf(TreeNode& treeNode, suite::Tree::End end, uint32_t step,
                           const std::string& test) {
  suite::Tree::Node& node = suite_.reportData.tree.nodes[nodeOf(treeNode)];
  // A worker that is given more work comes by the same bugs again.
  if (node.end == suite::Tree::End::Fork || node.test != 0) return;
  node.end = end;
  node.step = step;
  node.test = suite::numberOfTest(test);
  if (!test.empty() && inputFunctions_.size() > 1) recordOrder(treeNode, test);
}

void TreeRecorder::recordOrder(const TreeNode& treeNode, const std::string& test) {
  decltype(treeNode.nondetCalls) runs;
  for (const TreeNode* each : chainOf(treeNode))
    for (const auto& run : each->nondetCalls)
      if (!runs.empty() && runs.back().first == run.first)
        runs.back().second += run.second;
      else
        runs.push_back(run);
  if (runs.size() < 2) return;
  std::string order;
  for (const auto& [function, calls] : runs) suite::addToOrder(order, *function, calls);
  suite_.reportData.orders.emplace(test, std::move(order));
}

uint32_t TreeRecorder::idOf(Landmark& landmark) {
  if (std::exchange(landmark.edition, edition_) != edition_)
    landmark.id = suite_.reportData.tree.idOf(landmark.step);
  return landmark.id;
}

uint32_t TreeRecorder::nodeOf(TreeNode& treeNode) {
  suite::Tree& tree = suite_.reportData.tree;
  std::vector<TreeNode*> stale;
  for (TreeNode* each = &treeNode; each && each->edition != edition_; each = each->before.get())
    stale.push_back(each);
  for (TreeNode* each : stale | std::views::reverse) {
    each->edition = edition_;
    if (each->before)
      each->node = tree.fork(each->before->node, idOf(*each->fork.landmark)) + !each->fork.answer;
  }
  for (const TreeNode::Event& note : treeNode.notes)
    tree.nodes[treeNode.node].add({idOf(*note.landmark), note.answer});
  return treeNode.node;
}

std::vector<suite::Bug::Step> TreeRecorder::pathTo(const TreeNode& treeNode,
                                                   const interp::State& state) const {
  std::vector<suite::Bug::Step> steps;
  size_t nextFrame = 1;
  const auto addCallsBefore = [&](uint64_t serial) {
    for (; nextFrame < state.frames.size() && state.frames[nextFrame]->serial < serial;
         ++nextFrame) {
      const interp::Frame& caller = *state.frames[nextFrame - 1];
      if (sources_.numberOf(caller.place().file) != ir::none)
        steps.push_back({suite::locate(program_, caller.place()),
                         fmt::format("`{}` calls `{}`", caller.function().name,
                                     state.frames[nextFrame]->function().name)});
    }
  };
  const auto addDecision = [&](const TreeNode::Event& event) {
    if (!event.landmark || event.landmark->step.kind != Kind::Condition) return;
    addCallsBefore(event.serial);
    steps.push_back({suite::locate(program_, event.landmark->place),
                     event.landmark->step.text + (event.answer ? " is true" : " is false")});
  };
  for (const TreeNode* each : chainOf(treeNode)) {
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

void TreeRecorder::flush() {
  suite_.reportData.coverage.absorb(meter_.take());
  ++edition_;
}

} // namespace breakpath::analyzer

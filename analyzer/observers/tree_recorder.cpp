#include "analyzer/observers/tree_recorder.h"

#include "debugger/runtime/protocol.h"

#include "analyzer/observers/finding_details.h"

#include <algorithm>
#include <ranges>

#include <utility>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using End = suite::Tree::End;
using Kind = suite::Tree::Step::Kind;

/// False if it was not new, or there is no room.
bool addNote(TreeNode& tip, const TreeNode::Event& event) {
  const auto isSame = [&](const TreeNode::Event& note) {
    return note.landmark == event.landmark && note.answer == event.answer;
  };
  if (tip.notes.size() >= suite::Tree::mostNotes || std::ranges::any_of(tip.notes, isSame))
    return false;
  tip.notes.push_back(event);
  return true;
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

TreeRecorder::TreeRecorder(const interp::Environment& environment, suite::Suite& suite)
    : program_(environment.image.program), suite_(suite), sources_(program_),
      meter_(environment, sources_), reasons_(environment) {}

Landmark& TreeRecorder::landmarkFor(Kind kind, const ir::Location& location, std::string text) {
  const suite::Tree::Step step{kind, sources_.numberOf(location.file), location.begin.line,
                               location.begin.column, std::move(text)};
  return landmarks_.try_emplace(step, Landmark{step, location}).first->second;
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
  const ir::Function* callee = &own == &inner ? own.namedCallee(program_) : &inner.function();
  if (kind == Kind::Condition && &own == &inner)
    text = sources_.questionAt(own.function(), own.pc, labels);
  else if (kind == Kind::Condition)
    text = fmt::format("a condition in `{}`", callee->name);
  else if (kind == Kind::Split)
    text = callee ? fmt::format("`{}`", callee->name) : "an operation";
  return *(landmark = &landmarkFor(kind, locate(program_, own.place()), std::move(text)));
}

Landmark& TreeRecorder::withReason(Landmark& landmark, std::string because) {
  // Each is a line of the records.
  constexpr size_t mostReasons = 3000;
  suite::Tree::Step step = landmark.step;
  step.because = std::move(because);
  if (!landmarks_.contains(step) && ++reasonCount_ > mostReasons) return landmark;
  return landmarks_.try_emplace(step, Landmark{step, landmark.location}).first->second;
}

Landmark& TreeRecorder::mergeOf(const Path& path) {
  Landmark& landmark = landmarkAt(path.state, Kind::Merge);
  if (!path.trail.explanation) return landmark;
  const interp::Frame& frame = *path.state.frames.back();
  return withReason(landmark,
                    reasons_.ofMerge(tips_.at(path.id)->forReasons, *path.trail.explanation,
                                     sources_.questionAt(frame.function(), frame.pc, {})));
}

void TreeRecorder::asks(const Path& path, SourceIndex::Labels labels,
                        std::optional<bool> onlyAnswer) {
  const interp::State& state = path.state;
  Landmark& landmark = landmarkAt(state, Kind::Condition, labels);
  if (!onlyAnswer) asked_ = &landmark;
  if (std::exchange(solverGaveUp_, false) || !onlyAnswer) return;
  if (TreeNode& tip = *tips_.at(path.id); addNote(tip, {&landmark, *onlyAnswer, state.nextSerial}))
    tip.notes.back().explained =
        &withReason(landmark, reasons_.ofRefutation(tip.forReasons, state));
  const interp::Frame& frame = *state.frames.back();
  meter_.refute(frame.routine->id, frame.pc, labels, *onlyAnswer);
}

void TreeRecorder::nondetCall(const Path& path, const std::string& function) {
  if (function == runtime::objectFunction) return;
  TreeNode& tip = *tips_.at(path.id);
  if (tip.nondetCalls.empty() || *tip.nondetCalls.back().first != function)
    tip.nondetCalls.emplace_back(&*inputFunctions_.insert(function).first, 0);
  ++tip.nondetCalls.back().second;
}

void TreeRecorder::incomplete(const Path* path, const interp::Incompleteness& reason, bool) {
  if (!path) return;
  TreeNode& tip = *tips_.at(path->id);
  solverGaveUp_ = reason.kind == interp::Incompleteness::SolverGaveUp;
  addNote(tip, {&landmarkFor(Kind::Incompleteness, reason.location.value_or(ir::Location{}),
                             reason.message)});
  nodeOf(tip);
}

void TreeRecorder::forked(const Path& path, const Path& other) {
  Landmark* asked = std::exchange(asked_, nullptr);
  reasons_.addFork(tips_.at(path.id)->forReasons, other.trail);
  tips_[other.id] = forkAt(tips_.at(path.id), asked ? *asked : landmarkAt(other.state, Kind::Split),
                           other.state.nextSerial, other.state.condition.size() - 1);
}

std::shared_ptr<TreeNode> TreeRecorder::forkAt(std::shared_ptr<TreeNode>& tip, Landmark& landmark,
                                               uint64_t serial, uint32_t condition) {
  const uint32_t trueSide = suite_.reportData.tree.fork(nodeOf(*tip), idOf(landmark));
  const auto side = [&](bool answer) {
    auto next = std::make_shared<TreeNode>();
    next->before = tip;
    next->fork = {&landmark, answer, serial};
    next->node = answer ? trueSide : trueSide + 1;
    next->edition = edition_;
    next->forReasons = reasons_.addSide(tip->forReasons, answer, condition);
    return next;
  };
  std::shared_ptr<TreeNode> other = side(false);
  tip = side(true);
  return other;
}

void TreeRecorder::reachedBug(const Path& path, BugLeaf& leaf) {
  if (path.audit) return;
  std::shared_ptr<TreeNode>& tip = tips_.at(path.id);
  std::shared_ptr<TreeNode> passing = forkAt(
      tip, landmarkFor(Kind::Bug, locate(program_, leaf.place), std::string(nameOf(leaf.kind))), 0);
  endLeaf(*tip, End::Bug, leaf.test);
  tip = std::move(passing);
}

void TreeRecorder::ended(const Path& path, const interp::Ending& ending, Leaf& leaf) {
  using interp::Ending;
  TreeNode& last = *tips_.at(path.id);
  if (ending.reason == Ending::Bug && last.notes.empty()) endLeaf(last, End::Impossible, leaf.test);
  if (!leaf.seeds.isWanted) return;
  if (ending.reason == Ending::Exited) endLeaf(last, End::Exit, leaf.test);
  if (ending.reason == Ending::Excluded) endLeaf(last, End::Excluded, leaf.test);
  if (ending.reason == Ending::Merged) endLeaf(last, End::Merged, leaf.test, idOf(mergeOf(path)));
}

void TreeRecorder::endLeaf(TreeNode& tip, End end, const std::string& test, uint32_t step) {
  suite::Tree::Node& node = suite_.reportData.tree.nodes[nodeOf(tip)];
  // A worker that is given more work comes by the same bugs again.
  if (node.end == End::Fork || node.test != 0) return;
  node.end = end;
  node.step = step;
  node.test = suite::numberOfTest(test);
  if (!test.empty() && inputFunctions_.size() > 1) recordOrder(tip, test);
}

void TreeRecorder::recordOrder(const TreeNode& tip, const std::string& test) {
  decltype(tip.nondetCalls) runs;
  for (const TreeNode* each : chainOf(tip))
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

uint32_t TreeRecorder::nodeOf(TreeNode& tip) {
  suite::Tree& tree = suite_.reportData.tree;
  std::vector<TreeNode*> stale;
  for (TreeNode* each = &tip; each && each->edition != edition_; each = each->before.get())
    stale.push_back(each);
  for (TreeNode* each : stale | std::views::reverse) {
    each->edition = edition_;
    if (each->before)
      each->node = tree.fork(each->before->node, idOf(*each->fork.landmark)) + !each->fork.answer;
  }
  for (const TreeNode::Event& note : tip.notes)
    tree.nodes[tip.node].add(
        {idOf(*(note.explained ? note.explained : note.landmark)), note.answer});
  return tip.node;
}

/// Gives the finding the decisions on input and the calls that lead to it.
void TreeRecorder::describe(const Path& path, BugLeaf& leaf) {
  if (path.audit) return;
  std::vector<Decision> decisions;
  const auto add = [&](const TreeNode::Event& event) {
    if (event.landmark && event.landmark->step.kind == Kind::Condition)
      decisions.push_back(
          {event.landmark->location, event.landmark->step.text, event.answer, event.serial});
  };
  for (const TreeNode* each : chainOf(*tips_.at(path.id))) {
    add(each->fork);
    std::ranges::for_each(each->notes, add);
  }
  leaf.finding->path = stepsTo(leaf.state, decisions, program_, sources_);
}

void TreeRecorder::flush() {
  flushCoverage();
  ++edition_;
}

} // namespace breakpath::analyzer

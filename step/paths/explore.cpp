#include "analyzer/executor/limits.h"
#include "analyzer/executor/searcher.h"
#include "step/paths/search.h"
#include "support/size.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::step {
namespace {

using analyzer::OpenPath;
using interp::Ending;
using interp::Incompleteness;

/// A path comes back this often, so that the searcher can decide whether it goes on.
constexpr uint32_t forksAtATime = 16;
constexpr uint64_t workAtATime = 1 << 21;
constexpr unsigned mostAttempts = 8;
/// Beyond this, the tree is not worth its memory. Exploration goes on without it.
constexpr size_t mostEdges = 1 << 19;

class Search final : public Observer {
public:
  Search(DebugTarget& debuggee, Tree& tree)
      : debuggee_(debuggee), tree_(tree),
        merger_(debuggee.options.coverage, debuggee.terms, debuggee.solver,
                debuggee.interpreter.subObjects()) {}

  Exploration run(const interp::State& state, EdgeId edge, double seconds,
                  const std::function<void(const Exploration&)>& progressed) {
    const Interruption::Limit deadline(debuggee_.interruption, seconds);
    suite::Limits limits = debuggee_.options.limits;
    limits.seconds = seconds;
    searcher_.push(placed({state}, edge));
    auto nextLook = Interruption::Clock::now();
    while (!searcher_.empty() && !found_.failing) {
      auto limit =
          analyzer::reachedLimit(limits, debuggee_.interruption.cancellation(), found_.paths);
      if (!limit && Interruption::Clock::now() >= nextLook) {
        nextLook = Interruption::Clock::now() + std::chrono::milliseconds(100);
        progressed(found_);
        limit = analyzer::reachedMemoryLimit(limits);
      }
      if (limit) {
        incomplete({Incompleteness::Limit,
                    debuggee_.interruption.isRequested() ? "it was interrupted" : *limit});
        break;
      }
      follow(searcher_.pop(effort_, debuggee_.engine.waysTaken));
    }
    return std::move(found_);
  }

private:
  /// No SeedMap is at work here, so a path's route is free to be its edge.
  static OpenPath placed(OpenPath context, EdgeId edge) {
    context.seeds.route = edge;
    return context;
  }

  void follow(OpenPath context) {
    interp::State& state = context.state;
    const uint32_t deepest = debuggee_.options.limits.depth;
    const interp::Bounds bounds{std::min(state.depth + forksAtATime, deepest),
                                state.work + workAtATime};
    current_ = &context;
    edge_ = context.seeds.route;
    isTraced_ = merger_.wantsTraces();
    if (!isTraced_ || !context.trail.junction)
      context.trail = {.trace = {.isRecording = false}, .turns = context.trail.turns};
    const DebugTarget::Observing observing(debuggee_, state, *this);
    const Ending ending =
        debuggee_.interpreter.follow(state, bounds, isTraced_ ? &context.trail.trace : nullptr);
    current_ = nullptr;
    effort_ += (state.work + workAtATime - bounds.work) / 4000;
    if (ending.reason == Ending::Suspended && state.depth >= deepest && state.work < bounds.work)
      return incomplete({Incompleteness::Limit, fmt::format("a path has more than {} (--max-depth)",
                                                            counted(deepest, "fork"))});
    if (ending.reason == Ending::Suspended || ending.reason == Ending::Cancelled)
      return searcher_.putBack(placed(std::move(context), edge_));
    if (edge_ != ir::none) tree_.addEnding(edge_, ending);
    if (ending.reason == Ending::Abandoned) return;
    ++found_.paths;
    if (ending.reason == Ending::Merged)
      ++found_.merged;
    else
      merger_.finish(context.trail, state);
  }

  bool keepsTree() {
    if (tree_.size() >= mostEdges) edge_ = ir::none;
    return edge_ != ir::none;
  }

  void asks(std::span<const ir::Switch::Case> labels, std::optional<bool> onlyAnswer) override {
    interp::ExecutionContext context(debuggee_.engine, current_->state);
    if (!onlyAnswer)
      askedLabels_ = labels;
    else if (keepsTree())
      edge_ = tree_.addForced(edge_, context, labels, *onlyAnswer);
  }

  void forked(interp::State other, interp::Trace firstEvent) override {
    ++effort_;
    interp::ExecutionContext falseSide(debuggee_.engine, other);
    EdgeId otherEdge = ir::none;
    if (keepsTree()) std::tie(edge_, otherEdge) = tree_.addFork(edge_, falseSide, askedLabels_);
    askedLabels_.reset();
    merge::Trail trail = merger_.fork(current_->trail, isTraced_, other, std::move(firstEvent));
    searcher_.push(placed({std::move(other), std::move(trail)}, otherEdge));
  }

  bool mergesAtDecision(interp::ExecutionContext& context) override {
    return merger_.mergesAtDecision(current_->trail, context);
  }
  bool mergesAtLoop(interp::ExecutionContext& context) override {
    return merger_.mergesAtLoop(current_->trail, context);
  }

  bool isNew(interp::BugKind kind, const ir::Place& place) override {
    return attempts_[{kind, place.file, place.caret.line}]++ < mostAttempts;
  }
  void endedAtBug(const interp::State& state, interp::BugKind kind, const ir::Place& place,
                  std::optional<interp::Finding> finding) override {
    if (!finding) return merge::Merger::spoil(current_->trail);
    if (edge_ != ir::none) tree_.addBug(edge_, kind, place);
    found_.failing = state.model;
    ++found_.paths;
    throw Ending{Ending::Cancelled};
  }

  void incomplete(const Incompleteness& reason) override {
    if (current_) merge::Merger::spoil(current_->trail);
    const ir::Place place = reason.place.value_or(ir::Place{});
    if (knownReasons_.emplace(reason.what, place.file, place.caret.line).second)
      found_.incompleteBecause.push_back(reason);
  }
  void leftUnchecked(ir::StatementId) override { found_.leftUnchecked = true; }

  DebugTarget& debuggee_;
  Tree& tree_;
  merge::Merger merger_;
  analyzer::Searcher searcher_;
  OpenPath* current_ = nullptr;
  EdgeId edge_ = ir::none;
  bool isTraced_ = false;
  uint64_t effort_ = 0;
  std::optional<std::span<const ir::Switch::Case>> askedLabels_;
  std::map<std::tuple<interp::BugKind, ir::FileId, uint32_t>, unsigned> attempts_;
  std::set<std::tuple<std::string, ir::FileId, uint32_t>> knownReasons_;
  Exploration found_;
};

} // namespace

Exploration exploreFrom(DebugTarget& debuggee, const interp::State& state, Tree& tree, EdgeId edge,
                        double seconds, const std::function<void(const Exploration&)>& progressed) {
  return Search(debuggee, tree).run(state, edge, seconds, progressed);
}

} // namespace breakpath::step

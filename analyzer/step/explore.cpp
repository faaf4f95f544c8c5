#include "analyzer/frontier.h"
#include "analyzer/limits.h"
#include "analyzer/step/search.h"
#include "support/size.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::step {
namespace {

using analyzer::OpenPath;
using interp::Ending;
using interp::Gap;

/// A path comes back this often, so that the frontier can decide whether it goes on.
constexpr uint32_t forksAtATime = 16;
constexpr uint64_t workAtATime = 1 << 21;
constexpr unsigned mostAttempts = 8;
/// Beyond this, the tree is not worth its memory. Exploration goes on without it.
constexpr size_t mostEdges = 1 << 19;

class Search final : public Audience {
public:
  Search(Stage& stage, Tree& tree)
      : stage_(stage), tree_(tree),
        merger_(stage.options.coverage, stage.context, stage.solver, stage.interpreter.windows()) {}

  Exploration run(const interp::State& state, EdgeId edge, double seconds,
                  const std::function<void(const Exploration&)>& progressed) {
    const Interruption::Limit deadline(stage_.interruption, seconds);
    analyzer::Limits limits = stage_.options.limits;
    limits.seconds = seconds;
    frontier_.push(placed({state}, edge));
    auto nextLook = Interruption::Clock::now();
    while (!frontier_.empty() && !found_.failing) {
      auto limit = analyzer::reachedLimit(limits, stage_.interruption.cancellation(), found_.paths);
      if (!limit && Interruption::Clock::now() >= nextLook) {
        nextLook = Interruption::Clock::now() + std::chrono::milliseconds(100);
        progressed(found_);
        limit = analyzer::reachedMemoryLimit(limits);
      }
      if (limit) {
        leftGap({Gap::Limit, stage_.interruption.isRequested() ? "it was interrupted" : *limit});
        break;
      }
      follow(frontier_.pop(effort_, stage_.engine.waysTaken));
    }
    return std::move(found_);
  }

private:
  /// No Guide is at work here, so a path's route is free to be its edge.
  static OpenPath placed(OpenPath path, EdgeId edge) {
    path.bearings.route = edge;
    return path;
  }

  void follow(OpenPath path) {
    interp::State& state = path.state;
    const uint32_t deepest = stage_.options.limits.depth;
    const interp::Bounds bounds{std::min(state.depth + forksAtATime, deepest),
                                state.work + workAtATime};
    current_ = &path;
    edge_ = path.bearings.route;
    isTraced_ = merger_.wantsTraces();
    if (!isTraced_ || !path.trail.junction)
      path.trail = {.trace = {.isRecording = false}, .turns = path.trail.turns};
    const Stage::Scene scene(stage_, state, *this);
    const Ending ending =
        stage_.interpreter.follow(state, bounds, isTraced_ ? &path.trail.trace : nullptr);
    current_ = nullptr;
    effort_ += (state.work + workAtATime - bounds.work) / 4000;
    if (ending.reason == Ending::Suspended && state.depth >= deepest && state.work < bounds.work)
      return leftGap({Gap::Limit, fmt::format("a path has more than {} (--max-depth)",
                                              counted(deepest, "fork"))});
    if (ending.reason == Ending::Suspended || ending.reason == Ending::Cancelled)
      return frontier_.putBack(placed(std::move(path), edge_));
    if (edge_ != ir::none) tree_.addEnding(edge_, ending);
    if (ending.reason == Ending::Abandoned) return;
    ++found_.paths;
    if (ending.reason == Ending::Merged)
      ++found_.merged;
    else
      merger_.finish(path.trail, state);
  }

  bool keepsTree() {
    if (tree_.size() >= mostEdges) edge_ = ir::none;
    return edge_ != ir::none;
  }

  void asks(std::span<const ir::Switch::Case> labels, std::optional<bool> onlyAnswer) override {
    interp::Path path(stage_.engine, current_->state);
    if (!onlyAnswer)
      askedLabels_ = labels;
    else if (keepsTree())
      edge_ = tree_.addForced(edge_, path, labels, *onlyAnswer);
  }

  void forked(interp::State other, interp::Trace firstEvent) override {
    ++effort_;
    interp::Path falseSide(stage_.engine, other);
    EdgeId otherEdge = ir::none;
    if (keepsTree()) std::tie(edge_, otherEdge) = tree_.addFork(edge_, falseSide, askedLabels_);
    askedLabels_.reset();
    merge::Trail trail = merger_.fork(current_->trail, isTraced_, other, std::move(firstEvent));
    frontier_.push(placed({std::move(other), std::move(trail)}, otherEdge));
  }

  bool mergesAtDecision(interp::Path& path) override {
    return merger_.mergesAtDecision(current_->trail, path);
  }
  bool mergesAtLoop(interp::Path& path) override {
    return merger_.mergesAtLoop(current_->trail, path);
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

  void leftGap(const Gap& gap) override {
    if (current_) merge::Merger::spoil(current_->trail);
    const ir::Place place = gap.place.value_or(ir::Place{});
    if (gaps_.emplace(gap.what, place.file, place.caret.line).second) found_.gaps.push_back(gap);
  }
  void leftUnchecked(ir::StatementId) override { found_.leftUnchecked = true; }

  Stage& stage_;
  Tree& tree_;
  merge::Merger merger_;
  analyzer::Frontier frontier_;
  OpenPath* current_ = nullptr;
  EdgeId edge_ = ir::none;
  bool isTraced_ = false;
  uint64_t effort_ = 0;
  std::optional<std::span<const ir::Switch::Case>> askedLabels_;
  std::map<std::tuple<interp::BugKind, ir::FileId, uint32_t>, unsigned> attempts_;
  std::set<std::tuple<std::string, ir::FileId, uint32_t>> gaps_;
  Exploration found_;
};

} // namespace

Exploration exploreFrom(Stage& stage, const interp::State& state, Tree& tree, EdgeId edge,
                        double seconds, const std::function<void(const Exploration&)>& progressed) {
  return Search(stage, tree).run(state, edge, seconds, progressed);
}

} // namespace breakpath::step

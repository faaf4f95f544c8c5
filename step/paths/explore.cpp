#include "analyzer/executor/executor.h"
#include "analyzer/executor/limits.h"
#include "analyzer/searchers/phased.h"
#include "step/paths/search.h"

namespace breakpath::step {
namespace {

using analyzer::Path;

class ExplorationObserver final : public analyzer::Observer {
public:
  ExplorationObserver(DebugTarget& debuggee, SeenTree& tree, uint32_t node)
      : debuggee_(debuggee), tree_(tree), start_(node) {}

  Exploration found;

private:
  /// Null once the tree is not worth its memory. Exploration goes on without it.
  uint32_t* nodeOf(const Path& path) {
    constexpr size_t mostNodes = 1 << 19;
    const auto node = nodes_.find(path.id);
    return node == nodes_.end() || tree_.size() >= mostNodes ? nullptr : &node->second;
  }

  void started(const Path& path) override { nodes_[path.id] = start_; }
  void removed(const Path& path) override { nodes_.erase(path.id); }
  void asks(const Path& path, interp::Controller::Labels labels,
            std::optional<bool> onlyAnswer) override {
    if (!onlyAnswer)
      askedLabels_ = labels;
    else if (uint32_t* node = nodeOf(path))
      *node = tree_.add(*node, forcedEdge(debuggee_.environment, path.state, labels, *onlyAnswer));
  }
  void forked(const Path& path, const Path& other) override {
    if (uint32_t* node = nodeOf(path)) {
      *node = tree_.add(*node, edgesOfFork(debuggee_.environment, other.state, askedLabels_));
      nodes_[other.id] = *node + 1;
    }
    askedLabels_.reset();
  }
  void reachedBug(const Path& path, analyzer::BugLeaf& leaf) override {
    if (!leaf.finding) return;
    if (const uint32_t* node = nodeOf(path)) tree_.addBug(*node, leaf.kind, leaf.place);
    found.failing = leaf.state.model;
    ++found.paths;
  }
  void ended(const Path& path, const interp::Ending& ending, analyzer::Leaf&) override {
    if (const uint32_t* node = nodeOf(path)) tree_.addEnding(*node, ending);
    found.paths += ending.reason != interp::Ending::Abandoned;
    found.merged += ending.reason == interp::Ending::Merged;
  }
  void incomplete(const Path*, const interp::Incompleteness& reason, bool isFirst) override {
    if (isFirst) found.incompleteBecause.push_back(reason);
  }
  void nondetCall(const Path& path, const std::string& function) override {
    debuggee_.input.noteNondetCall(function, path.state.input);
  }

  DebugTarget& debuggee_;
  SeenTree& tree_;
  uint32_t start_;
  /// By the id of the path.
  std::unordered_map<uint64_t, uint32_t> nodes_;
  std::optional<interp::Controller::Labels> askedLabels_;
};

} // namespace

Exploration exploreFrom(DebugTarget& debuggee, const interp::State& state, SeenTree& tree,
                        uint32_t node, double seconds,
                        const std::function<void(const Exploration&)>& progressed) {
  const Interruption::Limit deadline(debuggee.interruption, seconds);
  suite::Limits limits = debuggee.options.limits;
  limits.seconds = seconds;
  ExplorationObserver observer(debuggee, tree, node);
  analyzer::LimitWatch watch(limits, debuggee.interruption.cancellation(),
                             [&] { progressed(observer.found); });
  analyzer::SeedMap noSeeds(debuggee.terms);
  analyzer::PhasedSearcher searcher;
  analyzer::Executor executor(debuggee.environment, noSeeds, searcher, {&observer},
                              {debuggee.options.coverage, limits.depth, true});
  std::optional<std::string> limit;
  executor.add(state);
  executor.run([&] { return !(limit = watch.reached(observer.found.paths)); });
  if (limit) executor.giveUp(debuggee.interruption.isRequested() ? "it was interrupted" : *limit);
  return std::move(observer.found);
}

} // namespace breakpath::step

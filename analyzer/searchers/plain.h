// The two orders that all others are made of.
#pragma once

#include "analyzer/executor/searcher.h"

namespace breakpath::analyzer {

/// The newest first, and so the true side of a fork. It finishes subtrees, as merging needs.
class DepthFirstSearcher : public Searcher {
public:
  void add(const Path& path, Arrival) override { stack.push_back(&path); }
  void remove(const Path& path) override {
    stack.erase(std::find(stack.rbegin(), stack.rend(), &path).base() - 1);
  }
  const Path& select(const SearchProgress&) override { return *stack.back(); }

  /// Oldest first.
  std::vector<const Path*> stack;
};

/// The shallowest first, and of those the oldest, for one fork at a time. Every path gets its turn.
class BreadthFirstSearcher : public Searcher {
public:
  /// A depth, and a serial number.
  using Rank = std::pair<uint32_t, uint64_t>;

  void add(const Path& path, Arrival) override {
    // A path that loops without forking sinks too, or it would be the shallowest for ever.
    constexpr uint64_t workOfLevel = 1 << 22;
    paths_[ranks_[&path] = {path.state.depth + path.state.work / workOfLevel, nextSerial_++}] =
        &path;
  }
  void remove(const Path& path) override { paths_.erase(ranks_.extract(&path).mapped()); }
  const Path& select(const SearchProgress&) override { return *paths_.begin()->second; }
  uint32_t forksInTurn() const override { return 1; }

  bool has(const Path& path) const { return ranks_.contains(&path); }
  Rank rankOf(const Path& path) const { return ranks_.at(&path); }
  /// Null once it was removed.
  const Path* find(Rank rank) const { return paths_.contains(rank) ? paths_.at(rank) : nullptr; }

private:
  std::map<Rank, const Path*> paths_;
  std::unordered_map<const Path*, Rank> ranks_;
  uint64_t nextSerial_ = 0;
};

} // namespace breakpath::analyzer

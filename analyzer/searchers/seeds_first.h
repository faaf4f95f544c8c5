#pragma once

#include "analyzer/searchers/plain.h"

namespace breakpath::analyzer {

/// The paths of the user's seeds, and then whatever `next` selects.
class SeedsFirstSearcher final : public Searcher {
public:
  SeedsFirstSearcher(const SeedMap& seedMap, Searcher& next) : seedMap_(seedMap), next_(next) {}

  void add(const Path& path, Arrival arrival) override {
    if (seedMap_.hasUsersSeed(path.seeds)) seeded_.add(path, arrival);
    next_.add(path, arrival);
  }
  void remove(const Path& path) override {
    if (seedMap_.hasUsersSeed(path.seeds)) seeded_.remove(path);
    next_.remove(path);
  }
  const Path& select(const SearchProgress& progress) override {
    choseSeed_ = !seeded_.stack.empty();
    return choseSeed_ ? seeded_.select(progress) : next_.select(progress);
  }
  /// A fork goes on with its true side, whichever the seed takes.
  uint32_t forksInTurn() const override { return choseSeed_ ? 1 : next_.forksInTurn(); }

private:
  const SeedMap& seedMap_;
  Searcher& next_;
  DepthFirstSearcher seeded_;
  bool choseSeed_ = false;
};

} // namespace breakpath::analyzer

// Carries known inputs down the execution tree, by evaluation alone.
//
// Old tests go with the paths that they take: each shows that its side of a fork is feasible, and
// is the test of the path that it ends on. The bounds of a range, and the inputs that lead to open
// subtrees, say which side of a fork is wanted. Paths are ordered true side first, and at a check
// the inputs that fail come before those that pass.
#pragma once

#include "analyzer/executor/seeds.h"
#include "interp/state/state.h"
#include "solver/query_cache.h"

#include <functional>

namespace breakpath::analyzer {

/// Travels with a path.
struct PathSeeds {
  struct Goal {
    std::shared_ptr<const suite::Subtree> subtree;
    SeedId seed = 0;
  };

  /// An input for the side that was not taken, at each of the path's first forks.
  struct Sibling {
    solver::Model model;
    std::shared_ptr<const Sibling> earlier;
    uint32_t count = 0;
  };

  /// The old inputs that take the path, tests first.
  std::vector<SeedId> seeds;
  /// The subtrees that lie ahead. With none, the path is inside one.
  std::vector<Goal> goals;
  /// The bounds of the range that take the path.
  std::optional<SeedId> from;
  std::optional<SeedId> to;
  /// How many of the path's conditions all these were held against.
  size_t conditionsSeen = 0;
  uint64_t route = 0;
  std::shared_ptr<const Sibling> siblings;

  /// Whether all that lies ahead is to be explored.
  bool isInside() const { return goals.empty() && !from && !to; }
};

class SeedMap final : public solver::QueryCache {
public:
  /// `earlier` gives tests and answers, and `answers` gets those that this run uses. `onLost` is
  /// called if the way to a subtree is not what it was. All arguments must outlive it.
  SeedMap(const solver::Context& terms, const interp::InputOptions& input,
          const suite::Suite& earlier, const suite::Range& range, suite::Answers& answers,
          std::function<void()> onLost);

  /// An input of the user's, whose path is to be followed before others. Call it before start().
  void addUsersSeed(const suite::Assignment& input);
  bool hasUsersSeed(const PathSeeds& seeds) const {
    return firstUsersSeed_ && !seeds.seeds.empty() && seeds.seeds.back() >= *firstUsersSeed_;
  }

  PathSeeds start(interp::State& root, std::vector<suite::Subtree> subtrees);
  /// The members below are about this path, until another is named.
  void attend(PathSeeds& seeds, interp::State& state);

  struct Fork {
    bool wantsTrueSide = true;
    /// Nothing if it is not wanted.
    std::optional<PathSeeds> falseSide;
  };
  /// Before the path takes the true side. Throws UserError if the range's bounds are out of order.
  Fork split(interp::State& falseSide);
  /// Takes in the conditions that the path has met since it was last looked at.
  const PathSeeds& advanceSeeds();

  /// Where the inputs of the path that meet `condition`, or else all of them, end.
  struct Leaf {
    bool isWanted = true;
    /// The range ends here, so no other input of the path is wanted either.
    bool isEndOfRange = false;
    /// An old input that ends here, and the test that it is, if any.
    std::optional<SeedId> seed;
    const suite::Test* test = nullptr;
  };
  Leaf leaf(solver::Expr condition = {});

  Seeds& seeds() { return seeds_; }
  /// What is left to explore of a path that waits.
  std::vector<suite::Subtree> subtreesOf(const PathSeeds& seeds, const interp::State& state) const;
  std::vector<suite::Assignment> siblingsOf(const PathSeeds& seeds) const;
  /// Answers that other workers have found.
  void learn(suite::Answers answers) { learned_.merge(answers); }

private:
  const std::string* find(const std::string& key) override;
  void note(const std::string& key, const std::string& record) override { answers_[key] = record; }
  const solver::Model* suggest(std::span<const solver::Expr> conditions) override;

  void narrow(solver::Expr condition);
  void enterIfArrived();
  void steer(const PathSeeds& seeds, interp::State& state);

  Seeds seeds_;
  const suite::Suite& earlier_;
  suite::Answers learned_;
  suite::Answers& answers_;
  std::function<void()> onLost_;
  /// By seed.
  std::vector<const suite::Test*> tests_;
  std::optional<SeedId> firstUsersSeed_;
  PathSeeds root_;
  PathSeeds* pathSeeds_ = nullptr;
  interp::State* state_ = nullptr;
};

} // namespace breakpath::analyzer

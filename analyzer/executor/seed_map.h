// Carries known inputs down the execution tree, by evaluation alone.
//
// Old tests go with the paths that they take: each shows that its side of a fork is feasible, and
// is the test of the path that it ends on. The bounds of a range, and the inputs that lead to open
// subtrees, say which side of a fork is wanted. Paths are ordered true side first, and at a check
// the inputs that fail come before those that pass.
#pragma once

#include "analyzer/executor/seeds.h"
#include "interp/state/state.h"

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
  std::vector<SeedId> inputs;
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

class SeedMap {
public:
  explicit SeedMap(const solver::Context& terms) : seeds_(terms) {}

  /// Called if the way to a subtree is not what it was.
  std::function<void()> onLost;

  // These come first, in this order.
  /// Its tests and the inputs of its merged paths. It must outlive the map.
  void addSuite(const suite::Suite& earlier, const interp::InputOptions& input);
  void setRange(const suite::Range& range);
  /// An input of the user's, which spares the solver as an old test does.
  void addUsersSeed(const suite::Assignment& input) { root_.inputs.push_back(seeds_.add(input)); }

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
  const PathSeeds& advance();

  /// Where the inputs of the path that meet `condition`, or else all of them, end.
  struct Arrivals {
    bool isWanted = true;
    /// The range ends here, so no other input of the path is wanted either.
    bool isEndOfRange = false;
    /// An old input that ends here, and the test that it is, if any.
    const solver::Model* seed = nullptr;
    const suite::Test* test = nullptr;
  };
  Arrivals arrivals(solver::Expr condition = {});

  /// What is left to explore of a path that waits.
  std::vector<suite::Subtree> subtreesOf(const PathSeeds& seeds, const interp::State& state) const;
  std::vector<suite::NamedModel> siblingsOf(const PathSeeds& seeds) const;
  /// The old tests that take a path.
  std::vector<const suite::Test*> testsOf(const PathSeeds& seeds) const;
  /// A seed of the path that meets all of them, or null.
  const solver::Model* suggest(std::span<const solver::Expr> conditions);

private:
  void narrow(solver::Expr condition);
  void enterIfArrived();
  void steer(const PathSeeds& seeds, interp::State& state);

  Seeds seeds_;
  /// By seed.
  std::vector<const suite::Test*> tests_;
  PathSeeds root_;
  PathSeeds* pathSeeds_ = nullptr;
  interp::State* state_ = nullptr;
};

} // namespace breakpath::analyzer

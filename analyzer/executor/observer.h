// An observer is told what the executor does, and cannot change it. There can be many. They are
// told in the order in which they were added, and none throws.
#pragma once

#include "analyzer/executor/path.h"

namespace breakpath::analyzer {

/// Where some inputs of a path end: all of them, or those that have a bug.
struct Leaf {
  /// With an input that ends here.
  const interp::State& state;
  SeedMap::Arrivals seeds;
  /// The observer that writes a test names it here, for those after it.
  std::string test;
};

struct BugLeaf : Leaf {
  interp::BugKind kind = interp::BugKind::Crash;
  ir::Place place;
  /// The process has shown this bug on this line, now or before.
  bool isConfirmed = false;
  /// Only the first time. Observers may add to it.
  std::optional<interp::Finding> finding;
};

/// Of an audit, only what it adds to the results is told: bugs and incompleteness.
class Observer {
public:
  virtual ~Observer() = default;

  /// At the root of the tree.
  virtual void started(const Path&) {}
  /// `path` takes the true side.
  virtual void forked(const Path& /*path*/, const Path& /*other*/) {}
  /// Before reachedBug(), for a new finding.
  virtual void describe(const Path&, BugLeaf&) {}
  /// The path goes on with the inputs that pass, if it has any.
  virtual void reachedBug(const Path&, BugLeaf&) {}
  virtual void ended(const Path&, const interp::Ending&, Leaf&) {}
  /// It is not followed further, since an earlier run has explored all that lies ahead.
  virtual void skipped(const Path&) {}
  /// Its turn is over, and it waits again.
  virtual void paused(const Path&) {}
  /// It has ended, or is not followed further here.
  virtual void removed(const Path&) {}
  /// `path` is null if the reason belongs to none. `isFirst` if none with its key came before.
  virtual void incomplete(const Path* /*path*/, const interp::Incompleteness&, bool /*isFirst*/) {}

  // As those of interp::Controller.
  virtual void asks(const Path&, interp::Controller::Labels, std::optional<bool> /*onlyAnswer*/) {}
  virtual void concretized(const Path&, solver::Expr /*holds*/) {}
  virtual void nondetCall(const Path&, const std::string& /*function*/) {}
};

} // namespace breakpath::analyzer

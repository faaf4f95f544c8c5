// The questions that an analysis asks, and the stack of layers that answers them.
#pragma once

#include "solver/expr.h"
#include "solver/model.h"
#include "support/cancellation.h"

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace breakpath::solver {

/// The conditions met along a path. It is persistent: copies are cheap and share their past.
class PathCondition {
public:
  [[nodiscard]] PathCondition with(Expr condition) const;
  size_t size() const;
  /// As they were given to with(), oldest first, less the `skipped` oldest.
  std::vector<Expr> conditions(size_t skipped = 0) const;

private:
  friend class Slicer;
  struct Link {
    Link(Expr condition, std::shared_ptr<Link> previous);
    ~Link();
    Expr condition;
    size_t size;
    std::shared_ptr<Link> previous;
  };
  std::shared_ptr<Link> last_;
};

struct Sat {
  Model model;
};
struct Unsat {
  /// Conditions of the path, as they were given to with(), that suffice to refute the query.
  std::vector<Expr> core;
};
struct Unknown {
  std::string reason;
};
using Answer = std::variant<Sat, Unsat, Unknown>;

/// What a query may cost, if not all of the time limit. It is about that many milliseconds, but is
/// counted in steps, so that the answer is the same in every run.
using Effort = std::optional<uint32_t>;

/// Switches for measuring what each layer is worth. None changes what is satisfiable.
struct SolverLayers {
  /// Takes the current model's word for the side of a branch that it satisfies. Without it both
  /// sides are queries, as in an analysis that has no concrete run.
  bool concrete = true;
  bool slicing = true;
  bool order = true;
  bool ranges = true;
  bool subsets = true;
  bool intervals = true;
  bool canonization = true;
  /// The cache in memory, and the stores behind it.
  bool store = true;
  bool models = true;
  bool search = true;
};

/// Reads `all`, `none`, or the names of the layers to keep, with commas between. Throws UserError.
SolverLayers parseSolverLayers(std::string_view list);

class QueryCache;

struct SolverOptions {
  std::chrono::milliseconds timeLimit{10'000};
  /// A search is stopped once this whole process has had so many bytes.
  uint64_t memoryLimit = uint64_t{4} << 30;
  /// Paths and redis:// addresses, nearest first.
  std::vector<std::string> stores;
  /// Solve again what a store calls unsatisfiable, and check every model.
  bool verify = false;
  std::function<void(const std::string&)> warn;
  /// The size in bytes past which a store in a file drops its oldest records.
  uint64_t storeLimit = uint64_t{256} << 20;
  SolverLayers layers;
  /// If not empty, each query that reaches CaDiCaL or Z3 is appended to this file, in SMT-LIB.
  std::string log;
  /// If there is one, it must outlive the solver.
  QueryCache* queryCache = nullptr;
};

struct SolverStatistics {
  uint64_t queries = 0;
  /// Queries that reached CaDiCaL or Z3.
  uint64_t solverCalls = 0;
  /// Queries that a store or the cache in memory answered.
  uint64_t storeHits = 0;
  /// Queries that got as far as the store. Unlike the two above, it is the same whatever is stored.
  uint64_t hardQueries = 0;
  /// The square of the size of each of those, in thousands of nodes, which is about how their time
  /// grows. Floats count for more.
  uint64_t queryCost = 0;
  /// The sum of the efforts that ran out.
  uint64_t effortInVain = 0;
  std::chrono::nanoseconds time{0};
  /// The part of that which those two took.
  std::chrono::nanoseconds z3Time{0};
};

class Solver {
public:
  /// Throws UserError for a malformed address of a store. Stores are opened on first use.
  Solver(Context& context, SolverOptions options, const Cancellation& cancellation);
  ~Solver();

  /// Can `query` hold on this path? `current` must satisfy the path. A model in the answer
  /// satisfies both, and differs from `current` only in variables that the query is tied to.
  Answer check(const PathCondition& path, Expr query, const Model& current, Effort effort = {});

  /// Waits until the stores have all results so far. The destructor does so too.
  void flush();

  const SolverStatistics& statistics() const;

private:
  struct Stack;
  std::unique_ptr<Stack> stack_;
};

} // namespace breakpath::solver

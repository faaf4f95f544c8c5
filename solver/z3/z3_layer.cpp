#include "solver/z3/z3_layer.h"

#include "solver/terms/walk.h"
#include "solver/z3/translator.h"
#include "solver/z3/watchdog.h"
#include "support/size.h"

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>

namespace breakpath::solver {
namespace {

/// About how many gates a node becomes.
size_t gatesOf(Expr expr) {
  if (expr.operands().empty()) return expr.isConstant() ? 0 : expr.width();
  const size_t width = expr.operands().back().width();
  switch (expr.op()) {
  case Op::Extract:
  case Op::Concat:
  case Op::ZeroExtend:
  case Op::SignExtend:
  case Op::Not: return 0;
  case Op::Multiply: return expr.operand(1).isConstant() ? 4 * width : width * width;
  case Op::UDivide:
  case Op::SDivide:
  case Op::URemainder:
  case Op::SRemainder: return 2 * width * width;
  default: return width;
  }
}

/// Counts the gates of the nodes that are not in `seen`, and adds them to it.
size_t newGates(std::span<const Expr> conditions, std::unordered_set<Expr>& seen) {
  size_t gates = 0;
  for (const Expr condition : conditions) {
    walk(
        condition, [&](Expr expr) { return seen.contains(expr); },
        [&](Expr expr) {
          seen.insert(expr);
          gates += gatesOf(expr);
        });
  }
  return gates;
}

/// One Z3 solver in which each condition is switched on by a literal of its own. What it has turned
/// into clauses, and what it has learned, serves later problems.
class Session {
public:
  explicit Session(const z3::solver& solver)
      : z3_(solver.ctx()), translator_(z3_), solver_(solver) {
    solver_.set("unsat_core", true);
    // Z3 would otherwise take over SIGINT.
    solver_.set("ctrl_c", false);
  }

  /// A model has to satisfy every clause in the solver, so those of past problems slow it down.
  bool isWorthKeepingFor(const Problem& problem) {
    constexpr size_t harmlessGates = 3000;
    std::unordered_set<Expr> alone;
    const size_t needed = newGates(problem.conditions, alone);
    gates_ += newGates(problem.conditions, seen_);
    return gates_ <= harmlessGates + 3 * needed;
  }

  Answer solve(const Problem& problem) {
    switch (check(problem.conditions)) {
    case z3::sat: return Sat{modelFor(problem)};
    case z3::unsat: return Unsat{coreAmong(problem.conditions)};
    default: return Unknown{"Z3 gave up: " + solver_.reason_unknown()};
    }
  }

  /// Gives up soon, and shrinks a core. Effort is counted in conflicts, not in time, so that the
  /// result is the same in every run.
  Answer attempt(const Problem& problem) {
    constexpr unsigned mostConflicts = 2000;
    constexpr unsigned leastConflicts = 200;
    limitConflicts(mostConflicts);
    const unsigned before = conflicts();
    Answer answer = solve(problem);
    if (auto* unsat = std::get_if<Unsat>(&answer); unsat != nullptr && unsat->core.size() > 2) {
      limitConflicts(leastConflicts + 2 * (conflicts() - before));
      shrink(unsat->core, problem);
    }
    return answer;
  }

private:
  void limitConflicts(unsigned limit) {
    if (std::exchange(conflictLimit_, limit) != limit) solver_.set("max_conflicts", limit);
  }

  const z3::expr& literalFor(Expr condition) {
    if (const auto found = literals_.find(condition); found != literals_.end())
      return found->second;
    const z3::expr literal = z3_.bool_const(("c" + std::to_string(literals_.size())).c_str());
    solver_.add(z3::implies(literal, translator_.condition(condition)));
    return literals_.emplace(condition, literal).first->second;
  }

  z3::check_result check(std::span<const Expr> conditions) {
    z3::expr_vector assumptions(z3_);
    for (const Expr condition : conditions) assumptions.push_back(literalFor(condition));
    return solver_.check(assumptions);
  }

  unsigned conflicts() const {
    const z3::stats statistics = solver_.statistics();
    for (unsigned i = 0; i < statistics.size(); ++i)
      if (statistics.key(i) == "conflicts") return statistics.uint_value(i);
    return 0;
  }

  Model modelFor(const Problem& problem) {
    const z3::model found = solver_.get_model();
    Model model = problem.start;
    for (const Expr variable : problem.variables)
      model.set(variable.variable(), translator_.valueIn(found, variable));
    return model;
  }

  std::vector<Expr> coreAmong(std::span<const Expr> conditions) {
    std::unordered_set<unsigned> used;
    for (const z3::expr& literal : solver_.unsat_core()) used.insert(literal.id());
    std::vector<Expr> core;
    for (const Expr condition : conditions)
      if (used.contains(literalFor(condition).id())) core.push_back(condition);
    // An empty core cannot be right, as all literals may be false.
    if (core.empty()) core.assign(conditions.begin(), conditions.end());
    return core;
  }

  /// Drops each condition of the path that turns out to be needless.
  void shrink(std::vector<Expr>& core, const Problem& problem) {
    const auto isOfQuery = [&](Expr condition) {
      return std::ranges::find(problem.query(), condition) != problem.query().end();
    };
    size_t kept = 0;
    for (int attempts = 8; attempts > 0 && kept < core.size() && !isOfQuery(core[kept]);
         --attempts) {
      std::vector<Expr> fewer = core;
      fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(kept));
      if (check(fewer) == z3::unsat)
        core = coreAmong(fewer);
      else
        ++kept;
    }
  }

  z3::context& z3_;
  Translator translator_;
  z3::solver solver_;
  std::unordered_map<Expr, z3::expr> literals_;
  std::unordered_set<Expr> seen_;
  size_t gates_ = 0;
  unsigned conflictLimit_ = 0;
};

struct Engine {
  explicit Engine(const Cancellation& cancellation)
      : watchdog(cancellation, [this] { Z3_interrupt(z3); }) {}

  /// Z3's SMT core is the quickest on easy problems, and its SAT solver on hard ones. Its kept
  /// QF_BV solver is neither: it takes seconds over the chains of choices that parsing makes.
  Answer solve(const Problem& problem) {
    const auto tactic = [&](const char* name) { return z3::tactic(z3, name); };
    if (std::ranges::any_of(problem.conditions, [](Expr e) { return e.node().usesFloats; }))
      return Session(tactic("qffpbv").mk_solver()).solve(problem);
    // The SMT core cannot be interrupted while it makes gates, which may take minutes.
    constexpr size_t mostGates = 100'000;
    if (std::unordered_set<Expr> seen; newGates(problem.conditions, seen) <= mostGates) {
      Answer answer = warmSessionFor(problem).attempt(problem);
      if (!std::holds_alternative<Unknown>(answer)) return answer;
    }
    return Session((tactic("simplify") & tactic("bit-blast") & tactic("sat")).mk_solver())
        .solve(problem);
  }

  Session& warmSessionFor(const Problem& problem) {
    // A new session is always worth keeping.
    while (!warm || !warm->isWorthKeepingFor(problem)) {
      z3::solver solver(z3, z3::solver::simple());
      solver.set("relevancy", 0U);
      warm.emplace(solver);
    }
    return *warm;
  }

  z3::context z3;
  std::optional<Session> warm;
  Watchdog watchdog;
};

class Z3Layer : public Layer {
public:
  Z3Layer(const SolverOptions& options, const Cancellation& cancellation, uint64_t& calls)
      : timeLimit_(options.timeLimit), memoryLimit_(options.memoryLimit),
        cancellation_(cancellation), calls_(calls) {}

  Answer solve(const Problem& problem) override {
    if (cancellation_.requested()) return stopped();
    ++calls_;
    Answer answer = solveInTime(problem);
    const auto* sat = std::get_if<Sat>(&answer);
    if (sat != nullptr && !satisfies(evaluate_, sat->model, problem.conditions))
      return Unknown{"Z3 gave a model that does not satisfy the query"};
    return answer;
  }

private:
  Answer solveInTime(const Problem& problem) {
    if (!engine_) engine_.emplace(cancellation_);
    engine_->watchdog.arm(Watchdog::Clock::now() + timeLimit_, memoryLimit_);
    Answer answer;
    try {
      answer = engine_->solve(problem);
    } catch (const z3::exception& error) {
      answer = Unknown{std::string("Z3 failed: ") + error.msg()};
    }
    const bool wasInterrupted = engine_->watchdog.disarm();
    // Nothing that Z3 says or keeps after an interruption is relied on.
    if (wasInterrupted || std::holds_alternative<Unknown>(answer)) engine_.reset();
    return wasInterrupted ? stopped() : answer;
  }

  Answer stopped() const {
    if (cancellation_.requested()) return Unknown{"the solver was cancelled"};
    if (peakMemory() >= memoryLimit_) return Unknown{"the solver ran out of memory (--max-memory)"};
    return Unknown{"the solver reached its time limit of " + std::to_string(timeLimit_.count()) +
                   " ms"};
  }

  std::chrono::milliseconds timeLimit_;
  uint64_t memoryLimit_;
  const Cancellation& cancellation_;
  uint64_t& calls_;
  std::optional<Engine> engine_;
  Evaluator evaluate_;
};

} // namespace

LayerPointer z3Layer(const SolverOptions& options, const Cancellation& cancellation,
                     uint64_t& calls) {
  return std::make_unique<Z3Layer>(options, cancellation, calls);
}

} // namespace breakpath::solver

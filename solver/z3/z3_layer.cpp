#include "solver/z3/z3_layer.h"

#include "solver/z3/translator.h"
#include "solver/z3/watchdog.h"

#include <algorithm>
#include <optional>
#include <unordered_set>

namespace breakpath::solver {
namespace {

/// Z3 counts its steps, and makes about so many in a millisecond.
constexpr unsigned stepsPerEffort = 3000;
/// It takes longer than this to start.
constexpr unsigned leastEffort = 20;

/// One Z3 solver, in which each condition is switched on by a literal of its own.
class Session {
public:
  Session(const z3::solver& solver, Effort effort)
      : z3_(solver.ctx()), translator_(z3_), solver_(solver), literals_(z3_) {
    solver_.set("unsat_core", true);
    // Z3 would otherwise take over SIGINT.
    solver_.set("ctrl_c", false);
    if (effort) solver_.set("rlimit", *effort * stepsPerEffort);
  }

  Answer solve(const Problem& problem) {
    for (const Expr condition : problem.conditions) {
      literals_.push_back(z3_.bool_const(("c" + std::to_string(literals_.size())).c_str()));
      solver_.add(z3::implies(literals_.back(), translator_.condition(condition)));
    }
    switch (solver_.check(literals_)) {
    case z3::sat: return Sat{modelFor(problem)};
    case z3::unsat: return Unsat{coreAmong(problem.conditions)};
    default: return Unknown{"Z3 gave up: " + solver_.reason_unknown()};
    }
  }

private:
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
    for (int index = 0; const Expr condition : conditions)
      if (used.contains(literals_[index++].id())) core.push_back(condition);
    // An empty core cannot be right, as all literals may be false.
    if (core.empty()) core.assign(conditions.begin(), conditions.end());
    return core;
  }

  z3::context& z3_;
  Translator translator_;
  z3::solver solver_;
  z3::expr_vector literals_;
};

struct Engine {
  explicit Engine(const Cancellation& cancellation)
      : watchdog(cancellation, [this] { Z3_interrupt(z3); }) {}

  /// Z3's own choice for QF_BV takes seconds over the chains of choices that parsing makes, and its
  /// SMT core cannot be interrupted while it makes gates.
  Answer solve(const Problem& problem, Effort effort) {
    const auto tactic = [&](const char* name) { return z3::tactic(z3, name); };
    z3::tactic toWords = tactic("simplify");
    if (std::ranges::any_of(problem.conditions, &Expr::usesFloats)) {
      // The translator spells out what SMT-LIB leaves open, and else that would be a function.
      // This tactic takes the setting from nowhere else.
      z3::set_param("rewriter.hi_fp_unspecified", true);
      toWords = toWords & tactic("fpa2bv") & tactic("simplify");
    }
    return Session((toWords & tactic("bit-blast") & tactic("sat")).mk_solver(), effort)
        .solve(problem);
  }

  z3::context z3;
  Watchdog watchdog;
};

class Z3Layer : public Layer {
public:
  explicit Z3Layer(const Limits& limits) : limits_(limits) {}

  Answer solve(const Problem& problem) override {
    if (limits_.effort && *limits_.effort < leastEffort) return Limits::outOfEffort();
    Answer answer = solveInTime(problem);
    const auto* sat = std::get_if<Sat>(&answer);
    if (sat != nullptr && !satisfies(evaluate_, sat->model, problem.conditions))
      return Unknown{"Z3 gave a model that does not satisfy the query"};
    return answer;
  }

private:
  Answer solveInTime(const Problem& problem) {
    if (!engine_) engine_.emplace(limits_.cancellation);
    engine_->watchdog.arm(Watchdog::Clock::now() + limits_.time, limits_.memory);
    Answer answer;
    try {
      answer = engine_->solve(problem, limits_.effort);
    } catch (const z3::exception& error) {
      answer = Unknown{std::string("Z3 failed: ") + error.msg()};
    }
    const bool wasInterrupted = engine_->watchdog.disarm();
    // Nothing that Z3 says or keeps after an interruption is relied on.
    if (wasInterrupted || std::holds_alternative<Unknown>(answer)) engine_.reset();
    return wasInterrupted ? limits_.reasonForStop() : answer;
  }

  Limits limits_;
  std::optional<Engine> engine_;
  Evaluator evaluate_;
};

} // namespace

LayerPointer z3Layer(const Limits& limits) { return std::make_unique<Z3Layer>(limits); }

} // namespace breakpath::solver

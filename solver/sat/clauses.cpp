#include "solver/sat/clauses.h"

#include "solver/terms/walk.h"

#include <cadical.hpp>

namespace breakpath::solver {

struct Clauses::Engine final : CaDiCaL::Terminator {
  explicit Engine(std::function<bool()> givesUp) : givesUp(std::move(givesUp)) {
    // Preprocessing would be undone for each new problem.
    solver.configure("plain");
    solver.set("quiet", 1);
    solver.set("lucky", 0);
    solver.set("phase", 0);
    // It would read the processor's clock at each step of each call.
    solver.set("profile", 0);
    solver.connect_terminator(this);
  }

  bool terminate() override { return givesUp(); }

  void addClause(std::initializer_list<int> literals) {
    for (const int literal : literals) solver.add(literal);
    solver.add(0);
  }

  std::function<bool()> givesUp;
  CaDiCaL::Solver solver;
};

Clauses::Clauses(std::function<bool()> givesUp)
    : engine_(std::make_unique<Engine>(std::move(givesUp))) {
  engine_->addClause({literalOf(Gates::constant(true))});
}

Clauses::~Clauses() = default;

bool Clauses::build(Expr condition, size_t mostGates) {
  walk(
      condition, [&](Expr expr) { return gates() > mostGates || built_.contains(expr); },
      [&](Expr expr) {
        const size_t before = gates();
        if (before > mostGates) return;
        Word word = wordOf(expr);
        built_.emplace(expr, Built{std::move(word), gates() - before});
      });
  return gates() <= mostGates;
}

Clauses::Word Clauses::wordOf(Expr expr) {
  Word word;
  if (expr.op() == Op::Variable) {
    while (word.size() < expr.width()) word.push_back(gates_.input());
    return word;
  }
  const auto operand = [&](size_t index) -> const Word& {
    return index < expr.operands().size() ? built_.at(expr.operand(index)).word : word;
  };
  word = Circuits(gates_).apply(expr, operand(0), operand(1), operand(2));
  // An offset has 64 bits, of which few can be one.
  for (size_t bit = 0; bit < word.size(); ++bit)
    if ((expr.node().possibleOnes >> bit & 1) == 0) word[bit] = Gates::constant(false);
  return word;
}

size_t Clauses::gatesOf(Expr expr) const { return built_.at(expr).gates; }

int Clauses::literalOf(Gates::Bit bit) {
  return bit.isInverted() ? -variables_[bit.gate()] : variables_[bit.gate()];
}

void Clauses::addClausesFor(uint32_t root) {
  variables_.resize(gates());
  if (variables_[root] != 0) return;
  for (std::vector pending{root}; !pending.empty();) {
    const size_t before = pending.size();
    const uint32_t gate = pending.back();
    for (const Gates::Bit bit : {gates_[gate].condition, gates_[gate].then, gates_[gate].otherwise})
      if (variables_[bit.gate()] == 0) pending.push_back(bit.gate());
    if (pending.size() > before) continue;
    pending.pop_back();
    if (variables_[gate] == 0) define(gate);
  }
}

void Clauses::define(uint32_t gate) {
  const int output = variables_[gate] = ++lastVariable_;
  const Gates::Gate& inputs = gates_[gate];
  if (inputs.condition.isConstant()) return engine_->solver.reserve(output);
  const int condition = literalOf(inputs.condition);
  const int then = literalOf(inputs.then);
  const int otherwise = literalOf(inputs.otherwise);
  engine_->addClause({-condition, -then, output});
  if (inputs.otherwise.isConstant()) {
    engine_->addClause({condition, -output});
    return engine_->addClause({then, -output});
  }
  engine_->addClause({-condition, then, -output});
  engine_->addClause({condition, -otherwise, output});
  engine_->addClause({condition, otherwise, -output});
  if (then == -otherwise) return;
  // Where both arms agree, the output follows with no decision.
  engine_->addClause({-then, -otherwise, output});
  engine_->addClause({then, otherwise, -output});
}

std::optional<bool> Clauses::check(std::span<const Expr> conditions, int mostConflicts) {
  for (const Expr condition : conditions) addClausesFor(built_.at(condition).word[0].gate());
  for (const Expr condition : conditions)
    engine_->solver.assume(literalOf(built_.at(condition).word[0]));
  engine_->solver.limit("conflicts", mostConflicts);
  const int status = engine_->solver.solve();
  return status == 0 ? std::nullopt : std::optional(status == 10);
}

Bits Clauses::valueOf(Expr variable, Bits usual) {
  const auto found = built_.find(variable);
  for (unsigned bit = 0; found != built_.end() && bit < variable.width(); ++bit) {
    const int literal = literalOf(found->second.word[bit]);
    if (literal == 0) continue;
    usual &= ~(Bits{1} << bit);
    usual |= Bits{engine_->solver.val(literal) > 0} << bit;
  }
  return usual;
}

bool Clauses::isInCore(Expr condition) {
  return engine_->solver.failed(literalOf(built_.at(condition).word[0]));
}

} // namespace breakpath::solver

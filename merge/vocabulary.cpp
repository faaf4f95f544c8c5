#include "merge/vocabulary.h"

#include <fmt/core.h>

namespace breakpath::merge {

Expr Vocabulary::variableFor(const Atom& atom) {
  const auto [entry, isNew] = variables_.try_emplace(atom);
  if (isNew) {
    entry->second = terms_.variable(fmt::format("state#{}", atoms_.size()), atom.width);
    atoms_.emplace(entry->second, atom);
  }
  return entry->second;
}

const Atom* Vocabulary::atomOf(Expr variable) const {
  const auto found = atoms_.find(variable);
  return found == atoms_.end() ? nullptr : &found->second;
}

const std::vector<Expr>& Vocabulary::variablesIn(Expr formula) {
  const auto [entry, isNew] = variablesIn_.try_emplace(formula);
  std::vector<Expr>& variables = entry->second;
  if (isNew)
    terms_.substitute(formula,
                      [&](Expr variable) { return variables.push_back(variable), Expr(); });
  return variables;
}

Expr Vocabulary::valueIn(const interp::State& state, const Atom& atom) const {
  interp::Value value;
  if (atom.kind == Atom::Future) return {};
  if (atom.kind == Atom::Register)
    value = state.frames[atom.name.depth]->registers[atom.name.index];
  else if (state.memory.peek(terms_, atom.where, atom.width / 8, value) !=
           interp::Memory::Load::Done)
    return {};
  // A register's pointer stands for its offset, as its object is always pinned.
  if (value.indeterminate || (value.object && atom.kind == Atom::Memory)) return {};
  if (!value.expr) return terms_.constant(value.bits & solver::lowBits(atom.width), atom.width);
  return value.expr.width() == atom.width ? value.expr : Expr();
}

Expr Vocabulary::instanceFor(const interp::State& state, Expr formula) const {
  bool isComplete = true;
  const Expr instance = terms_.substitute(formula, [&](Expr variable) {
    const Atom* atom = atomOf(variable);
    if (!atom || atom->kind == Atom::Future) return Expr();
    const Expr value = valueIn(state, *atom);
    isComplete &= bool(value);
    return value;
  });
  return isComplete ? instance : Expr();
}

} // namespace breakpath::merge

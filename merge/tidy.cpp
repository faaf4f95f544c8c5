#include "merge/tidy.h"

#include "merge/intervals.h"

#include <algorithm>

namespace breakpath::merge {
namespace {

/// With more guards than this, a hash of the values that they speak of is the cheaper test.
constexpr size_t manyGuards = 48;
constexpr size_t mostGuards = 512;
constexpr size_t mostPinnedRanges = 4096;

void removeDuplicates(std::vector<Guard>& guards) {
  std::ranges::sort(guards, {}, [](const Guard& guard) {
    return std::tuple(guard.formula.id(), guard.check, guard.core.size());
  });
  // A guard that is never void comes first, and stands for those that may become so.
  const auto rest = std::ranges::unique(guards, [](const Guard& kept, const Guard& next) {
    return kept.formula == next.formula && kept.futures == next.futures &&
           (!kept.check || kept.check == next.check);
  });
  guards.erase(rest.begin(), rest.end());
}

} // namespace

bool Tidier::tidy(Summary& summary, const interp::State& state) {
  foldIntoIntervals(summary, state, vocabulary_);
  do {
    fillInPins(summary, state);
    std::erase_if(summary.guards, [&](Guard& guard) { return isNeedless(guard); });
    removeDuplicates(summary.guards);
  } while (summary.guards.size() > manyGuards && pinCommonestConstant(summary, state));
  return summary.guards.size() <= mostGuards &&
         summary.pins.memory.ranges().size() <= mostPinnedRanges;
}

void Tidier::fillInPins(Summary& summary, const interp::State& state) {
  const auto pinnedValue = [&](Expr variable) {
    const Atom* atom = vocabulary_.atomOf(variable);
    return atom && summary.pins.covers(*atom) ? vocabulary_.valueIn(state, *atom) : Expr();
  };
  for (Guard& guard : summary.guards) {
    const auto& variables = vocabulary_.variablesIn(guard.formula);
    for (const Expr variable : variables) {
      // The offset of a pointer means something only together with its object.
      const Atom* atom = vocabulary_.atomOf(variable);
      if (atom && atom->kind == Atom::Register &&
          state.frames[atom->name.depth]->registers[atom->name.index].object)
        summary.pins.pin(*atom);
    }
    if (std::ranges::any_of(variables, [&](Expr variable) { return bool(pinnedValue(variable)); }))
      guard.formula = vocabulary_.terms().substitute(guard.formula, pinnedValue);
  }
}

bool Tidier::pinCommonestConstant(Summary& summary, const interp::State& state) {
  std::map<Atom, size_t> uses;
  for (const Guard& guard : summary.guards)
    for (const Expr variable : vocabulary_.variablesIn(guard.formula))
      if (const Atom* atom = vocabulary_.atomOf(variable)) ++uses[*atom];
  std::erase_if(uses, [&](const auto& entry) {
    const Expr value = vocabulary_.valueIn(state, entry.first);
    return !value || !value.isConstant();
  });
  if (uses.empty()) return false;
  summary.pins.pin(
      std::ranges::max_element(uses, {}, [](const auto& entry) { return entry.second; })->first);
  return true;
}

bool Tidier::isNeedless(Guard& guard) {
  if (guard.formula.isTrue() || (guard.check && found_.contains(*guard.check))) return true;
  // Its premises may be all that it needs. That shows once they speak of memory, not of the
  // register that held the decision. A formula over one path's input is too expensive to ask about
  // while a core says that it probably needs more.
  const auto isReady = [&](Expr variable) {
    const Atom* atom = vocabulary_.atomOf(variable);
    return atom ? atom->kind != Atom::Register : guard.core.empty();
  };
  if (!guard.wasWeakened || !std::ranges::all_of(vocabulary_.variablesIn(guard.formula), isReady))
    return false;
  guard.wasWeakened = false;
  const auto [valid, isNew] = isValid_.try_emplace(guard.formula);
  if (isNew) {
    const Expr fails = vocabulary_.terms().unary(solver::Op::Not, guard.formula);
    valid->second =
        std::holds_alternative<solver::Unsat>(solver_.check({}, fails, {}, effortOfMerging));
  }
  return valid->second;
}

} // namespace breakpath::merge

#include "interp/semantics/context/witness.h"

#include <algorithm>

namespace breakpath::interp {
namespace {

constexpr uint32_t effortOfWish = 1000;

/// A finding stands without these wishes, so a solver that gives up on one leaves the run complete.
class Wishes {
public:
  explicit Wishes(ExecutionContext& path) : path_(path) {}

  bool grant(Term wish) {
    State& state = path_.state;
    if (wish.isFalse()) return false;
    if (path_.evaluate(wish)) return path_.narrow(wish, state.model), true;
    if (questionsLeft_ == 0) return false;
    --questionsLeft_;
    solver::Answer answer =
        path_.solver().check(state.condition, wish.expr(), state.model, effortOfWish);
    if (std::holds_alternative<solver::Unknown>(answer)) questionsLeft_ = 0;
    auto* sat = std::get_if<solver::Sat>(&answer);
    if (sat) path_.narrow(wish, std::move(sat->model));
    return sat != nullptr;
  }

  /// Gallops up from `least`, then takes up to `refinements` steps down by halves.
  void minimize(Term term, uint64_t least, uint64_t first, unsigned refinements) {
    for (uint64_t bound = first; !grant(term <= std::min<Bits>(bound, path_.evaluate(term)));) {
      least = bound + 1;
      bound = bound >> 58 ? ~uint64_t{0} : bound * 16 + 15;
    }
    for (; refinements > 0 && least < path_.evaluate(term); --refinements) {
      const uint64_t middle = least + (static_cast<uint64_t>(path_.evaluate(term)) - least) / 2;
      if (!grant(term <= middle)) least = middle + 1;
    }
  }

private:
  ExecutionContext& path_;
  unsigned questionsLeft_ = 40;
};

Term isPrintable(Term byte) { return (byte >= ' ' && byte <= '~') || byte == '\n'; }

/// Most bytes are free, and evaluation finds those with no solver.
void tryPrintableBytes(ExecutionContext& path, std::span<const Expr> bytes) {
  constexpr size_t mostEvaluations = 2'000'000;
  const std::vector<Expr> conditions = path.state.condition.conditions();
  const auto tryAll = [&](std::span<const Expr> group, char character) {
    solver::Model model = path.state.model;
    for (const Expr byte : group)
      if (!path.evaluate(isPrintable(path.term(byte)))) model.set(byte.variable(), character);
    const auto holds = [&](Expr each) { return path.evaluate(each, model) != 0; };
    if (!std::ranges::all_of(conditions, holds)) return false;
    path.state.model = std::move(model);
    return true;
  };
  if (tryAll(bytes, 'a') || bytes.size() * conditions.size() > mostEvaluations) return;
  for (size_t i = 0; i < bytes.size(); ++i)
    if (!tryAll(bytes.subspan(i, 1), 'a')) tryAll(bytes.subspan(i, 1), '\n');
}

void makePrintable(ExecutionContext& path, Wishes& wishes, const SymbolicString& string) {
  constexpr size_t mostSingleWishes = 4;
  const auto bytes = string.bytes.first(path.evaluate(path.term(string.length)));
  tryPrintableBytes(path, bytes);
  Term all = path.boolean(true);
  std::vector<Term> unmet;
  for (const Expr byte : bytes) {
    const Term printable = isPrintable(path.term(byte));
    all = all && printable;
    if (!path.evaluate(printable)) unmet.push_back(printable);
  }
  if (unmet.empty() || wishes.grant(all) || unmet.size() > mostSingleWishes) return;
  for (const Expr byte : bytes)
    if (const Term printable = isPrintable(path.term(byte)); path.evaluate(printable))
      wishes.grant(printable);
  for (const Term printable : unmet) wishes.grant(printable);
}

} // namespace

void chooseWitness(ExecutionContext& path, const std::optional<Term>& distance) {
  if (path.followsInput()) return;
  Wishes wishes(path);
  if (distance && !distance->constant()) wishes.minimize(*distance, 0, 0, 12);
  for (const Expr preference : *path.state.input.preferences) wishes.grant(path.term(preference));
  std::vector<const SymbolicString*> strings{&path.inputs().standardInput()};
  uint32_t connections = 0;
  for (const SymbolicString& source : path.inputs().sources())
    if (source.option.channel != debugger::Channel::Connection ||
        connections++ < path.state.input.connections)
      strings.push_back(&source);
  for (const SymbolicString* string : strings) {
    const Term length = path.term(string->length);
    if (length.constant()) continue;
    wishes.minimize(length, length.least(), length.least() + 3, 6);
    wishes.grant(length == length.like(path.evaluate(length)));
  }
  for (const SymbolicString* string : strings) makePrintable(path, wishes, *string);
}

} // namespace breakpath::interp

#include "merge/recurrence.h"

#include "interp/semantics/memory/digest.h"

#include <algorithm>

namespace breakpath::merge {
namespace {

constexpr uint64_t mostBytes = 256 << 10;
/// A cycle is looked for among this many turns of a path.
constexpr uint32_t mostTurns = 512;
/// A loop that has shown no cycle after this many looks is left alone.
constexpr uint64_t mostLooks = 4096;

} // namespace

std::optional<interp::Hash> Recurrences::hashUpToRenaming(interp::ExecutionContext& path) {
  const interp::Inputs& inputs = path.inputs();
  std::unordered_map<Expr, Expr> names;
  const auto rename = [&](Expr expr) {
    return vocabulary_.terms().substitute(expr, [&](Expr variable) {
      if (!inputs.isResult(variable)) return Expr();
      const Atom name{Atom::Future, names.size(), {}, variable.width()};
      return names.try_emplace(variable, vocabulary_.variableFor(name)).first->second;
    });
  };
  interp::Digest digest(path.state, rename);
  if (!digest.addEverything(path, mostBytes)) return std::nullopt;

  // A condition that ties only results which nothing holds any more says nothing of the state.
  const auto matters = [&](Expr variable) {
    return !inputs.isResult(variable) || names.contains(variable);
  };
  std::vector<Expr> left = path.state.condition.conditions();
  std::set<uint32_t> conditions;
  const auto take = [&](Expr condition) {
    if (std::ranges::none_of(vocabulary_.variablesIn(condition), matters)) return false;
    conditions.insert(rename(condition).id());
    return true;
  };
  while (std::erase_if(left, take) > 0) continue;
  for (const uint32_t condition : conditions) digest.add(condition);
  return digest.finish();
}

bool Recurrences::hasOccurred(interp::ExecutionContext& path, std::shared_ptr<const Turns>& turns) {
  Loop& loop = loops_[&path.frame().node()];
  if (!loop.isCyclic && ++loop.looks > mostLooks) return false;
  const std::optional<interp::Hash> state = hashUpToRenaming(path);
  if (!state) return false;
  for (const Turns* turn = turns.get(); turn && !loop.isCyclic; turn = turn->earlier.get())
    loop.isCyclic = turn->state == *state;
  const bool isNew = loop.seen.insert(*state).second;
  if (loop.isCyclic) return !isNew;
  if (turns && turns->count >= mostTurns) turns.reset();
  turns = std::make_shared<Turns>(Turns{*state, turns, turns ? turns->count + 1 : 1});
  return false;
}

} // namespace breakpath::merge

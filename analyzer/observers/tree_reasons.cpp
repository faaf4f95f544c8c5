#include "analyzer/observers/tree_reasons.h"

#include "solver/print/c_syntax.h"
#include "suite/execution_tree.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using Reason = suite::Tree::Reason;

/// In conditions of paths that are gone through, which bounds the time that refutations take.
constexpr size_t mostWork = 1 << 21;
constexpr size_t mostConflicts = 8;
constexpr size_t roomOfCondition = 100;

void add(std::string& because, Reason reason, std::string_view text = {}) {
  because += fmt::format("{}{}{}", because.empty() ? "" : "\n", static_cast<char>(reason), text);
}

} // namespace

TreeReasons::Node TreeReasons::addSide(Node fork, bool answer, uint32_t condition) {
  sides_.push_back({fork, condition, answer});
  return sides_.size() - 1;
}

void TreeReasons::addFork(Node fork, const merge::Trail& trail) {
  if (!trail.junction) return;
  forks_.resize(trail.fork + 1);
  forks_.back() = fork;
}

std::string TreeReasons::ofRefutation(Node node, const interp::State& state) {
  std::vector<solver::Expr> core(environment_.refutingCore.begin(),
                                 environment_.refutingCore.end());
  if (core.size() > mostConflicts || work_ > mostWork) return "";
  work_ += 32 + state.condition.size();
  std::string because;
  if (core.empty()) add(because, Reason::OtherCondition);
  const std::vector<solver::Expr> conditions = state.condition.conditions();
  for (size_t up = 1; node != 0 && !core.empty(); node = sides_[node].fork, ++up)
    if (const uint32_t index = sides_[node].condition;
        index < conditions.size() && std::erase(core, conditions[index]) > 0)
      add(because, Reason::EarlierFork, std::to_string(up));
  const solver::Namer namer = [&](solver::Expr variable) {
    return solver::VariableName{environment_.terms.nameOf(variable.variable())};
  };
  for (const solver::Expr condition : conditions)
    if (std::erase(core, condition) > 0)
      add(because, Reason::OtherCondition,
          printAsC(condition, solver::Reading::Unsigned, namer, roomOfCondition).text);
  return because;
}

std::string TreeReasons::ofMerge(Node node, const merge::Explanation& explanation,
                                 const std::string& question) const {
  std::string because;
  if (!explanation.fork) return add(because, Reason::Recurrence), because;
  size_t up = 0;
  std::string down;
  for (Node other = forks_.at(*explanation.fork); other != node;)
    if (node > other) {
      node = sides_[node].fork;
      ++up;
    } else {
      down += sides_[other].answer ? 't' : 'f';
      other = sides_[other].fork;
    }
  std::ranges::reverse(down);
  add(because, Reason::MergedWith, std::to_string(up) + down);
  const std::string subject =
      question.starts_with('`') ? '(' + question.substr(1, question.size() - 2) + ')' : "condition";
  for (const std::string& guard : explanation.guards) {
    std::string text;
    for (size_t i = 0; i < guard.size(); ++i)
      // It may also be a character in quotes.
      if (guard[i] == merge::Explanation::subject && guard[i + 1] != '\'')
        text += subject;
      else
        text += guard[i];
    add(because, Reason::Guard, text);
  }
  for (const std::string& pin : explanation.pins) add(because, Reason::Pinned, pin);
  return because;
}

} // namespace breakpath::analyzer

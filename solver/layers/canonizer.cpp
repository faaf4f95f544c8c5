#include "solver/layers/canonizer.h"

#include "solver/stores/record.h"
#include "solver/terms/semantics.h"

#include <algorithm>

namespace breakpath::solver {

std::vector<Expr> variablesOfWord(Expr word) {
  if (word.op() == Op::Variable) return {word};
  std::vector<Expr> variables = variablesOfWord(word.operand(1));
  for (const Expr variable : variablesOfWord(word.operand(0))) variables.push_back(variable);
  return variables;
}

CanonicalForm Canonizer::canonize(std::span<const Expr> conditions) {
  tape_.record(conditions);
  findWords(conditions);
  CanonicalForm form{.conditions = {conditions.begin(), conditions.end()}, .nodes = tape_.size()};
  if (renames_) {
    // Each round tells variables apart by neighbours that are one condition further away.
    constexpr int rounds = 3;
    hashShapes();
    for (int round = 0; round < rounds; ++round) {
      hashRoles(conditions);
      hashShapes();
    }
    std::ranges::sort(form.conditions, {}, [&](Expr condition) {
      return std::pair(facts_[tape_.positionOf(condition)].shape, tape_.positionOf(condition));
    });
  }
  form.text = renames_ ? "renamed" : "named";
  written_ = 0;
  appendNumber(form.text, conditions.size());
  for (const Expr condition : form.conditions) write(tape_.positionOf(condition), form);
  return form;
}

void Canonizer::findWords(std::span<const Expr> conditions) {
  facts_.assign(tape_.size(), {});
  for (const Expr condition : conditions) ++facts_[tape_.positionOf(condition)].uses;
  for (size_t position = 0; position < tape_.size(); ++position)
    for (const uint32_t operand : tape_[position].inputs()) ++facts_[operand].uses;
  const auto isPrivate = [&](uint32_t part) {
    return facts_[part].isWord && facts_[part].uses == 1;
  };
  for (size_t position = 0; position < tape_.size(); ++position) {
    const Tape::Step& step = tape_[position];
    facts_[position].isWord =
        step.expr.op() == Op::Variable ||
        (renames_ && step.expr.op() == Op::Concat && std::ranges::all_of(step.inputs(), isPrivate));
  }
}

void Canonizer::hashShapes() {
  for (uint32_t position = 0; position < tape_.size(); ++position) {
    const Expr expr = tape_[position].expr;
    Facts& facts = facts_[position];
    if (facts.isWord) {
      facts.shape = mixHash(mixHash(facts.shape, expr.width()), facts.role);
      continue;
    }
    facts.shape =
        mixHash(0, static_cast<unsigned>(expr.op()) << 16 | expr.width() << 8 | expr.lowBit());
    if (expr.isConstant()) facts.shape = mixBits(facts.shape, expr.value());
    const std::array<uint32_t, 3> operands = orderedOperands(position);
    for (size_t i = 0; i < expr.operands().size(); ++i)
      facts.shape = mixHash(facts.shape, facts_[operands[i]].shape);
  }
}

void Canonizer::hashRoles(std::span<const Expr> conditions) {
  for (Facts& facts : facts_) facts.role = 0;
  for (const Expr condition : conditions) facts_[tape_.positionOf(condition)].role = 1;
  for (size_t position = tape_.size(); position-- > 0;) {
    const Tape::Step& step = tape_[position];
    const uint64_t place = mixHash(facts_[position].role, facts_[position].shape);
    for (size_t i = 0; i < step.inputs().size(); ++i)
      facts_[step.operands[i]].role += mixHash(place, isCommutative(step.expr.op()) ? 0 : i);
  }
}

std::array<uint32_t, 3> Canonizer::orderedOperands(uint32_t position) const {
  std::array<uint32_t, 3> operands = tape_[position].operands;
  // Of two that look alike, one that is in the text already goes first.
  const auto rank = [&](uint32_t at) { return std::pair(facts_[at].shape, facts_[at].number - 1); };
  if (renames_ && isCommutative(tape_[position].expr.op()) && rank(operands[1]) < rank(operands[0]))
    std::swap(operands[0], operands[1]);
  return operands;
}

void Canonizer::write(uint32_t root, CanonicalForm& form) {
  if (facts_[root].number == 0) pending_.push_back(root);
  while (!pending_.empty()) {
    const uint32_t position = pending_.back();
    const std::array<uint32_t, 3> operands = orderedOperands(position);
    const std::span needed(operands.data(),
                           facts_[position].isWord ? 0 : tape_[position].inputs().size());
    const auto missing =
        std::ranges::find_if(needed, [&](uint32_t at) { return facts_[at].number == 0; });
    if (missing != needed.end()) {
      pending_.push_back(*missing);
      continue;
    }
    pending_.pop_back();
    writeNode(position, form);
  }
  constexpr unsigned assertion = 127;
  appendNumber(form.text, assertion);
  appendNumber(form.text, facts_[root].number);
}

void Canonizer::writeNode(uint32_t position, CanonicalForm& form) {
  const Expr expr = tape_[position].expr;
  const bool isWord = facts_[position].isWord;
  appendNumber(form.text, static_cast<unsigned>(isWord ? Op::Variable : expr.op()));
  appendNumber(form.text, expr.width());
  facts_[position].number = ++written_;
  if (isWord) {
    form.words.push_back(expr);
    if (renames_) return;
    appendNumber(form.text, context_.nameOf(expr.variable()).size());
    form.text += context_.nameOf(expr.variable());
    return;
  }
  if (expr.isConstant()) appendNumber(form.text, expr.value());
  if (expr.op() == Op::Extract || expr.op() == Op::Call) appendNumber(form.text, expr.lowBit());
  const std::array<uint32_t, 3> operands = orderedOperands(position);
  for (size_t i = 0; i < expr.operands().size(); ++i)
    appendNumber(form.text, facts_[operands[i]].number);
}

} // namespace breakpath::solver

#include "solver/model.h"

#include "solver/terms/semantics.h"

namespace breakpath::solver {

void Model::set(VariableId variable, Bits value) {
  if ((*this)[variable] == value) return;
  if (!values_)
    values_ = std::make_shared<std::vector<Bits>>();
  else if (values_.use_count() > 1)
    values_ = std::make_shared<std::vector<Bits>>(*values_);
  if (variable >= values_->size()) values_->resize(size_t{variable} + 1);
  (*values_)[variable] = value;
}

Bits Evaluator::operator()(Expr expr, const Model& model) {
  if (expr.isConstant()) return expr.value();
  if (!model.isSameAs(model_)) {
    model_ = model;
    ++epoch_;
  }
  // Operands are older than their users, so this makes room for them too.
  if (expr.id() >= epochs_.size()) {
    epochs_.resize(size_t{expr.id()} + expr.id() / 2 + 64);
    values_.resize(epochs_.size());
  }
  if (!isKnown(expr)) pending_.push_back(expr);
  while (!pending_.empty()) {
    if (const Expr needed = step(pending_.back()))
      pending_.push_back(needed);
    else
      pending_.pop_back();
  }
  return values_[expr.id()];
}

Expr Evaluator::step(Expr expr) {
  std::array<Bits, 3> operands{};
  for (size_t i = 0; i < expr.operands().size(); ++i) {
    const bool isArmNotTaken = expr.op() == Op::IfThenElse && i == (operands[0] != 0 ? 2 : 1);
    if (isArmNotTaken) continue;
    const Expr operand = expr.operand(i);
    if (operand.isConstant())
      operands[i] = operand.value();
    else if (operand.op() == Op::Variable)
      operands[i] = model_[operand.variable()] & lowBits(operand.width());
    else if (isKnown(operand))
      operands[i] = values_[operand.id()];
    else
      return operand;
  }
  values_[expr.id()] = expr.op() == Op::Variable ? model_[expr.variable()] & lowBits(expr.width())
                                                 : applyNode(expr, operands);
  epochs_[expr.id()] = epoch_;
  return {};
}

} // namespace breakpath::solver

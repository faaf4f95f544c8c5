// Comparisons, the expressions that choose what to evaluate, and the order of operands.
#include "frontend/lowering/function.h"

#include <clang/Basic/Builtins.h>

namespace breakpath::frontend {

using namespace clang;

namespace {

/// Without what cannot change whether it is zero: widening, and hints of what is likely.
const Expr* withoutHints(const ASTContext& context, const Expr* expression) {
  expression = expression->IgnoreParens();
  if (const auto* called = dyn_cast<CallExpr>(expression);
      called && called->getBuiltinCallee() == Builtin::BI__builtin_expect &&
      !called->getArg(1)->HasSideEffects(context))
    return withoutHints(context, called->getArg(0));
  const auto* cast = dyn_cast<CastExpr>(expression);
  if (!cast) return expression;
  const Expr* operand = cast->getSubExpr();
  const bool keepsTruth =
      cast->getCastKind() == CK_IntegralToBoolean ||
      (cast->getCastKind() == CK_NoOp && operand->isPRValue()) ||
      (cast->getCastKind() == CK_IntegralCast &&
       context.getIntWidth(cast->getType()) >= context.getIntWidth(operand->getType()));
  return keepsTruth ? withoutHints(context, operand) : expression;
}

const Expr* negatedBy(const Expr* expression) {
  const auto* negation = dyn_cast<UnaryOperator>(expression);
  return negation && negation->getOpcode() == UO_LNot ? negation->getSubExpr() : nullptr;
}

bool commutes(const BinaryOperator* expression) {
  return expression->isComparisonOp() || expression->isBitwiseOp() ||
         expression->getOpcode() == BO_Add || expression->getOpcode() == BO_Mul;
}

/// Read as it is, or with another signedness.
bool isPlainVariable(const ASTContext& context, const Expr* expression) {
  const auto* reference = dyn_cast<DeclRefExpr>(expression->IgnoreParenNoopCasts(context));
  return reference && isa<VarDecl>(reference->getDecl());
}

} // namespace

/// GCC makes `a + (b, c)` into `(b, a + c)`.
const Expr* FunctionLowering::afterCommas(const Expr* operand) {
  const auto* comma = dyn_cast<BinaryOperator>(operand->IgnoreParens());
  if (!unit_.profile().reordersOperands || !comma || !comma->isCommaOp()) return operand;
  discard(comma->getLHS());
  return afterCommas(comma->getRHS());
}

FunctionLowering::Order FunctionLowering::orderOf(const BinaryOperator* expression) {
  const Expr* left = afterCommas(expression->getLHS());
  if (expression->isCommaOp()) return {left, expression->getRHS(), false};
  const Expr* right = afterCommas(expression->getRHS());
  // GCC makes `variable + f()` into `f() + variable`, and `-a + b` into `b - a`.
  const auto* negation = dyn_cast<UnaryOperator>(left->IgnoreParens());
  const bool subtracts =
      negation && negation->getOpcode() == UO_Minus && expression->getOpcode() == BO_Add;
  const bool swaps = unit_.profile().reordersOperands &&
                     (subtracts || (commutes(expression) && isPlainVariable(context_, left))) &&
                     right->HasSideEffects(context_);
  return swaps ? Order{right, left, true} : Order{left, right, false};
}

std::pair<Register, Register> FunctionLowering::operands(const BinaryOperator* expression) {
  const Order order = orderOf(expression);
  const Register first = value(order.first);
  const Register second = value(order.second);
  return order.isSwapped ? std::pair(second, first) : std::pair(first, second);
}

std::optional<bool> FunctionLowering::knownTruth(const Expr* expression) const {
  const std::optional<APValue> number = folded(expression);
  if (!number) return std::nullopt;
  return number->isInt() ? !number->getInt().isZero() : !number->getFloat().isZero();
}

Register FunctionLowering::truth(const Expr* expression, bool negated) {
  expression = withoutHints(context_, expression);
  const auto here = at(expression);
  if (const std::optional<bool> known = knownTruth(expression))
    return builder_.constant(conditionType, *known != negated ? 1 : 0);
  if (const Expr* operand = negatedBy(expression)) return truth(operand, !negated);
  if (const auto* compared = dyn_cast<BinaryOperator>(expression);
      compared && compared->isComparisonOp() && !negated &&
      !types_.isAggregate(compared->getLHS()->getType()) &&
      !types_.isAggregate(compared->getRHS()->getType()))
    return comparison(compared);

  if (expression->getType()->isMemberPointerType()) return isMemberPointerSet(expression, negated);
  const Register tested = value(expression);
  if (types_.isAggregate(expression->getType()))
    return builder_.native("a test of " + types_.name(expression->getType()), {tested},
                           conditionType);
  return operate(negated ? Op::Equal : Op::NotEqual, tested,
                 builder_.constant(builder_.typeOf(tested), 0));
}

Register FunctionLowering::comparison(const BinaryOperator* expression) {
  auto [left, right] = operands(expression);
  left = wrapLikeGcc(left, expression->getLHS(), expression->getRHS());
  right = wrapLikeGcc(right, expression->getLHS(), expression->getRHS());
  right = builder_.convert(right, builder_.typeOf(left));
  switch (expression->getOpcode()) {
  case BO_EQ: return operate(Op::Equal, left, right);
  case BO_NE: return operate(Op::NotEqual, left, right);
  case BO_LT: return operate(Op::Less, left, right);
  case BO_LE: return operate(Op::LessEqual, left, right);
  case BO_GT: return operate(Op::Less, right, left);
  default: return operate(Op::LessEqual, right, left);
  }
}

void FunctionLowering::branchOn(const Expr* expression, Label ifTrue, Label ifFalse) {
  expression = withoutHints(context_, expression);
  const auto here = at(expression);
  if (const std::optional<bool> known = knownTruth(expression))
    return builder_.jump(*known ? ifTrue : ifFalse);
  if (const Expr* operand = negatedBy(expression)) return branchOn(operand, ifFalse, ifTrue);

  const auto* pair = dyn_cast<BinaryOperator>(expression);
  if (pair && pair->isCommaOp()) {
    discard(pair->getLHS());
  } else if (pair && pair->isLogicalOp()) {
    const Label second = builder_.newLabel();
    if (pair->getOpcode() == BO_LAnd)
      branchOn(pair->getLHS(), second, ifFalse);
    else
      branchOn(pair->getLHS(), ifTrue, second);
    builder_.bind(second);
  } else {
    return builder_.branch(truth(expression), ifTrue, ifFalse);
  }
  branchOn(pair->getRHS(), ifTrue, ifFalse);
}

Register FunctionLowering::logical(const BinaryOperator* expression, Use use) {
  const ir::Type type = types_.scalar(expression->getType());
  if (type.kind == ir::Type::Void) return native(expression);
  const bool isAnd = expression->getOpcode() == BO_LAnd;
  const Label second = builder_.newLabel();
  const Label done = builder_.newLabel();
  const Label decided = use == Use::Value ? builder_.newLabel() : done;
  branchOn(expression->getLHS(), isAnd ? second : decided, isAnd ? decided : second);
  builder_.bind(second);
  Register result = none;
  if (use == Use::Value) {
    result = builder_.newRegister(type);
    builder_.copy(result, builder_.convert(truth(expression->getRHS()), type));
    builder_.jump(done);
    builder_.bind(decided);
    builder_.copy(result, builder_.constant(type, isAnd ? 0 : 1));
  } else {
    discard(expression->getRHS());
  }
  builder_.bind(done);
  return result;
}

Register FunctionLowering::conditional(const AbstractConditionalOperator* expression, Use use) {
  if (expression->getCond()->getType()->isVectorType()) return native(expression);
  if (const auto* shared = dyn_cast<BinaryConditionalOperator>(expression)) {
    const Register common = builder_.hide(value(shared->getCommon()));
    sharedValues_[shared->getOpaqueValue()] = common;
  }
  const bool yields = use == Use::Value && !expression->getType()->isVoidType();
  const auto arm = [&](const Expr* chosen) -> Register {
    if (yields) return value(chosen);
    discard(chosen);
    return none;
  };
  if (const std::optional<bool> known = knownTruth(expression->getCond()))
    return arm(*known ? expression->getTrueExpr() : expression->getFalseExpr());

  const Register result =
      yields ? builder_.newRegister(types_.inRegister(expression->getType())) : none;
  branchToArms(expression, [&](const Expr* chosen) {
    const Register yielded = arm(chosen);
    if (yields) builder_.copy(result, builder_.convert(yielded, builder_.typeOf(result)));
  });
  return result;
}

void FunctionLowering::branchToArms(const AbstractConditionalOperator* expression,
                                    llvm::function_ref<void(const Expr*)> arm) {
  const Label first = builder_.newLabel();
  const Label second = builder_.newLabel();
  const Label done = builder_.newLabel();
  branchOn(expression->getCond(), first, second);
  builder_.bind(first);
  arm(expression->getTrueExpr());
  builder_.jump(done);
  builder_.bind(second);
  arm(expression->getFalseExpr());
  builder_.bind(done);
}

} // namespace breakpath::frontend

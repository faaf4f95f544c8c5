// Expressions that compute a value.
#include "frontend/lowering/function.h"
#include "frontend/lowering/gcc_folding.h"

#include <llvm/Support/SaveAndRestore.h>

namespace breakpath::frontend {

using namespace clang;

namespace {

Op opFor(BinaryOperatorKind kind) {
  switch (kind) {
  case BO_Add: return Op::Add;
  case BO_Sub: return Op::Subtract;
  case BO_Mul: return Op::Multiply;
  case BO_Div: return Op::Divide;
  case BO_Rem: return Op::Remainder;
  case BO_And: return Op::And;
  case BO_Or: return Op::Or;
  case BO_Xor: return Op::Xor;
  case BO_Shl: return Op::ShiftLeft;
  default: return Op::ShiftRight;
  }
}

/// Names what a Native node stands for, in the user's terms.
std::string describe(const Types& types, const Expr* expression) {
  if (const auto* called = dyn_cast<CallExpr>(expression); called && called->getDirectCallee())
    return called->getDirectCallee()->getNameAsString();
  if (const auto* atomic = dyn_cast<AtomicExpr>(expression)) return atomic->getOpAsString().str();
  if (isa<SourceLocExpr>(expression)) return "std::source_location";
  QualType type = expression->getType();
  for (const Stmt* child : expression->children()) {
    const auto* operand = dyn_cast_or_null<Expr>(child);
    if (operand && !types.isAggregate(type)) type = operand->getType();
  }
  if (types.isAggregate(type)) return "arithmetic on " + types.name(type.getUnqualifiedType());
  return expression->getStmtClassName();
}

/// Whether its value can depend on where a default argument or initializer is used.
bool asksForLocation(const Stmt* code) {
  return code && (isa<SourceLocExpr, CXXDefaultArgExpr, CXXDefaultInitExpr>(code) ||
                  llvm::any_of(code->children(), asksForLocation));
}

} // namespace

Register FunctionLowering::value(const Expr* expression) {
  expression = expression->IgnoreParens();
  const auto here = at(expression);
  if (const std::optional<APValue> number = folded(expression))
    return constant(*number, types_.scalar(expression->getType()));
  return evaluate(expression, Use::Value);
}

/// An integer expression, converted to the integer `type`.
Register FunctionLowering::valueAs(const Expr* expression, ir::Type type) {
  const auto here = at(expression);
  if (const std::optional<APValue> number = folded(expression)) return constant(*number, type);
  const Register result = value(expression);
  if (!types_.isAggregate(expression->getType())) return builder_.convert(result, type);
  return builder_.native("arithmetic on " + types_.name(expression->getType()), {result}, type);
}

/// What is added to a pointer.
Register FunctionLowering::offset(const Expr* expression) {
  return valueAs(expression,
                 types_.scalar(expression->getType()) == sizeType ? sizeType : offsetType);
}

void FunctionLowering::discard(const Expr* expression) {
  expression = expression->IgnoreParens();
  if (isa<DeclRefExpr>(expression) || folded(expression)) return;
  const auto here = at(expression);
  const auto* cast = dyn_cast<CastExpr>(expression);
  const auto* single = dyn_cast<UnaryOperator>(expression);
  const auto* pair = dyn_cast<BinaryOperator>(expression);

  if (cast && !isa<CXXDynamicCastExpr>(cast) && !cast->getType()->isVariablyModifiedType() &&
      !cast->getSubExpr()->getType().isVolatileQualified()) {
    discard(cast->getSubExpr());
  } else if (expression->isGLValue()) {
    object(expression);
  } else if (single && !single->isIncrementDecrementOp()) {
    discard(single->getSubExpr());
  } else if (pair && !pair->isAssignmentOp() && !pair->isLogicalOp()) {
    const Order order = orderOf(pair);
    discard(order.first);
    discard(order.second);
  } else {
    evaluate(expression, Use::Discarded);
  }
}

Register FunctionLowering::evaluate(const Expr* expression, Use use) {
  if (unit_.isCpp())
    if (const std::optional<Register> result = cppValue(expression, use)) return *result;
  return evaluateAsInC(expression, use);
}

Register FunctionLowering::evaluateAsInC(const Expr* expression, Use use) {
  if (const auto* cast = dyn_cast<CastExpr>(expression)) return conversion(cast);
  switch (expression->getStmtClass()) {
  case Stmt::UnaryOperatorClass: {
    const auto* operation = cast<UnaryOperator>(expression);
    return operation->isIncrementDecrementOp() ? increment(operation, use) : unary(operation);
  }
  case Stmt::BinaryOperatorClass: {
    const auto* operation = cast<BinaryOperator>(expression);
    if (operation->isAssignmentOp()) return assignment(operation, use);
    return operation->isLogicalOp() ? logical(operation, use) : binary(operation);
  }
  case Stmt::CompoundAssignOperatorClass:
    return compoundAssignment(cast<CompoundAssignOperator>(expression), use);
  case Stmt::ConditionalOperatorClass:
  case Stmt::BinaryConditionalOperatorClass:
    return conditional(cast<AbstractConditionalOperator>(expression), use);
  case Stmt::CallExprClass: return call(cast<CallExpr>(expression), {.use = use});
  case Stmt::StmtExprClass: return statementExpression(cast<StmtExpr>(expression), use);
  case Stmt::VAArgExprClass: return nextArgument(cast<VAArgExpr>(expression));
  case Stmt::AtomicExprClass: return atomic(cast<AtomicExpr>(expression));
  case Stmt::OffsetOfExprClass: return offsetOf(cast<OffsetOfExpr>(expression));
  case Stmt::UnaryExprOrTypeTraitExprClass:
    return sizeOfExpression(cast<UnaryExprOrTypeTraitExpr>(expression));
  case Stmt::ConstantExprClass: return value(cast<ConstantExpr>(expression)->getSubExpr());
  case Stmt::ExprWithCleanupsClass: return evaluate(cast<FullExpr>(expression)->getSubExpr(), use);
  case Stmt::SourceLocExprClass: return sourceLocation(cast<SourceLocExpr>(expression));
  case Stmt::CXXNullPtrLiteralExprClass: return builder_.null();
  case Stmt::OpaqueValueExprClass: {
    const auto shared = sharedValues_.find(cast<OpaqueValueExpr>(expression));
    return shared == sharedValues_.end() ? native(expression) : shared->second;
  }
  case Stmt::AddrLabelExprClass:
    findAddressedLabels(expression);
    return builder_.addressOf(labelOf(cast<AddrLabelExpr>(expression)->getLabel()));
  case Stmt::MemberExprClass:
  case Stmt::ArraySubscriptExprClass:
  case Stmt::CompoundLiteralExprClass:
  case Stmt::StringLiteralClass: return load(object(expression));
  default: return expression->isGLValue() ? load(object(expression)) : native(expression);
  }
}

std::optional<APValue> FunctionLowering::folded(const Expr* expression) const {
  const ir::Type::Kind kind = types_.scalar(expression->getType()).kind;
  if (!expression->isPRValue() || (kind != ir::Type::Integer && kind != ir::Type::Float))
    return std::nullopt;
  // Clang would evaluate it as if the default were used where it is written.
  if (defaultUse_ && asksForLocation(expression)) return std::nullopt;
  // As in a constant context, `__builtin_constant_p` says no when in doubt; so it does at -O0.
  Expr::EvalResult result;
  if (!expression->EvaluateAsRValue(result, context_, !unit_.isCpp()) || result.HasSideEffects)
    return std::nullopt;
  if (unit_.isCpp() && callsCountedFunction(expression)) return std::nullopt;
  // An overflow is left for the checks to find.
  if (result.Val.isFloat() || (result.Val.isInt() && !result.HasUndefinedBehavior))
    return std::move(result.Val);
  return std::nullopt;
}

Register FunctionLowering::constant(const APValue& number, ir::Type type) {
  if (number.isFloat()) return builder_.constant(type, bitsOf(number.getFloat().bitcastToAPInt()));
  return builder_.constant(type, bitsOf(number.getInt().extOrTrunc(128)));
}

/// `__builtin_FILE` and its like, which glibc's `assert` uses in C++.
Register FunctionLowering::sourceLocation(const SourceLocExpr* builtin) {
  const APValue result = builtin->EvaluateInContext(context_, defaultUse_);
  if (result.isInt()) return constant(result, types_.scalar(builtin->getType()));
  const auto* text =
      dyn_cast_or_null<StringLiteral>(result.getLValueBase().dyn_cast<const Expr*>());
  return text ? stringAddress(text) : native(builtin);
}

/// As `container_of` does. What a call returns is mostly a new block.
static bool mayLeaveArrayMember(const CastExpr* cast) {
  if (cast->getCastKind() != CK_BitCast || !cast->getType()->isPointerType()) return false;
  const QualType target = cast->getType()->getPointeeType();
  return target->isRecordType() && !target->isIncompleteType() &&
         !isa<CallExpr>(cast->getSubExpr()->IgnoreParens());
}

Register FunctionLowering::conversion(const CastExpr* expression) {
  const Expr* operand = expression->getSubExpr();
  const QualType type = expression->getType();
  if (const auto* written = dyn_cast<ExplicitCastExpr>(expression))
    evaluateLengths(written->getTypeAsWritten());
  switch (expression->getCastKind()) {
  case CK_LValueToRValue: return load(objectToRead(operand));
  case CK_ArrayToPointerDecay: return decay(operand);
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr: return addressOf(object(operand));
  case CK_NoOp:
  case CK_AtomicToNonAtomic: return value(operand);
  case CK_NonAtomicToAtomic:
    if (types_.size(type) != types_.size(operand->getType())) return native(expression);
    return value(operand);
  case CK_ToVoid: discard(operand); return none;
  case CK_NullToPointer: discard(operand); return builder_.null();
  case CK_ToUnion: {
    const Register whole = temporary(type);
    builder_.zeroBytes(whole, types_.size(type));
    initialize(objectAt(whole, operand->getType()), operand, true);
    return whole;
  }
  default:
    if (types_.isAggregate(type) || types_.isAggregate(operand->getType()))
      return native(expression);
    if (type->isBooleanType()) return builder_.convert(truth(operand), types_.scalar(type));
    if (mayLeaveArrayMember(expression))
      return builder_.castToRecord(
          value(operand), std::min<uint64_t>(types_.size(type->getPointeeType()), none - 1));
    return convert(value(operand), type);
  }
}

Register FunctionLowering::convert(Register value, QualType type) {
  if (type.getAtomicUnqualifiedType()->isBooleanType())
    value = operate(Op::NotEqual, value, builder_.constant(builder_.typeOf(value), 0));
  return builder_.convert(value, types_.scalar(type));
}

Register FunctionLowering::unary(const UnaryOperator* expression) {
  const Expr* operand = expression->getSubExpr();
  switch (expression->getOpcode()) {
  case UO_AddrOf: {
    const llvm::SaveAndRestore onlyAddress(onlyTakesAddress_, true);
    return addressOf(object(operand));
  }
  case UO_Deref: return load(object(expression));
  case UO_Plus: return value(operand);
  case UO_Real:
  case UO_Imag:
    if (operand->getType()->isAnyComplexType()) return load(object(expression));
    if (expression->getOpcode() == UO_Real) return value(operand);
    return native(expression);
  default: break;
  }
  if (types_.isAggregate(expression->getType())) return native(expression);
  if (expression->getOpcode() == UO_LNot)
    return builder_.convert(truth(operand, true), types_.scalar(expression->getType()));
  const Op op = expression->getOpcode() == UO_Minus ? Op::Negate : Op::Complement;
  return wrapLikeGcc(builder_.unary(op, value(operand)), expression);
}

Register FunctionLowering::binary(const BinaryOperator* expression) {
  if (expression->isCommaOp()) {
    discard(expression->getLHS());
    return value(expression->getRHS());
  }
  const QualType leftType = expression->getLHS()->getType();
  const QualType rightType = expression->getRHS()->getType();
  if (types_.isAggregate(leftType) || types_.isAggregate(rightType)) return native(expression);
  if (expression->isComparisonOp())
    return builder_.convert(comparison(expression), types_.scalar(expression->getType()));
  if (leftType->isPointerType() || rightType->isPointerType()) return pointerArithmetic(expression);
  auto [left, right] = operands(expression);
  if (expression->isMultiplicativeOp()) {
    left = wrapLikeGcc(left, expression);
    right = wrapLikeGcc(right, expression);
  }
  return wrapLikeGcc(arithmetic(expression->getOpcode(), left, right), expression);
}

Register FunctionLowering::pointerArithmetic(const BinaryOperator* expression) {
  const Expr* pointer = expression->getLHS();
  const Expr* count = expression->getRHS();
  if (!expression->getType()->isPointerType()) {
    const QualType pointee = pointer->getType()->getPointeeType();
    const auto [left, right] = operands(expression);
    const Register difference =
        builder_.value({.op = Op::PointerDifference,
                        .type = offsetType,
                        .a = left,
                        .b = right,
                        .scale = std::max<int64_t>(types_.size(pointee), 1)});
    if (!pointee->isVariableArrayType()) return difference;
    return builder_.binary(Op::Divide, difference, builder_.convert(sizeOf(pointee), offsetType));
  }
  Register steps = none;
  if (count->getType()->isPointerType()) {
    std::swap(pointer, count);
    if (!unit_.profile().evaluatesPointerFirst) steps = offset(count);
  }
  const Register start = value(pointer);
  if (steps == none) steps = offset(count);
  return advance(start, pointer->getType()->getPointeeType(), steps,
                 expression->getOpcode() == BO_Sub);
}

Register FunctionLowering::arithmetic(BinaryOperatorKind kind, Register left, Register right) {
  const ir::Type type = builder_.typeOf(left);
  right = builder_.convert(right, type);
  const LangOptions& language = context_.getLangOpts();
  if (kind == BO_Shl && (language.CPlusPlus || language.isSignedOverflowDefined()))
    return builder_.value(
        {.op = Op::ShiftLeft, .type = type, .wraps = true, .a = left, .b = right});
  return operate(opFor(kind), left, right);
}

/// Cuts an unsigned value down to the precision of the wider of the expressions.
Register FunctionLowering::wrapLikeGcc(Register value, const Expr* first, const Expr* second) {
  if (!unit_.profile().keepsBitFieldWidth || builder_.typeOf(value) != sizeType) return value;
  const unsigned bits =
      std::max(types_.precisionInGcc(first), second ? types_.precisionInGcc(second) : 0);
  if (bits <= intType.bits || bits >= sizeType.bits) return value;
  return builder_.binary(Op::And, value, builder_.size((uint64_t{1} << bits) - 1));
}

Register FunctionLowering::operate(Op op, Register a, Register b) {
  if (unit_.profile().foldsSignedOverflow && !context_.getLangOpts().isSignedOverflowDefined())
    return foldLikeGcc(builder_, op, a, b);
  return builder_.binary(op, a, b);
}

/// With a subscript that is not constant.
Register FunctionLowering::offsetOf(const OffsetOfExpr* expression) {
  QualType type = expression->getTypeSourceInfo()->getType();
  Register total = builder_.size(0);
  for (unsigned i = 0; i < expression->getNumComponents(); ++i) {
    const OffsetOfNode& component = expression->getComponent(i);
    Register step = none;
    if (component.getKind() == OffsetOfNode::Array) {
      type = context_.getAsArrayType(type)->getElementType();
      step = valueAs(expression->getIndexExpr(component.getArrayExprIndex()), sizeType);
      step = builder_.binary(Op::Multiply, step, sizeOf(type));
    } else {
      type = component.getField()->getType();
      step = builder_.size(context_.getFieldOffset(component.getField()) / 8);
    }
    total = builder_.binary(Op::Add, total, step);
  }
  return total;
}

/// What the process is to touch is copied first, which checks the access.
Register FunctionLowering::nativeOperand(const Expr* operand) {
  const Register result = operand->isGLValue() ? addressOf(object(operand)) : value(operand);
  if ((operand->isGLValue() || types_.isAggregate(operand->getType())) &&
      types_.size(operand->getType()) > 0)
    snapshot(result, operand->getType());
  return result;
}

/// Yields the address of the object, if the expression names one.
Register FunctionLowering::native(const Expr* expression) {
  if (const std::optional<Register> result = byLanes(expression)) return *result;
  const auto* called = dyn_cast<CallExpr>(expression);
  std::vector<Register> operands;
  bool isContained = !expression->isGLValue() || isa<BinaryOperator, UnaryOperator>(expression);
  for (const Stmt* child : expression->children()) {
    const auto* operand = dyn_cast_or_null<Expr>(child);
    if (!operand || (called && operand == called->getCallee())) continue;
    operands.push_back(nativeOperand(operand));
    isContained &= !operand->getType()->isPointerType();
  }
  const QualType type = expression->getType();
  const Register aggregate =
      !expression->isGLValue() && types_.isAggregate(type) ? temporary(type) : none;
  operands.push_back(aggregate);
  const Register result =
      builder_.native(describe(types_, expression), std::move(operands),
                      expression->isGLValue() ? pointerType : types_.scalar(type));
  if (isContained) builder_.markContained();
  return aggregate == none ? result : aggregate;
}

} // namespace breakpath::frontend

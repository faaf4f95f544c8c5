// The expressions that C lacks, and those that name an object only in C++.
#include "frontend/lowering/function.h"

#include <clang/AST/DeclTemplate.h>

namespace breakpath::frontend {

using namespace clang;

const Expr* FunctionLowering::unwrapped(const Expr* expression) {
  if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(expression)) return argument->getExpr();
  if (const auto* member = dyn_cast<CXXDefaultInitExpr>(expression)) return member->getExpr();
  if (const auto* parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(expression))
    return parameter->getReplacement();
  if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(expression))
    return rewritten->getSemanticForm();
  if (const auto* known = dyn_cast<ConstantExpr>(expression)) return known->getSubExpr();
  const auto* list = dyn_cast<InitListExpr>(expression);
  return list && list->isGLValue() ? list->getInit(0) : nullptr;
}

llvm::SaveAndRestore<const Expr*> FunctionLowering::inWrapper(const Expr* wrapper) {
  const bool isOutermost = !defaultUse_ && isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(wrapper);
  return {defaultUse_, isOutermost ? wrapper : defaultUse_};
}

Register FunctionLowering::referenceTo(const Expr* expression) {
  const Expr* bare = expression->IgnoreParenNoopCasts(context_);
  if (isa<MemberExpr>(bare) && bare->getType()->isArrayType()) return decay(bare);
  return addressOf(object(expression));
}

FunctionLowering::Object FunctionLowering::throughReference(const Object& object, QualType type) {
  return object.type->isReferenceType() ? objectAt(load(object), type) : object;
}

/// libstdc++'s orderings are a byte: -1, 0 or 1, or 2 for no order.
void FunctionLowering::compareThreeWays(Register result, const BinaryOperator* expression) {
  constexpr ir::Type byteType{ir::Type::Integer, 8, false};
  const auto [left, right] = operands(expression);
  const auto holds = [&](Op op, Register a, Register b) {
    return builder_.convert(builder_.binary(op, a, b), byteType);
  };
  const Register isLess = holds(Op::Less, left, right);
  const Register isGreater = holds(Op::Less, right, left);
  Register order = builder_.binary(Op::Subtract, isGreater, isLess);
  if (builder_.typeOf(left).kind == ir::Type::Float) {
    const Register differs = holds(Op::NotEqual, left, right);
    const Register isUnordered =
        builder_.binary(Op::Subtract, differs, builder_.binary(Op::Or, isLess, isGreater));
    order = builder_.binary(Op::Or, order, builder_.binary(Op::Add, isUnordered, isUnordered));
  }
  builder_.store(result, order);
}

std::optional<Register> FunctionLowering::cppValue(const Expr* expression, Use use) {
  const QualType type = expression->getType();
  if (expression->isGLValue()) return load(object(expression));
  if (const Expr* inner = unwrapped(expression)) {
    const auto inside = inWrapper(expression);
    return value(inner);
  }
  if (const auto* whole = dyn_cast<ExprWithCleanups>(expression)) {
    Register result = none;
    fullExpression(whole, [&] {
      if (use == Use::Value)
        result = value(whole->getSubExpr());
      else
        discard(whole->getSubExpr());
    });
    return result;
  }
  if (const auto* called = dyn_cast<CallExpr>(expression)) return cppCall(called, {.use = use});
  if (const auto* cast = dyn_cast<CastExpr>(expression); cast && !type->isRecordType())
    return cppConversion(cast);
  if (type->isRecordType() || type->isArrayType()) {
    if (const auto* cast = dyn_cast<CastExpr>(expression)) {
      if (cast->getCastKind() != CK_LValueToRValueBitCast) return value(cast->getSubExpr());
      return snapshot(referenceTo(cast->getSubExpr()), type);
    }
    const auto local = ir::LocalId(builder_.function().locals.size());
    const Register address = temporary(type);
    if (!initializeObject(objectAt(address, type), expression, false)) return std::nullopt;
    if (isa<CXXBindTemporaryExpr>(expression)) destroyTemporary(expression, local, type);
    return address;
  }

  switch (expression->getStmtClass()) {
  case Stmt::CXXThisExprClass: return thisPointer();
  case Stmt::CXXNewExprClass: return newExpression(cast<CXXNewExpr>(expression));
  case Stmt::CXXDeleteExprClass: return deleteExpression(cast<CXXDeleteExpr>(expression)), none;
  case Stmt::CXXThrowExprClass: return throwExpression(cast<CXXThrowExpr>(expression)), none;
  case Stmt::ArrayInitIndexExprClass: return arrayIndex_;
  case Stmt::InitListExprClass:
    if (const auto* list = cast<InitListExpr>(expression); list->getNumInits() == 1)
      return value(list->getInit(0));
    [[fallthrough]];
  case Stmt::CXXScalarValueInitExprClass:
  case Stmt::ImplicitValueInitExprClass:
  case Stmt::GNUNullExprClass:
    if (type->isMemberPointerType()) return memberPointer(nullptr, type);
    if (types_.isAggregate(type)) return std::nullopt;
    return type->isVoidType() ? none : builder_.constant(types_.scalar(type), 0);
  case Stmt::ConditionalOperatorClass:
  case Stmt::BinaryConditionalOperatorClass: {
    if (type->isVoidType() || use == Use::Discarded) return std::nullopt;
    const Register result = builder_.newRegister(types_.inRegister(type));
    choose(cast<AbstractConditionalOperator>(expression), [&](const Expr* arm) {
      if (const Register yielded = value(arm); yielded != none)
        builder_.copy(result, builder_.convert(yielded, builder_.typeOf(result)));
    });
    return result;
  }
  case Stmt::UnaryOperatorClass: {
    const auto* operation = cast<UnaryOperator>(expression);
    if (operation->getOpcode() != UO_AddrOf || !type->isMemberPointerType()) return std::nullopt;
    return memberPointer(cast<DeclRefExpr>(operation->getSubExpr())->getDecl(), type);
  }
  case Stmt::BinaryOperatorClass: {
    const auto* operation = cast<BinaryOperator>(expression);
    if (!operation->isEqualityOp() ||
        !operation->getLHS()->getType()->isMemberFunctionPointerType())
      return std::nullopt;
    return compareMemberPointers(operation);
  }
  default: return std::nullopt;
  }
}

std::optional<Register> FunctionLowering::cppConversion(const CastExpr* expression) {
  const Expr* operand = expression->getSubExpr();
  const QualType type = expression->getType();
  switch (expression->getCastKind()) {
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived: return classCast(expression);
  case CK_Dynamic: return dynamicCast(cast<CXXDynamicCastExpr>(expression));
  case CK_UserDefinedConversion:
  case CK_ConstructorConversion:
  case CK_ReinterpretMemberPointer: return value(operand);
  case CK_NullToMemberPointer: return discard(operand), memberPointer(nullptr, type);
  case CK_BaseToDerivedMemberPointer:
  case CK_DerivedToBaseMemberPointer: return convertMemberPointer(expression);
  case CK_MemberPointerToBoolean: return builder_.convert(truth(operand), types_.scalar(type));
  case CK_LValueToRValueBitCast: return load(objectAt(referenceTo(operand), type));
  case CK_LValueToRValue: {
    if (type->isNullPtrType()) return discard(operand), builder_.null();
    // Its arms may be constants that have no address.
    const auto* choice = dyn_cast<ConditionalOperator>(operand->IgnoreParens());
    if (!choice) return std::nullopt;
    const Register result = builder_.newRegister(types_.inRegister(type));
    choose(choice, [&](const Expr* arm) { builder_.copy(result, load(object(arm))); });
    return result;
  }
  default: return std::nullopt;
  }
}

std::optional<FunctionLowering::Object> FunctionLowering::cppObject(const Expr* expression) {
  const QualType type = expression->getType();
  if (const Expr* inner = unwrapped(expression)) {
    const auto inside = inWrapper(expression);
    return object(inner);
  }
  if (const auto* reference = dyn_cast<DeclRefExpr>(expression))
    return namedObject(reference->getDecl(), reference, reference->isNonOdrUse() == NOUR_Constant);
  if (const auto* member = dyn_cast<MemberExpr>(expression)) {
    if (const auto* field = dyn_cast<FieldDecl>(member->getMemberDecl()))
      return throughReference(fieldOf(receiverOf(member), field), type);
    discard(member->getBase());
    return namedObject(member->getMemberDecl(), member, member->isNonOdrUse() == NOUR_Constant);
  }
  if (!expression->isGLValue()) return std::nullopt;
  if (const auto* whole = dyn_cast<ExprWithCleanups>(expression)) {
    Object result;
    fullExpression(whole, [&] { result = object(whole->getSubExpr()); });
    return result;
  }
  if (const auto* called = dyn_cast<CallExpr>(expression))
    return objectAt(cppCall(called, {}), type);
  if (const auto* cast = dyn_cast<CastExpr>(expression)) return castObject(cast);
  if (const auto* pair = dyn_cast<BinaryOperator>(expression)) return operatorObject(pair);
  if (const auto* made = dyn_cast<MaterializeTemporaryExpr>(expression))
    return objectAt(materialize(made), type);
  if (const auto* question = dyn_cast<CXXTypeidExpr>(expression))
    return objectAt(typeOf(question), type);
  if (const auto* shared = dyn_cast<OpaqueValueExpr>(expression);
      shared && sharedValues_.contains(shared))
    return objectAt(sharedValues_.lookup(shared), type);
  if (const auto* single = dyn_cast<UnaryOperator>(expression);
      single && single->isIncrementDecrementOp() && !types_.isAggregate(type))
    return increment(single, Use::Discarded), lastAssigned_;
  if (const auto* choice = dyn_cast<AbstractConditionalOperator>(expression)) {
    const Register address = builder_.newRegister(pointerType);
    choose(choice, [&](const Expr* arm) { builder_.copy(address, referenceTo(arm)); });
    return objectAt(address, type);
  }
  return std::nullopt;
}

std::optional<FunctionLowering::Object> FunctionLowering::castObject(const CastExpr* expression) {
  const QualType type = expression->getType();
  switch (expression->getCastKind()) {
  case CK_NoOp:
  case CK_UserDefinedConversion:
  case CK_ConstructorConversion: return object(expression->getSubExpr());
  case CK_LValueBitCast: return objectAt(referenceTo(expression->getSubExpr()), type);
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived: return objectAt(classCast(expression), type);
  case CK_Dynamic: return objectAt(dynamicCast(cast<CXXDynamicCastExpr>(expression)), type);
  default: return std::nullopt;
  }
}

std::optional<FunctionLowering::Object>
FunctionLowering::operatorObject(const BinaryOperator* expression) {
  if (expression->isCommaOp()) return discard(expression->getLHS()), object(expression->getRHS());
  if (expression->isPtrMemOp()) {
    const Register whole = cppArgument(expression->getLHS()).value;
    return objectAt(offsetBy(whole, value(expression->getRHS())), expression->getType());
  }
  if (expression->getOpcode() == BO_Assign)
    return assignment(expression, Use::Discarded), lastAssigned_;
  const auto* compound = dyn_cast<CompoundAssignOperator>(expression);
  if (!compound || types_.isAggregate(compound->getType()) ||
      types_.isAggregate(compound->getComputationLHSType()))
    return std::nullopt;
  return compoundAssignment(compound, Use::Discarded), lastAssigned_;
}

std::optional<FunctionLowering::Object> FunctionLowering::namedObject(const ValueDecl* declaration,
                                                                      const Expr* expression,
                                                                      bool isOnlyRead) {
  const QualType type = expression->getType();
  if (const FieldDecl* captured = captures_.lookup(declaration); captured && !isOnlyRead)
    return throughReference(fieldOf(loadLocal(thisLocal_), captured), type);
  if (const auto* binding = dyn_cast<BindingDecl>(declaration))
    return object(binding->getBinding());
  if (const auto* function = dyn_cast<FunctionDecl>(declaration))
    return objectAt(builder_.addressOf(unit_.addressedFunction(function)), type);
  const auto* variable = dyn_cast<VarDecl>(declaration);
  if (!variable)
    return objectAt(builder_.native(declaration->getDeclKindName(), {}, pointerType), type);

  if (variable->getTLSKind() == VarDecl::TLS_Dynamic && !variable->isStaticLocal() &&
      !variable->hasConstantInitialization() && variable->hasInit())
    return objectAt(builder_.native("a thread-local object", {}, pointerType), type);

  // The binary need not have a constant that is only read, nor a tag such as `std::nullopt`.
  const CXXRecordDecl* record = variable->getType()->getAsCXXRecordDecl();
  if (variable->hasGlobalStorage() && record && record->hasDefinition() && record->isEmpty() &&
      variable->getType().isConstQualified())
    return objectAt(temporary(type), type);
  const bool needsCopy =
      !locals_.contains(variable) &&
      (variable->hasLocalStorage() || (isOnlyRead && !types_.isAggregate(variable->getType())));
  if (const Expr* initializer = needsCopy ? variable->getAnyInitializer() : nullptr) {
    const Object copy = objectAt(temporary(variable->getType()), variable->getType());
    initialize(copy, initializer, false);
    return throughReference(copy, type);
  }
  return throughReference(variableObject(variable), type);
}

} // namespace breakpath::frontend

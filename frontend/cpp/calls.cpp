// The calls of C++: members, operators and virtual functions, each in the order of its compiler.
#include "frontend/lowering/function.h"

#include <clang/AST/Attr.h>
#include <clang/AST/VTableBuilder.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>

namespace breakpath::frontend {

using namespace clang;

namespace {

/// Whether the last argument is evaluated first. The language fixes that for some operators.
bool goesBackward(const CallExpr* expression, bool byDefault) {
  const auto* operation = dyn_cast<CXXOperatorCallExpr>(expression);
  if (!operation) return byDefault;
  if (operation->isAssignmentOp()) return true;
  switch (operation->getOperator()) {
  case OO_LessLess:
  case OO_GreaterGreater:
  case OO_Subscript:
  case OO_AmpAmp:
  case OO_PipePipe:
  case OO_Comma:
  case OO_ArrowStar: return false;
  default: return byDefault;
  }
}

} // namespace

bool FunctionLowering::mayThrow(const FunctionDecl* function) {
  const auto* type = function->getType()->getAs<FunctionProtoType>();
  if (function->hasAttr<NoThrowAttr>() && function->isExternC()) return false;
  if (type && isUnresolvedExceptionSpec(type->getExceptionSpecType()))
    return !isa<CXXDestructorDecl>(function);
  return !type || !type->isNothrow();
}

bool FunctionLowering::callsCountedFunction(const Stmt* code) const {
  if (!code || isa<ConstantExpr, UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(code)) return false;
  if (const auto* called = dyn_cast<CXXOperatorCallExpr>(code)) {
    const auto* method = dyn_cast_or_null<CXXMethodDecl>(called->getDirectCallee());
    if (method && method->getParent()->isLambda()) return true;
  }
  return llvm::any_of(code->children(),
                      [&](const Stmt* child) { return callsCountedFunction(child); });
}

Register FunctionLowering::callRuntime(const std::string& name,
                                       const std::vector<Register>& arguments, ir::Type result,
                                       bool mayThrow) {
  ir::Call call{.callee = unit_.runtimeFunction(name, result),
                .result = {.type = result},
                .isUnwinding = isUnwinding_};
  for (const Register argument : arguments)
    call.arguments.push_back({argument, {.type = builder_.typeOf(argument)}});
  return mayThrow ? invoke(std::move(call), Use::Value) : emitCall(std::move(call), Use::Value);
}

ir::Argument FunctionLowering::cppArgument(const Expr* expression) {
  if (expression->isGLValue()) return {referenceTo(expression), {.type = pointerType}};
  return argument(expression);
}

std::vector<ir::Argument> FunctionLowering::cppArguments(ArrayRef<const Expr*> expressions,
                                                         bool isReversed) {
  std::vector<ir::Argument> arguments(expressions.size());
  for (size_t step = 0; step < expressions.size(); ++step) {
    const size_t i = isReversed ? expressions.size() - 1 - step : step;
    arguments[i] = cppArgument(expressions[i]);
  }
  return arguments;
}

Register FunctionLowering::finishCall(ir::Call call, QualType result, const CallOptions& options,
                                      bool mayThrow) {
  std::erase_if(call.arguments,
                [](const ir::Argument& each) { return each.passing.type.kind == ir::Type::Void; });
  call.result = types_.result(result);
  call.isUnwinding = isUnwinding_;
  Register aggregate = none;
  if (types_.isAggregate(result))
    aggregate = options.into == none ? temporary(result) : options.into;
  if (types_.isIndirect(result))
    call.arguments.insert(call.arguments.begin(), {aggregate, {.type = pointerType}});
  if (call.result.aggregateSize != 0) call.resultAddress = aggregate;
  if (types_.travelsOddly(result, true)) {
    builder_.native("a call that uses vector or x87 registers", {aggregate});
    builder_.markContained();
  }
  const Register scalar =
      mayThrow ? invoke(std::move(call), options.use) : emitCall(std::move(call), options.use);
  return aggregate == none ? scalar : aggregate;
}

Register FunctionLowering::virtualFunction(Register object, GlobalDecl method) {
  const uint64_t slot = unit_.vtables().getMethodVTableIndex(method.getCanonicalDecl());
  return builder_.load(pointerType, offsetBy(builder_.load(pointerType, object),
                                             static_cast<int64_t>(slot * sizeof(void*))));
}

Register FunctionLowering::receiverOf(const MemberExpr* member) {
  return member->isArrow() ? value(member->getBase()) : addressOf(object(member->getBase()));
}

std::optional<Register> FunctionLowering::cppBuiltin(const CallExpr* expression, Use use) {
  switch (expression->getBuiltinCallee()) {
  case 0: return std::nullopt;
  case Builtin::BImove:
  case Builtin::BImove_if_noexcept:
  case Builtin::BIforward:
  case Builtin::BIforward_like:
  case Builtin::BIas_const:
  case Builtin::BIaddressof:
  case Builtin::BI__addressof: return referenceTo(expression->getArg(0));
  case Builtin::BI__builtin_launder: return value(expression->getArg(0));
  case Builtin::BI__builtin_is_constant_evaluated:
    return builder_.constant(types_.scalar(context_.BoolTy), 0);
  case Builtin::BI__builtin_operator_new:
  case Builtin::BI__builtin_operator_delete: {
    const bool allocates = expression->getBuiltinCallee() == Builtin::BI__builtin_operator_new;
    const QualType type = expression->getCallee()->getType();
    for (const NamedDecl* found : context_.getTranslationUnitDecl()->lookup(
             context_.DeclarationNames.getCXXOperatorName(allocates ? OO_New : OO_Delete))) {
      const auto* function = dyn_cast<FunctionDecl>(found);
      if (!function ||
          !context_.hasSameFunctionTypeIgnoringExceptionSpec(function->getType(), type))
        continue;
      ir::Call call{.callee = unit_.function(function),
                    .arguments =
                        cppArguments({expression->getArgs(), expression->getNumArgs()}, false)};
      return finishCall(std::move(call), function->getReturnType(), {.use = use}, allocates);
    }
    return native(expression);
  }
  default: return builtin(expression, use);
  }
}

/// A trivial assignment copies bytes, and a trivial destructor does nothing.
std::optional<Register> FunctionLowering::trivialMemberCall(const CallExpr* expression) {
  const Expr* callee = expression->getCallee()->IgnoreParens();
  if (const auto* pseudo = dyn_cast<CXXPseudoDestructorExpr>(callee))
    return discard(pseudo->getBase()), none;
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(expression->getDirectCallee());
  if (!method || !method->isTrivial()) return std::nullopt;
  const auto* member = dyn_cast<MemberExpr>(callee);
  if (isa<CXXDestructorDecl>(method)) return receiverOf(member), none;
  const Register from = referenceTo(expression->getArg(member ? 0 : 1));
  const Register to = member ? receiverOf(member) : referenceTo(expression->getArg(0));
  builder_.copyBytes(to, from, types_.dataSize(context_.getRecordType(method->getParent())));
  return to;
}

Register FunctionLowering::cppCall(const CallExpr* expression, const CallOptions& options) {
  if (const std::optional<Register> result = cppBuiltin(expression, options.use)) return *result;
  if (const std::optional<Register> result = trivialMemberCall(expression)) return *result;

  const Expr* callee = expression->getCallee()->IgnoreParens();
  const auto* member = dyn_cast<MemberExpr>(callee->IgnoreParenImpCasts());
  const auto* bound =
      isa<CXXMemberCallExpr>(expression) ? dyn_cast<BinaryOperator>(callee) : nullptr;
  const FunctionDecl* named = bound ? nullptr : expression->getDirectCallee();
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(named);
  const auto* operation = dyn_cast<CXXOperatorCallExpr>(expression);
  ArrayRef<const Expr*> given(expression->getArgs(), expression->getNumArgs());

  ir::Call call;
  Register self = none;
  if (bound) {
    std::tie(call.pointer, self) = boundMember(bound);
  } else if (!named) {
    call.pointer = value(callee);
  } else if (member && method->isInstance()) {
    self = receiverOf(member);
  } else if (member) {
    discard(member->getBase());
  } else if (operation && method && (method->isStatic() || operation->getOperator() == OO_Call)) {
    const Register object = referenceTo(given.front());
    if (!method->isStatic()) self = object;
    given = given.drop_front();
  }
  call.arguments =
      cppArguments(given, goesBackward(expression, unit_.profile().evaluatesLastArgumentFirst));
  if (self != none) call.arguments.insert(call.arguments.begin(), {self, {.type = pointerType}});

  if (method && method->isVirtual() && !(member && member->hasQualifier())) {
    const auto* destructor = dyn_cast<CXXDestructorDecl>(method);
    call.pointer =
        virtualFunction(call.arguments.front().value,
                        destructor ? GlobalDecl(destructor, Dtor_Complete) : GlobalDecl(method));
  } else if (named) {
    call.callee = unit_.function(named);
  }
  const QualType result = expression->isGLValue() ? context_.VoidPtrTy : expression->getType();
  return finishCall(std::move(call), result, options, !named || mayThrow(named));
}

} // namespace breakpath::frontend

// `try` and `throw`, as calls of the C++ runtime, which has models.
#include "frontend/lowering/function.h"

namespace breakpath::frontend {

using namespace clang;

ir::GlobalId FunctionLowering::caughtType(const CXXCatchStmt* code) {
  return code->getExceptionDecl() ? unit_.typeInfo(code->getCaughtType()) : none;
}

void FunctionLowering::tryStatement(const CXXTryStmt* attempt, llvm::function_ref<void()> body) {
  const Label landing = builder_.newLabel();
  const Label done = builder_.newLabel();
  cleanups_.push_back(
      {.scope = attempt->getTryBlock()->getSourceRange(), .attempt = attempt, .landing = landing});
  body();
  cleanups_.pop_back();
  builder_.jump(done);
  builder_.bind(landing);
  if (!builder_.isInStatement()) builder_.function().handlers.push_back(builder_.nextNode());

  // The object is gone when a handler around a whole constructor or destructor ends.
  const bool rethrows =
      attempt == definition_->getBody() && isa<CXXConstructorDecl, CXXDestructorDecl>(definition_);
  for (unsigned i = 0; i < attempt->getNumHandlers(); ++i) {
    const CXXCatchStmt* code = attempt->getHandler(i);
    // Clang puts some of this at the brace before.
    const Stmt* before =
        i == 0 ? attempt->getTryBlock() : attempt->getHandler(i - 1)->getHandlerBlock();
    const auto here =
        at({before->getEndLoc(), code->getHandlerBlock()->getBeginLoc()}, code->getCatchLoc());
    const Label takes = builder_.newLabel();
    const Label passes = builder_.newLabel();
    inImplicitStatement([&] {
      const ir::GlobalId type = caughtType(code);
      if (type == none) return builder_.jump(takes);
      const Register matches =
          callRuntime("__breakpath_catches", {builder_.addressOf(type)}, intType);
      builder_.branch(builder_.binary(Op::NotEqual, matches, builder_.constant(intType, 0)), takes,
                      passes);
    });
    builder_.bind(takes);
    inScope(code, [&] { handler(code, rethrows); });
    builder_.jump(done);
    builder_.bind(passes);
    if (i + 1 == attempt->getNumHandlers() && code->getExceptionDecl())
      inImplicitStatement([&] { continueUnwinding(cleanups_.size()); });
  }
  builder_.bind(done);
}

void FunctionLowering::handler(const CXXCatchStmt* code, bool rethrows) {
  const VarDecl* variable = code->getExceptionDecl();
  inImplicitStatement([&] {
    if (variable)
      catchVariable(variable);
    else
      callRuntime("__cxa_begin_catch", {});
  });
  cleanups_.push_back(
      {.run = [this] { callRuntime("__cxa_end_catch", {}); }, .scope = code->getSourceRange()});
  if (variable && variable->needsDestruction(context_))
    cleanups_.push_back(
        {[=, this] { destroy(variableObject(variable).address, variable->getType()); }, variable,
         code->getSourceRange()});
  statement(code->getHandlerBlock());
  if (!rethrows) return;
  const auto here = at(scopeEnd_, scopeEnd_);
  inImplicitStatement([&] { callRuntime("__cxa_rethrow", {}, {}, true); });
}

/// The runtime gives the address of what was caught, or its value if that is a pointer.
void FunctionLowering::catchVariable(const VarDecl* variable) {
  const QualType type = variable->getType();
  Register caught = callRuntime("__cxa_begin_catch", {}, pointerType);
  if (variable->getName().empty() && !variable->hasInit()) return;
  addLocal(variable);
  const Object target = variableObject(variable);
  if (type->isReferenceType() && type->getPointeeType()->isPointerType()) {
    const ir::LocalId copy =
        builder_.addLocal({.typeName = "void *",
                           .size = sizeof(void*),
                           .place = builder_.function().places[builder_.currentPlace()],
                           .addressTaken = true});
    const Register address = builder_.addressOf(copy);
    builder_.store(address, caught);
    caught = address;
  }
  if (type->isReferenceType() || type->isPointerType()) return store(target, caught);
  const auto* copy = variable->hasInit()
                         ? dyn_cast<CXXConstructExpr>(variable->getInit()->IgnoreImplicit())
                         : nullptr;
  if (!copy) return store(target, load(objectAt(caught, type)));
  sharedValues_[OpaqueValueExpr::findInCopyConstruct(variable->getInit())] = caught;
  initialize(target, variable->getInit(), false);
}

void FunctionLowering::throwExpression(const CXXThrowExpr* expression) {
  const Expr* thrown = expression->getSubExpr();
  if (!thrown) {
    callRuntime("__cxa_rethrow", {}, {}, true);
    return;
  }
  const QualType type = thrown->getType();
  const Register address =
      callRuntime("__cxa_allocate_exception", {builder_.size(types_.size(type))}, pointerType);
  initialize(objectAt(address, type), thrown, false);
  const Register destructor =
      type.isDestructedType()
          ? builder_.addressOf(unit_.addressedFunction(type->getAsCXXRecordDecl()->getDestructor()))
          : builder_.null();
  callRuntime("__cxa_throw", {address, builder_.addressOf(unit_.typeInfo(type)), destructor}, {},
              true);
}

} // namespace breakpath::frontend

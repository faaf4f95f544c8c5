// The declarations and loops of C++.
#include "frontend/lowering/function.h"

#include <clang/AST/DeclCXX.h>

namespace breakpath::frontend {

using namespace clang;

namespace {

bool doesNothing(const Expr* initializer) {
  const auto* construction = dyn_cast_or_null<CXXConstructExpr>(initializer);
  return !initializer || (construction && construction->getConstructor()->isTrivial() &&
                          construction->getConstructor()->isDefaultConstructor() &&
                          !construction->requiresZeroInitialization());
}

} // namespace

void FunctionLowering::inImplicitStatement(llvm::function_ref<void()> body) {
  const bool isOwn = !builder_.isInStatement();
  inStatement([&] {
    if (isOwn) builder_.markImplicit();
    body();
  });
}

void FunctionLowering::cppVariable(const VarDecl* declaration) {
  if (!declaration->hasLocalStorage()) {
    if (declaration->isStaticLocal()) staticLocal(declaration);
    return;
  }
  const QualType type = declaration->getType();
  if (isResult(declaration)) {

    locals_[declaration] = resultLocal_;
  } else {
    ir::Local& local = builder_.function().locals[addLocal(declaration)];
    // The names that the reader of debug info gives them, whichever compiler wrote it.
    if (declaration->isImplicit()) local.name = StringRef(local.name).rtrim("0123456789").str();
    if (isa<DecompositionDecl>(declaration)) local.name = "__bound";
  }
  std::vector<Cleanup> outer = std::exchange(extended_, {});
  if (!doesNothing(declaration->getInit()) || type->isVariablyModifiedType()) {
    inStatement([&] {
      evaluateLengths(type);
      if (declaration->hasInit())
        initialize(variableObject(declaration), declaration->getInit(), false);
    });
  }
  const SourceRange scope{declaration->getLocation(), scopeEnd_};
  for (Cleanup& cleanup : std::exchange(extended_, std::move(outer))) {
    cleanup.scope = scope;
    cleanups_.push_back(std::move(cleanup));
  }
  if (declaration->needsDestruction(context_))
    cleanups_.push_back(
        {[=, this] { destroy(variableObject(declaration).address, type); }, declaration, scope});
  addCleanupAttribute(declaration);
  if (const auto* whole = dyn_cast<DecompositionDecl>(declaration))
    for (const BindingDecl* binding : whole->bindings())
      if (const VarDecl* holder = binding->getHoldingVar()) cppVariable(holder);
}

void FunctionLowering::constructVariableArray(const VarDecl* declaration, Register block) {
  const QualType type = declaration->getType();
  const QualType element = context_.getBaseElementType(type);
  const Register bytes = sizeOf(type);
  initializeElements(block, element, {}, declaration->getInit(),
                     builder_.binary(Op::Divide, bytes, sizeOf(element)));
  if (declaration->needsDestruction(context_))
    cleanups_.push_back({[=, this] { destroy(variableObject(declaration).address, type); },
                         declaration,
                         {declaration->getLocation(), scopeEnd_}});
}

void FunctionLowering::staticLocal(const VarDecl* declaration) {
  const bool isDynamic =
      !doesNothing(declaration->getInit()) && !declaration->hasConstantInitialization();
  if (declaration->needsDestruction(context_)) {
    unit_.global(declaration);
    // The binary registers the destructor here.
    if (!isDynamic) inImplicitStatement([] {});
  }
  if (!isDynamic) return;
  inStatement([&] {
    constexpr ir::Type byteType{ir::Type::Integer, 8, false};
    const Register guard = builder_.addressOf(unit_.guard(declaration));
    const Register state = builder_.load(byteType, guard);
    builder_.onlyIf(builder_.binary(Op::Equal, state, builder_.constant(byteType, 0)), [&] {
      initialize(variableObject(declaration), declaration->getInit(), true);
      builder_.store(guard, builder_.constant(byteType, 1));
    });
  });
}

/// A loop whose condition declares a variable, which lives for one turn.
void FunctionLowering::declaringLoop(const Stmt* loop, const Stmt* declaration, const Expr* test,
                                     const Stmt* body, const Expr* increment) {
  const Label head = builder_.newLabel();
  const Exit done{builder_.newLabel(), cleanups_.size()};
  builder_.bind(head);
  inScope(loop, [&] {
    const Label goesOn = builder_.newLabel();
    const Label ends = builder_.newLabel();
    statement(declaration);
    decision(test, declaration->getSourceRange(), goesOn, ends);
    builder_.bind(ends);
    {
      const auto here = at(scopeEnd_, scopeEnd_);
      leave(done);
    }
    builder_.bind(goesOn);
    loopBody(body, ends, builder_.newLabel());
    if (increment) statement(increment);
  });
  builder_.jump(head);
  builder_.bind(done.label);
}

void FunctionLowering::rangeLoop(const CXXForRangeStmt* loop) {
  const auto inHeader = [&](llvm::function_ref<void()> body) {
    const auto here = at({loop->getForLoc(), loop->getRParenLoc()}, loop->getColonLoc());
    inImplicitStatement(body);
  };
  const Label test = builder_.newLabel();
  const Label body = builder_.newLabel();
  const Label next = builder_.newLabel();
  const Label done = builder_.newLabel();
  inHeader([&] {
    if (loop->getInit()) statement(loop->getInit());
    for (const Stmt* part : {loop->getRangeStmt(), loop->getBeginStmt(), loop->getEndStmt()})
      statement(part);
  });
  builder_.bind(test);
  inHeader([&] { branchOn(loop->getCond(), body, done); });
  builder_.bind(body);
  breaks_.push_back({done, cleanups_.size()});
  continues_.push_back({next, cleanups_.size()});
  inScope(loop, [&] {
    inHeader([&] { statement(loop->getLoopVarStmt()); });
    subStatement(loop->getBody());
  });
  breaks_.pop_back();
  continues_.pop_back();
  builder_.bind(next);
  inHeader([&] { discard(loop->getInc()); });
  builder_.jump(test);
  builder_.bind(done);
}

} // namespace breakpath::frontend

// The frame of a C++ function: its hidden parameters, its result, and the bodies that nobody wrote.
#include "frontend/lowering/function.h"

namespace breakpath::frontend {

using namespace clang;

namespace {

bool alwaysReturns(const Stmt* code, const VarDecl* variable) {
  if (!code || isa<LambdaExpr>(code)) return true;
  if (const auto* exit = dyn_cast<ReturnStmt>(code)) return exit->getNRVOCandidate() == variable;
  return llvm::all_of(code->children(),
                      [&](const Stmt* child) { return alwaysReturns(child, variable); });
}

const ReturnStmt* firstReturnIn(const Stmt* code) {
  if (!code || isa<LambdaExpr>(code)) return nullptr;
  if (const auto* exit = dyn_cast<ReturnStmt>(code)) return exit;
  for (const Stmt* child : code->children())
    if (const ReturnStmt* found = firstReturnIn(child)) return found;
  return nullptr;
}

bool declaresDirectly(const Stmt* block, const VarDecl* variable) {
  return llvm::any_of(block->children(), [&](const Stmt* child) {
    const auto* declared = dyn_cast<DeclStmt>(child);
    return declared && llvm::is_contained(declared->decls(), variable);
  });
}

} // namespace

Body FunctionLowering::lowerCpp() {
  const bool isWritten = origin_.kind == Origin::Definition;
  const Stmt* body = isWritten ? definition_->getBody() : nullptr;
  const SourceLocation name = origin_.declaration.getDecl()->getLocation();
  const SourceRange braces =
      body && body->getBeginLoc().isValid() ? body->getSourceRange() : SourceRange(name);
  builder_.function().isNoexcept = isWritten && !mayThrow(definition_);
  builder_.addPlace(builder_.function().place);
  scopeEnd_ = braces.getEnd();
  builder_.beginScope();
  const auto entry = at(braces.getBegin(), braces.getBegin());
  inStatement([] {});
  if (definition_) cppParameters();
  if (isWritten) checkPrecondition();

  const auto* method = dyn_cast_or_null<CXXMethodDecl>(definition_);
  if (!definition_)
    for (const VarDecl* variable : origin_.variables) staticLifetime(variable);
  else if (!isWritten)
    forwardThunk();
  else if (method && method->isLambdaStaticInvoker())
    forwardLambda(method);
  else if (const auto* attempt = dyn_cast<CXXTryStmt>(body))
    tryStatement(attempt, [&] { inScope(attempt->getTryBlock(), [&] { cppBody(); }); });
  else
    cppBody();

  const auto exit = at(braces.getEnd(), braces.getEnd());
  popCleanups(0);
  inStatement([&] {
    if (definition_ && definition_->isMain())
      builder_.effect({.op = Op::Return, .type = intType, .a = builder_.constant(intType, 0)});
    else
      builder_.effect({.op = Op::Return});
  });
  builder_.endScope();
  return builder_.finish();
}

ir::LocalId FunctionLowering::addHiddenParameter(const std::string& name) {
  const ir::LocalId local = builder_.addLocal({.name = name,
                                               .typeName = "void *",
                                               .size = sizeof(void*),
                                               .place = builder_.function().place});
  builder_.function().parameters.push_back({local, {.type = pointerType}});
  return local;
}

void FunctionLowering::cppParameters() {
  if (types_.isIndirect(definition_->getReturnType())) {
    resultLocal_ = addHiddenParameter("");
    builder_.function().returnsIndirectly = builder_.function().locals[resultLocal_].isIndirect =
        true;
  }
  const auto* method = dyn_cast<CXXMethodDecl>(definition_);
  if (method && method->isImplicitObjectMemberFunction()) {
    thisLocal_ = addHiddenParameter("this");
    if (method->getParent()->isLambda())
      method->getParent()->getCaptureFields(captures_, capturedThis_);
    if (isa<CXXConstructorDecl, CXXDestructorDecl>(method) && !isCompleteVariant() &&
        method->getParent()->getNumVBases() > 0)
      vtablesLocal_ = addHiddenParameter("");
  }
  for (const ParmVarDecl* parameter : definition_->parameters()) {
    const ir::Parameter lowered{addLocal(parameter), types_.passing(parameter->getType())};
    if (lowered.passing.type.kind != ir::Type::Void)
      builder_.function().parameters.push_back(lowered);
    if (!types_.isIndirect(parameter->getType())) continue;
    ir::Local& local = builder_.function().locals[lowered.local];
    local.size = sizeof(void*);
    local.addressTaken = false;
    local.isIndirect = true;
  }
}

Register FunctionLowering::loadLocal(ir::LocalId local) {
  return builder_.value({.op = Op::LoadLocal, .type = pointerType, .local = local});
}

Register FunctionLowering::thisPointer() {
  if (aggregateThis_ != none) return aggregateThis_;
  if (!capturedThis_) return loadLocal(thisLocal_);
  const Object captured = fieldOf(loadLocal(thisLocal_), capturedThis_);
  return captured.type->isPointerType() ? load(captured) : captured.address;
}

void FunctionLowering::cppBody() {
  const Stmt* body = definition_->getBody();
  if (const auto* attempt = dyn_cast<CXXTryStmt>(body)) body = attempt->getTryBlock();
  {
    // Compilers put the code of the initializers anywhere between the name and the brace.
    const auto here =
        at({definition_->getLocation(), body->getBeginLoc()}, definition_->getLocation());
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(definition_))
      constructorPrologue(constructor);
    if (const auto* destructor = dyn_cast<CXXDestructorDecl>(definition_)) {
      const CXXDtorType variant = origin_.declaration.getDtorType();
      if (variant == Dtor_Deleting) return deletingDestructor(destructor);
      destructorPrologue(destructor);
      if (variant == Dtor_Complete && !unit_.profile().copiesBaseDestructor) return;
    }
  }
  for (const Stmt* code : body->children()) statement(code);
}

/// Passes the function's own parameters on, and returns the result.
void FunctionLowering::forwardTo(ir::FunctionId target, Register self,
                                 const ReturnAdjustment& adjustment) {
  ir::Call call{.callee = target, .result = builder_.function().result};
  if (resultLocal_ != none)
    call.arguments.push_back({loadLocal(resultLocal_), {.type = pointerType}});
  call.arguments.push_back({self, {.type = pointerType}});
  for (const ParmVarDecl* parameter : definition_->parameters())
    if (const ir::Passing passing = types_.passing(parameter->getType());
        passing.type.kind != ir::Type::Void)
      call.arguments.push_back({load(variableObject(parameter)), passing});
  const ir::Passing passing = call.result;
  const Register aggregate =
      passing.aggregateSize != 0 ? temporary(definition_->getReturnType()) : none;
  call.resultAddress = aggregate;
  Register result = emitCall(std::move(call), Use::Value);
  if (aggregate != none) result = aggregate;
  if (!adjustment.isEmpty()) {
    result = unlessNull(result, [&] {
      const int64_t slot = adjustment.Virtual.Itanium.VBaseOffsetOffset;
      return offsetBy(slot != 0 ? offsetByVtable(result, slot) : result, adjustment.NonVirtual);
    });
  }
  builder_.effect({.op = Op::Return, .type = passing.type, .a = result});
}

void FunctionLowering::forwardThunk() {
  inStatement([&] {
    const ThisAdjustment& adjustment = origin_.thunk.This;
    Register self = offsetBy(loadLocal(thisLocal_), adjustment.NonVirtual);
    if (const int64_t slot = adjustment.Virtual.Itanium.VCallOffsetOffset)
      self = offsetByVtable(self, slot);
    forwardTo(unit_.cppFunction(origin_.declaration), self, origin_.thunk.Return);
  });
}

/// What a pointer to a lambda without captures leads to.
void FunctionLowering::forwardLambda(const CXXMethodDecl* invoker) {
  const FunctionDecl* target = invoker->getParent()->getLambdaCallOperator();
  if (const TemplateArgumentList* arguments = invoker->getTemplateSpecializationArgs()) {
    void* position = nullptr;
    target =
        target->getDescribedFunctionTemplate()->findSpecialization(arguments->asArray(), position);
  }
  inStatement([&] {
    forwardTo(unit_.function(target), temporary(context_.getRecordType(invoker->getParent())), {});
  });
}

void FunctionLowering::staticLifetime(const VarDecl* variable) {
  const auto here = at({variable->getLocation(), variable->getEndLoc()}, variable->getLocation());
  inImplicitStatement([&] {
    const Object target = variableObject(variable);
    if (origin_.kind != Origin::Initializer) return destroy(target.address, target.type);
    if (!variable->isInline() || variable->hasConstantInitialization())
      return initialize(target, variable->getInit(), true);
    constexpr ir::Type byteType{ir::Type::Integer, 8, false};
    const Register guard = builder_.addressOf(unit_.guard(variable));
    builder_.onlyIf(
        builder_.binary(Op::Equal, builder_.load(byteType, guard), builder_.constant(byteType, 0)),
        [&] {
          builder_.store(guard, builder_.constant(byteType, 1));
          initialize(target, variable->getInit(), true);
        });
  });
}

bool FunctionLowering::isResult(const VarDecl* variable) const {
  if (resultLocal_ == none || !variable->isNRVOVariable()) return false;
  const Stmt* body = definition_->getBody();
  using enum CompilerProfile::Elision;
  if (unit_.profile().elision == First) return firstReturnIn(body)->getNRVOCandidate() == variable;
  return unit_.profile().elision == Any ||
         (declaresDirectly(body, variable) && alwaysReturns(body, variable));
}

void FunctionLowering::cppReturn(const Expr* result) {
  const QualType type = definition_->getReturnType();
  const ir::Passing passing = builder_.function().result;
  const auto* copy = dyn_cast<CXXConstructExpr>(result->IgnoreImplicit());
  const auto* named =
      copy && copy->getNumArgs() > 0 && copy->getConstructor()->isCopyOrMoveConstructor()
          ? dyn_cast<DeclRefExpr>(copy->getArg(0)->IgnoreParenImpCasts())
          : nullptr;
  const auto* variable = named ? dyn_cast<VarDecl>(named->getDecl()) : nullptr;
  const VarDecl* inPlace =
      variable && locals_.contains(variable) && isResult(variable) ? variable : nullptr;
  inStatement([&] {
    Register returned = none;
    if (resultLocal_ != none) {
      if (!inPlace) initialize(objectAt(loadLocal(resultLocal_), type), result, false);
    } else if (passing.type.kind == ir::Type::Void) {
      discard(result);
    } else {
      returned = type->isReferenceType() ? checkedElement(referenceTo(result))
                                         : checkedText(value(result));
      if (type->isMemberFunctionPointerType()) returned = snapshot(returned, type);
    }
    runCleanups(0, inPlace);
    builder_.effect({.op = Op::Return, .type = passing.type, .a = returned});
  });
}

} // namespace breakpath::frontend

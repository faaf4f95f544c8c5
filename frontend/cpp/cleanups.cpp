// What is done on the way out of a scope or a full expression, by a jump or by an exception.
//
// A call that may throw names the landing of the innermost cleanup. That runs the cleanup and goes
// on to the next landing. Each follows the code that it serves, so all these jumps go forward.
#include "frontend/lowering/function.h"

#include <llvm/Support/SaveAndRestore.h>

namespace breakpath::frontend {

using namespace clang;

void FunctionLowering::runCleanup(size_t index) {
  if (!cleanups_[index].run) return;
  const llvm::SaveAndRestore running(runningCleanup_, std::optional(index));
  const std::function<void()> run = cleanups_[index].run;
  if (unit_.isCpp())
    inImplicitStatement(run);
  else
    inStatement(run);
}

void FunctionLowering::popCleanups(size_t remaining) {
  if (cleanups_.size() == remaining) return;
  runCleanups(remaining);
  std::optional<Label> done;
  for (; cleanups_.size() > remaining; cleanups_.pop_back()) {
    const size_t top = cleanups_.size() - 1;
    const std::optional<Label> landing = cleanups_[top].landing;
    if (!landing) continue;
    if (!done) builder_.jump(*(done = builder_.newLabel()));
    const llvm::SaveAndRestore unwinding(isUnwinding_, true);
    builder_.bind(*landing);
    inImplicitStatement([&] {
      runCleanup(top);
      continueUnwinding(top);
    });
  }
  if (done) builder_.bind(*done);
}

void FunctionLowering::continueUnwinding(size_t pending) {
  if (const std::optional<Label> next = landingBelow(pending)) return builder_.jump(*next);
  callRuntime("_Unwind_Resume", {});
  // Never run. Without it, what follows would seem to come next.
  builder_.effect({.op = Op::Return});
}

std::optional<Label> FunctionLowering::landingBelow(size_t pending) {
  if (pending == 0) return std::nullopt;
  std::optional<Label>& landing = cleanups_[pending - 1].landing;
  if (!landing) landing = builder_.newLabel();
  return landing;
}

Register FunctionLowering::invoke(ir::Call call, Use use) {
  const size_t pending = runningCleanup_.value_or(cleanups_.size());
  if (const std::optional<Label> landing = landingBelow(pending))
    call.landing = ir::NodeId(*landing);
  for (size_t i = pending; i-- > 0;)
    if (const CXXTryStmt* attempt = cleanups_[i].attempt)
      for (unsigned each = 0; each < attempt->getNumHandlers(); ++each)
        call.catches.push_back(caughtType(attempt->getHandler(each)));
  return emitCall(std::move(call), use);
}

void FunctionLowering::fullExpression(const ExprWithCleanups* whole,
                                      llvm::function_ref<void()> body) {
  const size_t outer = cleanups_.size();
  const llvm::SaveAndRestore flags(madeFlags_, madeFlags_);
  findConditionalTemporaries(whole->getSubExpr(), false);
  body();
  popCleanups(outer);
}

void FunctionLowering::findConditionalTemporaries(const Stmt* code, bool isConditional) {
  if (!code || isa<CompoundStmt>(code)) return;
  if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(code))
    return findConditionalTemporaries(argument->getExpr(), isConditional);
  const auto* made = dyn_cast<Expr>(code);
  if (isConditional && isa<CXXBindTemporaryExpr, MaterializeTemporaryExpr>(code) &&
      made->getType().isDestructedType()) {
    const Register flag = madeFlags_[made] = builder_.newRegister(conditionType);
    builder_.copy(flag, builder_.constant(conditionType, 0));
  }
  const auto* pair = dyn_cast<BinaryOperator>(code);
  isConditional |=
      isa<AbstractConditionalOperator, CXXNewExpr>(code) || (pair && pair->isLogicalOp());
  for (const Stmt* child : code->children()) findConditionalTemporaries(child, isConditional);
}

void FunctionLowering::destroyTemporary(const Expr* made, ir::LocalId local, QualType type) {
  const auto found = madeFlags_.find(made);
  const Register flag = found == madeFlags_.end() ? none : found->second;
  if (flag != none) builder_.copy(flag, builder_.constant(conditionType, 1));
  cleanups_.push_back({[=, this] {
    const auto run = [&] { destroy(builder_.addressOf(local), type); };
    return flag == none ? run() : builder_.onlyIf(flag, run);
  }});
}

Register FunctionLowering::materialize(const MaterializeTemporaryExpr* expression) {
  const QualType type = expression->getSubExpr()->getType();
  const StorageDuration duration = expression->getStorageDuration();
  // The rest stays, so that the static pass sees it.
  if (duration != SD_FullExpression && duration != SD_Automatic)
    builder_.native("a static temporary", {});
  const auto local = ir::LocalId(builder_.function().locals.size());
  if (duration == SD_Automatic) {
    builder_.addLocal({.typeName = types_.name(type),
                       .size = types_.size(type),
                       .place = builder_.function().places[builder_.currentPlace()],
                       .addressTaken = true});
  }
  const Register address = duration == SD_Automatic ? builder_.addressOf(local) : temporary(type);
  initialize(objectAt(address, type), expression->getSubExpr(), false);
  if (!type.isDestructedType()) return address;
  if (duration == SD_Automatic)
    extended_.push_back({[=, this] { destroy(builder_.addressOf(local), type); }});
  else
    destroyTemporary(expression, local, type);
  return address;
}

} // namespace breakpath::frontend

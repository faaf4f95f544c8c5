#include "frontend/lowering/function.h"

#include <clang/Basic/SourceManager.h>

namespace breakpath::frontend {

using namespace clang;

Body lowerFunction(UnitLowering& unit, const Origin& origin, ir::Function declared) {
  // Whether a local needs an address is known only at the end, so such functions take two passes.
  FunctionLowering::Variables addressed;
  Body body = FunctionLowering(unit, origin, addressed).lower(declared);
  if (addressed.empty()) return body;
  return FunctionLowering(unit, origin, addressed).lower(std::move(declared));
}

Body FunctionLowering::lower(ir::Function declared) {
  builder_.function() = std::move(declared);
  if (unit_.isCpp()) return lowerCpp();
  const auto* body = cast<CompoundStmt>(definition_->getBody());
  scopeEnd_ = body->getRBracLoc();
  builder_.beginScope();
  const auto entry = at(body->getLBracLoc(), body->getLBracLoc());
  inStatement([] {});
  parameters();
  for (const Stmt* code : body->body()) statement(code);
  const auto exit = at(body->getRBracLoc(), body->getRBracLoc());
  returnStatement(nullptr);
  builder_.endScope();
  return builder_.finish();
}

Builder::At FunctionLowering::at(const Stmt* code) {
  const auto* expression = dyn_cast<Expr>(code);
  return at(code->getSourceRange(), expression ? expression->getExprLoc() : code->getBeginLoc());
}

Builder::At FunctionLowering::at(SourceRange range, SourceLocation caret) {
  const ir::Place place = unit_.place(range, caret);
  return {builder_, place.file == none ? builder_.currentPlace() : builder_.addPlace(place)};
}

void FunctionLowering::inStatement(llvm::function_ref<void()> body) {
  builder_.beginStatement();
  body();
  builder_.endStatement();
}

void FunctionLowering::inScope(const Stmt* block, llvm::function_ref<void()> body) {
  const SourceLocation outerEnd = std::exchange(scopeEnd_, block->getEndLoc());
  const size_t outerCleanups = cleanups_.size();
  builder_.beginScope();
  body();
  if (cleanups_.size() > outerCleanups) {
    const auto here = at(scopeEnd_, scopeEnd_);
    popCleanups(outerCleanups);
  }
  builder_.endScope();
  scopeEnd_ = outerEnd;
}

void FunctionLowering::parameters() {
  for (const ParmVarDecl* parameter : definition_->parameters()) {
    const ir::Parameter lowered{addLocal(parameter), types_.passing(parameter->getType())};
    if (lowered.passing.type.kind != ir::Type::Void)
      builder_.function().parameters.push_back(lowered);
  }
  for (const ParmVarDecl* parameter : definition_->parameters()) {
    if (!parameter->getType()->isVariablyModifiedType()) continue;
    const auto here = at(parameter->getSourceRange(), parameter->getLocation());
    inStatement([&] { evaluateLengths(parameter->getType()); });
  }
}

void FunctionLowering::statement(const Stmt* code) {
  code = bindLabels(code);
  if (isa<NullStmt>(code) || isNeedlessAssertion(code)) return;
  if (const auto* declared = dyn_cast<DeclStmt>(code)) return declarations(declared);
  const auto here = at(code);
  if (const auto* expression = dyn_cast<Expr>(code))
    return inStatement([&] { discard(expression); });

  switch (code->getStmtClass()) {
  case Stmt::CompoundStmtClass:
    return inScope(code, [&] {
      for (const Stmt* child : code->children()) statement(child);
    });
  case Stmt::IfStmtClass: return inScope(code, [&] { ifStatement(cast<IfStmt>(code)); });
  case Stmt::WhileStmtClass: return inScope(code, [&] { whileLoop(cast<WhileStmt>(code)); });
  case Stmt::DoStmtClass: return inScope(code, [&] { doLoop(cast<DoStmt>(code)); });
  case Stmt::ForStmtClass: return inScope(code, [&] { forLoop(cast<ForStmt>(code)); });
  case Stmt::SwitchStmtClass:
    return inScope(code, [&] { switchStatement(cast<SwitchStmt>(code)); });
  case Stmt::BreakStmtClass: return leave(breaks_.back());
  case Stmt::ContinueStmtClass: return leave(continues_.back());
  case Stmt::GotoStmtClass: return gotoStatement(cast<GotoStmt>(code));
  case Stmt::IndirectGotoStmtClass:
    return inStatement([&] {
      const Register target = value(cast<IndirectGotoStmt>(code)->getTarget());
      builder_.effect({.op = Op::IndirectJump, .type = pointerType, .a = target});
    });
  case Stmt::ReturnStmtClass: return returnStatement(cast<ReturnStmt>(code)->getRetValue());
  case Stmt::CXXForRangeStmtClass:
    return inScope(code, [&] { rangeLoop(cast<CXXForRangeStmt>(code)); });
  case Stmt::CXXTryStmtClass: {
    const auto* attempt = cast<CXXTryStmt>(code);
    return tryStatement(attempt, [&] { statement(attempt->getTryBlock()); });
  }
  case Stmt::GCCAsmStmtClass: return inStatement([&] { assembly(cast<AsmStmt>(code)); });
  default: return inStatement([&] { builder_.native(code->getStmtClassName(), {}); });
  }
}

/// The body of an `if` or a loop is a block even without braces. C89 knew no such rule.
void FunctionLowering::subStatement(const Stmt* code) {
  if (isa<CompoundStmt>(code)) return statement(code);
  inScope(code, [&] { statement(code); });
}

const Stmt* FunctionLowering::bindLabels(const Stmt* code) {
  while (true) {
    if (const auto* labelled = dyn_cast<LabelStmt>(code)) {
      builder_.bind(labelOf(labelled->getDecl()));
      code = labelled->getSubStmt();
    } else if (const auto* label = dyn_cast<SwitchCase>(code)) {
      caseLabel(label);
      code = label->getSubStmt();
    } else if (const auto* attributed = dyn_cast<AttributedStmt>(code)) {
      code = attributed->getSubStmt();
    } else {
      return code;
    }
  }
}

void FunctionLowering::caseLabel(const SwitchCase* label) {
  const Label target = builder_.newLabel();
  builder_.bind(target);
  const auto [index, type] = switches_.back();
  ir::Switch& table = builder_.function().switches[index];
  const auto* labelled = dyn_cast<CaseStmt>(label);
  if (!labelled) {
    table.otherwise = ir::NodeId(target);
    return;
  }
  const auto valueOf = [&](const Expr* bound) {
    return llvm::APSInt(bound->EvaluateKnownConstInt(context_).extOrTrunc(type.bits),
                        !type.isSigned);
  };
  const llvm::APSInt least = valueOf(labelled->getLHS());
  const llvm::APSInt greatest = labelled->getRHS() ? valueOf(labelled->getRHS()) : least;
  if (least <= greatest)
    table.cases.push_back({bitsOf(least), bitsOf(greatest), ir::NodeId(target)});
}

void FunctionLowering::decision(const Expr* test, SourceRange range, Label ifTrue, Label ifFalse) {
  const auto here = at(range, test->getExprLoc());
  inStatement([&] { branchOn(test, ifTrue, ifFalse); });
}

void FunctionLowering::ifStatement(const IfStmt* code) {
  if (code->getInit()) statement(code->getInit());
  if (code->getConditionVariable()) statement(code->getConditionVariableDeclStmt());
  if (code->isConstexpr() || code->isConsteval()) {
    const bool isThen = code->isConsteval()
                            ? code->isNegatedConsteval()
                            : code->getCond()->EvaluateKnownConstInt(context_).getBoolValue();
    if (const Stmt* kept = isThen ? code->getThen() : code->getElse()) subStatement(kept);
    return;
  }
  const Label then = builder_.newLabel();
  const Label otherwise = builder_.newLabel();
  decision(code->getCond(), {code->getLParenLoc(), code->getRParenLoc()}, then, otherwise);
  builder_.bind(then);
  subStatement(code->getThen());
  if (!code->getElse()) return builder_.bind(otherwise);
  const Label done = builder_.newLabel();
  builder_.jump(done);
  builder_.bind(otherwise);
  subStatement(code->getElse());
  builder_.bind(done);
}

void FunctionLowering::loopBody(const Stmt* body, Label done, Label next) {
  breaks_.push_back({done, cleanups_.size()});
  continues_.push_back({next, cleanups_.size()});
  subStatement(body);
  breaks_.pop_back();
  continues_.pop_back();
  builder_.bind(next);
}

void FunctionLowering::whileLoop(const WhileStmt* loop) {
  if (loop->getConditionVariable())
    return declaringLoop(loop, loop->getConditionVariableDeclStmt(), loop->getCond(),
                         loop->getBody(), nullptr);
  plainLoop(loop->getCond(), {loop->getLParenLoc(), loop->getRParenLoc()}, loop->getBody(),
            nullptr);
}

/// `test` and `increment` may be null.
void FunctionLowering::plainLoop(const Expr* test, SourceRange range, const Stmt* body,
                                 const Expr* increment) {
  const Label head = builder_.newLabel();
  const Label goesOn = builder_.newLabel();
  const Label done = builder_.newLabel();
  builder_.bind(head);
  if (test) decision(test, range, goesOn, done);
  builder_.bind(goesOn);
  loopBody(body, done, builder_.newLabel());
  if (increment) statement(increment);
  builder_.jump(head);
  builder_.bind(done);
}

void FunctionLowering::doLoop(const DoStmt* loop) {
  const Label body = builder_.newLabel();
  const Label done = builder_.newLabel();
  builder_.bind(body);
  loopBody(loop->getBody(), done, builder_.newLabel());
  decision(loop->getCond(), {unit_.tokenAfter(loop->getWhileLoc()), loop->getRParenLoc()}, body,
           done);
  builder_.bind(done);
}

void FunctionLowering::forLoop(const ForStmt* loop) {
  if (loop->getInit()) statement(loop->getInit());
  if (loop->getConditionVariable())
    return declaringLoop(loop, loop->getConditionVariableDeclStmt(), loop->getCond(),
                         loop->getBody(), loop->getInc());
  const Expr* test = loop->getCond();
  plainLoop(test, test ? test->getSourceRange() : SourceRange(), loop->getBody(), loop->getInc());
}

void FunctionLowering::switchStatement(const SwitchStmt* code) {
  if (code->getInit()) statement(code->getInit());
  if (code->getConditionVariable()) statement(code->getConditionVariableDeclStmt());
  const Label done = builder_.newLabel();
  const Expr* subject = code->getCond();
  OpenSwitch open{.table = ir::SwitchId(builder_.function().switches.size())};
  builder_.function().switches.push_back({.otherwise = ir::NodeId(done)});
  {
    const auto here = at({code->getLParenLoc(), code->getRParenLoc()}, subject->getExprLoc());
    inStatement([&] {
      Register chosen = value(subject);
      if (types_.isAggregate(subject->getType())) {
        chosen =
            builder_.native("a switch on " + types_.name(subject->getType()), {chosen}, offsetType);
      }
      open.type = builder_.typeOf(chosen);
      builder_.effect({.op = Op::Switch, .type = open.type, .a = chosen, .table = open.table});
    });
  }
  switches_.push_back(open);
  breaks_.push_back({done, cleanups_.size()});
  subStatement(code->getBody());
  breaks_.pop_back();
  switches_.pop_back();
  builder_.bind(done);
}

void FunctionLowering::gotoStatement(const GotoStmt* code) {
  const SourceManager& sources = context_.getSourceManager();
  const SourceLocation target = code->getLabel()->getStmt()->getIdentLoc();
  const auto survives = [&](const Cleanup& cleanup) {
    return cleanup.scope.isInvalid() ||
           (sources.isBeforeInTranslationUnit(cleanup.scope.getBegin(), target) &&
            sources.isBeforeInTranslationUnit(target, cleanup.scope.getEnd()));
  };
  leave({labelOf(code->getLabel()), static_cast<size_t>(llvm::count_if(cleanups_, survives))});
}

void FunctionLowering::returnStatement(const Expr* result) {
  if (unit_.isCpp() && result) return cppReturn(result);
  const QualType type = definition_->getReturnType();
  const ir::Passing passing = builder_.function().result;
  inStatement([&] {
    Register returned = none;
    if (result && passing.type.kind == ir::Type::Void) {
      discard(result);
    } else if (result) {
      returned = value(result);
    } else if (definition_->isMain() && passing.type == intType) {
      returned = builder_.constant(intType, 0);
    }
    if (returned != none && passing.aggregateSize != 0 && !cleanups_.empty())
      returned = snapshot(returned, type);
    runCleanups(0);
    builder_.effect(
        {.op = Op::Return, .type = returned == none ? ir::Type{} : passing.type, .a = returned});
  });
}

void FunctionLowering::assembly(const AsmStmt* code) {
  std::vector<Register> operands;
  bool mayFollowPointer = false;
  for (const Stmt* child : code->children()) {
    const auto* operand = cast<Expr>(child);
    if (isa<AddrLabelExpr>(operand)) continue;
    operands.push_back(nativeOperand(operand));
    mayFollowPointer |= operand->getType()->isPointerType();
  }
  for (unsigned i = 0; i < code->getNumClobbers(); ++i)
    mayFollowPointer |= code->getClobber(i) == "memory" && !operands.empty();
  const auto* gnu = cast<GCCAsmStmt>(code);
  const Register exit = builder_.native("inline assembly", std::move(operands),
                                        gnu->isAsmGoto() ? conditionType : ir::Type{});
  if (!mayFollowPointer) builder_.markContained();
  // Never run, but they show the analysis where `asm goto` may lead.
  for (unsigned i = 0; i < gnu->getNumLabels(); ++i) {
    const Label next = builder_.newLabel();
    builder_.branch(exit, labelOf(gnu->getLabelExpr(i)->getLabel()), next);
    builder_.bind(next);
  }
}

Register FunctionLowering::statementExpression(const StmtExpr* code, Use use) {
  const CompoundStmt* block = code->getSubStmt();
  const bool yields = use == Use::Value && !code->getType()->isVoidType();
  Register result = none;
  inScope(block, [&] {
    for (const Stmt* child : block->body()) {
      if (!yields || child != block->getStmtExprResult()) {
        statement(child);
        continue;
      }
      result = value(cast<Expr>(bindLabels(child)));
      if (types_.isAggregate(code->getType())) result = snapshot(result, code->getType());
    }
  });
  return builder_.hide(result);
}

void FunctionLowering::leave(const Exit& exit) {
  const Label target = exit.label;
  runCleanups(exit.cleanups);
  builder_.jump(target);
}

void FunctionLowering::runCleanups(size_t remaining, const VarDecl* spared) {
  for (size_t i = cleanups_.size(); i-- > remaining;)
    if (!cleanups_[i].onlyOnThrow && (!spared || cleanups_[i].variable != spared)) runCleanup(i);
}

Label FunctionLowering::labelOf(const LabelDecl* label) {
  const auto [entry, isNew] = labels_.try_emplace(label);
  if (isNew) entry->second = builder_.newLabel();
  return entry->second;
}

void FunctionLowering::findAddressedLabels(const Stmt* code) {
  if (!code) return;
  for (const Stmt* child : code->children()) findAddressedLabels(child);
  const auto* address = dyn_cast<AddrLabelExpr>(code);
  if (!address) return;
  const auto label = ir::NodeId(labelOf(address->getLabel()));
  std::vector<ir::AddressedLabel>& known = builder_.function().addressedLabels;
  if (llvm::none_of(known, [&](const ir::AddressedLabel& each) { return each.node == label; }))
    known.push_back({address->getLabel()->getNameAsString(), label});
}

} // namespace breakpath::frontend

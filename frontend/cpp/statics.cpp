// The functions that construct and destroy variables with static storage.
//
// Clang makes one for each variable, and GCC one for the whole unit. Those are interpreted. The
// others here have no code of their own: they show the static pass where a variable's pointers
// lead, and which of the user's functions run before and after `main`.
#include "frontend/lowering/unit.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>

#include <utility>
#include <vector>

namespace breakpath::frontend {

using namespace clang;

namespace {

bool isDynamic(const VarDecl* variable) {
  return variable->hasInit() && !variable->hasConstantInitialization() &&
         !variable->isStaticLocal() && variable->getTLSKind() == VarDecl::TLS_None;
}

/// Is it initialised in the order of the source? An `inline` one is, by the first unit that has it.
bool isOrdered(const VarDecl* variable) {
  return !isTemplateInstantiation(variable->getTemplateSpecializationKind()) &&
         !variable->hasAttr<InitPriorityAttr>();
}

bool usesVariable(const Stmt* code) {
  if (!code || isa<ConstantExpr, UnaryExprOrTypeTraitExpr>(code)) return false;
  const auto* name = dyn_cast<DeclRefExpr>(code);
  if (name && isa<VarDecl>(name->getDecl()) && !name->isNonOdrUse()) return true;
  return llvm::any_of(code->children(), usesVariable);
}

void findDynamic(const DeclContext* scope, std::vector<const VarDecl*>& found) {
  for (const Decl* declaration : scope->decls()) {
    const auto* variable = dyn_cast<VarDecl>(declaration);
    if (variable && !variable->isTemplated() &&
        !isTemplateInstantiation(variable->getTemplateSpecializationKind()) && isDynamic(variable))
      found.push_back(variable);
    if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(declaration) &&
        !declaration->isTemplated())
      findDynamic(cast<DeclContext>(declaration), found);
  }
}

} // namespace

void UnitLowering::addStaticFunction(Origin::Kind kind, std::vector<const VarDecl*> variables,
                                     bool hasCode) {
  const auto own =
      llvm::find_if(variables, [&](const VarDecl* each) { return !isInSystemHeader(each); });
  const VarDecl* shown = own == variables.end() ? variables.front() : *own;
  addFunction({.name = kind == Origin::Initializer ? "static initializers" : "static destructors",
               .isStatic = true,
               .runsAtStart = kind == Origin::Initializer,
               .runsAtExit = kind == Origin::Finalizer,
               .place = place({shown->getLocation(), shown->getEndLoc()}, shown->getLocation()),
               .isCpp = true,
               .isLibrary = !hasCode,
               .isInterpretedOnly = !hasCode,
               .runsUnseen = !hasCode && kind == Origin::Initializer && !isInSystemHeader(shown) &&
                             isDynamic(shown) && usesVariable(shown->getInit())},
              Strength::Defined, Origin{kind, shown, {}, std::move(variables)});
}

void UnitLowering::addUnitInitializer() {
  std::vector<const VarDecl*> variables;
  findDynamic(context_.getTranslationUnitDecl(), variables);
  if (!llvm::all_of(variables, isOrdered) ||
      llvm::all_of(variables, [&](const VarDecl* each) { return isInSystemHeader(each); }))
    return;
  initializedTogether_ = variables;
  addStaticFunction(Origin::Initializer, std::move(variables), true);
}

void UnitLowering::addLifetime(const VarDecl* definition) {
  const bool isNumbers = context_.getBaseElementType(definition->getType())->isArithmeticType();
  const bool isOwn = !isInSystemHeader(definition);
  if (definition->hasInit() && !llvm::is_contained(initializedTogether_, definition) &&
      (definition->hasConstantInitialization() ? !isNumbers : !definition->isStaticLocal()))
    addStaticFunction(Origin::Initializer, {definition},
                      !profile_.initializesStaticsTogether && isOwn && isDynamic(definition) &&
                          isOrdered(definition));
  if (definition->needsDestruction(context_) && isOwn)
    addStaticFunction(Origin::Finalizer, {definition}, false);
}

} // namespace breakpath::frontend

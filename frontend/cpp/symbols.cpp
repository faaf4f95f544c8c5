// The functions, variables and tables of a C++ unit, under the names that the ABI gives them.
#include "frontend/lowering/function.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/VTableBuilder.h>
#include <clang/Basic/SourceManager.h>

namespace breakpath::frontend {

using namespace clang;

namespace {

std::string written(llvm::function_ref<void(llvm::raw_ostream&)> write) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  write(stream);
  return text;
}

/// Such as `Stack::push`, without the arguments of templates.
std::string nameOf(const NamedDecl* declaration) {
  const auto* record = dyn_cast<CXXRecordDecl>(declaration);
  if (record && record->isLambda()) return "lambda";
  std::string name = declaration->getNameAsString();
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(declaration))
    name = name.substr(0, name.find('<'));
  for (const DeclContext* scope = declaration->getDeclContext(); scope;
       scope = scope->getParent()) {
    if (scope->isFunctionOrMethod()) break;
    if (!isa<NamespaceDecl, RecordDecl>(scope) || scope->isInlineNamespace()) continue;
    const std::string outer = nameOf(cast<NamedDecl>(scope));
    if (!outer.empty() && !outer.ends_with("::"))
      return std::string(outer).append("::").append(name);
  }
  return name;
}

/// Whether the library's function is better left to a substitute or to the process than
/// interpreted from its header. Streams that own a buffer lead straight into libstdc++.
bool avoidsHeader(const FunctionDecl* function) {
  if (function->getNameAsString() == "__replacement_assert") return true;
  const auto* owner = dyn_cast<CXXRecordDecl>(function->getDeclContext());
  if (!owner || !owner->isInStdNamespace()) return false;
  const std::string name = function->getNameAsString();
  const bool isExtern =
      function->getTemplateSpecializationKind() == TSK_ExplicitInstantiationDeclaration;
  if (owner->getName() == "basic_string" && name == "_M_disjunct")
    return function->getParamDecl(0)->getType()->getPointeeType()->isCharType();
  if (!isExtern) return false;
  const StringRef kind = owner->getName();
  return llvm::is_contained({"widen", "sgetc", "sbumpc", "snextc", "sgetn"}, name) ||
         kind.ends_with("fstream") || kind == "basic_filebuf" || kind.ends_with("stringstream") ||
         kind == "basic_stringbuf";
}

GlobalDecl asVariant(const FunctionDecl* function, unsigned variant) {
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function))
    return {constructor, static_cast<CXXCtorType>(variant)};
  if (const auto* destructor = dyn_cast<CXXDestructorDecl>(function))
    return {destructor, static_cast<CXXDtorType>(variant)};
  return function;
}

unsigned variantOf(GlobalDecl declaration) {
  if (isa<CXXConstructorDecl>(declaration.getDecl())) return declaration.getCtorType();
  return isa<CXXDestructorDecl>(declaration.getDecl()) ? declaration.getDtorType() : 0;
}

} // namespace

bool UnitLowering::isInSystemHeader(const Decl* declaration) const {
  return declaration->getLocation().isInvalid() ||
         context_.getSourceManager().isInSystemHeader(declaration->getLocation());
}

std::string UnitLowering::mangled(GlobalDecl declaration) const {
  return written([&](llvm::raw_ostream& out) { mangler_->mangleName(declaration, out); });
}

void UnitLowering::addCppDefinitions(const DeclContext* scope) {
  for (const Decl* declaration : scope->decls())
    if (!isInSystemHeader(declaration)) addCppDefinition(declaration);
}

/// Adds it if the compiler emits it whether or not this unit uses it.
void UnitLowering::addCppDefinition(const Decl* declaration) {
  if (isa<NamespaceDecl, LinkageSpecDecl>(declaration))
    return addCppDefinitions(cast<DeclContext>(declaration));
  if (const auto* pattern = dyn_cast<ClassTemplateDecl>(declaration)) {
    for (const ClassTemplateSpecializationDecl* each : pattern->specializations())
      addCppDefinition(each);
  } else if (const auto* pattern = dyn_cast<FunctionTemplateDecl>(declaration)) {
    for (const FunctionDecl* each : pattern->specializations()) addCppDefinition(each);
  } else if (declaration->isTemplated() || declaration->isInvalidDecl()) {
    return;
  } else if (const auto* record = dyn_cast<CXXRecordDecl>(declaration)) {
    if (!record->isThisDeclarationADefinition()) return;
    addCppDefinitions(record);
    const CXXMethodDecl* key =
        record->isDynamicClass() ? context_.getCurrentKeyFunction(record) : nullptr;
    if (key && key->hasBody()) vtable(record);
  } else if (const auto* asFunction = dyn_cast<FunctionDecl>(declaration)) {
    if (!asFunction->doesThisDeclarationHaveABody() || !isWanted(asFunction)) return;
    function(asFunction);
    if (isa<CXXConstructorDecl, CXXDestructorDecl>(asFunction))
      cppFunction(
          asVariant(asFunction, isa<CXXConstructorDecl>(asFunction) ? +Ctor_Base : +Dtor_Base));
  } else if (const auto* variable = dyn_cast<VarDecl>(declaration)) {
    if (context_.DeclMustBeEmitted(variable)) global(variable);
  }
}

ir::FunctionId UnitLowering::cppFunction(GlobalDecl declaration) {
  const auto* asked = cast<FunctionDecl>(declaration.getDecl());
  const FunctionDecl* definition = nullptr;
  if (!asked->hasBody(definition) || avoidsHeader(asked)) definition = nullptr;
  const FunctionDecl* shown = definition ? definition : asked->getMostRecentDecl();

  // Without virtual bases, one function serves whole objects and bases.
  const bool isConstructor = isa<CXXConstructorDecl>(shown);
  const bool isDestructor = isa<CXXDestructorDecl>(shown);
  const unsigned complete = isConstructor ? +Ctor_Complete : +Dtor_Complete;
  const unsigned base = isConstructor ? +Ctor_Base : +Dtor_Base;
  const bool isShared = definition && (isConstructor || isDestructor) &&
                        cast<CXXMethodDecl>(shown)->getParent()->getNumVBases() == 0;
  const unsigned variant =
      isShared && variantOf(declaration) == complete ? base : variantOf(declaration);
  declaration = asVariant(shown, variant);
  if (const auto known = variants_.find(declaration.getCanonicalDecl()); known != variants_.end())
    return known->second;

  const auto* method = dyn_cast<CXXMethodDecl>(shown);
  const bool onlyForwards =
      (method && method->isLambdaStaticInvoker()) ||
      (isDestructor &&
       (variant == Dtor_Deleting || (variant == Dtor_Complete && !profile_.copiesBaseDestructor)));
  const bool isLambda =
      method && method->getParent()->isLambda() && method->getOverloadedOperator() == OO_Call;
  ir::Function function{
      .name = nameOf(shown),
      .linkName = mangled(declaration),
      .isStatic = definition && !shown->isExternallyVisible(),
      .isVariadic = shown->isVariadic(),
      .runsAtStart = shown->hasAttr<ConstructorAttr>(),
      .runsAtExit = shown->hasAttr<DestructorAttr>(),
      .place = place(shown->getSourceRange(), shown->getLocation()),
      .result = types_.result(shown->getReturnType()),
      .isCpp = true,
      .isLibrary = isInSystemHeader(shown) ||
                   (!isLambda && (shown->isImplicit() || shown->isDefaulted())) ||
                   (definition && onlyForwards),
  };
  function.isInterpretedOnly = function.isLibrary || (shown->isConstexpr() && !isLambda);
  function.hasUncertainName = function.linkName.find("$_") != std::string::npos ||
                              (profile_.numbersLambdasDifferently && definition &&
                               function.linkName.find("Ul") != std::string::npos);
  const bool isStatic = function.isStatic;
  const Strength strength = !definition                  ? Strength::Declared
                            : shown->hasAttr<WeakAttr>() ? Strength::Weak
                                                         : Strength::Defined;
  const ir::FunctionId id =
      addFunction(std::move(function), strength,
                  definition ? std::optional(Origin{.declaration = declaration}) : std::nullopt);
  variants_[declaration.getCanonicalDecl()] = id;
  if (isShared && variant == base && !isStatic)
    unit_.functionSymbols.aliases[mangled(asVariant(shown, complete))] = {id, strength};
  return id;
}

ir::FunctionId UnitLowering::runtimeFunction(const std::string& name, ir::Type result) {
  const auto [entry, isNew] = symbols_.try_emplace(name, unit_.functions.size());
  if (!isNew) return ir::FunctionId(entry->second);
  return addFunction({.name = name,
                      .linkName = name,
                      .result = {.type = result},
                      .isCpp = true,
                      .isLibrary = true},
                     Strength::Declared, std::nullopt);
}

ir::FunctionId UnitLowering::thunk(GlobalDecl target, const ThunkInfo& adjustment) {
  const auto* method = cast<CXXMethodDecl>(target.getDecl());
  const std::string symbol = written([&](llvm::raw_ostream& out) {
    if (const auto* destructor = dyn_cast<CXXDestructorDecl>(method))
      mangler_->mangleCXXDtorThunk(destructor, target.getDtorType(), adjustment, true, out);
    else
      mangler_->mangleThunk(method, adjustment, true, out);
  });
  const auto [entry, isNew] = symbols_.try_emplace(symbol, unit_.functions.size());
  if (!isNew) return ir::FunctionId(entry->second);
  return addFunction({.name = nameOf(method),
                      .linkName = symbol,
                      .isStatic = !method->isExternallyVisible(),
                      .place = place(method->getLocation(), method->getLocation()),
                      .result = types_.result(method->getReturnType()),
                      .isCpp = true,
                      .isLibrary = true,
                      .isInterpretedOnly = true},
                     Strength::Weak, Origin{Origin::Thunk, target, adjustment});
}

ItaniumVTableContext& UnitLowering::vtables() const {
  return *cast<ItaniumVTableContext>(context_.getVTableContext());
}

std::pair<ir::GlobalId, bool> UnitLowering::namedGlobal(const std::string& symbol, bool isStatic) {
  const auto [entry, isNew] = symbols_.try_emplace(symbol, unit_.globals.size());
  if (isNew)
    addGlobal({.name = symbol, .linkName = symbol, .isStatic = isStatic}, Strength::Declared);
  return {ir::GlobalId(entry->second), isNew};
}

ir::GlobalId UnitLowering::vtable(const CXXRecordDecl* record) {
  const auto [id, isNew] =
      namedGlobal(written([&](llvm::raw_ostream& out) { mangler_->mangleCXXVTable(record, out); }),
                  !record->isExternallyVisible());
  if (!isNew) return id;
  unit_.globals[id].name = "vtable for " + nameOf(record);
  const CXXMethodDecl* key = context_.getCurrentKeyFunction(record);
  if ((key && !key->hasBody()) ||
      record->getTemplateSpecializationKind() == TSK_ExplicitInstantiationDeclaration)
    return id;

  const VTableLayout& layout = vtables().getVTableLayout(record);
  const ArrayRef<VTableComponent> slots = layout.vtable_components();
  std::vector<ir::FunctionId> functions;
  for (uint64_t slot = 0; slot < slots.size(); ++slot) {
    if (!slots[slot].isUsedFunctionPointerKind()) continue;
    const GlobalDecl method = slots[slot].getGlobalDecl();
    const auto* declared = cast<CXXMethodDecl>(method.getDecl());
    if (declared->isPureVirtual() || declared->isDeleted()) continue;
    const auto* adjusted =
        llvm::find_if(layout.vtable_thunks(), [&](const auto& each) { return each.first == slot; });
    functions.push_back(addressed(adjusted == layout.vtable_thunks().end()
                                      ? cppFunction(method)
                                      : thunk(method, adjusted->second)));
  }
  unit_.globals[id].pointsToFunctions = std::move(functions);
  unit_.globals[id].size = slots.size() * sizeof(void*);
  unit_.globalSymbols.strengths[id] = Strength::Defined;
  return id;
}

ir::GlobalId UnitLowering::vtableTable(const CXXRecordDecl* record) {
  const auto [id, isNew] =
      namedGlobal(written([&](llvm::raw_ostream& out) { mangler_->mangleCXXVTT(record, out); }),
                  !record->isExternallyVisible());
  if (!isNew) return id;
  // A table that is used during construction has the functions of that base's own.
  std::vector<ir::GlobalId> tables{vtable(record)};
  record->forallBases([&](const CXXRecordDecl* base) {
    if (base->isDynamicClass()) tables.push_back(vtable(base));
    return true;
  });
  unit_.globalSymbols.strengths[id] = unit_.globalSymbols.strengths[tables.front()];
  unit_.globals[id].pointsToGlobals = std::move(tables);
  return id;
}

ir::GlobalId UnitLowering::typeInfo(QualType type) {
  Qualifiers dropped;
  type = context_.getUnqualifiedArrayType(type.getNonReferenceType(), dropped);
  return namedGlobal(written([&](llvm::raw_ostream& out) { mangler_->mangleCXXRTTI(type, out); }),
                     false)
      .first;
}

ir::GlobalId UnitLowering::guard(const VarDecl* variable) {
  const ir::GlobalId id = namedGlobal(written([&](llvm::raw_ostream& out) {
                                        mangler_->mangleStaticGuardVariable(variable, out);
                                      }),
                                      !variable->isExternallyVisible())
                              .first;
  unit_.globalSymbols.strengths[id] = Strength::Defined;
  return id;
}

} // namespace breakpath::frontend

#include "frontend/lowering/unit.h"

#include "frontend/lowering/function.h"
#include "frontend/lowering/obstacles.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/xxhash.h>

namespace breakpath::frontend {

using namespace clang;

namespace {

/// After a symbolic link, `..` does not undo the name before it.
std::filesystem::path withoutDots(const std::filesystem::path& path) {
  std::filesystem::path normal = path.lexically_normal();
  std::error_code ignored;
  if (normal == path || equivalent(normal, path, ignored) || !exists(path, ignored)) return normal;
  return canonical(path);
}

Strength strengthOf(const NamedDecl* definition) {
  return definition->getMostRecentDecl()->hasAttr<WeakAttr>() ? Strength::Weak : Strength::Defined;
}

const AliasAttr* aliasOf(const NamedDecl* declaration) {
  for (const Decl* each : declaration->redecls())
    if (const auto* alias = each->getAttr<AliasAttr>()) return alias;
  return nullptr;
}

/// An inline definition that leaves the code to another unit is not what the binary runs.
const FunctionDecl* definitionWithCode(const ASTContext& context, const FunctionDecl* function) {
  const FunctionDecl* definition = nullptr;
  if (!function->hasBody(definition)) return nullptr;
  return context.GetGVALinkageForFunction(definition) == GVA_AvailableExternally ? nullptr
                                                                                 : definition;
}

const VarDecl* definitionOf(const VarDecl* variable) {
  if (const VarDecl* definition = variable->getDefinition()) return definition;
  for (const VarDecl* each : variable->redecls())
    if (const VarDecl* tentative = each->getActingDefinition()) return tentative;
  return nullptr;
}

template <ir::Id Id>
void addOnce(std::vector<Id>& ids, Id id) {
  if (!llvm::is_contained(ids, id)) ids.push_back(id);
}

} // namespace

LoweredUnit UnitLowering::lower() {
  const SourceManager& sources = context_.getSourceManager();
  const SourceLocation start = sources.getLocForStartOfFile(sources.getMainFileID());
  unit_.unit.file = file(sources.getPresumedLoc(start, false), start);
  unit_.unit.isGcc = source_.compiler == Compiler::Gcc;
  unit_.unit.hasLibraryAssertions = isBuiltWithAssertions();
  unit_.unit.signedOverflowWraps = context_.getLangOpts().isSignedOverflowDefined();

  unit_.unit.isCpp = context_.getLangOpts().CPlusPlus;

  if (isCpp()) {
    mangler_.reset(ItaniumMangleContext::create(context_, context_.getDiagnostics()));
    if (profile_.initializesStaticsTogether) addUnitInitializer();
  }
  hasUnreadable_ = !skipped_.empty();
  addDefinitions();
  if (hasUnreadable_ && skipped_.empty()) addDefinitions();
  return std::move(unit_);
}

void UnitLowering::addDefinitions() {
  if (isCpp()) {
    addCppDefinitions(context_.getTranslationUnitDecl());
  } else {
    for (const Decl* declaration : context_.getTranslationUnitDecl()->decls())
      if (isa<FunctionDecl, VarDecl>(declaration)) addDefinition(cast<NamedDecl>(declaration));
  }
  while (!pendingBodies_.empty() || !pendingInitializers_.empty()) {
    for (; !pendingBodies_.empty(); pendingBodies_.pop_front())
      lowerBody(pendingBodies_.front().first, pendingBodies_.front().second);
    for (; !pendingInitializers_.empty(); pendingInitializers_.pop_front())
      findPointees(pendingInitializers_.front().first, pendingInitializers_.front().second);
  }
}

std::string UnitLowering::whyUnreadable(const FunctionDecl* definition) const {
  const auto skipped = skipped_.find(definition);
  return skipped != skipped_.end() ? skipped->second : obstacleIn(*definition);
}

/// Whether it belongs in the unit even if no code that was lowered refers to it.
bool UnitLowering::isWanted(const FunctionDecl* definition) const {
  return context_.DeclMustBeEmitted(definition) ||
         (hasUnreadable_ && definition->doesThisDeclarationHaveABody() &&
          !isInSystemHeader(definition) && !definition->isConsteval() &&
          whyUnreadable(definition).empty());
}

/// Adds what can be reached from outside the unit.
void UnitLowering::addDefinition(const NamedDecl* declaration) {
  const auto* asFunction = dyn_cast<FunctionDecl>(declaration);
  if (wanted_ && !wanted_->contains(linkName(declaration)) && !declaration->hasAttr<UsedAttr>())
    return;
  const auto add = [&]() -> uint32_t {
    if (asFunction) return function(asFunction);
    return global(cast<VarDecl>(declaration));
  };
  if (declaration->hasAttr<AliasAttr>()) {
    if (!declaration->isExternallyVisible() || declaration->hasAttr<WeakRefAttr>()) return;
    const SymbolTable::Alias alias{add(), strengthOf(declaration)};
    SymbolTable& table = asFunction ? unit_.functionSymbols : unit_.globalSymbols;
    table.aliases[declaration->getNameAsString()] = alias;
  } else if (asFunction ? isWanted(asFunction) : context_.DeclMustBeEmitted(declaration)) {
    add();
  }
}

void UnitLowering::lowerBody(ir::FunctionId id, const Origin& origin) {
  Body body = lowerFunction(*this, origin, unit_.functions[id].function);
  // The body may have taken its own address.
  body.function.addressTaken = unit_.functions[id].function.addressTaken;
  unit_.functions[id] = std::move(body);
}

const NamedDecl* UnitLowering::aliasTarget(const NamedDecl* declaration) const {
  const AliasAttr* alias = aliasOf(declaration);
  if (!alias) return nullptr;
  const DeclarationName name(&context_.Idents.get(alias->getAliasee()));
  for (const NamedDecl* found : context_.getTranslationUnitDecl()->lookup(name))
    if (found->getKind() == declaration->getKind()) return found;
  return nullptr;
}

std::string UnitLowering::linkName(const NamedDecl* declaration) const {
  if (const AliasAttr* alias = aliasOf(declaration)) return alias->getAliasee().str();
  if (const auto* label = declaration->getMostRecentDecl()->getAttr<AsmLabelAttr>())
    return label->getLabel().str();
  if (const auto* variable = dyn_cast<VarDecl>(declaration);
      variable && isCpp() && mangler_->shouldMangleDeclName(variable))
    return mangled(variable);
  StringRef name = declaration->getName();
  if (const auto* function = dyn_cast<FunctionDecl>(declaration)) {
    const unsigned builtin = function->getBuiltinID();
    // Type-generic ones, such as `__builtin_isnan`, stand for macros.
    if (builtin != 0 && context_.BuiltinInfo.isLibFunction(builtin) &&
        !context_.BuiltinInfo.hasCustomTypechecking(builtin))
      name.consume_front("__builtin_");
  }
  return name.str();
}

ir::FunctionId UnitLowering::function(const FunctionDecl* declaration) {
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(declaration))
    return cppFunction({constructor, Ctor_Complete});
  if (const auto* destructor = dyn_cast<CXXDestructorDecl>(declaration))
    return cppFunction({destructor, Dtor_Complete});
  if (isCpp() && mangler_->shouldMangleCXXName(declaration) &&
      !declaration->getMostRecentDecl()->hasAttr<AsmLabelAttr>())
    return cppFunction(declaration);
  const auto id = ir::FunctionId(unit_.functions.size());
  const auto [entry, isNew] = ids_.try_emplace(declaration->getCanonicalDecl(), id);
  if (!isNew) return ir::FunctionId(entry->second);
  if (const NamedDecl* target = aliasTarget(declaration); target && !aliasOf(target)) {
    const ir::FunctionId targetId = function(cast<FunctionDecl>(target));
    ids_[declaration->getCanonicalDecl()] = targetId;
    return targetId;
  }

  const FunctionDecl* definition = definitionWithCode(context_, declaration);
  const FunctionDecl* latest = declaration->getMostRecentDecl();
  const FunctionDecl* shown = definition ? definition : latest;
  ir::Function function{
      .name = shown->getNameAsString(),
      .linkName = linkName(shown),
      .isStatic = definition && !shown->isExternallyVisible(),
      .isVariadic = shown->isVariadic(),
      .runsAtStart = latest->hasAttr<ConstructorAttr>(),
      .runsAtExit = latest->hasAttr<DestructorAttr>(),
      .place = place(shown->getSourceRange(), shown->getLocation()),
      .result = types_.result(shown->getReturnType()),
      .isCpp = isCpp(),
      .isLibrary = wanted_ || (isCpp() && isInSystemHeader(shown)),
  };
  if (function.name == "__builtin_" + function.linkName) function.name = function.linkName;
  function.isInterpretedOnly = function.isLibrary;
  if (!definition) return addFunction(std::move(function), Strength::Declared, std::nullopt);
  return addFunction(std::move(function), wanted_ ? Strength::Weak : strengthOf(definition),
                     Origin{.declaration = definition});
}

ir::FunctionId UnitLowering::addFunction(ir::Function function, Strength strength,
                                         const std::optional<Origin>& origin) {
  const auto id = ir::FunctionId(unit_.functions.size());
  if (origin && origin->kind == Origin::Definition)
    function.whyUnreadable = whyUnreadable(cast<FunctionDecl>(origin->declaration.getDecl()));
  const bool isUnreadable = function.isUnreadable();
  hasUnreadable_ |= isUnreadable;
  function.isInterpretedOnly &= !isUnreadable;
  unit_.functions.push_back({.function = std::move(function)});
  unit_.functionSymbols.strengths.push_back(strength);
  if (origin && !isUnreadable) pendingBodies_.emplace_back(id, *origin);
  return id;
}

ir::FunctionId UnitLowering::addressedFunction(const FunctionDecl* declaration) {
  return addressed(function(declaration));
}

ir::FunctionId UnitLowering::addressed(ir::FunctionId function) {
  unit_.functions[function].function.addressTaken = true;
  return function;
}

ir::GlobalId UnitLowering::addGlobal(ir::Global global, Strength strength) {
  unit_.globals.push_back(std::move(global));
  unit_.globalSymbols.strengths.push_back(strength);
  return ir::GlobalId(unit_.globals.size() - 1);
}

ir::GlobalId UnitLowering::global(const VarDecl* declaration) {
  const VarDecl* key = declaration->getCanonicalDecl();
  if (const auto known = ids_.find(key); known != ids_.end()) return ir::GlobalId(known->second);
  if (const NamedDecl* target = aliasTarget(declaration); target && !aliasOf(target))
    return global(cast<VarDecl>(target));

  const VarDecl* definition = aliasOf(declaration) ? nullptr : definitionOf(declaration);
  const VarDecl* shown = definition ? definition : declaration->getMostRecentDecl();
  ir::Global global{
      .name = shown->getNameAsString(),
      .linkName = linkName(shown),
      .typeName = types_.name(shown->getType()),
      .size = types_.size(shown->getType()),
      .place = place(shown->getLocation(), shown->getLocation()),
      .isStatic = definition && !shown->isExternallyVisible(),
      .isThreadLocal = shown->getTLSKind() != VarDecl::TLS_None,
  };
  if (const auto* owner = dyn_cast<FunctionDecl>(shown->getDeclContext());
      owner && shown->isStaticLocal())
    global.function = function(owner);
  Strength strength = definition ? strengthOf(definition) : Strength::Declared;
  // Under -fcommon, a definition without an initializer gives way to one that has it.
  if (definition && !definition->hasInit() && strength == Strength::Defined)
    strength = Strength::Tentative;
  if (shown->hasInit() && shown->hasFlexibleArrayInit(context_))
    global.size += shown->getFlexibleArrayInitChars(context_).getQuantity();

  const ir::GlobalId id = addGlobal(std::move(global), strength);
  ids_[key] = id;
  if (isCpp() && definition) addLifetime(definition);
  if (!isCpp() && shown->hasInit()) pendingInitializers_.emplace_back(id, shown->getInit());
  return id;
}

void UnitLowering::findPointees(ir::GlobalId holder, const Stmt* initializer) {
  if (!initializer || isa<UnaryExprOrTypeTraitExpr>(initializer)) return;
  if (const auto* expression = dyn_cast<Expr>(initializer))
    initializer = expression->IgnoreParens();

  if (const auto* read = dyn_cast<CastExpr>(initializer);
      read && read->getCastKind() == CK_LValueToRValue) {
    const Expr* object = read->getSubExpr()->IgnoreParens();
    if (const auto* literal = dyn_cast<CompoundLiteralExpr>(object))
      return findPointees(holder, literal->getInitializer());
    if (const auto* constant = dyn_cast_or_null<VarDecl>(object->getReferencedDeclOfCallee());
        constant && constant->getAnyInitializer() != read)
      return findPointees(holder, constant->getAnyInitializer());
  }
  if (const auto* literal = dyn_cast<CompoundLiteralExpr>(initializer)) {
    const ir::GlobalId unnamed =
        addGlobal({.typeName = types_.name(literal->getType()),
                   .size = types_.size(literal->getType()),
                   .place = place(literal->getSourceRange(), literal->getExprLoc()),
                   .isStatic = true},
                  Strength::Defined);
    unit_.globals[holder].pointsToGlobals.push_back(unnamed);
    return findPointees(unnamed, literal->getInitializer());
  }
  if (const auto* reference = dyn_cast<DeclRefExpr>(initializer)) {
    if (const auto* target = dyn_cast<FunctionDecl>(reference->getDecl())) {
      if (reference->getType()->isFunctionType())
        addOnce(unit_.globals[holder].pointsToFunctions, addressedFunction(target));
    } else if (const auto* variable = dyn_cast<VarDecl>(reference->getDecl());
               variable && variable->hasGlobalStorage()) {
      const ir::GlobalId id = global(variable);
      addOnce(unit_.globals[holder].pointsToGlobals, id);
    }
  }
  if (const auto* text = dyn_cast<StringLiteral>(initializer))
    unit_.globals[holder].literalsHash =
        unit_.globals[holder].literalsHash * 31 + llvm::xxh3_64bits(text->getBytes());
  for (const Stmt* child : initializer->children()) findPointees(holder, child);
}

ir::LiteralId UnitLowering::literal(const std::string& bytes) {
  const auto [entry, isNew] = literals_.try_emplace(bytes, ir::LiteralId(unit_.literals.size()));
  if (isNew) unit_.literals.push_back(bytes);
  return entry->second;
}

ir::FileId UnitLowering::file(const PresumedLoc& presumed, SourceLocation location) {
  const auto [entry, isNew] =
      files_.try_emplace(presumed.getFilename(), ir::FileId(unit_.files.size()));
  if (!isNew) return entry->second;
  const SourceManager& sources = context_.getSourceManager();
  ir::File file{.path = withoutDots(source_.directory / presumed.getFilename()),
                .isSystemHeader = sources.isInSystemHeader(location)};
  if (presumed.getFileID().isValid()) {
    const StringRef text = sources.getBufferData(presumed.getFileID());
    file.md5 = llvm::MD5::hash(llvm::arrayRefFromStringRef(text)).digest().str();
  }
  unit_.files.push_back(std::move(file));
  return entry->second;
}

ir::Place UnitLowering::place(SourceRange range, SourceLocation caret) {
  const SourceManager& sources = context_.getSourceManager();
  if (caret.isInvalid()) caret = range.getBegin();
  const PresumedLoc presumed = sources.getPresumedLoc(caret);
  if (presumed.isInvalid()) return {};
  ir::Place place{.file = file(presumed, sources.getExpansionLoc(caret)),
                  .caret = {presumed.getLine(), presumed.getColumn()}};

  // An expression may span an `#include` or a `#line`, but a place lies in one file.
  const auto positionOf = [&](SourceLocation location) {
    const PresumedLoc at = sources.getPresumedLoc(location);
    if (at.isInvalid() || at.getFilename() != presumed.getFilename()) return place.caret;
    return ir::Position{at.getLine(), at.getColumn()};
  };
  place.begin = std::min(positionOf(range.getBegin()), place.caret);
  place.end = place.caret;
  if (range.getEnd().isValid()) {
    const SourceLocation last = sources.getExpansionRange(range.getEnd()).getEnd();
    const int length = Lexer::MeasureTokenLength(last, sources, context_.getLangOpts());
    place.end = std::max(positionOf(last.getLocWithOffset(std::max(length, 1) - 1)), place.caret);
  }
  return place;
}

SourceLocation UnitLowering::tokenAfter(SourceLocation location) const {
  const std::optional<Token> next =
      Lexer::findNextToken(location, context_.getSourceManager(), context_.getLangOpts());
  return next ? next->getLocation() : location;
}

const FunctionDecl* UnitLowering::cleanupOf(const VarDecl* variable) {
  const auto* cleanup = variable->getAttr<CleanupAttr>();
  return cleanup ? cleanup->getFunctionDecl() : nullptr;
}

bool UnitLowering::isPointerUnion(QualType type) const {
  const RecordDecl* record = type->getAsRecordDecl();
  return record && record->hasAttr<TransparentUnionAttr>() && !record->field_empty() &&
         record->field_begin()->getType()->isPointerType() &&
         context_.getSourceManager().isInSystemHeader(record->getLocation());
}

} // namespace breakpath::frontend

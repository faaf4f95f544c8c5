// Walks the declarations of the user's own files.
#include "frontend/api/usage.h"
#include "frontend/driver/compile.h"
#include "support/cancellation.h"
#include "support/error.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/thread.h>

#include <fmt/core.h>

namespace breakpath::frontend::api {
namespace {

using namespace clang;

std::filesystem::path pathOf(OptionalFileEntryRef file) {
  return file ? file->getFileEntry().tryGetRealPathName().str() : "";
}

/// `text` in the namespaces of a declaration.
std::string inScopeOf(const Decl& declaration, std::string text) {
  for (const DeclContext* scope = declaration.getDeclContext(); scope; scope = scope->getParent())
    if (const auto* space = dyn_cast<NamespaceDecl>(scope))
      text = fmt::format("{}namespace {} {{\n{}\n}}", space->isInline() ? "inline " : "",
                         space->getNameAsString(), text);
  return text;
}

std::optional<int64_t> successOf(const FunctionDecl& function) {
  if (!function.getBody()) return std::nullopt;
  for (const Stmt* statement : function.getBody()->children()) {
    const auto* exit = dyn_cast_or_null<ReturnStmt>(statement);
    if (!exit || !exit->getRetValue()) continue;
    Expr::EvalResult result;
    if (!exit->getRetValue()->EvaluateAsInt(result, function.getASTContext())) break;
    return result.Val.getInt().extOrTrunc(64).getSExtValue();
  }
  return std::nullopt;
}

class IncludeWatcher : public PPCallbacks {
public:
  using Note = std::function<void(SourceLocation, const Header&)>;
  explicit IncludeWatcher(Note note) : note_(std::move(note)) {}

  void InclusionDirective(SourceLocation hash, const Token&, StringRef name, bool isAngled,
                          CharSourceRange, OptionalFileEntryRef file, StringRef, StringRef,
                          const Module*, bool, SrcMgr::CharacteristicKind kind) override {
    note_(hash, {isAngled ? '<' + name.str() + '>' : '"' + name.str() + '"',
                 SrcMgr::isSystem(kind) ? "" : pathOf(file)});
  }

private:
  Note note_;
};

class UnitReader : public AstReader {
public:
  UnitReader(Api& api, std::set<std::string>& known) : api_(api), known_(known) {}

  void start(Preprocessor& preprocessor) override {
    api_.units.back() = {};
    sources_ = &preprocessor.getSourceManager();
    assertions_.watch(preprocessor);
    preprocessor.addPPCallbacks(
        std::make_unique<IncludeWatcher>([this](SourceLocation hash, const Header& header) {
          if (sources_->isWrittenInMainFile(hash)) api_.units.back().includes.push_back(header);
          if (!header.path.empty()) headers_.try_emplace(header.path, header);
        }));
  }

  void read(ASTContext& context) override {
    types_.emplace(context, api_);
    readScope(*context.getTranslationUnitDecl());
  }

private:
  void readScope(const DeclContext& scope) {
    for (const Decl* each : scope.decls()) {
      if (each->isImplicit() || each->getLocation().isInvalid() ||
          sources_->isInSystemHeader(each->getLocation()))
        continue;
      if (const auto* pattern = dyn_cast<TemplateDecl>(each)) each = pattern->getTemplatedDecl();
      if (!each) continue;
      if (const auto* type = dyn_cast<TypeDecl>(each)) readType(*type);
      if (const auto* function = dyn_cast<FunctionDecl>(each))
        readFunction(*function);
      else if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(each))
        readScope(*cast<DeclContext>(each));
    }
  }

  void readType(const TypeDecl& type) {
    const auto* tag = dyn_cast<TagDecl>(&type);
    const auto* object = dyn_cast<CXXRecordDecl>(&type);
    if (!tag || types_->context.getLangOpts().CPlusPlus) api_.names.insert(type.getNameAsString());
    const bool hasCode =
        object && (object->isDependentContext() ||
                   llvm::any_of(object->methods(), [](auto* each) { return !each->isImplicit(); }));
    if (!sources_->isInMainFile(type.getLocation()) || hasCode || type.isInAnonymousNamespace() ||
        !type.getDeclContext()->getRedeclContext()->isFileContext() ||
        (tag && !tag->getIdentifier() && !tag->isFreeStanding()))
      return;
    PrintingPolicy policy = types_->policy();
    policy.Indentation = 1;
    TypeDeclaration declaration{{type.getNameAsString()}};
    if (const auto* alias = dyn_cast<TypedefNameDecl>(&type)) {
      tag = alias->getUnderlyingType()->getAsTagDecl();
      policy.IncludeTagDefinition = tag && !tag->getIdentifier();
    }
    if (const auto* enumeration = dyn_cast_or_null<EnumDecl>(tag))
      for (const EnumConstantDecl* each : enumeration->enumerators())
        declaration.names.push_back(each->getNameAsString());
    llvm::raw_string_ostream out(declaration.text);
    type.print(out, policy);
    declaration.text = inScopeOf(type, declaration.text + ';');
    api_.units.back().types.push_back(std::move(declaration));
  }

  Header headerOf(const FunctionDecl& function) const {
    Header header;
    for (const FunctionDecl* each : function.redecls())
      if (const auto found = headers_.find(pathOf(sources_->getFileEntryRefForID(
              sources_->getFileID(sources_->getExpansionLoc(each->getLocation())))));
          found != headers_.end() && (header.spelling.empty() || each->isFirstDecl()))
        header = found->second;
    return header;
  }

  void readParameters(const FunctionDecl& declaration, Function& function) {
    std::vector<std::string> spellings;
    for (const ParmVarDecl* each : declaration.parameters()) {
      const auto* array = types_->context.getAsConstantArrayType(each->getOriginalType());
      function.parameters.push_back({each->getNameAsString(), types_->read(each->getType()),
                                     types_->keyOf(*each), each->hasDefaultArg(),
                                     array ? array->getZExtSize() : 0});
      spellings.push_back(function.parameters.back().type->spelling());
    }
    if (function.isVariadic) spellings.emplace_back("...");
    const std::string list = llvm::join(spellings, ", ");
    function.signature = fmt::format("({}){}", list, function.isConst ? " const" : "");
    if (function.role != Function::Free || !function.isExternal || declaration.isInlined()) return;
    function.prototype =
        (function.isCpp && declaration.isExternC() ? "extern \"C\" " : "") +
        std::string(declaration.getReturnType().isConstQualified() ? "const " : "") +
        function.result->declare(
            fmt::format("{}({})", function.shortName, list.empty() ? "void" : list));
    function.prototype = inScopeOf(declaration, function.prototype + ';');
  }

  void readFunction(const FunctionDecl& declaration) {
    api_.names.insert(declaration.getNameAsString());
    api_.units.back().hasMain |= declaration.isMain();
    if (!declaration.isThisDeclarationADefinition() || declaration.isDeleted() ||
        isa<CXXDestructorDecl, CXXDeductionGuideDecl>(declaration) || declaration.isMain() ||
        !known_.insert(types_->keyOf(declaration)).second)
      return;
    Function function{.name = types_->nameOf(declaration),
                      .shortName = declaration.getNameAsString(),
                      .key = types_->keyOf(declaration),
                      .unit = api_.units.size() - 1,
                      .isCpp = types_->context.getLangOpts().CPlusPlus != 0,
                      .result = types_->read(declaration.getReturnType()),
                      .isVariadic = declaration.isVariadic(),
                      .isTemplate = declaration.isDependentContext(),
                      .header = headerOf(declaration)};
    function.isExternal = declaration.isExternallyVisible() ||
                          (declaration.isInlined() && !function.header.spelling.empty());
    for (const Decl* each = &declaration; each->getDeclContext()->isRecord();
         each = cast<Decl>(each->getDeclContext()))
      function.isPrivate |= each->getCanonicalDecl()->getAccess() != AS_public;
    if (const auto* method = dyn_cast<CXXMethodDecl>(&declaration)) {
      function.role = isa<CXXConstructorDecl>(method) ? Function::Constructor
                      : method->isStatic()            ? Function::StaticMethod
                                                      : Function::Method;
      function.owner = types_->read(types_->context.getRecordType(method->getParent()));
      function.isConst = method->isConst();
    }
    readParameters(declaration, function);
    if (!function.isTemplate) {
      function.preconditions = assertions_.atEntryOf(declaration);
      function.success = successOf(declaration);
      function.effects = readUsages(declaration, assertions_, *types_, api_);
    }
    api_.functions.push_back(std::move(function));
  }

  Api& api_;
  std::set<std::string>& known_;
  const SourceManager* sources_ = nullptr;
  Assertions assertions_;
  std::map<std::filesystem::path, Header> headers_;
  std::optional<TypeReader> types_;
};

} // namespace

Api readApi(const std::vector<SourceUnit>& units, const ParseMonitor& monitor) {
  Api api;
  std::set<std::string> known;
  llvm::thread(parserStackSize, [&] {
    for (const SourceUnit& unit : units) {
      api.units.emplace_back();
      UnitReader reader(api, known);
      try {
        readAst(unit, monitor, reader);
      } catch (const UserError& error) {
        api.units.back().error = error.what();
      } catch (const Cancelled&) {
        return;
      }
    }
  }).join();
  if (monitor.isStopped()) throw Cancelled();
  std::map<std::string, unsigned> counts;
  for (const Function& function : api.functions) ++counts[function.name];
  for (Function& function : api.functions)
    function.isOverloaded = function.isCpp && counts[function.name] > 1;
  return api;
}

} // namespace breakpath::frontend::api

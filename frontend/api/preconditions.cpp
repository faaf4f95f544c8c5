#include "frontend/api/preconditions.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/Preprocessor.h>

#include <fmt/core.h>

namespace breakpath::frontend::api {
namespace {

using namespace clang;

std::string textOf(SourceRange range, const ASTContext& context) {
  const SourceManager& sources = context.getSourceManager();
  return Lexer::getSourceText(sources.getExpansionRange(range), sources, context.getLangOpts())
      .str();
}

/// Puts a condition into the terms of a caller.
class Translation {
public:
  explicit Translation(const FunctionDecl& function) : function_(function) {
    for (const ParmVarDecl* each : function.parameters())
      meanings_[each->getNameAsString()] = fmt::format("${}$", each->getFunctionScopeIndex());
  }

  void declare(const VarDecl& local) {
    const bool isPlain = local.getInit() && local.getType()->isScalarType() &&
                         !local.isStaticLocal() && !isa<InitListExpr>(local.getInit());
    const std::optional<std::string> value =
        isPlain ? translate(textOf(local.getInit()->getSourceRange(), function_.getASTContext()))
                : std::nullopt;
    meanings_[local.getNameAsString()] =
        value ? fmt::format("(({})({}))", local.getType().getAsString(), *value) : "";
  }

  /// Nothing if a caller cannot say it.
  std::optional<std::string> translate(const std::string& source) const {
    Lexer lexer({}, function_.getASTContext().getLangOpts(), source.data(), source.data(),
                source.data() + source.size());
    std::string text;
    Token token, previous;
    previous.startToken();
    for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
      if (token.isOneOf(tok::equal, tok::plusplus, tok::minusminus)) return std::nullopt;
      std::string word(lexer.getBufferLocation() - token.getLength(), token.getLength());
      std::ranges::replace(word, '$', '?');
      if (token.is(tok::raw_identifier) &&
          !previous.isOneOf(tok::period, tok::arrow, tok::coloncolon))
        word = meaningOf(word);
      if (word.empty()) return std::nullopt;
      if (!text.empty() && (token.hasLeadingSpace() || token.isAtStartOfLine())) text += ' ';
      text += word;
      previous = token;
    }
    return text;
  }

private:
  std::string meaningOf(const std::string& name) const {
    if (const auto known = meanings_.find(name); known != meanings_.end()) return known->second;
    const bool hasObject = isa<CXXMethodDecl>(function_) && !isa<CXXConstructorDecl>(function_);
    if (name == "this") return hasObject ? "(&$this$)" : "";
    const IdentifierInfo& identifier = function_.getASTContext().Idents.get(name);
    std::vector<const DeclContext*> scopes;
    for (const DeclContext* scope = function_.getDeclContext(); scope; scope = scope->getParent()) {
      scopes.push_back(scope);
      if (const auto* type = dyn_cast<CXXRecordDecl>(scope))
        type->forallBases([&](const CXXRecordDecl* base) { return scopes.push_back(base), true; });
    }
    for (const DeclContext* scope : scopes)
      for (const NamedDecl* found : scope->getRedeclContext()->lookup(&identifier)) {
        if (found->isCXXInstanceMember()) return hasObject ? "$this$." + name : "";
        if (!scope->getRedeclContext()->isTranslationUnit() && !found->isInAnonymousNamespace())
          return found->getQualifiedNameAsString();
      }
    return name;
  }

  const FunctionDecl& function_;
  std::map<std::string, std::string> meanings_;
};

} // namespace

class Assertions::Watcher : public PPCallbacks {
public:
  Watcher(Assertions& assertions, const Preprocessor& preprocessor)
      : assertions_(assertions), preprocessor_(preprocessor) {}

  void MacroExpands(const Token& name, const MacroDefinition&, SourceRange range,
                    const MacroArgs* arguments) override {
    const std::string macro = name.getIdentifierInfo()->getName().lower();
    if (!arguments || arguments->getNumMacroArguments() == 0 || range.getBegin().isMacroID() ||
        !StringRef(macro).contains("assert") || StringRef(macro).contains("static"))
      return;
    // ASSERT_EQ and its kin have no condition of their own.
    const bool isPlain = macro.ends_with("assert") || macro.ends_with("_msg") ||
                         macro.ends_with("_message") || macro.ends_with("_true");
    std::string condition;
    for (const Token* each = arguments->getUnexpArgument(0); isPlain && each->isNot(tok::eof);
         ++each)
      condition += (each->hasLeadingSpace() ? " " : "") + preprocessor_.getSpelling(*each);
    assertions_.uses_.try_emplace(range.getBegin(), Use{range.getEnd(), condition});
  }

private:
  Assertions& assertions_;
  const Preprocessor& preprocessor_;
};

void Assertions::watch(Preprocessor& preprocessor) {
  uses_.clear();
  sources_ = &preprocessor.getSourceManager();
  preprocessor.addPPCallbacks(std::make_unique<Watcher>(*this, preprocessor));
}

const Assertions::Use* Assertions::useAround(SourceLocation location) const {
  location = sources_->getExpansionLoc(location);
  const auto after = uses_.upper_bound(location);
  if (after == uses_.begin() || std::prev(after)->second.end < location) return nullptr;
  return &std::prev(after)->second;
}

bool Assertions::holds(SourceLocation location) const { return useAround(location) != nullptr; }

std::vector<std::string> Assertions::atEntryOf(const FunctionDecl& function) const {
  const auto* body = dyn_cast_or_null<CompoundStmt>(function.getBody());
  if (!body) return {};
  Translation translation(function);
  std::vector<std::string> conditions;
  const auto add = [&](const std::string& source) {
    const std::optional<std::string> condition = translation.translate(source);
    if (condition && StringRef(*condition).contains('$')) conditions.push_back(*condition);
  };
  auto next = uses_.lower_bound(sources_->getExpansionLoc(body->getLBracLoc()));
  const auto addUsesBefore = [&](SourceLocation end) {
    for (; next != uses_.end() && next->first < sources_->getExpansionLoc(end); ++next)
      add(next->second.condition);
  };
  for (const Stmt* statement : body->body()) {
    addUsesBefore(statement->getBeginLoc());
    const auto* discarded = dyn_cast<CStyleCastExpr>(statement);
    if (holds(statement->getBeginLoc()) || isa<NullStmt>(statement) ||
        (discarded && !discarded->HasSideEffects(function.getASTContext())))
      continue;
    const auto* declarations = dyn_cast<DeclStmt>(statement);
    if (!declarations) return conditions;
    for (const Decl* each : declarations->decls())
      if (const auto* local = dyn_cast<VarDecl>(each)) translation.declare(*local);
  }
  addUsesBefore(body->getRBracLoc());
  return conditions;
}

} // namespace breakpath::frontend::api

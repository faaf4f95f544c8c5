#include "frontend/driver/parse_errors.h"

#include "support/text.h"

#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>

#include <fmt/core.h>

namespace breakpath::frontend {
namespace {

/// A lambda or a local class is a part of the function around it.
const clang::FunctionDecl* outermostFunction(const clang::DeclContext* scope) {
  const clang::FunctionDecl* outermost = nullptr;
  for (; scope; scope = scope->getLexicalParent())
    if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(scope)) outermost = function;
  return outermost;
}

/// A name that starts with an underscore may be built into the other compiler.
bool pointsToMissingFlag(const clang::Diagnostic& diagnostic, llvm::StringRef message) {
  const unsigned id = diagnostic.getID();
  return (id == clang::diag::err_undeclared_var_use || id == clang::diag::err_unknown_typename) &&
         !message.contains("'_");
}

} // namespace

std::string keyOfBody(const clang::FunctionDecl& function) {
  const clang::FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  const clang::FunctionDecl& written = pattern ? *pattern : function;
  // One macro may define several.
  return written.getLocation().printToString(function.getASTContext().getSourceManager()) + ' ' +
         written.getNameAsString();
}

void ParseErrors::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                   const clang::Diagnostic& diagnostic) {
  if (level < clang::DiagnosticsEngine::Error) return;
  clang::PresumedLoc at;
  if (diagnostic.hasSourceManager())
    at = diagnostic.getSourceManager().getPresumedLoc(diagnostic.getLocation());
  llvm::SmallString<128> message;
  diagnostic.FormatDiagnostic(message);
  constexpr unsigned shown = 5;
  if (++NumErrors <= shown) {
    const std::string place =
        at.isValid() ? fmt::format("{}:{}:{}: ", at.getFilename(), at.getLine(), at.getColumn())
                     : "";
    text_ += "\n  " + forTerminal(place + message.c_str());
  }

  const clang::FunctionDecl* function = parser_ ? outermostFunction(parser_->CurContext) : nullptr;
  if (!function || at.isInvalid() || level == clang::DiagnosticsEngine::Fatal) {
    areAllInBodies_ = false;
    return;
  }
  // The errors after the first of a body may only follow from it.
  const auto [fault, isFirst] = faultyBodies_.try_emplace(keyOfBody(*function));
  if (!isFirst) return;
  areAllInBodies_ &= !pointsToMissingFlag(diagnostic, message);
  fault->second =
      diagnostic.getID() == clang::diag::err_function_definition_not_allowed
          ? fmt::format("it has a nested function at line {}", at.getLine())
          : fmt::format("Clang cannot parse line {} ({})", at.getLine(), message.c_str());
}

} // namespace breakpath::frontend

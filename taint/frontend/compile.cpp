#include "taint/frontend/compile.h"

#include "support/error.h"
#include "support/text.h"
#include "taint/frontend/flags.h"
#include "taint/frontend/unit.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <optional>
#include <utility>

namespace breakpath::taint::frontend {
namespace {

class FirstErrors : public clang::DiagnosticConsumer {
public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    constexpr unsigned shown = 5;
    if (level < clang::DiagnosticsEngine::Error || ++NumErrors > shown) return;
    std::string line;
    if (diagnostic.hasSourceManager() && diagnostic.getLocation().isValid()) {
      const clang::PresumedLoc at =
          diagnostic.getSourceManager().getPresumedLoc(diagnostic.getLocation());
      line = std::string(at.getFilename()) + ':' + std::to_string(at.getLine()) + ':' +
             std::to_string(at.getColumn()) + ": ";
    }
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    text_ += "\n  " + forTerminal(line + message.c_str());
  }

  const std::string& text() const { return text_; }

private:
  std::string text_;
};

/// Shows the user's code the macros that GCC showed it, so that the same branches of `#if` are
/// taken. System headers still see Clang, or they would use what only GCC can parse.
class GccDisguise : public clang::PPCallbacks {
public:
  GccDisguise(clang::Preprocessor& preprocessor, std::string version)
      : preprocessor_(preprocessor), version_(std::move(version)) {}

  void FileChanged(clang::SourceLocation location, FileChangeReason,
                   clang::SrcMgr::CharacteristicKind kind, clang::FileID) override {
    if (hidden_.empty()) {
      if (!preprocessor_.isMacroDefined("__clang__")) return;
      prepare();
    }
    if (isWorn_ != clang::SrcMgr::isSystem(kind)) return;
    isWorn_ = !isWorn_;
    for (auto& [name, macro] : hidden_) {
      clang::MacroInfo* shown = std::exchange(macro, preprocessor_.getMacroInfo(name));
      if (shown) {
        preprocessor_.appendDefMacroDirective(name, shown);
      } else {
        preprocessor_.appendMacroDirective(name, new (preprocessor_.getPreprocessorAllocator())
                                                     clang::UndefMacroDirective(location));
      }
    }
  }

private:
  void prepare() {
    for (const char* name : {"__clang__", "__clang_major__", "__clang_minor__",
                             "__clang_patchlevel__", "__clang_version__", "__llvm__"})
      hidden_.emplace_back(preprocessor_.getIdentifierInfo(name), nullptr);
    const auto define = [&](const char* name, clang::tok::TokenKind kind, llvm::StringRef text) {
      clang::Token token;
      token.startToken();
      token.setKind(kind);
      preprocessor_.CreateString(text, token);
      clang::MacroInfo* macro = preprocessor_.AllocateMacroInfo(token.getLocation());
      macro->setTokens({token}, preprocessor_.getPreprocessorAllocator());
      macro->setDefinitionEndLoc(token.getLocation());
      hidden_.emplace_back(preprocessor_.getIdentifierInfo(name), macro);
    };
    define("__VERSION__", clang::tok::string_literal, '"' + version_ + '"');
    llvm::StringRef rest = version_;
    for (const char* name : {"__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"}) {
      const auto [number, after] = rest.split('.');
      define(name, clang::tok::numeric_constant, number.empty() ? "0" : number);
      rest = after;
    }
  }

  clang::Preprocessor& preprocessor_;
  std::string version_;
  /// The definitions that are not in force, or null for none.
  std::vector<std::pair<clang::IdentifierInfo*, clang::MacroInfo*>> hidden_;
  bool isWorn_ = false;
};

class LowerAction : public clang::ASTFrontendAction {
public:
  LowerAction(const SourceUnit& unit, bool isDisguised) : unit_(unit), isDisguised_(isDisguised) {}

  std::optional<LoweredUnit> result;

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&,
                                                        llvm::StringRef) override {
    return std::make_unique<clang::ASTConsumer>();
  }

  void ExecuteAction() override {
    clang::CompilerInstance& compiler = getCompilerInstance();
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    if (isDisguised_)
      preprocessor.addPPCallbacks(std::make_unique<GccDisguise>(preprocessor, unit_.gccVersion));
    ASTFrontendAction::ExecuteAction();
    if (!compiler.getDiagnostics().hasErrorOccurred())
      result = UnitLowering(compiler.getASTContext(), unit_).lower();
  }

  const SourceUnit& unit_;
  bool isDisguised_;
};

std::optional<LoweredUnit> run(const SourceUnit& unit, bool isDisguised, FirstErrors& errors) {
  const std::vector<std::string> arguments = driverArguments(unit);
  std::vector<const char*> words;
  words.reserve(arguments.size());
  for (const std::string& argument : arguments) words.push_back(argument.c_str());

  // Unlike the default one, this file system has a working directory of its own.
  const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files(
      llvm::vfs::createPhysicalFileSystem().release());
  if (files->setCurrentWorkingDirectory(unit.directory.native())) {
    throw UserError("The folder " + forTerminal(unit.directory.string()) + ", where " +
                        forTerminal(unit.file.string()) + " was compiled, does not exist.",
                    "Build the program again from where its sources are now.");
  }

  clang::CreateInvocationOptions options;
  options.VFS = files;
  options.Diags =
      clang::CompilerInstance::createDiagnostics(new clang::DiagnosticOptions, &errors, false);
  std::shared_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(words, options);
  if (!invocation || errors.getNumErrors() > 0) return std::nullopt;
  const llvm::Triple target(invocation->getTargetOpts().Triple);
  if (!target.isArch64Bit() || target.isX32()) {
    throw UserError(forTerminal(unit.file.string()) + " was compiled for 32-bit pointers.",
                    "Build the program for x86-64.");
  }
  invocation->getFrontendOpts().DisableFree = false;
  // Or else Clang prints a count of the errors.
  invocation->getDiagnosticOpts().ShowCarets = false;

  clang::CompilerInstance compiler;
  compiler.setInvocation(std::move(invocation));
  compiler.createDiagnostics(&errors, false);
  compiler.createFileManager(files);
  LowerAction action(unit, isDisguised);
  compiler.ExecuteAction(action);
  return std::move(action.result);
}

} // namespace

LoweredUnit compile(const SourceUnit& given) {
  SourceUnit unit = given;
  unit.directory = std::filesystem::absolute(unit.directory.empty() ? "." : unit.directory);
  const bool isGcc = unit.compiler == Compiler::Gcc;
  FirstErrors errors;
  std::optional<LoweredUnit> lowered = run(unit, isGcc, errors);
  if (!lowered && isGcc) {
    FirstErrors ignored;
    lowered = run(unit, false, ignored);
    if (lowered) lowered->unit.hasOtherCompilersMacros = true;
  }
  if (lowered) return std::move(*lowered);
  throw UserError("Cannot parse " + forTerminal(unit.file.string()) + ":" + errors.text(),
                  "Give the flags that it was compiled with, by --cflags or in a "
                  "compile_commands.json.");
}

} // namespace breakpath::taint::frontend

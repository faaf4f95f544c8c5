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

class LowerAction : public clang::ASTFrontendAction {
public:
  explicit LowerAction(const SourceUnit& unit) : unit_(unit) {}

  std::optional<LoweredUnit> result;

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&,
                                                        llvm::StringRef) override {
    return std::make_unique<clang::ASTConsumer>();
  }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    clang::CompilerInstance& compiler = getCompilerInstance();
    if (!compiler.getDiagnostics().hasErrorOccurred())
      result = UnitLowering(compiler.getASTContext(), unit_).lower();
  }

  const SourceUnit& unit_;
};

std::optional<LoweredUnit> run(const SourceUnit& unit, FirstErrors& errors) {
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
  LowerAction action(unit);
  compiler.ExecuteAction(action);
  return std::move(action.result);
}

} // namespace

LoweredUnit compile(const SourceUnit& given) {
  SourceUnit unit = given;
  unit.directory = std::filesystem::absolute(unit.directory.empty() ? "." : unit.directory);
  FirstErrors errors;
  if (std::optional<LoweredUnit> lowered = run(unit, errors)) return std::move(*lowered);
  throw UserError("Cannot parse " + forTerminal(unit.file.string()) + ":" + errors.text(),
                  "Give the flags that it was compiled with, by --cflags or in a "
                  "compile_commands.json.");
}

} // namespace breakpath::taint::frontend

#include "frontend/driver/compile.h"

#include "frontend/driver/disguise.h"
#include "frontend/driver/flags.h"
#include "frontend/driver/guessed_folders.h"
#include "frontend/driver/parse_errors.h"
#include "frontend/lowering/unit.h"
#include "frontend/substitutes/text.h"
#include "support/cancellation.h"
#include "support/error.h"
#include "support/text.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <utility>

namespace breakpath::frontend {
namespace {

/// Has the members of `std::string` instantiated here, although the binary calls libstdc++'s
/// copies.
class StringInstantiation : public clang::PPCallbacks {
public:
  explicit StringInstantiation(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void MacroDefined(const clang::Token& name, const clang::MacroDirective*) override {
    if (name.getIdentifierInfo()->getName() != "_GLIBCXX_EXTERN_TEMPLATE") return;
    std::array<clang::Token, 2> minusOne;
    for (clang::Token& token : minusOne) token.startToken();
    minusOne[0].setKind(clang::tok::minus);
    minusOne[1].setKind(clang::tok::numeric_constant);
    preprocessor_.CreateString("-", minusOne[0]);
    preprocessor_.CreateString("1", minusOne[1]);
    clang::MacroInfo* macro = preprocessor_.AllocateMacroInfo(minusOne[0].getLocation());
    macro->setTokens(minusOne, preprocessor_.getPreprocessorAllocator());
    macro->setDefinitionEndLoc(minusOne[1].getLocation());
    preprocessor_.appendDefMacroDirective(name.getIdentifierInfo(), macro);
  }

private:
  clang::Preprocessor& preprocessor_;
};

using Files = llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>;

/// One way to parse a unit.
struct Attempt {
  SourceUnit unit;
  Files files;
  AstReader* reader = nullptr;
  /// Whether the user's code sees the macros that tell its compiler, instead of Clang's.
  bool isDisguised = true;
  FaultyBodies skipped;
  ParseErrors errors;
};

/// Has the parser pass over the faulty bodies, which takes only matching braces.
class BodySkipper : public clang::ASTConsumer {
public:
  BodySkipper(const FaultyBodies& faulty, SkippedBodies& skipped)
      : faulty_(faulty), skipped_(skipped) {}

  bool shouldSkipFunctionBody(clang::Decl* declaration) override {
    clang::FunctionDecl* function = declaration->getAsFunction();
    return function && note(*function);
  }

  /// The instances of a template come by here.
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group)
      if (auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
          function && function->hasSkippedBody())
        note(*function);
    return true;
  }

  /// With an empty body, each is a definition like any other to the rest of Clang.
  void HandleTranslationUnit(clang::ASTContext& context) override {
    for (clang::FunctionDecl* function : functions_) {
      function->setHasSkippedBody(false);
      function->setBody(new (context) clang::CompoundStmt(function->getLocation()));
    }
  }

private:
  bool note(clang::FunctionDecl& function) {
    const auto fault = faulty_.find(keyOfBody(function));
    if (fault == faulty_.end()) return false;
    skipped_[&function] = fault->second;
    functions_.push_back(&function);
    return true;
  }

  const FaultyBodies& faulty_;
  SkippedBodies& skipped_;
  std::vector<clang::FunctionDecl*> functions_;
};

class Stopper : public clang::ASTConsumer {
public:
  explicit Stopper(const ParseMonitor& monitor) : monitor_(monitor) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef) override { return !monitor_.isStopped(); }

private:
  const ParseMonitor& monitor_;
};

class LowerAction : public clang::ASTFrontendAction {
public:
  LowerAction(Attempt& attempt, const Names* wanted, const ParseMonitor& monitor)
      : attempt_(attempt), wanted_(wanted), monitor_(monitor) {}

  std::optional<LoweredUnit> result;

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&,
                                                        llvm::StringRef) override {
    if (attempt_.skipped.empty()) return std::make_unique<Stopper>(monitor_);
    return std::make_unique<BodySkipper>(attempt_.skipped, skipped_);
  }

  void ExecuteAction() override {
    clang::CompilerInstance& compiler = getCompilerInstance();
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    const SourceUnit& unit = attempt_.unit;
    const bool isCpp = compiler.getLangOpts().CPlusPlus;
    const CompilerProfile profile(unit.compiler, unit.compilerVersion, isCpp);
    takeGuessesForOwn(preprocessor.getHeaderSearchInfo());
    disguise(preprocessor, profile.typeNames);
    if (attempt_.isDisguised) disguise(preprocessor, profile.identity);
    if (isCpp) preprocessor.addPPCallbacks(std::make_unique<StringInstantiation>(preprocessor));
    if (attempt_.reader) attempt_.reader->start(preprocessor);
    compiler.createSema(getTranslationUnitKind(), nullptr);
    attempt_.errors.watch(&compiler.getSema());
    ASTFrontendAction::ExecuteAction();
    attempt_.errors.watch(nullptr);
    if (compiler.getDiagnostics().hasErrorOccurred() || monitor_.isStopped()) return;
    if (attempt_.reader) attempt_.reader->read(compiler.getASTContext());
    result = attempt_.reader
                 ? LoweredUnit{}
                 : UnitLowering(compiler.getASTContext(), unit, profile, skipped_, wanted_).lower();
  }

  Attempt& attempt_;
  const Names* wanted_;
  const ParseMonitor& monitor_;
  SkippedBodies skipped_;
};

/// As the user writes it, such as `std::istream::putback`.
std::string nameInCpp(const std::string& symbol) {
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction()) return symbol;
  using Text = std::unique_ptr<char, decltype(&std::free)>;
  const std::string scope =
      Text(demangler.getFunctionDeclContextName(nullptr, nullptr), std::free).get();
  const Text name(demangler.getFunctionBaseName(nullptr, nullptr), std::free);
  return scope.empty() ? name.get() : scope.substr(0, scope.find('<')) + "::" + name.get();
}

/// With `wanted`, the unit is the substitutes.
std::optional<LoweredUnit> run(Attempt& attempt, const ParseMonitor& monitor,
                               const Names* wanted = nullptr) {
  const SourceUnit& unit = attempt.unit;
  ParseErrors& errors = attempt.errors;
  const std::vector<std::string> arguments = driverArguments(unit);
  std::vector<const char*> words;
  words.reserve(arguments.size());
  for (const std::string& argument : arguments) words.push_back(argument.c_str());

  if (attempt.files->setCurrentWorkingDirectory(unit.directory.native())) {
    throw UserError("The folder " + forTerminal(unit.directory.string()) + ", where " +
                        forTerminal(unit.file.string()) + " was compiled, does not exist.",
                    "Build the program again from where its sources are now.");
  }

  clang::CreateInvocationOptions options;
  options.VFS = attempt.files;
  options.Diags =
      clang::CompilerInstance::createDiagnostics(new clang::DiagnosticOptions, &errors, false);
  std::shared_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(words, options);
  if (!invocation || errors.getNumErrors() > 0) return std::nullopt;
  const llvm::Triple target(invocation->getTargetOpts().Triple);
  if (!target.isArch64Bit() || target.isX32()) {
    throw UserError(forTerminal(unit.file.string()) + " was compiled for 32-bit pointers.",
                    "Build the program for x86-64.");
  }
  dropRepeatedGuesses(invocation->getHeaderSearchOpts(), unit.directory);
  invocation->getFrontendOpts().DisableFree = false;
  invocation->getFrontendOpts().SkipFunctionBodies = !attempt.skipped.empty();
  invocation->getDiagnosticOpts().ErrorLimit = 0;
  // Or else Clang prints a count of the errors.
  invocation->getDiagnosticOpts().ShowCarets = false;

  clang::CompilerInstance compiler;
  compiler.setInvocation(std::move(invocation));
  compiler.createDiagnostics(&errors, false);
  compiler.createFileManager(attempt.files);
  LowerAction action(attempt, wanted, monitor);
  compiler.ExecuteAction(action);
  if (monitor.isStopped()) throw Cancelled();
  return std::move(action.result);
}

bool namesStandard(const SourceUnit& unit) {
  return std::ranges::any_of(unit.flags,
                             [](const std::string& flag) { return flag.starts_with("-std="); });
}

/// Parses again without the bodies that had errors, for as long as all errors lie in bodies. There
/// can be new ones, as a template is not instantiated for a function that has already failed.
std::optional<LoweredUnit> runWithoutFaultyBodies(const Attempt& failed,
                                                  const ParseMonitor& monitor) {
  Attempt attempt{failed.unit, failed.files, failed.reader, failed.isDisguised, failed.skipped};
  const size_t known = attempt.skipped.size();
  attempt.skipped.insert(failed.errors.faultyBodies().begin(), failed.errors.faultyBodies().end());
  if (!failed.errors.areAllInBodies() || attempt.skipped.size() == known) return std::nullopt;
  std::optional<LoweredUnit> lowered = run(attempt, monitor);
  return lowered ? std::move(lowered) : runWithoutFaultyBodies(attempt, monitor);
}

/// Tries the ways to parse it until one succeeds. With a reader, the result is empty.
LoweredUnit parse(const SourceUnit& given, const ParseMonitor& monitor, const Files& files,
                  AstReader* reader) {
  SourceUnit unit = given;
  unit.directory = std::filesystem::absolute(unit.directory.empty() ? "." : unit.directory);
  const CompilerProfile profile(unit.compiler, unit.compilerVersion, isWrittenInCpp(unit));
  std::deque<Attempt> attempts;
  attempts.push_back({unit, files, reader});
  if (!namesStandard(unit))
    for (const std::string& standard : profile.otherStandards) {
      attempts.push_back({unit, files, reader});
      attempts.back().unit.flags.push_back(standard);
    }
  for (Attempt& attempt : attempts)
    if (std::optional<LoweredUnit> lowered = run(attempt, monitor)) return std::move(*lowered);

  const Attempt& nearest = *std::ranges::min_element(attempts, {}, [](const Attempt& each) {
    return std::pair(!each.errors.areAllInBodies(), each.errors.faultyBodies().size());
  });
  if (std::optional<LoweredUnit> lowered = runWithoutFaultyBodies(nearest, monitor))
    return std::move(*lowered);

  if (!profile.identity.empty()) {
    Attempt undisguised{.unit = unit, .files = files, .reader = reader, .isDisguised = false};
    std::optional<LoweredUnit> lowered = run(undisguised, monitor);
    if (!lowered) lowered = runWithoutFaultyBodies(undisguised, monitor);
    if (lowered) lowered->unit.hasOtherCompilersMacros = true;
    if (lowered) return std::move(*lowered);
  }
  throw UserError("Cannot parse " + forTerminal(unit.file.string()) + ":" +
                      attempts.front().errors.text(),
                  "Give the flags that it was compiled with, by --cflags or in a "
                  "compile_commands.json.");
}

} // namespace

LoweredUnit compile(const SourceUnit& unit, const ParseMonitor& monitor,
                    Observations& observations) {
  return parse(unit, monitor, observedFileSystem(observations), nullptr);
}

void readAst(const SourceUnit& unit, const ParseMonitor& monitor, AstReader& reader) {
  // Unlike the real file system, this one has a working directory of its own.
  parse(unit, monitor, llvm::vfs::createPhysicalFileSystem(), &reader);
}

LoweredUnit compileSubstitutes(const Names& wanted) {
  constexpr const char* path = "/breakpath/libstdc++.c";
  const auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  files->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(substitutesText));
  Attempt attempt{{path, "/", {"-fno-builtin"}}, files};
  std::optional<LoweredUnit> lowered = run(attempt, {}, &wanted);
  if (!lowered) throw std::logic_error("the substitutes do not parse:" + attempt.errors.text());
  for (Body& body : lowered->functions)
    if (body.function.linkName.starts_with("_Z"))
      body.function.name = nameInCpp(body.function.linkName);
  for (ir::File& file : lowered->files) file = {file.path, true};
  return std::move(*lowered);
}

} // namespace breakpath::frontend

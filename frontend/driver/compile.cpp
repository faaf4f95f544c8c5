#include "frontend/driver/compile.h"

#include "frontend/driver/flags.h"
#include "frontend/lowering/unit.h"
#include "frontend/substitutes/text.h"
#include "support/error.h"
#include "support/text.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <utility>

namespace breakpath::frontend {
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

// Folders that were only guessed are given by `-idirafter`, so as to be searched last. But Clang
// takes those for the system's, whose code is not the user's.

/// Or else the guess would take the place of the flag that names the folder.
void dropRepeatedGuesses(clang::HeaderSearchOptions& options, const std::filesystem::path& base) {
  const auto all = options.UserEntries;
  std::erase_if(options.UserEntries, [&](const auto& guess) {
    return guess.Group == clang::frontend::After &&
           std::ranges::any_of(all, [&](const auto& given) {
             std::error_code ignored;
             return given.Group != clang::frontend::After &&
                    given.Group != clang::frontend::Quoted &&
                    std::filesystem::equivalent(base / given.Path, base / guess.Path, ignored);
           });
  });
}

void takeGuessesForOwn(clang::HeaderSearch& search) {
  const auto isOwn = [](llvm::StringRef folder) {
    std::error_code ignored;
    return !folder.starts_with("/usr/include") && !folder.starts_with("/usr/local/include") &&
           !folder.starts_with("/usr/lib") &&
           !std::filesystem::exists(folder.str() + "/breakpath/fuzzer_main.c", ignored);
  };
  for (clang::DirectoryLookup& lookup : search.search_dir_range())
    for (const auto& entry : search.getHeaderSearchOpts().UserEntries)
      if (entry.Group == clang::frontend::After && lookup.isNormalDir() &&
          lookup.getName() == entry.Path && isOwn(entry.Path))
        lookup = clang::DirectoryLookup(*lookup.getDirRef(), clang::SrcMgr::C_User, false);
}

class LowerAction : public clang::ASTFrontendAction {
public:
  LowerAction(const SourceUnit& unit, bool isDisguised, const Names* wanted)
      : unit_(unit), isDisguised_(isDisguised), wanted_(wanted) {}

  std::optional<LoweredUnit> result;

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance&,
                                                        llvm::StringRef) override {
    return std::make_unique<clang::ASTConsumer>();
  }

  void ExecuteAction() override {
    clang::CompilerInstance& compiler = getCompilerInstance();
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    takeGuessesForOwn(preprocessor.getHeaderSearchInfo());
    if (isDisguised_)
      preprocessor.addPPCallbacks(std::make_unique<GccDisguise>(
          preprocessor, unit_.compilerVersion.empty() ? "12.2.0" : unit_.compilerVersion));
    if (compiler.getLangOpts().CPlusPlus)
      preprocessor.addPPCallbacks(std::make_unique<StringInstantiation>(preprocessor));
    ASTFrontendAction::ExecuteAction();
    if (!compiler.getDiagnostics().hasErrorOccurred())
      result = UnitLowering(compiler.getASTContext(), unit_, wanted_).lower();
  }

  const SourceUnit& unit_;
  bool isDisguised_;
  const Names* wanted_;
};

constexpr const char* substitutesPath = "/breakpath/libstdc++.c";

/// With `wanted`, the unit is the substitutes.
std::optional<LoweredUnit> run(const SourceUnit& unit, bool isDisguised, FirstErrors& errors,
                               const Names* wanted = nullptr) {
  const std::vector<std::string> arguments = driverArguments(unit);
  std::vector<const char*> words;
  words.reserve(arguments.size());
  for (const std::string& argument : arguments) words.push_back(argument.c_str());

  // Unlike the default one, this file system has a working directory of its own.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files(
      llvm::vfs::createPhysicalFileSystem().release());
  if (wanted) {
    auto embedded = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    embedded->addFile(substitutesPath, 0, llvm::MemoryBuffer::getMemBuffer(substitutesText));
    files = std::move(embedded);
  }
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
  dropRepeatedGuesses(invocation->getHeaderSearchOpts(), unit.directory);
  invocation->getFrontendOpts().DisableFree = false;
  // Or else Clang prints a count of the errors.
  invocation->getDiagnosticOpts().ShowCarets = false;

  clang::CompilerInstance compiler;
  compiler.setInvocation(std::move(invocation));
  compiler.createDiagnostics(&errors, false);
  compiler.createFileManager(files);
  LowerAction action(unit, isDisguised, wanted);
  compiler.ExecuteAction(action);
  return std::move(action.result);
}

bool namesStandard(const SourceUnit& unit) {
  return std::ranges::any_of(unit.flags,
                             [](const std::string& flag) { return flag.starts_with("-std="); });
}

} // namespace

LoweredUnit compile(const SourceUnit& given) {
  SourceUnit unit = given;
  unit.directory = std::filesystem::absolute(unit.directory.empty() ? "." : unit.directory);
  const bool isGcc = unit.compiler == Compiler::Gcc;
  FirstErrors errors;
  std::optional<LoweredUnit> lowered = run(unit, isGcc, errors);
  // Clang does not record which standard of C++ it was given.
  for (const char* standard : {"-std=gnu++20", "-std=gnu++23", "-std=gnu++14"}) {
    if (lowered || !unit.isCpp || namesStandard(unit)) break;
    SourceUnit other = unit;
    other.flags.emplace_back(standard);
    FirstErrors ignored;
    lowered = run(other, isGcc, ignored);
  }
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

LoweredUnit compileSubstitutes(const Names& wanted) {
  FirstErrors errors;
  std::optional<LoweredUnit> lowered =
      run({substitutesPath, "/", {"-fno-builtin"}}, false, errors, &wanted);
  if (!lowered) throw std::logic_error("the substitutes do not parse:" + errors.text());
  for (ir::File& file : lowered->files) file = {file.path, true};
  return std::move(*lowered);
}

} // namespace breakpath::frontend

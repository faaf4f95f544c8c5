#include "frontend/parse.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json_nesting.h"
#include "support/text.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Program.h>

#include <algorithm>

namespace breakpath::frontend {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(path, error);
  return error ? path : real;
}

bool isLauncher(const std::string& word) {
  const fs::path name = fs::path(word).filename();
  return name == "ccache" || name == "sccache" || name == "distcc" || name == "icecc" ||
         name == "env" || word.find('=') != std::string::npos;
}

/// A name such as `cc` tells nothing until its links are followed.
Compiler compilerCalled(const std::string& command) {
  const auto isClang = [](const fs::path& path) {
    return path.filename().native().find("clang") != std::string::npos;
  };
  const llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(command);
  return isClang(command) || (found && isClang(resolved(*found))) ? Compiler::Clang : Compiler::Gcc;
}

SourceUnit unitOf(const clang::tooling::CompileCommand& command, const fs::path& buildDirectory) {
  SourceUnit unit{.file = command.Filename, .directory = buildDirectory / command.Directory};
  unit.file = (unit.directory / unit.file).lexically_normal();
  const std::vector<std::string>& words = command.CommandLine;
  const auto compiler = std::find_if_not(words.begin(), words.end(), isLauncher);
  if (compiler == words.end() || compiler->empty()) return unit;
  unit.driver = *compiler;
  unit.flags.assign(compiler + 1, words.end());
  return unit;
}

} // namespace

CompilationDatabase::CompilationDatabase(const fs::path& buildDirectory) {
  const fs::path path = buildDirectory / "compile_commands.json";
  const std::string text(withoutByteOrderMark(readFile(path)));
  std::string problem;
  std::unique_ptr<clang::tooling::JSONCompilationDatabase> database;
  if (nestsTooDeep(text)) {
    problem = "it nests too deep";
  } else if (llvm::Error error = llvm::json::parse(text).takeError()) {
    // Clang's reader would print a syntax error to the terminal, or overlook it.
    problem = toString(std::move(error));
  } else {
    database = clang::tooling::JSONCompilationDatabase::loadFromBuffer(
        text, problem, clang::tooling::JSONCommandLineSyntax::Gnu);
  }
  if (!database) {
    throw UserError(forTerminal(path.string()) + " is damaged: " + forTerminal(problem),
                    "Have the build system write it again.");
  }
  for (const clang::tooling::CompileCommand& command : database->getAllCompileCommands())
    commands_.push_back(unitOf(command, fs::absolute(buildDirectory)));
}

std::vector<SourceUnit> CompilationDatabase::commandsFor(const fs::path& file) const {
  const fs::path normal = fs::absolute(file).lexically_normal();
  const std::string name = '/' + file.filename().string();
  const std::string realName = '/' + resolved(file).filename().string();
  std::vector<SourceUnit> found;
  for (const SourceUnit& command : commands_) {
    const std::string& path = command.file.native();
    if (!path.ends_with(name) && !path.ends_with(realName)) continue;
    if (std::error_code ignored;
        command.file != normal && !fs::equivalent(command.file, file, ignored))
      continue;
    found.push_back(command);
    if (!command.driver.empty()) found.back().compiler = compilerCalled(command.driver);
  }
  return found;
}

} // namespace breakpath::frontend

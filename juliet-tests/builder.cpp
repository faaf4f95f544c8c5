#include "juliet-tests/builder.h"

#include "support/command.h"
#include "support/error.h"
#include "support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::juliet {
namespace {

namespace fs = std::filesystem;

/// Placeholders in a link command. Clang wants its inputs to exist.
constexpr const char* objectsMark = "/dev/null";
constexpr const char* programMark = "PROGRAM";

/// Precompiling pays from about this many uses.
constexpr unsigned leastUses = 3;

bool isCppFile(const fs::path& file) { return file.extension() == ".cpp"; }

void append(std::vector<std::string>& words, const std::vector<std::string>& more) {
  words.insert(words.end(), more.begin(), more.end());
}

void mustRun(const std::vector<std::string>& command, const std::string& failure) {
  const CommandResult result = runCommand(command);
  if (result.status != 0)
    throw UserError(fmt::format("{}:\n{}", failure, result.output.substr(0, 2000)),
                    "check that the folder is a whole copy of the suite");
}

/// The headers of the suite and the system that a file includes before it does anything else.
std::string leadingIncludes(const fs::path& source, Side side) {
  const std::string contents = readFile(source);
  const char* guard = side == Side::Bad ? "#ifndef OMITBAD" : "#ifndef OMITGOOD";
  std::string includes;
  for (llvm::StringRef rest = contents; !(rest = rest.ltrim()).empty();) {
    if (rest.consume_front("/*")) {
      rest = rest.split("*/").second;
      continue;
    }
    const llvm::StringRef line = rest.split('\n').first.rtrim();
    rest = rest.split('\n').second;
    if (line == "#include \"std_testcase.h\"" ||
        (line.starts_with("#include <") && line.ends_with(">")))
      includes += line.str() + '\n';
    else if (line != guard && !line.starts_with("//"))
      break;
  }
  return includes;
}

} // namespace

Builder::Builder(Compiler compiler, fs::path support, const std::vector<const Case*>& cases,
                 fs::path folder)
    : compiler_(compiler), support_(std::move(support)), folder_(std::move(folder)) {
  compileSupport();
  if (compiler_ == Compiler::Clang) precompileHeaders(cases);
  for (const bool isCpp : {false, true}) linkCommands_[isCpp] = linkCommand(isCpp);
}

std::vector<std::string> Builder::flagsFor(Side side) const {
  return {"-I" + support_.string(), "-DINCLUDEMAIN",
          side == Side::Bad ? "-DOMITGOOD" : "-DOMITBAD"};
}

std::string Builder::driver(bool isCpp) const {
  if (compiler_ == Compiler::Gcc) return isCpp ? "g++" : "gcc";
  return fmt::format("{}/bin/{}", BREAKPATH_LLVM_ROOT, isCpp ? "clang++" : "clang");
}

Builder::Words Builder::compileCommand(bool isCpp, Side side) const {
  Words command{driver(isCpp), "-g", "-O0", "-w"};
  if (compiler_ == Compiler::Clang) command.emplace_back("-Wno-everything");
  append(command, flagsFor(side));
  return command;
}

Builder::Words Builder::linkCommand(bool isCpp) const {
  Words command{driver(isCpp), "-Wl,--as-needed", objectsMark, "-lm", "-o", programMark};
  // Of the three linkers, gold starts soonest.
  if (llvm::sys::findProgramByName("ld.gold")) command.emplace_back("-fuse-ld=gold");
  if (compiler_ == Compiler::Gcc) return command;

  Words question = command;
  question.emplace_back("-###");
  const CommandResult answer = runCommand(question);
  llvm::BumpPtrAllocator storage;
  llvm::StringSaver saver(storage);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(llvm::StringRef(answer.output).rtrim().rsplit('\n').second,
                                   saver, words);
  const Words direct(words.begin(), words.end());
  return answer.status == 0 && std::ranges::count(direct, objectsMark) == 1 ? direct : command;
}

void Builder::compileSupport() {
  std::error_code absent;
  for (const fs::path& file : fs::directory_iterator(support_, absent)) {
    // Only the cases of other CWEs start threads.
    if (file.extension() != ".c" || file.stem() == "std_thread") continue;
    compile(file, Side::Bad, supportObjects_.emplace_back(folder_ / file.stem() += ".o"));
  }
  std::ranges::sort(supportObjects_);
}

void Builder::precompileHeaders(const std::vector<const Case*>& cases) {
  std::map<Prelude, unsigned> uses;
  for (const Case* each : cases)
    for (const Side side : {Side::Bad, Side::Good})
      for (const fs::path& source : each->sourcesOf(side))
        if (std::error_code ignored; fs::is_regular_file(source, ignored))
          ++uses[{side, isCppFile(source), leadingIncludes(source, side)}];
  for (const auto& [prelude, count] : uses) {
    const auto& [side, isCpp, includes] = prelude;
    if (count < leastUses || includes.empty()) continue;
    const std::string header = folder_ / fmt::format("prelude{}.h", precompiled_.size());
    writeFile(header, includes);
    Words command = compileCommand(isCpp, side);
    append(command, {"-x", isCpp ? "c++-header" : "c-header", header, "-o", header + ".pch"});
    if (runCommand(command).status == 0) precompiled_[prelude] = header + ".pch";
  }
}

void Builder::compile(const fs::path& source, Side side, const std::string& object) const {
  Words command = compileCommand(isCppFile(source), side);
  append(command, {"-c", source, "-o", object});
  const auto header = precompiled_.find({side, isCppFile(source), leadingIncludes(source, side)});
  if (header != precompiled_.end()) {
    Words quick = command;
    append(quick, {"-include-pch", header->second});
    // It fails if a header cannot be included twice.
    if (runCommand(quick).status == 0) return;
  }
  mustRun(command, source.filename().string() + " does not compile");
}

void Builder::build(const Case& built, Side side, const fs::path& program) const {
  const std::vector<fs::path> sources = built.sourcesOf(side);
  Words objects;
  for (const fs::path& source : sources)
    compile(source, side,
            objects.emplace_back(fmt::format("{}{}.o", program.string(), objects.size())));
  Words command;
  for (const std::string& word : linkCommands_.at(std::ranges::any_of(sources, isCppFile))) {
    if (word == objectsMark) {
      append(command, objects);
      append(command, supportObjects_);
    } else {
      command.push_back(word == programMark ? program.string() : word);
    }
  }
  mustRun(command, "it does not link");
  for (const std::string& object : objects) fs::remove(object);
}

} // namespace breakpath::juliet

#include "analyzer/target/target.h"

#include "debugger/launch/harness.h"
#include "suite/calls/driver.h"
#include "suite/encoding/lines.h"
#include "support/command.h"
#include "support/error.h"
#include "support/stopwatch.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::analyzer {

static bool isCFile(const std::filesystem::path& name) {
  return name.extension() == ".c" || name.extension() == ".i";
}

bool isSourceFile(const std::filesystem::path& name) {
  const auto extension = name.extension();
  return isCFile(name) || extension == ".cc" || extension == ".cpp" || extension == ".cxx";
}

static bool isLibraryFile(const std::filesystem::path& name) {
  return name.extension() == ".a" || name.extension() == ".o" || name.extension() == ".so" ||
         name.filename().native().find(".so.") != std::string::npos;
}

NamedProgram::NamedProgram(const std::vector<std::filesystem::path>& given,
                           const std::vector<std::string>& givenFlags,
                           const Cancellation& cancellation) {
  std::vector<std::filesystem::path> names;
  std::vector<std::string> flags = givenFlags;
  for (const std::filesystem::path& name : given) {
    const std::filesystem::path path = std::filesystem::absolute(name);
    if (isLibraryFile(name) && std::ranges::any_of(given, isSourceFile))
      flags.insert(flags.end(), {path, "-Xlinker", "-rpath=" + path.parent_path().string(),
                                 "-Wl,--as-needed", "-lstdc++"});
    else
      names.push_back(name);
  }
  if (names.size() == 1 && !isSourceFile(names[0])) {
    binary_ = names[0];
    return;
  }
  if (const auto other = std::ranges::find_if_not(names, isSourceFile); other != names.end())
    throw UserError(fmt::format("{} is not a source file", other->string()),
                    "name one binary, or only source files and their libraries; the program's "
                    "arguments go after --");
  binary_ = folder_.emplace() / names[0].stem();
  const bool isC = std::ranges::all_of(names, isCFile);
  std::vector<std::string> command{
      fmt::format("{}/bin/{}", BREAKPATH_LLVM_ROOT, isC ? "clang" : "clang++"),
      "-w",
      "-Wno-error=implicit-function-declaration",
      "-Wno-error=implicit-int",
      "-Wno-error=int-conversion",
      "-Wno-error=incompatible-function-pointer-types"};
  // The driver for C++ would take C for C++ too.
  for (const auto& name : names) {
    command.insert(command.end(), {"-x", isCFile(name) ? "c" : "c++",
                                   std::filesystem::absolute(name), "-x", "none"});
    std::ranges::move(debugger::flagsForPreprocessed(name), std::back_inserter(command));
  }
  command.insert(command.end(), flags.begin(), flags.end());
  const std::filesystem::path headers = debugger::harnessIncludeFolder();
  command.insert(command.end(), {"-g", "-O0", "-idirafter", headers, "-lm", "-Wl,--as-needed",
                                 debugger::harnessLibrary(), "-o", binary_});
  const auto compile = [&] {
    CommandResult result =
        runCommand(command, {}, {.shouldStop = [&] { return cancellation.requested(); }});
    if (result.status != 0 && cancellation.requested())
      throw UserError("a limit or a signal came before the sources were compiled",
                      "give more --max-time, or build with -g and name the binary");
    return result;
  };
  const CommandResult result = compile();
  // What lacks only `main` may be a harness for libFuzzer.
  command.insert(command.begin() + 1,
                 {"-x", isC ? "c" : "c++", headers / "breakpath/fuzzer_main.c"});
  if (result.status != 0 &&
      (result.output.find("main'") == std::string::npos || compile().status != 0))
    throw UserError("the sources do not compile:\n" + result.output,
                    "pass include folders, macros and libraries with --cflags, or build with "
                    "-g and name the binary");
}

static debugger::SourceOptions sourceOptionsOf(const suite::RunOptions& options) {
  debugger::SourceOptions sources = options.sources;
  sources.areFlagsComplete = std::ranges::all_of(options.targets, isSourceFile);
  if (options.jobs > 1) sources.jobs = options.jobs;
  return sources;
}

Target::Target(const suite::RunOptions& options, const Cancellation& cancellation)
    : driver_(options.driver),
      named_(driver_ ? std::vector{driver_->program.binary} : options.targets,
             options.sources.flags, cancellation),
      build_(driver_ ? debugger::Build(driver_->program, cancellation)
                     : debugger::Build(named_.binary(), sourceOptionsOf(options), cancellation)),
      secondsToPrepare_(inSeconds(Cancellation::Clock::now() - start_)) {}

const std::filesystem::path& Target::observedBinary() const {
  return driver_ ? driver_->observer : binary();
}

std::string Target::fingerprint() const {
  return suite::shortHash(driver_ ? driver_->program.fingerprint : readFile(usersBinary()));
}

} // namespace breakpath::analyzer

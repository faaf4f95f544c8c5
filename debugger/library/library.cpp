// From the targets to their units.
#include "debugger/library/library.h"

#include "debugger/binary/own_libraries.h"
#include "debugger/launch/harness.h"
#include "debugger/sources/source_finder.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <fmt/core.h>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

bool hasExtension(const fs::path& file, std::initializer_list<const char*> extensions) {
  return llvm::is_contained(extensions, file.extension());
}

bool isArchive(const ElfFile& file) {
  return file.contents().starts_with("!<arch>") || file.contents().starts_with("!<thin>");
}

void requireFile(const fs::path& path) {
  if (!isPresent(path))
    throw UserError(path.string() + " does not exist", "check the path, or build it");
  if (std::error_code ignored; !fs::is_regular_file(path, ignored))
    throw UserError(path.string() + " is not a regular file",
                    "name a program, a library, an object file or sources");
}

/// The flags that link the runtimes which `file` calls.
std::vector<std::string> instrumentationOf(const ElfFile& file) {
  std::vector<std::string> flags;
  for (const auto& [symbol, flag] : {std::pair{"__asan_init", "-fsanitize=address"},
                                     {"__msan_init", "-fsanitize=memory"},
                                     {"__tsan_init", "-fsanitize=thread"},
                                     {"__ubsan_handle_", "-fsanitize=undefined"},
                                     {"__gcov_init", "--coverage"},
                                     {"llvm_gcov_init", "--coverage"}})
    // Each of Clang's runtimes holds that of UBSan too.
    if (file.contents().find(symbol) != std::string_view::npos &&
        (file.symbol(symbol) || file.import(symbol) ||
         (StringRef(symbol).ends_with("_") && !file.symbol("__asan_init"))))
      flags.emplace_back(flag);
  return flags;
}

} // namespace

bool isSourceOrHeader(const fs::path& file) {
  return hasExtension(file, {".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"});
}

Library::Library(const std::vector<fs::path>& targets, SourceOptions options, Purpose purpose,
                 std::function<bool()> shouldStop)
    : options_(std::move(options)), purpose_(purpose),
      recompiler_({options_.jobs, options_.showProgress, std::move(shouldStop)}) {
  for (const StringRef flag : options_.flags) {
    if (flag.starts_with("-l") || flag.starts_with("-Wl,") || flag == "-pthread")
      linkFlags_.push_back(flag.str());
    else if (flag.starts_with("-L") && flag.size() > 2)
      linkFlags_.push_back("-L" + fs::absolute(flag.substr(2).str()).string());
    else if (!flag.starts_with("-") && hasExtension(flag.str(), {".a", ".o", ".so"}))
      linkFlags_.push_back(fs::absolute(flag.str()));
    else if (flag.contains("-sanitize") || flag.starts_with("-fsanitize") || flag == "--coverage")
      instrumentation_.push_back(flag.str());
  }
  for (const fs::path& target : targets) {
    requireFile(target);
    if (isSourceOrHeader(target))
      addSource(target);
    else
      binaries_.push_back(target);
  }
  if (!binaries_.empty()) openBinaries();
  if (purpose_ == Analysis) {
    std::erase(instrumentation_, "--coverage");
    if (!instrumentation_.empty())
      throw UserError(targets[0].string() + " was built with a sanitizer",
                      "build it without -fsanitize; `breakpath replay` runs the tests on a "
                      "sanitizer build");
  }
  findUnits();
  if (!units_.empty()) return;
  if (const std::vector<UserError> reasons = obstacles(); !reasons.empty())
    throw UserError(reasons.front());
  throw UserError(targets[0].string() + " has no debug info",
                  "build it with -g, and do not strip it");
}

void Library::addSource(const fs::path& file) {
  hasOnlyArchives_ = false;
  const bool saysCpp = llvm::any_of(options_.flags, [](StringRef flag) {
    return flag.starts_with("-std=") && flag.contains("++");
  });
  frontend::SourceUnit source{.file = fs::absolute(file).lexically_normal(),
                              .directory = fs::current_path(),
                              .flags = options_.flags,
                              .isCpp =
                                  file.extension() == ".h" ? saysCpp : file.extension() != ".c"};
  source.flags.insert(source.flags.end(), {"-idirafter", harnessIncludeFolder()});
  units_.push_back({source, jobFor(source, {ownClang})});
}

fs::path Library::linkForReading() {
  const fs::path linked = folder_ / binaries_[0].filename();
  // What they need from elsewhere, `main` among it, may be of no concern to the function.
  Words words{ownClang, "-o", linked,
              "-Wl,--unresolved-symbols=ignore-all,--export-dynamic,--allow-multiple-definition",
              "-Wl,--no-as-needed,--whole-archive"};
  for (const fs::path& binary : binaries_) addLinkInput(words, binary);
  words.emplace_back("-Wl,--no-whole-archive,--as-needed");
  llvm::append_range(words, linkFlags_);
  words.insert(words.end(), {"-lstdc++", "-lm", "-pie"});
  const CommandResult result = recompiler_.run(words, folder_.path());
  words.back() = "-no-pie";
  if (result.status != 0 && recompiler_.run(words, folder_.path()).status != 0)
    throw UserError(
        fmt::format("{} does not link: {}", binaries_[0].string(), firstErrorIn(result.output)),
        "name objects and libraries for x86-64 that were built with -g and without -flto");
  return linked;
}

void Library::openBinaries() {
  bool isLinked = binaries_.size() == 1;
  for (const fs::path& binary : binaries_) {
    const ElfFile file(binary);
    hasOnlyArchives_ &= isArchive(file);
    const bool isProgram = file.kind() == ElfFile::Executable;
    isLinked &= isProgram || file.kind() == ElfFile::SharedLibrary;
    hasExecutable_ |= isProgram;
    if (isProgram && binaries_.size() + units_.size() > 1)
      throw UserError(binary.string() + " is an executable, and so must be the only target",
                      "its own shared libraries are found through it");
    // That names what it is instead.
    if (!isProgram && !isArchive(file) && file.kind() != ElfFile::Object &&
        file.kind() != ElfFile::SharedLibrary)
      checkExecutable(binary);
  }
  const fs::path first = isLinked ? binaries_[0] : linkForReading();
  const ElfFile file(first);
  loaded_ = librariesLoadedWith(file);
  llvm::append_range(instrumentation_, instrumentationOf(file));
  if (auto info = openLibrary(first)) modules_.emplace_back(std::move(info)).origin = binaries_[0];
  for (const LoadedLibrary& library : loaded_) {
    const bool isSystems =
        library.path.native().starts_with("/lib") || library.path.native().starts_with("/usr/lib");
    if (auto info = isSystems ? nullptr : openLibrary(library.path))
      modules_.emplace_back(std::move(info));
  }
}

/// Instrumented code is like that of no guess, so the first is as good as any.
void Library::guessCommands(OwnModule& module) {
  SourceFinder finder(*module.linked.info, options_, module.origin);
  for (const DebugUnit& record : module.linked.info->units) {
    UnitOutcome& outcome = module.units.emplace_back();
    try {
      if (!record.isC) continue;
      const frontend::SourceUnit source = finder.commandsFor(record).front();
      const Toolchain compiler =
          recompiler_.compilersFor(source.compiler, source.compilerVersion).at(0);
      outcome.proof = {source, jobFor(source, compiler)};
    } catch (const UserError& error) {
      outcome.obstacle = error;
    }
  }
}

void Library::findUnits() {
  if (instrumentation_.empty())
    proveUnits(modules_, true, options_, recompiler_);
  else
    for (OwnModule& module : modules_) guessCommands(module);
  for (OwnModule& module : modules_)
    for (UnitOutcome& outcome : module.units)
      if (outcome.proof)
        units_.push_back({outcome.proof->source, outcome.proof->job, &outcome, &module});
  const bool isFixed = !modules_.empty() && !modules_.front().linked.link.isPositionIndependent;
  for (Unit& unit : units_) {
    unit.source.flags.emplace_back("-O0");
    unit.job.ownFlags = {"-O0", "-fno-omit-frame-pointer", "-ffunction-sections", "-fdata-sections",
                         isFixed ? "-fno-pie" : "-fPIE"};
    for (const std::string& flag : instrumentation_)
      if (flag != "--coverage") unit.job.ownFlags.push_back(flag);
  }
}

std::vector<frontend::SourceUnit> Library::units() const {
  std::vector<frontend::SourceUnit> sources;
  sources.reserve(units_.size());
  for (const Unit& unit : units_) sources.push_back(unit.source);
  return sources;
}

std::vector<UserError> Library::obstacles() const {
  std::vector<UserError> reasons;
  for (const OwnModule& module : modules_)
    for (const UnitOutcome& unit : module.units)
      if (unit.obstacle && !unit.obstacle->remedy().empty()) reasons.push_back(*unit.obstacle);
  return reasons;
}

bool Library::hasSymbol(const std::string& name) const {
  return llvm::any_of(modules_,
                      [&](const OwnModule& module) { return module.linked.file.symbol(name); });
}

} // namespace breakpath::debugger

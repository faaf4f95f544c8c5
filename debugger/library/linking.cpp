// From the units and a driver to a program.
#include "debugger/library/library.h"

#include "debugger/copy/native_remainder.h"
#include "debugger/launch/harness.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <fmt/core.h>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;

bool definesMain(const std::string& object) {
  return llvm::any_of(ObjectFile(object).symbols, [](const ObjectFile::Symbol& symbol) {
    return symbol.isDefined && symbol.name == "main";
  });
}

bool hasConstructors(const ObjectFile& object) {
  return llvm::any_of(object.sections, [](const ObjectFile::Section& section) {
    return section.name.starts_with(".init_array");
  });
}

std::set<size_t> rebuiltUnitsOf(const OwnModule& module) {
  std::set<size_t> rebuilt;
  for (const auto& [index, unit] : llvm::enumerate(module.units))
    if (unit.isRebuilt || module.linked.info->units[index].isLinkTimeCode) rebuilt.insert(index);
  return rebuilt;
}

} // namespace

void Library::compileUnits() {
  if (isCompiled_) return;
  recompiler_.forEach("Compiling at -O0", units_.size(), [&](size_t index) {
    Unit& unit = units_[index];
    Compiled compiled = recompiler_.compile(unit.job);
    if (compiled.errors.empty() && definesMain(compiled.object)) {
      for (Words* flags : {&unit.job.flags, &unit.source.flags})
        flags->emplace_back("-Dmain=original_main");
      compiled = recompiler_.compile(unit.job);
    }
    unit.object = std::move(compiled.object);
    if (unit.outcome) unit.outcome->isRebuilt = !unit.object.empty();
    if (!unit.object.empty()) return;
    const std::string cause = fmt::format("{} does not compile: {}", unit.source.file.string(),
                                          firstErrorIn(compiled.errors));
    if (!unit.outcome || recompiler_.isStopped())
      throw UserError(cause, unit.outcome ? "run again, or raise --max-time"
                                          : "pass include folders and macros with --cflags");
    unit.outcome->obstacle.emplace(cause, remedyFor(*unit.outcome->proof, options_));
  });
  for (OwnModule& module : modules_) module.isCopied = true;
  for (OwnModule& module : modules_)
    if (module.origin.empty()) leaveSharedIfNative(module);
  isCompiled_ = true;
}

/// Only one module's native code can be carried into the program.
void Library::leaveSharedIfNative(OwnModule& module) {
  std::vector<ObjectFile> objects;
  for (const Unit& unit : units_)
    if (unit.module == &module && !unit.object.empty()) objects.emplace_back(unit.object);
  module.isCopied =
      !NativeRemainder(module.linked, rebuiltUnitsOf(module), objects, false).isNeeded();
  for (Unit& unit : units_)
    if (unit.module == &module && !module.isCopied) unit.object.clear();
}

CompileJob Library::jobOf(const Driver& driver) const {
  CompileJob job = units_.at(driver.unit).job;
  job.source = driver.file;
  std::erase(job.flags, "-Dmain=original_main");
  if (job.isCpp) job.flags.emplace_back("-fno-access-control");
  return job;
}

/// As a linker takes them from an archive. The others would only have to be parsed.
std::vector<const Library::Unit*> Library::unitsNeededBy(const std::string& object,
                                                         const Driver& driver) const {
  std::map<std::string_view, std::pair<const Unit*, bool>> definitions;
  std::vector<const Unit*> open;
  for (const Unit& unit : units_) {
    if (unit.object.empty() || (driver.replacesUnit && &unit == &units_[driver.unit])) continue;
    const ObjectFile file(unit.object);
    if (!hasOnlyArchives_ && hasConstructors(file)) open.push_back(&unit);
    for (const ObjectFile::Symbol& symbol : file.symbols)
      if (auto& [owner, isWeak] = definitions[symbol.name];
          symbol.isDefined && !symbol.isLocal && (!owner || (isWeak && !symbol.isWeak)))
        owner = &unit, isWeak = symbol.isWeak;
  }
  const auto follow = [&](const std::string& contents) {
    for (const ObjectFile::Symbol& symbol : ObjectFile(contents).symbols)
      if (const auto [owner, isWeak] = definitions[symbol.name];
          owner && (!symbol.isDefined || (symbol.isWeak && !isWeak)))
        open.push_back(owner);
  };
  follow(object);
  std::set<const Unit*> needed;
  while (!open.empty()) {
    const Unit* next = open.back();
    open.pop_back();
    if (needed.insert(next).second) follow(next->object);
  }
  return {needed.begin(), needed.end()};
}

Library::Words Library::sharedLibraries() const {
  Words words;
  for (const LoadedLibrary& library : loaded_) {
    const std::string name = library.path.filename();
    if (name.starts_with("ld-linux") || name.starts_with("libc.") || name.starts_with("libasan.") ||
        llvm::any_of(modules_, [&](const OwnModule& module) {
          return module.isCopied && module.linked.file.path() == library.path;
        }))
      continue;
    addLinkInput(words, library.path);
  }
  return words;
}

void Library::runLinker(Words words, const fs::path& folder, const Driver& driver,
                        const fs::path& binary) const {
  const CompileJob job = jobOf(driver);
  words.insert(words.begin(), {job.compiler.driver, "-w", "-o", binary,
                               llvm::is_contained(job.ownFlags, "-fPIE") ? "-pie" : "-no-pie"});
  words.emplace_back("-Wl,--as-needed,--allow-shlib-undefined,--disable-new-dtags");
  for (const Words& more : {sharedLibraries(), linkFlags_, instrumentation_})
    llvm::append_range(words, more);
  if (job.compiler.family == frontend::Compiler::Clang && job.isCpp)
    words.emplace_back("--driver-mode=g++");
  words.insert(words.end(), {"-lstdc++", "-lm", "-shared-libgcc", harnessLibrary()});
  CommandResult result = recompiler_.run(words, folder);
  if (result.status == 0) return;
  // What the function does not lead to may need what we do not have.
  words.emplace_back("-Wl,--gc-sections,--allow-multiple-definition,--warn-unresolved-symbols");
  result = recompiler_.run(words, folder);
  // The native remainder has a slot for each import, whoever uses it.
  std::string errors = result.status != 0 ? result.output : "";
  for (const llvm::StringRef line : llvm::split(result.output, '\n'))
    if (line.contains("undefined reference") && !line.contains("(.native"))
      errors += line.str() + '\n';
  if (result.status != 0 || !errors.empty())
    throw UserError("its driver does not link: " + firstErrorIn(errors),
                    "name the libraries that it needs as further targets, or with --cflags");
}

void Library::describe(const std::vector<const Unit*>& linked, DrivenProgram& program) const {
  program.report = debugger::describe(modules_, options_);
  for (BuildNote& note : program.report.notes)
    if (note.file.starts_with(folder_.path().native())) note.file = binaries_[0];
  for (const Unit& unit : units_) {
    if (unit.object.empty() && !unit.module->isCopied && unit.outcome->isRebuilt)
      program.units.commands.push_back(unit.source);
    if (unit.object.empty()) continue;
    if (llvm::is_contained(linked, &unit)) {
      program.units.commands.push_back(unit.source);
      program.fingerprint += fmt::format(" {:x}", llvm::xxh3_64bits(unit.object));
    } else {
      std::erase_if(program.report.mismatches,
                    [&](const SourceMismatch& each) { return each.file == unit.source.file; });
    }
  }
}

DrivenProgram Library::link(const Driver& driver, const fs::path& binary) {
  const CompileJob job = jobOf(driver);
  const Compiled compiled = recompiler_.compile(job);
  if (!compiled.errors.empty())
    throw UserError("its driver does not compile: " + firstErrorIn(compiled.errors), "");
  const TemporaryFolder folder;
  Words words;
  const auto add = [&](const std::string& object) {
    writeFile(folder / words.emplace_back(fmt::format("{}.o", words.size())), object);
  };
  add(compiled.object);
  DrivenProgram program{binary, driver.file, {}, {}, false, readFile(driver.file)};
  if (purpose_ == Replay && !hasExecutable_ && !driver.replacesUnit &&
      llvm::all_of(units_, [](const Unit& unit) { return unit.outcome; })) {
    for (const fs::path& own : binaries_) addLinkInput(words, own);
    runLinker(words, folder.path(), driver, binary);
    return program;
  }

  compileUnits();
  std::vector<const Unit*> linked;
  std::vector<ObjectFile> objects{ObjectFile(compiled.object)};
  for (const Unit& unit : units_)
    if (!unit.object.empty() && !(driver.replacesUnit && &unit == &units_[driver.unit]))
      objects.emplace_back(linked.emplace_back(&unit)->object);
  Words native;
  if (!modules_.empty() && !modules_.front().origin.empty() && instrumentation_.empty()) {
    OwnModule& module = modules_.front();
    const std::set<size_t> rebuilt = rebuiltUnitsOf(module);
    const NativeRemainder remainder(module.linked, rebuilt, objects, false);
    program.hasNativeCode = remainder.isNeeded();
    if (program.hasNativeCode) native = remainder.write(folder.path());
    module.functionsWithoutDebugInfo = remainder.functionsWithoutDebugInfo();
  }
  if (!program.hasNativeCode) linked = unitsNeededBy(compiled.object, driver);
  for (const Unit* unit : linked) add(unit->object);
  llvm::append_range(words, native);
  runLinker(words, folder.path(), driver, binary);

  if (driver.replacesUnit) linked.push_back(&units_[driver.unit]);
  describe(linked, program);
  frontend::SourceUnit& source = program.units.commands.emplace_back(units_[driver.unit].source);
  source.file = driver.file;
  std::erase(source.flags, "-Dmain=original_main");
  if (job.isCpp) source.flags.emplace_back("-fno-access-control");
  return program;
}

} // namespace breakpath::debugger

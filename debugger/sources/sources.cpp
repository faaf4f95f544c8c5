#include "debugger/sources.h"

#include "debugger/binary/own_libraries.h"
#include "debugger/launch/harness.h"
#include "debugger/sources/agreement.h"
#include "debugger/sources/push_back.h"
#include "debugger/sources/relation.h"
#include "support/error.h"
#include "support/files.h"

#include <algorithm>

namespace breakpath::debugger {

namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuseUnit(const DebugInfo& info, const DebugUnit& unit) {
  const std::string name = info.files[unit.file].path.lexically_normal().string();
  if (!unit.isC)
    throw UserError(name + " is not written in C or C++", "name a program whose main function is");
  if (!unit.describesVariables)
    throw UserError("the debug info of " + name + " has line tables only",
                    "build it with -g -O0, and without -g1 or -gline-tables-only");
  throw UserError(name + " was compiled with optimisation", "build it with -g -O0");
}

/// The analysis starts at main, so that at least must have source.
void requireMain(const DebugInfo& info) {
  for (const DebugUnit& unit : info.units)
    for (const DebugFunction& function : unit.functions) {
      if (function.name != "main") continue;
      if (!isUsable(unit)) refuseUnit(info, unit);
      if (!function.isOptimised) return;
      throw UserError("main was compiled with optimisation",
                      "remove its optimize attribute or pragma, and build with -g -O0");
    }
  const auto unusable = std::ranges::find_if(
      info.units, [](const DebugUnit& unit) { return !unit.isC || !unit.describesVariables; });
  if (unusable != info.units.end()) refuseUnit(info, *unusable);
  throw UserError("the main function of " + info.binary.path().string() + " has no debug info",
                  "compile the file that defines main with -g");
}

/// The headers of one library say nothing of the objects of another.
void requireLibstdcpp(const DebugInfo& info) {
  const auto isOther = [](const DebugFile& file) {
    return file.path.native().find("/include/c++/v1/") != std::string::npos;
  };
  if (std::ranges::any_of(info.files, isOther))
    throw UserError(info.binary.path().string() + " was built with libc++",
                    "build it with libstdc++, without -stdlib=libc++");
}

/// Whether what runs under the function's name is not its source compiled with -O0.
bool runsOtherCode(const ir::Function& function, const DebugFunction* record,
                   const DebugInfo& info) {
  if (function.isInterpretedOnly) return false;
  if (function.isCpp && (record || function.hasUncertainName)) return record && record->isOptimised;
  if (record) return record->isOptimised || record->name != function.name;
  return !function.isStatic && info.binary.symbol(function.linkName) != nullptr;
}

/// Turns the functions that `strips` picks into declarations, and renumbers the statements.
template <typename Predicate>
void stripSource(ir::Program& program, Predicate strips) {
  std::vector<ir::Statement> kept;
  for (ir::FunctionId id{}; id < program.functions.size(); ++id) {
    ir::Function& function = program.functions[id];
    if (!function.hasSource()) continue;
    if (strips(id)) {
      for (ir::Parameter& parameter : function.parameters) parameter.local = ir::none;
      function = {function.name,        function.linkName,   function.unit,
                  function.isStatic,    function.isVariadic, function.addressTaken,
                  function.runsAtStart, function.runsAtExit, function.place,
                  function.result,      function.parameters};
      continue;
    }
    const int shift = std::ssize(kept) - function.firstStatement;
    for (ir::StatementId old = function.firstStatement; old < function.endStatement; ++old) {
      ir::Statement& statement = kept.emplace_back(std::move(program.statements[old]));
      for (ir::StatementId& successor : statement.successors) successor += shift;
      function.nodes[statement.begin].statement += shift;
    }
    function.firstStatement += shift;
    function.endStatement += shift;
  }
  program.statements = std::move(kept);
}

/// Whether the binary has a function of the user's that is optimised or has no debug info.
bool linksCodeWithoutSource(const ir::Program& program, const DebugInfo& info) {
  std::set<uint64_t> described;
  for (const DebugUnit* unit : info.unitRecords)
    for (const DebugFunction& function : unit->functions) {
      if (function.isOptimised) return true;
      described.insert(function.begin);
    }
  std::set<std::string_view> declared;
  for (const ir::Function& function : program.functions)
    if (!function.isLibrary) declared.insert(function.linkName);
  // What the linker adds from the toolchain has one of these names, a reserved one, or no size.
  const std::set<std::string_view> fromLibrary{"atexit", "at_quick_exit", "pthread_atfork"};
  return std::ranges::any_of(info.binary.symbols(), [&](const Symbol& symbol) {
    if (symbol.kind != Symbol::Code || described.contains(symbol.address) ||
        fromLibrary.contains(symbol.name))
      return false;
    return declared.contains(symbol.name) || (symbol.size != 0 && !symbol.name.starts_with('_'));
  });
}

bool nativeCodeMayPushBack(const DebugInfo& info, const std::vector<fs::path>& libraries) {
  std::set<uint64_t> described;
  for (const DebugUnit* unit : info.unitRecords)
    for (const DebugFunction& function : unit->functions)
      if (!function.isOptimised) described.insert(function.begin);
  const auto doesSo = [&](const fs::path& library) {
    const auto isIt = [&](const ElfFile::Part& part) { return part.file->path() == library; };
    return std::ranges::none_of(info.binary.parts(), isIt) && isPresent(library) &&
           importsPushBack(ElfFile(library));
  };
  return mayPushBack(info.binary, [&](uint64_t address) { return described.contains(address); }) ||
         std::ranges::any_of(libraries, doesSo);
}

/// Chooses `info.unitRecords`, and gives what to parse for each.
std::vector<frontend::SourceUnit> chooseUnits(DebugInfo& info, SourceFinder& finder,
                                              KnownUnits known) {
  std::vector<fs::path> files;
  for (const DebugUnit& unit : info.units) {
    if (!isUsable(unit)) continue;
    const fs::path file = finder.findSource(unit);
    if (std::ranges::count(known.native, file) > 0) continue;
    info.unitRecords.push_back(&unit);
    files.push_back(file);
  }
  std::vector<frontend::SourceUnit> units;
  for (const fs::path& file : files) {
    const auto command = std::ranges::find(known.commands, file, &frontend::SourceUnit::file);
    const bool isKnown = command != known.commands.end();
    units.push_back(isKnown ? *command
                            : finder.commandsFor(*info.unitRecords[units.size()]).front());
    if (isKnown) known.commands.erase(command);
  }
  return units;
}

Sources loadUnits(const std::shared_ptr<DebugInfo>& info, const SourceOptions& options,
                  const KnownUnits& known) {
  requireLibstdcpp(*info);
  SourceFinder finder(*info, options);
  const std::vector<frontend::SourceUnit> units = chooseUnits(*info, finder, known);
  Sources sources{.program = frontend::parseProgram(
                      units, {options.shouldStop, options.showProgress}, inCacheFolder("units")),
                  .debugInfo = info,
                  .units = units};
  ir::Program& program = sources.program;
  relate(program, finder, *info);
  info->mayBeEdited = checkDeclarations(sources, finder, options);

  // Headers of C++ have their inline functions optimised by a pragma. Those count as inlined.
  for (ir::FunctionId id{}; id < program.functions.size(); ++id) {
    ir::Function& function = program.functions[id];
    const DebugFunction*& record = info->functionRecords[id];
    if (!function.isCpp || !function.hasSource() || !record || !record->isOptimised ||
        info->unitRecords[function.unit]->isOptimised || function.name == "main" ||
        function.runsAtStart)
      continue;
    function.isInterpretedOnly = true;
    record = nullptr;
  }
  const auto strips = [&](ir::FunctionId id) {
    return isHarnessFunction(program.functions[id].name) ||
           runsOtherCode(program.functions[id], info->functionRecords[id], *info);
  };
  stripSource(program, strips);
  sources.hasCodeWithoutSource =
      info->unitRecords.size() < info->units.size() ||
      std::ranges::any_of(program.functions, &ir::Function::isUnreadable) ||
      linksCodeWithoutSource(program, *info);
  return sources;
}

/// `load` reads and checks the units that an `info` has.
template <typename Load>
Sources loadModules(const std::shared_ptr<DebugInfo>& info, const std::vector<fs::path>& libraries,
                    const SourceOptions& options, Load load) {
  if (libraries.empty()) return load(info);
  try {
    for (const fs::path& library : libraries) addLibrary(*info, library);
    Sources sources = load(info);
    sources.hasCodeWithoutSource |= info->libraries.size() < libraries.size();
    return sources;
  } catch (const UserError& error) {
    // If the program's own sources are at fault, this throws again.
    Sources sources = load(std::make_shared<DebugInfo>(info->binary.path()));
    sources.hasCodeWithoutSource = true;
    if (options.warn)
      options.warn(std::string("shared libraries run natively, because ") + error.what());
    return sources;
  }
}

template <typename Load>
Sources loadProgram(const std::shared_ptr<DebugInfo>& info, const SourceOptions& options,
                    Load load) {
  requireMain(*info);
  const std::vector<fs::path> libraries = ownLibrariesOf(info->binary);
  Sources sources = loadModules(info, libraries, options, load);
  sources.nativeCodeMayPushBack =
      sources.hasCodeWithoutSource && nativeCodeMayPushBack(*sources.debugInfo, libraries);
  return sources;
}

} // namespace

Sources readSources(const std::shared_ptr<DebugInfo>& info, const SourceOptions& options) {
  return loadProgram(info, options, [&](const auto& each) { return loadUnits(each, options, {}); });
}

Sources loadSources(const fs::path& binary, const SourceOptions& options, const KnownUnits& known) {
  return loadProgram(std::make_shared<DebugInfo>(binary), options, [&](const auto& info) {
    Sources sources = loadUnits(info, options, known);
    checkCode(sources, options);
    return sources;
  });
}

} // namespace breakpath::debugger

#include "debugger/sources/relation.h"

#include "support/text.h"

#include <fstream>

namespace breakpath::debugger {

namespace {

namespace fs = std::filesystem;

/// Files are compared within one function only, so their last names tell them apart, and that
/// survives moves and `#line`.
void relateFiles(const ir::Program& program, const SourceFinder& finder, DebugInfo& info) {
  std::map<fs::path, uint32_t> keys;
  const auto keyOf = [&](const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::is_symlink(path, error) ? fs::canonical(path, error) : path;
    return keys.try_emplace((real.empty() ? path : real).filename(), keys.size()).first->second;
  };
  for (const DebugFile& file : info.files) info.fileKeys.push_back(keyOf(finder.locate(file.path)));
  for (const ir::File& file : program.files) info.programFileKeys.push_back(keyOf(file.path));
}

/// Clang counts a byte-order mark among the columns of the first line, and GCC does not.
void countByteOrderMarks(DebugInfo& info, const SourceFinder& finder) {
  constexpr std::string_view mark = byteOrderMark;
  for (DebugUnit& unit : info.units) {
    if (unit.compiler != frontend::Compiler::Gcc || !isUsable(unit)) continue;
    for (DebugFunction& function : unit.functions) {
      if (function.position.at.line != 1) continue;
      std::string start(mark.size(), '\0');
      std::ifstream(finder.locate(info.files[function.position.file].path))
          .read(start.data(), mark.size());
      if (start != mark) continue;
      const auto shift = [&](DebugPosition& position) {
        if (position.at.line == 1 && position.at.column != 0) position.at.column += mark.size();
      };
      for (Row& row : function.rows) shift(row.position);
      for (DebugVariable& local : function.locals) shift(local.position);
    }
  }
}

void relateFunctions(const ir::Program& program, DebugInfo& info) {
  // A name's unit is `none` if the name is external.
  using Name = std::pair<ir::UnitId, std::string_view>;
  std::map<Name, const DebugFunction*> records;
  std::map<uint64_t, const DebugFunction*> byAddress;
  std::set<Name> inlined;
  for (ir::UnitId unit{}; unit < info.unitRecords.size(); ++unit) {
    for (const DebugFunction& record : info.unitRecords[unit]->functions) {
      if (!record.isExternal) records[{unit, record.name}] = &record;
      byAddress[record.begin] = &record;
    }
    for (const std::string& name : info.unitRecords[unit]->inlinedFunctions)
      inlined.insert({{unit, name}, {ir::none, name}});
  }
  for (ir::FunctionId id{}; id < program.functions.size(); ++id) {
    const ir::Function& function = program.functions[id];
    const Name name{function.isStatic ? function.unit : ir::none, function.name};
    const DebugFunction* record = nullptr;
    // Of a weak and a strong definition, the symbol says which one the linker took.
    if (function.isLibrary)
      record = nullptr;
    else if (function.isStatic)
      record = function.isCpp ? nullptr : records[name];
    else if (const Symbol* symbol = info.binary.symbol(function.linkName))
      record = byAddress[symbol->address];
    info.functionRecords.push_back(record);
    const std::string_view ownName = name.second.substr(name.second.find_last_of(':') + 1);
    if (inlined.contains({name.first, ownName})) info.inlinedFunctions.insert(id);
  }
  if (program.hasCpp) relateCppFunctions(program, info);
}

void relateGlobals(const ir::Program& program, DebugInfo& info) {
  // Unit, function and name; and the line, since a function may have two statics of one name.
  using Name = std::tuple<ir::UnitId, std::string_view, std::string_view, uint32_t>;
  std::map<Name, std::vector<const DebugVariable*>> records;
  std::map<Name, std::vector<ir::GlobalId>> globals;
  for (ir::UnitId unit{}; unit < info.unitRecords.size(); ++unit)
    for (const DebugVariable& record : info.unitRecords[unit]->globals) {
      const bool isCpp = info.unitRecords[unit]->isCpp;
      const uint32_t line = record.function.empty() && !isCpp ? 0 : record.position.at.line;
      records[{unit, isCpp ? std::string_view() : record.function, record.name, line}].push_back(
          &record);
    }
  for (ir::GlobalId id{}; id < program.globals.size(); ++id) {
    const ir::Global& global = program.globals[id];
    Name name{global.unit, {}, global.name, 0};
    if (global.unit != ir::none && program.units[global.unit].isCpp)
      name = {global.unit, {}, global.name, global.place.caret.line};
    else if (global.function != ir::none)
      name = {global.unit, program.functions[global.function].name, global.name,
              global.place.caret.line};
    globals[name].push_back(id);
  }
  info.globalRecords.resize(program.globals.size());
  for (const auto& [name, ids] : globals) {
    const auto& candidates = records[name];
    if (candidates.size() != ids.size()) continue;
    // The instances of a template come in no known order.
    if (ids.size() > 1 && program.units[std::get<0>(name)].isCpp) continue;
    for (size_t index = 0; index < ids.size(); ++index)
      info.globalRecords[ids[index]] = candidates[index];
  }
}

} // namespace

void relate(const ir::Program& program, const SourceFinder& finder, DebugInfo& info) {
  relateFiles(program, finder, info);
  countByteOrderMarks(info, finder);
  relateFunctions(program, info);
  relateGlobals(program, info);
}

} // namespace breakpath::debugger

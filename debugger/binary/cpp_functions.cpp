// Finds the code of the user's C++ functions. The symbol tells, unless its name holds a lambda's
// number or is static in several units; then the position does. A function that neither finds has
// no code, and is only interpreted.
#include "debugger/binary/debug_info.h"

#include <algorithm>
#include <map>

namespace breakpath::debugger {
namespace {

/// Clang gives the prologue no column.
const Row* firstRowWithColumn(const DebugFunction& record) {
  const auto found =
      std::ranges::find_if(record.rows, [](const Row& row) { return row.position.at.column != 0; });
  return found == record.rows.end() ? nullptr : &*found;
}

bool hasName(const DebugFunction& record, const ir::Function& function) {
  if (function.linkName.empty()) return record.name.starts_with("__cxx_global_var_init");
  const std::string own = function.name.substr(function.name.find_last_of(':') + 1);
  return record.name == own || record.name.starts_with(own + '<');
}

/// The innermost of the candidates that the record lies in, if there is just one.
ir::FunctionId ownerOf(const DebugFunction& record, const std::vector<ir::FunctionId>& candidates,
                       const ir::Program& program, const DebugInfo& info) {
  const Row* row = firstRowWithColumn(record);
  std::multimap<ir::Position, ir::FunctionId, std::greater<>> around;
  for (const ir::FunctionId id : candidates) {
    const ir::Function& function = program.functions[id];
    if (function.linkName.empty() && record.name == "__static_initialization_and_destruction_0")
      return id;
    if (row && hasName(record, function) && info.isIn(row->position, function.place) &&
        (function.linkName.empty() ||
         record.rows.front().position.at.line >= function.place.begin.line))
      around.emplace(function.place.begin, id);
  }
  return !around.empty() && around.count(around.begin()->first) == 1 ? around.begin()->second
                                                                     : ir::none;
}

} // namespace

void relateCppFunctions(const ir::Program& program, DebugInfo& info) {
  std::map<uint64_t, const DebugFunction*> unclaimed;
  for (const DebugUnit* unit : info.unitRecords)
    for (const DebugFunction& record : unit->functions)
      // Each unit describes its copy of an inline function, and the linker keeps the first.
      if (!record.isLibrary) unclaimed.try_emplace(record.begin, &record);

  std::map<ir::UnitId, std::vector<ir::FunctionId>> unnamed;
  for (ir::FunctionId id{}; id < program.functions.size(); ++id) {
    const ir::Function& function = program.functions[id];
    if (!function.isCpp) continue;
    info.functionRecords[id] = nullptr;
    if (function.isInterpretedOnly) continue;
    const Symbol* symbol =
        function.hasUncertainName ? nullptr : info.binary.symbol(function.linkName);
    if (!symbol && function.hasSource()) unnamed[function.unit].push_back(id);
    const auto found = symbol ? unclaimed.find(symbol->address) : unclaimed.end();
    if (found == unclaimed.end()) continue;
    // An unused static of another unit may have the name.
    if (function.isStatic && std::ranges::count(info.unitRecords[function.unit]->functions,
                                                found->first, &DebugFunction::begin) == 0)
      continue;
    info.functionRecords[id] = found->second;
    unclaimed.erase(found);
  }

  for (const auto& [unit, candidates] : unnamed) {
    std::map<ir::FunctionId, std::vector<const DebugFunction*>> claims;
    for (const DebugFunction& record : info.unitRecords[unit]->functions)
      if (unclaimed.contains(record.begin))
        claims[ownerOf(record, candidates, program, info)].push_back(&record);
    for (const auto& [id, records] : claims) {
      if (id == ir::none || records.size() != 1) continue;
      info.functionRecords[id] = records.front();
      unclaimed.erase(records.front()->begin);
    }
  }
}

} // namespace breakpath::debugger

#include "frontend/lowering/link.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace breakpath::frontend {
namespace {

/// Gives the functions, or the globals, of all units their numbers in the program.
template <ir::Id Id>
class Resolver {
public:
  struct Origin {
    ir::UnitId unit = none;
    uint32_t index = none;
    bool operator==(const Origin&) const = default;
  };

  void addUnit(const SymbolTable& table) {
    const auto unit = ir::UnitId(names_.size());
    names_.emplace_back();
    table_ = &table;
    for (const auto& [name, alias] : table.aliases)
      offer(name, {unit, alias.target}, alias.strength);
  }

  /// The next symbol of the last unit.
  void addSymbol(const std::string& linkName, bool isStatic) {
    const Origin origin{static_cast<ir::UnitId>(names_.size() - 1),
                        static_cast<uint32_t>(names_.back().size())};
    names_.back().push_back(isStatic ? "" : linkName);
    if (!isStatic) offer(linkName, origin, table_->strengths[origin.index]);
  }

  void assignNumbers() {
    for (const auto& names : names_) numbers_.emplace_back(names.size(), none);
    for (ir::UnitId unit{}; unit < names_.size(); ++unit) {
      for (uint32_t index = 0; index < names_[unit].size(); ++index) {
        const std::string& name = names_[unit][index];
        const Origin winner = name.empty() ? Origin{unit, index} : winners_.at(name).origin;
        uint32_t& number = numbers_[winner.unit][winner.index];
        if (number == none) {
          number = origins_.size();
          origins_.push_back(winner);
        }
        numbers_[unit][index] = number;
      }
    }
  }

  Id numberOf(ir::UnitId unit, uint32_t index) const { return Id(numbers_[unit][index]); }
  /// Where each symbol of the program comes from.
  const std::vector<Origin>& origins() const { return origins_; }

private:
  struct Candidate {
    Origin origin;
    Strength strength = Strength::Declared;
  };

  void offer(const std::string& name, Origin origin, Strength strength) {
    Candidate& best = winners_.try_emplace(name, Candidate{origin, strength}).first->second;
    if (strength > best.strength) best = {origin, strength};
  }

  const SymbolTable* table_ = nullptr;
  /// By unit and index; empty for a static.
  std::vector<std::vector<std::string>> names_;
  std::vector<std::vector<uint32_t>> numbers_;
  std::unordered_map<std::string, Candidate> winners_;
  std::vector<Origin> origins_;
};

class Linker {
public:
  explicit Linker(std::vector<LoweredUnit> units) : units_(std::move(units)) {}

  ir::Program link() {
    for (const LoweredUnit& unit : units_) addUnit(unit);
    functions_.assignNumbers();
    globals_.assignNumbers();
    for (const auto [unit, index] : functions_.origins()) addFunction(unit, index);
    for (const auto [unit, index] : globals_.origins()) addGlobal(unit, index);
    for (ir::UnitId unit{}; unit < units_.size(); ++unit) mergeDeclarations(unit);
    return std::move(program_);
  }

private:
  void addUnit(const LoweredUnit& unit) {
    std::vector<ir::FileId>& files = files_.emplace_back();
    for (const ir::File& file : unit.files) {
      const auto [entry, isNew] =
          fileIds_.try_emplace(file.path, ir::FileId(program_.files.size()));
      if (isNew) program_.files.push_back(file);
      if (program_.files[entry->second].md5.empty()) program_.files[entry->second].md5 = file.md5;
      files.push_back(entry->second);
    }
    program_.units.push_back(unit.unit);
    program_.hasCpp |= unit.unit.isCpp;
    program_.units.back().file = files[unit.unit.file];

    functions_.addUnit(unit.functionSymbols);
    for (const Body& body : unit.functions)
      functions_.addSymbol(body.function.linkName, body.function.isStatic);
    globals_.addUnit(unit.globalSymbols);
    for (const ir::Global& global : unit.globals)
      globals_.addSymbol(global.linkName, global.isStatic);
  }

  void renumber(ir::UnitId unit, ir::Place& place) const {
    if (place.file != none) place.file = files_[unit][place.file];
  }

  ir::LiteralId addLiteral(const std::string& bytes) {
    const auto [entry, isNew] =
        literalIds_.try_emplace(bytes, ir::LiteralId(program_.literals.size()));
    if (isNew) program_.literals.push_back(bytes);
    return entry->second;
  }

  void renumberNodes(ir::UnitId unit, ir::Function& function) {
    for (ir::Node& node : function.nodes) {
      switch (node.op) {
      case Op::Statement: node.statement += int(function.firstStatement); break;
      case Op::GlobalAddress: node.global = globals_.numberOf(unit, node.global); break;
      case Op::FunctionAddress: node.function = functions_.numberOf(unit, node.function); break;
      case Op::LiteralAddress:
        node.literal = addLiteral(units_[unit].literals[node.literal]);
        break;
      default: break;
      }
    }
    for (ir::Call& call : function.calls) {
      if (call.callee != none) call.callee = functions_.numberOf(unit, call.callee);
      for (ir::GlobalId& type : call.catches)
        if (type != none) type = globals_.numberOf(unit, type);
    }
  }

  void addFunction(ir::UnitId unit, uint32_t index) {
    Body& body = units_[unit].functions[index];
    const auto id = ir::FunctionId(program_.functions.size());
    ir::Function& function = program_.functions.emplace_back(std::exchange(body.function, {}));
    function.unit = unit;
    program_.replacesNew |=
        function.hasSource() && (function.linkName == "_Znwm" || function.linkName == "_ZdlPv");
    function.firstStatement = ir::StatementId(program_.statements.size());
    function.endStatement = function.firstStatement + int(body.statements.size());
    renumber(unit, function.place);
    for (ir::Place& place : function.places) renumber(unit, place);
    for (ir::Local& local : function.locals) renumber(unit, local.place);
    renumberNodes(unit, function);
    for (ir::Statement& statement : body.statements) {
      statement.function = id;
      renumber(unit, statement.place);
      for (ir::StatementId& next : statement.successors) next += int(function.firstStatement);
      program_.statements.push_back(std::move(statement));
    }
  }

  void addGlobal(ir::UnitId unit, uint32_t index) {
    ir::Global& global = program_.globals.emplace_back(units_[unit].globals[index]);
    if (units_[unit].globalSymbols.strengths[index] != Strength::Declared) global.unit = unit;
    if (global.function != none) global.function = functions_.numberOf(unit, global.function);
    renumber(unit, global.place);
    for (ir::GlobalId& target : global.pointsToGlobals) target = globals_.numberOf(unit, target);
    for (ir::FunctionId& target : global.pointsToFunctions)
      target = functions_.numberOf(unit, target);
  }

  /// Adds what only the symbols that lost knew.
  void mergeDeclarations(ir::UnitId id) {
    const LoweredUnit& unit = units_[id];
    for (uint32_t index = 0; index < unit.functions.size(); ++index) {
      program_.functions[functions_.numberOf(id, index)].addressTaken |=
          unit.functions[index].function.addressTaken;
    }
    for (uint32_t index = 0; index < unit.globals.size(); ++index) {
      ir::Global& global = program_.globals[globals_.numberOf(id, index)];
      if (global.unit == none) global.size = std::max(global.size, unit.globals[index].size);
    }
  }

  std::vector<LoweredUnit> units_;
  ir::Program program_;
  Resolver<ir::FunctionId> functions_;
  Resolver<ir::GlobalId> globals_;
  /// By unit and the unit's own number.
  std::vector<std::vector<ir::FileId>> files_;
  std::unordered_map<std::string, ir::FileId> fileIds_;
  std::unordered_map<std::string, ir::LiteralId> literalIds_;
};

} // namespace

ir::Program link(std::vector<LoweredUnit> units) { return Linker(std::move(units)).link(); }

} // namespace breakpath::frontend

#include "debugger/sources/code_map.h"

#include "debugger/binary/loaded_modules.h"
#include "debugger/layout/layout.h"
#include "debugger/sources/unit_statics.h"

#include <algorithm>
#include <regex>

namespace breakpath::debugger {

namespace {

struct MappedFunction {
  FunctionCode code;
  /// From each of these addresses on, the code is that statement's.
  std::map<Address, ir::StatementId> statementFrom;
};

std::vector<AddressRange> rangesOf(const Group& group, const Layout& layout, uint64_t bias) {
  std::vector<AddressRange> ranges;
  for (const uint32_t index : group.steps) {
    const Step& step = layout.steps[index];
    // What has no position and lies between two of a statement's instructions is the statement's.
    uint32_t from = index;
    while (!ranges.empty() && from > 0 && layout.owners[from - 1] == ir::none) --from;
    if (ranges.empty() || ranges.back().end != layout.steps[from].address + bias)
      ranges.push_back({step.address + bias});
    ranges.back().end = step.end() + bias;
  }
  return ranges;
}

void mapStatements(const Layout& layout, uint64_t bias, MappedFunction& mapped) {
  std::vector<StatementCode>& statements = mapped.code.statements;
  const ir::StatementId first = layout.function.firstStatement;
  statements.resize(layout.statements.size());
  statements[0].ranges = {{mapped.code.range.begin, mapped.code.body}};
  for (const Group& group : layout.groups) {
    const std::vector<AddressRange> ranges = rangesOf(group, layout, bias);
    for (const uint32_t statement : group.statements) statements[statement].ranges = ranges;
    for (const AddressRange& range : ranges)
      mapped.statementFrom[range.begin] = ir::StatementId(first + group.statements.front());
  }
  const std::vector<std::optional<Anchor>> anchors = findAnchors(layout);
  for (uint32_t index = 0; index < anchors.size(); ++index) {
    if (!anchors[index]) continue;
    const Address address = anchors[index]->address + bias;
    statements[index].anchor = Anchor{address, anchors[index]->room};
    AddressRange& leading = statements[index].ranges.front();
    leading.begin = std::min(leading.begin, address);
    mapped.statementFrom[address] = ir::StatementId(first + index);
  }
}

/// Debug info does not know the address of the result, which the prologue saves from rdi.
std::optional<Slot> slotOfResult(const Layout& layout) {
  for (const Step& step :
       std::span(layout.steps).first(std::min<size_t>(layout.body, layout.steps.size()))) {
    const std::span<const uint8_t> bytes = layout.info.binary.bytesAt(step.address.value);
    if (step.size > 3 && bytes[0] == 0x48 && bytes[1] == 0x89 &&
        (bytes[2] == 0x7d || bytes[2] == 0xbd))
      return Slot{Slot::FramePointer, step.memory->displacement};
  }
  return std::nullopt;
}

std::vector<std::optional<Slot>> slotsOf(const Layout& layout) {
  std::vector<std::optional<Slot>> slots;
  for (const DebugVariable* record : matchLocals(layout.function, layout.record)) {
    const ir::Local& local = layout.function.locals[slots.size()];
    const bool fits = record &&
                      record->isIndirect == (local.isVariableLength || local.isIndirect) &&
                      (record->isIndirect || record->size.value_or(local.size) == local.size);
    slots.push_back(fits ? record->slot : std::nullopt);
  }
  if (layout.function.returnsIndirectly)
    slots[layout.function.parameters.front().local] = slotOfResult(layout);
  return slots;
}

/// Empty unless the compilers put literals there.
std::string_view literalsIn(const Section& section) {
  if (section.name != ".rodata") return {};
  return asText(section.bytes);
}

/// Best is a copy that is neither part of a variable nor the tail of another string.
std::optional<uint64_t> findLiteral(const ElfFile& binary, const Section& section,
                                    const std::string& bytes) {
  const std::string_view data = literalsIn(section);
  std::optional<uint64_t> tail;
  for (size_t at = data.find(bytes); at != std::string_view::npos; at = data.find(bytes, at + 1)) {
    if (binary.symbolAt(section.address + at)) continue;
    if (at == 0 || data[at - 1] == '\0') return section.address + at;
    if (!tail) tail = section.address + at;
  }
  // GCC makes a variable of `__func__`.
  const size_t first = data.find(bytes);
  return tail || first == std::string_view::npos ? tail : section.address + first;
}

} // namespace

struct CodeMap::Tables {
  Tables(const Sources& sources, const std::vector<Module>& modules,
         std::shared_ptr<const Checkpoint> loaded)
      : sources(sources), info(*sources.debugInfo),
        modules(info.binary, modules, std::move(loaded)), mapped(sources.program.functions.size()) {
    for (ir::FunctionId id{}; id < mapped.size(); ++id)
      if (hasCode(id)) functionFrom.emplace(info.functionRecords[id]->begin, id);
  }

  /// An inlined copy would run a function's statements without passing their anchors.
  bool hasCode(ir::FunctionId id) const {
    const ir::Function& function = sources.program.functions[id];
    return function.hasSource() && info.functionRecords[id] && !info.inlinedFunctions.contains(id);
  }

  const MappedFunction* mappingOf(ir::FunctionId id) {
    if (!mapped[id] && hasCode(id)) mapped[id] = std::make_unique<MappedFunction>(map(id));
    return mapped[id].get();
  }

  MappedFunction map(ir::FunctionId id) const {
    const Layout layout(sources, id, decoder);
    const DebugFunction& record = layout.record;
    const uint64_t bias = modules.biasAt(record.begin);
    MappedFunction result;
    FunctionCode& code = result.code;
    code.range = {{record.begin + bias}, {record.end + bias}};
    code.body = layout.body < layout.steps.size() ? layout.steps[layout.body].address + bias
                                                  : code.range.end;
    const FrameKind frame = frameKindOf(info.binary.bytesAt(record.begin).first(code.range.size()));
    code.hasFramePointer = frame != FrameKind::None;
    code.cfaFollowsFramePointer = frame == FrameKind::Plain;
    code.locals = slotsOf(layout);
    mapStatements(layout, bias, result);
    for (const ir::AddressedLabel& label : layout.function.addressedLabels) {
      code.labels.emplace_back();
      if (record.labels.count(label.name) == 1)
        code.labels.back() = Address{record.labels.find(label.name)->second + bias};
    }
    for (const uint32_t index : matchCalls(layout, sources, decoder)) {
      code.calls.emplace_back();
      if (index == ir::none) continue;
      const Step& call = layout.steps[index];
      code.calls.back() = CallInstruction{{call.address + bias, call.size}, call.end() + bias};
    }
    return result;
  }

  Address inProcess(uint64_t address) const { return {address + modules.biasAt(address)}; }

  const Sources& sources;
  const DebugInfo& info;
  LoadedModules modules;
  Decoder decoder;
  /// By the addresses of the file.
  std::map<uint64_t, ir::FunctionId> functionFrom;

  // Filled when first needed.
  std::vector<std::unique_ptr<MappedFunction>> mapped;
  std::optional<UnitStatics> statics;
  std::optional<std::map<Address, ir::FunctionId>> functionsByPointer;
  std::optional<std::map<Address, std::pair<Address, ir::GlobalId>>> globalsByAddress;
};

CodeMap::CodeMap(const Sources& sources, const std::vector<Module>& modules,
                 std::shared_ptr<const Checkpoint> loaded)
    : tables_(std::make_unique<Tables>(sources, modules, std::move(loaded))) {}

CodeMap::~CodeMap() = default;

const FunctionCode* CodeMap::codeOf(ir::FunctionId function) {
  const MappedFunction* mapped = tables_->mappingOf(function);
  return mapped ? &mapped->code : nullptr;
}

std::optional<ir::FunctionId> CodeMap::functionContaining(Address pc) const {
  const uint64_t address = tables_->modules.inProgram(pc);
  const auto after = tables_->functionFrom.upper_bound(address);
  if (after == tables_->functionFrom.begin()) return std::nullopt;
  const ir::FunctionId function = std::prev(after)->second;
  if (address >= tables_->info.functionRecords[function]->end) return std::nullopt;
  return function;
}

std::optional<ir::StatementId> CodeMap::statementContaining(Address pc) {
  const auto function = functionContaining(pc);
  if (!function) return std::nullopt;
  return std::prev(tables_->mappingOf(*function)->statementFrom.upper_bound(pc))->second;
}

std::optional<Address> CodeMap::pointerTo(ir::FunctionId function) {
  const Callee callee = calleeOf(tables_->sources, function);
  const ir::Function& source = tables_->sources.program.functions[function];
  // A program that is not position-independent has a stand-in for a library's function.
  const Import* import = source.isStatic ? nullptr : tables_->info.binary.import(source.linkName);
  if (callee.address && !(import && import->canonicalAddress))
    return tables_->inProcess(callee.address);
  if (source.isStatic) return std::nullopt;
  return tables_->modules.importedFunction(source.linkName);
}

std::optional<Address> CodeMap::onlyEntryOf(ir::FunctionId function) const {
  const DebugFunction* record = tables_->info.functionRecords[function];
  if (!record || record->begin == 0 || tables_->info.inlinedFunctions.contains(function))
    return std::nullopt;
  return tables_->inProcess(record->begin);
}

std::optional<ir::FunctionId> CodeMap::functionAt(Address pointer) {
  const std::vector<ir::Function>& functions = tables_->sources.program.functions;
  auto& byPointer = tables_->functionsByPointer;
  if (!byPointer) {
    byPointer.emplace();
    const auto rank = [&](ir::FunctionId id) {
      return std::pair(functions[id].hasSource(), functions[id].addressTaken);
    };
    for (ir::FunctionId id{}; id < functions.size(); ++id) {
      const auto address = pointerTo(id);
      if (!address || address->value == 0) continue;
      ir::FunctionId& best = byPointer->emplace(*address, id).first->second;
      if (rank(id) > rank(best)) best = id;
    }
  }
  if (const auto found = byPointer->find(pointer); found != byPointer->end()) return found->second;

  // Clang numbers lambdas in the order in which it meets them, so only the rest of a name counts.
  static const std::regex lambda(R"(\d+\$_\d+)");
  const std::string symbol = symbolAt(pointer);
  if (symbol.find("$_") == std::string::npos) return std::nullopt;
  const std::string wanted = std::regex_replace(symbol, lambda, "$$");
  std::vector<ir::FunctionId> matches;
  for (ir::FunctionId id{}; id < functions.size(); ++id)
    if (functions[id].hasUncertainName && functions[id].isInterpretedOnly &&
        std::regex_replace(functions[id].linkName, lambda, "$$") == wanted)
      matches.push_back(id);
  if (matches.size() != 1) return std::nullopt;
  return (*byPointer)[pointer] = matches.front();
}

std::optional<AddressRange> CodeMap::global(ir::GlobalId global) {
  const ir::Global& variable = tables_->sources.program.globals[global];
  const DebugVariable* record = tables_->info.globalRecords[global];
  std::optional<AddressRange> range;
  if (!variable.isStatic && variable.function == ir::none) {
    range = tables_->modules.variable(variable.linkName);
  } else if (record && record->address) {
    const Address base{tables_->modules.biasAt(*record->address, record->isThreadLocal)};
    range = {base + *record->address, base + *record->address + record->size.value_or(0)};
  } else if (variable.linkName.starts_with("_Z")) {
    auto& statics = tables_->statics;
    if (!statics) statics.emplace(tables_->info.binary, tables_->sources.program);
    if (const Symbol* symbol = statics->find(variable))
      range = {tables_->inProcess(symbol->address),
               tables_->inProcess(symbol->address) + symbol->size};
    else
      range = tables_->modules.variable(variable.linkName);
  }
  if (range && variable.size != 0) range->end = range->begin + variable.size;
  return range;
}

std::optional<AddressRange> CodeMap::variable(std::string_view symbol) const {
  return tables_->modules.variable(symbol);
}

bool CodeMap::isImported(ir::FunctionId function) const {
  return tables_->info.binary.import(tables_->sources.program.functions[function].linkName) !=
         nullptr;
}

std::optional<AddressRange> CodeMap::ownCopyOf(ir::FunctionId function) const {
  const uint64_t address = calleeOf(tables_->sources, function).address;
  const Symbol* symbol = address != 0 ? tables_->info.binary.symbolAt(address) : nullptr;
  if (!symbol) return std::nullopt;
  return AddressRange{tables_->inProcess(address), tables_->inProcess(address) + symbol->size};
}

std::optional<ir::GlobalId> CodeMap::globalContaining(Address address) {
  auto& byAddress = tables_->globalsByAddress;
  if (!byAddress) {
    byAddress.emplace();
    for (ir::GlobalId id{}; id < tables_->sources.program.globals.size(); ++id)
      if (const auto range = global(id); range && range->size() != 0)
        byAddress->try_emplace(range->begin, range->end, id);
  }
  const auto after = byAddress->upper_bound(address);
  if (after == byAddress->begin()) return std::nullopt;
  const auto [end, id] = std::prev(after)->second;
  if (address >= end) return std::nullopt;
  return id;
}

std::optional<Address> CodeMap::literal(ir::LiteralId literal) {
  const std::string& bytes = tables_->sources.program.literals[literal];
  const ElfFile& binary = tables_->info.binary;
  for (const Section& section : binary.sections())
    if (const auto copy = findLiteral(binary, section, bytes)) return tables_->inProcess(*copy);
  return std::nullopt;
}

std::optional<std::pair<ir::LiteralId, Address>> CodeMap::literalContaining(Address address) {
  const std::vector<std::string>& literals = tables_->sources.program.literals;
  const uint64_t inProgram = tables_->modules.inProgram(address);
  const Section* section = tables_->info.binary.sectionAt(inProgram);
  const std::string_view data = section ? literalsIn(*section) : "";
  if (data.empty() || globalContaining(address)) return std::nullopt;
  const uint64_t offset = inProgram - section->address;
  std::optional<std::pair<ir::LiteralId, Address>> longest;
  for (ir::LiteralId id{}; id < literals.size(); ++id) {
    const size_t size = literals[id].size();
    if (size == 0 || (longest && size <= literals[longest->first].size())) continue;
    const size_t from = offset - std::min(offset, size - 1);
    const size_t at = data.substr(from, offset + size - from).find(literals[id]);
    if (at != std::string_view::npos)
      longest = {id, tables_->inProcess(section->address + from + at)};
  }
  return longest;
}

std::string CodeMap::symbolAt(Address pc) const { return tables_->modules.symbolAt(pc); }

bool CodeMap::isSystemCode(Address pc) const { return tables_->modules.isSystemCode(pc); }

} // namespace breakpath::debugger

#include "analyzer/reuse/code_hashes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Support/xxhash.h>

#include <cstring>

namespace breakpath::analyzer {
namespace {

using ir::Op;

constexpr unsigned wayBits = 3;
constexpr uint64_t pageSize = debugger::Checkpoint::pageSize;

/// The text of a failed assertion holds its line and its file's path, and decides nothing.
std::vector<bool> findAssertionTexts(const ir::Program& program, const ir::Function& function) {
  std::vector<bool> isText(function.nodes.size());
  for (const ir::Call& call : function.calls) {
    if (call.callee == ir::none || program.functions[call.callee].linkName != "__assert_fail" ||
        program.functions[call.callee].hasSource())
      continue;
    for (size_t at = call.node; at-- > 0;) {
      const Op op = function.nodes[at].op;
      if (op != Op::Constant && op != Op::LiteralAddress && op != Op::Convert) break;
      isText[at] = true;
    }
  }
  return isText;
}

std::string readLaunched(const debugger::Checkpoint& memory, uint64_t address, uint64_t size) {
  std::string bytes;
  for (const uint8_t* page = nullptr;
       bytes.size() < size && (page = memory.page({address & -pageSize}));) {
    const uint64_t count = std::min(size - bytes.size(), pageSize - address % pageSize);
    bytes.append(reinterpret_cast<const char*>(page) + address % pageSize, count);
    address += count;
  }
  return bytes;
}

} // namespace

class CodeHashes::Hasher {
public:
  template <typename... Parts>
  Hasher& add(const Parts&... parts) {
    (addOne(parts), ...);
    return *this;
  }
  /// Another hash, which may be zero.
  void addHash(uint64_t hash) {
    isOpaque |= hash == 0;
    add(hash);
  }
  uint64_t finish() const { return isOpaque ? 0 : llvm::xxh3_64bits(bytes_) | 1; }

  bool isOpaque = false;

private:
  void addOne(const std::string& text) { add(text.size()).bytes_ += text; }
  void addOne(const ir::Type& type) { add(type.kind, type.bits, type.isSigned); }
  void addOne(const ir::Passing& how) {
    add(how.type, how.aggregateSize, how.registers[0], how.registers[1], how.isBoolean);
  }
  void addOne(const interp::SizeRange& size) { add(size.least, size.greatest, size.isDefault); }
  template <typename Item>
  void addOne(const std::vector<Item>& items) {
    add(items.size());
    for (const Item& item : items) add(item);
  }
  template <typename Number>
    requires std::has_unique_object_representations_v<Number>
  void addOne(const Number& number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }

  std::string bytes_;
};

CodeHashes::CodeHashes(interp::Environment& environment, const std::vector<std::string>& arguments,
                       merge::Coverage coverage)
    : image_(environment.image), program_(image_.program), sources_(program_) {
  const interp::Options& options = environment.options;
  Hasher setting;
  for (ir::FunctionId id{}; id < program_.functions.size(); ++id) {
    const ir::Function& function = program_.functions[id];
    Hasher name;
    name.add(function.linkName, function.hasSource());
    if (function.isStatic && function.unit != ir::none)
      name.add(std::filesystem::path(program_.files[program_.units[function.unit].file].path)
                   .filename()
                   .string());
    // Two files may have one name.
    while (!byKey_.emplace(name.finish(), id).second) name.add(true);
    keys_.push_back(name.finish());
    if (function.runsAtStart || function.runsAtExit)
      setting.add(keys_.back(), function.runsAtStart, function.runsAtExit);
    readsVariables_ |= function.linkName.ends_with("getenv") && !options.input.isAutomatic;
  }
  for (const ir::Global& global : program_.globals)
    readsVariables_ |= global.linkName.ends_with("environ");

  const interp::InputOptions& input = options.input;
  setting.add(std::string(BREAKPATH_VERSION), image_.library.version, program_.replacesNew,
              image_.hasCodeWithoutSource, arguments, coverage, options.checks, options.stops,
              input.standardInput, input.connection, input.functions, input.isAutomatic);
  for (const interp::StringOption& string : input.strings)
    setting.add(string.channel, string.name, string.size);
  setting_ = setting.finish();
}

ir::FunctionId CodeHashes::functionWith(uint64_t key) const {
  const auto found = byKey_.find(key);
  return found == byKey_.end() ? ir::FunctionId(ir::none) : found->second;
}

suite::CodeRecord::Function CodeHashes::describe(ir::FunctionId function) {
  const ir::Function& source = program_.functions[function];
  if (source.isLibrary) return {hashOf(function)};
  return {hashOf(function), sources_.numberOf(source.place.file), source.place.begin.line,
          source.place.end.line};
}

void CodeHashes::record(const interp::CoverageMarks& marks, suite::CodeRecord& record) {
  record.setting = setting_;
  record.sawOutside |= readsVariables_;
  for (ir::FunctionId id{}; id < program_.functions.size(); ++id) {
    const ir::Function& source = program_.functions[id];
    bool isReached = false;
    for (auto each = source.firstStatement; each < source.endStatement && !isReached; ++each)
      isReached = marks.runsOf(each) != 0;
    if (!isReached) continue;
    suite::CodeRecord::Function& function =
        record.functions.try_emplace(keys_[id], describe(id)).first->second;
    if (function.file == ir::none) continue;
    for (const auto& [node, ways] : llvm::enumerate(marks.waysIn(id)))
      for (unsigned way = 1; way <= ways; way *= 2)
        if (ways & way) function.ways.insert(node << wayBits | way);
  }
}

bool CodeHashes::isTaken(uint32_t way, ir::FunctionId function,
                         const interp::CoverageMarks& marks) {
  const std::vector<uint8_t>& ways = marks.waysIn(function);
  return way >> wayBits < ways.size() && (ways[way >> wayBits] & way) != 0;
}

uint64_t CodeHashes::hashOf(ir::FunctionId id) {
  if (const auto known = functions_.find(id); known != functions_.end()) return known->second;
  const ir::Function& function = program_.functions[id];
  Hasher hash;
  if (function.unit != ir::none) {
    const ir::Unit& unit = program_.units[function.unit];
    hash.add(unit.isGcc, unit.signedOverflowWraps, unit.hasLibraryAssertions, unit.isCpp);
  }
  hash.add(function.result, function.isVariadic, function.isNoexcept, function.returnsIndirectly,
           function.names, function.wideConstants, function.handlers);
  for (const ir::Parameter& parameter : function.parameters)
    hash.add(parameter.local, parameter.passing);
  for (const ir::Local& local : function.locals)
    hash.add(local.size, local.scopeBegin, local.scopeEnd, local.addressTaken,
             local.isVariableLength, local.isIndirect);
  for (const ir::AddressedLabel& label : function.addressedLabels) hash.add(label.node);
  const std::vector<bool> isText = findAssertionTexts(program_, function);
  for (const auto& [at, node] : llvm::enumerate(function.nodes))
    if (!isText[at]) addNode(hash, function, node);

  // What is on record of an unchanged function moves with its first line.
  const ir::Place& whole = function.place;
  for (const ir::Place& place : function.places) {
    if (function.isLibrary) break;
    const bool isWithin =
        place.file == whole.file && place.begin >= whole.begin && place.begin <= whole.end;
    hash.add(isWithin, place.caret.line - (isWithin ? whole.begin.line : 0), place.caret.column);
  }
  return functions_[id] = hash.finish();
}

void CodeHashes::addNode(Hasher& hash, const ir::Function& function, const ir::Node& node) {
  hash.add(node.op, node.type, node.from, bool{node.wraps}, bool{node.isLoose},
           bool{node.isVolatile}, node.result, node.a, node.b, node.otherwise, node.constant);
  switch (node.op) {
  case Op::Statement: break;
  case Op::Native: hash.isOpaque = true; break;
  case Op::GlobalAddress: addGlobal(hash, node.global); break;
  case Op::LiteralAddress: hash.add(program_.literals[node.literal]); break;
  case Op::FunctionAddress: hash.add(keys_[node.function]); break;
  case Op::Call: addCall(hash, function.calls[node.call]); break;
  case Op::Switch:
    for (const ir::Switch::Case& label : function.switches[node.table].cases)
      hash.add(label.least, label.greatest, label.target);
    hash.add(function.switches[node.table].otherwise);
    break;
  default: hash.add(node.name);
  }
}

void CodeHashes::addCall(Hasher& hash, const ir::Call& call) {
  hash.add(call.callee == ir::none ? 0 : keys_[call.callee], call.pointer, call.result,
           call.resultAddress, call.landing, call.isUnwinding, call.catches.size());
  for (const ir::Argument& argument : call.arguments) hash.add(argument.value, argument.passing);
  for (const ir::GlobalId type : call.catches)
    if (type != ir::none) addGlobal(hash, type);
}

void CodeHashes::addGlobal(Hasher& hash, ir::GlobalId global) {
  llvm::SetVector<uint32_t> reached;
  reached.insert(global);
  for (size_t next = 0; next < reached.size(); ++next) {
    const auto each = ir::GlobalId(reached[next]);
    if (!contents_.contains(each)) contents_[each] = hashContents(each);
    hash.addHash(contents_[each]);
    for (const ir::GlobalId target : program_.globals[each].pointsToGlobals) reached.insert(target);
  }
}

uint64_t CodeHashes::hashContents(ir::GlobalId id) {
  const ir::Global& global = program_.globals[id];
  const llvm::StringRef name = global.linkName;
  Hasher hash;
  hash.add(global.name, global.linkName, global.size, global.isThreadLocal, global.literalsHash);
  for (const ir::FunctionId function : global.pointsToFunctions) hash.add(keys_[function]);
  // A section's variables, and the bases of a class of the user's, are not listed anywhere.
  const bool isOwnClass = name.starts_with("_ZTI") && !name.starts_with("_ZTISt") &&
                          !name.starts_with("_ZTINSt") &&
                          name.find_first_of("0123456789") != llvm::StringRef::npos;
  hash.isOpaque =
      isOwnClass || name.starts_with("__start_") || (global.name.empty() && name.empty());
  if (global.unit == ir::none || name.starts_with("_ZT")) return hash.finish();

  const debugger::AddressRange range = image_.global(id);
  std::string bytes = readLaunched(*image_.launched, range.begin.value, range.size());
  const bool hasPointers = !global.pointsToGlobals.empty() || !global.pointsToFunctions.empty() ||
                           global.literalsHash != 0;
  for (size_t at = 0; hasPointers && at + sizeof(uint64_t) <= bytes.size();
       at += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    std::memset(&bytes[at], 0, sizeof word);
    addWord(hash, word);
  }
  return hash.add(bytes).finish();
}

/// An address counts by what it leads to.
void CodeHashes::addWord(Hasher& hash, uint64_t word) {
  constexpr uint64_t longestText = 1024;
  if (!image_.launched->page({word & -pageSize})) {
    hash.add(word);
  } else if (const auto function = image_.addresses.functionAt({word})) {
    hash.add(keys_[*function]);
  } else if (const auto global = image_.addresses.globalContaining({word})) {
    const ir::Global& target = program_.globals[*global];
    hash.add(target.name, target.linkName, word - image_.global(*global).begin.value);
  } else if (image_.launched->isWritable({word})) {
    hash.add(word);
  } else {
    const std::string text = readLaunched(*image_.launched, word, longestText);
    hash.add(text.substr(0, text.find('\0')));
  }
}

} // namespace breakpath::analyzer

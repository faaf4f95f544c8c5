// Reads the records of debug_info.h.
#include "debugger/binary/debug_info.h"
#include "debugger/binary/dwarf.h"
#include "debugger/binary/machine_code.h"
#include "debugger/binary/producer.h"
#include "support/error.h"

#include <llvm/DebugInfo/DWARF/DWARFExpression.h>
#include <llvm/Support/MD5.h>

#include <algorithm>

namespace breakpath::debugger {

namespace {

using namespace llvm::dwarf;
using llvm::DWARFDie;
using FileIds = std::map<std::pair<std::string, std::string>, uint32_t>;

/// An operation of a location expression, with its first operand.
struct Operation {
  uint8_t code = 0;
  uint64_t operand = 0;
};

class UnitReader {
public:
  UnitReader(llvm::DWARFUnit& skeleton, DebugInfo& info, FileIds& fileIds)
      : skeleton_(skeleton), root_(skeleton.getNonSkeletonUnitDIE(false)), info_(info),
        fileIds_(fileIds) {}

  DebugUnit read() {
    const std::string producer = toString(root_.find(DW_AT_producer), "");
    const uint32_t language = numberOf(root_, DW_AT_language);
    unit_.directory = toString(skeleton_.getUnitDIE().find(DW_AT_comp_dir), "");
    unit_.name = nameOf(root_);
    unit_.file = intern(unit_.name, "");
    unit_.compiler = compilerOf(producer);
    unit_.compilerVersion = versionIn(producer);
    unit_.flags = recordedFlags(producer);
    unit_.recordsOptions = !unit_.flags.empty();
    unit_.recordsMacros = unit_.recordsOptions && !isGcc();
    unit_.isLinkTimeCode = producer.starts_with("GNU GIMPLE");
    unit_.isCpp = isCPlusPlus(static_cast<SourceLanguage>(language));
    unit_.isC = unit_.isCpp || language == DW_LANG_C || language == DW_LANG_C89 ||
                language == DW_LANG_C99 || language == DW_LANG_C11 || language == DW_LANG_C17;
    unit_.isOptimised = asksForOptimisation(unit_.flags);
    if (!isGcc() && language == DW_LANG_C89) unit_.flags.insert(unit_.flags.begin(), "-std=gnu89");
    // Before version 16, Clang called every later standard C99 too.
    if (!isGcc() && language == DW_LANG_C99 && majorOf(unit_.compilerVersion) >= 16)
      unit_.flags.insert(unit_.flags.begin(), "-std=gnu99");
    readRanges();
    if (unit_.isC) {
      readLineTable();
      const auto macros = skeleton_.getUnitDIE().find({DW_AT_macros, DW_AT_GNU_macros});
      if (const auto offset = toSectionOffset(macros)) readMacros(*offset);
      for (const DWARFDie& child : root_.children()) readTopLevel(child);
    }
    if (!unit_.functions.empty() &&
        std::ranges::all_of(unit_.functions, &DebugFunction::isOptimised))
      unit_.isOptimised = true;
    return std::move(unit_);
  }

private:
  bool isGcc() const { return unit_.compiler == frontend::Compiler::Gcc; }

  uint32_t intern(const std::string& name, const std::string& md5) {
    const std::filesystem::path path = unit_.directory / name;
    const auto [entry, isNew] = fileIds_.try_emplace({path, md5}, info_.files.size());
    if (isNew) info_.files.push_back({path, md5});
    return entry->second;
  }

  /// That of a dropped function starts in no section.
  void readRanges() {
    auto ranges = skeleton_.getUnitDIE().getAddressRanges();
    if (!ranges) return consumeError(ranges.takeError());
    for (const auto& range : *ranges)
      if (info_.binary.sectionAt(range.LowPC))
        unit_.ranges.push_back({{range.LowPC}, {range.HighPC}});
  }

  void readLineTable() {
    const auto* table = skeleton_.getContext().getLineTableForUnit(&skeleton_);
    if (!table) return;
    const auto& header = table->Prologue;
    for (uint64_t index = 0; index <= header.FileNames.size(); ++index) {
      std::string name;
      files_.push_back(ir::none);
      if (!header.getFileNameByIndex(
              index, "", llvm::DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath, name))
        continue;
      const auto digest = header.getFileNameEntry(index).Checksum.digest();
      files_.back() = intern(name, header.ContentTypes.HasMD5 ? digest.str().str() : "");
      unit_.files.push_back(files_.back());
    }
    // The sequences are sorted by address. That of a dropped function starts in no section.
    for (const auto& sequence : table->Sequences) {
      if (!info_.binary.sectionAt(sequence.LowPC)) continue;
      for (unsigned index = sequence.FirstRowIndex; index + 1 < sequence.LastRowIndex; ++index) {
        const auto& row = table->Rows[index];
        rows_.push_back(
            {row.Address.Address, position(row.File, row.Line, row.Column), row.PrologueEnd != 0});
      }
    }
  }

  /// With -g3 or -fdebug-macro, those of the command line are among the macros of line 0.
  void readMacros(uint64_t offset, int depth = 0) {
    const llvm::DWARFObject& object = skeleton_.getContext().getDWARFObj();
    const llvm::DataExtractor data(object.getMacroSection().Data, true, 8);
    const llvm::DataExtractor strings(object.getStrSection(), true, 8);
    constexpr uint8_t hasLineTableOffset = 2;
    offset += sizeof(uint16_t);
    const uint8_t layout = data.getU8(&offset);
    if ((layout & ~hasLineTableOffset) != 0 || depth > 1) return;
    if (layout == hasLineTableOffset) offset += sizeof(uint32_t);
    for (uint8_t code = 0; (code = data.getU8(&offset)) != 0;) {
      if (code == DW_MACRO_end_file) continue;
      if (code == DW_MACRO_import) {
        readMacros(data.getU32(&offset), depth + 1);
        continue;
      }
      const bool isPredefined = data.getULEB128(&offset) == 0;
      uint64_t text = 0;
      llvm::StringRef macro;
      switch (code) {
      case DW_MACRO_start_file: data.getULEB128(&offset); continue;
      case DW_MACRO_define:
      case DW_MACRO_undef: macro = data.getCStrRef(&offset); break;
      case DW_MACRO_define_strp:
      case DW_MACRO_undef_strp:
        text = data.getU32(&offset);
        macro = strings.getCStrRef(&text);
        break;
      case DW_MACRO_define_strx:
      case DW_MACRO_undef_strx:
        text =
            llvm::expectedToOptional(skeleton_.getStringOffsetSectionItem(data.getULEB128(&offset)))
                .value_or(strings.size());
        macro = strings.getCStrRef(&text);
        break;
      default: return;
      }
      // An imported list holds the macros of one header, or else the predefined ones.
      if (!isPredefined && depth > 0) return;
      const bool defines =
          code == DW_MACRO_define || code == DW_MACRO_define_strp || code == DW_MACRO_define_strx;
      if (isPredefined) addMacroFlag(unit_.flags, macro, defines);
      unit_.recordsMacros |= isPredefined;
    }
  }

  DebugPosition position(uint64_t file, uint32_t line, uint32_t column) const {
    if (line == 0 || file >= files_.size()) return {};
    return {files_[file], {line, column}};
  }

  DebugPosition declarationOf(const DWARFDie& die) const {
    return position(numberOf(die, DW_AT_decl_file), numberOf(die, DW_AT_decl_line),
                    numberOf(die, DW_AT_decl_column));
  }

  void readTopLevel(const DWARFDie& die) {
    // A unit may have no types at all. Then only Clang's records and GCC's flags can tell.
    const auto hasFlag = [&](const char* flag) { return std::ranges::count(unit_.flags, flag); };
    if (!unit_.describesVariables)
      unit_.describesVariables =
          isType(die.getTag()) || die.find(DW_AT_prototyped) ||
          (isGcc() ? hasFlag("-g") && !hasFlag("-g1") : die.find(DW_AT_external).has_value());
    if (die.getTag() == DW_TAG_variable) readVariable(die, nullptr);
    if (die.getTag() == DW_TAG_subprogram && !die.find(DW_AT_declaration)) readFunction(die);
    if (unit_.isCpp) readNested(die);
  }

  /// C++ defines functions in namespaces and classes, and classes in functions.
  void readNested(const DWARFDie& scope) {
    for (const DWARFDie& die : scope.children()) {
      if (die.getTag() == DW_TAG_variable && scope.getTag() == DW_TAG_namespace)
        readVariable(die, nullptr);
      if (!die.hasChildren() && die.getTag() != DW_TAG_subprogram) continue;
      if (die.getTag() == DW_TAG_subprogram && die.find(DW_AT_low_pc)) readFunction(die);
      readNested(die);
    }
  }

  bool isInLibrary(const DebugPosition& position) const {
    if (!unit_.isCpp || position.file == ir::none) return false;
    const std::string& path = info_.files[position.file].path.native();
    return path.find("/include/c++/") != std::string::npos ||
           (path.starts_with("/usr/") && path.find("/include/") != std::string::npos &&
            path.find("/c++/") != std::string::npos);
  }

  void readFunction(const DWARFDie& die) {
    DebugFunction function{nameOf(die), declarationOf(die)};
    function.isExternal = numberOf(die, DW_AT_external) != 0;
    uint64_t section = 0;
    // A function that the linker dropped keeps its record, with an address in no section.
    const bool hasCode =
        die.getLowAndHighPC(function.begin, function.end, section) &&
        function.begin < function.end &&
        info_.binary.bytesAt(function.begin).size() >= function.end - function.begin;
    if (hasCode)
      function.rows.assign(std::ranges::lower_bound(rows_, function.begin, {}, &Row::address),
                           std::ranges::lower_bound(rows_, function.end, {}, &Row::address));
    // Clang describes call sites when it optimises, and only then.
    if (!isGcc() && die.find({DW_AT_call_all_calls, DW_AT_GNU_all_call_sites}))
      unit_.isOptimised = true;
    if (unit_.isCpp && !hasCode && !die.find(DW_AT_ranges)) return;
    if (isInLibrary(function.position)) {
      unit_.functions.push_back({.name = function.name,
                                 .begin = function.begin,
                                 .end = function.end,
                                 .isOptimised = false,
                                 .isLibrary = true});
      return;
    }
    frameBase_ = frameBaseOf(die);
    readScope(die, function);
    if (!hasCode && !die.find(DW_AT_ranges)) return;
    function.isOptimised |= !hasCode || (isGcc() && lacksExpectedFrame(function));
    unit_.functions.push_back(std::move(function));
  }

  /// GCC records nothing of an `optimize` attribute or pragma, but drops the frame pointer for it.
  bool lacksExpectedFrame(const DebugFunction& function) const {
    return std::ranges::count(unit_.flags, "-fomit-frame-pointer") == 0 &&
           frameKindOf(info_.binary.bytesAt(function.begin).first(function.end - function.begin)) ==
               FrameKind::None;
  }

  void readScope(const DWARFDie& scope, DebugFunction& function) {
    for (const DWARFDie& die : scope.children()) {
      switch (die.getTag()) {
      case DW_TAG_formal_parameter:
      case DW_TAG_variable:
        readVariable(die, &function);
        if (!function.locals.empty()) placeLoopVariable(function.locals.back(), scope, function);
        break;
      case DW_TAG_label:
        if (const auto address = toAddress(die.find(DW_AT_low_pc)))
          function.labels.emplace(nameOf(die), *address);
        break;
      case DW_TAG_GNU_formal_parameter_pack:
      case DW_TAG_lexical_block: readScope(die, function); break;
      case DW_TAG_inlined_subroutine:
        noteInlined(die);
        moveRowsToCall(die, function);
        break;
      default: break;
      }
    }
  }

  /// The hidden variables of a range-`for` have no line, but the code of their block has.
  static void placeLoopVariable(DebugVariable& variable, const DWARFDie& block,
                                const DebugFunction& function) {
    if (!isLoopVariable(variable.name) || variable.position.file != ir::none) return;
    auto ranges = block.getAddressRanges();
    if (!ranges) return consumeError(ranges.takeError());
    auto row = std::ranges::upper_bound(function.rows, ranges->empty() ? 0 : ranges->front().LowPC,
                                        {}, &Row::address);
    if (row != function.rows.begin()) --row;
    while (row != function.rows.end() && row->position.file == ir::none) ++row;
    if (row != function.rows.end()) variable.position = row->position;
  }

  void noteInlined(const DWARFDie& die) {
    if (die.getTag() == DW_TAG_inlined_subroutine && !isInLibrary(declarationOf(die)))
      unit_.inlinedFunctions.push_back(nameOf(die));
    for (const DWARFDie& child : die.children()) noteInlined(child);
  }

  void moveRowsToCall(const DWARFDie& call, DebugFunction& function) const {
    auto ranges = call.getAddressRanges();
    if (!ranges) return consumeError(ranges.takeError());
    for (const auto& range : *ranges)
      for (auto row = std::ranges::lower_bound(function.rows, range.LowPC, {}, &Row::address);
           row != function.rows.end() && row->address < range.HighPC; ++row) {
        row->position = position(numberOf(call, DW_AT_call_file), numberOf(call, DW_AT_call_line),
                                 numberOf(call, DW_AT_call_column));
        row->isInlined = true;
      }
  }

  void readVariable(const DWARFDie& die, DebugFunction* function) {
    DebugVariable variable{nameOf(die), declarationOf(die), sizeOf(typeDieOf(die))};
    const bool isHidden = function && unit_.isCpp && nameHiddenLocal(variable, die);
    if (!isHidden && (variable.name.empty() || die.find(DW_AT_declaration) ||
                      die.findRecursively(DW_AT_artificial)))
      return;
    if (const auto location = die.find(DW_AT_location)) {
      if (const auto block = location->getAsBlock())
        locate(variable, decode(*block));
      else if (function && isGcc())
        function->isOptimised = true;
      else
        locateSpilledAddress(variable, die);
    }
    if (function && !variable.address) return function->locals.push_back(std::move(variable));
    if (function) variable.function = function->name;
    unit_.globals.push_back(std::move(variable));
  }

  /// Gives what C++ declares itself one name, whichever compiler it was. False for any other.
  static bool nameHiddenLocal(DebugVariable& variable, const DWARFDie& die) {
    const bool isParameter = die.getTag() == DW_TAG_formal_parameter;
    std::string& name = variable.name;
    // GCC numbers the elements of a pack.
    name = name.substr(0, name.find('#'));
    if (isParameter) {
      if (name == "__closure") name = "this";
      return name == "this";
    }
    if (name.starts_with("__for_")) name.erase(2, 4);
    if (name.empty()) name = "__bound";
    const std::string stem = llvm::StringRef(name).rtrim("0123456789 ").str();
    if (stem == "this" || !isHiddenLocal(stem)) return false;
    name = stem;
    return true;
  }

  static std::vector<Operation> decode(llvm::ArrayRef<uint8_t> bytes) {
    std::vector<Operation> operations;
    for (const auto& operation : llvm::DWARFExpression(llvm::DataExtractor(bytes, true, 8), 8)) {
      if (operation.isError()) return {};
      operations.push_back(
          {operation.getCode(), operation.getNumOperands() ? operation.getRawOperand(0) : 0});
    }
    return operations;
  }

  static std::optional<Slot::Base> frameBaseOf(const DWARFDie& function) {
    const auto block = toBlock(function.find(DW_AT_frame_base));
    if (!block || block->size() != 1) return std::nullopt;
    switch (block->front()) {
    case DW_OP_call_frame_cfa: return Slot::Cfa;
    case DW_OP_reg6: return Slot::FramePointer;
    case DW_OP_reg7: return Slot::StackPointer;
    default: return std::nullopt;
    }
  }

  void locate(DebugVariable& variable, const std::vector<Operation>& operations) const {
    if (operations.empty() || operations.size() > 2) return;
    const auto [code, operand] = operations.front();
    const uint8_t then = operations.size() == 2 ? operations.back().code : 0;
    variable.isThreadLocal = then == DW_OP_form_tls_address || then == DW_OP_GNU_push_tls_address;
    variable.isIndirect = then == DW_OP_deref;
    if (then != 0 && !variable.isThreadLocal && !variable.isIndirect) return;
    const auto offset = static_cast<int64_t>(operand);
    switch (code) {
    case DW_OP_fbreg:
      if (frameBase_) variable.slot = Slot{*frameBase_, offset};
      break;
    case DW_OP_breg6: variable.slot = Slot{Slot::FramePointer, offset}; break;
    case DW_OP_breg7: variable.slot = Slot{Slot::StackPointer, offset}; break;
    case DW_OP_addr: variable.address = operand; break;
    case DW_OP_const4u:
    case DW_OP_const8u:
      if (variable.isThreadLocal) variable.address = operand;
      break;
    case DW_OP_addrx:
    case DW_OP_constx:
    case DW_OP_GNU_addr_index:
    case DW_OP_GNU_const_index:
      if (const auto entry = root_.getDwarfUnit()->getAddrOffsetSectionItem(operand))
        variable.address = entry->Address;
      break;
    default: break;
    }
  }

  /// Clang keeps the address of a variable-length array in a register, and, if that has to outlive
  /// a block or a call, in one slot that is written at once.
  void locateSpilledAddress(DebugVariable& variable, const DWARFDie& die) const {
    auto locations = die.getLocations(DW_AT_location);
    if (!locations) return consumeError(locations.takeError());
    for (const auto& location : *locations) {
      DebugVariable there;
      locate(there, decode(location.Expr));
      if (!there.slot || !there.isIndirect) continue;
      variable.slot = there.slot;
      variable.isIndirect = true;
    }
  }

  llvm::DWARFUnit& skeleton_;
  DWARFDie root_;
  DebugInfo& info_;
  FileIds& fileIds_;
  DebugUnit unit_;
  /// By the line table's own numbers.
  std::vector<uint32_t> files_;
  std::vector<Row> rows_;
  std::optional<Slot::Base> frameBase_;
};

} // namespace

void readDwarf(const ElfFile& file, DebugInfo& info) {
  Dwarf dwarf(file.contents());
  FileIds fileIds;
  if (dwarf.context)
    for (const auto& unit : dwarf.context->compile_units())
      if (unit->getUnitDIE()) info.units.push_back(UnitReader(*unit, info, fileIds).read());
  std::string& damage = dwarf.damage;
  if (info.units.empty() && damage.empty()) damage = "it has no units";
  if (!damage.empty())
    throw UserError("the debug info of " + file.path().string() + " is damaged: " + damage,
                    "build it again with -g -O0");
}

std::string md5Of(std::string_view text) {
  llvm::MD5 hash;
  hash.update(text);
  return hash.final().digest().str().str();
}

} // namespace breakpath::debugger

#include "debugger/instruction.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <stdexcept>

namespace breakpath::debugger {
namespace {

constexpr const char* triple = "x86_64-pc-linux-gnu";
constexpr unsigned intelSyntax = 1;

/// LLVM's list of targets has no lock, and LLDB adds those that are missing while another thread
/// may look one up. So the list is complete before any thread starts.
[[gnu::constructor(101)]] void registerAllTargets() { llvm::InitializeAllTargetInfos(); }

const llvm::Target& x86Target() {
  static const llvm::Target* const target = [] {
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86Disassembler();
    std::string error;
    const llvm::Target* found = llvm::TargetRegistry::lookupTarget(triple, error);
    if (!found) throw std::runtime_error(error);
    return found;
  }();
  return *target;
}

/// LLVM spells a memory operand as base, scale, index, displacement and segment.
bool startsMemoryOperand(const llvm::MCInst& inst, unsigned first) {
  if (first + 5 > inst.getNumOperands()) return false;
  for (unsigned i = 0; i < 5; ++i) {
    const llvm::MCOperand& operand = inst.getOperand(first + i);
    if (i % 2 == 0 ? !operand.isReg() : !operand.isImm()) return false;
  }
  return true;
}

/// Only the printer knows how wide an operand is.
uint8_t widthIn(llvm::StringRef text) {
  static constexpr std::pair<const char*, uint8_t> widths[] = {
      {"zmmword ptr", 64}, {"ymmword ptr", 32}, {"xmmword ptr", 16}, {"tbyte ptr", 10},
      {"qword ptr", 8},    {"dword ptr", 4},    {"word ptr", 2},     {"byte ptr", 1}};
  for (const auto& [keyword, width] : widths)
    if (text.contains(keyword)) return width;
  return 0;
}

Instruction::Flow flowOf(const llvm::MCInstrDesc& description, llvm::StringRef name) {
  if (description.isCall()) return Instruction::Call;
  if (description.isReturn() || name.starts_with("RET")) return Instruction::Return;
  if (description.isConditionalBranch() || name.starts_with("LOOP"))
    return Instruction::ConditionalJump;
  if (description.isBranch()) return Instruction::Jump;
  if (name == "TRAP" || name == "INT3" || name == "HLT" || name.starts_with("UD1"))
    return Instruction::Trap;
  return Instruction::Next;
}

/// `movs`, `stos`, `lods`, `scas` and `cmps`, whose operands are implied.
void describeStringOperands(llvm::StringRef name, llvm::StringRef text, Instruction& out) {
  if (name.size() != 5 || !llvm::StringRef("BWLQ").contains(name.back())) return;
  const llvm::StringRef stem = name.drop_back();
  out.writes = stem == "MOVS" || stem == "STOS";
  out.reads = stem == "MOVS" || stem == "LODS" || stem == "SCAS" || stem == "CMPS";
  if (!out.reads && !out.writes) return;
  out.memory = MemoryOperand{.base = stem == "LODS" ? Gpr::Rsi : Gpr::Rdi};
  if (stem == "MOVS" || stem == "CMPS") out.source = MemoryOperand{.base = Gpr::Rsi};
  out.repeats = text.contains("rep");
}

} // namespace

struct Decoder::Disassembler {
  const llvm::Target& target = x86Target();
  llvm::MCTargetOptions options;
  std::unique_ptr<llvm::MCRegisterInfo> registers{target.createMCRegInfo(triple)};
  std::unique_ptr<llvm::MCAsmInfo> assembly{target.createMCAsmInfo(*registers, triple, options)};
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget{target.createMCSubtargetInfo(triple, "", "")};
  std::unique_ptr<llvm::MCInstrInfo> instructions{target.createMCInstrInfo()};
  llvm::MCContext context{llvm::Triple(triple), assembly.get(), registers.get(), subtarget.get()};
  std::unique_ptr<llvm::MCDisassembler> reader{target.createMCDisassembler(*subtarget, context)};
  std::unique_ptr<llvm::MCInstPrinter> printer{target.createMCInstPrinter(
      llvm::Triple(triple), intelSyntax, *assembly, *instructions, *registers)};

  /// By opcode, as printing takes longer than decoding.
  mutable llvm::DenseMap<unsigned, uint8_t> widths;

  std::string textOf(const llvm::MCInst& inst) const {
    std::string text;
    llvm::raw_string_ostream stream(text);
    printer->printInst(&inst, 0, "", *subtarget, stream);
    return text;
  }

  std::optional<Gpr> generalRegister(const llvm::MCOperand& operand) const {
    if (operand.getReg() == 0) return std::nullopt;
    for (const llvm::MCPhysReg wider : registers->superregs_inclusive(operand.getReg())) {
      const int number = registers->getDwarfRegNum(wider, false);
      if (number >= 0 && number <= static_cast<int>(Gpr::Rip)) return static_cast<Gpr>(number);
    }
    return std::nullopt;
  }

  std::optional<MemoryOperand> memoryOperand(const llvm::MCInst& inst) const {
    for (unsigned i = 0; i < inst.getNumOperands(); ++i) {
      if (!startsMemoryOperand(inst, i)) continue;
      const unsigned segment = inst.getOperand(i + 4).getReg();
      return MemoryOperand{.base = generalRegister(inst.getOperand(i)),
                           .index = generalRegister(inst.getOperand(i + 2)),
                           .scale = static_cast<uint8_t>(inst.getOperand(i + 1).getImm()),
                           .displacement = inst.getOperand(i + 3).getImm(),
                           .threadLocal = segment != 0 &&
                                          llvm::StringRef(registers->getName(segment)) == "FS"};
    }
    return std::nullopt;
  }

  void describeAccess(const llvm::MCInst& inst, Instruction& out) const {
    const llvm::MCInstrDesc& description = instructions->get(inst.getOpcode());
    const llvm::StringRef name = instructions->getName(inst.getOpcode());
    out.memory = memoryOperand(inst);
    if (name.starts_with("LEA") || name.starts_with("NOOP")) return;
    if (!out.memory && name.size() != 5) return;

    if (out.memory) {
      out.writes = description.mayStore() && !name.starts_with("PUSH") && !description.isCall();
      out.reads = (description.mayLoad() && !name.starts_with("POP64")) || !out.writes;
    } else {
      describeStringOperands(name, textOf(inst), out);
    }
    out.divides = name.starts_with("IDIV") || (name.starts_with("DIV") && llvm::isDigit(name[3]));
    if (!out.memory) return;
    const auto [width, isNew] = widths.try_emplace(inst.getOpcode());
    if (isNew) width->second = widthIn(textOf(inst));
    out.width = width->second;
  }

  std::optional<Instruction> decode(std::span<const uint8_t> code, Address address) const {
    llvm::MCInst inst;
    uint64_t size = 0;
    // A `lock` prefix comes back as an instruction of its own.
    for (uint64_t part = 0; size == 0 || isPrefix(inst); size += part) {
      inst = {};
      const llvm::ArrayRef rest(code.data() + size, code.size() - size);
      if (rest.empty() || reader->getInstruction(inst, part, rest, address.value + size,
                                                 llvm::nulls()) != llvm::MCDisassembler::Success)
        return std::nullopt;
    }
    Instruction out{.address = address, .size = static_cast<uint8_t>(size)};
    out.flow = flowOf(instructions->get(inst.getOpcode()), instructions->getName(inst.getOpcode()));
    const bool branches = out.flow == Instruction::Call || out.flow == Instruction::Jump ||
                          out.flow == Instruction::ConditionalJump;
    if (branches && inst.getNumOperands() > 0 && inst.getOperand(0).isImm())
      out.target = out.end() + inst.getOperand(0).getImm();
    if (const unsigned count = inst.getNumOperands();
        !branches && count > 0 && inst.getOperand(count - 1).isImm())
      out.immediate = inst.getOperand(count - 1).getImm();
    describeAccess(inst, out);
    return out;
  }

  bool isPrefix(const llvm::MCInst& inst) const {
    return instructions->getName(inst.getOpcode()).ends_with("_PREFIX");
  }
};

Decoder::Decoder() : disassembler_(std::make_unique<Disassembler>()) {}
Decoder::~Decoder() = default;

std::vector<Instruction> Decoder::decode(std::span<const uint8_t> code, Address start) const {
  std::vector<Instruction> decoded;
  for (uint64_t offset = 0; offset < code.size(); offset += decoded.back().size) {
    const auto instruction = disassembler_->decode(code.subspan(offset), start + offset);
    if (!instruction) break;
    decoded.push_back(*instruction);
  }
  return decoded;
}

} // namespace breakpath::debugger

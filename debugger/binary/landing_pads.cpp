// Where exceptions enter a function. No jump shows that, only the tables of the unwinder.
#include "debugger/binary/debug_info.h"
#include "debugger/binary/machine_code.h"

#include <llvm/DebugInfo/DWARF/DWARFDataExtractor.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugFrame.h>
#include <llvm/Support/Casting.h>

#include <algorithm>
#include <deque>
#include <map>

namespace breakpath::debugger {
namespace {

using namespace llvm::dwarf;

/// Reads the call sites of one function's language-specific data area.
std::vector<LandingPad> padsIn(std::span<const uint8_t> table, uint64_t function) {
  const llvm::DataExtractor data({table.data(), table.size()}, true, sizeof(void*));
  llvm::DataExtractor::Cursor at(0);
  std::vector<LandingPad> pads;
  const bool countsFromFunction = data.getU8(at) == DW_EH_PE_omit;
  if (data.getU8(at) != DW_EH_PE_omit) data.getULEB128(at);
  const uint8_t encoding = data.getU8(at);
  const auto number = [&] {
    return encoding == DW_EH_PE_uleb128 ? data.getULEB128(at) : data.getU32(at);
  };
  const uint64_t size = data.getULEB128(at);
  for (const uint64_t end = at.tell() + size; at && countsFromFunction && at.tell() < end;) {
    const uint64_t begin = function + number();
    const uint64_t length = number();
    const uint64_t pad = number();
    data.getULEB128(at);
    if (pad != 0) pads.push_back({begin, begin + length, function + pad});
  }
  consumeError(at.takeError());
  return pads;
}

} // namespace

std::map<uint64_t, uint64_t> exceptionTablesOf(const ElfFile& binary) {
  const Section* section = binary.section(".eh_frame");
  if (!section || !binary.section(".gcc_except_table")) return {};
  llvm::DWARFDebugFrame frames(llvm::Triple::x86_64, true, section->address);
  // Without the pads, some statements have no anchor.
  consumeError(frames.parse(
      {llvm::ArrayRef(section->bytes.data(), section->bytes.size()), true, sizeof(void*)}));
  std::map<uint64_t, uint64_t> tables;
  for (const FrameEntry& entry : frames)
    if (const auto* description = llvm::dyn_cast<FDE>(&entry))
      if (const auto table = description->getLSDAAddress())
        tables[description->getInitialLocation()] = *table;
  return tables;
}

void readLandingPads(DebugInfo& info) {
  const std::map<uint64_t, uint64_t> tables = exceptionTablesOf(info.binary);
  for (DebugUnit& unit : info.units)
    for (DebugFunction& function : unit.functions)
      if (const auto table = tables.find(function.begin);
          table != tables.end() && !function.isLibrary)
        function.landingPads = padsIn(info.binary.bytesAt(table->second), function.begin);
}

std::vector<uint32_t> unwindingDepths(const std::vector<Step>& steps,
                                      const DebugFunction& function) {
  std::vector<uint32_t> depths(steps.size(), ir::none);
  std::deque<std::pair<size_t, uint32_t>> pending{{0, 0}};
  while (!pending.empty()) {
    const auto [index, depth] = pending.front();
    pending.pop_front();
    if (index >= steps.size() || depths[index] <= depth) continue;
    depths[index] = depth;
    const Step& step = steps[index];
    for (const uint32_t target : step.jumpsTo) pending.emplace_front(target, depth);
    // A call that is followed by a label may be one that never returns.
    if (step.flow == Step::Call && index + 1 < steps.size() && steps[index + 1].isLabel)
      pending.emplace_back(index + 1, depth + 1);
    else if (step.fallsThrough())
      pending.emplace_front(index + 1, depth);
    if (step.flow != Step::Call) continue;
    for (const LandingPad& each : function.landingPads)
      if (each.begin <= step.address.value && step.address.value < each.end)
        pending.emplace_back(
            std::ranges::lower_bound(steps, Address{each.pad}, {}, &Step::address) - steps.begin(),
            depth + 1);
  }
  return depths;
}

} // namespace breakpath::debugger

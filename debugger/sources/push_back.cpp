#include "debugger/sources/push_back.h"

#include "debugger/binary/link_info.h"
#include "debugger/layout/layout.h"

#include <algorithm>

namespace breakpath::debugger {
namespace {

bool pushesBack(std::string_view name) {
  const bool readsString = name.ends_with("sscanf") || name.ends_with("swscanf");
  // The last two are members of `std::istream` and its other extractors.
  return (name.ends_with("scanf") && !readsString) || name.starts_with("unget") ||
         name.starts_with("_ZNSi") || name.find("basic_istream") != std::string_view::npos;
}

} // namespace

bool importsPushBack(const ElfFile& file) {
  return std::ranges::any_of(LinkInfo(file).relocations,
                             [](const auto& each) { return pushesBack(each.second.symbol); });
}

bool mayPushBack(const ElfFile& binary, const std::function<bool(uint64_t)>& hasSource) {
  if (!importsPushBack(binary) && std::ranges::none_of(binary.parts(), [](const auto& part) {
        return importsPushBack(*part.file);
      }))
    return false;
  const Decoder decoder;
  for (const Symbol& symbol : binary.symbols()) {
    if (symbol.kind != Symbol::Code || symbol.size == 0 || hasSource(symbol.address)) continue;
    const auto code = binary.bytesAt(symbol.address);
    for (const Instruction& each :
         decoder.decode(code.first(std::min<uint64_t>(code.size(), symbol.size)), {symbol.address}))
      if ((each.flow == Instruction::Call || each.flow == Instruction::Jump) &&
          pushesBack(calleeOf(each, binary, decoder).import))
        return true;
  }
  return false;
}

} // namespace breakpath::debugger

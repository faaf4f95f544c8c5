#include "frontend/cache/unit_bytes.h"

#include <boost/iostreams/device/array.hpp>
#include <boost/iostreams/stream.hpp>
#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

namespace cereal {

template <typename Value>
concept PlainStruct =
    std::is_class_v<Value> && std::is_trivially_copyable_v<Value> && std::is_aggregate_v<Value>;

template <typename Archive, PlainStruct Value>
void serialize(Archive& archive, Value& value) {
  archive(binary_data(&value, sizeof value));
}

// A binding must name every member, so one that is added and not listed here does not compile.
#define BREAKPATH_MEMBERS(Type, ...)                                                               \
  template <typename Archive>                                                                      \
  void serialize(Archive& archive, breakpath::Type& value) {                                       \
    auto& [__VA_ARGS__] = value;                                                                   \
    archive(__VA_ARGS__);                                                                          \
  }

BREAKPATH_MEMBERS(ir::Call, callee, pointer, arguments, result, resultAddress, node, landing,
                  catches, isUnwinding)
BREAKPATH_MEMBERS(ir::Switch, cases, otherwise)
BREAKPATH_MEMBERS(ir::Local, name, typeName, size, place, scopeBegin, scopeEnd, addressTaken,
                  isVariableLength, isIndirect)
BREAKPATH_MEMBERS(ir::AddressedLabel, name, node)
BREAKPATH_MEMBERS(ir::Statement, function, begin, end, place, successors, mayReturn, isImplicit)
BREAKPATH_MEMBERS(ir::Function, name, linkName, unit, isStatic, isVariadic, addressTaken,
                  runsAtStart, runsAtExit, place, result, parameters, nodes, firstStatement,
                  endStatement, registerCount, locals, calls, switches, places, names,
                  wideConstants, nativeOperands, addressedLabels, handlers, isCpp,
                  returnsIndirectly, isNoexcept, isLibrary, isInterpretedOnly, hasUncertainName,
                  runsUnseen, whyUnreadable)
BREAKPATH_MEMBERS(ir::Global, name, linkName, typeName, unit, function, size, place, isStatic,
                  isThreadLocal, pointsToGlobals, pointsToFunctions, literalsHash)
BREAKPATH_MEMBERS(ir::File, path, isSystemHeader, md5)
BREAKPATH_MEMBERS(frontend::Body, function, statements)
BREAKPATH_MEMBERS(frontend::SymbolTable, strengths, aliases)
BREAKPATH_MEMBERS(frontend::LoweredUnit, unit, files, functions, globals, literals, functionSymbols,
                  globalSymbols)

} // namespace cereal

namespace breakpath::frontend {

std::string bytesOf(const LoweredUnit& unit) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(unit);
  return std::move(stream).str();
}

LoweredUnit unitFrom(std::string_view bytes) {
  boost::iostreams::stream<boost::iostreams::array_source> stream(bytes.data(), bytes.size());
  LoweredUnit unit;
  cereal::BinaryInputArchive{stream}(unit);
  return unit;
}

} // namespace breakpath::frontend

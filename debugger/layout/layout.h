// Which instructions of a function belong to which statements, as far as the line table says.
//
// Statements whose places overlap cannot be told apart: those of one macro, or of one line if the
// table has no columns. They form a group, and most groups have one statement. Here statements are
// numbered from 0 within their function.
#pragma once

#include "debugger/binary/machine_code.h"
#include "debugger/sources.h"

namespace breakpath::debugger {

struct Group {
  /// In ascending order.
  std::vector<uint32_t> statements;
  /// The instructions that have its place, in ascending order.
  std::vector<uint32_t> steps;
};

struct Layout {
  Layout(const Sources& sources, ir::FunctionId id, const Decoder& decoder);

  const ir::Function& function;
  std::span<const ir::Statement> statements;
  const DebugInfo& info;
  const DebugFunction& record;
  frontend::Compiler compiler;
  std::vector<Step> steps;
  /// The first instruction after the prologue.
  uint32_t body = 0;
  /// The entry statement is in none.
  std::vector<Group> groups;
  std::vector<uint32_t> groupOf;
  /// For each instruction its group, or `none` if it lies at a keyword, a brace or line 0.
  std::vector<uint32_t> owners;

  /// Whether the row that a conditional jump ends has read memory to decide it.
  bool testsMemory(uint32_t jump) const;

  std::span<const ir::Node> nodesOf(uint32_t statement) const {
    return std::span(function.nodes)
        .subspan(statements[statement].begin,
                 statements[statement].end - statements[statement].begin);
  }
};

/// The anchor of each statement, with the addresses of the file.
std::vector<std::optional<Anchor>> findAnchors(const Layout& layout);

/// What a call reaches: code in the program, or else a symbol in a library, or else, if both are
/// empty, whatever a pointer says.
struct Callee {
  uint64_t address = 0;
  std::string_view import;
  auto operator<=>(const Callee&) const = default;
};

Callee calleeOf(const Sources& sources, ir::FunctionId function);
Callee calleeOf(const Instruction& call, const ElfFile& binary, const Decoder& decoder);

/// The instruction of each of the function's calls, or `none`.
std::vector<uint32_t> matchCalls(const Layout& layout, const Sources& sources,
                                 const Decoder& decoder);

/// The record of each of the function's locals, or null.
std::vector<const DebugVariable*> matchLocals(const ir::Function& function,
                                              const DebugFunction& record);

} // namespace breakpath::debugger

// Pairs the calls in the source with call instructions. The two differ even at -O0: calls are
// folded, expanded in place or replaced (`printf` by `puts`), and copies of structs add new ones.
#include "debugger/layout/layout.h"

#include <algorithm>

namespace breakpath::debugger {

namespace {

/// A group's calls of one callee, in the source and in the binary.
struct Candidates {
  std::vector<uint32_t> calls;
  std::vector<uint32_t> steps;
};

class CallMatcher {
public:
  CallMatcher(const Layout& layout, const Sources& sources, const Decoder& decoder)
      : layout_(layout), sources_(sources), decoder_(decoder),
        matches_(layout.function.calls.size(), ir::none) {}

  std::vector<uint32_t> match() {
    for (const Group& group : layout_.groups) matchGroup(group);
    return std::move(matches_);
  }

private:
  std::map<Callee, Candidates> candidatesOf(const Group& group) const {
    std::map<Callee, Candidates> byCallee;
    for (const uint32_t statement : group.statements)
      for (const ir::Node& node : layout_.nodesOf(statement)) {
        if (node.op != ir::Op::Call || layout_.function.calls[node.call].isUnwinding) continue;
        const ir::FunctionId callee = layout_.function.calls[node.call].callee;
        byCallee[callee == ir::none ? Callee{} : calleeOf(sources_, callee)].calls.push_back(
            node.call);
      }
    for (const uint32_t index : group.steps) {
      const Step& step = layout_.steps[index];
      if (step.flow == Step::Call && !step.row->isInlined)
        byCallee[calleeOf(step, layout_.info.binary, decoder_)].steps.push_back(index);
    }
    return byCallee;
  }

  void matchGroup(const Group& group) {
    const std::map<Callee, Candidates> byCallee = candidatesOf(group);
    for (const auto& [callee, candidates] : byCallee) {
      if (candidates.calls.empty() || candidates.steps.empty()) continue;
      if (isCopier(callee) && copiesAggregate(group)) continue;
      const bool countsAgree =
          candidates.calls.size() == candidates.steps.size() && !mayStandIn(callee, byCallee);
      if (countsAgree && isInOrder(candidates)) {
        for (size_t index = 0; index < candidates.calls.size(); ++index)
          matches_[candidates.calls[index]] = candidates.steps[index];
      } else {
        matchByColumn(candidates, byCallee);
      }
    }
  }

  static bool isCopier(const Callee& callee) {
    return callee.import == "memcpy" || callee.import == "memset" || callee.import == "memmove";
  }

  bool copiesAggregate(const Group& group) const {
    const auto copies = [&](const ir::Node& node) {
      if (node.op != ir::Op::Call)
        return node.op == ir::Op::CopyBytes || node.op == ir::Op::ZeroBytes;
      return std::ranges::any_of(
          layout_.function.calls[node.call].arguments,
          [](const auto& argument) { return argument.passing.aggregateSize; });
    };
    return std::ranges::any_of(group.statements, [&](uint32_t statement) {
      return std::ranges::any_of(layout_.nodesOf(statement), copies);
    });
  }

  /// Whether one of the callee's instructions could be what became of another call, while one of
  /// its own calls was expanded in place. Compilers do that to these functions only.
  static bool mayStandIn(const Callee& callee, const std::map<Callee, Candidates>& byCallee) {
    const bool isReplacement = callee == Callee{} || callee.import.starts_with("mem") ||
                               callee.import.starts_with("str") || callee.import == "fputs" ||
                               callee.import == "fwrite";
    return isReplacement && std::ranges::any_of(byCallee, [](const auto& entry) {
             return entry.second.calls.size() > entry.second.steps.size();
           });
  }

  ir::NodeId nodeOf(uint32_t call) const { return layout_.function.calls[call].node; }

  /// Clang lays code out in the order of the nodes. GCC moves the condition of a loop to its end,
  /// and may swap the arms of `?:`.
  bool isInOrder(const Candidates& candidates) const {
    if (layout_.compiler == frontend::Compiler::Clang) return true;
    const auto nodes = layout_.function.nodes.begin();
    return std::none_of(nodes + nodeOf(candidates.calls.front()),
                        nodes + nodeOf(candidates.calls.back()), [](const ir::Node& node) {
                          return node.op == ir::Op::Jump || node.op == ir::Op::Branch ||
                                 node.op == ir::Op::Switch;
                        });
  }

  bool isAt(uint32_t call, const DebugPosition& position) const {
    const ir::Place& place = layout_.function.places[layout_.function.nodes[nodeOf(call)].place];
    return position.at == place.begin || position.at == place.caret;
  }

  /// Takes the positions that have one call, of whatever callee, and one instruction.
  void matchByColumn(const Candidates& candidates, const std::map<Callee, Candidates>& byCallee) {
    const auto positionOf = [&](uint32_t step) { return layout_.steps[step].row->position; };
    for (const uint32_t call : candidates.calls) {
      const auto isThere = [&](uint32_t step) { return isAt(call, positionOf(step)); };
      if (std::ranges::count_if(candidates.steps, isThere) != 1) continue;
      const uint32_t step = *std::ranges::find_if(candidates.steps, isThere);
      ptrdiff_t rivals = 0;
      for (const auto& [callee, others] : byCallee)
        rivals += std::ranges::count_if(
            others.calls, [&](uint32_t other) { return isAt(other, positionOf(step)); });
      if (rivals == 1) matches_[call] = step;
    }
  }

  const Layout& layout_;
  const Sources& sources_;
  const Decoder& decoder_;
  std::vector<uint32_t> matches_;
};

} // namespace

Callee calleeOf(const Sources& sources, ir::FunctionId function) {
  const DebugInfo& info = *sources.debugInfo;
  if (const DebugFunction* record = info.functionRecords[function]) return {record->begin};
  const ir::Function& declaration = sources.program.functions[function];
  const Symbol* symbol =
      declaration.hasUncertainName ? nullptr : info.binary.symbol(declaration.linkName);
  const bool isHidden = symbol && symbol->isLocal && info.binary.import(declaration.linkName);
  if (symbol && symbol->kind == Symbol::Code && (declaration.isStatic || !isHidden))
    return {symbol->address};
  return {0, declaration.linkName};
}

Callee calleeOf(const Instruction& call, const ElfFile& binary, const Decoder& decoder) {
  const auto importThrough = [&](const Instruction& instruction) {
    const std::string_view name = binary.importAt(fixedOperand(instruction).value_or(0));
    // A library that is a part of the program may define it.
    const Symbol* symbol = binary.symbol(name);
    return symbol && symbol->isExported && symbol->kind == Symbol::Code ? Callee{symbol->address}
                                                                        : Callee{0, name};
  };
  if (!call.target) return importThrough(call);
  const Section* section = binary.sectionAt(call.target->value);
  if (section && section->name.starts_with(".plt")) {
    constexpr size_t entrySize = 16;
    const auto bytes = binary.bytesAt(call.target->value);
    for (const Instruction& instruction :
         decoder.decode(bytes.first(std::min(bytes.size(), entrySize)), *call.target)) {
      if (instruction.flow != Instruction::Jump) continue;
      if (const Callee callee = importThrough(instruction); callee != Callee{}) return callee;
      break;
    }
  }
  return {call.target->value};
}

std::vector<uint32_t> matchCalls(const Layout& layout, const Sources& sources,
                                 const Decoder& decoder) {
  return CallMatcher(layout, sources, decoder).match();
}

} // namespace breakpath::debugger

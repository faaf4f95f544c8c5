// Compares one function's statements with its instructions. Each rule fires only on what no
// compiler does at -O0, since refusing an ordinary program leaves its user with no remedy.
#include "debugger/layout/layout.h"
#include "debugger/sources/agreement.h"
#include "support/files.h"

#include <algorithm>

namespace breakpath::debugger {

namespace {

using Nodes = std::span<const ir::Node>;

bool isOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) != 0;
}

/// Calls that need no call in the source: copies, arithmetic, instrumentation, destructors.
bool isHelper(std::string_view name) {
  if (name.starts_with("_Z"))
    return name.starts_with("_Zd") || name == "_ZSt9terminatev" || name.ends_with("D0Ev") ||
           name.ends_with("D1Ev") || name.ends_with("D2Ev");
  return (name.starts_with('_') && name != "__assert_fail") ||
         isOneOf(name, {"memcpy", "memmove", "memset", "mcount", "abort"});
}

bool mayReplace(std::string_view name, std::string_view written) {
  return name.starts_with("mem") || name.starts_with("str") || name.starts_with("stp") ||
         name.starts_with("put") || name.starts_with("fput") || name.starts_with("fwrite") ||
         name.starts_with(written) || written.find(name) != std::string_view::npos ||
         written.starts_with('_') || isOneOf(name, {"bcmp", "malloc", "printf", "fprintf"});
}

ptrdiff_t countOf(Nodes nodes, ir::Op op) { return std::ranges::count(nodes, op, &ir::Node::op); }

bool isLoad(const ir::Node& node) {
  return node.op == ir::Op::Load || node.op == ir::Op::LoadLocal || node.op == ir::Op::LoadBits;
}

/// The small constant that the operation which sets `value` combines with a variable.
std::optional<int64_t> constantBesideLoad(Nodes nodes, ir::Register value) {
  const auto setter = [&](ir::Register id) {
    return std::ranges::find(nodes, id, &ir::Node::result);
  };
  const auto operation = setter(value);
  if (operation == nodes.end() || operation->b == ir::none) return std::nullopt;
  const auto isConstant = [&](ir::Register id) {
    auto node = setter(id);
    if (node != nodes.end() && node->op == ir::Op::Convert) node = setter(node->a);
    return node != nodes.end() && node->op == ir::Op::Constant ? std::optional(node->constant)
                                                               : std::nullopt;
  };
  for (const auto& [variable, other] :
       {std::pair(operation->a, operation->b), std::pair(operation->b, operation->a)}) {
    const auto load = setter(variable);
    const auto constant = isConstant(other);
    if (load == nodes.end() || !isLoad(*load) || load->op == ir::Op::LoadBits || !constant ||
        *constant < 0 || *constant > INT16_MAX || load->type.bits < 32)
      continue;
    const bool isExact = operation->op == ir::Op::Equal || operation->op == ir::Op::NotEqual;
    const bool isOrder = operation->op == ir::Op::Less || operation->op == ir::Op::LessEqual;
    const bool isSum = operation->op == ir::Op::Add || operation->op == ir::Op::Subtract;
    if (isExact || (isOrder && load->type.isSigned) || ((isOrder || isSum) && *constant != 0))
      return constant;
  }
  return std::nullopt;
}

class CodeComparison {
public:
  CodeComparison(const Layout& layout, const Sources& sources, const Decoder& decoder)
      : layout_(layout), sources_(sources), program_(sources.program), decoder_(decoder) {}

  std::optional<Difference> compare(bool byColumn) const {
    if (layout_.steps.empty()) return std::nullopt;
    for (uint32_t index = layout_.body; index < layout_.steps.size(); ++index) {
      const Step& step = layout_.steps[index];
      if (!step.row || step.row->isInlined || (!step.writes && step.flow != Step::Call) ||
          !layout_.info.isInFile(step.row->position, layout_.function.place.file))
        continue;
      // C++ puts the code of default arguments and initializers where those are written.
      if (layout_.function.isCpp && !layout_.info.isIn(step.row->position, layout_.function.place))
        continue;
      const uint32_t line = step.row->position.at.line;
      if (layout_.owners[index] == ir::none && !isInstrumentation(step) &&
          isUnexplained(step.row->position, byColumn && !layout_.function.isCpp))
        return at(line, "the program has code here that the source has not");
      if (const auto name = unexplainedCall(index); !name.empty())
        return at(line, "`" + std::string(name) + "` is called here in the program only");
    }
    return statementWithoutCode();
  }

private:
  const ir::File& file() const { return program_.files[layout_.function.place.file]; }
  Difference at(uint32_t line, std::string what) const {
    return {file().path, line, std::move(what)};
  }

  std::string_view nameAt(uint64_t address) const {
    const Symbol* symbol = address != 0 ? layout_.info.binary.symbolAt(address) : nullptr;
    return symbol ? symbol->name : std::string_view();
  }

  std::string_view nameOf(const Callee& callee) const {
    return callee.address != 0 ? nameAt(callee.address) : callee.import;
  }

  bool isInstrumentation(const Step& step) const {
    if (step.flow == Step::Call)
      return isHelper(nameOf(calleeOf(step, layout_.info.binary, decoder_)));
    return nameAt(fixedOperand(step).value_or(0)).find("gcov") != std::string_view::npos;
  }

  bool isUnexplained(const DebugPosition& position, bool byColumn) const {
    const DebugPosition line{position.file, {position.at.line, 0}};
    const auto isOnLine = [&](const auto& thing) { return layout_.info.isIn(line, thing.place); };
    if (std::ranges::any_of(layout_.function.locals, isOnLine)) return false;
    const auto isAtLine = [&](const ir::Place& place) {
      return layout_.info.isInFile(position, place.file) && place.caret.line == position.at.line;
    };
    if (layout_.function.isCpp && std::ranges::any_of(layout_.function.places, isAtLine))
      return false;
    if (!std::ranges::any_of(layout_.statements.subspan(1), isOnLine))
      return !isAtGlue(position.at);
    return byColumn && !isAtGlue(position.at);
  }

  /// Spills and the cleanups of scopes lie at keywords and braces. True if the text cannot tell.
  bool isAtGlue(ir::Position position) const {
    if (file().md5.empty()) return true;
    if (text_.empty()) text_ = readFile(file().path);
    if (text_.find("#line") != std::string::npos) return true;
    size_t offset = 0;
    for (uint32_t line = 1; line < position.line; ++line) {
      offset = text_.find('\n', offset);
      if (offset++ == std::string::npos) return false;
    }
    offset = text_.find_first_not_of(" \t", offset + std::max(position.column, 1U) - 1);
    if (offset == std::string::npos) return false;
    if (text_[offset] == '{' || text_[offset] == '}') return true;
    const size_t end = text_.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", offset);
    return isOneOf(
        std::string_view(text_).substr(offset, end - offset),
        {"for", "while", "do", "switch", "break", "continue", "goto", "typedef", "try", "catch"});
  }

  /// The name of the function that an instruction calls, if its statement has no reason to.
  std::string_view unexplainedCall(uint32_t index) const {
    const Step& step = layout_.steps[index];
    if (step.flow != Step::Call || layout_.owners[index] == ir::none) return {};
    const Callee callee = calleeOf(step, layout_.info.binary, decoder_);
    const std::string_view name = nameOf(callee);
    if (isHelper(name) || layout_.function.isCpp) return {};
    const auto explains = [&](const ir::Node& node) {
      if (node.op == ir::Op::Native) return true;
      if (node.op != ir::Op::Call) return false;
      const ir::FunctionId id = layout_.function.calls[node.call].callee;
      if (id == ir::none || calleeOf(sources_, id) == callee) return true;
      // It may be an alias, a resolver's choice, or inlined.
      const ir::Function& written = program_.functions[id];
      if (!callee.import.empty() || !written.hasSource())
        return mayReplace(name, written.linkName) ||
               (written.isStatic && !layout_.info.functionRecords[id]);
      return !layout_.info.functionRecords[id];
    };
    const auto explained = [&](uint32_t statement) {
      return std::ranges::any_of(layout_.nodesOf(statement), explains);
    };
    const Group& group = layout_.groups[layout_.owners[index]];
    if (std::ranges::any_of(group.statements, explained)) return {};
    // The source leaves out what a `const` variable rules out, and GCC does not.
    const auto guards = [&](uint32_t other) {
      return other < index && layout_.steps[other].flow == Step::ConditionalJump;
    };
    if (name != "__assert_fail" && std::ranges::any_of(group.steps, guards)) return {};
    // A cleanup function is called at whatever statement leaves the scope.
    const auto mayBeCleanup = [&](const ir::Call& call) {
      return call.callee != ir::none && calleeOf(sources_, call.callee) == callee &&
             call.arguments.size() == 1 &&
             layout_.function.nodes[call.node - 1].op == ir::Op::LocalAddress;
    };
    return std::ranges::any_of(layout_.function.calls, mayBeCleanup) ? "" : name;
  }

  bool cannotVanish(const ir::Call& call) const {
    if (call.callee == ir::none) return false;
    const ir::Function& callee = program_.functions[call.callee];
    if (layout_.info.inlinedFunctions.contains(call.callee)) return false;
    // The destructors of a `return` may lie at the closing brace.
    if (callee.linkName.starts_with("_Z"))
      return !callee.isInterpretedOnly && callee.hasSource() && !isHelper(callee.linkName) &&
             callee.name.find("::operator") == std::string::npos &&
             call.result.type.kind == ir::Type::Void &&
             callee.endStatement - callee.firstStatement > 2;
    if (isOneOf(callee.linkName, {"puts", "putchar", "printf", "fprintf"})) return true;
    // A function with a result may be pure, and an empty one may have been inlined without trace.
    const bool isEmpty = callee.hasSource() && !layout_.info.functionRecords[call.callee] &&
                         callee.endStatement - callee.firstStatement <= 2;
    return call.result.type.kind == ir::Type::Void && !isEmpty && !isHelper(callee.linkName) &&
           !isOneOf(callee.linkName, {"free", "bzero", "bcopy"});
  }

  /// Whether a compiler has to emit something for the statement if it can be reached.
  bool needsCode(Nodes nodes) const {
    const auto branch = std::ranges::find(nodes, ir::Op::Branch, &ir::Node::op);
    const auto isEmptyText = [&](const ir::Node& node) {
      return node.op == ir::Op::LiteralAddress && program_.literals[node.literal].size() <= 1;
    };
    if (countOf(nodes, ir::Op::Branch) > 1 || countOf(nodes, ir::Op::Switch) > 0 ||
        (branch != nodes.end() && !constantBesideLoad(nodes, branch->a)) ||
        (branch == nodes.end() && countOf(nodes, ir::Op::Jump) > 1) ||
        std::ranges::any_of(nodes, isEmptyText))
      return false;
    return std::ranges::any_of(nodes, [&](const ir::Node& node) {
      if (node.op == ir::Op::Call) return cannotVanish(layout_.function.calls[node.call]);
      if (layout_.function.isCpp) return false;
      const bool isNamed =
          node.op == ir::Op::StoreLocal && !layout_.function.locals[node.local].name.empty();
      if (!isNamed && (node.op != ir::Op::Store || countOf(nodes, ir::Op::LocalAddress) > 0))
        return false;
      return std::ranges::none_of(nodes, isLoad) ||
             constantBesideLoad(nodes, isNamed ? node.a : node.b);
    });
  }

  /// Whether the statement is compiled, and its successors must be too.
  bool leadsOn(uint32_t statement) const {
    if (statement == 0) return layout_.statements[0].successors.size() == 1;
    if (layout_.groupOf[statement] == ir::none) return false;
    const Group& group = layout_.groups[layout_.groupOf[statement]];
    if (group.steps.empty() || group.statements.size() > 1) return false;
    const Nodes nodes = layout_.nodesOf(statement);
    const auto branch = std::ranges::find(nodes, ir::Op::Branch, &ir::Node::op);
    if (countOf(nodes, ir::Op::Branch) > 1 || countOf(nodes, ir::Op::Native) > 0) return false;
    if (branch != nodes.end() ? !constantBesideLoad(nodes, branch->a)
                              : layout_.statements[statement].successors.size() != 1)
      return false;
    // After a call that never returns comes a label, a trap or the end.
    const uint32_t last = group.steps.back();
    if (countOf(nodes, ir::Op::Call) == 0) return !layout_.steps[group.steps.front()].isGlue;
    const auto isBuiltin = [&](const ir::Node& node) {
      if (node.op != ir::Op::Call) return false;
      const ir::FunctionId callee = layout_.function.calls[node.call].callee;
      return callee != ir::none && isHelper(program_.functions[callee].linkName);
    };
    return last + 1 < layout_.steps.size() && !layout_.steps[last + 1].isLabel &&
           layout_.steps[last].fallsThrough() && !layout_.steps[last + 1].isGlue &&
           std::ranges::none_of(nodes, isBuiltin);
  }

  bool hasCodeOnItsLines(const ir::Place& place) const {
    return std::ranges::any_of(layout_.record.rows, [&](const Row& row) {
      return layout_.info.isIn({row.position.file, {row.position.at.line, 0}}, place);
    });
  }

  std::optional<Difference> statementWithoutCode() const {
    for (uint32_t from = 0; from < layout_.statements.size(); ++from)
      for (const ir::StatementId id : layout_.statements[from].successors) {
        const uint32_t next = id - layout_.function.firstStatement;
        if (layout_.groupOf[next] == ir::none || layout_.statements[next].isImplicit ||
            !layout_.groups[layout_.groupOf[next]].steps.empty())
          continue;
        const ir::Place& place = layout_.statements[next].place;
        if (!leadsOn(from) || !needsCode(layout_.nodesOf(next)) || hasCodeOnItsLines(place))
          continue;
        return Difference{program_.files[place.file].path, place.begin.line,
                          asserts(next) ? "the program has no such assertion, as with -DNDEBUG"
                                        : "the program has no code for this statement"};
      }
    return std::nullopt;
  }

  bool asserts(uint32_t statement) const {
    return std::ranges::any_of(layout_.nodesOf(statement), [&](const ir::Node& node) {
      const ir::FunctionId callee =
          node.op == ir::Op::Call ? layout_.function.calls[node.call].callee : ir::none;
      return callee != ir::none && program_.functions[callee].name == "__assert_fail";
    });
  }

  const Layout& layout_;
  const Sources& sources_;
  const ir::Program& program_;
  const Decoder& decoder_;
  /// Of the function's file, read when first needed.
  mutable std::string text_;
};

} // namespace

std::optional<Difference> compareCode(const Layout& layout, const Sources& sources,
                                      const Decoder& decoder, bool byColumn) {
  return CodeComparison(layout, sources, decoder).compare(byColumn);
}

} // namespace breakpath::debugger

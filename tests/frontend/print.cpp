#include "tests/frontend/print.h"

#include "support/text.h"

#include <iterator>
#include <string_view>

namespace breakpath::ir {
namespace {

using std::to_string;

constexpr std::string_view opNames[] = {"Statement",
                                        "Constant",
                                        "Copy",
                                        "LocalAddress",
                                        "GlobalAddress",
                                        "LiteralAddress",
                                        "FunctionAddress",
                                        "Index",
                                        "Member",
                                        "Narrow",
                                        "PointerDifference",
                                        "LoadLocal",
                                        "StoreLocal",
                                        "Load",
                                        "Store",
                                        "LoadBits",
                                        "StoreBits",
                                        "CopyBytes",
                                        "ZeroBytes",
                                        "Allocate",
                                        "Add",
                                        "Subtract",
                                        "Multiply",
                                        "Divide",
                                        "Remainder",
                                        "And",
                                        "Or",
                                        "Xor",
                                        "ShiftLeft",
                                        "ShiftRight",
                                        "Negate",
                                        "Complement",
                                        "Equal",
                                        "NotEqual",
                                        "Less",
                                        "LessEqual",
                                        "Convert",
                                        "Jump",
                                        "Branch",
                                        "Switch",
                                        "LabelAddress",
                                        "IndirectJump",
                                        "Call",
                                        "Return",
                                        "VaStart",
                                        "VaArg",
                                        "Native"};
static_assert(std::size(opNames) == static_cast<size_t>(Op::Native) + 1);

std::string registerName(Register value) { return "r" + to_string(value); }

std::string decimal(unsigned __int128 value) {
  const std::string last = to_string(static_cast<unsigned>(value % 10));
  return value < 10 ? last : decimal(value / 10) + last;
}

std::string callDetail(const Program& program, const Call& call) {
  std::string text =
      call.callee == none ? registerName(call.pointer) : program.functions[call.callee].linkName;
  text += '(';
  for (const Argument& argument : call.arguments) {
    if (&argument != call.arguments.data()) text += ", ";
    text += registerName(argument.value);
  }
  text += ')';
  return call.resultAddress == none ? text : text + " into " + registerName(call.resultAddress);
}

std::string switchDetail(const Switch& table) {
  std::string text;
  for (const Switch::Case& label : table.cases) {
    text += decimal(label.least);
    if (label.greatest != label.least) text += "..." + decimal(label.greatest);
    text += " to " + to_string(label.target) + ", ";
  }
  return text + "else " + to_string(table.otherwise);
}

std::string machineDetail(const Function& function, const Node& node) {
  std::string text = function.names[node.name];
  for (const Register operand : function.nativeOperands[node.operands])
    text += ' ' + registerName(operand);
  return text;
}

/// The node's operands that are no registers.
std::string detail(const Program& program, const Function& function, const Node& node) {

  switch (node.op) {
  case Op::Statement:
    return "line " + to_string(program.statements[node.statement].place.begin.line);
  case Op::Constant:
    return node.type.bits > 64 ? decimal(function.wideConstants[node.wideConstant])
                               : to_string(node.constant);
  case Op::LocalAddress:
  case Op::LoadLocal:
  case Op::StoreLocal: {
    const std::string& name = function.locals[node.local].name;
    return name.empty() ? "$" + to_string(node.local) : name;
  }
  case Op::GlobalAddress: return program.globals[node.global].name;
  case Op::LiteralAddress: return '"' + escapeBytes(program.literals[node.literal]) + '"';
  case Op::FunctionAddress: return program.functions[node.function].linkName;
  case Op::Index:
  case Op::PointerDifference: return "by " + to_string(node.scale);
  case Op::Member: return "at " + to_string(node.offset);
  case Op::Narrow: return function.names[node.name] + " size " + to_string(node.byteCount);
  case Op::LoadBits:
  case Op::StoreBits: return to_string(node.bitCount) + " bits at " + to_string(node.firstBit);
  case Op::CopyBytes:
  case Op::ZeroBytes: return "size " + to_string(node.byteCount);
  case Op::Allocate: return function.names[node.name];
  case Op::Convert: return "from " + print(node.from);
  case Op::Jump:
  case Op::LabelAddress: return "to " + to_string(node.target);
  case Op::Branch: return "to " + to_string(node.target) + " else " + to_string(node.otherwise);
  case Op::Switch: return switchDetail(function.switches[node.table]);
  case Op::Call: return callDetail(program, function.calls[node.call]);
  case Op::Native: return machineDetail(function, node);
  default: return "";
  }
}

} // namespace

std::string print(Type type) {
  switch (type.kind) {
  case Type::Integer: return (type.isSigned ? "i" : "u") + to_string(type.bits);
  case Type::Float: return "f" + to_string(type.bits);
  case Type::Pointer: return "ptr";
  case Type::Void: break;
  }
  return "void";
}

std::string print(const Program& program, const Function& function, const Node& node) {
  std::string text = node.result == none ? "" : registerName(node.result) + " = ";
  text += opNames[static_cast<size_t>(node.op)];
  if (node.type.kind != Type::Void) text += ' ' + print(node.type);
  if (node.a != none) text += ' ' + registerName(node.a);
  if (node.b != none) text += ", " + registerName(node.b);
  const std::string rest = detail(program, function, node);
  return rest.empty() ? text : text + ' ' + rest;
}

std::string print(const Program& program, const Function& function) {
  std::string text;
  for (NodeId id{}; id < function.nodes.size(); ++id)
    text += to_string(id) + ": " + print(program, function, function.nodes[id]) + '\n';
  return text;
}

} // namespace breakpath::ir

#include "solver/terms/node_table.h"

#include "solver/terms/bounds.h"
#include "solver/terms/semantics.h"

namespace breakpath::solver {
namespace {

constexpr unsigned maxConstantLeaves = 130;

uint64_t hashOf(const Node& node) {
  uint64_t hash = static_cast<uint64_t>(node.op) << 56 | uint64_t{node.width} << 48 |
                  uint64_t{node.lowBit} << 40;
  if (node.op == Op::Constant) return mixBits(hash, node.values.start);
  if (node.op == Op::Variable) return mixHash(hash, node.soleVariable);
  for (unsigned i = 0; i < node.operandCount; ++i) hash = mixHash(hash, node.operands[i].id());
  return hash;
}

bool areAlike(const Node& a, const Node& b) {
  if (a.op != b.op || a.width != b.width) return false;
  if (a.op == Op::Constant) return a.values.start == b.values.start;
  if (a.op == Op::Variable) return a.soleVariable == b.soleVariable;
  return a.operands == b.operands && a.lowBit == b.lowBit;
}

void summarizeOperands(Node& node) {
  node.usesFloats = isFloatOperation(node.op);
  for (const Expr operand : Expr(&node).operands()) {
    node.usesFloats |= operand.node().usesFloats;
    const VariableId below = operand.node().soleVariable;
    if (below == Node::noVariable || below == node.soleVariable) continue;
    node.soleVariable = node.soleVariable == Node::noVariable ? below : Node::manyVariables;
  }
  if (node.op != Op::IfThenElse) return;
  const unsigned then = node.operands[1].node().constantLeaves;
  const unsigned otherwise = node.operands[2].node().constantLeaves;
  if (then != 0 && otherwise != 0 && then + otherwise <= maxConstantLeaves)
    node.constantLeaves = then + otherwise;
}

} // namespace

Expr NodeTable::constant(Bits value, unsigned width) {
  value &= lowBits(width);
  const Node node{.values = {value, 0},
                  .possibleOnes = value,
                  .width = static_cast<uint8_t>(width),
                  .constantLeaves = 1};
  const Node*& slot = slotFor(node);
  return slot != nullptr ? Expr(slot) : add(node, slot);
}

Expr NodeTable::newVariable(VariableId variable, unsigned width) {
  const Node node{.values = {0, lowBits(width)},
                  .possibleOnes = lowBits(width),
                  .soleVariable = variable,
                  .op = Op::Variable,
                  .width = static_cast<uint8_t>(width)};
  return add(node, slotFor(node));
}

Expr NodeTable::operation(Op op, unsigned width, std::array<Expr, 3> operands, unsigned lowBit) {
  Node node{.operands = operands,
            .op = op,
            .width = static_cast<uint8_t>(width),
            .operandCount = static_cast<uint8_t>(operands[2] ? 3 : (operands[1] ? 2 : 1)),
            .lowBit = static_cast<uint8_t>(lowBit)};
  const Node*& slot = slotFor(node);
  if (slot != nullptr) return Expr(slot);
  inferBounds(node);
  if (node.values.span == 0) return constant(node.values.start, width);
  summarizeOperands(node);
  return add(node, slot);
}

const Node*& NodeTable::slotFor(const Node& wanted) {
  const size_t mask = slots_.size() - 1;
  size_t index = hashOf(wanted) & mask;
  while (slots_[index] != nullptr && !areAlike(*slots_[index], wanted)) index = (index + 1) & mask;
  return slots_[index];
}

Expr NodeTable::add(const Node& node, const Node*& slot) {
  Node& added = nodes_.emplace_back(node);
  added.id = nodes_.size() - 1;
  slot = &added;
  if (nodes_.size() * 2 > slots_.size()) {
    slots_.assign(slots_.size() * 4, nullptr);
    for (const Node& kept : nodes_) slotFor(kept) = &kept;
  }
  return Expr(&added);
}

} // namespace breakpath::solver

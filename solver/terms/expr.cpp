#include "solver/expr.h"

#include "solver/functions.h"
#include "solver/terms/semantics.h"
#include "solver/terms/simplifier.h"
#include "solver/terms/walk.h"

#include <algorithm>
#include <stdexcept>
#include <unordered_map>

namespace breakpath::solver {
namespace {

void require(bool condition, const char* complaint) {
  if (!condition) throw std::invalid_argument(complaint);
}

void requireWidth(unsigned width) {
  require(width >= 1 && width <= maxWidth, "a word has 1 to 128 bits");
}

void requireFloat(unsigned width) {
  require(width == 32 || width == 64 || width == 80, "a float has 32, 64 or 80 bits");
}

} // namespace

struct Context::Tables {
  /// Every path builds much the same expressions, so recent results spare most of the rules.
  template <typename Build>
  Expr remembered(Op op, Expr first, Expr second, unsigned detail, Build build) {
    const uint64_t operands = uint64_t{first.id()} << 32 | (second ? second.id() : 0);
    const uint32_t operation = detail << 8 | static_cast<uint32_t>(op);
    Recent& entry = recent[mixHash(mixHash(0, operands), operation) % recent.size()];
    if (entry.operands != operands || entry.operation != operation)
      entry = {operands, operation, build()};
    return entry.result;
  }

  struct Recent {
    uint64_t operands = 0;
    uint32_t operation = 0;
    Expr result;
  };

  Simplifier simplifier;
  std::array<Recent, 4096> recent;
  std::unordered_map<std::string, Expr> variables;
  std::vector<const std::string*> names;
};

Context::Context() : tables_(std::make_unique<Tables>()) {}
Context::~Context() = default;

Expr Context::constant(Bits value, unsigned width) {
  requireWidth(width);
  return tables_->simplifier.constant(value, width);
}

Expr Context::boolean(bool value) { return tables_->simplifier.boolean(value); }

Expr Context::variable(std::string_view name, unsigned width) {
  requireWidth(width);
  const auto [entry, isNew] = tables_->variables.try_emplace(std::string(name));
  if (isNew) {
    entry->second = tables_->simplifier.nodes().newVariable(tables_->names.size(), width);
    tables_->names.push_back(&entry->first);
  }
  require(entry->second.width() == width, "a variable keeps its width");
  return entry->second;
}

const std::string& Context::nameOf(VariableId variable) const {
  return *tables_->names.at(variable);
}

size_t Context::variableCount() const { return tables_->names.size(); }

Expr Context::unary(Op op, Expr operand) {
  require(op == Op::Not || op == Op::Negate, "not a unary operation");
  return op == Op::Not ? tables_->simplifier.invert(operand) : tables_->simplifier.negate(operand);
}

Expr Context::binary(Op op, Expr left, Expr right) {
  require(op >= Op::Add && op <= Op::FloatLessEqual, "not a binary operation");
  require(left.width() == right.width(), "the operands differ in width");
  if (isFloatOperation(op)) requireFloat(left.width());
  return tables_->remembered(op, left, right, 0,
                             [&] { return tables_->simplifier.binary(op, left, right); });
}

Expr Context::convert(Op op, Expr operand, unsigned width) {
  require(op >= Op::ZeroExtend && op <= Op::FloatToSigned, "not a conversion");
  requireWidth(width);
  require(!isExtension(op) || width >= operand.width(), "an extension cannot narrow");
  if (op == Op::FloatToFloat || op == Op::FloatToSigned) requireFloat(operand.width());
  if (isFloatOperation(op) && op != Op::FloatToSigned) requireFloat(width);
  return tables_->remembered(op, operand, {}, width,
                             [&] { return tables_->simplifier.convert(op, operand, width); });
}

Expr Context::extract(Expr operand, unsigned lowBit, unsigned width) {
  require(width >= 1 && lowBit < operand.width() && width <= operand.width() - lowBit,
          "the bits lie outside the word");
  return tables_->remembered(Op::Extract, operand, {}, lowBit << 8 | width,
                             [&] { return tables_->simplifier.extract(operand, lowBit, width); });
}

Expr Context::concat(Expr high, Expr low) {
  requireWidth(high.width() + low.width());
  return tables_->remembered(Op::Concat, high, low, 0,
                             [&] { return tables_->simplifier.concat(high, low); });
}

Expr Context::ifThenElse(Expr condition, Expr then, Expr otherwise) {
  require(condition.width() == 1, "a condition has one bit");
  require(then.width() == otherwise.width(), "the alternatives differ in width");
  return tables_->simplifier.ifThenElse(condition, then, otherwise);
}

Expr Context::lookup(std::span<const Expr> entries, Expr index) {
  require(!entries.empty(), "the table is empty");
  require(std::ranges::all_of(entries, [&](Expr e) { return e.width() == entries[0].width(); }),
          "the entries differ in width");
  return tables_->simplifier.lookup(entries, index);
}

Expr Context::call(unsigned function, std::span<const Expr> operands, unsigned width) {
  require(!operands.empty() && operands.size() <= 3, "a function has one to three operands");
  if (std::ranges::all_of(operands, &Expr::isConstant)) {
    std::array<Bits, 3> values{};
    std::ranges::transform(operands, values.begin(), &Expr::value);
    return constant(applyFunction(function, values, width), width);
  }
  std::array<Expr, 3> all;
  std::ranges::copy(operands, all.begin());
  return tables_->simplifier.nodes().operation(Op::Call, width, all, function);
}

Expr Context::rebuild(Expr original, std::span<const Expr> operands) {
  require(operands.size() == original.operands().size(), "the number of operands differs");
  if (std::ranges::equal(operands, original.operands())) return original;
  switch (original.op()) {
  case Op::Not:
  case Op::Negate: return unary(original.op(), operands[0]);
  case Op::Extract: return extract(operands[0], original.lowBit(), original.width());
  case Op::Concat: return concat(operands[0], operands[1]);
  case Op::IfThenElse: return ifThenElse(operands[0], operands[1], operands[2]);
  case Op::Call: return call(original.function(), operands, original.width());
  default:
    return operands.size() == 2 ? binary(original.op(), operands[0], operands[1])
                                : convert(original.op(), operands[0], original.width());
  }
}

Expr Context::substitute(Expr expr, const std::function<Expr(Expr variable)>& replacement) {
  std::unordered_map<Expr, Expr> results;
  const auto isDone = [&](Expr part) { return part.isConstant() || results.contains(part); };
  const auto resultOf = [&](Expr part) { return part.isConstant() ? part : results.at(part); };
  walk(expr, isDone, [&](Expr part) {
    if (part.op() == Op::Variable) {
      const Expr replaced = replacement(part);
      require(!replaced || replaced.width() == part.width(), "a replacement keeps the width");
      results.emplace(part, replaced ? replaced : part);
      return;
    }
    std::array<Expr, 3> operands;
    std::ranges::transform(part.operands(), operands.begin(), resultOf);
    results.emplace(part, rebuild(part, std::span(operands).first(part.operands().size())));
  });
  return resultOf(expr);
}

} // namespace breakpath::solver

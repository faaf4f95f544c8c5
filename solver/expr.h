// Formulas over machine words.
//
//   Context context;
//   Expr x = context.variable("x", 32);
//   Expr sum = context.binary(Op::Add, x, context.constant(10, 32));
//   Expr wraps = context.binary(Op::ULess, sum, x);
//
// Every expression is a word of 1 to 128 bits, and a condition is a word of one bit. A float is the
// word that holds its IEEE bits. Expressions are immutable and shared: two that were built alike
// compare equal. The Context simplifies them as they are built, owns them, and must outlive them.
// It is not thread-safe.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace breakpath::solver {

using Bits = unsigned __int128;
using VariableId = uint32_t;

constexpr Bits lowBits(unsigned width) { return width >= 128 ? ~Bits{0} : (Bits{1} << width) - 1; }

/// Integer operations mean what they do in SMT-LIB, also for a zero divisor or a long shift.
/// Floats are 32, 64 or 80 (x87) bits wide and round to nearest even.
enum class Op : uint8_t {
  Constant,
  Variable,
  // unary()
  Not,
  Negate,
  // binary(), with the width of the operands
  Add,
  Subtract,
  Multiply,
  UDivide,
  SDivide,
  URemainder,
  SRemainder,
  And,
  Or,
  Xor,
  ShiftLeft,
  UShiftRight,
  SShiftRight,
  FloatAdd,
  FloatSubtract,
  FloatMultiply,
  FloatDivide,
  // binary(), one bit wide
  Equal,
  ULess,
  ULessEqual,
  SLess,
  SLessEqual,
  FloatEqual,
  FloatLess,
  FloatLessEqual,
  // convert(). A float becomes an integer by truncation; NaN and values out of range give the
  // least signed integer, as on x86.
  ZeroExtend,
  SignExtend,
  FloatToFloat,
  SignedToFloat,
  UnsignedToFloat,
  FloatToSigned,
  // each with a builder of its own
  Extract,
  Concat,
  IfThenElse,
  Call,
};

/// Unsigned bounds, both included.
struct Interval {
  Bits least = 0;
  Bits greatest = 0;
};

struct Node;

/// A handle the size of a pointer. The default one is null.
class Expr {
public:
  Expr() = default;
  explicit Expr(const Node* node) : node_(node) {}

  explicit operator bool() const { return node_ != nullptr; }
  bool operator==(const Expr&) const = default;

  Op op() const;
  unsigned width() const;
  /// Dense, in the order of creation.
  uint32_t id() const;
  std::span<const Expr> operands() const;

  bool isConstant() const { return op() == Op::Constant; }
  bool isTrue() const { return isConstant() && value() == 1; }
  bool isFalse() const { return isConstant() && value() == 0; }
  /// Of a constant.
  Bits value() const;
  /// Of a variable. Dense, in the order of creation.
  VariableId variable() const;
  /// Of an Extract.
  unsigned lowBit() const;
  /// Of a Call.
  unsigned function() const { return lowBit(); }

  /// Bounds that hold for every input. They cost nothing, and need not be tight.
  Interval range() const;
  /// How many low bits are zero for every input, at least.
  unsigned trailingZeros() const;
  /// Whether this or any expression below it is an operation on floats.
  bool usesFloats() const;

  Expr operand(size_t index) const { return operands()[index]; }
  /// For the solver's own use.
  const Node& node() const { return *node_; }

private:
  const Node* node_ = nullptr;
};

/// The values `start`, `start + 1`, ... `start + span`, which may wrap around. Unlike an Interval
/// it serves signed and unsigned words alike.
struct Arc {
  Bits start = 0;
  Bits span = 0;
};

struct Node {
  static constexpr VariableId noVariable = ~VariableId{0};
  static constexpr VariableId manyVariables = noVariable - 1;

  Arc values;
  /// The bits that can be one.
  Bits possibleOnes = 0;
  std::array<Expr, 3> operands;
  uint32_t id = 0;
  /// The only variable below this node, if there is exactly one.
  VariableId soleVariable = noVariable;
  Op op = Op::Constant;
  uint8_t width = 0;
  uint8_t operandCount = 0;
  uint8_t lowBit = 0;
  /// The leaves of a small tree of IfThenElse over constants, or 0 for anything else.
  uint8_t constantLeaves = 0;
  bool usesFloats = false;
};

inline Op Expr::op() const { return node_->op; }
inline unsigned Expr::width() const { return node_->width; }
inline uint32_t Expr::id() const { return node_->id; }
inline std::span<const Expr> Expr::operands() const {
  return {node_->operands.data(), node_->operandCount};
}
inline Bits Expr::value() const { return node_->values.start; }
inline VariableId Expr::variable() const { return node_->soleVariable; }
inline unsigned Expr::lowBit() const { return node_->lowBit; }
inline bool Expr::usesFloats() const { return node_->usesFloats; }

inline Interval Expr::range() const {
  const auto [start, span] = node_->values;
  if (span > lowBits(width()) - start) return {0, node_->possibleOnes};
  return {start, start + span};
}

inline unsigned Expr::trailingZeros() const {
  const auto low = static_cast<uint64_t>(node_->possibleOnes);
  const auto high = static_cast<uint64_t>(node_->possibleOnes >> 64);
  if (low != 0) return __builtin_ctzll(low);
  return high != 0 ? 64 + __builtin_ctzll(high) : width();
}

/// Operands of the wrong width are a bug in the caller, and throw std::invalid_argument.
class Context {
public:
  Context();
  ~Context();

  Expr constant(Bits value, unsigned width);
  Expr boolean(bool value);
  /// The same name gives the same variable.
  Expr variable(std::string_view name, unsigned width);
  const std::string& nameOf(VariableId variable) const;
  size_t variableCount() const;

  Expr unary(Op op, Expr operand);
  Expr binary(Op op, Expr left, Expr right);
  /// An extension to the operand's own width gives the operand.
  Expr convert(Op op, Expr operand, unsigned width);
  Expr extract(Expr operand, unsigned lowBit, unsigned width);
  Expr concat(Expr high, Expr low);
  Expr ifThenElse(Expr condition, Expr then, Expr otherwise);
  /// `entries[index]`. The caller sees to it that the index is in range wherever the result
  /// matters.
  Expr lookup(std::span<const Expr> entries, Expr index);
  /// A function of functions.h, on one to three operands.
  Expr call(unsigned function, std::span<const Expr> operands, unsigned width);

  /// The same operation as `original`, on other operands.
  Expr rebuild(Expr original, std::span<const Expr> operands);
  /// Replaces each variable for which `replacement` gives an expression that is not null.
  Expr substitute(Expr expr, const std::function<Expr(Expr variable)>& replacement);

private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

} // namespace breakpath::solver

template <>
struct std::hash<breakpath::solver::Expr> {
  size_t operator()(breakpath::solver::Expr expr) const { return expr.id(); }
};

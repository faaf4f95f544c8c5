// A scalar as the interpreter holds it.
//
// A pointer is an object and an offset, not an address. That gives it the bounds of what it was
// derived from, and lets it point into a frame that the process has not made yet. A pointer that
// came from the process or from an integer has no object until it is used.
#pragma once

#include "frontend/ids.h"
#include "solver/expr.h"

#include <cstdint>

namespace breakpath::interp {

using solver::Bits;
using solver::Expr;
using Hash = unsigned __int128;

class ObjectId {
public:
  enum Kind : uint8_t {
    None,
    /// Derived from a null pointer.
    Null,
    /// The serial number of a frame, and a local of it.
    Local,
    Global,
    Literal,
    /// A block of an arena, and the low bits of its generation.
    Heap,
    LibraryHeap,
    /// The serial number of a Block.
    Block,
    /// The serial number of a frame. The offset counts its variadic arguments.
    Arguments,
    /// A function whose code cannot be told in the binary.
    Function,
  };
  static constexpr unsigned partBits = 22;
  static constexpr uint64_t partMask = (uint64_t{1} << partBits) - 1;

  ObjectId() = default;
  ObjectId(Kind kind, uint64_t number, uint64_t part = 0)
      : bits_(number << numberShift | (part & partMask) << kindBits | kind) {}

  Kind kind() const { return static_cast<Kind>(bits_ & ((1U << kindBits) - 1)); }
  uint64_t number() const { return bits_ >> numberShift; }
  uint32_t part() const { return bits_ >> kindBits & partMask; }
  /// Of a local in a loop: which run of its block it belongs to, from 1 to `lastLifetime` and round
  /// again. Zero stands for the current one.
  static constexpr uint8_t lastLifetime = 15;
  uint8_t lifetime() const { return bits_ >> (partBits + kindBits) & lastLifetime; }
  ObjectId inLifetime(uint8_t lifetime) const {
    ObjectId changed(kind(), number(), part());
    changed.bits_ |= uint64_t{lifetime} << (partBits + kindBits);
    return changed;
  }
  // Each of an object of its kind.
  ir::LocalId local() const { return ir::LocalId(part()); }
  ir::GlobalId global() const { return ir::GlobalId(number()); }
  ir::LiteralId literal() const { return ir::LiteralId(number()); }
  ir::FunctionId function() const { return ir::FunctionId(number()); }
  bool isHeap() const { return kind() == Heap || kind() == LibraryHeap; }
  uint64_t bits() const { return bits_; }

  explicit operator bool() const { return bits_ != 0; }
  auto operator<=>(const ObjectId&) const = default;

private:
  static constexpr unsigned kindBits = 4;
  static constexpr unsigned numberShift = kindBits + partBits + 4;
  uint64_t bits_ = 0;
};

/// Names the array member that confines a pointer. Zero is none.
using SubObjectId = uint32_t;

struct Value {
  /// Zero-extended. A pointer's offset, if it has an object.
  uint64_t bits = 0;
  /// Stands in for `bits` if the value depends on input or is wider than 64 bits.
  Expr expr;
  ObjectId object;
  SubObjectId subObject = 0;
  /// Computed from memory that nothing initialised.
  bool indeterminate = false;
  /// Computed from memory that nothing set. If it depends on input, that holds only for some
  /// inputs: see unset.h.
  bool isUnset = false;

  static Value of(Expr expr) {
    if (expr.isConstant() && expr.width() <= 64) return {static_cast<uint64_t>(expr.value())};
    return {0, expr};
  }
  static Value startOf(ObjectId object) { return {0, {}, object}; }

  bool isSymbolic() const { return expr && !expr.isConstant(); }

  /// The same pointer at another offset.
  Value at(Expr offset) const {
    const Value number = of(offset);
    return {number.bits, number.expr, object, subObject, indeterminate};
  }
};

constexpr uint64_t truncated(uint64_t bits, unsigned width) {
  return width >= 64 ? bits : bits & ((uint64_t{1} << width) - 1);
}

constexpr int64_t signExtended(uint64_t bits, unsigned width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

} // namespace breakpath::interp

#pragma once

// What the proof knows of a scalar: an interval, and a few relations that loops rest on.
#include "interp/semantics/control/interval.h"

namespace breakpath::merge::remainder {

using interp::Interval;
using interp::ObjectId;
using Number = Interval::Number;

/// Thrown wherever the proof fails.
struct Unproved {};

inline void require(bool holds) {
  if (!holds) throw Unproved{};
}

/// Stands for any string literal, which may be printed but not touched.
inline const ObjectId someLiteral{ObjectId::Function, 0};

struct Cell {
  ObjectId object;
  int64_t offset = 0;
  auto operator<=>(const Cell&) const = default;
};

/// The value plus `slack` is at most a length that is not known. For a pointer, both are in bytes.
struct Bound {
  enum Kind : uint8_t {
    /// The size of a container.
    Size,
    /// The place of a terminator in a string.
    Text,
    /// How many elements at the start of an array are set. The owner's offset is their size.
    Filled,
    /// What a variable of `bits` bits holds, or zero if that is negative.
    Variable,
  };

  Cell owner;
  Kind kind = Size;
  int slack = 0;
  /// The two sides are equal.
  bool isExact = false;
  uint8_t bits = 0;

  bool operator==(const Bound&) const = default;
  bool sharesLength(const Bound& other) const {
    return owner == other.owner && kind == other.kind && bits == other.bits;
  }
};

/// The value plus `slack` is at most `scale` times a number that the path has, such as a count that
/// it has read. The solver can tell more of that number than an interval does.
struct Limit {
  solver::Expr number;
  bool isSigned = false;
  int64_t scale = 1;
  int64_t slack = 0;
  /// The two sides are equal.
  bool isExact = false;

  bool operator==(const Limit&) const = default;
  bool sharesNumber(const Limit& other) const {
    return number == other.number && isSigned == other.isSigned && scale == other.scale;
  }
};

/// A row or an array member, at a place in its object that is not known.
struct Part {
  /// Of the pointer, from the start of the part.
  Interval offsets;
  int64_t size = 0;

  bool operator==(const Part&) const = default;
  bool holds(Number bytes) const { return offsets.least >= 0 && offsets.greatest + bytes <= size; }
};

/// The value is what a cell holds now, plus `delta`.
struct Origin {
  Cell cell;
  ir::Type type;
  Interval delta = Interval::of(0);
  bool operator==(const Origin&) const = default;
};

/// A pointer with no target is a plain address, and null is zero.
struct Value {
  /// The input that is left has to be shorter than the difference of these.
  static constexpr Number smallCount = 1 << 24;
  static constexpr Number greatestCount = 1 << 28;
  static constexpr int mostCredit = 4;

  Interval range;
  bool mayBeNull = false;
  bool mayBeUnset = false;
  /// Although its range has zero in it.
  bool isNonZero = false;
  /// Unless negative: the value plus this is at most `smallCount` plus the reads that took input.
  int credit = -1;
  /// An index may well have one of the kind `Filled`, one of the kind `Variable`, and one of
  /// another.
  std::optional<Bound> bound, filled, variable;
  std::optional<Limit> limit;
  std::optional<Part> part;
  /// It is nearer to zero than what this cell holds now.
  std::optional<Origin> below;
  /// As the path has it, unless it has changed since. Of a pointer, the offset.
  solver::Expr atStart;

  // Only registers have these.
  std::optional<Origin> origin;
  /// Of a pointer, where its offset is from. Of a character, the same for its place in `text`.
  std::optional<Origin> index;
  ObjectId text;
  /// The bytes that a step of `index` takes.
  int64_t stride = 1;

  bool operator==(const Value&) const = default;

  static Value of(Number number) { return {Interval::of(number)}; }
  static Value between(Number least, Number greatest) { return {{least, greatest}}; }
  static Value any(ir::Type type) { return {Interval::whole(type)}; }
  static Value pointerTo(ObjectId object, Number begin, Number end) {
    return {{0, 0, Interval::Target{object, begin, end}}};
  }

  bool is(Number number) const { return range == Interval::of(number); }
  bool mayBe(Number number) const {
    return range.least <= number && number <= range.greatest && (number != 0 || !isNonZero);
  }
  ObjectId object() const { return range.target ? range.target->object : ObjectId(); }
  int creditLeft() const;
  /// Without what only registers have.
  Value kept() const;
  /// Its bits read as `type`.
  Value as(ir::Type type) const;
  Value joined(const Value& other) const;
  /// It has turned out to be at least `gap` below something that has this limit.
  void inherit(const std::optional<Limit>& other, Number gap);
};

inline constexpr std::array allBounds{&Value::bound, &Value::filled, &Value::variable};

/// For a node that adds or subtracts integers.
Value sum(const ir::Node& node, const Value& left, const Value& right);
/// `pointer` and so many bytes more.
Value moved(const Value& pointer, const Interval& bytes);

} // namespace breakpath::merge::remainder

// The static pass's picture of memory. It knows offsets and no types, so casts and unions need no
// rules of their own.
//
//   &user.age            a target: offset 16 of the object `user`
//   &users[i].age        offset 16, and every 24 bytes from there
//   users[i].name + j    any of the 16 bytes at offset 0, and every 24 bytes from there
//
// A cell is the bytes that an access through a target may cover. What is written to a cell can be
// read from every cell that overlaps it. An object has a limited number of targets and cells; past
// that, the whole object stands in.
#pragma once

#include "taint/graphs/graph.h"

namespace breakpath::taint::flow {

using ObjectId = uint32_t;
using TargetId = uint32_t;
using CellId = uint32_t;

struct Object {
  enum Kind : uint8_t {
    /// All that code without source owns. A pointer to it may point to any object that escaped.
    Outside,
    Errno,
    /// All string literals.
    Literal,
    Function,
    Global,
    Local,
    /// The blocks that one node allocates.
    HeapBlock,
    StackBlock,
    /// The unnamed arguments of a function, and the aggregate that it returns.
    Arguments,
    Result,
  };
  Kind kind = Outside;
  ir::FunctionId function = none;
  /// The global, the local, or the node that allocates.
  uint32_t index = none;
  /// Zero if it is not known.
  uint64_t size = 0;
  bool hasEscaped = false;
};

/// What is done to a pointer.
struct Move {
  enum Kind : uint8_t { Member, Index, Narrow, Anywhere };
  Kind kind = Anywhere;
  /// The member's offset, the element's size, or the array's size.
  int64_t bytes = 0;
  /// How far an Index is known to go. Negative if it goes backward.
  int64_t distance = 0;
  bool operator==(const Move&) const = default;
};

/// The bytes that an access covers, from its address.
struct Extent {
  /// To the end of the object or of the array member.
  static constexpr int64_t open = int64_t{1} << 60;
  int64_t offset = 0;
  int64_t length = open;
  bool operator==(const Extent&) const = default;
};

enum class Use : uint8_t { Read, Write };

class Memory {
public:
  static constexpr ObjectId outside = 0;
  static constexpr ObjectId errorNumber = 1;
  static constexpr ObjectId literals = 2;

  Memory();

  ObjectId add(const Object& object);
  uint32_t objectCount() const { return objects_.size(); }
  const Object& object(ObjectId id) const { return objects_[id].object; }
  void markEscaped(ObjectId id) { objects_[id].object.hasEscaped = true; }

  TargetId startOf(ObjectId object);
  TargetId moved(TargetId target, Move move);
  ObjectId objectOfTarget(TargetId target) const { return targets_[target].object; }

  /// `none` for a function or a literal, which hold nothing that changes.
  CellId cellAt(TargetId target, Extent extent, Use use);
  CellId wholeCell(ObjectId object, Use use);
  uint32_t cellCount() const { return cells_.size(); }
  ObjectId objectOfCell(CellId cell) const { return cells_[cell].object; }
  /// From each written cell to each read cell that overlaps it. New cells append to this.
  const std::vector<Edge>& overlaps() const { return overlaps_; }

private:
  /// The `width` bytes at `offset`, repeated every `stride` bytes in both directions unless that is
  /// zero. A target has a width only if it is confined to an array member.
  struct Shape {
    int64_t offset = 0;
    int64_t stride = 0;
    int64_t width = 0;
    bool operator==(const Shape&) const = default;
  };
  struct Part {
    ObjectId object;
    Shape shape;
  };
  using Parts = std::vector<std::pair<Shape, uint32_t>>;
  struct Entry {
    Object object;
    Parts targets;
    std::array<Parts, 2> cells;
  };

  static constexpr Shape anywhere{0, 1, 0};
  static constexpr Shape everything{0, 1, 1};

  static Shape movedShape(Shape shape, Move move);
  static bool overlap(Shape left, Shape right);
  static uint32_t find(const Parts& parts, Shape shape);
  size_t partLimit(ObjectId object) const;
  TargetId targetOf(ObjectId object, Shape shape);
  CellId cellOf(ObjectId object, Shape shape, Use use);

  std::vector<Entry> objects_;
  std::vector<Part> targets_;
  std::vector<Part> cells_;
  std::vector<Edge> overlaps_;
};

} // namespace breakpath::taint::flow

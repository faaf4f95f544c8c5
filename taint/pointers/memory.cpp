#include "taint/pointers/memory.h"

#include <numeric>

namespace breakpath::taint::flow {
namespace {

int64_t modulo(int64_t value, int64_t divisor) { return (value % divisor + divisor) % divisor; }

} // namespace

Memory::Memory() {
  for (const Object::Kind kind : {Object::Outside, Object::Errno, Object::Literal}) add({kind});
}

ObjectId Memory::add(const Object& object) {
  objects_.push_back({object});
  return objects_.size() - 1;
}

/// Ends the rise of offsets in loops such as `p = &p->next`, and bounds the pairs of cells.
size_t Memory::partLimit(ObjectId object) const {
  switch (objects_[object].object.kind) {
  case Object::Global:
  case Object::Local:
  case Object::Result: return 256;
  case Object::HeapBlock:
  case Object::StackBlock: return 64;
  default: return 0;
  }
}

uint32_t Memory::find(const Parts& parts, Shape shape) {
  for (const auto& [known, id] : parts)
    if (known == shape) return id;
  return none;
}

TargetId Memory::startOf(ObjectId object) { return targetOf(object, {}); }

TargetId Memory::targetOf(ObjectId object, Shape shape) {
  Parts& known = objects_[object].targets;
  if (const TargetId target = find(known, shape); target != none) return target;
  if (known.size() >= partLimit(object) && shape != anywhere) return targetOf(object, anywhere);
  known.emplace_back(shape, targets_.size());
  targets_.push_back({object, shape});
  return targets_.size() - 1;
}

Memory::Shape Memory::movedShape(Shape shape, Move move) {
  if (move.kind == Move::Anywhere) return anywhere;
  if (shape.width > 0) {
    // A pointer leaves its array member by `container_of`, or by a cast to the struct around it.
    const int64_t reach = move.kind == Move::Index    ? move.distance
                          : move.kind == Move::Member ? move.bytes + 1
                                                      : move.bytes;
    return reach < 0 || reach > shape.width ? anywhere : shape;
  }
  if (move.kind == Move::Member) shape.offset += move.bytes;
  if (move.kind == Move::Index) shape.stride = std::gcd(shape.stride, move.bytes);
  if (move.kind == Move::Narrow) shape.width = move.bytes;
  if (shape.stride == 0) return shape;
  shape.offset = modulo(shape.offset, shape.stride);
  return shape.width >= shape.stride ? anywhere : shape;
}

TargetId Memory::moved(TargetId target, Move move) {
  const auto [object, from] = targets_[target];
  Shape to = movedShape(from, move);
  const uint64_t size = objects_[object].object.size;
  if (size != 0 && static_cast<uint64_t>(to.offset) > size) to = anywhere;
  return to == from ? target : targetOf(object, to);
}

CellId Memory::cellAt(TargetId target, Extent extent, Use use) {
  auto [object, shape] = targets_[target];
  if (shape.width == 0) {
    shape.offset += extent.offset;
    shape.width = extent.length;
  } else if (extent.length != Extent::open && extent.offset + extent.length > shape.width) {
    shape.width += extent.offset + extent.length;
  }
  if (shape.stride != 0) {
    shape.offset = modulo(shape.offset, shape.stride);
    if (shape.width >= shape.stride) shape = everything;
  }
  return cellOf(object, shape, use);
}

CellId Memory::wholeCell(ObjectId object, Use use) { return cellOf(object, everything, use); }

CellId Memory::cellOf(ObjectId object, Shape shape, Use use) {
  Entry& entry = objects_[object];
  if (entry.object.kind == Object::Literal || entry.object.kind == Object::Function) return none;
  const bool writes = use == Use::Write;
  Parts& known = entry.cells[writes];
  if (const CellId cell = find(known, shape); cell != none) return cell;
  if (known.size() >= partLimit(object) && shape != everything) return wholeCell(object, use);

  const CellId cell = cells_.size();
  cells_.push_back({object, shape});
  known.emplace_back(shape, cell);
  for (const auto& [otherShape, other] : entry.cells[!writes])
    if (overlap(shape, otherShape))
      overlaps_.push_back(writes ? Edge(cell, other) : Edge(other, cell));
  return cell;
}

bool Memory::overlap(Shape left, Shape right) {
  const int64_t period = std::gcd(left.stride, right.stride);
  const int64_t gap = right.offset - left.offset;
  if (period == 0) return gap < left.width && -gap < right.width;
  const int64_t ahead = modulo(gap, period);
  return ahead < left.width || period - ahead < right.width;
}

} // namespace breakpath::taint::flow

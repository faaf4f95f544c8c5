// `qsort` and `bsearch`. They call the comparator just as glibc 2.36 does, with the same pointers
// in the same order, because the process has to pass the same anchors when it is synchronized.
//
// A model runs once for each comparison, and keeps its progress in notes.
#include "interp/models/library.h"
#include "interp/models/text/units.h"
#include "interp/semantics/context/library_state.h"
#include "interp/semantics/control/calls.h"
#include "interp/semantics/control/frames.h"
#include "interp/semantics/values/pointers.h"

#include <algorithm>

namespace breakpath::interp {
namespace {

/// A longer array that holds no input is left to the process, and its comparisons go unchecked.
constexpr uint64_t fewElements = 1 << 17;
/// Past this the notes would not fit.
constexpr uint64_t mostBytes = 1 << 24;
/// Larger elements stay where they are until the end, while pointers to them are sorted.
constexpr uint64_t largestMovedElement = 32;

/// Null unless the interpreter can run it.
const Routine* comparatorAt(LibraryCall& call, size_t argument, size_t parameters) {
  const Value& pointer = call[argument];
  if (pointer.expr || pointer.object || !call.path.frame().routine->code) return nullptr;
  const auto function = call.path.image().addresses.functionAt({pointer.bits});
  if (!function) return nullptr;
  const Routine& routine = call.path.image().routine(*function);
  const ir::Function& source = *routine.source;
  const auto isPointer = [](const ir::Parameter& each) {
    return each.passing.type.kind == ir::Type::Pointer && !each.passing.aggregateSize;
  };
  const bool fits = routine.code && !routine.returnsInput &&
                    source.parameters.size() <= parameters &&
                    std::ranges::all_of(source.parameters, isPointer) &&
                    source.result.type.kind == ir::Type::Integer && source.result.type.bits >= 32 &&
                    !source.isVariadic;
  return fits ? &routine : nullptr;
}

/// The arguments that describe the array. It may fork.
struct Array {
  Array(LibraryCall& call, size_t first)
      : path(call.path),
        count(path.splitOn(call.integer(first + 1, 64), 1024, "a number of elements")),
        size(path.splitOn(call.integer(first + 2, 64), 1024, "the size of an element")),
        start(call[first]) {}

  Value element(uint64_t index) const { return advance(path, start, {index}, size); }

  ExecutionContext& path;
  uint64_t count;
  uint64_t size;
  Value start;
};

/// A top-down merge sort of the elements' original indices.
class Sort {
public:
  Sort(const Array& array, uint64_t address)
      : array_(array), path_(array.path), address_(address), owner_(path_.state.frames.size()) {}

  void begin() {
    path_.state.memory.copy(originals(), address_, array_.count * array_.size);
    for (uint64_t i = 0; i < array_.count; ++i) order(i).set(Value{i});
    beginMerge(firstMergeIn({0, array_.count}));
  }

  /// False once the array is sorted.
  bool take(bool leftComesFirst) {
    const Span span{get(Begin), get(End)};
    uint64_t left = get(Left);
    uint64_t right = get(Right);
    const auto append = [&](uint64_t& from) {
      merged(left + right - span.middle()).set(order(from).get());
      ++from;
    };
    append(leftComesFirst ? left : right);
    if (left < span.middle() && right < span.end) return set(Left, left), set(Right, right), true;
    while (left < span.middle()) append(left);
    for (uint64_t i = span.begin; i < right; ++i) order(i).set(merged(i).get());
    const bool isLast = span.end - span.begin == array_.count;
    if (isLast || movesElements())
      for (uint64_t i = span.begin; i < span.end; ++i)
        path_.state.memory.copy(address_ + i * array_.size,
                                originals() + order(i).get().bits * array_.size, array_.size);
    if (isLast)
      path_.state.memory.forget(note(0).address(),
                                originals() - note(0).address() + array_.count * array_.size);
    else
      beginMerge(mergeAfter(span));
    return !isLast;
  }

  std::array<Value, 2> nextPair() const { return {elementAt(get(Left)), elementAt(get(Right))}; }

private:
  enum Field : uint8_t { Begin = 1, End, Left, Right, FieldsEnd };

  struct Span {
    uint64_t begin;
    uint64_t end;
    uint64_t middle() const { return begin + (end - begin) / 2; }
    bool operator==(const Span&) const = default;
  };

  static Span firstMergeIn(Span span) {
    while (span.end - span.begin > 2)
      span = span.middle() - span.begin > 1 ? Span{span.begin, span.middle()}
                                            : Span{span.middle(), span.end};
    return span;
  }

  Span mergeAfter(Span done) const {
    for (Span parent{0, array_.count};;) {
      const Span left{parent.begin, parent.middle()};
      const Span right{parent.middle(), parent.end};
      if (done == left) return firstMergeIn(right);
      if (done == right) return parent;
      parent = done.begin < parent.middle() ? left : right;
    }
  }

  void beginMerge(Span span) {
    set(Begin, span.begin), set(End, span.end), set(Left, span.begin), set(Right, span.middle());
  }

  bool movesElements() const { return array_.size <= largestMovedElement; }
  Value elementAt(uint64_t place) const {
    return array_.element(movesElements() ? place : order(place).get().bits);
  }

  Note note(uint64_t index) const { return {path_, Note::Callbacks, owner_, index}; }
  uint64_t get(Field field) const { return note(field).get().bits; }
  void set(Field field, uint64_t value) const { note(field).set(Value{value}); }
  Note order(uint64_t place) const { return note(FieldsEnd + place); }
  Note merged(uint64_t place) const { return order(array_.count + place); }
  /// Input in this copy also keeps a checkpoint from being patched while glibc holds copies.
  uint64_t originals() const { return merged(array_.count).address(); }

  const Array& array_;
  ExecutionContext& path_;
  uint64_t address_;
  uint64_t owner_;
};

Note progressOf(ExecutionContext& path, uint64_t index) {
  return {path, Note::Callbacks, path.state.frames.size(), index};
}

Term lastComparison(ExecutionContext& path) {
  const Note answer = progressOf(path, 0);
  path.relyOn(answer.get());
  return answer.term().resize(32);
}

/// The stack cannot be walked through glibc's frames, so ours are found before those are made.
void findFrames(ExecutionContext& path) {
  if (!path.frame().native) path.inspectProcess();
}

template <size_t parameters>
std::optional<Value> sort(LibraryCall& call) {
  ExecutionContext& path = call.path;
  Array array(call, 0);
  if (array.count < 2) return Value{};
  const Routine* comparator = comparatorAt(call, 3, parameters);
  if (array.size == 0 || Bits{array.count} * array.size > mostBytes) return std::nullopt;
  const uint64_t bytes = array.count * array.size;
  Region region = *checkedRegion(path, array.start, path.constant(bytes, 64), Access::Write);
  region.settleOffset();
  array.start = region.pointer();

  const bool begins = !path.frame().callsBack;
  if (begins && (!comparator || (array.count > fewElements &&
                                 !path.state.memory.holdsInput(*region.address(), bytes))))
    return std::nullopt;
  if (begins) findFrames(path);
  Sort sort(array, *region.address());
  if (begins) {
    sort.begin();
  } else if (const Term order = lastComparison(path);
             !sort.take(path.branch(order == 0 || order.isNegative()))) {
    return Value{};
  }
  const auto [left, right] = sort.nextPair();
  callBack(path, *comparator, std::array{left, right, parameters > 2 ? call[4] : Value{}});
  return Value{};
}

std::optional<Value> search(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const Array array(call, 1);
  const Routine* comparator = comparatorAt(call, 4, 2);
  if (!comparator) return std::nullopt;
  uint64_t low = 0;
  uint64_t high = array.count;
  if (path.frame().callsBack) {
    low = progressOf(path, 1).get().bits;
    high = progressOf(path, 2).get().bits;
    const uint64_t middle = (low + high) / 2;
    const Term order = lastComparison(path);
    if (path.branch(order == 0)) return array.element(middle);
    if (path.branch(order.isNegative()))
      high = middle;
    else
      low = middle + 1;
  }
  if (low >= high) return Value{};
  findFrames(path);
  progressOf(path, 1).set(Value{low});
  progressOf(path, 2).set(Value{high});
  callBack(path, *comparator, std::array{call[0], array.element((low + high) / 2)});
  return Value{};
}

constexpr taint::LibraryEffect permutes{.writes = 0, .copiesFrom = 0};

constexpr LibraryFunction rows[] = {
    {"qsort", "Interprets the comparator, and forks on each answer.", 4, sort<2>, permutes},
    {"qsort_r", "As `qsort`.", 5, sort<3>, permutes},
    {"bsearch", "As `qsort`.", 5, search, {{.pointsInto = 1}}},
};

} // namespace

std::span<const LibraryFunction> sortingFunctions() { return rows; }

} // namespace breakpath::interp

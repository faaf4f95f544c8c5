#pragma once

// One abstract state: frames, and what has changed in memory since the start. It checks no access.
#include "merge/remainder/start.h"

namespace breakpath::merge::remainder {

/// Objects that the program does not have.
namespace ghost {
/// Its measure rises with each read that takes input.
inline const ObjectId input{ObjectId::Function, 1};
/// Holds the place of `strtok`.
inline const ObjectId tokenizer{ObjectId::Function, 2};
inline ObjectId table(unsigned number) { return {ObjectId::Function, 3 + number}; }
/// Holds what is known of the size of a container, by its number.
inline ObjectId size(size_t number) { return {ObjectId::Function, 16 + number}; }
/// Stands for all elements of a container, by its number.
inline ObjectId elements(size_t number) { return {ObjectId::Arguments, number}; }
} // namespace ghost

/// Something that cannot go one way for ever: an integer, an offset, or how far a stream has been
/// read.
struct Measure {
  enum Way : uint8_t { Up, Down, TowardZero };
  /// Of the cell that stands for how far its object has been read.
  static constexpr int64_t progress = -1;

  Cell cell;
  ir::Type type;
  Way way = Up;
  bool operator==(const Measure&) const = default;
};

/// What is learned of a loop over all attempts.
struct LoopFacts {
  interp::NodeRange range;
  /// Those that were seen to move within it, and the one that is thought to move in every turn.
  std::vector<Measure> measures{{{ghost::input, Measure::progress}}};
  size_t chosen = 0;

  const Measure& measure() const { return measures[chosen]; }
};

struct Loop {
  enum Trend : uint8_t { Same, Advanced, Unknown, WasUnderWay };

  LoopFacts* facts = nullptr;
  /// Of its measure, since that last advanced by the end of a turn.
  Trend trend = Same;
  /// A turn may only find that input has ended, which the next one acts on.
  bool hasIdled = false;
  /// The measure may go back once, as a counter does that wraps on its way to zero.
  bool wasSetBack = false;
  /// A container has got larger in it.
  bool grows = false;
  auto operator<=>(const Loop&) const = default;
};

struct Frame {
  const interp::Routine* routine = nullptr;
  uint64_t serial = 0;
  ir::NodeId pc{};
  /// Only up to the last that this statement has set, as states are copied all the time.
  std::vector<Value> registers;
  std::vector<Loop> loops;

  bool operator==(const Frame&) const = default;
  Value get(ir::Register which) const {
    return which < registers.size() ? registers[which] : Value{};
  }
  void set(ir::Register which, const Value& value) {
    if (which >= registers.size()) registers.resize(size_t{which} + 1);
    registers[which] = value;
  }
  const ir::Function& function() const { return *routine->source; }
  const ir::Node& node() const { return function().nodes[pc]; }
  ObjectId objectOf(ir::LocalId local) const { return {ObjectId::Local, serial, local}; }
};

struct Contents {
  /// Of no type, it is all zero or else unknown.
  struct Slot {
    int64_t size = 0;
    ir::Type type;
    Value value;
    bool operator==(const Slot&) const = default;
  };

  std::map<int64_t, Slot> slots;
  /// Between the slots lies what the start has, or with this, nothing.
  bool isFresh = false;
  /// Bytes that may have been written, at offsets that are not known.
  std::optional<Interval> smudged;
  /// Something that is not set may have been stored in it.
  bool mayHaveGotUnset = false;
  /// So many bytes at its start are set, whatever the rest says.
  Number filled = 0;
  bool mayBeDead = false;

  /// Its bytes are set up to a zero, which lies no further on than `longest`.
  bool hasText = true;
  Number longest = Interval::far;
  /// That holds only if it held at the start; and it may be another zero by now.
  bool textRestsOnStart = true;
  bool isRewritten = false;

  /// Bytes of a container or a stream that only summaries may touch.
  std::optional<Interval> opaque;
  bool isChanged = false;
  /// Of a stream.
  bool mayBeGood = true;
  bool mayHaveFailed = true;

  bool operator==(const Contents&) const = default;
  static Contents fresh() {
    return {.isFresh = true,
            .hasText = false,
            .textRestsOnStart = false,
            .isRewritten = true,
            .isChanged = true};
  }
};

class State {
public:
  explicit State(Start& start) : start_(&start) {}
  bool operator==(const State&) const = default;

  std::vector<Frame> frames;
  /// Blocks of the heap may have been freed or changed behind the proof's back.
  bool hasChangedContainers = false;
  /// Their elements may have got other values, but are where they were.
  bool hasStoredElements = false;
  /// It has set elements of an array in their order. A join with one that has not would forget so.
  bool hasFilled = false;

  Frame& frame() { return frames.back(); }
  const Contents& contents(ObjectId object) const;
  Contents& edit(ObjectId object);

  /// `offsets` are those at which it may start.
  Value read(ObjectId object, const Interval& offsets, int64_t size, ir::Type type) const;
  /// `isWithinText` says that it lies before the terminator.
  void write(ObjectId object, const Interval& offsets, int64_t size, ir::Type type,
             const Value& value, bool isWithinText = false);
  /// Some of these bytes, both included, get values.
  void smudge(ObjectId object, const Interval& bytes, bool mayBeUnset = false);
  void copy(ObjectId to, const Interval& toOffsets, ObjectId from, const Interval& fromOffsets,
            int64_t size);
  /// The object now starts with a text of at most that length.
  void setText(ObjectId object, Number longest);
  /// What has been learned of a value holds for where it came from.
  void learn(const Value& value);

  /// Where the size of the container is kept, so that comparisons teach something about it.
  Origin sizeOf(Cell container) const;
  Interval knownSize(Cell container) const;

  /// Offers it to the loops. True if one of them has chosen it.
  bool propose(const Measure& measure);
  /// Tells the loops that the cell has changed by `delta`.
  void move(Cell cell, ir::Type type, const Interval& delta);
  void takeInput();
  /// Pointers to it lead nowhere, and it starts afresh.
  void end(ObjectId object);
  void forgetBounds(const std::function<bool(const Bound&)>& isVoid);
  /// Their iterators lead nowhere, and their sizes bound nothing.
  void forgetContainers(const std::function<bool(Cell)>& isChanged);
  void forgetPointers(const std::function<bool(ObjectId)>& isGone);

  /// With `thresholds`, which are sorted, a bound that grows goes on to the next of them.
  State joined(const State& other, std::span<const Number> thresholds) const;

private:
  template <typename Visit>
  void forEachValue(Visit visit);
  Value readGap(ObjectId object, const Contents& contents, int64_t begin, int64_t end,
                ir::Type type) const;
  void put(ObjectId object, int64_t offset, Contents::Slot slot);
  /// `origin` or `below` names the cell that they are, if it has changed by a delta or got nearer
  /// to zero.
  void noteOverwritten(ObjectId object, const Interval& bytes,
                       const std::optional<Origin>& origin = {},
                       const std::optional<Origin>& below = {});
  bool isFromStart(ObjectId object) const;

  Start* start_;
  std::map<ObjectId, Contents> objects_;
};

inline bool overlap(const Interval& first, const Interval& second) {
  return first.least <= second.greatest && second.least <= first.greatest;
}

inline void include(std::optional<Interval>& hull, const Interval& more) {
  hull = hull ? hull->joined(more) : more;
}

} // namespace breakpath::merge::remainder

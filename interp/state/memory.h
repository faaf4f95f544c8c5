// What one path has written, laid over a checkpoint of the process.
//
// Memory is flat and addressed by byte. Addresses below `provisionalStart` are the process's own.
// Those above hold what has no real address yet, such as the locals of a frame that the process has
// not made; they are undefined until written. This class knows nothing of objects or bounds.
#pragma once

#include "debugger/checkpoint.h"
#include "interp/state/cow.h"
#include "interp/state/trace.h"
#include "interp/state/value.h"

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace breakpath::interp {

/// String literals are read from our own copy, which starts here.
inline constexpr uint64_t literalStart = uint64_t{1} << 56;
inline constexpr uint64_t provisionalStart = uint64_t{2} << 56;

constexpr bool isReal(uint64_t address) { return address < literalStart; }

/// Whether the process must hold the same bytes. Padding and `errno` are predicted loosely.
enum class Prediction : bool { Exact, Loose };

/// Bytes that are more than a number: they depend on input, or are a pointer with its object.
struct Shadow {
  uint64_t address = 0;
  /// They are `size` bytes of `value`, from its byte `first` on.
  Value value;
  uint8_t first = 0;
  uint8_t size = 0;
  Prediction prediction = Prediction::Exact;

  bool isWholePointer() const { return value.object && size == sizeof(void*); }
};

class Memory {
public:
  enum class Load : uint8_t { Done, Undefined, PartOfPointer, Unmapped };

  /// `literals` is a whole number of pages, and outlives all copies.
  Memory(std::shared_ptr<const debugger::Checkpoint> checkpoint, std::span<const uint8_t> literals);

  const debugger::Checkpoint& checkpoint() const { return *checkpoint_; }
  const std::shared_ptr<const debugger::Checkpoint>& sharedCheckpoint() const {
    return checkpoint_;
  }

  /// Reads and writes are told to `trace` from now on. A copy of this memory tells nobody.
  void traceTo(Trace* trace) { tracer_.trace = trace; }

  /// Up to 16 bytes. peek() and poke() are the same without the trace.
  Load peek(solver::Context& terms, uint64_t address, unsigned size, Value& value) const;
  void poke(uint64_t address, unsigned size, const Value& value,
            Prediction prediction = Prediction::Exact);
  Load load(solver::Context& terms, uint64_t address, unsigned size, Value& value) const {
    note(TraceEvent::Read, address, size);
    return peek(terms, address, size, value);
  }
  void store(uint64_t address, unsigned size, const Value& value,
             Prediction prediction = Prediction::Exact) {
    note(TraceEvent::Write, address, size);
    poke(address, size, value, prediction);
  }
  void fill(uint64_t address, uint8_t byte, uint64_t size,
            Prediction prediction = Prediction::Exact);
  /// Carries everything along, also that a byte is undefined. The ranges may overlap.
  void copy(uint64_t to, uint64_t from, uint64_t size, Prediction prediction = Prediction::Exact);
  /// Back to what the checkpoint holds.
  void forget(uint64_t address, uint64_t size);

  /// Whether any of the above has changed a byte since this was last reset.
  bool wasWritten = false;

  bool isMapped(uint64_t address, uint64_t size) const;
  bool isWritable(uint64_t address, uint64_t size) const;
  /// Whether the page that starts there surely holds only zeros, as most of a huge block does.
  bool isBlankPage(uint64_t start) const;
  /// Whether a byte is padding, or was never initialised.
  bool isUncertain(uint64_t address) const;

  // Bytes that nothing has set. An undefined byte is unset too.
  bool isUnset(uint64_t address) const;
  /// The start and end of each run of such bytes.
  std::vector<std::pair<uint64_t, uint64_t>> unsetWithin(uint64_t address, uint64_t size) const;
  void markUnset(uint64_t address, uint64_t size);
  /// True if any byte was unset.
  bool markSet(uint64_t address, uint64_t size);

  /// In the order of their addresses.
  std::vector<Shadow> shadows(uint64_t address = 0, uint64_t size = ~uint64_t{0}) const;
  /// Whether any of these bytes depends on input.
  bool holdsInput(uint64_t address, uint64_t size) const;

  /// Gives `take` the bytes in words, with zero for those that have a shadow or no certain value,
  /// and a mask of the latter. True if any has a shadow.
  bool appendPlainBytes(uint64_t address, uint64_t size,
                        const std::function<void(uint64_t)>& take) const;
  /// The start and size of each part of provisional memory that holds anything.
  std::vector<std::pair<uint64_t, uint64_t>> provisionalRanges() const;

  /// Gives the undefined bytes at real addresses the values that `read` finds in the process.
  void learnUndefined(const std::function<bool(uint64_t, std::span<uint8_t>)>& read);
  /// The first plain byte that was written and that the process does not hold.
  std::optional<uint64_t> firstMisprediction(const debugger::Checkpoint& actual) const;
  /// Takes every real byte that has no shadow from `checkpoint`. If native code ran, it may have
  /// initialised anything.
  void rebase(std::shared_ptr<const debugger::Checkpoint> checkpoint, bool nativeCodeRan);

private:
  static constexpr uint64_t lineSize = 64;
  static constexpr uint64_t groupSize = 8;
  static constexpr uint64_t pageSize = debugger::Checkpoint::pageSize;

  struct Cell {
    Value value;
    uint8_t index = 0;
  };
  /// Each mask has a bit for each byte.
  struct Line {
    std::array<uint8_t, lineSize> bytes{};
    uint64_t written = 0;
    uint64_t shadowed = 0;
    uint64_t loose = 0;
    uint64_t undefined = 0;
    uint64_t indeterminate = 0;
    uint64_t unset = 0;
    /// In small groups, as a path that has just forked copies each that it writes to.
    std::array<Cow<std::array<Cell, groupSize>>, lineSize / groupSize> cells;

    const Cell& cell(uint64_t at) const { return (*cells[at / groupSize])[at % groupSize]; }
    Cell& editCell(uint64_t at) { return cells[at / groupSize].edit()[at % groupSize]; }
    void clear(uint64_t mask);
  };
  using Page = std::array<Cow<Line>, pageSize / lineSize>;

  /// Lines that this memory alone owns. Copying it empties both caches, as they are shared then.
  struct OwnedLines {
    static constexpr size_t size = 16;
    mutable std::array<uint64_t, size> starts;
    std::array<Line*, size> lines{};

    OwnedLines() { clear(); }
    OwnedLines(const OwnedLines& other) : OwnedLines() { other.clear(); }
    OwnedLines& operator=(const OwnedLines& other) {
      if (this != &other) other.clear();
      clear();
      return *this;
    }
    void clear() const { starts.fill(1); }
    static size_t slotOf(uint64_t start) { return (start / lineSize ^ start >> 44) % size; }
  };

  struct Tracer {
    Trace* trace = nullptr;

    Tracer() = default;
    Tracer(const Tracer&) {}
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies nothing
    Tracer& operator=(const Tracer&) { return *this; }
  };

  void note(TraceEvent::Kind kind, uint64_t address, uint64_t size, uint64_t from = 0) const {
    if (tracer_.trace) tracer_.trace->addBytes(kind, address, size, from);
  }
  const uint8_t* backing(uint64_t address) const;
  const Line* findLine(uint64_t address) const;
  Line& editLine(uint64_t address);
  Line pristineLine(uint64_t start) const;
  void dropLine(uint64_t start);
  std::vector<uint64_t> linesWithin(uint64_t address, uint64_t size) const;
  Load assemble(solver::Context& terms, uint64_t address, unsigned size, Value& value) const;

  std::shared_ptr<const debugger::Checkpoint> checkpoint_;
  std::span<const uint8_t> literals_;
  /// Sorted by address.
  std::vector<std::pair<uint64_t, Cow<Page>>> pages_;
  OwnedLines owned_;
  Tracer tracer_;
};

} // namespace breakpath::interp

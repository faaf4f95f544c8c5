// Random numbers.
#include "interp/models/library.h"
#include "interp/semantics/context/library_state.h"

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

/// What one generator has given after each of its seeds. It is kept only in a program that may seed
/// twice, since paths that differ in it cannot merge.
class Sequences {
public:
  Sequences(ExecutionContext& path, const std::string& function)
      : path_(path), generator_(function.ends_with("48")) {}

  /// It may fork.
  void seed(Term seed) const {
    const uint64_t count = state(Count).get().bits;
    uint64_t sequence = 1;
    while (sequence <= count && !path_.branch(field(sequence, Seed).term() == seed)) ++sequence;
    field(sequence, Seed).set(seed);
    state(Count).set(Value{std::max(count, sequence)});
    state(Current).set(Value{sequence});
    state(Position).set(Value{});
  }

  void note(Term result) const {
    const uint64_t sequence = state(Current).get().bits;
    if (sequence == 0) return;
    const uint64_t position = state(Position).get().bits;
    state(Position).set(Value{position + 1});
    const Note earlier = field(sequence, FirstResult + position);
    if (position < field(sequence, Length).get().bits)
      return assume(path_, earlier.term().resize(result.width()) == result);
    earlier.set(result);
    field(sequence, Length).set(Value{position + 1});
  }

private:
  enum Slot : uint8_t { Count, Current, Position };
  enum Field : uint8_t { Seed, Length, FirstResult };

  Note field(uint64_t sequence, uint64_t index) const {
    return {path_, Note::RandomSeeds, sequence * 2 + generator_, index};
  }
  Note state(Slot slot) const { return field(0, slot); }

  ExecutionContext& path_;
  bool generator_;
};

template <unsigned width>
std::optional<Value> randomNumber(LibraryCall& call) {
  const std::string& function = call.function.linkName;
  const Term result = takeResult(call.path, function, width);
  if (function != "rand_r") Sequences(call.path, function).note(result);
  return call.result(result.resize(32));
}

std::optional<Value> seed(LibraryCall& call) {
  if (!call.path.image().isCalledAtMostOnce(call.function))
    Sequences(call.path, call.function.linkName).seed(call.integer(0, 32).resize(64));
  return Value{};
}

constexpr LibraryFunction rows[] = {
    {"rand random lrand48 rand_r", "31 bits of input.", 0, randomNumber<31>, givesInput},
    {"mrand48", "32 bits of input.", 0, randomNumber<32>, givesInput},
    {"srand srandom srand48",
     "Equal seeds give equal sequences.",
     1,
     seed,
     {{.alwaysStops = true}}},
    {"drand48 getrandom getentropy arc4random arc4random_buf arc4random_uniform timespec_get times",
     "Native where they are not input, and the run is then incomplete.",
     0,
     leaveFixed,
     {{.writes = 0, .writesRest = true}}},
};

} // namespace

std::optional<Value> leaveFixed(LibraryCall& call) {
  if (call.path.options().input.isAutomatic)
    call.path.markIncomplete(
        Incompleteness::NarrowInput,
        fmt::format("what `{}` gives was taken as it came, and is not input", call.function.name));
  return std::nullopt;
}

std::span<const LibraryFunction> randomFunctions() { return rows; }

} // namespace breakpath::interp

// What breakpath, its fuzzer and the runtime in that agree on.
//
// A fuzzing engine knows one string of bytes, so all channels of an input are packed into one. The
// two processes share a Mailbox, in a file that outlives a crash.
#pragma once

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdint>

namespace breakpath::runtime {

/// One string of the input, or all results of one function.
struct Field {
  enum Kind : uint32_t { StandardInput, Source, Results };
  Kind kind;
  /// Of the source or the function.
  uint32_t number;
  /// Of each result, which takes whole bytes.
  uint32_t bits;
  uint32_t isOptional;
  uint32_t least, greatest;
  /// How often it is the one to be mutated, beside the others.
  uint32_t weight;
};

inline constexpr unsigned maxFields = 128;
inline constexpr uint32_t maxPackedSize = (1 << 16) - 2;

/// The bytes of all fields, and then a Length for each.
struct Packed {
  /// One more than the size, or zero for a field that is absent.
  using Length = uint16_t;

  uint32_t size;
  uint8_t bytes[maxPackedSize];
};

struct FieldValue {
  const uint8_t* bytes = nullptr;
  uint32_t size = 0;
  bool isAbsent = true;
};

/// Has one writer and one reader.
template <unsigned capacity>
struct Queue {
  std::atomic<uint32_t> written, taken;
  Packed slots[capacity];

  /// Null if it is full. The slot counts once `written` is increased.
  Packed* back() { return written - taken < capacity ? &slots[written % capacity] : nullptr; }
  Packed* front() { return written != taken ? &slots[taken % capacity] : nullptr; }
};

/// Makes the program give up the input that it is on.
inline constexpr int interruptSignal = SIGVTALRM;

struct Layout {
  /// The fuzzer is started with so many arguments that are input, at the end of the list.
  unsigned inputArguments;
  unsigned fieldCount;
  Field fields[maxFields];

  /// If the lengths do not add up, all fields are absent.
  void unpack(const uint8_t* bytes, uint64_t size, FieldValue* values) const {
    const uint64_t trailer = fieldCount * sizeof(Packed::Length);
    uint64_t at = 0;
    for (unsigned i = 0; i < fieldCount && size >= trailer; ++i) {
      const uint8_t* pair = bytes + size - trailer + i * sizeof(Packed::Length);
      const uint32_t length = pair[0] | pair[1] << 8;
      values[i] = {bytes + at, length == 0 ? 0 : length - 1, length == 0};
      if (values[i].size > fields[i].greatest) return unpack(bytes, 0, values);
      at += values[i].size;
    }
    for (unsigned i = 0; i < fieldCount && at + trailer != size; ++i) values[i] = {};
  }

  /// Cuts each field to its greatest size, and pads it with zeros to its least.
  void pack(const FieldValue* values, Packed& packed) const {
    const auto sizeOf = [&](unsigned i) {
      return std::clamp(values[i].size, fields[i].least, fields[i].greatest);
    };
    uint8_t* end = packed.bytes;
    for (unsigned i = 0; i < fieldCount; ++i) {
      const uint32_t kept = std::min(values[i].size, sizeOf(i));
      end = std::fill_n(std::copy_n(values[i].bytes, kept, end), sizeOf(i) - kept, 0);
    }
    for (unsigned i = 0; i < fieldCount; ++i) {
      const uint32_t length = values[i].isAbsent && fields[i].isOptional ? 0 : sizeOf(i) + 1;
      *end++ = length & 0xff;
      *end++ = length >> 8;
    }
    packed.size = end - packed.bytes;
  }
};

/// The program may write over any of it, so breakpath trusts none.
struct Mailbox {
  // Written by breakpath.
  Layout layout;
  Queue<256> given;

  // Written by the fuzzer.
  std::atomic<uint64_t> runs;
  /// The input that is running.
  Packed current;
  /// The first input that went wrong at each instruction.
  Queue<32> suspects;
  /// The first input that took each edge.
  Queue<256> pioneers;
};

/// From the runtime. Undoes what the last run did to files and clocks, and serves `current` to the
/// next. Adds the arguments that are input to the `count` that `arguments` has, and gives the sum.
extern "C" __attribute__((weak, visibility("default"))) int
breakpathServeFuzzed(const Mailbox& mailbox, int count, char** arguments);
/// Whether the loader has come to the program's constructors.
extern "C" __attribute__((weak, visibility("default"))) bool breakpathHasStarted();

} // namespace breakpath::runtime

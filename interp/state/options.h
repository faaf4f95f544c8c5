#pragma once

#include "debugger/channel.h"

#include <cstdint>
#include <string>
#include <vector>

namespace breakpath::interp {

/// In bytes, both included. If they differ, the length is input too.
struct SizeRange {
  uint64_t least = 0;
  uint64_t greatest = 0;
};

struct StringOption {
  debugger::Channel channel = debugger::Channel::Argument;
  /// Of a variable or a file.
  std::string name;
  SizeRange size;

  /// It has no zero inside, and one at its end.
  bool isText() const { return channel <= debugger::Channel::Variable; }
};

struct InputOptions {
  SizeRange standardInput{0, 64};
  /// Besides `rand` and its kin.
  std::vector<std::string> functions;
  /// Arguments, then variables, then files.
  std::vector<StringOption> strings;
  SizeRange connection{0, 64};
};

enum class Stops : uint8_t { Region, Every };

/// The kinds of bug that are looked for only on request.
struct Checks {
  bool signedOverflow = false;
  bool shift = false;
  bool leak = false;
  bool uninitializedRead = false;

  bool concernNodes() const { return signedOverflow || shift || uninitializedRead; }
};

struct Options {
  InputOptions input;
  Stops stops = Stops::Region;
  Checks checks;
  /// Run each path natively to its end, and compare.
  bool verify = false;
  /// Keep, in each state, which statements it has reached.
  bool notesStatements = false;
  /// How many nodes a loop or a recursion that input does not reach is interpreted for, to check
  /// its accesses, before it goes on natively.
  uint64_t accessBudget = 2'000'000;
};

} // namespace breakpath::interp

// How one function is called: the input that its arguments take, and the statements that make them.
//
// For `int sum(const unsigned char *data, size_t size)` it is about this:
//
//     slots:  0 a Count, up to 64      1 Elements, as many as slot 0 says
//     steps:  unsigned char *data = arg_copy(${1}, ${#1});
//             size_t size = ${0};
//     call:   sum(data, size)
//
// `${N}` is the value of slot N, and `${#N}` its size in bytes. A driver has expressions on its
// input there, and a test has literals. So both make the same arguments.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace breakpath::suite {

enum class NumberFormat : uint8_t { Unsigned, Signed, Float };

/// One value that input decides. Slots lie in the input in their order, each at a fixed offset, so
/// that no address depends on input. They refer only to earlier ones.
struct Slot {
  enum Kind : uint8_t {
    Number,
    /// One of `choices`.
    Choice,
    /// From `least` to `most`, and at most what its one operand is.
    Count,
    /// As many numbers as the product of its operands, or without those, `most`.
    Elements,
    /// Whether its one operand is above `most`. It takes no input. A call is shown with the first
    /// of its two `choices` if it holds.
    Condition,
  };
  Kind kind = Number;
  std::string name;
  /// Of the number, or of each element.
  std::string type;
  NumberFormat format = NumberFormat::Unsigned;
  uint64_t size = 0;
  uint64_t least = 0;
  uint64_t most = 0;
  std::vector<uint64_t> operands;
  std::vector<std::string> choices;
  /// Each choice is one more than the one before.
  bool isSequence = false;
  /// A Count that stays below its operand.
  bool isBelow = false;
  /// A Count is zero unless this Condition holds.
  std::optional<uint64_t> onlyIf;
  /// Bytes that end at a zero.
  bool isText = false;
  /// Elements, and their Count, that are all the input after the other slots.
  bool isRest = false;
  /// Elements, and their Count, that are the contents of this input file.
  std::string file;

  uint64_t bytesInHead() const;
};

struct Step {
  enum Kind : uint8_t {
    Statement,
    /// A condition. Input that breaks it makes no call.
    Precondition,
    /// The same, but a test asserts it.
    Check,
  };
  Kind kind = Statement;
  std::string text;
  /// The Conditions that it stands under, from the outermost.
  std::vector<uint64_t> when;
};

/// Something that a test asserts after the call.
struct Observation {
  enum Kind : uint8_t { Signed, Unsigned, Float, Truth, Text, Bytes, String };
  Kind kind = Signed;
  std::string expression;
  /// Of Bytes: an expression.
  std::string size;
  /// If not empty, it is made only where this holds.
  std::string guard;
  /// Names for the values of a number, from zero.
  std::vector<std::string> names;
};

/// What declares the function to a driver or a test.
struct Prelude {
  struct Include {
    /// With its quotes or brackets.
    std::string spelling;
    /// Empty for a system header. In a suite it is relative, or empty.
    std::string path;
  };
  std::vector<Include> includes;
  /// The include is the function's source file.
  bool isSource = false;
  bool hidesMain = false;
  std::vector<std::string> declarations;
};

struct CallPlan {
  /// As `--function` takes it.
  std::string function;
  /// The name of the file that defines it.
  std::string source;
  bool isCpp = false;
  /// A test needs less if only the preconditions are private to the source.
  Prelude prelude, testPrelude;
  /// Functions that are passed as arguments.
  std::string stubs;
  std::vector<Slot> slots;
  std::vector<Step> steps;
  /// Such as "int result", or empty.
  std::string result;
  std::string call;
  std::vector<Observation> observations;
  /// Members that follow an array, and that the function never names. No sanitizer sees an overflow
  /// into one, so a test of that has to look.
  std::vector<std::string> neighbours;
  std::string cleanup;
  /// The call with its arguments in place.
  std::string shown;
  /// In these, `${N}` is the greatest value of a Count.
  std::vector<std::string> assumptions;
  /// The function neither frees nor keeps the blocks that it is given.
  bool ownsBlocks = true;
  /// Something is allocated that nobody is known to free.
  bool leaks = false;
  /// One call can change what the next does.
  bool keepsState = false;
  bool callsPrivateMembers = false;
  /// Longer input would not fit an output whose size is a guess.
  bool mayGrow = true;

  /// The bytes of input before the rest.
  uint64_t headSize() const;
  /// The Elements that take the rest, or null.
  const Slot* rest() const;
};

} // namespace breakpath::suite

// What can be typed at the prompt. The parser, `help` and completion all read this one table.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace breakpath::step {

enum class Verb : uint8_t {
  Run,
  Start,
  Continue,
  Next,
  Step,
  Finish,
  Until,
  Site,
  Back,
  ReverseStep,
  ReverseContinue,
  Break,
  TemporaryBreak,
  Watch,
  Delete,
  Backtrace,
  Up,
  Down,
  Frame,
  List,
  Print,
  Display,
  Undisplay,
  Examine,
  Locals,
  Whatis,
  Info,
  Why,
  Lldb,
  Path,
  Input,
  Solve,
  Assume,
  Flip,
  Explore,
  Tree,
  Save,
  Help,
  Quit,
};

struct CommandRow {
  /// What the words after it are, for completion.
  enum Takes : uint8_t { Nothing, Count, Location, Expression, Topic, Text };

  Verb verb;
  std::string_view name;
  /// With blanks between them.
  std::string_view aliases;
  std::string_view usage;
  Takes takes;
  /// Whether an empty line does it again.
  bool repeats;
  std::string_view summary;
  std::string_view details;
};

/// In the order of Verb.
std::span<const CommandRow> commandRows();
inline const CommandRow& rowOf(Verb verb) { return commandRows()[static_cast<size_t>(verb)]; }
/// By a name, an alias, or the start of one name. Throws CommandError.
const CommandRow& findCommand(std::string_view word);

struct Request {
  Verb verb = Verb::Help;
  /// The letters after a slash, as in `print/x`.
  std::string format;
  std::string argument;
};

// These throw CommandError.

/// Nothing for a blank line or a comment.
std::optional<Request> parseRequest(std::string_view line);
/// From 0 on. Nothing for no text.
std::optional<uint64_t> parseCount(std::string_view text);

/// LINE, FUNCTION, FILE:LINE or FILE:FUNCTION, and perhaps `if CONDITION`. All parts may be empty.
struct Spot {
  std::string file;
  std::string function;
  uint32_t line = 0;
  std::string condition;
};
Spot parseSpot(std::string_view text);

/// What follows the slash of `x`: a count, a format and the size of a unit, as in `8xw`.
struct MemoryFormat {
  uint64_t count = 1;
  char letter = 'x';
  unsigned unitSize = 1;
};
MemoryFormat parseMemoryFormat(std::string_view text);

/// [NAME] "BYTES", [NAME] < FILE, or NAME NUMBER, ...
struct InputChange {
  std::string name;
  std::optional<std::string> bytes;
  std::string file;
  std::vector<uint64_t> numbers;
};
InputChange parseInputChange(std::string_view text);

std::string_view trimmed(std::string_view text);
/// The first word, which `text` loses.
std::string_view takeWord(std::string_view& text);

} // namespace breakpath::step

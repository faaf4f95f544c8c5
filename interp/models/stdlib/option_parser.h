// One call of `getopt` or its kin, with glibc's behaviour. It forks on what kind of word each
// argument is, but not on which of the plain option letters it holds. It changes nothing itself.
#pragma once

#include "interp/models/text/units.h"

#include <string>

namespace breakpath::interp {

/// What the library remembers between calls, and the variables that it shares with the program.
struct OptionCursor {
  /// `optind`.
  int64_t index = 1;
  /// The operands that were skipped, the end excluded.
  int64_t firstOperand = 1;
  int64_t endOperand = 1;
  /// Within a group such as `-abc`, or null.
  Value nextLetter;
  /// `optarg` and `optopt`.
  Value argument;
  Value culprit;
};

struct LongOption {
  enum Takes : uint8_t { Nothing, Required };
  std::string name;
  uint32_t takes = Nothing;
  Value flag;
  Term value;
};

struct OptionSyntax {
  enum Operands : uint8_t { AreSkipped, EndOptions, AreReturned };
  Operands operands = AreSkipped;
  /// Without a leading `+` or `-`.
  std::string letters;
  std::optional<std::vector<LongOption>> longOptions;
  /// As `getopt_long_only`.
  bool oneDashWillDo = false;
};

class OptionParser {
public:
  /// `words` is `argv`, which it reorders.
  OptionParser(ExecutionContext& path, const OptionSyntax& syntax, OptionCursor& cursor,
               std::vector<Value>& words)
      : path_(path), syntax_(syntax), cursor_(cursor), words_(words), count_(std::ssize(words)) {}

  /// The result, but for what a long option's flag does to it.
  Term next();
  /// The index of the long option that was recognised.
  std::optional<size_t> longOption() const { return longOption_; }

private:
  Term number(int value) const { return path_.constant(value, 32); }
  Term letterAt(const Value& text, uint64_t skip) const;
  bool is(const Value& text, uint64_t skip, char letter) const;
  Term isOneOf(Term letter, std::string_view letters) const;
  bool isOperand(const Value& word) const;
  Term lacksArgument() const { return number(syntax_.letters.starts_with(':') ? ':' : '?'); }

  void moveSkippedOperands();
  std::optional<Term> startWord();
  Term shortOption();
  std::optional<Term> longOption(const Value& name, bool hasTwoDashes);
  Term accept(size_t option, const Value& afterName);

  ExecutionContext& path_;
  const OptionSyntax& syntax_;
  OptionCursor& cursor_;
  std::vector<Value>& words_;
  int64_t count_;
  std::optional<size_t> longOption_;
};

} // namespace breakpath::interp

#pragma once

// A float in a text, for `strtod`, `scanf` and `>>`, with no fork.
//
// Formulas say only which characters belong to the number. Its value is the real `strtod` of those,
// which the solver takes for an unknown: see solver/functions.h.
#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

class FloatParser {
public:
  enum class Dialect : uint8_t {
    Strtod,
    /// It takes the character at which `inf` or `nan` goes wrong.
    Scanf,
    /// The same, and it takes `nan(...)`.
    ScanfWithPayload,
    /// Decimal numbers only.
    Stream,
  };

  /// For a float of this many bits.
  FloatParser(ExecutionContext& path, unsigned width, Dialect dialect);

  /// As NumberParser::step.
  Term step(Term unit, Term starts, Term isAvailable);
  /// The inputs for which a number ends with that unit.
  Term endsNumber() const { return endsNumber_; }
  /// Those whose text starts with a number, and those for which it is nothing else.
  Term hasNumber() const { return hasNumber_; }
  Term isWhole() const;
  /// Those that have stopped inside a word or after `0x`, which `scanf` rejects.
  Term isBroken() const;
  /// Those for which `scanf` stops without a look at the next character.
  Term needsNoLook() const;
  /// Those with more characters than that, if leading zeros count as one.
  Term isLongerThan(uint64_t length) const;
  /// Those for which only the process can tell the value.
  Term isTooLong() const;

  struct Number {
    Term value;
    Term isOutOfRange;
  };
  Number result() const;

private:
  Term endsIn(std::initializer_list<int> states) const;

  ExecutionContext& path_;
  unsigned width_;
  Dialect dialect_;
  /// By state: the inputs that are in it, and those that were in it when they stopped.
  std::vector<Term> now_, last_;
  /// For each unit from the first that can follow the sign: its symbol, or zero.
  std::vector<Term> symbols_;
  /// For each unit that can be taken: whether it comes after the sign and the leading zeros.
  std::vector<Term> isSignificant_;
  Term first_, hasSign_, hasZero_, isNegative_, endsNumber_, hasNumber_, hasOnlyZeros_;
};

} // namespace breakpath::interp

// The digits of an integer, for `strtol` and `scanf`: one formula over the text, with no fork.
//
// Arithmetic is what a solver finds hard, so none is done while the text is walked. The last digits
// are picked out afterwards and multiplied up once, and overflow is told by comparing digits.
#pragma once

#include "interp/models/text/units.h"

namespace breakpath::interp {

/// Whether `0b` is a prefix, as it is for the functions of C23.
enum class BinaryPrefix : bool { No, Yes };

/// glibc gives the functions of C23 symbols of their own.
inline BinaryPrefix binaryPrefixOf(const ir::Function& function) {
  return function.linkName.starts_with("__isoc23_") ? BinaryPrefix::Yes : BinaryPrefix::No;
}

class NumberParser {
public:
  struct Integer {
    Term value;
    /// Whatever the width of `value`.
    Term isOutOfRange;
  };

  /// With a base of zero, the prefix decides.
  NumberParser(ExecutionContext& path, unsigned base, BinaryPrefix binary = BinaryPrefix::No);

  /// Offers the next unit of the text. The number starts at it for the inputs that meet `starts`,
  /// and can include it for those that meet `isAvailable`. Gives the inputs that take it.
  Term step(Term unit, Term starts, Term isAvailable);
  /// The inputs that took it as a digit, and those that took any digit so far.
  Term tookDigit() const { return tookDigit_; }
  Term hasDigits() const { return hasDigits_; }
  /// The inputs that took a prefix such as `0x`, and no digit after it. Its zero counts as a digit.
  Term endsInPrefix() const { return endsInPrefix_; }

  /// What `strtol` or `strtoul` returns, truncated to `width`, if a `long` had `range` bits.
  Integer result(unsigned width, bool isSigned, unsigned range = 64) const;

private:
  /// The last ones, least significant first.
  std::vector<Term> lastDigits(uint64_t count) const;
  Term hasMoreDigitsThan(uint64_t count) const;

  ExecutionContext& path_;
  unsigned base_;
  bool takesBinaryPrefix_;
  /// For each unit from the first that can be a digit: whether it is, and its value or else zero.
  std::vector<Term> isDigit_;
  std::vector<Term> digits_;
  Term tookDigit_, hasDigits_, afterSign_, afterLoneZero_, inDigits_;
  Term isNegative_, startsWithZero_, hasHexPrefix_, hasBinaryPrefix_, endsInPrefix_;
};

} // namespace breakpath::interp

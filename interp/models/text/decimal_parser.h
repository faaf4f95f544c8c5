// A plain decimal number, such as -12.5, for `strtod` and `scanf`.
//
// With few digits, both the digits as an integer and the power of ten are exact floats, so one
// division rounds as glibc does. Any other form is left to the process.
#pragma once

#include "interp/models/text/units.h"

namespace breakpath::interp {

class DecimalParser {
public:
  /// For a float of this many bits.
  DecimalParser(ExecutionContext& path, unsigned width);

  /// As NumberParser::step.
  Term step(Term unit, Term starts, Term isAvailable);
  Term hasDigits() const { return digits_ != 0; }
  /// The inputs with too many digits, or with what may be an exponent, hexadecimal, `inf` or `nan`.
  Term isNotPlain() const { return isNotPlain_; }
  /// Forks on the number of digits after the point.
  Term value() const;

private:
  ExecutionContext& path_;
  unsigned width_;
  unsigned mostDigits_;
  Term afterSign_, inInteger_, inFraction_, isNegative_, isNotPlain_;
  Term mantissa_, digits_, fractionDigits_;
};

} // namespace breakpath::interp

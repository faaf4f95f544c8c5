#include "interp/models/text/decimal_parser.h"

namespace breakpath::interp {

DecimalParser::DecimalParser(ExecutionContext& path, unsigned width)
    : path_(path), width_(width), mostDigits_(width == 32 ? 7 : 9), afterSign_(path.boolean(false)),
      inInteger_(afterSign_), inFraction_(afterSign_), isNegative_(afterSign_),
      isNotPlain_(afterSign_), mantissa_(path.constant(0, 31)), digits_(path.constant(0, 4)),
      fractionDigits_(digits_) {}

Term DecimalParser::step(Term unit, Term starts, Term isAvailable) {
  const Term letter = unit | 0x20;
  const Term isFirst = isAvailable && (starts || afterSign_);
  const Term goesOn = isAvailable && (inInteger_ || inFraction_);
  const Term isDigit = (isFirst || goesOn) && unit - '0' < 10;
  const Term isPoint = (isFirst || (isAvailable && inInteger_)) && unit == '.';
  isNotPlain_ = isNotPlain_ || (isFirst && (letter == 'i' || letter == 'n')) ||
                (goesOn && (letter == 'e' || letter == 'x')) || (isDigit && digits_ == mostDigits_);
  mantissa_ = isDigit.choose(mantissa_ * 10 + (unit & 0xf).resize(mantissa_.width()), mantissa_);
  digits_ = digits_ + isDigit.resize(digits_.width());
  fractionDigits_ = fractionDigits_ + (isDigit && inFraction_).resize(digits_.width());
  inInteger_ = isDigit && !inFraction_;
  inFraction_ = isPoint || (isDigit && inFraction_);
  afterSign_ = isAvailable && starts && (unit == '-' || unit == '+');
  isNegative_ = isNegative_ || (afterSign_ && unit == '-');
  return afterSign_ || inInteger_ || inFraction_;
}

Term DecimalParser::value() const {
  const auto asFloat = [&](Term integer) {
    return integer.resize(32).convert(solver::Op::SignedToFloat, width_);
  };
  uint64_t power = 1;
  for (uint64_t left = path_.splitOn(fractionDigits_, 17, "a fraction's length"); left > 0; --left)
    power *= 10;
  Term magnitude = asFloat(mantissa_);
  if (power > 1)
    magnitude = magnitude.apply(solver::Op::FloatDivide, asFloat(mantissa_.like(power)));
  return (isNegative_ && hasDigits()).above(magnitude.extract(0, width_ - 1));
}

} // namespace breakpath::interp

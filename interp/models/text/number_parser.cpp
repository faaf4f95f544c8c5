#include "interp/models/text/number_parser.h"

#include <algorithm>
#include <bit>

namespace breakpath::interp {
namespace {

constexpr uint64_t allOnes = ~uint64_t{0};

uint64_t mostDigits(unsigned base, uint64_t greatest) {
  uint64_t count = 0;
  for (uint64_t rest = greatest; rest > 0; rest /= base) ++count;
  return count;
}

/// Each partial sum is only as wide as its digits can make it, which the solver repays.
Term weightedSum(std::span<const Term> digits, unsigned base, unsigned width) {
  Term sum = digits.back().like(0);
  Bits greatest = 0;
  for (size_t i = digits.size(); i-- > 0;) {
    greatest = std::min<Bits>(greatest * base + base - 1, allOnes);
    const unsigned needed =
        std::min<unsigned>(std::bit_width(static_cast<uint64_t>(greatest)), width);
    sum = sum.resize(needed) * base + digits[i].resize(needed);
  }
  return sum.resize(width);
}

/// Asking first whether the number is short lets the solver try that case by itself, where nothing
/// wraps around. That makes it about ten times faster.
Term magnitudeOf(std::span<const Term> digits, unsigned base, unsigned width) {
  size_t count = 0;
  uint64_t power = 1;
  for (; power * base <= ~uint32_t{0}; power *= base) ++count;
  if (digits.size() <= count || std::has_single_bit(base)) return weightedSum(digits, base, width);
  Term isShort = digits[count] == 0;
  for (const Term digit : digits.subspan(count + 1)) isShort = isShort && digit == 0;
  const Term low = weightedSum(digits.first(count), base, width);
  // The power's factors of two push some bits of the rest out of the word.
  const int highWidth = std::max(static_cast<int>(width) - std::countr_zero(power), 8);
  const Term high = magnitudeOf(digits.subspan(count), base, highWidth).resize(width);
  return isShort.choose(low, low + high * power);
}

Term exceeds(std::span<const Term> digits, unsigned base, uint64_t limit) {
  Term isGreater = digits[0] != digits[0];
  for (const Term digit : digits) {
    isGreater = (digit == limit % base).choose(isGreater, digit > limit % base);
    limit /= base;
  }
  return limit == 0 ? isGreater : isGreater.like(0);
}

} // namespace

NumberParser::NumberParser(ExecutionContext& path, unsigned base, BinaryPrefix binary)
    : path_(path), base_(base),
      takesBinaryPrefix_(binary == BinaryPrefix::Yes && (base == 0 || base == 2)),
      tookDigit_(path.boolean(false)), hasDigits_(tookDigit_), afterSign_(tookDigit_),
      afterLoneZero_(tookDigit_), inDigits_(tookDigit_), isNegative_(tookDigit_),
      startsWithZero_(tookDigit_), hasHexPrefix_(tookDigit_), hasBinaryPrefix_(tookDigit_),
      endsInPrefix_(tookDigit_) {}

Term NumberParser::step(Term unit, Term starts, Term isAvailable) {
  const unsigned greatestBase = base_ == 0 ? 16 : base_;
  const unsigned width = std::bit_width(greatestBase - 1);
  Term isValid = unit - '0' < std::min(greatestBase, 10U);
  Term value = (unit & 0xf).resize(width);
  if (greatestBase > 10) {
    const Term letter = (unit | 0x20) - 'a';
    value = isValid.choose(value, (letter + 10).resize(width));
    const Term isValidWithLetters = isValid || letter < greatestBase - 10;
    isValid = base_ != 0 ? isValidWithLetters
                         : hasHexPrefix_.choose(isValidWithLetters,
                                                startsWithZero_.choose(unit - '0' < 8, isValid));
  }
  isValid = hasBinaryPrefix_.choose(unit - '0' < 2, isValid);

  const Term isFirst = isAvailable && (starts || afterSign_);
  const auto isPrefixLetter = [&](bool isTaken, char letter) {
    return isTaken ? isAvailable && afterLoneZero_ && (unit | 0x20) == letter
                   : path_.boolean(false);
  };
  const Term isHexPrefix = isPrefixLetter(greatestBase == 16, 'x');
  const Term isBinaryPrefix = isPrefixLetter(takesBinaryPrefix_, 'b');
  const Term isPrefix = isHexPrefix || isBinaryPrefix;
  tookDigit_ = (isFirst || (isAvailable && inDigits_)) && isValid;
  hasDigits_ = hasDigits_ || tookDigit_;
  afterSign_ = isAvailable && starts && (unit == '-' || unit == '+');
  isNegative_ = isNegative_ || (afterSign_ && unit == '-');
  afterLoneZero_ = isFirst && unit == '0';
  startsWithZero_ = startsWithZero_ || afterLoneZero_;
  hasHexPrefix_ = hasHexPrefix_ || isHexPrefix;
  hasBinaryPrefix_ = hasBinaryPrefix_ || isBinaryPrefix;
  endsInPrefix_ = isPrefix || (endsInPrefix_ && !tookDigit_);
  inDigits_ = tookDigit_ || isPrefix;
  if (!hasDigits_.isFalse()) {
    isDigit_.push_back(tookDigit_);
    digits_.push_back(tookDigit_.choose(value, value.like(0)));
  }
  return inDigits_ || afterSign_;
}

std::vector<Term> NumberParser::lastDigits(uint64_t count) const {
  size_t end = digits_.size();
  while (isDigit_[end - 1].isFalse()) --end;
  Term trailing = counterUpTo(path_, end);
  for (size_t at = 0; at < end; ++at)
    trailing = isDigit_[at].choose(trailing.like(end - 1 - at), trailing);
  std::vector<Term> reversed(digits_.rend() - end, digits_.rend());
  count = std::min(count, end);
  reversed.resize(end + count, digits_[0].like(0));
  std::vector<Term> digits = unitsFrom(reversed, trailing, count);
  // This changes no digit, but spares the solver from proving so through the shifter.
  if (base_ != 0 && !std::has_single_bit(base_))
    for (Term& digit : digits) digit = (digit < base_).choose(digit, digit.like(0));
  return digits;
}

Term NumberParser::hasMoreDigitsThan(uint64_t count) const {
  Term hasMore = path_.boolean(false);
  for (size_t at = 0; at + count < digits_.size(); ++at)
    hasMore = hasMore || (digits_[at] != 0 && isDigit_[at + count]);
  return hasMore;
}

NumberParser::Integer NumberParser::result(unsigned width, bool isSigned, unsigned range) const {
  if (digits_.empty()) return {path_.constant(0, width), path_.boolean(false)};
  const uint64_t greatest = truncated(allOnes, range);
  // The three usual bases share their digits. Base 2 needs three times as many, so it has its own.
  const auto countFor = [&](unsigned base) {
    return mostDigits(base_ == 0 && base != 2 ? 8 : base, greatest);
  };
  const bool mayBeBinary = base_ == 0 && !hasBinaryPrefix_.isFalse();
  const std::vector<Term> usual = lastDigits(countFor(base_));
  const std::vector<Term> binary = mayBeBinary ? lastDigits(countFor(2)) : usual;
  const auto digitsIn = [&](unsigned base) { return std::span(base == 2 ? binary : usual); };
  const auto inItsBase = [&](const auto& formula) {
    if (base_ != 0) return formula(base_);
    const Term other =
        hasHexPrefix_.choose(formula(16), startsWithZero_.choose(formula(8), formula(10)));
    return mayBeBinary ? hasBinaryPrefix_.choose(formula(2), other) : other;
  };
  const auto bySign = [&](const auto& formula) {
    return isSigned ? isNegative_.choose(formula(greatest / 2 + 1), formula(greatest / 2))
                    : formula(greatest);
  };
  const Term isOutOfRange =
      inItsBase([&](unsigned base) { return hasMoreDigitsThan(countFor(base)); }) ||
      inItsBase([&](unsigned base) {
        return bySign([&](uint64_t limit) { return exceeds(digitsIn(base), base, limit); });
      });
  const Term magnitude =
      inItsBase([&](unsigned base) { return magnitudeOf(digitsIn(base), base, width); });
  const Term nearest = bySign([&](uint64_t limit) { return magnitude.like(limit); });
  return {isOutOfRange.choose(nearest, isNegative_.choose(-magnitude, magnitude)), isOutOfRange};
}

} // namespace breakpath::interp

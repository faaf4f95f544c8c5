// Operations on words, as circuits over any kind of bit: a decision diagram, or a gate of a SAT
// problem. BuDDy's own vectors have no signed operations and do not define division by zero.
//
// `Logic` has a type `Bit` with `operator!`, and makes bits with `constant`, `both`, `differ` and
// `choose`.
#pragma once

#include "solver/expr.h"

#include <stdexcept>
#include <vector>

namespace breakpath::solver {

template <typename Logic>
class Circuits {
public:
  using Bit = typename Logic::Bit;
  /// The least significant bit first.
  using Word = std::vector<Bit>;

  explicit Circuits(Logic& logic) : logic_(logic), zero_(logic.constant(false)) {}

  /// The word of a constant, or of an integer operation on these operands.
  Word apply(Expr expr, const Word& first, const Word& second, const Word& third) {
    const auto each = [&](auto makeBit) { return wordOf(expr.width(), makeBit); };
    switch (expr.op()) {
    case Op::Constant:
      return each([&](size_t i) { return logic_.constant((expr.value() >> i & 1) != 0); });
    case Op::Not: return invert(first);
    case Op::Negate: return negate(first);
    case Op::Add: return add(first, second, zero_);
    case Op::Subtract: return subtract(first, second);
    case Op::Multiply: return multiply(first, second);
    case Op::UDivide: return divide(first, second, true);
    case Op::URemainder: return divide(first, second, false);
    case Op::SDivide: return divideSigned(first, second, true);
    case Op::SRemainder: return divideSigned(first, second, false);
    case Op::And: return each([&](size_t i) { return logic_.both(first[i], second[i]); });
    case Op::Or: return each([&](size_t i) { return logic_.choose(first[i], !zero_, second[i]); });
    case Op::Xor: return each([&](size_t i) { return logic_.differ(first[i], second[i]); });
    case Op::ShiftLeft:
    case Op::UShiftRight:
    case Op::SShiftRight: return shift(expr.op(), first, second);
    case Op::Equal: return {equal(first, second)};
    case Op::ULess: return {less(first, second, false)};
    case Op::SLess: return {less(first, second, true)};
    case Op::ZeroExtend: return each([&](size_t i) { return i < first.size() ? first[i] : zero_; });
    case Op::SignExtend:
      return each([&](size_t i) { return first[std::min(i, first.size() - 1)]; });
    case Op::Extract: return each([&](size_t i) { return first[expr.lowBit() + i]; });
    case Op::Concat:
      return each(
          [&](size_t i) { return i < second.size() ? second[i] : first[i - second.size()]; });
    case Op::IfThenElse: return choose(first[0], second, third);
    default: throw std::logic_error("an operation that has no circuit");
    }
  }

private:
  template <typename MakeBit>
  static Word wordOf(size_t width, MakeBit makeBit) {
    Word result;
    result.reserve(width);
    for (size_t i = 0; i < width; ++i) result.push_back(makeBit(i));
    return result;
  }

  static Word invert(const Word& word) {
    return wordOf(word.size(), [&](size_t i) { return !word[i]; });
  }

  Word choose(const Bit& condition, const Word& then, const Word& otherwise) {
    return wordOf(then.size(),
                  [&](size_t i) { return logic_.choose(condition, then[i], otherwise[i]); });
  }

  Word add(const Word& a, const Word& b, Bit carry) {
    return wordOf(a.size(), [&](size_t i) {
      const Bit differ = logic_.differ(a[i], b[i]);
      const Bit sum = logic_.differ(differ, carry);
      if (i + 1 < a.size()) carry = logic_.choose(differ, carry, a[i]);
      return sum;
    });
  }

  Word subtract(const Word& a, const Word& b) { return add(a, invert(b), !zero_); }

  Word negate(const Word& word) { return subtract(Word(word.size(), zero_), word); }

  Word negateIf(const Bit& condition, const Word& word) {
    if (condition == zero_) return word;
    return choose(condition, negate(word), word);
  }

  Word multiply(const Word& a, const Word& b) {
    Word product(a.size(), zero_);
    for (size_t row = 0; row < b.size(); ++row) {
      if (b[row] == zero_) continue;
      const auto bitOfRow = [&](size_t i) {
        return i < row ? zero_ : logic_.both(a[i - row], b[row]);
      };
      product = add(product, wordOf(a.size(), bitOfRow), zero_);
    }
    return product;
  }

  Bit less(const Word& a, const Word& b, bool isSigned) {
    Bit result = zero_;
    for (size_t i = 0; i < a.size(); ++i)
      result = logic_.choose(logic_.differ(a[i], b[i]), isSigned && i + 1 == a.size() ? a[i] : b[i],
                             result);
    return result;
  }

  Bit equal(const Word& a, const Word& b) {
    Bit result = !zero_;
    for (size_t i = 0; i < a.size(); ++i) result = logic_.both(result, !logic_.differ(a[i], b[i]));
    return result;
  }

  /// Long division. For a zero divisor it gives just what SMT-LIB asks.
  Word divide(const Word& dividend, const Word& divisor, bool wantsQuotient) {
    Word quotient(dividend.size(), zero_);
    Word remainder = quotient;
    for (size_t i = dividend.size(); i-- > 0;) {
      remainder.pop_back();
      remainder.insert(remainder.begin(), dividend[i]);
      quotient[i] = !less(remainder, divisor, false);
      remainder = choose(quotient[i], subtract(remainder, divisor), remainder);
    }
    return wantsQuotient ? quotient : remainder;
  }

  Word divideSigned(const Word& a, const Word& b, bool wantsQuotient) {
    const Word dividend = negateIf(a.back(), a);
    const Word result = divide(dividend, negateIf(b.back(), b), wantsQuotient);
    return negateIf(wantsQuotient ? logic_.differ(a.back(), b.back()) : a.back(), result);
  }

  Word shift(Op op, Word word, const Word& distance) {
    const size_t width = word.size();
    const Bit fill = op == Op::SShiftRight ? word.back() : zero_;
    for (size_t bit = 0; bit < width; ++bit) {
      const size_t step = bit < 8 ? size_t{1} << bit : width;
      const Word moved = wordOf(width, [&](size_t i) {
        if (op == Op::ShiftLeft) return i >= step ? word[i - step] : fill;
        return i + step < width ? word[i + step] : fill;
      });
      word = choose(distance[bit], moved, word);
    }
    return word;
  }

  Logic& logic_;
  const Bit zero_;
};

} // namespace breakpath::solver

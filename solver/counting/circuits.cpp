#include "solver/counting/circuits.h"

#include <stdexcept>

namespace breakpath::solver {
namespace {

template <typename MakeBit>
Word wordOf(size_t width, MakeBit makeBit) {
  Word result;
  result.reserve(width);
  for (size_t i = 0; i < width; ++i) result.push_back(makeBit(i));
  return result;
}

Word choose(const bdd& condition, const Word& then, const Word& otherwise) {
  return wordOf(then.size(), [&](size_t i) { return bdd_ite(condition, then[i], otherwise[i]); });
}

Word invert(const Word& word) {
  return wordOf(word.size(), [&](size_t i) { return !word[i]; });
}

Word add(const Word& a, const Word& b, bdd carry = bddfalse) {
  return wordOf(a.size(), [&](size_t i) {
    const bdd differ = a[i] ^ b[i];
    const bdd sum = differ ^ carry;
    if (i + 1 < a.size()) carry = bdd_ite(differ, carry, a[i]);
    return sum;
  });
}

Word subtract(const Word& a, const Word& b) { return add(a, invert(b), bddtrue); }

Word negate(const Word& word) { return subtract(Word(word.size(), bddfalse), word); }

Word negateIf(const bdd& condition, const Word& word) {
  return condition == bddfalse ? word : choose(condition, negate(word), word);
}

Word multiply(const Word& a, const Word& b) {
  Word product(a.size(), bddfalse);
  for (size_t row = 0; row < b.size(); ++row) {
    if (b[row] == bddfalse) continue;
    product = add(product, wordOf(a.size(), [&](size_t i) -> bdd {
                    return i < row ? bdd(bddfalse) : a[i - row] & b[row];
                  }));
  }
  return product;
}

bdd less(const Word& a, const Word& b, bool isSigned) {
  bdd result = bddfalse;
  for (size_t i = 0; i < a.size(); ++i)
    result = bdd_ite(a[i] ^ b[i], isSigned && i + 1 == a.size() ? a[i] : b[i], result);
  return result;
}

bdd equal(const Word& a, const Word& b) {
  bdd result = bddtrue;
  for (size_t i = 0; i < a.size(); ++i) result &= bdd_biimp(a[i], b[i]);
  return result;
}

/// Long division. For a zero divisor it gives just what SMT-LIB asks.
Word divide(const Word& dividend, const Word& divisor, bool wantsQuotient) {
  Word quotient(dividend.size(), bddfalse);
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
  const Word result = divide(negateIf(a.back(), a), negateIf(b.back(), b), wantsQuotient);
  return negateIf(wantsQuotient ? a.back() ^ b.back() : a.back(), result);
}

Word shift(Op op, Word word, const Word& distance) {
  const size_t width = word.size();
  const bdd fill = op == Op::SShiftRight ? word.back() : bdd(bddfalse);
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

} // namespace

Word applyToWords(Expr expr, const Word& first, const Word& second, const Word& third) {
  const auto each = [&](auto makeBit) { return wordOf(expr.width(), makeBit); };
  switch (expr.op()) {
  case Op::Constant:
    return each([&](size_t i) -> bdd { return (expr.value() >> i & 1) != 0 ? bddtrue : bddfalse; });
  case Op::Not: return invert(first);
  case Op::Negate: return negate(first);
  case Op::Add: return add(first, second);
  case Op::Subtract: return subtract(first, second);
  case Op::Multiply: return multiply(first, second);
  case Op::UDivide: return divide(first, second, true);
  case Op::URemainder: return divide(first, second, false);
  case Op::SDivide: return divideSigned(first, second, true);
  case Op::SRemainder: return divideSigned(first, second, false);
  case Op::And: return each([&](size_t i) { return first[i] & second[i]; });
  case Op::Or: return each([&](size_t i) { return first[i] | second[i]; });
  case Op::Xor: return each([&](size_t i) { return first[i] ^ second[i]; });
  case Op::ShiftLeft:
  case Op::UShiftRight:
  case Op::SShiftRight: return shift(expr.op(), first, second);
  case Op::Equal: return {equal(first, second)};
  case Op::ULess: return {less(first, second, false)};
  case Op::SLess: return {less(first, second, true)};
  case Op::ZeroExtend:
    return each([&](size_t i) { return i < first.size() ? first[i] : bdd(bddfalse); });
  case Op::SignExtend: return each([&](size_t i) { return first[std::min(i, first.size() - 1)]; });
  case Op::Extract: return each([&](size_t i) { return first[expr.lowBit() + i]; });
  case Op::Concat:
    return each([&](size_t i) { return i < second.size() ? second[i] : first[i - second.size()]; });
  case Op::IfThenElse: return choose(first[0], second, third);
  default: throw std::logic_error("an operation that has no circuit");
  }
}

} // namespace breakpath::solver

// Z3's theory of floats has one NaN and no x87 format. This file adds both, to match semantics.cpp
// bit for bit.
#include "solver/terms/semantics.h"
#include "solver/z3/translator.h"

namespace breakpath::solver {
namespace {

z3::expr checked(z3::context& z3, Z3_ast term) {
  z3.check_error();
  return {z3, term};
}

class FloatCodec {
public:
  FloatCodec(z3::context& z3, unsigned width)
      : z3_(z3), format_(width),
        sort_(z3.fpa_sort(format_.exponentBits, format_.fractionBits + 1)) {}

  const z3::sort& sort() const { return sort_; }

  z3::expr decode(const z3::expr& bits) const {
    if (format_.width != 80) return checked(z3_, Z3_mk_fpa_to_fp_bv(z3_, bits, sort_));
    // Where the bit before the point contradicts the exponent, the x87 reads a denormal as if its
    // exponent were 1, and anything else as invalid.
    const z3::expr exponent = bits.extract(78, 64);
    const z3::expr hasUnit = bits.extract(63, 63) == 1;
    const z3::expr mended = z3::ite(exponent == 0 && hasUnit, z3_.bv_val(1, 15), exponent);
    const z3::expr packed = z3::concat(bits.extract(79, 79), z3::concat(mended, fraction(bits)));
    const z3::expr valid = z3::ite(exponent == 0 || hasUnit, packed, z3_.bv_val(-1, 79));
    return checked(z3_, Z3_mk_fpa_to_fp_bv(z3_, valid, sort_));
  }

  z3::expr encode(const z3::expr& number, const z3::expr& ifNan) const {
    const z3::expr packed = checked(z3_, Z3_mk_fpa_to_ieee_bv(z3_, number));
    const z3::expr isNan = checked(z3_, Z3_mk_fpa_is_nan(z3_, number));
    if (format_.width != 80) return z3::ite(isNan, ifNan, packed);
    const z3::expr unit = z3::ite(packed.extract(77, 63) == 0, z3_.bv_val(0, 1), z3_.bv_val(1, 1));
    return z3::ite(isNan, ifNan,
                   z3::concat(packed.extract(78, 63), z3::concat(unit, fraction(packed))));
  }

  z3::expr defaultNan() const { return word(format_.defaultNan()); }

  z3::expr propagateNan(const z3::expr& bits, const z3::expr& otherwise) const {
    return z3::ite(isNan(bits), bits | word(format_.quietBit()), otherwise);
  }

  z3::expr convertNan(const z3::expr& bits, const FloatCodec& from) const {
    const unsigned kept = std::min(format_.fractionBits, from.format_.fractionBits);
    const unsigned top = from.format_.fractionBits - 1;
    const auto placed = [&](const z3::expr& field, unsigned lowBit) {
      return z3::shl(z3::zext(field, format_.width - field.get_sort().bv_size()), word(lowBit));
    };
    const unsigned sign = from.format_.width - 1;
    const z3::expr nan = placed(bits.extract(sign, sign), format_.width - 1) |
                         placed(bits.extract(top, top + 1 - kept), format_.fractionBits - kept) |
                         word(format_.infinity() | format_.quietBit());
    return z3::ite(from.isNan(bits), nan, defaultNan());
  }

private:
  z3::expr word(Bits value) const { return numeral(z3_, value, format_.width); }
  z3::expr fraction(const z3::expr& bits) const {
    return bits.extract(format_.fractionBits - 1, 0);
  }
  z3::expr isNan(const z3::expr& bits) const {
    return z3::ugt(bits & word(lowBits(format_.width - 1)), word(format_.infinity()));
  }

  z3::context& z3_;
  FloatFormat format_;
  z3::sort sort_;
};

/// Works on the fields of the float, which makes a far smaller circuit than Z3's own conversion.
z3::expr truncateToSigned(const z3::expr& bits, FloatFormat format, unsigned width) {
  z3::context& z3 = bits.ctx();
  const unsigned wide = std::max(width, format.fractionBits + 1) + 1;
  const auto number = [&](Bits value) { return numeral(z3, value, wide); };
  const auto widened = [&](unsigned high, unsigned low) {
    return z3::zext(bits.extract(high, low), wide - (high - low + 1));
  };
  const Bits bias = lowBits(format.exponentBits - 1);
  const z3::expr exponent = widened(format.width - 2, format.width - 1 - format.exponentBits);
  const z3::expr digits =
      widened(format.fractionBits - 1, 0) | number(signBit(format.fractionBits + 1));
  const z3::expr point = number(bias + format.fractionBits);
  const z3::expr whole = z3::ite(z3::ult(exponent, point), z3::lshr(digits, point - exponent),
                                 z3::shl(digits, exponent - point))
                             .extract(width - 1, 0);
  // The least integer is the one value of this size that fits, and it is the fallback anyway.
  z3::expr fits = z3::ult(exponent, number(bias + width - 1));
  if (format.width == 80) fits = fits && (exponent == 0 || bits.extract(63, 63) == 1);
  const z3::expr isNegative = bits.extract(format.width - 1, format.width - 1) == 1;
  return z3::ite(fits, z3::ite(isNegative, -whole, whole), numeral(z3, signBit(width), width));
}

z3::expr convertToFloat(Expr expr, const z3::expr& operand, const z3::expr& rounding) {
  z3::context& z3 = operand.ctx();
  const FloatCodec to(z3, expr.width());
  if (expr.op() == Op::FloatToFloat) {
    const FloatCodec from(z3, expr.operand(0).width());
    const z3::expr number = from.decode(operand);
    return to.encode(checked(z3, Z3_mk_fpa_to_fp_float(z3, rounding, number, to.sort())),
                     to.convertNan(operand, from));
  }
  const z3::expr wider =
      expr.op() == Op::SignedToFloat ? z3::sext(operand, 1) : z3::zext(operand, 1);
  return to.encode(checked(z3, Z3_mk_fpa_to_fp_signed(z3, rounding, wider, to.sort())),
                   to.defaultNan());
}

} // namespace

z3::expr translateFloat(Expr expr, const z3::expr& first, const z3::expr& second) {
  z3::context& z3 = first.ctx();
  const unsigned width = expr.operand(0).width();
  if (expr.op() == Op::FloatToSigned)
    return truncateToSigned(first, FloatFormat(width), expr.width());
  const z3::expr rounding = checked(z3, Z3_mk_fpa_rne(z3));
  if (expr.operands().size() == 1) return convertToFloat(expr, first, rounding);
  const FloatCodec codec(z3, width);
  const z3::expr a = codec.decode(first);
  const z3::expr b = codec.decode(second);
  const auto arithmetic = [&](auto make) {
    const z3::expr number = checked(z3, make(z3, rounding, a, b));
    return codec.encode(number,
                        codec.propagateNan(first, codec.propagateNan(second, codec.defaultNan())));
  };
  switch (expr.op()) {
  case Op::FloatEqual: return checked(z3, Z3_mk_fpa_eq(z3, a, b));
  case Op::FloatLess: return checked(z3, Z3_mk_fpa_lt(z3, a, b));
  case Op::FloatLessEqual: return checked(z3, Z3_mk_fpa_leq(z3, a, b));
  case Op::FloatAdd: return arithmetic(Z3_mk_fpa_add);
  case Op::FloatSubtract: return arithmetic(Z3_mk_fpa_sub);
  case Op::FloatMultiply: return arithmetic(Z3_mk_fpa_mul);
  default: return arithmetic(Z3_mk_fpa_div);
  }
}

} // namespace breakpath::solver

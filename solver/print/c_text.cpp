#include "solver/print/c_text.h"

#include "solver/terms/bits.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

namespace breakpath::solver {
namespace {

unsigned typeBitsFor(unsigned width) { return std::max(32U, std::bit_ceil(width)); }
bool hasOwnType(unsigned width) { return width >= 8 && std::has_single_bit(width); }

CText castTo(const CText& text, unsigned bits, bool isSigned) {
  return {fmt::format("({}){}", integerTypeName(bits, isSigned), text.within(CText::Prefix)),
          CText::Prefix, typeBitsFor(bits), !isSigned && bits >= 32};
}

CText magnitudeText(Bits value, bool prefersHex) {
  const auto low = static_cast<uint64_t>(value);
  if (value >> 64)
    return {fmt::format("(unsigned __int128){:#x} << 64 | {:#x}",
                        static_cast<uint64_t>(value >> 64), low),
            CText::BitOr, 128, true};
  if (low >> 31)
    return {fmt::format("{:#x}", low), CText::Atom, low >> 32 ? 64U : 32U,
            low >> 63 != 0 || low >> 32 == 0};
  return {prefersHex && low > 9 ? fmt::format("{:#x}", low) : std::to_string(low)};
}

template <typename Float>
std::string shortest(Bits value, const char* suffix) {
  const auto number = fromBits<Float>(value);
  if (std::isnan(number)) return "NAN";
  if (std::isinf(number)) return number < 0 ? "-INFINITY" : "INFINITY";
  const std::string digits = fmt::format("{}", number);
  return digits + (digits.find_first_of(".e") == std::string::npos ? ".0" : "") + suffix;
}

} // namespace

std::string integerTypeName(unsigned bits, bool isSigned) {
  if (bits == 128) return isSigned ? "__int128" : "unsigned __int128";
  return fmt::format("{}int{}_t", isSigned ? "" : "u", bits);
}

std::string floatTypeName(unsigned width) {
  return width == 32 ? "float" : width == 64 ? "double" : "long double";
}

CText integerText(Bits value, unsigned width, bool isSigned, bool prefersHex) {
  const bool hasSignBit = (value & signBit(width)) != 0;
  if (!isSigned || !hasSignBit) {
    CText text = magnitudeText(value, prefersHex);
    text.isUnsignedValue = true;
    text.isSignedValue = !hasSignBit;
    return text;
  }
  const Bits magnitude = -value & lowBits(width);
  if (magnitude >> 63) return asSigned(magnitudeText(value, true), width);
  return {fmt::format("-{}", static_cast<uint64_t>(magnitude)),
          CText::Prefix,
          magnitude >> 31 ? 64U : 32U,
          false,
          false,
          true};
}

CText floatText(Bits value, unsigned width) {
  std::string text = width == 32   ? shortest<float>(value, "f")
                     : width == 64 ? shortest<double>(value, "")
                                   : shortest<long double>(value, "L");
  const CText::Binding binding = text.starts_with('-') ? CText::Prefix : CText::Atom;
  return {.text = std::move(text), .binding = binding, .isFloat = true};
}

CText conditionText(std::string text, CText::Binding binding) {
  return {.text = std::move(text), .binding = binding, .isUnsignedValue = true};
}

CText infix(const CText& left, std::string_view symbol, CText::Binding binding,
            const CText& right) {
  // Few readers know how C ranks these among others, and compilers warn of it.
  const bool isObscure =
      binding == CText::Shift || (binding >= CText::BitOr && binding <= CText::BitAnd);
  const auto tighter = static_cast<CText::Binding>(isObscure                    ? CText::Prefix
                                                   : binding == CText::Or       ? CText::BitOr
                                                   : binding == CText::Equality ? CText::Shift
                                                                                : binding + 1);
  const bool chains =
      left.binding == binding && binding != CText::Equality && binding != CText::Order;
  const unsigned bits = std::max(left.bits, right.bits);
  return {fmt::format("{} {} {}", chains ? left.text : left.within(tighter), symbol,
                      right.within(tighter)),
          binding, bits,
          (left.bits == bits && left.hasUnsignedType) ||
              (right.bits == bits && right.hasUnsignedType)};
}

CText asUnsigned(CText text, unsigned width) {
  if (text.isUnsignedValue) return text;
  text = hasOwnType(width) ? castTo(text, width, false)
                           : infix(text, "&", CText::BitAnd, magnitudeText(lowBits(width), true));
  text.isUnsignedValue = true;
  return text;
}

CText asSigned(CText text, unsigned width) {
  if (text.isSignedValue && !text.hasUnsignedType) return text;
  if (width == 1)
    text = {"-" + asUnsigned(text, 1).within(CText::Atom), CText::Prefix, text.bits,
            text.hasUnsignedType};
  else if (!hasOwnType(width))
    text = {fmt::format("(_BitInt({})){}", width, text.within(CText::Prefix)), CText::Prefix};
  if (width > 1 || text.hasUnsignedType)
    text = castTo(text, hasOwnType(width) ? width : typeBitsFor(width), true);
  text.isSignedValue = true;
  return text;
}

CText widened(CText text, unsigned width) {
  if (text.bits >= width) return text;
  CText wide = castTo(text, typeBitsFor(width), true);
  wide.isUnsignedValue = text.isUnsignedValue;
  wide.isSignedValue = text.isSignedValue;
  return wide;
}

} // namespace breakpath::solver

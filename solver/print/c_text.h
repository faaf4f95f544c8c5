// A piece of C, and what is known of the value that C gives it.
//
// That value always equals the formula's modulo 2 to the formula's width. Casts are added only
// where more is needed, as for a comparison.
#pragma once

#include "solver/expr.h"

#include <string>

namespace breakpath::solver {

struct CText {
  /// Loosest first.
  enum Binding : uint8_t {
    Choice,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Order,
    Shift,
    Sum,
    Product,
    Prefix,
    Atom
  };

  std::string text;
  Binding binding = Atom;
  /// Its type, after promotion.
  unsigned bits = 32;
  bool hasUnsignedType = false;
  /// Whether its value is just the formula's, read as unsigned and as signed.
  bool isUnsignedValue = false;
  bool isSignedValue = false;
  /// It is the float whose bits the formula is.
  bool isFloat = false;

  /// In parentheses if it binds less tightly.
  std::string within(Binding least) const { return binding < least ? "(" + text + ")" : text; }
};

std::string integerTypeName(unsigned bits, bool isSigned);
std::string floatTypeName(unsigned width);

CText integerText(Bits value, unsigned width, bool isSigned, bool prefersHex = false);
CText floatText(Bits value, unsigned width);
CText conditionText(std::string text, CText::Binding binding);

/// With the type that C's usual conversions give, and nothing known of its value.
CText infix(const CText& left, std::string_view symbol, CText::Binding binding, const CText& right);
/// These make the value exact for a formula of `width` bits.
CText asUnsigned(CText text, unsigned width);
CText asSigned(CText text, unsigned width);
/// In a type in which arithmetic of `width` bits can be done.
CText widened(CText text, unsigned width);

} // namespace breakpath::solver

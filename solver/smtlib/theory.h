// The sorts, literals and functions of SMT-LIB's Core, FixedSizeBitVectors and ArraysEx, with the
// additions of QF_BV. Whatever is ill-sorted or unsupported throws ScriptError.
#pragma once

#include "solver/smtlib/arrays.h"
#include "solver/smtlib/reader.h"

#include <optional>

namespace breakpath::solver::smtlib {

struct Sort {
  /// Of a bit-vector, or of an array's elements. Bool has 0.
  unsigned width = 0;
  /// 0 unless this is an array.
  unsigned indexWidth = 0;

  bool operator==(const Sort&) const = default;
  bool isArray() const { return indexWidth != 0; }
  bool isVector() const { return width != 0 && !isArray(); }
  std::string spelling() const;
};

constexpr Sort boolSort{};

struct Value {
  Sort sort;
  Expr word;
  Array* array = nullptr;
};

unsigned checkedWidth(const Form& where, uint64_t width);
void requireSort(const Form& where, const Value& value, Sort sort);

class Theory {
public:
  explicit Theory(Context& context) : context_(context), arrays_(context) {}

  static bool hasSymbol(std::string_view name);

  Value newVariable(Sort sort);
  Value filledArray(const Form& where, Sort sort, const Value& element);
  /// `true`, `#x1f`, `(_ bv5 8)` and the like.
  std::optional<Value> literal(const Form& form);
  /// `call` is a list that begins with the function.
  Value apply(const Form& call, std::span<const Value> arguments);

  std::string spell(const Value& value, const Model& model);

private:
  std::optional<Value> applyCore(const Form& call, std::span<const Value> arguments);
  std::optional<Value> applyToVectors(const Form& call, std::span<const Value> arguments);
  Value applyToArray(const Form& call, std::span<const Value> arguments);
  Value applyIndexed(const Form& function, const Value& argument);
  Expr equal(const Form& where, const Value& left, const Value& right);
  Expr signedModulo(Expr left, Expr right);

  Context& context_;
  Arrays arrays_;
  Evaluator evaluate_;
  size_t variables_ = 0;
};

} // namespace breakpath::solver::smtlib

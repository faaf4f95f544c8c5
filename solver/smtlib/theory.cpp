#include "solver/smtlib/theory.h"

#include "solver/terms/semantics.h"

#include <algorithm>

namespace breakpath::solver::smtlib {
namespace {

struct Function {
  enum Flags : unsigned { TakesMany = 1, Swapped = 2, Inverted = 4, GivesVector = 8 };
  std::string_view name;
  Op op;
  unsigned flags = 0;
};

constexpr Function vectorFunctions[] = {
    {"bvadd", Op::Add, Function::TakesMany},
    {"bvsub", Op::Subtract, Function::TakesMany},
    {"bvmul", Op::Multiply, Function::TakesMany},
    {"bvand", Op::And, Function::TakesMany},
    {"bvor", Op::Or, Function::TakesMany},
    {"bvxor", Op::Xor, Function::TakesMany},
    {"bvnand", Op::And, Function::Inverted},
    {"bvnor", Op::Or, Function::Inverted},
    {"bvxnor", Op::Xor, Function::Inverted},
    {"bvudiv", Op::UDivide},
    {"bvsdiv", Op::SDivide},
    {"bvurem", Op::URemainder},
    {"bvsrem", Op::SRemainder},
    {"bvshl", Op::ShiftLeft},
    {"bvlshr", Op::UShiftRight},
    {"bvashr", Op::SShiftRight},
    {"bvcomp", Op::Equal, Function::GivesVector},
    {"bvult", Op::ULess},
    {"bvule", Op::ULessEqual},
    {"bvugt", Op::ULess, Function::Swapped},
    {"bvuge", Op::ULessEqual, Function::Swapped},
    {"bvslt", Op::SLess},
    {"bvsle", Op::SLessEqual},
    {"bvsgt", Op::SLess, Function::Swapped},
    {"bvsge", Op::SLessEqual, Function::Swapped},
};

Value vectorOf(Expr word) { return {{word.width()}, word}; }
Value boolOf(Expr condition) { return {boolSort, condition}; }

void requireCount(const Form& call, size_t count, bool allowsMore = false) {
  const size_t given = call.items.size() - 1;
  if (given == count || (allowsMore && given > count)) return;
  call.fail(call[0].spelling() + " takes " + (allowsMore ? "at least " : "") +
            std::to_string(count) + (count == 1 ? " argument, not " : " arguments, not ") +
            std::to_string(given));
}

void requireVector(const Form& where, const Value& value) {
  if (!value.sort.isVector()) where.fail("expected a bit-vector, not " + value.sort.spelling());
}

void requireAll(const Form& call, std::span<const Value> arguments, Sort sort) {
  for (size_t i = 0; i < arguments.size(); ++i) requireSort(call[i + 1], arguments[i], sort);
}

void requireVectors(const Form& call, std::span<const Value> arguments, size_t count,
                    bool allowsMore = false) {
  requireCount(call, count, allowsMore);
  requireVector(call[1], arguments[0]);
  requireAll(call, arguments, arguments[0].sort);
}

Bits numberIn(const Form& token, unsigned base) {
  constexpr size_t prefixLength = 2;
  if (token.text.size() <= prefixLength) token.fail("the number " + token.text + " has no digits");
  Bits number = 0;
  for (const char c : token.text.substr(prefixLength)) {
    const size_t digit =
        std::string_view("0123456789abcdef").find(static_cast<char>(std::tolower(c)));
    if (digit >= base) token.fail("the number " + token.text + " is malformed");
    number = number * base + digit;
  }
  return number;
}

std::string spellVector(Bits value, unsigned width) {
  const unsigned step = width % 4 == 0 ? 4 : 1;
  std::string text = step == 4 ? "#x" : "#b";
  for (unsigned end = width; end > 0; end -= step)
    text += "0123456789abcdef"[value >> (end - step) & lowBits(step)];
  return text;
}

} // namespace

std::string Sort::spelling() const {
  if (isArray())
    return "(Array " + Sort{indexWidth}.spelling() + " " + Sort{width}.spelling() + ")";
  return width == 0 ? "Bool" : "(_ BitVec " + std::to_string(width) + ")";
}

unsigned checkedWidth(const Form& where, uint64_t width) {
  if (width == 0 || width > maxWidth)
    where.fail("a bit-vector of " + std::to_string(width) +
               " bits is not supported, only 1 to 128");
  return width;
}

void requireSort(const Form& where, const Value& value, Sort sort) {
  if (value.sort != sort)
    where.fail("expected " + sort.spelling() + ", not " + value.sort.spelling());
}

bool Theory::hasSymbol(std::string_view name) {
  constexpr std::string_view others[] = {"true",   "false", "not",      "and",   "or",     "xor",
                                         "=>",     "=",     "distinct", "ite",   "select", "store",
                                         "concat", "bvnot", "bvneg",    "bvsmod"};
  return std::ranges::count(others, name) +
             std::ranges::count(vectorFunctions, name, &Function::name) !=
         0;
}

Value Theory::newVariable(Sort sort) {
  if (sort.isArray()) return {sort, {}, arrays_.unknown(sort.width)};
  return {sort, context_.variable(std::to_string(variables_++), std::max(sort.width, 1U))};
}

Value Theory::filledArray(const Form& where, Sort sort, const Value& element) {
  if (!sort.isArray()) where.fail("const makes arrays, not " + sort.spelling());
  requireSort(where, element, {sort.width});
  return {sort, {}, arrays_.filled(element.word)};
}

std::optional<Value> Theory::literal(const Form& form) {
  if (form.is("true") || form.is("false")) return boolOf(context_.boolean(form.is("true")));
  if (form.beginsWith("_") && form[1].symbol().starts_with("bv")) {
    form.requireSize(3);
    return vectorOf(
        context_.constant(numberIn(form[1], 10), checkedWidth(form, form[2].numeral())));
  }
  if (form.kind != Form::Kind::Word) return std::nullopt;
  if (!form.text.starts_with("#x") && !form.text.starts_with("#b")) return std::nullopt;
  const unsigned bitsPerDigit = form.text[1] == 'x' ? 4 : 1;
  const Bits number = numberIn(form, 1U << bitsPerDigit);
  return vectorOf(
      context_.constant(number, checkedWidth(form, (form.text.size() - 2) * bitsPerDigit)));
}

Value Theory::apply(const Form& call, std::span<const Value> arguments) {
  if (call[0].beginsWith("_")) {
    requireVectors(call, arguments, 1);
    return applyIndexed(call[0], arguments[0]);
  }
  const std::string& name = call[0].symbol();
  if (name == "select" || name == "store") return applyToArray(call, arguments);
  if (const auto result = applyCore(call, arguments)) return *result;
  if (const auto result = applyToVectors(call, arguments)) return *result;
  call.fail("the function " + name + " is unknown or unsupported");
}

std::optional<Value> Theory::applyCore(const Form& call, std::span<const Value> arguments) {
  const std::string& name = call[0].text;
  if (name == "not") {
    requireCount(call, 1);
    requireAll(call, arguments, boolSort);
    return boolOf(context_.unary(Op::Not, arguments[0].word));
  }
  if (name == "ite") {
    requireCount(call, 3);
    const Value &condition = arguments[0], &then = arguments[1], &otherwise = arguments[2];
    requireSort(call[1], condition, boolSort);
    requireSort(call[3], otherwise, then.sort);
    if (then.sort.isArray())
      return Value{then.sort, {}, arrays_.choose(condition.word, then.array, otherwise.array)};
    return Value{then.sort, context_.ifThenElse(condition.word, then.word, otherwise.word)};
  }
  if (name == "=" || name == "distinct") {
    requireCount(call, 2, true);
    requireAll(call, arguments, arguments[0].sort);
    Expr result = context_.boolean(true);
    for (size_t right = 1; right < arguments.size(); ++right) {
      for (size_t left = name == "=" ? right - 1 : 0; left < right; ++left) {
        const Expr same = equal(call, arguments[left], arguments[right]);
        result =
            context_.binary(Op::And, result, name == "=" ? same : context_.unary(Op::Not, same));
      }
    }
    return boolOf(result);
  }
  if (name != "and" && name != "or" && name != "xor" && name != "=>") return std::nullopt;
  requireCount(call, name == "=>" ? 2 : 1, true);
  requireAll(call, arguments, boolSort);
  const Op op = name == "and" ? Op::And : (name == "xor" ? Op::Xor : Op::Or);
  Expr result = context_.boolean(op == Op::And);
  for (const Value& argument : arguments) {
    const bool isPremise = name == "=>" && &argument != &arguments.back();
    result = context_.binary(op, result,
                             isPremise ? context_.unary(Op::Not, argument.word) : argument.word);
  }
  return boolOf(result);
}

std::optional<Value> Theory::applyToVectors(const Form& call, std::span<const Value> arguments) {
  const std::string& name = call[0].text;
  if (name == "bvnot" || name == "bvneg") {
    requireVectors(call, arguments, 1);
    return vectorOf(context_.unary(name == "bvnot" ? Op::Not : Op::Negate, arguments[0].word));
  }
  if (name == "bvsmod") {
    requireVectors(call, arguments, 2);
    return vectorOf(signedModulo(arguments[0].word, arguments[1].word));
  }
  if (name == "concat") {
    requireCount(call, 2, true);
    Expr result;
    for (size_t i = arguments.size(); i-- > 0;) {
      requireVector(call[i + 1], arguments[i]);
      if (result) checkedWidth(call, result.width() + arguments[i].sort.width);
      result = result ? context_.concat(arguments[i].word, result) : arguments[i].word;
    }
    return vectorOf(result);
  }
  const Function* function = std::ranges::find(vectorFunctions, name, &Function::name);
  if (function == std::end(vectorFunctions)) return std::nullopt;
  const auto has = [&](unsigned flag) { return (function->flags & flag) != 0; };
  requireVectors(call, arguments, 2, has(Function::TakesMany));
  Expr result = arguments[0].word;
  for (const Value& next : arguments.subspan(1))
    result = has(Function::Swapped) ? context_.binary(function->op, next.word, result)
                                    : context_.binary(function->op, result, next.word);
  if (has(Function::Inverted)) result = context_.unary(Op::Not, result);
  return isComparison(function->op) && !has(Function::GivesVector) ? boolOf(result)
                                                                   : vectorOf(result);
}

Value Theory::applyToArray(const Form& call, std::span<const Value> arguments) {
  requireCount(call, call[0].text == "select" ? 2 : 3);
  const Sort sort = arguments[0].sort;
  if (!sort.isArray()) call[1].fail("expected an array, not " + sort.spelling());
  requireSort(call[2], arguments[1], {sort.indexWidth});
  if (arguments.size() == 2) return vectorOf(arrays_.select(arguments[0].array, arguments[1].word));
  requireSort(call[3], arguments[2], {sort.width});
  return {sort, {}, arrays_.store(arguments[0].array, arguments[1].word, arguments[2].word)};
}

Value Theory::applyIndexed(const Form& function, const Value& argument) {
  const std::string& name = function[1].symbol();
  const Expr word = argument.word;
  const unsigned width = word.width();
  const uint64_t index = function[2].numeral();
  function.requireSize(name == "extract" ? 4 : 3);
  if (name == "extract") {
    const unsigned low = function[3].numeral();
    if (low > index || index >= width)
      function.fail(function.spelling() + " does not fit " + argument.sort.spelling());
    return vectorOf(context_.extract(word, low, index - low + 1));
  }
  if (name == "zero_extend" || name == "sign_extend")
    return vectorOf(context_.convert(name == "zero_extend" ? Op::ZeroExtend : Op::SignExtend, word,
                                     checkedWidth(function, width + index)));
  if (name == "repeat") {
    Expr result = word;
    while (result.width() < checkedWidth(function, width * index))
      result = context_.concat(word, result);
    return vectorOf(result);
  }
  if (name != "rotate_left" && name != "rotate_right")
    function.fail("the function " + name + " is unknown or unsupported");
  if (index % width == 0) return argument;
  const unsigned cut = name == "rotate_right" ? index % width : width - index % width;
  const Expr high = context_.extract(word, 0, cut);
  return vectorOf(context_.concat(high, context_.extract(word, cut, width - cut)));
}

Expr Theory::equal(const Form& where, const Value& left, const Value& right) {
  if (!left.sort.isArray()) return context_.binary(Op::Equal, left.word, right.word);
  const unsigned indexWidth = left.sort.indexWidth;
  if (indexWidth > 8)
    where.fail("whole arrays can be compared only if their indexes have at most 8 bits");
  Expr result = context_.boolean(true);
  for (Bits at = 0; at <= lowBits(indexWidth); ++at) {
    const Expr index = context_.constant(at, indexWidth);
    const Expr element = arrays_.select(left.array, index);
    result = context_.binary(
        Op::And, result, context_.binary(Op::Equal, element, arrays_.select(right.array, index)));
  }
  return result;
}

/// The remainder that has the sign of the divisor.
Expr Theory::signedModulo(Expr left, Expr right) {
  const Expr zero = context_.constant(0, left.width());
  const Expr remainder = context_.binary(Op::SRemainder, left, right);
  const Expr signsDiffer = context_.binary(Op::SLess, context_.binary(Op::Xor, left, right), zero);
  const Expr moved =
      context_.ifThenElse(signsDiffer, context_.binary(Op::Add, remainder, right), remainder);
  return context_.ifThenElse(context_.binary(Op::Equal, remainder, zero), zero, moved);
}

std::string Theory::spell(const Value& value, const Model& model) {
  const Sort sort = value.sort;
  if (sort == boolSort) return evaluate_(value.word, model) != 0 ? "true" : "false";
  if (sort.isVector()) return spellVector(evaluate_(value.word, model), sort.width);
  const ArrayValue array = valueOf(value.array, evaluate_, model);
  std::string text;
  for (size_t i = 0; i < array.elements.size(); ++i) text += "(store ";
  text += "((as const " + sort.spelling() + ") " + spellVector(array.elsewhere, sort.width) + ")";
  for (const auto& [index, element] : array.elements)
    text +=
        " " + spellVector(index, sort.indexWidth) + " " + spellVector(element, sort.width) + ")";
  return text;
}

} // namespace breakpath::solver::smtlib

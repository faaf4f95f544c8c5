// The few functions that an expression can call. None runs in the process.
#include "step/expressions/evaluator.h"

#include "interp/semantics/memory/region.h"
#include "step/syntax/command_error.h"
#include "support/size.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::step {
namespace {

using interp::Access;
using interp::Region;
using interp::Term;

constexpr uint64_t longestText = 1 << 16;

void checkLength(uint64_t length) {
  if (length >= longestText) throw CommandError("the text is too long");
}

} // namespace

Operand Evaluator::stringLength(const Operand& text) {
  Region region(path, text.value, Access::Read);
  region.check({1});
  std::vector<Term> bytes;
  while (bytes.size() < region.room() && (bytes.empty() || bytes.back().constant() != 0)) {
    checkLength(bytes.size());
    bytes.push_back(region.byte(bytes.size()));
  }
  Term length = path.constant(bytes.size(), 64);
  for (size_t i = bytes.size(); i-- > 0;) length = (bytes[i] == 0).choose(length.like(i), length);
  return number(integer(64, false), length);
}

Operand Evaluator::compareBytes(const std::vector<Operand>& arguments, bool endsAtZero) {
  Region left(path, arguments[0].value, Access::Read),
      right(path, arguments[1].value, Access::Read);
  const Term limit = arguments.size() > 2 ? termOf(converted(arguments[2], integer(64, false)))
                                          : path.constant(-1, 64);
  for (Region* region : {&left, &right})
    region->check(endsAtZero ? limit.like(1) : limit, path.boolean(true));
  std::vector<std::pair<Term, Term>> pairs;
  for (uint64_t i = 0; i < std::min(limit.greatest(), std::max(left.room(), right.room())); ++i) {
    checkLength(i);
    const auto& [a, b] = pairs.emplace_back(left.byte(i), right.byte(i));
    if ((a != b).isTrue() || (endsAtZero && (a.constant() == 0 || b.constant() == 0))) break;
  }
  const Term zero = path.constant(0, 32);
  Term result = zero;
  for (size_t i = pairs.size(); i-- > 0;) {
    const auto& [a, b] = pairs[i];
    if (endsAtZero) result = (a == 0).choose(zero, result);
    result = (limit > i).choose((a == b).choose(result, a.resize(32) - b.resize(32)), zero);
  }
  return number(integer(), result);
}

Operand Evaluator::call(const Syntax& syntax) {
  const std::string& name = syntax.token.text;
  std::vector<Operand> arguments;
  arguments.reserve(syntax.operands.size());
  for (const Syntax& operand : syntax.operands) arguments.push_back(evaluate(operand));
  if (const auto sequence = arguments.size() == 1 ? sequenceOf(arguments[0]) : std::nullopt) {
    const Term length = termOf(sequence->length);
    if (name == "size" || name == "length") return sequence->length;
    if (name == "empty") return condition(length == 0);
    if (name == "data" || name == "c_str") return sequence->first;
    if (name == "front") return elementOf(sequence->first, {});
    if (name == "back") return elementOf(sequence->first, interp::Value::of((length - 1).expr()));
  }
  if (const auto tree =
          arguments.size() == 1 && name == "size" ? treeOf(arguments[0]) : std::nullopt)
    if (const auto count = findMember(*tree, "_M_node_count")) return *count;
  const auto takes = [&](size_t count, size_t pointers) {
    if (arguments.size() != count)
      throw CommandError(fmt::format("`{}` takes {}", name, counted(count, "argument")));
    for (size_t i = 0; i < count; ++i)
      if (arguments[i] = valueOf(arguments[i]);
          i < pointers ? arguments[i].type->kind != Type::Pointer : !arguments[i].type->isInteger())
        throw CommandError(fmt::format("argument {} of `{}` must be {}", i + 1, name,
                                       i < pointers ? "a pointer" : "an integer"));
  };
  if (name == "strlen") return takes(1, 1), stringLength(arguments[0]);
  if (name == "strcmp") return takes(2, 2), compareBytes(arguments, true);
  if (name == "strncmp" || name == "memcmp")
    return takes(3, 2), compareBytes(arguments, name == "strncmp");
  if (name != "abs")
    throw CommandError(fmt::format(
        "an expression cannot call `{}`, but only strlen, strcmp, strncmp, memcmp and abs", name));
  takes(1, 0);
  const Operand value = promoted(arguments[0]);
  const Term term = termOf(value);
  return value.type->isSigned ? number(*value.type, term.isNegative().choose(-term, term)) : value;
}

} // namespace breakpath::step

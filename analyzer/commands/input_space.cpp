#include "analyzer/commands/input_space.h"

#include <algorithm>
#include <unordered_set>

namespace breakpath::analyzer {
namespace {

using interp::SymbolicString;
using solver::BigInteger;
using solver::Expr;
using Variables = std::unordered_set<Expr>;

constexpr uint64_t mostCombinationsOfLengths = 100'000;

void addVariables(solver::Context& terms, const std::vector<Expr>& conditions, Variables& found) {
  for (const Expr condition : conditions)
    terms.substitute(condition, [&](Expr variable) { return found.insert(variable), Expr(); });
}

bool isAmong(const SymbolicString& string, const Variables& variables) {
  const auto isIn = [&](Expr variable) { return variable && variables.contains(variable); };
  return isIn(string.lengthVariable) || std::ranges::any_of(string.bytes.made(), isIn);
}

BigInteger valuesOf(const SymbolicString& string) {
  const BigInteger values = string.option.isText() ? 255 : 256;
  const auto [least, greatest, isDefault] = string.option.size;
  return (BigInteger(pow(values, greatest + 1)) - BigInteger(pow(values, least))) / (values - 1);
}

} // namespace

InputSpace::InputSpace(solver::Context& terms, const interp::Inputs& inputs,
                       const std::vector<std::vector<Expr>>& paths, solver::Counter& counter)
    : terms_(terms), counter_(counter), strings_{&inputs.standardInput()} {
  Variables used;
  for (const std::vector<Expr>& conditions : paths) addVariables(terms, conditions, used);
  for (const SymbolicString& source : inputs.sources())
    if (source.option.channel != debugger::Channel::Connection || isAmong(source, used))
      strings_.push_back(&source);
  std::ranges::copy_if(used, std::back_inserter(results_),
                       [&](Expr each) { return inputs.isResult(each); });
}

solver::Count InputSpace::count(const std::vector<Expr>& conditions) {
  Variables used;
  addVariables(terms_, conditions, used);
  std::vector<const SymbolicString*> tied;
  BigInteger free = 1;
  BigInteger combinations = 1;
  for (const SymbolicString* string : strings_) {
    if (isAmong(*string, used)) {
      tied.push_back(string);
      combinations *= string->option.size.greatest - string->option.size.least + 1;
    } else {
      free *= valuesOf(*string);
    }
  }
  if (combinations > mostCombinationsOfLengths)
    return solver::Unknown{"there are too many combinations of lengths"};
  solver::Count result = overLengths(tied, conditions, results_);
  if (auto* exact = std::get_if<BigInteger>(&result)) *exact *= free;
  return result;
}

solver::Count InputSpace::overLengths(std::span<const SymbolicString* const> strings,
                                      const std::vector<Expr>& conditions,
                                      const std::vector<Expr>& counted) {
  if (std::ranges::any_of(conditions, &Expr::isFalse)) return BigInteger(0);
  if (strings.empty()) {
    solver::PathCondition path;
    for (const Expr condition : conditions)
      if (!condition.isTrue()) path = path.with(condition);
    return counter_.count(path, counted);
  }
  const SymbolicString& string = *strings.front();
  const auto [least, greatest, isDefault] = string.option.size;
  BigInteger sum = 0;
  for (uint64_t length = least; length <= greatest; ++length) {
    const auto withLength = [&, least = least](Expr variable) {
      return variable == string.lengthVariable ? terms_.constant(length - least, variable.width())
                                               : Expr();
    };
    std::vector<Expr> narrowed;
    narrowed.reserve(conditions.size());
    for (const Expr condition : conditions)
      narrowed.push_back(terms_.substitute(condition, withLength));
    std::vector<Expr> variables = counted;
    for (const Expr byte : string.bytes.first(length)) {
      variables.push_back(byte);
      if (string.option.isText()) narrowed.push_back((interp::Term(terms_, byte) != 0).expr());
    }
    const solver::Count part = overLengths(strings.subspan(1), narrowed, variables);
    if (std::holds_alternative<solver::Unknown>(part)) return part;
    sum += std::get<BigInteger>(part);
  }
  return sum;
}

} // namespace breakpath::analyzer

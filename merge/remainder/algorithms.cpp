// Functions of <algorithm> over the start of a string or a vector, with the built-in comparison.
#include "merge/remainder/container.h"

namespace breakpath::merge::remainder {

bool summarizeAlgorithm(Step& step, const Signature& signature) {
  const std::vector<std::string>& parameters = signature.parameters;
  const bool takesValue = signature.isOneOf({"binary_search", "count", "find"});
  const bool permutes = signature.isOneOf({"sort", "reverse"});
  if (signature.scope != "std" || parameters.size() != (takesValue ? 3U : 2U) ||
      !(takesValue || permutes || signature.isOneOf({"min_element", "max_element"})))
    return false;
  llvm::StringRef element = parameters[0];
  if (!element.consume_front("__gnu_cxx::__normal_iterator<")) return false;
  element = plain(element.split('*').first);
  const Value first = step.load(step.argument(0), interp::pointerType);
  const Value last = step.load(step.argument(1), interp::pointerType);
  if (first.object().kind() != ObjectId::Arguments) return false;

  const Elements all = step.elementsAt(first);
  const int64_t size = all.type.elementSize;
  step.requireAlive(first), step.requireAlive(last);
  require(first.range.least == 0 && first.range.isConstant() && last.object() == first.object() &&
          last.range.least >= 0 && last.bound && last.bound->sharesLength({all.cell}) &&
          last.bound->slack >= 0 && !all.mayBeUnset);
  require(all.type.holdsStrings() ? isString(element) : sizeOfNumber(element) == size);
  if (all.type.holdsStrings() && !step.state.contents(all.cell.object).isFresh)
    require(!step.attempt.start.hasUnsetElements(all.cell, all.type));
  // With a NaN among them, `sort` may leave the range.
  require(signature.name != "sort" || (element != "float" && element != "double"));

  if (takesValue && all.type.holdsStrings()) {
    readText(step, 2, parameters[2]);
  } else if (takesValue) {
    const auto bits = static_cast<uint8_t>(8 * sizeOfNumber(plain(parameters[2])));
    require(bits != 0 && !step.load(step.argument(2), {ir::Type::Integer, bits}).mayBeUnset);
  }
  if (permutes) return Container::changeElements(step), true;
  if (signature.name == "binary_search") return step.setResult(Value::between(0, 1)), true;
  if (signature.name == "count")
    return step.setResult(Value::between(0, last.range.greatest / size)), true;

  // The least of no elements is the end.
  const bool isElement = !takesValue && last.range.least > 0;
  Value found{{0, last.range.greatest - (isElement ? size : 0), last.range.target}};
  found.bound = Bound{all.cell, Bound::Size, isElement ? static_cast<int>(size) : 0};
  require(step.call().resultAddress != ir::none);
  step.store(step.operand(step.call().resultAddress), interp::pointerType, found);
  return true;
}

} // namespace breakpath::merge::remainder

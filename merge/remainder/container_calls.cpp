// What the members of strings and sequences need and may do, and the operators of strings.
#include "merge/remainder/container.h"

namespace breakpath::merge::remainder {
namespace {

constexpr ir::Type sizeType{ir::Type::Integer, 64};

void noteGrowth(const Step& step) {
  for (Frame& frame : step.state.frames)
    for (Loop& loop : frame.loops) loop.grows = true;
}

bool isConstructor(const Signature& signature) {
  return signature.isOneOf({"vector", "deque", "list", "basic_string"});
}

void askEmpty(Step& step, const Container& container) {
  const Value size = container.size();
  const auto take = [&](Step& side, const Interval& range) {
    side.state.learn({.range = range, .origin = size.origin});
    side.setResult(Value::of(range.least == 0));
  };
  if (size.range.least > 0 || size.is(0)) return take(step, size.range);
  step.also([&](Step& other) { take(other, Interval::of(0)); });
  take(step, {1, size.range.greatest});
}

/// Its first word is the offset. The iterator of a deque has three more.
void giveIterator(const Step& step, const Signature& signature, const Container& container) {
  require(signature.first > 0 || step.call().resultAddress != ir::none);
  const Value result =
      signature.first > 0 ? step.argument(0) : step.operand(step.call().resultAddress);
  const Value place = signature.name.ends_with("end") ? container.end() : container.begin();
  if (container.type().kind == ContainerType::Deque) step.store(result, 4 * sizeof(void*), {}, {});
  step.store(result, interp::pointerType, place);
  if (signature.first > 0) step.setResult(result.kept());
}

/// What strings and sequences have in common.
bool askContainer(Step& step, const Signature& signature, const Container& container) {
  if (signature.isOneOf({"operator[]", "at"}))
    return step.setResult(container.at(step.argument(1))), true;
  if (!signature.parameters.empty()) return false;
  if (signature.isOneOf({"size", "length"})) {
    step.setResult(container.size());
  } else if (signature.name == "capacity") {
    step.setResult({.range = {container.size().range.least, INT64_MAX}});
  } else if (signature.name == "empty") {
    askEmpty(step, container);
  } else if (signature.isOneOf({"begin", "end", "cbegin", "cend"})) {
    giveIterator(step, signature, container);
  } else if (signature.isOneOf({"front", "back"})) {
    step.setResult(container.anyElement());
  } else if (signature.isOneOf({"pop_back", "pop_front"})) {
    const Value size = container.size();
    require(size.range.least > 0);
    container.change(sum({.op = ir::Op::Subtract, .type = sizeType}, size, Value::of(1)));
  } else if (isConstructor(signature)) {
    container.make(Value::of(0));
  } else if (signature.name == "clear") {
    container.change();
  } else if (signature.name.starts_with('~')) {
    container.destroy();
  } else {
    return false;
  }
  return true;
}

/// It throws if it starts past the end.
void takeSubstring(const Step& step, const Container& string) {
  const Value from = setArgument(step, 2);
  const Value size = string.size();
  require(from.range.greatest <= size.range.least ||
          (from.bound && size.bound && from.bound->sharesLength(*size.bound) &&
           from.bound->slack >= 0));
  setArgument(step, 3);
  string.requireSet();
  const Container result = Container::unmade(step, step.argument(0));
  step.attempt.growth.copy(result.source(), string.source());
  result.make();
  step.setResult(step.argument(0).kept());
}

void callString(Step& step, const Signature& signature, const Container& string) {
  if (signature.name == "substr" && signature.first > 0) return takeSubstring(step, string);
  const std::vector<std::string>& parameters = signature.parameters;
  const bool searches = signature.name == "rfind" || signature.name.starts_with("find");
  const bool makes = signature.name == "basic_string";
  const bool appends = signature.isOneOf({"operator+=", "append", "push_back"});
  require(parameters.size() == (searches ? 2U : 1U) ||
          (makes && parameters.size() == 2 && parameters[1] == "std::allocator<char> const&"));
  require(searches || makes || appends || signature.isOneOf({"operator=", "compare"}));
  const Value self = step.argument(0).kept();
  const ObjectId source = readText(step, 1, parameters[0]);
  if (searches) setArgument(step, 2);
  if (searches || signature.name == "compare")
    return string.requireSet(), step.setResult(Value::any(step.node().type));
  if (appends) noteGrowth(step);
  step.attempt.growth.join(string.source(), source, appends ? string.source() : ObjectId());
  const Value size = Container::atLeast(parameters[0] == "char");
  makes ? string.make(size) : appends ? string.change(size) : string.assign(size);
  step.setResult(self);
}

void concatenate(const Step& step, const Signature& signature) {
  const ObjectId left = readText(step, 1, signature.parameters.at(0));
  const ObjectId right = readText(step, 2, signature.parameters.at(1));
  const Container result = Container::unmade(step, step.argument(0));
  step.attempt.growth.join(result.source(), left, right);
  noteGrowth(step);
  result.make();
  step.setResult(step.argument(0).kept());
}

/// An argument of which the sequence gets a copy.
void readElement(const Step& step, size_t argument, const std::string& type,
                 const Container& sequence) {
  const int64_t size = sequence.type().elementSize;
  if (sequence.type().holdsStrings())
    return require(isString(type)),
           step.attempt.growth.copy(sequence.source(), readText(step, argument, type));
  require(sizeOfNumber(plain(type)) == size &&
          !step.load(step.argument(argument), {ir::Type::Integer, static_cast<uint8_t>(8 * size)})
               .mayBeUnset);
}

void callSequence(Step& step, const Signature& signature, const Container& sequence) {
  constexpr Number mostAtOnce = 1 << 16;
  const std::vector<std::string>& parameters = signature.parameters;
  if (signature.name == "vector" && parameters.at(0) == "unsigned long") {
    const Value count = setArgument(step, 1);
    require(count.range.least >= 0 && count.range.greatest <= mostAtOnce);
    if (parameters.size() == 3) readElement(step, 2, parameters[1], sequence);
    return sequence.make({count.range});
  }
  require(signature.isOneOf({"push_back", "push_front"}));
  readElement(step, 1, parameters.at(0), sequence);
  noteGrowth(step);
  sequence.change(Container::atLeast(1));
}

/// Those of a vector and a string are pointers, and need no summary. Nor do comparisons.
bool moveIterator(Step& step, const Signature& signature) {
  const llvm::StringRef scope = llvm::StringRef(signature.scope).split('<').first;
  if ((scope != "std::_Deque_iterator" && scope != "std::_List_iterator" &&
       scope != "std::_List_const_iterator") ||
      !signature.isOneOf({"operator*", "operator->", "operator++"}) || signature.first > 0)
    return false;
  const Value self = step.argument(0);
  const Value place = step.load(self, interp::pointerType);
  if (place.object().kind() != ObjectId::Arguments) return false;
  const int64_t size = step.elementsAt(place).type.elementSize;
  step.reach(place, size, interp::Access::Read);
  if (signature.name != "operator++") return step.setResult(place), true;
  if (signature.parameters.empty()) {
    step.setResult(self.kept());
  } else {
    require(scope != "std::_Deque_iterator" && step.call().resultAddress != ir::none);
    step.store(step.operand(step.call().resultAddress), interp::pointerType, place.kept());
  }
  step.store(self, interp::pointerType, moved(place, Interval::of(size)));
  return true;
}

} // namespace

ObjectId readText(const Step& step, size_t argument, const std::string& type) {
  const Value value = step.argument(argument);
  if (type == "char const*") return step.print(value), ObjectId();
  if (type == "char") return require(!value.mayBeUnset), ObjectId();
  require(isString(type));
  const Container string(step, value);
  string.requireSet();
  if (type.ends_with("&&")) string.change();
  return string.source();
}

bool summarizeContainer(Step& step, const Signature& signature) {
  const std::vector<std::string>& parameters = signature.parameters;
  if (const std::optional<ContainerType> type = ContainerType::named(signature.scope)) {
    require(step.argumentCount() == signature.first + 1 + parameters.size());
    const Value self = step.argument(signature.first);
    const Container container = isConstructor(signature) ? Container::unmade(step, self, *type)
                                                         : Container(step, self, *type);
    if (askContainer(step, signature, container)) return true;
    (type->kind == ContainerType::String ? callString : callSequence)(step, signature, container);
    return true;
  }
  if (signature.scope != "std" || std::ranges::none_of(parameters, isString))
    return moveIterator(step, signature);
  if (signature.name == "operator+" && signature.first > 0)
    return concatenate(step, signature), true;
  if (!signature.isOneOf(
          {"operator==", "operator!=", "operator<", "operator>", "operator<=", "operator>="}))
    return false;
  for (size_t at = 0; at < 2; ++at) readText(step, at, parameters.at(at));
  step.setResult(Value::between(0, 1));
  return true;
}

} // namespace breakpath::merge::remainder

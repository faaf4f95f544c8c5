// What streams, strings and vectors need and may do, for any input that is left. Other functions of
// the library are followed through their headers, and fail the proof if they touch one of those.
#include "merge/remainder/step.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Demangle/Demangle.h>

namespace breakpath::merge::remainder {
namespace {

using interp::Access;

constexpr std::string_view stringType =
    "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char>>";
constexpr int64_t stringSize = 32;
constexpr int64_t vectorSize = 24;
/// The program cannot touch more memory than that.
constexpr Number longestContainer = INT32_MAX - 1;

struct Signature {
  explicit Signature(const std::string& symbol) {
    llvm::ItaniumPartialDemangler demangler;
    if (demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction()) return;
    const auto take = [](char* text) {
      return std::string(std::unique_ptr<char, decltype(&std::free)>(text, std::free).get());
    };
    scope = take(demangler.getFunctionDeclContextName(nullptr, nullptr));
    name = take(demangler.getFunctionBaseName(nullptr, nullptr));
    const std::string list = take(demangler.getFunctionParameters(nullptr, nullptr));
    for (int depth = 0; const char each : std::string_view(list).substr(1, list.size() - 2)) {
      depth += (each == '(' || each == '<') - (each == ')' || each == '>');
      if (parameters.empty() || (depth == 0 && each == ',')) parameters.emplace_back();
      if (depth > 0 || (each != ',' && (each != ' ' || !parameters.back().empty())))
        parameters.back() += each;
    }
  }

  bool isOneOf(std::initializer_list<std::string_view> names) const {
    return std::ranges::count(names, name) > 0;
  }

  std::string scope;
  std::string name;
  std::vector<std::string> parameters;
};

/// Zero for any other type.
int64_t sizeOfNumber(llvm::StringRef type) {
  type.consume_front("unsigned ");
  return llvm::StringSwitch<int64_t>(type)
      .Cases("char", "signed char", 1)
      .Case("short", 2)
      .Cases("int", "float", 4)
      .Cases("long", "long long", "double", 8)
      .Default(0);
}

/// Without `const` and `&`.
llvm::StringRef plain(llvm::StringRef type) {
  type = type.rtrim('&');
  type.consume_back(" const");
  return type;
}

bool isString(llvm::StringRef type) { return plain(type) == llvm::StringRef(stringType); }

/// Zero unless it is a vector of numbers or strings.
int64_t sizeOfElement(llvm::StringRef vector) {
  if (!vector.consume_front("std::vector<") || !vector.ends_with(">>")) return 0;
  if (vector.consume_front(stringType))
    return vector.starts_with(", std::allocator<") ? stringSize : 0;
  const auto [element, allocator] = vector.split(", ");
  return allocator.starts_with("std::allocator<") ? sizeOfNumber(element) : 0;
}

void noteGrowth(const Step& step) {
  for (Frame& frame : step.state.frames)
    for (Loop& loop : frame.loops) loop.grows = true;
}

/// A string or a vector, of which only the length is followed.
class Container {
public:
  Container(const Step& step, const Value& pointer, bool isString, int64_t elementSize = 1)
      : step_(step), isString_(isString), elementSize_(elementSize) {
    step.requireAlive(pointer);
    const int64_t size = isString ? stringSize : vectorSize;
    const Interval::Target& target = *pointer.range.target;
    require(pointer.range.isConstant() && !pointer.part &&
            target.object.kind() != ObjectId::Arguments && !target.object.isHeap() &&
            pointer.range.least >= target.begin && pointer.range.least + size <= target.end);
    cell_ = {target.object, static_cast<int64_t>(pointer.range.least)};
    isWhole_ = cell_.offset == 0 && target.end == size &&
               (step.state.contents(target.object).isFresh ||
                extentOf(step.path, target.object).capacity == uint64_t(size));
    include(step.state.edit(target.object).opaque, {cell_.offset, cell_.offset + size - 1});
  }

  ObjectId object() const { return cell_.object; }

  Value size() const {
    Value count = Value::between(0, longestContainer);
    if (!contents().isChanged)
      if (const auto bytes = step_.attempt.start.lengthOf(cell_, isString_).constant())
        count = Value::of(*bytes / elementSize_);
    count.bound = Bound{cell_, Bound::Size, 0, true};
    return count;
  }

  /// Elements that were added since the start are set.
  void requireSet() const {
    require(contents().isFresh || holdsStrings() ||
            !step_.attempt.start.hasUnsetElements(cell_, isString_));
  }

  Value begin() const {
    requireSet();
    std::vector<Attempt::Container>& all = step_.attempt.containers;
    const Attempt::Container own{cell_, elementSize_, holdsStrings()};
    const size_t number = std::ranges::find(all, own) - all.begin();
    if (number == all.size()) all.push_back(own);
    Value first = Value::pointerTo(ghost::elements(number), 0, 0);
    first.bound = Bound{cell_};
    return first;
  }

  Value end() const {
    Value last = begin();
    const Interval count = size().range;
    last.range.least = count.least * elementSize_;
    last.range.greatest = count.greatest * elementSize_;
    last.bound->isExact = true;
    return last;
  }

  Value at(const Value& index) const {
    const bool isBounded =
        index.bound && index.bound->sharesLength({cell_}) && index.bound->slack > 0;
    require(!index.mayBeUnset && index.range.least >= 0 &&
            (isBounded || index.range.greatest < size().range.least || isWithinStart(index)));
    Value element = begin();
    element.range.greatest = longestContainer * elementSize_;
    element.bound->slack = static_cast<int>(elementSize_);
    return element;
  }

  /// Nothing of what the path has there is left, if it is a variable of its own.
  void make() const {
    if (isWhole_) step_.state.edit(cell_.object).isFresh = true;
    change();
  }

  void change() const {
    State& state = step_.state;
    state.edit(cell_.object).isChanged = state.hasChangedContainers = true;
    state.forgetBounds([&](const Bound& bound) { return bound.owner == cell_; });
    state.forgetPointers([&](ObjectId each) {
      return each.kind() == ObjectId::Arguments &&
             step_.attempt.containers[each.number()].cell == cell_;
    });
  }

private:
  const Contents& contents() const { return step_.state.contents(cell_.object); }
  bool holdsStrings() const { return elementSize_ == stringSize; }
  bool isWithinStart(const Value& index) const {
    Start& start = step_.attempt.start;
    return index.limit && !contents().isChanged &&
           start.endsWithin(*index.limit, 1, start.lengthOf(cell_, isString_) / elementSize_);
  }

  const Step& step_;
  bool isString_;
  int64_t elementSize_;
  Cell cell_;
  bool isWhole_ = false;
};

/// An argument that is a string, a text or a character, and is only read.
void readText(const Step& step, size_t argument, const std::string& type, bool isAppended) {
  const Value value = step.argument(argument);
  if (type == "char const*") {
    require(!value.mayBeNull), step.text(value);
  } else if (type == "char") {
    require(!value.mayBeUnset);
  } else {
    require(isString(type));
    const Container string(step, value, true);
    string.requireSet();
    if (type.ends_with("&&")) string.change();
    if (isAppended) step.attempt.appended.insert(string.object());
  }
}

/// What strings and vectors have in common.
bool askContainer(Step& step, const Signature& signature, const Container& container) {
  if (signature.name == "operator[]") return step.setResult(container.at(step.argument(1))), true;
  if (!signature.parameters.empty()) return false;
  if (signature.isOneOf({"size", "length"})) {
    step.setResult(container.size());
  } else if (signature.name == "empty") {
    const Value size = container.size();
    step.setResult(Value::between(size.is(0), size.mayBe(0)));
  } else if (signature.isOneOf({"begin", "end", "cbegin", "cend"})) {
    require(step.call().resultAddress != ir::none);
    step.store(step.operand(step.call().resultAddress), interp::pointerType,
               signature.name.ends_with("end") ? container.end() : container.begin());
  } else if (signature.isOneOf({"vector", "basic_string"})) {
    container.make();
  } else if (signature.isOneOf({"clear", "~vector", "~basic_string"})) {
    container.change();
  } else {
    return false;
  }
  return true;
}

void callString(Step& step, const Signature& signature) {
  const Value self = step.argument(0);
  if (self.object().kind() == ObjectId::Arguments && signature.isOneOf({"size", "length"}))
    return step.reach(self, stringSize, Access::Read),
           step.setResult(Value::between(0, longestContainer));
  const Container string(step, self, true);
  if (askContainer(step, signature, string)) return;
  const bool finds = signature.isOneOf({"find", "rfind", "compare"});
  require(signature.parameters.size() == (signature.name.ends_with("find") ? 2U : 1U) ||
          (signature.name == "basic_string" && signature.parameters.size() == 2 &&
           signature.parameters[1] == "std::allocator<char> const&"));
  require(finds ||
          signature.isOneOf({"operator+=", "append", "push_back", "operator=", "basic_string"}));
  readText(step, 1, signature.parameters[0], !finds);
  if (finds) {
    require(step.argumentCount() < 3 || !step.argument(2).mayBeUnset);
    return string.requireSet(), step.setResult(Value::any(step.node().type));
  }
  if (!signature.isOneOf({"operator=", "basic_string"})) {
    noteGrowth(step);
  }
  if (isString(signature.parameters[0])) step.attempt.extended.insert(string.object());
  signature.name == "basic_string" ? string.make() : string.change();
  step.setResult(self.kept());
}

void callVector(Step& step, const Signature& signature, int64_t elementSize) {
  const Container vector(step, step.argument(0), false, elementSize);
  if (askContainer(step, signature, vector)) return;
  require(signature.name == "push_back");
  if (elementSize == stringSize)
    readText(step, 1, signature.parameters.at(0), false);
  else
    require(!step.load(step.argument(1), {ir::Type::Integer, static_cast<uint8_t>(8 * elementSize)})
                 .mayBeUnset);
  noteGrowth(step);
  vector.change();
}

/// One of the standard streams, or a variable of one of the library's own classes.
class Stream {
public:
  Stream(const Step& step, const Value& pointer) : step_(step), object_(pointer.object()) {
    step.requireAlive(pointer);
    if (object_.kind() == ObjectId::Global) {
      const ir::Global& global = step.path.program.globals[object_.global()];
      kind_ = global.unit == ir::none ? global.name : "";
    } else {
      require(object_.kind() == ObjectId::Local);
      const auto frame = std::ranges::find(step.state.frames, object_.number(), &Frame::serial);
      llvm::StringRef type = frame->function().locals[object_.local()].typeName;
      type.consume_front("std::");
      kind_ = type.str();
    }
    require(isOneOf(
        {"cin", "cout", "cerr", "clog", "ifstream", "ofstream", "istringstream", "stringstream"}));
    if (isOneOf({"cin"})) step.requireInput(0);
    step.state.edit(object_).opaque = Interval{};
  }

  bool isOneOf(std::initializer_list<std::string_view> kinds) const {
    return std::ranges::count(kinds, kind_) > 0;
  }
  const Contents& contents() const { return step_.state.contents(object_); }

  void setFailed(State& state, bool mayBeGood, bool mayHaveFailed) const {
    state.edit(object_).mayBeGood = mayBeGood;
    state.edit(object_).mayHaveFailed = mayHaveFailed;
  }

  /// What it has left to read is no longer what it was.
  void refill() const { step_.state.move({object_, Measure::progress}, {}, {}); }

  /// It either fails, or takes at least one character.
  void extract(const std::function<void(Step&, bool succeeds)>& store) const {
    Step step = step_;
    const auto fail = [&](Step& failing) {
      store(failing, false), setFailed(failing.state, false, true);
    };
    step.setResult(step.argument(0).kept());
    if (!contents().mayBeGood) return fail(step);
    step.also(fail);
    store(step, true);
    setFailed(step.state, true, false);
    if (isOneOf({"cin"}))
      step.state.takeInput();
    else
      step.state.move({object_, Measure::progress}, {}, Interval::of(1));
  }

private:
  const Step& step_;
  ObjectId object_;
  std::string kind_;
};

void extract(Step& step, const std::string& type) {
  const Stream stream(step, step.argument(0));
  require(type.ends_with('&') && (isString(type) || sizeOfNumber(plain(type)) != 0));
  stream.extract([&](Step& outcome, bool succeeds) {
    const Value target = outcome.argument(1);
    if (isString(type)) return Container(outcome, target, true).change();
    const ir::Type number{ir::Type::Integer, static_cast<uint8_t>(8 * sizeOfNumber(plain(type)))};
    outcome.store(target, number.bits / 8, {},
                  {.mayBeUnset = !succeeds && outcome.load(target, number).mayBeUnset});
  });
}

void insert(Step& step, const std::string& type) {
  const Stream stream(step, step.argument(0));
  const Value value = step.argument(1);
  require(stream.isOneOf({"cout", "cerr", "clog", "ofstream"}));
  if (type == "char const*")
    step.print(value);
  else if (isString(type) && value.object().kind() == ObjectId::Arguments)
    step.reach(value, stringSize, Access::Read);
  else if (isString(type))
    Container(step, value, true).size();
  else if (type.find("(*)") != std::string::npos)
    require(value.object() == ghost::table(0));
  else if (type.starts_with("std::_Set"))
    require(!step.load(value,
                       {ir::Type::Integer,
                        static_cast<uint8_t>(8 * step.call().arguments[1].passing.aggregateSize)})
                 .mayBeUnset);
  else
    require((sizeOfNumber(type) != 0 || type == "bool") &&
            (!value.mayBeUnset || !stream.isOneOf({"ofstream"})));
  stream.setFailed(step.state, true, true);
  step.setResult(step.argument(0).kept());
}

void callStream(Step& step, const Signature& signature) {
  const Stream stream(step, step.argument(0));
  const Contents& contents = stream.contents();
  if (signature.name == "operator bool")
    return step.setResult(Value::between(!contents.mayHaveFailed, contents.mayBeGood));
  if (signature.isOneOf({"operator!", "fail"}))
    return step.setResult(Value::between(!contents.mayBeGood, contents.mayHaveFailed));
  if (signature.isOneOf({"eof", "good", "bad", "is_open"}))
    return step.setResult(Value::between(0, 1));
  require(signature.name.starts_with('~') || signature.isOneOf({"close", "clear", "ignore"}));
  for (size_t at = 1; at < step.argumentCount(); ++at) require(!step.argument(at).mayBeUnset);
  stream.setFailed(step.state, true, true);
  step.setResult(step.argument(0).kept());
}

bool isStreamClass(llvm::StringRef scope) {
  const llvm::StringRef name = scope.split('<').first;
  return name.starts_with("std::") && (name.ends_with("stream") || name == "std::basic_ios");
}

/// The program will ask it where its base lies, which is the same for all of its class.
void makeStringStream(Step& step, const Signature& signature) {
  constexpr int64_t headerOfTable = 3 * sizeof(void*);
  const Stream stream(step, step.argument(0));
  require(signature.parameters.size() == 2);
  readText(step, 1, signature.parameters[0], false);
  const std::string symbol =
      stream.isOneOf({"stringstream"}) ? "18basic_stringstream" : "19basic_istringstream";
  const auto table = step.path.image().addresses.variable("_ZTVNSt7__cxx11" + symbol +
                                                          "IcSt11char_traitsIcESaIcEEE");
  require(table && stream.isOneOf({"stringstream", "istringstream"}));
  const Value pointer =
      step.attempt.start.abstract({table->begin.value + headerOfTable}, interp::pointerType);
  step.state.write(step.argument(0).object(), Interval::of(0), sizeof(void*), interp::pointerType,
                   pointer);
  stream.setFailed(step.state, true, true);
  stream.refill();
}

} // namespace

bool isPlainDestructor(const ir::Function& function) {
  const Signature signature(function.linkName);
  return signature.name.starts_with('~') &&
         (isString(signature.scope) || sizeOfElement(signature.scope) != 0 ||
          signature.scope == "std::ios_base::Init");
}

bool summarizeCpp(Step& step, const ir::Function& callee) {
  if (!callee.linkName.starts_with("_Z")) return false;
  const Signature signature(callee.linkName);
  const std::vector<std::string>& parameters = signature.parameters;
  const bool isFree = signature.scope == "std";
  const bool isOnStream =
      isStreamClass(isFree && !parameters.empty() ? parameters[0] : signature.scope);
  if (isOnStream && signature.name == "operator<<") {
    insert(step, parameters.back());
  } else if (isOnStream && signature.name == "operator>>") {
    extract(step, parameters.back());
  } else if (isOnStream && (isFree ? signature.name == "getline"
                                   : signature.name == "get" && parameters.size() == 1)) {
    require(step.argumentCount() < 3 || !step.argument(2).mayBeUnset);
    extract(step, parameters.at(isFree ? 1 : 0));
  } else if (isOnStream && signature.isOneOf({"basic_istringstream", "basic_stringstream"})) {
    makeStringStream(step, signature);
  } else if (isOnStream) {
    callStream(step, signature);
  } else if (isString(signature.scope)) {
    callString(step, signature);
  } else if (const int64_t elementSize = sizeOfElement(signature.scope)) {
    callVector(step, signature, elementSize);
  } else if (isFree && signature.isOneOf({"operator==", "operator!=", "operator<", "operator>"}) &&
             std::ranges::any_of(parameters, isString)) {
    for (size_t at = 0; at < 2; ++at) readText(step, at, parameters.at(at), false);
    step.setResult(Value::between(0, 1));
  } else {
    return signature.scope == "std::allocator<char>" &&
           signature.isOneOf({"allocator", "~allocator"});
  }
  return true;
}

} // namespace breakpath::merge::remainder

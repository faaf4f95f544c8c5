// What streams need and may do, for any input that is left. Functions of the library that have no
// summary are followed through their headers, and fail the proof if they touch a stream or a
// container.
#include "merge/remainder/container.h"

namespace breakpath::merge::remainder {
namespace {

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

void extract(Step& step, const std::string& type, bool takesWord = false) {
  const Stream stream(step, step.argument(0));
  if (type.find("(*)") != std::string::npos) {
    require(step.argument(1).object() == ghost::table(0));
    stream.setFailed(step.state, stream.contents().mayBeGood, true);
    return step.setResult(step.argument(0).kept());
  }
  const ObjectId source = step.argument(0).object();
  require(type.ends_with('&') && (isString(type) || sizeOfNumber(plain(type)) != 0));
  stream.extract([&](Step& outcome, bool succeeds) {
    const Value target = outcome.argument(1);
    if (isString(type)) {
      const Container string(outcome, target);
      outcome.attempt.growth.copy(string.source(), source);
      return succeeds ? string.assign(Container::atLeast(takesWord)) : string.change();
    }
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
  else if (isString(type))
    Container(step, value).size();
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
  step.attempt.growth.copy(step.argument(0).object(), readText(step, 1, signature.parameters[0]));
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
  const Signature signature(function);
  return signature.name.starts_with('~') &&
         (ContainerType::named(signature.scope) || signature.scope == "std::ios_base::Init");
}

bool summarizeCpp(Step& step, const ir::Function& callee) {
  if (!callee.linkName.starts_with("_Z")) return false;
  const Signature signature(callee);
  const std::vector<std::string>& parameters = signature.parameters;
  const bool isFree = signature.scope == "std";
  const bool isOnStream =
      isStreamClass(isFree && !parameters.empty() ? parameters[0] : signature.scope);
  if (isOnStream && signature.name == "operator<<") {
    insert(step, parameters.back());
  } else if (isOnStream && signature.name == "operator>>") {
    extract(step, parameters.back(), true);
  } else if (isOnStream && (isFree ? signature.name == "getline"
                                   : signature.name == "get" && parameters.size() == 1)) {
    require(step.argumentCount() < 3 || !step.argument(2).mayBeUnset);
    extract(step, parameters.at(isFree ? 1 : 0));
  } else if (isOnStream && signature.isOneOf({"basic_istringstream", "basic_stringstream"})) {
    makeStringStream(step, signature);
  } else if (isOnStream) {
    callStream(step, signature);
  } else {
    return summarizeContainer(step, signature) || summarizeAlgorithm(step, signature) ||
           (signature.scope == "std::allocator<char>" &&
            signature.isOneOf({"allocator", "~allocator"}));
  }
  return true;
}

} // namespace breakpath::merge::remainder

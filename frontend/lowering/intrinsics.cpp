// The builtins behind complex.h and the integer intrinsics of SSE2, lane by lane.
#include "frontend/lowering/function.h"

namespace breakpath::frontend {

using namespace clang;

namespace {

ir::Type integer(unsigned bits, bool isSigned = false) {
  return {ir::Type::Integer, static_cast<uint8_t>(bits), isSigned};
}

/// By the letter that instructions have for it.
unsigned bitsCalled(char letter) {
  return letter == 'b' ? 8 : letter == 'w' ? 16 : letter == 'd' ? 32 : 64;
}

/// Integer arithmetic without a branch.
struct Arithmetic {
  Builder& builder;

  Register with(Op op, Register left, __int128 right) const {
    return builder.binary(op, left, builder.constant(builder.typeOf(left), right));
  }
  Register choose(Register condition, Register then, Register otherwise) const {
    const ir::Type type = builder.typeOf(then);
    const Register mask = builder.unary(Op::Negate, builder.convert(condition, type));
    const Register difference = builder.binary(Op::Xor, then, otherwise);
    return builder.binary(Op::Xor, otherwise, builder.binary(Op::And, mask, difference));
  }
  Register lesser(Register a, Register b) const {
    return choose(builder.binary(Op::Less, a, b), a, b);
  }
  Register greater(Register a, Register b) const {
    return choose(builder.binary(Op::Less, a, b), b, a);
  }
  Register wide(Register lane) const { return builder.convert(lane, offsetType); }
  /// The nearest value of a type of at most 32 bits.
  Register saturated(Register number, ir::Type type) const {
    const int64_t count = int64_t{1} << type.bits;
    const int64_t least = type.isSigned ? -count / 2 : 0;
    number = greater(wide(number), builder.constant(offsetType, least));
    return builder.convert(lesser(number, builder.constant(offsetType, least + count - 1)), type);
  }
  /// A count past the width shifts everything out.
  Register shifted(Op op, Register lane, Register count) const {
    const ir::Type type = builder.typeOf(lane);
    const ir::Type roomy = integer(64, type.isSigned);
    count = builder.convert(count, integer(32));
    const Register last = builder.constant(integer(32), type.bits - 1);
    const Register by = builder.convert(lesser(count, last), roomy);
    const Register result =
        builder.convert(builder.binary(op, builder.convert(lane, roomy), by), type);
    return type.isSigned
               ? result
               : choose(builder.binary(Op::Less, last, count), builder.constant(type, 0), result);
  }
};

} // namespace

std::optional<Register> FunctionLowering::intrinsic(const CallExpr* expression) {
  if (!expression->getDirectCallee() || expression->getNumArgs() == 0) return std::nullopt;
  StringRef name = expression->getDirectCallee()->getName();
  name.consume_front("__builtin_");
  name.consume_front("ia32_");
  const QualType type = expression->getType();
  const Arithmetic math{builder_};
  const auto lanesFrom = [&](unsigned argument, ir::Type lane = {}) {
    return lanesOf(expression->getArg(argument), lane);
  };
  const auto immediate = [&](unsigned argument) {
    return expression->getArg(argument)->EvaluateKnownConstInt(context_).getZExtValue();
  };
  const auto pairwise = [&](ir::Type lane,
                            llvm::function_ref<Register(Register, Register)> combine) {
    Lanes lanes = lanesFrom(0, lane);
    for (size_t at = 0; const Register other : lanesFrom(1, lane))
      lanes[at] = combine(lanes[at], other), ++at;
    return lanes;
  };
  const auto is = [&](std::initializer_list<StringRef> names) {
    return llvm::is_contained(names, name);
  };
  const bool hasIntegers = type->isVectorType() && type->hasIntegerRepresentation();

  Lanes lanes;
  if (is({"creal", "crealf", "cimag", "cimagf"}))
    return lanesFrom(0)[name.starts_with("cimag") ? 1 : 0];
  if (name.starts_with("vec_ext_")) return convert(lanesFrom(0).at(immediate(1)), type);
  if (is({"pmovmskb128", "pmovmskb256", "movmskps", "movmskpd"})) {
    Register mask = builder_.constant(integer(32), 0);
    for (unsigned at = 0; const Register lane : lanesFrom(0, integer(name[0] == 'p'       ? 8
                                                                     : name.back() == 's' ? 32
                                                                                          : 64,
                                                                     true))) {
      const Register bit = builder_.convert(math.with(Op::Less, lane, 0), integer(32));
      mask = builder_.binary(Op::Or, mask, math.with(Op::ShiftLeft, bit, at++));
    }
    return convert(mask, type);
  }
  if (is({"conj", "conjf"})) {
    lanes = lanesFrom(0);
    lanes[1] = builder_.unary(Op::Negate, lanes[1]);
  } else if (name == "complex") {
    lanes = argumentValues(expression);
  } else if (name.starts_with("vec_set_")) {
    lanes = lanesFrom(0);
    lanes.at(immediate(2)) =
        builder_.convert(value(expression->getArg(1)), builder_.typeOf(lanes[0]));
  } else if (is({"elementwise_min", "elementwise_max"}) && hasIntegers) {
    lanes = pairwise({}, [&](Register a, Register b) {
      return name.ends_with("min") ? math.lesser(a, b) : math.greater(a, b);
    });
  } else if (is({"elementwise_add_sat", "elementwise_sub_sat"}) && hasIntegers &&
             types_.size(type->castAs<VectorType>()->getElementType()) <= 4) {
    lanes = pairwise({}, [&](Register a, Register b) {
      const Register left = math.wide(a);
      return math.saturated(
          builder_.binary(name.contains("add") ? Op::Add : Op::Subtract, left, math.wide(b)),
          builder_.typeOf(a));
    });
  } else if (is({"pavgb128", "pavgw128"})) {
    lanes = pairwise(integer(bitsCalled(name[4])), [&](Register a, Register b) {
      const Register left = math.with(Op::Add, math.wide(a), 1);
      return builder_.convert(
          math.with(Op::ShiftRight, builder_.binary(Op::Add, left, math.wide(b)), 1),
          builder_.typeOf(a));
    });
  } else if (is({"pmulhw128", "pmulhuw128"})) {
    lanes = pairwise(integer(16, name == "pmulhw128"), [&](Register a, Register b) {
      const Register left = math.wide(a);
      return builder_.convert(
          math.with(Op::ShiftRight, builder_.binary(Op::Multiply, left, math.wide(b)), 16),
          integer(16));
    });
  } else if (is({"psadbw128", "pmaddwd128"})) {
    const bool multiplies = name == "pmaddwd128";
    const Lanes terms =
        pairwise(multiplies ? integer(16, true) : integer(8), [&](Register a, Register b) {
          const Register first = math.wide(multiplies ? a : math.greater(a, b));
          return builder_.binary(multiplies ? Op::Multiply : Op::Subtract, first,
                                 math.wide(multiplies ? b : math.lesser(a, b)));
        });
    for (size_t at = 0; at < terms.size();) {
      Register sum = terms[at];
      while (++at % (multiplies ? 2 : 8) != 0) sum = builder_.binary(Op::Add, sum, terms[at]);
      lanes.push_back(builder_.convert(sum, integer(multiplies ? 32 : 64)));
    }
  } else if (is({"packsswb128", "packssdw128", "packuswb128"})) {
    for (const unsigned argument : {0, 1})
      for (const Register lane : lanesFrom(argument, integer(bitsCalled(name[6]), true)))
        lanes.push_back(math.saturated(lane, integer(bitsCalled(name[7]), name[4] == 's')));
  } else if (is({"psllwi128", "pslldi128", "psllqi128", "psrlwi128", "psrldi128", "psrlqi128",
                 "psrawi128", "psradi128"})) {
    lanes = lanesFrom(0, integer(bitsCalled(name[4]), name[3] == 'a'));
    const Register count = value(expression->getArg(1));
    for (Register& lane : lanes)
      lane = math.shifted(name[2] == 'l' ? Op::ShiftLeft : Op::ShiftRight, lane, count);
  } else if (is({"pslldqi128_byteshift", "psrldqi128_byteshift"})) {
    const Lanes bytes = lanesFrom(0, integer(8));
    for (size_t at = 0; at < bytes.size(); ++at) {
      const size_t from = name[2] == 'l' ? at - immediate(1) : at + immediate(1);
      lanes.push_back(from < bytes.size() ? bytes[from] : builder_.constant(integer(8), 0));
    }
  } else if (is({"pshufd", "pshuflw", "pshufhw"})) {
    const Lanes given = lanes = lanesFrom(0);
    const size_t first = name == "pshufhw" ? 4 : 0;
    for (size_t at = 0; at < 4; ++at)
      lanes[first + at] = given[first + (immediate(1) >> 2 * at & 3)];
  } else {
    return std::nullopt;
  }
  return fromLanes(lanes, type);
}

} // namespace breakpath::frontend

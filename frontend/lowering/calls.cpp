// Calls, the builtins that need none, and atomics, which one thread cannot tell from plain
// accesses.
#include "frontend/lowering/function.h"

#include <clang/Basic/Builtins.h>
#include <llvm/ADT/StringSwitch.h>

namespace breakpath::frontend {

using namespace clang;

namespace {

/// For `__builtin_add_overflow`, `__builtin_umull_overflow` and their kin.
std::optional<Op> checkedOperation(StringRef name) {
  if (!name.starts_with("__builtin_") || !name.ends_with("_overflow")) return std::nullopt;
  if (name.contains("add")) return Op::Add;
  return name.contains("sub") ? Op::Subtract : Op::Multiply;
}

std::optional<Op> atomicOperation(StringRef name) {
  return llvm::StringSwitch<std::optional<Op>>(name)
      .Case("add", Op::Add)
      .Case("sub", Op::Subtract)
      .Cases("and", "nand", Op::And)
      .Case("or", Op::Or)
      .Case("xor", Op::Xor)
      .Default(std::nullopt);
}

} // namespace

Register FunctionLowering::call(const CallExpr* expression, const CallOptions& options) {
  if (unit_.isCpp()) return cppCall(expression, options);
  if (expression->getBuiltinCallee() != 0) {
    if (const std::optional<Register> result = builtin(expression, options.use)) return *result;
  }
  const QualType type = expression->getType();
  ir::Call call{.result = types_.passing(type)};
  const Expr* callee = expression->getCallee();
  const FunctionDecl* named = expression->getDirectCallee();
  if (named)
    call.callee = unit_.function(named);
  else
    call.pointer = value(callee);

  const unsigned count = expression->getNumArgs();
  bool isOdd = types_.travelsOddly(type, true);
  call.arguments.resize(count);
  for (unsigned step = 0; step < count; ++step) {
    const unsigned i = unit_.profile().evaluatesLastArgumentFirst ? count - 1 - step : step;
    call.arguments[i] = argument(expression->getArg(i));
    isOdd |= types_.travelsOddly(expression->getArg(i)->getType(), false);
  }
  std::erase_if(call.arguments,
                [](const ir::Argument& each) { return each.passing.type.kind == ir::Type::Void; });
  if (options.beforeCall) options.beforeCall();

  Register aggregate = none;
  if (types_.isAggregate(type)) aggregate = options.into == none ? temporary(type) : options.into;
  if (call.result.aggregateSize != 0) call.resultAddress = aggregate;
  if (isOdd && !(named && named->hasAttr<AlwaysInlineAttr>() && named->hasBody())) {
    // The call stays behind it, so that the analysis sees where the data goes.
    std::vector<Register> operands{aggregate};
    for (const ir::Argument& each : call.arguments) operands.push_back(each.value);
    builder_.native("a call that uses vector or x87 registers", std::move(operands));
    builder_.markContained();
  }
  const Register result = emitCall(std::move(call), options.use);
  return aggregate == none ? result : aggregate;
}

ir::Argument FunctionLowering::argument(const Expr* expression) {
  const Register passed = value(expression);
  if (unit_.isPointerUnion(expression->getType()))
    return {builder_.load(pointerType, passed), {.type = pointerType}};
  return {passed, types_.passing(expression->getType())};
}

Register FunctionLowering::emitCall(ir::Call call, Use use) {
  const ir::Node node{.op = Op::Call,
                      .type = call.result.aggregateSize == 0 ? call.result.type : ir::Type{},
                      .call = ir::CallId(builder_.function().calls.size())};
  call.node = builder_.nextNode();
  builder_.function().calls.push_back(std::move(call));
  if (use == Use::Value && node.type.kind != ir::Type::Void) return builder_.value(node);
  builder_.effect(node);
  return none;
}

std::vector<Register> FunctionLowering::argumentValues(const CallExpr* expression) {
  const unsigned count = expression->getNumArgs();
  std::vector<Register> values(count);
  for (unsigned step = 0; step < count; ++step) {
    const unsigned i = unit_.profile().evaluatesLastArgumentFirst ? count - 1 - step : step;
    values[i] = value(expression->getArg(i));
  }
  return values;
}

std::optional<Register> FunctionLowering::builtin(const CallExpr* expression, Use use) {
  const auto discardFrom = [&](unsigned first) {
    for (unsigned i = first; i < expression->getNumArgs(); ++i) discard(expression->getArg(i));
  };
  switch (expression->getBuiltinCallee()) {
  case Builtin::BI__builtin_expect:
  case Builtin::BI__builtin_expect_with_probability:
  case Builtin::BI__builtin_assume_aligned:
  case Builtin::BI__builtin_unpredictable:
  case Builtin::BI__builtin_extract_return_addr:
  case Builtin::BI__builtin_annotation: {
    if (use == Use::Discarded) break;
    const Register first = value(expression->getArg(0));
    discardFrom(1);
    return first;
  }
  case Builtin::BI__builtin_prefetch:
  case Builtin::BI__builtin_va_end:
  case Builtin::BI__sync_synchronize:
  case Builtin::BI__atomic_thread_fence:
  case Builtin::BI__atomic_signal_fence:
  case Builtin::BI__c11_atomic_thread_fence:
  case Builtin::BI__c11_atomic_signal_fence: break;
  case Builtin::BI__builtin_assume: return none;
  case Builtin::BI__builtin_constant_p: return builder_.constant(intType, 0);
  case Builtin::BI__builtin_addressof: return addressOf(object(expression->getArg(0)));
  case Builtin::BI__builtin_object_size:
  case Builtin::BI__builtin_dynamic_object_size: {
    const bool wantsLeast = expression->getArg(1)->EvaluateKnownConstInt(context_)[1];
    return builder_.size(wantsLeast ? 0 : UINT64_MAX);
  }
  case Builtin::BIalloca:
  case Builtin::BI__builtin_alloca:
  case Builtin::BI__builtin_alloca_uninitialized:
  case Builtin::BI__builtin_alloca_with_align:
    return allocate(valueAs(expression->getArg(0), sizeType), "alloca");
  case Builtin::BIva_start:
  case Builtin::BI__builtin_va_start:
  case Builtin::BI__builtin_stdarg_start:
    builder_.effect({.op = Op::VaStart, .type = pointerType, .a = value(expression->getArg(0))});
    return none;
  case Builtin::BI__builtin_va_copy: {
    const std::vector<Register> lists = argumentValues(expression);
    builder_.copyBytes(lists[0], lists[1], types_.size(context_.getBuiltinVaListType()));
    return none;
  }
  // Both compilers expand these in place.
  case Builtin::BIcreal:
  case Builtin::BIcrealf:
  case Builtin::BIcimag:
  case Builtin::BIcimagf:
  case Builtin::BIconj:
  case Builtin::BIconjf: return intrinsic(expression);
  // What these do depends on the frames and the code that the compiler laid out.
  case Builtin::BI__builtin_unreachable:
  case Builtin::BI__builtin_frame_address:
  case Builtin::BI__builtin_return_address:
  case Builtin::BI__builtin_setjmp:
  case Builtin::BI__builtin_longjmp: return native(expression);
  default: {
    const StringRef name = expression->getDirectCallee()->getName();
    if (const std::optional<Op> op = checkedOperation(name))
      return checkedArithmetic(expression, *op);
    if (name.starts_with("__sync_")) return syncBuiltin(expression, name);
    if (name.starts_with("__builtin_ia32_") || name.starts_with("__builtin_elementwise_") ||
        name == "__builtin_complex")
      return native(expression);
    return std::nullopt;
  }
  }
  discardFrom(0);
  return none;
}

Register FunctionLowering::checkedArithmetic(const CallExpr* expression, Op op) {
  const QualType resultType = expression->getArg(2)->getType()->getPointeeType();
  const ir::Type left = types_.scalar(expression->getArg(0)->getType());
  const ir::Type right = types_.scalar(expression->getArg(1)->getType());
  const ir::Type narrow = types_.scalar(resultType);
  const uint8_t widest = std::max({left.bits, right.bits, narrow.bits});
  if (std::min({left.bits, right.bits, narrow.bits}) == 0 || widest > 64 ||
      resultType->isBooleanType())
    return native(expression);

  // Twice the width holds every result but the sign of the largest unsigned products, and those
  // differ from any extended narrow value all the same. Unsigned arithmetic trips no check.
  const ir::Type wide{ir::Type::Integer, static_cast<uint8_t>(widest > 32 ? 128 : 64), false};
  const std::vector<Register> values = argumentValues(expression);
  const Register first = builder_.convert(values[0], wide);
  const Register exact = builder_.binary(op, first, builder_.convert(values[1], wide));
  const Register kept = builder_.convert(exact, narrow);
  builder_.store(values[2], kept);
  const Register overflows = builder_.binary(Op::NotEqual, exact, builder_.convert(kept, wide));
  return builder_.convert(overflows, types_.scalar(expression->getType()));
}

Register FunctionLowering::nextArgument(const VAArgExpr* expression) {
  const QualType type = expression->getType();
  evaluateLengths(type);
  const Register list = value(expression->getSubExpr());
  const ir::Passing passing = types_.passing(type);
  if (passing.type.kind == ir::Type::Void) return temporary(type);
  return builder_.value({.op = Op::VaArg,
                         .type = passing.type,
                         .a = list,
                         .byteCount = static_cast<int64_t>(passing.aggregateSize)});
}

Register FunctionLowering::update(const Object& target, StringRef operation, Register operand,
                                  bool yieldsNew) {
  const Op op = *atomicOperation(operation);
  const Register old = load(target);
  const ir::Type type = builder_.typeOf(old);
  // Atomic arithmetic wraps.
  const ir::Type wrapping{ir::Type::Integer, type.bits, false};
  const Register left = builder_.convert(old, wrapping);
  Register changed = builder_.binary(op, left, builder_.convert(operand, wrapping));
  if (operation == "nand") changed = builder_.unary(Op::Complement, changed);
  changed = builder_.convert(changed, type);
  store(target, changed);
  return builder_.hide(yieldsNew ? changed : old);
}

/// One bit: was it equal? If not, `old` goes to `failureAddress`, if there is one.
Register FunctionLowering::swapIfEqual(const Object& target, Register old, Register expected,
                                       Register desired, Register failureAddress) {
  const Register isEqual = builder_.binary(Op::Equal, old, expected);
  const Label success = builder_.newLabel();
  const Label failure = builder_.newLabel();
  const Label done = builder_.newLabel();
  builder_.branch(isEqual, success, failure, Builder::Origin::Implicit);
  builder_.bind(success);
  store(target, desired);
  builder_.jump(done);
  builder_.bind(failure);
  if (failureAddress != none) builder_.store(failureAddress, old);
  builder_.bind(done);
  return isEqual;
}

Register FunctionLowering::atomic(const AtomicExpr* expression) {
  StringRef name = expression->getOpAsString();
  const bool isC11 = name.consume_front("__c11_atomic_");
  const QualType type = expression->getValueType();
  const ir::Type scalar = types_.scalar(type);
  const bool yieldsNew = name.ends_with("_fetch");
  if (!isC11) name.consume_front("__atomic_");
  const bool updates = name.consume_front("fetch_") || name.consume_back("_fetch");
  const bool isSimple = scalar.kind == ir::Type::Integer || (type->isPointerType() && !updates);
  if (!isSimple || (updates && !atomicOperation(name)) || name.starts_with("__"))
    return native(expression);

  const Object target = objectAt(value(expression->getPtr()), type);
  if (name != "init") discard(expression->getOrder());
  if (updates) return update(target, name, value(expression->getVal1()), yieldsNew);
  // GCC's generic forms take and give their values through pointers.
  const bool isIndirect = !isC11 && !name.consume_back("_n");
  const auto operand = [&](const Expr* given) {
    return isIndirect ? builder_.load(scalar, value(given)) : value(given);
  };
  if (expression->isCmpXChg()) {
    const Register expected = value(expression->getVal1());
    const Register desired = operand(expression->getVal2());
    const Register old = load(target);
    const Register swapped =
        swapIfEqual(target, old, builder_.load(scalar, expected), desired, expected);
    return builder_.convert(swapped, types_.scalar(expression->getType()));
  }
  const Register stored = name == "load" ? none : operand(expression->getVal1());
  const Register old = name == "load" || name == "exchange" ? builder_.hide(load(target)) : none;
  if (stored != none) store(target, stored);
  if (!isIndirect || old == none) return old;
  builder_.store(value(name == "load" ? expression->getVal1() : expression->getVal2()), old);
  return none;
}

Register FunctionLowering::syncBuiltin(const CallExpr* expression, StringRef name) {
  name = name.drop_front(StringRef("__sync_").size()).rtrim("_0123456789");
  const bool yieldsNew = name.consume_back("_and_fetch");
  const bool updates = yieldsNew || name.consume_front("fetch_and_");
  const QualType type = expression->getArg(0)->getType()->getPointeeType();
  if (types_.isAggregate(type) || (updates && (!atomicOperation(name) || type->isPointerType())))
    return native(expression);

  const std::vector<Register> values = argumentValues(expression);
  const Object target = objectAt(values[0], type);
  if (updates) return update(target, name, values[1], yieldsNew);
  if (name == "lock_release") {
    store(target, builder_.constant(types_.scalar(type), 0));
    return none;
  }
  const Register old = builder_.hide(load(target));
  if (!name.ends_with("compare_and_swap")) {
    store(target, values[1]);
    return old;
  }
  const Register swapped = swapIfEqual(target, old, values[1], values[2], none);
  return name.starts_with("val") ? old
                                 : builder_.convert(swapped, types_.scalar(expression->getType()));
}

} // namespace breakpath::frontend

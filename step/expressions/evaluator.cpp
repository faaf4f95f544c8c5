// Names, literals and places.
#include "step/expressions/evaluator.h"

#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/values/pointers.h"
#include "step/syntax/command_error.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

namespace breakpath::step {
namespace {

using interp::ObjectId;
using interp::Term;
using interp::Value;

/// Provisional memory that no frame reaches, for the arrays that only an expression has.
constexpr uint64_t scratchStart = interp::provisionalStart + (uint64_t{1} << 50);

template <typename Float>
solver::Bits bitsOf(long double number) {
  const auto rounded = static_cast<Float>(number);
  solver::Bits bits = 0;
  std::memcpy(&bits, &rounded, sizeof rounded);
  return bits;
}

} // namespace

Operand Evaluator::evaluate(const Syntax& syntax) {
  switch (syntax.kind) {
  case Syntax::Literal: return literal(syntax.token);
  case Syntax::Name: return name(syntax.token.text);
  case Syntax::Unary: return unary(syntax);
  case Syntax::Binary: return binary(syntax);
  case Syntax::Choice: return choice(syntax);
  case Syntax::Member: return member(syntax);
  case Syntax::Call: return call(syntax);
  case Syntax::Cast:
    return converted(evaluate(syntax.operands[0]), symbols.typeOf(frame(), syntax.type));
  case Syntax::SizeOfType:
    return {&integer(64, false), {symbols.typeOf(frame(), syntax.type).size}};
  case Syntax::Index: break;
  }
  Operand array = evaluate(syntax.operands[0]), index = evaluate(syntax.operands[1]);
  if (array.type->isInteger()) std::swap(array, index);
  if (const auto sequence = sequenceOf(array)) array = sequence->first;
  if (array.type->kind != Type::Array && array.type->kind != Type::Pointer)
    throw CommandError(fmt::format("a value of type `{}` cannot be indexed", array.type->name));
  if (!index.type->isInteger()) throw CommandError("an index must be an integer");
  return elementOf(array, converted(index, integer(64)).value);
}

Operand Evaluator::literal(const Token& token) {
  if (token.kind == Token::Integer)
    return number(integer(token.bits, token.isSigned), path.constant(token.value, token.bits));
  if (token.kind == Token::Float)
    return number(symbols.types.floating(token.bits),
                  path.constant(token.bits == 32   ? bitsOf<float>(token.real)
                                : token.bits == 64 ? bitsOf<double>(token.real)
                                                   : bitsOf<long double>(token.real),
                                token.bits));
  std::vector<Term> bytes;
  for (const char byte : token.text + '\0')
    bytes.push_back(path.constant(static_cast<uint8_t>(byte), 8));
  return arrayWith(integer(8), bytes);
}

Operand Evaluator::arrayWith(const Type& element, const std::vector<Term>& values) {
  const Type& type = symbols.types.arrayOf(element, values.size());
  const uint64_t address = scratchStart + std::exchange(scratchUsed_, scratchUsed_ + type.size + 1);
  for (size_t i = 0; i < values.size(); ++i)
    path.state.memory.poke(address + i * element.size, element.size,
                           Value::of(values[i].resize(element.bits()).expr()));
  return {
      &type,
      Value::startOf(interp::libraryBlock(path, address, type.size, "an array of the expression")),
      true};
}

std::optional<Operand> Evaluator::inputNamed(const std::string& name) {
  const CurrentInput::Part* part = debuggee.input.findPart(name);
  const std::vector<solver::Expr> variables =
      part ? std::vector(part->string->bytes.all().begin(), part->string->bytes.all().end())
           : debuggee.input.drawn(name, path.state.input);
  if (!part && variables.empty()) return std::nullopt;
  std::vector<Term> values;
  values.reserve(variables.size());
  for (const solver::Expr variable : variables) values.push_back(path.term(variable));
  // As formulas are printed.
  const unsigned width = values.empty() ? 8 : values[0].width();
  return arrayWith(width <= 8 ? integer(8, false) : integer(width > 32 ? 64 : 32, width < 32),
                   values);
}

Operand Evaluator::name(const std::string& name) {
  const std::optional<Variable> variable = symbols.find(frame(), name);
  if (variable && variable->local != ir::none) return evaluate(*variable);
  if (const auto self = symbols.find(frame(), "this");
      self && symbols.typeOf(frame(), *self).target &&
      symbols.typeOf(frame(), *self).target->kind == Type::Record)
    if (const auto found = findMember(targetOf(evaluate(*self)), name)) return *found;
  if (variable && debuggee.environment.image.global(variable->global).begin.value != 0)
    return evaluate(*variable);
  if (const auto [type, value] = symbols.debug.constant(Symbols::codeOf(frame()), name); type)
    return number(*type, path.constant(value, type->bits()));
  if (variable) return evaluate(*variable);
  if (const auto input = inputNamed(name)) return *input;
  const auto& functions = debuggee.program.functions;
  if (const auto function = std::ranges::find(functions, name, &ir::Function::name);
      function != functions.end())
    if (const auto address = debuggee.environment.image.addresses.pointerTo(
            ir::FunctionId(function - functions.begin())))
      return {&symbols.types.pointerTo(symbols.types.add({Type::Function, "void ()"})),
              {address->value}};
  symbols.refuse(frame(), name);
}

Operand Evaluator::evaluate(const Variable& variable) {
  if (variable.local == ir::none &&
      debuggee.environment.image.global(variable.global).begin.value == 0)
    throw CommandError(fmt::format("the compiler has left `{}` out of the binary", variable.name));
  Operand place{&symbols.typeOf(frame(), variable),
                Value::startOf(variable.local == ir::none
                                   ? ObjectId(ObjectId::Global, variable.global)
                                   : ObjectId(ObjectId::Local, frame().serial, variable.local)),
                true};
  const ir::Local* local =
      variable.local == ir::none ? nullptr : &frame().function().locals[variable.local];
  if (local &&
      (local->isVariableLength || (local->isIndirect && place.type->kind != Type::Reference))) {
    if (interp::Region(path, place.value, interp::Access::Read).isUninitialized(0))
      throw CommandError(fmt::format("`{}` is not made yet", variable.name));
    place.value = interp::withObject(path, interp::load(path, place.value, interp::pointerType));
  }
  if (const Type* element = place.type->target; place.type->kind == Type::Array &&
                                                place.type->count == 0 && element->size > 0 &&
                                                place.value.object)
    place.type = &symbols.types.arrayOf(
        *element, path.evaluate(extentOf(path, place.value.object).size) / element->size);
  return throughReference(place);
}

Operand Evaluator::throughReference(const Operand& operand) {
  if (operand.type->kind != Type::Reference) return operand;
  if (interp::Region(path, operand.value, interp::Access::Read).isUninitialized(0))
    throw CommandError("the reference is not bound yet");
  return {operand.type->target, interp::load(path, operand.value, interp::pointerType), true};
}

Operand Evaluator::valueOf(const Operand& operand) {
  const Type& type = *operand.type;
  if (type.kind == Type::Array) return {&symbols.types.pointerTo(*type.target), operand.value};
  if (type.kind == Type::Function) return {&symbols.types.pointerTo(type), operand.value};
  if (!type.isScalar())
    throw CommandError(fmt::format("a value of type `{}` is no number or pointer", type.name));
  if (!operand.isPlace) return operand;
  if (operand.bitSize == 0) return {&type, interp::load(path, operand.value, type.scalar())};
  const Operand field{&type, interp::loadBits(path, operand.value,
                                              {.type = type.scalar(),
                                               .bitCount = operand.bitSize,
                                               .firstBit = operand.firstBit})};
  return type.kind == Type::Integer && operand.bitSize < 32 ? converted(field, integer()) : field;
}

Term Evaluator::termOf(const Operand& operand) {
  const Operand loaded = valueOf(operand);
  return path.term(loaded.value, loaded.type->bits());
}

Term Evaluator::truthOf(const Operand& operand) {
  const Operand loaded = valueOf(operand);
  const ObjectId object = loaded.value.object;
  if (object && object.kind() != ObjectId::Null) return path.boolean(true);
  const Term term = termOf(loaded);
  return loaded.type->kind == Type::Float ? !term.apply(solver::Op::FloatEqual, term.like(0))
                                          : term != 0;
}

Operand Evaluator::elementOf(const Operand& array, const Value& index) {
  const Operand pointer = valueOf(array);
  const Type& element = *pointer.type->target;
  if (element.size == 0)
    throw CommandError(fmt::format("the size of `{}` is not known", element.name));
  return {&element, interp::advance(path, pointer.value, index, static_cast<int64_t>(element.size)),
          true};
}

Operand Evaluator::targetOf(const Operand& pointer) {
  if (const auto held = pointerIn(pointer)) return targetOf(*held);
  if (pointer.type->kind != Type::Pointer && pointer.type->kind != Type::Array)
    throw CommandError(fmt::format("a value of type `{}` is not a pointer", pointer.type->name));
  const Operand loaded = valueOf(pointer);
  if (loaded.type->target->kind == Type::Void) throw CommandError("a `void *` needs a cast first");
  return {loaded.type->target, loaded.value, true};
}

Operand Evaluator::memberOf(const Operand& record, const Type::Member& member) {
  return throughReference({member.type, interp::member(path, record.value, member.bitOffset / 8),
                           true, static_cast<unsigned>(member.bitOffset % 8), member.bitSize});
}

std::optional<Operand> Evaluator::findMember(const Operand& record, const std::string& name) {
  if (record.type->kind != Type::Record) return std::nullopt;
  const auto& members = record.type->members();
  if (const auto own = std::ranges::find(members, name, &Type::Member::name); own != members.end())
    return memberOf(record, *own);
  for (const Type::Member& member : members)
    if (member.name.empty())
      if (const auto inner = findMember(memberOf(record, member), name)) return inner;
  return std::nullopt;
}

Operand Evaluator::member(const Syntax& syntax) {
  const Syntax& owner = syntax.operands[0];
  const std::string& wanted = syntax.token.text;
  if (owner.kind == Syntax::Name && wanted == "length" && !symbols.find(frame(), owner.token.text))
    if (const CurrentInput::Part* part = debuggee.input.findPart(owner.token.text))
      return number(integer(), path.term(part->string->length));
  Operand record = evaluate(owner);
  // As in gdb, a dot goes through a pointer too.
  if (record.type->kind == Type::Pointer) record = targetOf(record);
  if (const auto found = findMember(record, wanted)) return *found;
  throw CommandError(fmt::format("`{}` has no member `{}`", record.type->name, wanted));
}

} // namespace breakpath::step

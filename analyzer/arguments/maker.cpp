// Calls, and numbers.
#include "analyzer/arguments/maker.h"

#include "analyzer/arguments/names.h"
#include "analyzer/arguments/observations.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using api::Function;
using api::Type;
using suite::NumberFormat;
using suite::Slot;

/// Less one that only counts the others.
std::vector<api::Enumerator> valuesOf(const Type& type) {
  std::vector<api::Enumerator> values;
  for (const api::Enumerator& each : type.enumerators)
    if (llvm::none_of(values, [&](const auto& other) { return other.value == each.value; }))
      values.push_back(each);
  if (values.size() > 1 && values.back().value == values[values.size() - 2].value + 1 &&
      hasWord(llvm::StringRef(values.back().name).rsplit("::").second.empty()
                  ? values.back().name
                  : llvm::StringRef(values.back().name).rsplit("::").second.str(),
              "count num max last total"))
    values.pop_back();
  return values;
}

std::string replaced(std::string text, const std::string& old, const std::string& now) {
  for (size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += now.size())
    text.replace(at, old.size(), now);
  return text;
}

/// So that a postfix operator can follow.
std::string operand(const std::string& code) {
  return code.starts_with('*') ? '(' + code + ')' : code;
}

} // namespace

api::TypeRef pointerTo(const api::TypeRef& type) {
  const bool needsParentheses = type->kind != Type::Pointer && !type->after.empty();
  return std::make_shared<Type>(Type{.kind = Type::Pointer,
                                     .before = type->before + (needsParentheses ? "(*" : "*"),
                                     .after = (needsParentheses ? ")" : "") + type->after,
                                     .size = sizeof(void*),
                                     .inner = type});
}

bool isPlainNumber(const Type& type) {
  return type.kind == Type::Void || ((type.kind == Type::Integer || type.kind == Type::Float) &&
                                     type.size <= sizeof(uint64_t));
}

Maker::Maker(const api::Api& api, const Function& target)
    : progress{PlanBuilder(api.names)}, api_(api), target_(target),
      effects_(api.effectsOf(target)) {}

std::optional<Unmakeable> Maker::attempt(const std::function<void()>& work) {
  const Progress before = progress;
  try {
    work();
    return std::nullopt;
  } catch (const Unmakeable& failure) {
    progress = before;
    return failure;
  }
}

bool Maker::isOwn(const Argument& argument) const {
  return progress.creating.empty() && progress.owners.empty() && argument.place.empty() &&
         !argument.isTemporary;
}

void Maker::assume(const Argument& argument, const std::string& text) {
  if (progress.creating.empty())
    builder_.assume(argument.key + text.substr(0, text.find_first_of("`$")),
                    fmt::format("`{}` {}", argument.label, text));
}

Argument Maker::partOf(const Argument& whole, api::TypeRef type, const std::string& suffix,
                       const std::string& place) {
  Argument part{{.name = whole.name.empty() ? suffix : whole.name,
                 .type = std::move(type),
                 .key = whole.key + '*'}};
  part.usage = {.isRead = true, .isFreed = whole.usage.isFreed};
  part.variable = builder_.variable(whole.variable + '_' + suffix);
  part.place = place;
  part.isTemporary = true;
  part.label = replaced(place, whole.variable, whole.label);
  return part;
}

Value Maker::number(const Argument& argument) {
  const Type& type = *argument.type;
  const std::string& name = argument.variable;
  size_t slot = 0;
  if (const std::vector<api::Enumerator> values = valuesOf(type); !values.empty()) {
    Slot choice{.kind = Slot::Choice,
                .name = name,
                .type = type.spelling(),
                .size = values.size() < UINT8_MAX ? 1U : 2U,
                .isSequence = true};
    for (const auto& [index, each] : llvm::enumerate(values)) {
      choice.choices.push_back(each.name);
      choice.isSequence &= each.value == values[0].value + static_cast<int64_t>(index);
    }
    if (choice.type.find("(unnamed") != std::string::npos) choice.type = "int";
    assume(argument, "is one of the enumerators of its type");
    slot = builder_.add(std::move(choice));
  } else if (type.kind == Type::Bool) {
    slot = builder_.add({.kind = Slot::Choice,
                         .name = name,
                         .type = "bool",
                         .size = 1,
                         .choices = {"false", "true"},
                         .isSequence = true});
  } else if (argument.bits > 0 && argument.bits < 32) {
    slot = builder_.count(name, (uint64_t{1} << (argument.bits - type.isSigned)) - 1);
  } else if ((!progress.creating.empty() || target_.role == Function::Constructor) &&
             type.kind == Type::Integer && type.size > 1 && isSize(measureOf(argument.name))) {
    constexpr uint64_t largestCapacity = 16;
    const uint64_t least = progress.creating.empty() ? 0 : 1;
    slot = builder_.count(name, largestCapacity, least);
    const std::string words =
        fmt::format("`{}` is {}..{}{}", argument.label, least, largestCapacity,
                    least > 0 ? " where an object is made" : "");
    builder_.assume(words, words);
  } else {
    const bool isFloat = type.kind == Type::Float;
    const bool isOdd = type.size > sizeof(uint64_t) || type.kind == Type::Enum;
    const uint64_t size = std::min(type.size, sizeof(uint64_t));
    slot = builder_.add({.name = name,
                         .type = !isOdd ? type.spelling()
                                 : isFloat
                                     ? "double"
                                     : fmt::format("{}int{}_t", type.isSigned ? "" : "u", 8 * size),
                         .format = isFloat         ? NumberFormat::Float
                                   : type.isSigned ? NumberFormat::Signed
                                                   : NumberFormat::Unsigned,
                         .size = size});
    if (type.size > size) assume(argument, "fits into 64 bits");
    if (type.kind == Type::Enum)
      return {fmt::format("({}){}", type.spelling(), valueOf(slot)), valueOf(slot)};
  }
  return {valueOf(slot), valueOf(slot)};
}

Value Maker::make(const Argument& argument) {
  const Type& type = *argument.type;
  if (type.isNumber()) return number(argument);
  if (type.kind == Type::Pointer) return orNull(argument, [&] { return pointer(argument); });
  if (type.kind == Type::Array) return array(argument, false);
  if (type.kind == Type::Reference && argument.place.empty()) {
    if (!type.inner->record.empty()) return objectItself(argument, type.inner);
    if (type.inner->kind == Type::Function) return stub(argument, *type.inner);
    Argument address = argument;
    address.type = pointerTo(type.inner);
    address.mayBeNull = false;
    if (type.inner->kind == Type::Array) {
      const Value value = single(address);
      return {'*' + value.code, value.shown};
    }
    if (type.inner->kind == Type::Pointer && !type.inner->isConst)
      return {'*' + single(address).code, argument.label};
    address.type = type.inner;
    return make(address);
  }
  if (!type.standardName.empty()) return standard(argument, type);
  const api::Record* record = api_.recordOf(type);
  if (record && !argument.place.empty())
    return {"",
            record->isAggregate
                ? fill(argument, *record,
                       argument.name.empty() ? argument.place : operand(argument.place) + '.', {})
                : ""};
  if (record) return objectItself(argument, argument.type);
  throw Unmakeable{fmt::format("`{}` has the type `{}`", argument.label, type.spelling())};
}

void Maker::assign(const Argument& argument, const Value& value) {
  if (value.code.empty()) return;
  const bool isConstMember = argument.type->isConst && !argument.key.ends_with('*');
  builder_.step(fmt::format(
      "{} = {};",
      isConstMember ? fmt::format("*({})&{}", pointerTo(argument.type)->spelling(), argument.place)
                    : argument.place,
      value.code));
}

void Maker::makeAll(const std::vector<Argument>& arguments, Values& values) {
  const std::vector<Extent> extents = relate(arguments);
  const auto tolerantly = [&](size_t index, const std::function<void()>& work) {
    const Argument& each = arguments[index];
    const bool isUnused = !each.place.empty() && !effects_.usedMembers.contains(each.key);
    if (!isUnused && !each.mayBeNull && !each.hasDefault) return work();
    const Values before = values;
    const std::optional<Unmakeable> failure = attempt(work);
    if (!failure) return;
    values = before;
    values[index] = each.mayBeNull ? Value{"NULL", "NULL"} : Value{};
    if (!isUnused)
      assume(each, fmt::format("{}, because {}", each.mayBeNull ? "is null" : "has its default",
                               failure->reason));
  };
  Counts counts;
  for (size_t index = 0; index < arguments.size(); ++index)
    if (!values[index] && (extents[index].isKnown() || !extents[index].positions.empty()))
      tolerantly(index, [&] {
        Counts more = counts;
        block(arguments, index, extents[index], values, more);
        counts = more;
      });
  for (size_t index = 0; index < arguments.size(); ++index)
    if (!values[index]) tolerantly(index, [&] { values[index] = make(arguments[index]); });
}

void Maker::makeParameters(const std::vector<Argument>& parameters, Values& values) {
  // In `read(&at, end)`, what belongs to the end or the length is the pointer that `at` leads to.
  std::vector<Argument> direct = parameters;
  for (Argument& each : direct) {
    const api::TypeRef inner = each.type->inner;
    if (each.type->kind != Type::Pointer || inner->kind != Type::Pointer || !holdsBytes(*inner) ||
        inner->inner->kind == Type::Void || !each.usage.isRead || each.usage.isIndexed ||
        each.usage.extent > 0)
      continue;
    each.type = inner;
    each.variable = builder_.variable(each.variable + "_value");
    each.label.insert(0, "*");
    each.usage = {.isRead = true, .isIndexed = true, .isString = inner->inner->isCharacter};
    each.mayBeNull = false;
    // The function may put another block in its place.
    if (!inner->inner->isConst) builder_.plan.ownsBlocks = false;
  }
  makeAll(direct, values);
  for (const auto& [parameter, made, value] : llvm::zip(parameters, direct, values)) {
    if (made.type == parameter.type || value->code.empty()) continue;
    builder_.step(fmt::format("*{} = {};", allocate(parameter), value->code));
    value = {parameter.variable, fmt::format("&({}){{{}}}", made.type->spelling(), value->shown)};
  }
}

std::vector<Argument> Maker::parametersOf(const Function& function) {
  std::vector<Argument> parameters;
  for (const api::Variable& each : function.parameters) {
    Argument& added = parameters.emplace_back(Argument{each, api_.usageOf(each)});
    added.label = each.name.empty() ? fmt::format("argument{}", parameters.size()) : each.name;
    added.variable = builder_.variable(added.label);
    const bool isHolder = each.type->inner && each.type->inner->kind == Type::Pointer;
    if ((added.usage.isWrittenFirst || (isHolder && added.usage.isWritten)) &&
        hasWord(each.name, "out output result res ret"))
      added.usage.isRead = false;
    added.mayBeNull = each.type->kind == Type::Pointer && added.usage.isTested;
    if (added.usage.isFreed) builder_.plan.ownsBlocks = false;
  }
  return parameters;
}

/// Puts the value into a variable, which a precondition and a test can name.
Value Maker::pass(const Argument& parameter, Value value, const Function& function) {
  const Type& declared = *parameter.type;
  const Type& type = declared.kind == Type::Reference ? *declared.inner : declared;
  if (!value.code.starts_with('*') && type.record.empty() && type.kind != Type::Function) {
    builder_.bind(type.declare(parameter.variable), parameter.variable, value.code);
    value.code = parameter.variable;
  }
  if (&function == &target_)
    observeArgument(parameter, operand(value.code), api_, target_, builder_.plan);
  return value;
}

void Maker::require(const Function& function, const std::vector<Argument>& parameters,
                    const std::vector<std::string>& names, const std::string& self) {
  std::vector<std::string> conditions = slicesOf(parameters);
  llvm::append_range(conditions, function.preconditions);
  for (const std::string& condition : conditions) {
    std::string code = replaced(condition, "$this$", operand(self));
    std::string words = replaced(replaced(condition, "$this$.", ""), "(&$this$)", "this");
    for (size_t index = 0; index < names.size(); ++index) {
      code = replaced(code, fmt::format("${}$", index), names[index]);
      words = replaced(words, fmt::format("${}$", index), parameters[index].label);
    }
    if (words.find('$') != std::string::npos) continue;
    builder_.step(code, suite::Step::Precondition);
    builder_.assume(
        words,
        llvm::is_contained(function.preconditions, condition)
            ? fmt::format("`{}` holds, as `{}` asserts at its entry", words, function.shortName)
            : fmt::format("`{}` holds, as the function does not test for that", words));
  }
}

bool Maker::isOfTargetsObject(const Function& function) const {
  return progress.self && function.role == Function::Method &&
         function.owner->record == target_.owner->record;
}

Value Maker::call(const Function& function, const std::map<size_t, Value>& given) {
  if (function.isTemplate) throw Unmakeable{"it is a template"};
  if (function.isVariadic) throw Unmakeable{"it takes any number of arguments"};
  progress.called.push_back(&function);
  builder_.plan.callsPrivateMembers |= function.isPrivate;
  const std::vector<Argument> parameters = parametersOf(function);
  Value self;
  Value result{function.name, function.name};
  if (function.role == Function::Constructor)
    result.code = result.shown = function.owner->spelling();
  if (function.role == Function::Method) {
    Argument object{{.name = "self", .type = function.owner, .key = function.key},
                    {.isRead = true}};
    object.variable = builder_.variable("self");
    object.label = "*this";
    self = isOfTargetsObject(function) ? *progress.self : objectItself(object, function.owner);
    if (&function == &target_) progress.self = self;
    const bool needsCast = function.isConst && function.isOverloaded;
    result = {fmt::format("{}.{}",
                          needsCast ? fmt::format("static_cast<const {} &>({})",
                                                  function.owner->spelling(), self.code)
                                    : operand(self.code),
                          function.shortName),
              operand(self.shown) + '.' + function.shortName};
    if (&function == &target_ && !function.isConst) {
      object.type = pointerTo(function.owner);
      object.usage.isWritten = true;
      observeArgument(object, "(&" + self.code + ')', api_, target_, builder_.plan);
    }
  }

  Values values(parameters.size());
  for (const auto& [index, value] : given) values[index] = value;
  makeParameters(parameters, values);
  std::vector<std::string> names, codes, shown;
  for (const auto& [index, each] : llvm::enumerate(parameters)) {
    // It has a default, and so have those after it.
    if (values[index]->code.empty()) break;
    const Value value =
        given.contains(index) ? *values[index] : pass(each, *values[index], function);
    names.push_back(operand(value.code));
    const Type& type = *each.type;
    const bool moves = function.isCpp && (type.kind == Type::Record || type.isRvalue);
    const bool needsCast = function.isOverloaded && type.inner && type.inner->isConst;
    codes.push_back(moves       ? fmt::format("std::move({})", value.code)
                    : needsCast ? fmt::format("static_cast<{}>({})", type.spelling(), value.code)
                                : value.code);
    shown.push_back(value.shown);
  }
  require(function, parameters, names, self.code);
  return {fmt::format("{}({})", result.code, llvm::join(codes, ", ")),
          fmt::format("{}({})", result.shown, llvm::join(shown, ", "))};
}

} // namespace breakpath::analyzer

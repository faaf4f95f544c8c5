// Pointers that have no length beside them.
#include "analyzer/arguments/maker.h"

#include "analyzer/arguments/names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <fmt/core.h>

namespace breakpath::analyzer {

using api::Type;

/// The driver has to write to what the function only reads.
static api::TypeRef writable(const api::TypeRef& pointer) {
  return pointer->inner->isConst ? pointerTo(pointer->inner) : pointer;
}

std::string Maker::bindPointer(const Argument& argument, const std::string& value, bool needsCast) {
  const api::TypeRef type = writable(argument.type);
  needsCast &= type->inner->kind != Type::Void;
  builder_.bind(type->declare(argument.variable), argument.variable,
                needsCast ? fmt::format("({}){}", type->spelling(), value) : value);
  return argument.variable;
}

Value Maker::orNull(const Argument& argument, const std::function<Value()>& work) {
  // A null pointer would only make a creator fail.
  if (!argument.mayBeNull || !progress.creating.empty()) {
    builder_.hasPointers |= progress.creating.empty();
    return work();
  }
  const size_t isThere = builder_.flag("has_" + argument.variable);
  bindPointer(argument, "NULL", false);
  builder_.under(isThere, [&] {
    const Value value = work();
    bindPointer(argument, value.code, false);
    builder_[isThere].choices = {value.shown, "NULL"};
  });
  return {argument.variable, valueOf(isThere)};
}

Value Maker::pointer(const Argument& argument) {
  const Type& pointee = *argument.type->inner;
  const api::Usage& usage = argument.usage;
  if (pointee.kind == Type::Function) return stub(argument, pointee);
  if (pointee.standardName == "FILE") return stream(argument);
  if (pointee.standardName == "va_list") throw Unmakeable{"it takes a `va_list`"};
  if (pointee.kind == Type::Void) {
    if (!kindOf(*argument.type).empty())
      if (const std::optional<Value> handle = created(argument, false, false)) return *handle;
    if (usage.castTo && usage.castTo->inner->kind != Type::Function) {
      Argument typed = argument;
      typed.type = usage.castTo;
      typed.variable = builder_.variable(argument.variable + "_object");
      typed.isTemporary = true;
      const Value value = pointer(typed);
      return {bindPointer(argument, value.code, false), value.shown};
    }
    if (usage.isFreed && !usage.isRead) builder_.plan.leaks = true;
    return loneBlock(argument);
  }
  const bool isByteString =
      holdsBytes(*argument.type) && usage.isString && (usage.isIndexed || usage.extent == 0);
  if (argument.extent == 0 && (pointee.isCharacter || isByteString) && !argument.isOutput())
    return string(argument);
  const bool isRow =
      argument.extent > 0 || usage.extent > 1 || (usage.isIndexed && pointee.kind != Type::Record);
  if (isRow) return loneBlock(argument);
  return pointee.record.empty() ? single(argument) : object(argument);
}

Value Maker::single(const Argument& argument) {
  const api::TypeRef& pointee = argument.type->inner;
  if (!pointee->standardName.empty()) {
    Argument itself = argument;
    itself.variable = builder_.variable(argument.variable + "_object");
    const Value value = standard(itself, *pointee);
    // A stream is a variable already.
    if (value.code.starts_with('*'))
      return {bindPointer(argument, value.code.substr(1), false), '&' + value.shown};
    builder_.plan.leaks = true;
    bindPointer(argument, fmt::format("new {}({})", pointee->spelling(), value.code), false);
    return {argument.variable, fmt::format("new {}({})", pointee->spelling(), value.shown)};
  }
  const std::string name = allocate(argument);
  const bool isUnread = !argument.usage.isRead && !pointee->isConst && argument.place.empty();
  if (isUnread && pointee->kind == Type::Pointer) builder_.plan.leaks = true;
  if (isUnread) return {name, '&' + argument.label};
  Argument inner = partOf(argument, pointee, "value", '*' + name);
  // A list that the function may add to can be empty.
  inner.mayBeNull =
      pointee->kind == Type::Pointer && !pointee->inner->record.empty() && argument.usage.isWritten;
  if (pointee->kind == Type::Pointer && argument.usage.isWritten)
    builder_.plan.leaks = true, builder_.plan.ownsBlocks = false;
  const Value value = make(inner);
  assign(inner, value);
  return {name, pointee->kind == Type::Array
                    ? value.shown
                    : fmt::format("&({}){{{}}}", pointee->spelling(), value.shown)};
}

Value Maker::stream(const Argument& argument) {
  builder_.plan.leaks = true;
  if (!argument.usage.isRead &&
      (argument.usage.isWritten || hasWord(argument.name, "out output log")) &&
      !hasWord(argument.name, "in input")) {
    assume(argument, "is open for writing");
    if (isOwn(argument) && !argument.usage.isFreed)
      builder_.plan.observations.push_back({.kind = suite::Observation::Text,
                                            .expression = "arg_written(" + argument.variable + ')',
                                            .guard = argument.variable});
    return {bindPointer(argument, "arg_output()", false), "stdout"};
  }
  const Type bytes{.kind = Type::Void};
  const size_t count = builder_.count(argument.variable + "_size", mostElements(bytes));
  const size_t contents = builder_.elements(argument.variable, bytes, {count});
  const std::string file = argument.variable + ".input";
  builder_[count].file = builder_[contents].file = file;
  builder_.offerAsRest(contents, 4);
  bindPointer(argument, fmt::format("arg_stream(\"{}\", {})", file, bytesOf(contents)), false);
  builder_.step(argument.variable, suite::Step::Check);
  assume(argument, fmt::format("is a file of 0..{} bytes, open for reading", valueOf(count)));
  return {argument.variable, fmt::format("fmemopen({}, \"r\")", bytesOf(contents))};
}

Value Maker::stub(const Argument& argument, const Type& function) {
  const std::string name =
      fmt::format("{}_stub_{}", llvm::join(wordsOf(target_.shortName), "_"), argument.variable);
  const Type& result = *function.inner;
  std::vector<std::string> parameters;
  std::string body, block, size, what = "does nothing";
  for (const api::TypeRef& type : function.arguments) {
    const std::string each = fmt::format("p{}", parameters.size());
    parameters.push_back(type->declare(each));
    const bool isOutput = type->kind == Type::Pointer && type->inner->isNumber() &&
                          !type->inner->isConst && type->inner->size > 1;
    body += isOutput ? fmt::format("  if ({0}) *{0} = ({1})0;\n", each, type->inner->spelling())
                     : fmt::format("  (void){};\n", each);
    if (type->kind == Type::Pointer && type->inner->kind == Type::Void &&
        (block.empty() || !hasWord(argument.name, "realloc")))
      block = each;
    if (type->kind == Type::Integer && type->size == sizeof(size_t)) size = each;
  }
  std::string shown = name;
  if (result.kind == Type::Pointer && result.inner->kind == Type::Void && !size.empty()) {
    const bool resizes = argument.name.find("ealloc") != std::string::npos && !block.empty();
    body += resizes ? fmt::format("  return realloc({}, {});\n", block, size)
                    : fmt::format("  return calloc(1, {});\n", size);
    what = "allocates";
    builder_.plan.leaks = true;
  } else if (result.isNumber() && result.size <= sizeof(int)) {
    Argument value{{.name = "result", .type = function.inner}};
    value.variable = builder_.variable(name + "_result");
    value.label = argument.label + "()";
    builder_.plan.stubs += fmt::format("static {};\n", result.declare(value.variable));
    const Value input = number(value);
    builder_.step(fmt::format("{} = {};", value.variable, input.code));
    body += fmt::format("  return {};\n", value.variable);
    what = "returns any one value, the same each time";
    shown = fmt::format("/* returns {} */ {}", input.shown, name);
  } else if (result.isNumber()) {
    body += "  return 0;\n";
    what = "returns 0";
  } else if (result.kind != Type::Void) {
    throw Unmakeable{
        fmt::format("`{}` is a function that returns a `{}`", argument.label, result.spelling())};
  }
  builder_.plan.stubs +=
      fmt::format("static {} {{\n{}}}\n\n",
                  result.declare(fmt::format(
                      "{}({})", name, parameters.empty() ? "void" : llvm::join(parameters, ", "))),
                  body);
  assume(argument, "is a function that " + what);
  return {name, shown};
}

} // namespace breakpath::analyzer

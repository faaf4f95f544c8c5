// The classes of the C++ library.
#include "analyzer/arguments/maker.h"

#include "suite/encoding/lines.h"

#include <llvm/ADT/STLExtras.h>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using api::Type;

bool isOneOf(const Type& type, std::string_view names) {
  return llvm::is_contained(suite::fieldsOf(names, ' '), type.standardName);
}

} // namespace

/// Of numbers, which lie in one block.
Value Maker::sequence(const Argument& argument, const Type& type) {
  const api::TypeRef& element = type.arguments.at(0);
  const bool isFixed = type.standardName == "span" && type.count != UINT64_MAX;
  std::vector<uint64_t> lengths;
  if (!isFixed) lengths = {builder_.count(argument.variable + "_size", mostElements(*element))};
  const std::string count = isFixed ? std::to_string(type.count) : valueOf(lengths[0]);
  if (!isFixed)
    assume(argument,
           fmt::format("has 0..{} {}", count, element->isCharacter ? "characters" : "elements"));
  const size_t slot = builder_.plan.slots.size();
  if (type.standardName == "basic_string" && element->size == 1) {
    offerAsRest(argument, builder_.elements(argument.variable, *element, lengths), 2);
    return {fmt::format("{}((const char *){})", type.spelling(), bytesOf(slot)),
            fmt::format("std::string({})", bytesOf(slot))};
  }
  Argument block = argument;
  block.type = pointerTo(element);
  block.variable = builder_.variable(argument.variable + "_data");
  const bool isView = isOneOf(type, "span basic_string_view");
  block.usage = {.isRead = true, .isWritten = type.standardName == "span" && !element->isConst};
  const Value value = elements(block, lengths, isFixed ? type.count : 0);
  if (!isFixed && isPlainNumber(*element)) offerAsRest(argument, slot, 2);
  return {isView ? fmt::format("{}({}, {})", type.spelling(), value.code, count)
                 : fmt::format("{0}({1}, {1} + {2})", type.spelling(), value.code, count),
          element->size > 1 && !isView
              ? valueOf(slot)
              : fmt::format("{}({}, {})", type.spelling(), value.shown, count)};
}

/// Of anything, one element after another.
Value Maker::container(const Argument& argument, const Type& type) {
  const std::string name = builder_.variable(argument.variable + "_items");
  constexpr uint64_t mostItems = 3;
  const size_t count = builder_.count(argument.variable + "_size", mostItems);
  builder_.step(type.declare(name) + ';');
  assume(argument, fmt::format("has 0..{} elements", valueOf(count)));
  const std::string shown = forEachElement(count, 0, [&](uint64_t index) {
    const auto item = [&](size_t which) {
      Argument part = partOf(argument, type.arguments.at(which), std::to_string(index), "");
      part.label = argument.label + "[i]";
      progress.owners.emplace_back();
      Value value = make(part);
      progress.owners.pop_back();
      return value;
    };
    Value value = item(0);
    if (type.standardName.ends_with("map")) {
      const Value second = item(1);
      value = {fmt::format("{{{}, {}}}", value.code, second.code),
               fmt::format("{{{}, {}}}", value.shown, second.shown)};
    }
    builder_.step(fmt::format("{0}.insert({0}.end(), {1});", name, value.code));
    return value.shown;
  });
  return {name, shown};
}

Value Maker::standardStream(const Argument& argument, const Type& type) {
  const bool isOutput = isOneOf(type, "basic_ostream basic_ostringstream");
  const std::string kind = isOutput                                             ? "ostringstream"
                           : isOneOf(type, "basic_istream basic_istringstream") ? "istringstream"
                                                                                : "stringstream";
  const std::string name = builder_.variable(argument.variable + "_stream");
  std::string contents, shown;
  if (!isOutput) {
    const size_t count =
        builder_.count(argument.variable + "_size", mostElements(*type.arguments.at(0)));
    const size_t text = builder_.elements(argument.variable, *type.arguments[0], {count});
    offerAsRest(argument, text, 3);
    assume(argument, fmt::format("is a string stream of 0..{} characters", valueOf(count)));
    contents = builder_.variable(argument.variable + "_text");
    builder_.step(fmt::format("const std::string {}((const char *){});", contents, bytesOf(text)));
    shown = fmt::format("std::string({})", bytesOf(text));
  }
  builder_.plan.leaks = true;
  builder_.step(fmt::format("std::{0} *{1} = new std::{0}({2});", kind, name, contents));
  if (isOutput && isOwn(argument) && !builder_.isConditional())
    builder_.plan.observations.push_back({suite::Observation::String, name + "->str()"});
  return {'*' + name, fmt::format("std::{}({})", kind, shown)};
}

Value Maker::standard(const Argument& argument, const Type& type) {
  const auto inner = [&](api::TypeRef of, const char* suffix) {
    Argument part = partOf(argument, std::move(of), suffix, "");
    part.label = argument.label;
    return part;
  };
  const auto wrapped = [&](const Value& value) {
    return Value{fmt::format("{}({})", type.spelling(), value.code), value.shown};
  };
  if (type.standardName == "va_list" || type.arguments.empty())
    throw Unmakeable{fmt::format("`{}` is a `{}`", argument.label, type.spelling())};
  const api::TypeRef& first = type.arguments[0];
  if (isOneOf(type, "basic_istream basic_ostream basic_iostream basic_istringstream "
                    "basic_ostringstream basic_stringstream") &&
      first->size == 1)
    return standardStream(argument, type);
  if (isOneOf(type, "span basic_string_view") ||
      (isOneOf(type, "basic_string vector") && isPlainNumber(*first)))
    return sequence(argument, type);
  if (isOneOf(type, "vector deque list set multiset map multimap unordered_set unordered_map"))
    return container(argument, type);
  if (type.standardName == "function" && first->kind == Type::Function)
    return wrapped(stub(argument, *first));
  if (type.standardName == "pair") {
    const Value left = make(inner(first, "first")),
                right = make(inner(type.arguments.at(1), "second"));
    return wrapped(
        {left.code + ", " + right.code, fmt::format("{{{}, {}}}", left.shown, right.shown)});
  }
  const std::string name = builder_.variable(argument.variable + "_value");
  if (type.standardName == "array") {
    builder_.step(type.declare(name) + " = {};");
    Argument row = inner(
        std::make_shared<Type>(Type{.kind = Type::Array, .count = type.count, .inner = first}),
        "row");
    row.place = name + ".data()";
    return {name, elements(row, {}, type.count).shown};
  }
  if (type.standardName == "optional") {
    const size_t isThere = builder_.flag("has_" + argument.variable);
    builder_.step(type.declare(name) + ';');
    builder_.under(isThere, [&] {
      const Value value = make(inner(first, "item"));
      builder_.step(fmt::format("{}.emplace({});", name, value.code));
      builder_[isThere].choices = {value.shown, "std::nullopt"};
    });
    return {name, valueOf(isThere)};
  }
  if (isOneOf(type, "unique_ptr shared_ptr") && first->kind != Type::Array) {
    const Value value = make(inner(first, "item"));
    assume(argument, "is not null");
    return wrapped({fmt::format("new {}(std::move({}))", first->spelling(), value.code),
                    "new " + value.shown});
  }
  throw Unmakeable{fmt::format("`{}` is a `{}`", argument.label, type.spelling())};
}

} // namespace breakpath::analyzer

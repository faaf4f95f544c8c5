#include "step/expressions/symbols.h"

#include "step/syntax/command_error.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

namespace breakpath::step {
namespace {

/// Without its namespaces.
std::string plainName(const std::string& name) { return name.substr(name.rfind(':') + 1); }

} // namespace

debugger::Address Symbols::codeOf(const interp::Frame& frame) {
  return frame.routine->code ? frame.routine->code->range.begin : debugger::Address{};
}

std::vector<Variable> Symbols::variablesOf(const interp::Frame& frame) const {
  const ir::Function& function = frame.function();
  std::vector<Variable> variables;
  variables.reserve(function.parameters.size());
  for (const ir::Parameter& parameter : function.parameters)
    variables.push_back({function.locals[parameter.local].name, parameter.local, ir::none, true});
  const auto& globals = debuggee_.program.globals;
  for (ir::GlobalId id{}; id < globals.size(); ++id)
    if (globals[id].function == frame.routine->id)
      variables.push_back({plainName(globals[id].name), ir::none, id});
  for (ir::LocalId id{}; id < function.locals.size(); ++id)
    if (frame.isInScope(id) &&
        std::ranges::count(function.parameters, id, &ir::Parameter::local) == 0)
      variables.push_back({function.locals[id].name, id});
  // The rest are the compiler's own.
  std::erase_if(variables, [](const Variable& each) {
    return each.name.empty() || each.name.starts_with("__");
  });
  return variables;
}

std::optional<Variable> Symbols::find(const interp::Frame& frame, const std::string& name) const {
  const std::vector<Variable> own = variablesOf(frame);
  for (const Variable& variable : own | std::views::reverse)
    if (variable.name == name) return variable;
  const std::string wanted = name.starts_with("::") ? name.substr(2) : name;
  std::optional<Variable> found;
  const auto& globals = debuggee_.program.globals;
  for (ir::GlobalId id{}; id < globals.size(); ++id) {
    const ir::Global& global = globals[id];
    const bool isNamed = global.name == wanted || global.name.ends_with("::" + wanted);
    // A library's variables, such as its own `stdin`, have no debug info.
    if (!isNamed || global.function != ir::none || global.unit == ir::none) continue;
    if (!found || global.unit == frame.function().unit ||
        (!global.isStatic && globals[found->global].unit != frame.function().unit))
      found = {name, ir::none, id};
  }
  return found;
}

const Type& Symbols::typeOf(const interp::Frame& frame, const Variable& variable) {
  const bool isLocal = variable.local != ir::none;
  const ir::Local* local = isLocal ? &frame.function().locals[variable.local] : nullptr;
  const ir::Global* global = isLocal ? nullptr : &debuggee_.program.globals[variable.global];
  if (const Type* type =
          isLocal ? debug.ofLocal(codeOf(frame), local->name, local->place.caret)
                  : debug.ofGlobal(codeOf(frame), plainName(global->name), global->place.caret))
    return *type;
  // A function that was inlined has no record of its own.
  try {
    return typeOf(
        frame,
        parse(frame, fmt::format("sizeof({})", isLocal ? local->typeName : global->typeName)).type);
  } catch (const CommandError&) {
    throw CommandError(fmt::format("the debug info has no type for `{}`", variable.name));
  }
}

const Type& Symbols::typeOf(const interp::Frame& frame, const TypeName& name) {
  constexpr uint64_t largest = uint64_t{1} << 40;
  const Type* type = types.builtIn(name.base);
  if (!type) type = debug.named(codeOf(frame), name.base);
  if (!type) throw CommandError(fmt::format("the program has no type `{}`", name.base));
  for (unsigned i = 0; i < name.pointers; ++i) type = &types.pointerTo(*type);
  for (const uint64_t count : name.dimensions | std::views::reverse) {
    if (count > largest / std::max<uint64_t>(type->size, 1))
      throw CommandError("that array is too large");
    type = &types.arrayOf(*type, count);
  }
  return *type;
}

Syntax Symbols::parse(const interp::Frame& frame, std::string_view text) {
  const auto isType = [&](const std::string& name) {
    return !find(frame, name) && !debuggee_.input.findPart(name) &&
           (types.builtIn(name) || debug.named(codeOf(frame), name));
  };
  const auto macro = [&](const std::string& name) {
    return find(frame, name) ? std::nullopt : text_.macro(name);
  };
  return parseExpression(text, {isType, macro});
}

void Symbols::refuse(const interp::Frame& frame, const std::string& name) const {
  const auto& locals = frame.function().locals;
  if (const auto local = std::ranges::find(locals, name, &ir::Local::name); local != locals.end())
    throw CommandError(fmt::format("`{}` is not in scope here; it is declared at line {}", name,
                                   local->place.caret.line));
  for (const Variable& variable : variablesOf(frame))
    if (name.size() > 2 &&
        llvm::StringRef(name).edit_distance(variable.name, true, 2) <= 1 + (name.size() > 3))
      throw CommandError(
          fmt::format("there is no `{}` here; did you mean `{}`?", name, variable.name));
  throw CommandError(fmt::format("there is no `{}` here", name));
}

} // namespace breakpath::step

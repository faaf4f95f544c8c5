#include "taint/flow/calls.h"

#include "taint/graphs/definitions.h"

#include <algorithm>

namespace breakpath::taint::flow {
namespace {

bool mayBeAddress(const ir::Passing& passing) {
  return passing.type.kind != ir::Type::Float && passing.type.bits >= 64;
}

Extent extentOf(const ir::Passing& passing) {
  return {.length = static_cast<int64_t>(passing.aggregateSize)};
}

} // namespace

Calls::Calls(Builder& builder, const AnalysisOptions& options)
    : builder_(builder), program_(builder.program), options_(options),
      kept_(program_.functions.size()), outside_(builder.addressOf(Memory::outside)),
      fromOutside_{.control = builder.addNumber()},
      outsideValue_(builder.read(fromOutside_, outside_, {})), jumpValue_(builder.addNumber()) {
  for (ir::FunctionId id{}; id < program_.functions.size(); ++id) {
    const ir::Function& function = program_.functions[id];
    entrances_.push_back(function.hasSource() ? makeEntrance(id) : Entrance());
    hasVariadicSource_ |= function.hasSource() && function.isVariadic;
    isInputFunction_.push_back(std::ranges::any_of(options.inputFunctions, [&](const auto& name) {
      return name == function.name || name == function.linkName;
    }));
    // A static function only shares its name with the library's.
    const bool mayBeLibrary = options.effectOf && !function.isUnreadable() &&
                              !(function.hasSource() && function.isStatic);
    effects_.push_back(mayBeLibrary ? options.effectOf(function.linkName) : std::nullopt);
    builder.flows.functions[id].alwaysStops =
        readsInput(id) || (effects_[id] && effects_[id]->alwaysStops);
  }
  openToOutside();
}

Calls::Entrance Calls::makeEntrance(ir::FunctionId id) {
  const ir::Function& function = program_.functions[id];
  Memory& memory = builder_.flows.memory;
  Entrance entrance{.control = builder_.addNumber(), .result = builder_.addVertex()};
  if (function.isVariadic)
    entrance.arguments = builder_.addressOf(memory.add({Object::Arguments, id}));
  if (const uint64_t size = function.result.aggregateSize; size != 0)
    entrance.resultAddress = builder_.addressOf(memory.add({Object::Result, id, none, size}));
  for (const ir::Parameter& parameter : function.parameters)
    entrance.parameters.push_back(
        parameter.passing.aggregateSize == 0
            ? builder_.addVertex()
            : builder_.addressOf(builder_.objectOfLocal(id, parameter.local)));
  return entrance;
}

void Calls::openToOutside() {
  builder_.pointsTo.watch(builder_.pointsTo.escaping(),
                          [this](ObjectId object) { escape(object); });
  // A function that could not be read may use all that its unit has, static or not.
  std::set<ir::UnitId> openUnits;
  for (const ir::Function& function : program_.functions)
    if (function.isUnreadable()) openUnits.insert(function.unit);
  for (ir::GlobalId id{}; id < program_.globals.size(); ++id) {
    const ir::Global& global = program_.globals[id];
    if (global.unit == none || openUnits.contains(global.unit) ||
        (options_.outsideReachesGlobals && !global.isStatic && global.function == none))
      escape(builder_.flows.globalObjects[id]);
  }
  for (ir::FunctionId id{}; id < program_.functions.size(); ++id) {
    const ir::Function& function = program_.functions[id];
    if (!function.hasSource()) continue;
    if (!function.isLibrary && (openUnits.contains(function.unit) ||
                                (options_.outsideReachesGlobals && !function.isStatic)))
      escape(builder_.objectOfFunction(id));
    if (function.name != "main" && !function.runsAtStart) continue;
    for (size_t position = 1; position < function.parameters.size(); ++position)
      if (function.parameters[position].passing.aggregateSize == 0)
        builder_.assign(outside_, entrances_[id].parameters[position]);
    if (options_.argumentsAreInput && function.name == "main")
      builder_.write({}, outside_, {}, Flows::input, {Note::ArgumentsAreInput, id});
  }
}

bool Calls::readsInput(ir::FunctionId function) const {
  return isInputFunction(function) || (effects_[function] && effects_[function]->readsInput);
}

void Calls::escape(ObjectId id) {
  const Object object = builder_.flows.memory.object(id);
  if (object.hasEscaped || id == Memory::outside || id == Memory::literals) return;
  builder_.flows.memory.markEscaped(id);
  if (object.kind != Object::Function) {
    builder_.pointsTo.expose(id);
    return;
  }
  const ir::FunctionId function = object.function;
  builder_.flows.functions[function].hasEscaped = true;
  if (readsInput(function))
    builder_.write({}, outside_, {}, Flows::input, {Note::ReturnsInput, function, none, function});
  if (!program_.functions[function].hasSource() || isInputFunction(function)) return;
  const Vertex result =
      callBack(fromOutside_, function, outsideValue_, {Note::CallsBack, function, none, function});
  builder_.write({}, outside_, {}, result, {Note::Stored, function});
}

void Calls::add(CallSite added) {
  const CallSite& site = sites_.emplace_back(std::move(added));
  if (site.call->result.aggregateSize == 0 &&
      program_.functions[site.origin.function].nodes[site.origin.node].result != none)
    builder_.markUse(site.origin, site.result);
  if (site.call->callee != none) {
    connect(site, site.call->callee);
    return;
  }
  builder_.link(site.pointer, site.result, Flow::Compute);
  builder_.pointsTo.watch(builder_.variableOf(site.pointer), [this, &site](ObjectId id) {
    const Object object = builder_.flows.memory.object(id);
    if (object.kind != Object::Function && object.kind != Object::Outside) return;
    if (connected_.emplace(site.result, object.function).second) connect(site, object.function);
  });
}

void Calls::connect(const CallSite& site, ir::FunctionId callee) {
  if (callee == none) {
    callUnknown(site, callee);
    return;
  }
  const ir::Function& function = program_.functions[callee];
  builder_.flows.statements[site.origin.statement].callees.push_back(callee);
  const Note note = site.origin.note(Note::ReturnsInput, callee);
  if (readsInput(callee))
    builder_.link(Flows::input, Flows::vertexOfStatement(site.origin.statement), Flow::Compute,
                  site.origin.note(Note::ReadsInput, callee));
  if (isInputFunction(callee)) {
    giveResult(site, Flows::input, note);
    if (site.call->result.type.kind == ir::Type::Pointer) builder_.assign(outside_, site.result);
  } else if (function.linkName == "__errno_location") {
    builder_.assign(builder_.addressOf(Memory::errorNumber), site.result);
  } else {
    if (returnsTwice(function)) builder_.link(jumpValue_, site.result, Flow::Compute);
    if (function.hasSource()) callSource(site, callee);
    if (effects_[callee]) callLibrary(site, callee, *effects_[callee]);
    if (!function.hasSource() && !effects_[callee]) callUnknown(site, callee);
  }
}

Vertex Calls::valueOf(const CallSite& site, const CallSite::Argument& argument) {
  if (argument.passing.aggregateSize == 0) return argument.value;
  return builder_.read(site.origin, argument.value, extentOf(argument.passing));
}

void Calls::giveResult(const CallSite& site, Vertex value, const Note& note) {
  if (site.resultAddress == none)
    builder_.assign(value, site.result, note);
  else
    builder_.write(site.origin, site.resultAddress, extentOf(site.call->result), value, note);
}

void Calls::callSource(const CallSite& site, ir::FunctionId callee) {
  const Entrance& entrance = entrances_[callee];
  builder_.underControl(site.origin, entrance.control);
  if (site.pointer != none)
    builder_.link(site.pointer, entrance.control, Flow::Control, site.origin.note(Note::Decides));
  for (uint32_t position = 0; position < site.arguments.size(); ++position)
    pass(site, callee, position);

  const Note note = site.origin.note(Note::Stored);
  if (entrance.resultAddress == none && site.resultAddress == none)
    builder_.assign(entrance.result, site.result);
  else if (entrance.resultAddress == none)
    giveResult(site, entrance.result, note);
  else if (site.resultAddress == none)
    giveResult(site, builder_.read(site.origin, entrance.resultAddress, {}), note);
  else
    builder_.copyBytes(site.origin, entrance.resultAddress, site.origin, site.resultAddress,
                       site.call->result.aggregateSize, note);
}

/// The two sides may disagree on types, in a call through a cast or without a prototype.
void Calls::pass(const CallSite& site, ir::FunctionId callee, uint32_t position) {
  const Entrance& entrance = entrances_[callee];
  const CallSite::Argument& argument = site.arguments[position];
  const Origin newFrame = site.origin.unowned();
  const Note note = site.origin.note(Note::Passed, callee, position);
  if (position >= entrance.parameters.size()) {
    // An aggregate is read here, and VaArg then gives its address.
    const Vertex value = valueOf(site, argument);
    if (entrance.arguments == none) return;
    builder_.write(newFrame, entrance.arguments, {}, value, note);
    if (value != argument.value)
      builder_.write(newFrame, entrance.arguments, {}, argument.value, note);
    return;
  }
  const Vertex parameter = entrance.parameters[position];
  if (program_.functions[callee].parameters[position].passing.aggregateSize == 0) {
    builder_.assign(valueOf(site, argument), parameter, note);
    builder_.underControl(site.origin, parameter);
  } else if (argument.passing.aggregateSize == 0) {
    builder_.write(newFrame, parameter, {}, argument.value, note);
  } else {
    builder_.copyBytes(site.origin, argument.value, newFrame, parameter,
                       argument.passing.aggregateSize, note);
  }
}

Vertex Calls::callBack(const Origin& origin, ir::FunctionId callee, Vertex given,
                       const Note& note) {
  const Entrance& entrance = entrances_[callee];
  const std::vector<ir::Parameter>& parameters = program_.functions[callee].parameters;
  builder_.underControl(origin, entrance.control);
  builder_.link(given, entrance.control, Flow::Control, note);
  for (size_t position = 0; position < parameters.size(); ++position) {
    const Vertex parameter = entrance.parameters[position];
    if (parameters[position].passing.aggregateSize != 0)
      builder_.write(origin.unowned(), parameter, {}, given, note);
    else if (mayBeAddress(parameters[position].passing))
      builder_.assign(given, parameter, note);
    else
      builder_.link(given, parameter, Flow::Compute, note);
  }
  if (entrance.arguments != none)
    builder_.write(origin.unowned(), entrance.arguments, {}, given, note);
  if (entrance.resultAddress == none) return entrance.result;
  return builder_.read(origin.unowned(), entrance.resultAddress, {});
}

Vertex Calls::startLibraryCall(const CallSite& site, ir::FunctionId callee) {
  builder_.flows.statements[site.origin.statement].callsLibrary = true;
  const Vertex knowledge = builder_.addNumber();
  for (const CallSite::Argument& argument : site.arguments) {
    builder_.link(argument.value, knowledge, Flow::Compute);
    if (argument.isPointer() && argument.passing.aggregateSize == 0 && !argument.needsNoCheck)
      builder_.markUnproven(site.origin, argument.value);
  }
  builder_.write(site.origin.unowned(), builder_.addressOf(Memory::errorNumber), {}, knowledge,
                 site.origin.note(Note::LibraryWrite, callee));
  if (callee != none && program_.functions[callee].linkName.find("longjmp") != std::string::npos) {
    builder_.link(knowledge, jumpValue_, Flow::Compute, site.origin.note(Note::Passed, callee));
    builder_.underControl(site.origin, jumpValue_);
  }
  return knowledge;
}

void Calls::callUnknown(const CallSite& site, ir::FunctionId callee) {
  builder_.flows.statements[site.origin.statement].callsUnknown = true;
  const Vertex knowledge = startLibraryCall(site, callee);
  for (const CallSite::Argument& argument : site.arguments) {
    if (!mayBeAddress(argument.passing)) continue;
    const Vertex value = valueOf(site, argument);
    if (value != argument.value) builder_.link(value, knowledge, Flow::Compute);
    builder_.pointsTo.copy(builder_.variableOf(value), builder_.pointsTo.escaping());
  }
  builder_.underControl(site.origin, fromOutside_.control);
  builder_.write(site.origin, outside_, {}, knowledge,
                 site.origin.note(Note::LibraryWrite, callee));

  const Vertex answer = builder_.read(site.origin, outside_, {});
  const Note note = site.origin.note(Note::LibraryResult, callee);
  builder_.link(answer, knowledge, Flow::Compute);
  builder_.link(knowledge, site.result, Flow::Compute, note);
  if (mayBeAddress(site.call->result)) giveResult(site, answer, note);
}

} // namespace breakpath::taint::flow

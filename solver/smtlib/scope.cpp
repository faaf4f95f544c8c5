#include "solver/smtlib/scope.h"

namespace breakpath::solver::smtlib {

Sort Scope::sortOf(const Form& form) const {
  if (form.beginsWith("_") && form[1].is("BitVec")) {
    form.requireSize(3);
    return {checkedWidth(form, form[2].numeral())};
  }
  if (form.beginsWith("Array")) {
    form.requireSize(3);
    const auto widthOf = [&](const Form& part) {
      if (part.beginsWith("Array") || !sortOf(part).isVector())
        part.fail("only arrays from bit-vectors to bit-vectors are supported");
      return sortOf(part).width;
    };
    return {widthOf(form[2]), widthOf(form[1])};
  }
  if (form.is("Bool")) return boolSort;
  const auto found = form.isList() ? sorts_.end() : sorts_.find(form.symbol());
  if (found == sorts_.end())
    form.fail("the sort " + form.spelling() + " is unknown or unsupported");
  return found->second;
}

Value Scope::valueOf(const Form& term) {
  std::vector<Frame> frames{{&term}};
  while (true) {
    const Progress progress = advance(frames.back());
    if (progress.next != nullptr) {
      frames.push_back({progress.next});
      continue;
    }
    frames.pop_back();
    if (frames.empty()) return progress.value;
    frames.back().parts.push_back(progress.value);
  }
}

Scope::Progress Scope::advance(Frame& frame) {
  const Form& term = *frame.term;
  if (const auto literal = theory_.literal(term)) return {.value = *literal};
  if (!term.isList()) return {.value = valueOfSymbol(term)};
  const Form& head = term[0];
  if (head.is("let")) return advanceLet(frame);
  if (head.is("forall") || head.is("exists") || head.is("match") || head.is("as") || head.is("_"))
    term.fail("terms that begin with " + head.text + " are not supported here");
  if (head.is("!"))
    return frame.parts.empty() ? Progress{&term[1]}
                               : Progress{.value = annotated(term, frame.parts[0])};
  if (frame.parts.size() + 1 < term.items.size()) return {&term[frame.parts.size() + 1]};
  if (head.beginsWith("as") && head[1].is("const")) {
    term.requireSize(2);
    return {.value = theory_.filledArray(term, sortOf(head[2]), frame.parts[0])};
  }
  const auto defined = head.isList() ? globals_.end() : globals_.find(head.symbol());
  if (defined != globals_.end()) return advanceCall(frame, defined->second);
  return {.value = theory_.apply(term, frame.parts)};
}

Scope::Progress Scope::advanceLet(Frame& frame) {
  const Form& term = *frame.term;
  term.requireSize(3);
  const std::vector<const Form*>& bindings = term[1].list();
  if (frame.parts.size() < bindings.size()) {
    const Form& binding = *bindings[frame.parts.size()];
    binding.requireSize(2);
    return {&binding[1]};
  }
  const bool isBodyDone = frame.parts.size() > bindings.size();
  for (size_t i = 0; i < bindings.size(); ++i) {
    std::vector<Local>& shadowed = locals_[(*bindings[i])[0].symbol()];
    if (isBodyDone)
      shadowed.pop_back();
    else
      shadowed.push_back({frame.parts[i], callDepth_});
  }
  return isBodyDone ? Progress{.value = frame.parts.back()} : Progress{&term[2]};
}

Scope::Progress Scope::advanceCall(Frame& frame, Definition& function) {
  const Form& call = *frame.term;
  if (function.body == nullptr) call.fail(call[0].spelling() + " is not a function");
  call.requireSize(function.parameters.size() + 1);
  std::vector<const void*> identities;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const Value& argument = frame.parts[i];
    requireSort(call[i + 1], argument, function.parameters[i].second);
    identities.push_back(argument.word ? static_cast<const void*>(&argument.word.node())
                                       : argument.array);
  }
  if (frame.parts.size() > function.parameters.size()) {
    leave(function);
    function.results.emplace(identities, frame.parts.back());
  }
  if (const auto known = function.results.find(identities); known != function.results.end())
    return {.value = known->second};
  enter(function, frame.parts);
  return {function.body};
}

void Scope::enter(const Definition& function, std::span<const Value> arguments) {
  ++callDepth_;
  for (size_t i = 0; i < arguments.size(); ++i)
    locals_[function.parameters[i].first].push_back({arguments[i], callDepth_});
}

void Scope::leave(const Definition& function) {
  --callDepth_;
  for (const auto& [name, sort] : function.parameters) locals_[name].pop_back();
}

Value Scope::valueOfSymbol(const Form& symbol) {
  const auto local = locals_.find(symbol.symbol());
  if (local != locals_.end() && !local->second.empty() &&
      local->second.back().callDepth == callDepth_)
    return local->second.back().value;
  const auto global = globals_.find(symbol.text);
  if (global == globals_.end()) symbol.fail(symbol.spelling() + " is not declared");
  if (global->second.body != nullptr) symbol.fail(symbol.spelling() + " needs arguments");
  return global->second.constant;
}

Value Scope::annotated(const Form& term, const Value& value) {
  for (size_t i = 2; i < term.items.size(); ++i) {
    if (!term[i].is(":named")) continue;
    if (callDepth_ != 0) term.fail("a term in a function cannot be named");
    defineConstant(term[i + 1], value);
  }
  return value;
}

void Scope::defineSort(const Form& name, Sort sort) {
  if (!sorts_.emplace(name.symbol(), sort).second)
    name.fail(name.spelling() + " is declared twice");
  defined_.emplace_back(name.text, true);
}

void Scope::defineConstant(const Form& name, const Value& value) { define(name, {value}); }

void Scope::defineFunction(const Form& name, const Form& parameters, Sort result,
                           const Form& body) {
  Definition function{.body = &body};
  std::vector<Value> standIns;
  for (const Form* parameter : parameters.list()) {
    parameter->requireSize(2);
    function.parameters.emplace_back((*parameter)[0].symbol(), sortOf((*parameter)[1]));
    standIns.push_back(theory_.newVariable(function.parameters.back().second));
  }
  if (!standIns.empty()) enter(function, standIns);
  const Value value = valueOf(body);
  if (!standIns.empty()) leave(function);
  requireSort(body, value, result);
  define(name, standIns.empty() ? Definition{value} : std::move(function));
}

// A function that took the name of one of the theory's would seem to call itself.
void Scope::define(const Form& name, Definition definition) {
  if (Theory::hasSymbol(name.symbol()) ||
      !globals_.emplace(name.text, std::move(definition)).second)
    name.fail(name.spelling() + " is declared twice");
  defined_.emplace_back(name.text, false);
}

void Scope::shrinkTo(size_t size) {
  for (; defined_.size() > size; defined_.pop_back()) {
    const auto& [name, isSort] = defined_.back();
    isSort ? sorts_.erase(name) : globals_.erase(name);
  }
}

} // namespace breakpath::solver::smtlib

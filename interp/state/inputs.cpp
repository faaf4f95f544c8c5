#include "interp/state/inputs.h"

#include "debugger/runtime/protocol.h"
#include "solver/terms/walk.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

using debugger::Channel;

constexpr char textFiller = 'a';
constexpr uint64_t usualSize = 64;
constexpr uint64_t largeSize = 512;

std::string valueOf(const SymbolicString& string, const solver::Model& model) {
  const Expr extra = string.lengthVariable;
  std::string bytes(string.option.size.least + (extra ? model[extra.variable()] : 0), '\0');
  for (size_t i = 0; i < std::min(bytes.size(), string.bytes.made().size()); ++i)
    bytes[i] = static_cast<char>(model[string.bytes[i].variable()]);
  return bytes;
}

StringOption standardInputOf(const InputOptions& options) {
  return {Channel::File, "", options.standardInput};
}

std::vector<StringOption> sourcesOf(const InputOptions& options, bool hasSockets) {
  std::vector<StringOption> sources = options.strings;
  sources.resize(sources.size() + (hasSockets ? debugger::mostConnections : 0),
                 {Channel::Connection, "", options.connection});
  return sources;
}

// The names of variables. Suites keep them.
constexpr std::string_view standardInputLabel = "stdin";
std::string labelOf(size_t source) { return fmt::format("source{}", source); }
constexpr const char* absentArgumentsName = "arguments.absent";
std::string absenceName(std::string_view label) { return fmt::format("{}.absent", label); }
std::string lengthName(std::string_view label) { return fmt::format("{}.length", label); }
std::string byteName(std::string_view label, uint64_t at) {
  return fmt::format("{}[{}]", label, at);
}
std::string resultName(std::string_view function, uint64_t ordinal) {
  return fmt::format("{}#{}", function, ordinal);
}

void addVariables(std::map<std::string, uint64_t>& values, std::string_view label,
                  const StringOption& option, std::string_view given) {
  const auto [least, greatest, isDefault] = option.size;
  std::string bytes(option.isText() ? given.substr(0, given.find('\0')) : given);
  const uint64_t length = std::clamp(bytes.size(), least, greatest);
  values[lengthName(label)] = length - least;
  // Not even the bytes past its length may be zero.
  if (option.isText()) bytes.resize(greatest, textFiller);
  for (uint64_t i = 0; i < std::min(bytes.size(), greatest); ++i)
    values[byteName(label, i)] = static_cast<uint8_t>(bytes[i]);
}

/// A file or a variable is found by its name, and the others by their order.
std::optional<std::string_view> takeMatch(std::vector<const debugger::InputString*>& given,
                                          const StringOption& option) {
  const auto found = std::ranges::find_if(given, [&](const debugger::InputString* each) {
    return each && each->channel == option.channel && each->name == option.name;
  });
  if (found == given.end()) return std::nullopt;
  return std::exchange(*found, nullptr)->bytes;
}

} // namespace

InputBytes::InputBytes(solver::Context& terms, std::string_view label, size_t size)
    : terms_(&terms), label_(label), size_(size) {
  constexpr size_t madeAtOnce = 256;
  made_.reserve(size);
  first(std::min(size, madeAtOnce));
}

std::span<const Expr> InputBytes::first(size_t count) const {
  while (made_.size() < count) made_.push_back(terms_->variable(byteName(label_, made_.size()), 8));
  return std::span(made_).first(count);
}

std::vector<debugger::InputString> firstStrings(const InputOptions& options) {
  std::vector<debugger::InputString> strings;
  strings.reserve(options.strings.size());
  for (const auto& [channel, name, size] : options.strings)
    strings.push_back(
        {channel, name, std::string(size.greatest, channel == Channel::File ? '\0' : textFiller)});
  return strings;
}

std::map<std::string, uint64_t> variablesOf(const debugger::Input& input,
                                            const InputOptions& options) {
  std::map<std::string, uint64_t> values;
  addVariables(values, standardInputLabel, standardInputOf(options), input.standardInput);
  std::vector<const debugger::InputString*> given;
  uint64_t objectBytes = 0;
  for (const debugger::InputString& string : input.strings) {
    given.push_back(&string);
    if (string.channel != Channel::Object) continue;
    for (const char byte : string.bytes)
      values[resultName(runtime::objectFunction, objectBytes++)] = static_cast<uint8_t>(byte);
  }
  size_t number = 0;
  for (const StringOption& source : sourcesOf(options, true)) {
    const std::string label = labelOf(number++);
    const std::optional<std::string_view> bytes = takeMatch(given, source);
    addVariables(values, label, source, bytes.value_or(""));
    if (!bytes && source.isOptional())
      ++values[source.channel == Channel::Argument ? absentArgumentsName : absenceName(label)];
  }
  for (const auto& [function, results] : input.results)
    for (size_t call = 0; call < results.size(); ++call)
      values[resultName(function, call)] = results[call];
  return values;
}

Inputs::Inputs(solver::Context& terms, const InputOptions& options, const ir::Program& program)
    : terms_(terms), options_(options),
      standardInput_(makeString(standardInputOf(options), standardInputLabel)) {
  // Every variable makes every model larger, and few programs have sockets.
  const bool hasSockets =
      std::ranges::count(program.functions, "socket", &ir::Function::linkName) > 0;
  for (const StringOption& option : sourcesOf(options, hasSockets))
    sources_.push_back(makeString(option, labelOf(sources_.size())));

  uint64_t laterArguments = 0;
  for (size_t number = sources_.size(); number-- > 0;) {
    SymbolicString& source = sources_[number];
    if (!source.option.isOptional()) continue;
    if (source.option.channel != Channel::Argument) {
      source.isAbsent = terms_.variable(absenceName(labelOf(number)), 1);
      continue;
    }
    if (!absentArguments_) absentArguments_ = terms_.variable(absentArgumentsName, 8);
    source.isAbsent = (Term(terms_, absentArguments_) > laterArguments++).expr();
  }
  const auto noteInfluence = [&](const SymbolicString& string) {
    if (!string.option.size.isDefault) return;
    influences_[string.lengthVariable].any = true;
    for (size_t at = 0; at < string.bytes.size(); ++at)
      influences_[string.bytes[at]] = {true, at == 0, at + 2 >= string.bytes.size()};
  };
  noteInfluence(standardInput_);
  std::ranges::for_each(sources_, noteInfluence);
}

SymbolicString Inputs::makeString(const StringOption& option, std::string_view label) const {
  const auto [least, greatest, isDefault] = option.size;
  SymbolicString string{option, InputBytes()};
  Term length(terms_, terms_.constant(least, positionBits));
  if (least != greatest) {
    string.lengthVariable = terms_.variable(lengthName(label), std::bit_width(greatest - least));
    length = length + length.with(string.lengthVariable).resize(positionBits);
  }
  string.length = length.expr();
  string.bytes = InputBytes(terms_, label, greatest);
  return string;
}

void Inputs::start(State& state) const {
  state.input.position = terms_.constant(0, positionBits);
  state.input.endOfFileFlag = terms_.boolean(false);

  const auto require = [&](Term holds) {
    if (!holds.isTrue()) state.condition = state.condition.with(holds.expr());
  };
  const auto bound = [&](const SymbolicString& string) {
    if (string.lengthVariable) {
      const uint64_t extra = string.option.size.greatest - string.option.size.least;
      // Each test would be that long, however little the program reads.
      const bool isLarge =
          extra > largeSize && !string.option.size.isDefault && !string.option.isText();
      state.model.set(string.lengthVariable.variable(), isLarge ? usualSize : extra);
      require(Term(terms_, string.lengthVariable) <= extra);
    }
    if (!string.option.isText()) return;
    for (const Expr byte : string.bytes.all()) {
      state.model.set(byte.variable(), textFiller);
      require(Term(terms_, byte) != 0);
    }
  };
  bound(standardInput_);
  std::ranges::for_each(sources_, bound);
  if (!absentArguments_) return;
  state.input.hasOpenArgumentCount = true;
  require(Term(terms_, absentArguments_) <=
          std::ranges::count_if(sources_, [](const SymbolicString& each) {
            return each.isAbsent && each.option.channel == Channel::Argument;
          }));
}

void Inputs::makeRoomFor(const debugger::Input& input) const {
  const auto reach = [](const SymbolicString& string, const std::string& bytes) {
    string.bytes.first(std::min(string.bytes.size(), bytes.find_last_not_of('\0') + 1));
  };
  reach(standardInput_, input.standardInput);
  for (const SymbolicString& source : sources_)
    for (const debugger::InputString& given : input.strings)
      if (given.channel == source.option.channel && given.name == source.option.name)
        reach(source, given.bytes);
}

Inputs::Influence Inputs::influenceOn(Expr expr) {
  solver::walk(
      expr, [&](Expr each) { return influences_.contains(each); },
      [&](Expr each) {
        Influence sum;
        for (const Expr operand : each.operands()) {
          const Influence part = influences_.at(operand);
          sum = {sum.any || part.any, sum.first || part.first, sum.last || part.last};
        }
        influences_.emplace(each, sum);
      });
  return influences_.at(expr);
}

Term Inputs::areDefaultsBelow(uint64_t length) const {
  Term all(terms_, terms_.boolean(true));
  const auto add = [&](const SymbolicString& string) {
    if (string.option.size.isDefault) all = all && all.with(string.length) < length;
  };
  add(standardInput_);
  std::ranges::for_each(sources_, add);
  return all;
}

solver::Model Inputs::choose(const debugger::Input& input, bool isConcrete) {
  makeRoomFor(input);
  chosen_ = variablesOf(input, options_);
  solver::Model model;
  const auto assign = [&](Expr variable) {
    if (!variable) return;
    if (const auto value = chosen_->find(terms_.nameOf(variable.variable()));
        value != chosen_->end())
      model.set(variable.variable(), value->second & solver::lowBits(variable.width()));
  };
  assign(absentArguments_);
  for (const auto& [function, variables] : results_) std::ranges::for_each(variables, assign);

  solver::Evaluator evaluate;
  const auto constant = [&](Expr expr) {
    return expr ? terms_.constant(evaluate(expr, model), expr.width()) : expr;
  };
  const auto settle = [&](const SymbolicString& string) {
    assign(string.lengthVariable);
    if (string.option.channel != Channel::Argument) assign(string.isAbsent);
    std::ranges::for_each(string.bytes.made(), assign);
    const Expr length = constant(string.length);
    std::vector<Expr> bytes(length.value(), terms_.constant(0, 8));
    for (size_t i = 0; i < std::min(bytes.size(), string.bytes.made().size()); ++i)
      bytes[i] = terms_.constant(model[string.bytes[i].variable()], 8);
    return SymbolicString{
        string.option, InputBytes(std::move(bytes)), {}, length, constant(string.isAbsent)};
  };
  concrete_ = {settle(standardInput_), {}, constant(absentArguments_)};
  std::ranges::transform(sources_, std::back_inserter(concrete_->sources), settle);
  if (!isConcrete) concrete_.reset();
  return model;
}

Term Inputs::result(const std::string& function, uint64_t ordinal, unsigned width,
                    solver::Model* model) {
  std::vector<Expr>& results = results_[function];
  while (results.size() <= ordinal) {
    const std::string name = resultName(function, results.size());
    const Expr variable = results.emplace_back(terms_.variable(name, width));
    if (chosen_ && chosen_->contains(name))
      model->set(variable.variable(), chosen_->at(name) & solver::lowBits(width));
  }
  const Expr variable = results[ordinal];
  resultVariables_.insert(variable);
  return {terms_,
          concrete_ ? terms_.constant((*model)[variable.variable()], variable.width()) : variable};
}

debugger::Input Inputs::valuesOf(const solver::Model& model) const {
  debugger::Input input{valueOf(standardInput_, model)};
  for (const SymbolicString& source : sources_)
    input.strings.push_back({source.option.channel, source.option.name, valueOf(source, model),
                             source.isAbsent && solver::Evaluator()(source.isAbsent, model) != 0});
  for (const auto& [function, variables] : results_)
    for (const Expr variable : variables)
      input.results[function].push_back(model[variable.variable()]);
  return input;
}

debugger::Input Inputs::presentValuesOf(const solver::Model& model) const {
  debugger::Input input = valuesOf(model);
  std::erase_if(input.strings, [](const debugger::InputString& each) { return each.isAbsent; });
  return input;
}

debugger::Input Inputs::valuesOf(const solver::Model& model, const InputState& taken) const {
  debugger::Input input = valuesOf(model);
  std::erase_if(input.results, [&](const auto& row) { return !taken.calls->contains(row.first); });
  for (auto& [function, values] : input.results) values.resize(taken.calls->at(function));
  if (!sources_.empty() && sources_.back().option.channel == Channel::Connection)
    input.strings.resize(sources_.size() - debugger::mostConnections + taken.connections);

  std::erase_if(input.strings, [](const debugger::InputString& each) { return each.isAbsent; });
  const auto objects = input.results.extract(runtime::objectFunction);
  if (!objects) return input;
  for (const NamedObject& object : *taken.objects) {
    const auto bytes = std::span(objects.mapped()).subspan(object.firstByte, object.size);
    input.strings.push_back({Channel::Object, object.name, {bytes.begin(), bytes.end()}});
  }
  return input;
}

} // namespace breakpath::interp

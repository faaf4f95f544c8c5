#include "step/target/current_input.h"

#include "debugger/runtime/protocol.h"
#include "step/syntax/command_error.h"
#include "step/syntax/tokens.h"
#include "support/size.h"
#include "support/text.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace breakpath::step {
namespace {

using debugger::Channel;
using solver::Expr;

constexpr size_t mostBytesShown = 256;
constexpr size_t mostResultsShown = 32;

std::string asIdentifier(std::string name) {
  std::ranges::replace_if(name, [](char each) { return !isNamePart(each); }, '_');
  return name;
}

std::string objectName(const std::string& name) { return "input_" + asIdentifier(name); }

uint64_t amountOf(const interp::InputState& taken) {
  uint64_t amount = taken.connections;
  for (const auto& [function, calls] : *taken.calls) amount += calls;
  return amount;
}

std::string lineOf(const std::string& name, const std::string& bytes) {
  constexpr size_t fewestRepeats = 16;
  if (const size_t end = bytes.find_last_not_of('\0') + 1;
      bytes.size() - end >= fewestRepeats && end <= mostBytesShown)
    return fmt::format("{} = {}{} zero bytes", name,
                       end ? fmt::format("\"{}\" and ", escapeBytes(bytes.substr(0, end))) : "",
                       bytes.size() - end);
  return fmt::format("{} = \"{}\"{} ({})", name, escapeBytes(bytes.substr(0, mostBytesShown)),
                     bytes.size() > mostBytesShown ? "..." : "", counted(bytes.size(), "byte"));
}

} // namespace

CurrentInput::CurrentInput(const solver::Context& terms, interp::Inputs& inputs,
                           solver::Model first)
    : model(std::move(first)), terms_(terms), inputs_(inputs),
      parts_{{"stdin", &inputs.standardInput()}} {
  furthest_.calls.edit();
  furthest_.objects.edit();
  // In the order of Channel.
  constexpr std::array prefixes{"arg", "env_", "file", "socket"};
  std::map<Channel, unsigned> counts;
  for (const interp::SymbolicString& source : inputs.sources()) {
    const Channel channel = source.option.channel;
    parts_.push_back({prefixes.at(static_cast<size_t>(channel)) +
                          (channel == Channel::Variable ? asIdentifier(source.option.name)
                                                        : std::to_string(++counts[channel])),
                      &source});
  }
  for (const auto& [name, string] : parts_) {
    for (uint64_t i = 0; i < string->bytes.size(); ++i) names_[string->bytes[i]] = {name, i};
    const uint64_t least = string->option.size.least;
    if (string->lengthVariable)
      names_[string->lengthVariable] = {least ? fmt::format("({}.length - {})", name, least)
                                              : name + ".length"};
  }
}

const CurrentInput::Part* CurrentInput::findPart(const std::string& name) const {
  const auto found = std::ranges::find(parts_, name, &Part::name);
  return found == parts_.end() ? nullptr : &*found;
}

std::vector<Expr> CurrentInput::drawn(const std::string& name,
                                      const interp::InputState& taken) const {
  std::vector<Expr> variables;
  // The variables exist, so their width is not asked for.
  const auto add = [&](const std::string& function, uint64_t first, uint64_t count) {
    for (uint64_t i = 0; i < count; ++i)
      variables.push_back(inputs_.result(function, first + i, 1).expr());
  };
  if (taken.calls->contains(name)) add(name, 0, taken.calls->at(name));
  for (const interp::NamedObject& object : *taken.objects)
    if (objectName(object.name) == name)
      add(runtime::objectFunction, object.firstByte, object.size);
  return variables;
}

void CurrentInput::set(const Part& part, const std::string& bytes) {
  const interp::SymbolicString& string = *part.string;
  const auto [least, greatest, isDefault] = string.option.size;
  if (bytes.size() < least || bytes.size() > greatest)
    throw CommandError(fmt::format(
        "{} has {}{} in this session, not {}; the flags of `breakpath step` set its size",
        part.name, least == greatest ? "" : fmt::format("{} to ", least), counted(greatest, "byte"),
        bytes.size()));
  if (string.option.isText() && bytes.find('\0') != bytes.npos)
    throw CommandError(fmt::format("{} cannot hold a zero byte", part.name));
  if (string.lengthVariable) model.set(string.lengthVariable.variable(), bytes.size() - least);
  for (size_t i = 0; i < bytes.size(); ++i)
    model.set(string.bytes[i].variable(), static_cast<uint8_t>(bytes[i]));
  isUsersOwn = true;
}

void CurrentInput::set(const std::string& function, const std::vector<uint64_t>& results) {
  std::erase_if(waiting_, [&](const auto& entry) { return entry.first.first == function; });
  const size_t existing = inputs_.valuesOf(model).results[function].size();
  for (size_t i = 0; i < existing; ++i) {
    const Expr variable = inputs_.result(function, i, 1).expr();
    model.set(variable.variable(),
              i < results.size() ? results[i] & solver::lowBits(variable.width()) : 0);
  }
  for (size_t i = existing; i < results.size(); ++i) waiting_[{function, i}] = results[i];
}

bool CurrentInput::setObject(const std::string& name, const std::string& bytes) {
  const std::vector<Expr> variables = drawn(name, furthest_);
  if (variables.empty() || furthest_.calls->contains(name)) return false;
  if (variables.size() != bytes.size())
    throw CommandError(
        fmt::format("{} has {}, not {}", name, counted(variables.size(), "byte"), bytes.size()));
  for (size_t i = 0; i < bytes.size(); ++i)
    model.set(variables[i].variable(), static_cast<uint8_t>(bytes[i]));
  return true;
}

void CurrentInput::set(const debugger::Input& input) {
  set(parts_.front(), input.standardInput);
  std::vector<bool> isTaken(parts_.size());
  std::vector<uint64_t> objectBytes;
  for (const auto& [channel, name, bytes, isAbsent] : input.strings) {
    if (channel == Channel::Object)
      for (const char byte : bytes) objectBytes.push_back(static_cast<uint8_t>(byte));
    for (size_t i = 1; i < parts_.size(); ++i) {
      const interp::StringOption& option = parts_[i].string->option;
      if (isTaken[i] || option.channel != channel || option.name != name) continue;
      set(parts_[i], bytes);
      isTaken[i] = true;
      break;
    }
  }
  set(runtime::objectFunction, objectBytes);
  for (const auto& [function, results] : input.results) set(function, results);
}

void CurrentInput::noteNondetCall(const std::string& function, const interp::InputState& taken,
                                  solver::Model* ofPath) {
  const uint64_t ordinal = taken.calls->at(function) - 1;
  const auto value = waiting_.extract({function, ordinal});
  if (!value) return;
  const Expr variable = inputs_.result(function, ordinal, 1).expr();
  const bool follows = ofPath && ofPath->isSameAs(model);
  model.set(variable.variable(), value.mapped() & solver::lowBits(variable.width()));
  if (follows) *ofPath = model;
}

void CurrentInput::noteTaken(const interp::InputState& taken) {
  if (amountOf(taken) >= amountOf(furthest_)) furthest_ = taken;
}

debugger::Input CurrentInput::values(const solver::Model& of) const {
  debugger::Input input = inputs_.valuesOf(of, furthest_);
  auto all = inputs_.valuesOf(of).results;
  for (const auto& [call, value] : waiting_) all[call.first].push_back(value);
  all.erase(runtime::objectFunction);
  for (auto& [function, results] : all) {
    const size_t taken = input.results.contains(function) ? input.results[function].size() : 0;
    while (results.size() > taken && results.back() == 0) results.pop_back();
    if (!results.empty()) input.results[function] = std::move(results);
  }
  return input;
}

std::vector<std::string> CurrentInput::lines(const debugger::Input& input) const {
  std::vector<std::string> lines;
  if (!input.standardInput.empty() || (input.strings.empty() && input.results.empty()))
    lines.push_back(lineOf("stdin", input.standardInput));
  for (size_t i = 0; i < input.strings.size(); ++i) {
    const auto& [channel, name, bytes, isAbsent] = input.strings[i];
    lines.push_back(
        lineOf(channel == Channel::Object ? objectName(name) : parts_.at(i + 1).name, bytes));
    if (channel == Channel::File) lines.back() += ", the contents of " + name;
  }
  for (const auto& [function, results] : input.results)
    lines.push_back(fmt::format(
        "{} = {}{}", function,
        fmt::join(std::span(results).first(std::min(results.size(), mostResultsShown)), ", "),
        results.size() > mostResultsShown ? ", ..." : ""));
  return lines;
}

solver::VariableName CurrentInput::nameOf(Expr variable) const {
  if (const auto known = names_.find(variable); known != names_.end()) return known->second;
  const std::string& name = terms_.nameOf(variable.variable());
  const size_t mark = name.rfind('#');
  if (mark == name.npos) return {name};
  solver::VariableName result{name.substr(0, mark), std::stoull(name.substr(mark + 1))};
  if (result.name == runtime::objectFunction)
    for (const interp::NamedObject& object : *furthest_.objects)
      if (*result.index - object.firstByte < object.size)
        return {objectName(object.name), *result.index - object.firstByte};
  return result;
}

solver::Namer CurrentInput::namer() const {
  return [this](Expr variable) { return nameOf(variable); };
}

std::string CurrentInput::listVariables(const std::vector<Expr>& variables) const {
  constexpr size_t mostShown = 8;
  std::vector<std::string> runs;
  for (size_t first = 0, end = 0; first < variables.size(); first = end) {
    const auto [name, index] = nameOf(variables[first]);
    for (end = first + 1; index && end < variables.size(); ++end)
      if (const auto next = nameOf(variables[end]);
          next.name != name || next.index != *index + end - first)
        break;
    if (runs.size() == mostShown) return fmt::format("{}, ...", fmt::join(runs, ", "));
    runs.push_back(!index ? name
                   : end == first + 1
                       ? fmt::format("{}[{}]", name, *index)
                       : fmt::format("{}[{}..{}]", name, *index, *index + end - first - 1));
  }
  return fmt::format("{}", fmt::join(runs, ", "));
}

} // namespace breakpath::step

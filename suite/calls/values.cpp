#include "suite/calls/values.h"

#include "suite/encoding/lines.h"
#include "support/text.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include <fmt/core.h>

namespace breakpath::suite {
namespace {

uint64_t bitsOf(std::string_view bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), std::min(bytes.size(), sizeof bits));
  return bits;
}

std::string floatLiteral(double value, bool isSingle) {
  const char* sign = std::signbit(value) ? "-" : "";
  if (!std::isfinite(value))
    return fmt::format("{}{}", sign, std::isnan(value) ? "NAN" : "INFINITY");
  std::string text =
      isSingle ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return isSingle ? text + 'f' : text;
}

/// The input of each slot, before anything is made of it.
std::vector<std::string> partsOf(const CallPlan& plan, const debugger::Input& input) {
  std::string bytes = input.standardInput;
  bytes.resize(std::max(bytes.size(), plan.headSize()));
  std::vector<std::string> parts;
  uint64_t offset = 0;
  for (const Slot& slot : plan.slots) {
    const auto file = std::ranges::find(input.strings, slot.file, &debugger::InputString::name);
    if (!slot.file.empty())
      parts.push_back(file == input.strings.end() ? "" : file->bytes);
    else
      parts.push_back(slot.isRest ? bytes.substr(plan.headSize())
                                  : bytes.substr(offset, slot.bytesInHead()));
    offset += slot.bytesInHead();
  }
  return parts;
}

} // namespace

uint64_t Slot::bytesInHead() const {
  return isRest || kind == Condition ? 0 : kind == Elements ? most * size : size;
}

uint64_t CallPlan::headSize() const {
  return std::transform_reduce(slots.begin(), slots.end(), uint64_t{0}, std::plus(),
                               std::mem_fn(&Slot::bytesInHead));
}

const Slot* CallPlan::rest() const {
  const auto found = std::ranges::find_if(
      slots, [](const Slot& slot) { return slot.isRest && slot.kind == Slot::Elements; });
  return found == slots.end() ? nullptr : &*found;
}

std::string expand(std::string_view text,
                   const std::function<std::string(size_t slot, bool isSize)>& valueOf) {
  std::string result;
  for (size_t at = 0; (at = text.find("${")) != std::string_view::npos;) {
    const bool isSize = text.substr(at + 2).starts_with('#');
    const size_t first = at + 2 + isSize, end = text.find('}', first);
    size_t slot = 0;
    const bool isSlot =
        end != std::string_view::npos && readNumber(text.substr(first, end - first), slot);
    result += isSlot ? std::string(text.substr(0, at)) + valueOf(slot, isSize)
                     : std::string(text.substr(0, first));
    text.remove_prefix(isSlot ? end + 1 : first);
  }
  return result.append(text);
}

std::string stringLiteral(std::string_view bytes) { return '"' + escapeBytes(bytes) + '"'; }

std::string numberLiteral(std::string_view bytes, NumberFormat format) {
  const uint64_t bits = bitsOf(bytes);
  if (format == NumberFormat::Float)
    return bytes.size() == sizeof(float)
               ? floatLiteral(std::bit_cast<float>(static_cast<uint32_t>(bits)), true)
               : floatLiteral(std::bit_cast<double>(bits), false);
  if (format == NumberFormat::Unsigned)
    return fmt::format("{}{}", bits, bits > INT32_MAX ? "u" : "");
  const unsigned spare = 64 - 8 * std::clamp<size_t>(bytes.size(), 1, 8);
  const int64_t value = static_cast<int64_t>(bits << spare) >> spare;
  // The literal without its sign would have a wider type, or none.
  return value == INT64_MIN || value == INT32_MIN ? fmt::format("({} - 1)", value + 1)
                                                  : std::to_string(value);
}

SlotValues::SlotValues(const CallPlan& plan, const debugger::Input& input, bool keepsAllBytes)
    : plan_(plan), bytes_(partsOf(plan, input)) {
  for (const Slot& slot : plan.slots) {
    std::string& bytes = bytes_[numbers_.size()];
    uint64_t number = bitsOf(bytes);
    if (slot.kind == Slot::Choice) number %= slot.choices.size();
    if (slot.kind == Slot::Condition) number = numbers_.at(slot.operands.at(0)) > slot.most;
    if (slot.kind == Slot::Count) {
      number = !slot.file.empty() ? bytes.size()
               : slot.isRest      ? bytes.size() / plan.rest()->size
                                  : slot.least + number % (slot.most - slot.least + 1);
      for (const uint64_t bound : slot.operands)
        number = std::min(number, numbers_.at(bound) - slot.isBelow);
      if (slot.onlyIf && numbers_.at(*slot.onlyIf) == 0) number = 0;
    }
    if (slot.kind == Slot::Elements) {
      number = slot.operands.empty() ? slot.most : 1;
      for (const uint64_t factor : slot.operands) number *= numbers_.at(factor);
      bytes = bytes.substr(0, number * slot.size);
      if (slot.isText && !keepsAllBytes) bytes.resize(std::min(bytes.size(), bytes.find('\0')));
      // Those of a fixed size are copied into zeros.
      if (slot.operands.empty())
        bytes.resize((bytes.find_last_not_of('\0') + slot.size) / slot.size * slot.size);
    }
    numbers_.push_back(number);
  }
}

bool SlotValues::holds(const std::vector<uint64_t>& conditions) const {
  return std::ranges::all_of(conditions, [&](uint64_t slot) { return numbers_.at(slot) != 0; });
}

std::string SlotValues::literalOf(size_t index) const {
  const Slot& slot = plan_.slots.at(index);
  const std::string_view bytes = bytes_[index];
  if (slot.kind == Slot::Number) return numberLiteral(bytes, slot.format);
  if (slot.kind == Slot::Choice) return slot.choices[numbers_[index]];
  if (slot.kind != Slot::Elements) return std::to_string(numbers_[index]);
  if (slot.size == 1) return stringLiteral(bytes);
  std::string list;
  for (size_t at = 0; at < bytes.size(); at += slot.size)
    list += (at == 0 ? "" : ", ") + numberLiteral(bytes.substr(at, slot.size), slot.format);
  return '{' + list + '}';
}

std::string SlotValues::show(std::string_view text, unsigned depth) const {
  constexpr unsigned deepest = 32;
  return expand(text, [&](size_t index, bool isSize) {
    const Slot& slot = plan_.slots.at(index);
    if (isSize) return std::to_string(sizeOf(index));
    if (slot.kind != Slot::Condition || depth > deepest) return literalOf(index);
    return show(slot.choices.at(numbers_[index] ? 0 : 1), depth + 1);
  });
}

std::vector<std::string> assumptionsOf(const CallPlan& plan, const interp::InputOptions& input) {
  const auto greatestOf = [&](size_t index, bool) {
    const Slot& slot = plan.slots.at(index);
    const auto file = std::ranges::find(input.strings, slot.file, &interp::StringOption::name);
    if (!slot.file.empty() && file != input.strings.end())
      return std::to_string(file->size.greatest);
    const uint64_t all = input.standardInput.greatest;
    return std::to_string(slot.isRest ? (all - std::min(all, plan.headSize())) / plan.rest()->size
                                      : slot.most);
  };
  std::vector<std::string> lines;
  lines.reserve(plan.assumptions.size());
  for (const std::string& each : plan.assumptions) lines.push_back(expand(each, greatestOf));
  return lines;
}

debugger::Input carriedOver(debugger::Input input, const CallPlan& before, const CallPlan& now) {
  const std::vector<std::string> parts = partsOf(before, input);
  std::string head, rest;
  for (const Slot& slot : now.slots) {
    const auto old = std::ranges::find_if(before.slots, [&](const Slot& each) {
      return each.name == slot.name && each.kind == slot.kind;
    });
    // A pointer that has just begun to be tested was not null.
    std::string part = old != before.slots.end() ? parts[old - before.slots.begin()]
                       : slot.kind == Slot::Count && slot.most == 1 ? "\1"
                                                                    : "";
    if (slot.isRest && slot.kind == Slot::Elements && slot.file.empty()) rest = part;
    part.resize(slot.bytesInHead());
    head += part;
  }
  input.standardInput = head + rest;
  return input;
}

} // namespace breakpath::suite

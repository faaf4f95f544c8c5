#include "analyzer/arguments/plan_builder.h"

#include "suite/encoding/lines.h"

#include <llvm/ADT/STLExtras.h>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using frontend::api::Type;
using suite::NumberFormat;
using suite::Slot;

/// The driver's own, what it calls, and what only C lets a variable be called.
constexpr std::string_view takenNames =
    "in rest rest_size head_size fuzz_data fuzz_size result free malloc calloc exit memcpy memcmp "
    "strcmp strlen stdin stdout errno std new delete class this template namespace private public "
    "protected operator try catch throw virtual friend using export typename bool true false and "
    "or "
    "not xor mutable explicit";

std::string freeName(std::string hint, std::set<std::string>& used,
                     const std::set<std::string>& reserved) {
  static const std::vector<std::string_view> taken = suite::fieldsOf(takenNames, ' ');
  for (size_t at = 0; (at = hint.find("__")) != std::string::npos;) hint.erase(at, 1);
  std::string name = hint;
  if (reserved.contains(name) || llvm::is_contained(taken, name)) name += '_';
  for (unsigned number = 2; reserved.contains(name) || !used.insert(name).second; ++number)
    name = fmt::format("{}_{}", hint, number);
  return name;
}

} // namespace

std::string valueOf(size_t slot) { return fmt::format("${{{}}}", slot); }
std::string bytesOf(size_t elements) { return fmt::format("${{{0}}}, ${{#{0}}}", elements); }

std::string PlanBuilder::variable(const std::string& hint) {
  return freeName(hint, variables_, *reserved_);
}

size_t PlanBuilder::add(Slot slot) {
  constexpr size_t mostSlots = 600;
  if (plan.slots.size() == mostSlots) throw Unmakeable{"its arguments have too many parts"};
  if (slot.kind != Slot::Condition) slot.name = freeName(slot.name, slotNames_, *reserved_);
  plan.slots.push_back(std::move(slot));
  return plan.slots.size() - 1;
}

size_t PlanBuilder::count(const std::string& name, uint64_t most, uint64_t least) {
  return add({.kind = Slot::Count,
              .name = name,
              .size = most <= UINT8_MAX    ? 1U
                      : most <= UINT16_MAX ? 2U
                                           : 4U,
              .least = least,
              .most = most});
}

size_t PlanBuilder::elements(const std::string& name, const Type& element,
                             const std::vector<uint64_t>& lengths, uint64_t fixed) {
  uint64_t room = lengths.empty() ? fixed : 1;
  for (const uint64_t length : lengths) room *= plan.slots[length].most;
  return add({.kind = Slot::Elements,
              .name = name,
              .type = element.spelling(),
              .format = element.kind == Type::Float ? NumberFormat::Float
                        : element.isSigned          ? NumberFormat::Signed
                                                    : NumberFormat::Unsigned,
              .size = std::max<uint64_t>(element.size, 1),
              .most = room,
              .operands = lengths});
}

size_t PlanBuilder::isAbove(size_t count, uint64_t threshold) {
  return add(
      {.kind = Slot::Condition, .most = threshold, .operands = {count}, .choices = {"", ""}});
}

void PlanBuilder::step(std::string text, suite::Step::Kind kind) {
  plan.steps.push_back({kind, std::move(text), when_});
}

void PlanBuilder::bind(const std::string& declarator, const std::string& name,
                       const std::string& value) {
  if (value != name)
    step(fmt::format("{} = {};", declared_.insert(name).second ? declarator : name, value));
}

void PlanBuilder::under(size_t condition, const std::function<void()>& work) {
  when_.push_back(condition);
  work();
  when_.pop_back();
}

void PlanBuilder::assume(const std::string& subject, std::string text) {
  if (subjects_.insert(subject).second) plan.assumptions.push_back(std::move(text));
}

void PlanBuilder::offerAsRest(size_t elements, unsigned priority) {
  offers_.emplace(priority, elements);
}

suite::CallPlan PlanBuilder::finish() {
  constexpr uint64_t firstSize = 64, fewestElements = 16;
  if (hasPointers)
    plan.assumptions.emplace_back("no pointer is null unless the function tests for that");
  for (const auto& [priority, index] : offers_) {
    Slot& elements = plan.slots[index];
    Slot& count = plan.slots[elements.operands[0]];
    const auto isSharing = [&](const Slot& other) {
      return &other != &elements && other.kind == Slot::Elements &&
             llvm::is_contained(other.operands, elements.operands[0]);
    };
    if (elements.operands.size() > 1 || count.least > 0 || !count.operands.empty() ||
        llvm::any_of(plan.slots, isSharing))
      continue;
    elements.isRest = count.isRest = true;
    // The exploration lets it grow where it fills a buffer.
    elements.most = count.most = std::max(firstSize / elements.size, fewestElements);
    break;
  }
  return std::move(plan);
}

} // namespace breakpath::analyzer

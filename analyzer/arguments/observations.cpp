#include "analyzer/arguments/observations.h"

#include "analyzer/arguments/maker.h"
#include "suite/calls/source_parts.h"

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using api::Type;
using suite::Observation;

class Observer {
public:
  Observer(const api::Api& api, const api::Function& function, suite::CallPlan& plan)
      : api_(api), function_(function), plan_(plan) {}

  void value(const std::string& code, const Type& type, const std::string& guard, unsigned depth) {
    constexpr unsigned deepest = 2;
    if (type.kind == Type::Bool) return add({Observation::Truth, code}, guard);
    if (type.isNumber()) return number(code, type, guard);
    if (type.kind == Type::Array && type.count > 0 && isPlainNumber(*type.inner))
      return add({Observation::Bytes, code, "sizeof " + code}, guard);
    if (type.kind == Type::Pointer) {
      add({Observation::Truth, code + " != NULL"}, guard);
      if (depth == 0) pointee(code, *type.inner, guard.empty() ? code : guard + " && " + code);
      return;
    }
    if (!type.standardName.empty()) return standard(code, type, guard, depth);
    const api::Record* record = api_.recordOf(type);
    if (!record || record->isUnion || depth > deepest ||
        !(record->isInHeader || function_.header.spelling.empty()))
      return;
    constexpr size_t mostMembers = 16;
    const std::string prefix = code.starts_with('*') ? code.substr(1) + "->" : code + '.';
    for (const api::Variable& member : record->members | std::views::take(mostMembers))
      value(prefix + member.name, *member.type, guard, depth + 1);
  }

  Blocks blocks;

private:
  void add(Observation observation, const std::string& guard) {
    observation.guard = guard;
    plan_.observations.push_back(std::move(observation));
  }

  void number(const std::string& code, const Type& type, const std::string& guard) {
    if (type.size > sizeof(uint64_t)) return;
    Observation observation{type.kind == Type::Float ? Observation::Float
                            : type.isSigned          ? Observation::Signed
                                                     : Observation::Unsigned,
                            code};
    for (const api::Enumerator& each : type.enumerators)
      if (each.value == std::ssize(observation.names)) observation.names.push_back(each.name);
    // An empty name makes a test compare it as a number.
    if (type.kind == Type::Enum) observation.names.emplace_back();
    add(std::move(observation), guard);
  }

  void pointee(const std::string& code, const Type& type, const std::string& guard) {
    if (type.kind == Type::Record && type.standardName.empty())
      return value(code.starts_with('*') ? "*(" + code + ')' : '*' + code, type, guard, 1);
    if (!isPlainNumber(type) || type.size > 1) return;
    // It may point into an argument, which need not end with a zero.
    std::string isElsewhere = guard;
    for (const auto& [block, elements] : blocks) {
      if (!suite::mentions(plan_.call, block)) continue;
      const std::string offset = fmt::format("(const char *){} - (const char *){}", code, block);
      const std::string isInside =
          fmt::format("(size_t)({}) <= (size_t)(${{#{}}})", offset, elements);
      add({Observation::Signed, offset}, fmt::format("{} && {}", guard, isInside));
      isElsewhere += fmt::format(" && !({})", isInside);
    }
    if (type.isCharacter) add({Observation::Text, code}, isElsewhere);
  }

  void standard(const std::string& whole, const Type& type, const std::string& guard,
                unsigned depth) {
    const std::string code = whole.starts_with('*') ? '(' + whole + ')' : whole;
    const std::string& name = type.standardName;
    if (type.arguments.empty()) return;
    const Type& first = *type.arguments[0];
    if ((name == "basic_string" || name == "basic_string_view") && first.size == 1)
      return add({Observation::String, whole}, guard);
    const auto within = [&](const std::string& condition) {
      return guard.empty() ? condition : guard + " && " + condition;
    };
    if (name == "optional") {
      add({Observation::Truth, code + ".has_value()"}, guard);
      return value(code + ".value()", first, within(code + ".has_value()"), depth + 1);
    }
    if (name == "pair") {
      value(code + ".first", first, guard, depth + 1);
      return value(code + ".second", *type.arguments.at(1), guard, depth + 1);
    }
    if (name != "vector" && name != "array" && name != "map" && name != "set" && name != "deque")
      return;
    add({Observation::Unsigned, code + ".size()"}, guard);
    if (name == "map" || name == "set") return;
    if (isPlainNumber(first) && name != "deque")
      return add(
          {Observation::Bytes, code + ".data()", fmt::format("{}.size() * {}", code, first.size)},
          within('!' + code + ".empty()"));
    for (unsigned index = 0; index < 4; ++index)
      value(fmt::format("{}[{}]", code, index), first,
            within(fmt::format("{}.size() > {}", code, index)), depth + 1);
  }

  const api::Api& api_;
  const api::Function& function_;
  suite::CallPlan& plan_;
};

} // namespace

void observeArgument(const Argument& argument, const std::string& code, const api::Api& api,
                     const api::Function& function, suite::CallPlan& plan) {
  const Type& type = *argument.type;
  if (!type.inner || type.inner->isConst || type.isRvalue || argument.usage.isFreed ||
      type.inner->kind == Type::Function)
    return;
  Observer observer(api, function, plan);
  if (type.kind == Type::Reference) return observer.value(code, *type.inner, "", 1);
  const bool isRow = argument.usage.isIndexed || argument.usage.extent > 0 || argument.extent > 0 ||
                     type.inner->isCharacter;
  if (argument.usage.isWritten && !isRow) observer.value('*' + code, *type.inner, code, 1);
}

void observeResult(const api::Api& api, const api::Function& function, const Blocks& blocks,
                   suite::CallPlan& plan) {
  const Type& type = *function.result;
  const size_t others = plan.observations.size();
  Observer observer(api, function, plan);
  observer.blocks = blocks;
  observer.value("result", type.kind == Type::Reference ? *type.inner : type, "", 0);
  std::rotate(plan.observations.begin(), plan.observations.begin() + others,
              plan.observations.end());
}

} // namespace breakpath::analyzer

#include "suite/files/function_files.h"

#include "suite/encoding/json.h"
#include "suite/encoding/lines.h"
#include "suite/files/layout.h"
#include "suite/source_root.h"
#include "support/files.h"

#include <llvm/ADT/StringExtras.h>

namespace breakpath::suite {
namespace {

namespace fs = std::filesystem;
namespace json = llvm::json;

using layout::driverName;
using layout::functionListName;

// Each type names its fields once, for both directions.

void fields(Slot& slot, auto visit) {
  visit("kind", slot.kind), visit("name", slot.name), visit("type", slot.type);
  visit("number_format", slot.format), visit("size", slot.size), visit("least", slot.least);
  visit("most", slot.most), visit("operands", slot.operands), visit("choices", slot.choices);
  visit("is_sequence", slot.isSequence), visit("is_below", slot.isBelow);
  visit("only_if", slot.onlyIf), visit("is_text", slot.isText), visit("is_rest", slot.isRest);
  visit("file", slot.file);
}

void fields(Step& step, auto visit) {
  visit("kind", step.kind), visit("text", step.text), visit("when", step.when);
}

void fields(Observation& each, auto visit) {
  visit("kind", each.kind), visit("expression", each.expression), visit("names", each.names);
}

void fields(Prelude::Include& include, auto visit) {
  visit("spelling", include.spelling), visit("path", include.path);
}

void fields(Prelude& prelude, auto visit) {
  visit("includes", prelude.includes), visit("is_source", prelude.isSource);
  visit("hides_main", prelude.hidesMain), visit("declarations", prelude.declarations);
}

void fields(CallResult& result, auto visit) {
  visit("ending", result.ending), visit("exit_status", result.exitStatus);
  visit("values", result.values);
}

void fields(Driver& driver, auto visit) {
  CallPlan& plan = driver.plan;
  visit("function", plan.function), visit("source", plan.source), visit("is_cpp", plan.isCpp);
  visit("prelude", plan.testPrelude), visit("stubs", plan.stubs), visit("slots", plan.slots);
  visit("steps", plan.steps), visit("result", plan.result), visit("call", plan.call);
  visit("observations", plan.observations), visit("cleanup", plan.cleanup);
  visit("neighbours", plan.neighbours);
  visit("shown", plan.shown), visit("assumptions", plan.assumptions);
  visit("owns_blocks", plan.ownsBlocks), visit("leaks", plan.leaks);
  visit("keeps_state", plan.keepsState), visit("calls_private_members", plan.callsPrivateMembers);
  visit("results", driver.results);
}

void fields(FunctionEntry& entry, auto visit) {
  visit("function", entry.function), visit("suite", entry.folder),
      visit("obstacle", entry.obstacle);
}

struct List {
  std::vector<FunctionEntry> functions;
};

void fields(List& list, auto visit) { visit("functions", list.functions); }

template <typename T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;
template <typename T>
concept Map = requires { typename T::mapped_type; };
template <typename T>
concept Optional = requires(T value) { value.has_value(); };

/// Null for what is zero or empty, which is left out.
template <typename T>
json::Value encode(T& value, bool isItem = false) {
  if constexpr (Number<T>) {
    if (value == T{} && !isItem) return nullptr;
    if constexpr (std::is_same_v<T, bool>)
      return value;
    else
      return static_cast<uint64_t>(value);
  } else if constexpr (Optional<T>) {
    return value ? encode(*value, true) : nullptr;
  } else if constexpr (std::is_same_v<T, std::string>) {
    return value.empty() && !isItem ? json::Value(nullptr) : asText(value);
  } else if constexpr (Map<T>) {
    json::Object object;
    for (auto& [key, item] : value) {
      if constexpr (Number<typename T::key_type>)
        object[std::to_string(key)] = llvm::toHex(item, true);
      else
        object[key] = encode(item, true);
    }
    return object.empty() ? json::Value(nullptr) : std::move(object);
  } else if constexpr (std::ranges::range<T>) {
    json::Array array;
    for (auto& item : value) array.push_back(encode(item, true));
    return array.empty() ? json::Value(nullptr) : std::move(array);
  } else {
    json::Object object;
    fields(value, [&](const char* key, auto& field) {
      if (json::Value encoded = encode(field); !encoded.getAsNull())
        object[key] = std::move(encoded);
    });
    return object;
  }
}

template <typename T>
bool decode(const json::Value& from, T& value) {
  bool isValid = true;
  if constexpr (std::is_same_v<T, bool>) {
    value = from.getAsBoolean().value_or(false);
  } else if constexpr (Number<T>) {
    isValid = from.getAsUINT64().has_value();
    value = static_cast<T>(from.getAsUINT64().value_or(0));
  } else if constexpr (Optional<T>) {
    isValid = decode(from, value.emplace());
  } else if constexpr (std::is_same_v<T, std::string>) {
    isValid = from.getAsString().has_value();
    value = from.getAsString().value_or("");
  } else if constexpr (Map<T>) {
    if (!from.getAsObject()) return false;
    for (const auto& [key, item] : *from.getAsObject()) {
      if constexpr (uint64_t number = 0; Number<typename T::key_type>)
        isValid &= readNumber(key.str(), number) &&
                   llvm::tryGetFromHex(item.getAsString().value_or("?"), value[number]);
      else
        isValid &= decode(item, value[key.str()]);
    }
  } else if constexpr (std::ranges::range<T>) {
    if (!from.getAsArray()) return false;
    for (const json::Value& item : *from.getAsArray())
      isValid &= decode(item, value.emplace_back());
  } else {
    if (!from.getAsObject()) return false;
    fields(value, [&](const char* key, auto& field) {
      if (const json::Value* found = from.getAsObject()->get(key))
        isValid &= decode(*found, field);
      else
        field = {};
    });
  }
  return isValid;
}

template <typename T>
void write(const fs::path& file, T& value, const fs::path& replaced) {
  json::Value object = encode(value);
  (*object.getAsObject())["format"] = formatVersion;
  std::string text;
  llvm::raw_string_ostream out(text);
  json::OStream(out, 1).value(object);
  text += '\n';
  std::error_code ignored;
  fs::remove(replaced, ignored);
  if (fs::exists(file, ignored) && withPlainLineEnds(readFile(file)) == text) return;
  const fs::path draft = file.string() + ".draft";
  writeFile(draft, text);
  fs::rename(draft, file);
}

/// A run without `--function` leaves these files where they are.
template <typename T>
bool read(const fs::path& suite, const char* name, T& value) {
  const fs::path file = suite / name;
  if (std::error_code ignored;
      !fs::exists(file, ignored) || !layout::readReport(suite).flags.contains("--function"))
    return false;
  if (!decode(parseVersionedObject(readFile(file, layout::largestRecord), file, "record of calls"),
              value))
    failAsDamaged(file, "record of calls", "a field is malformed");
  return true;
}

/// Whether values can be made by it.
bool isSound(const CallPlan& plan) {
  constexpr uint64_t largest = uint64_t{1} << 32;
  for (const auto& [index, slot] : llvm::enumerate(plan.slots)) {
    const auto isEarlier = [limit = index](uint64_t other) { return other < limit; };
    if (slot.kind > Slot::Condition || slot.size > 8 || slot.most > largest ||
        slot.least > slot.most || slot.bytesInHead() > UINT16_MAX ||
        !llvm::all_of(slot.operands, isEarlier) || (slot.onlyIf && !isEarlier(*slot.onlyIf)) ||
        (slot.isRest && !plan.rest()) || (slot.kind == Slot::Choice && slot.choices.empty()) ||
        (slot.kind == Slot::Condition ? slot.operands.size() != 1 || slot.choices.size() != 2
                                      : slot.size == 0))
      return false;
  }
  return true;
}

} // namespace

void writeDriver(const fs::path& suite, Driver driver) {
  for (Prelude::Include& include : driver.plan.testPrelude.includes)
    include.path = pathBelow(fs::current_path(), include.path).value_or("");
  write(suite / driverName, driver, suite / functionListName);
}

std::shared_ptr<const Driver> readDriver(const fs::path& suite) {
  auto driver = std::make_shared<Driver>();
  if (!read(suite, driverName, *driver)) return nullptr;
  // It is written after the report, and a run may have been killed in between.
  if (layout::readReport(suite).flags.at("--function") != std::vector{driver->plan.function})
    return nullptr;
  if (!isSound(driver->plan))
    failAsDamaged(suite / driverName, "record of calls", "its `slots` contradict each other");
  return driver;
}

void writeFunctionList(const fs::path& suite, const std::vector<FunctionEntry>& entries) {
  List list{entries};
  write(suite / functionListName, list, suite / driverName);
}

std::vector<FunctionEntry> readFunctionList(const fs::path& suite) {
  List list;
  read(suite, functionListName, list);
  for (const FunctionEntry& entry : list.functions)
    if (entry.folder.empty() || entry.folder.find_first_of("/.") != std::string::npos)
      failAsDamaged(suite / functionListName, "record of calls",
                    "a `suite` is not the name of a folder in it");
  return std::move(list.functions);
}

} // namespace breakpath::suite

#include "suite/test.h"

#include "suite/encoding/json.h"
#include "support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <llvm/Demangle/Demangle.h>

namespace breakpath::suite {
namespace {

namespace json = llvm::json;

constexpr size_t nameBytes = 8;
constexpr std::string_view extension = ".json";
/// In the order of Channel.
constexpr std::array<std::string_view, 5> channelNames{"argument", "variable", "file", "connection",
                                                       "object"};

void writeString(json::OStream& out, const debugger::InputString& string) {
  writeBytes(out, "kind", nameOf(string.channel));
  if (!string.name.empty()) writeBytes(out, "name", string.name);
  writeBytes(out, "bytes", string.bytes);
}

void writeOutcome(json::OStream& out, const Outcome& outcome) {
  if (outcome.exitStatus) out.attribute("exit_status", *outcome.exitStatus);
  if (outcome.bug) out.attribute("bug", *outcome.bug);
}

class Reader {
public:
  Reader(std::string_view text, const std::filesystem::path& file)
      : file_(file), object_(parseVersionedObject(text, file, "test")) {}

  Test read() const {
    Test test{list("arguments"), list("input_functions")};
    const json::Value* standardInput = object_.get("stdin");
    test.input.standardInput =
        need(standardInput ? readBytes(*standardInput) : std::nullopt, "stdin");
    if (const json::Value* results = object_.get("results"))
      for (const auto& [function, values] : need(results->getAsObject(), "results"))
        for (const json::Value& value : need(values.getAsArray(), "results"))
          test.input.results[function.str()].push_back(
              value.getAsUINT64() ? *value.getAsUINT64() : need(value.getAsInteger(), "results"));
    if (const json::Value* strings = object_.get("inputs"))
      for (const json::Value& item : need(strings->getAsArray(), "inputs"))
        test.input.strings.push_back(string(need(item.getAsObject(), "inputs")));
    if (const json::Value* value = object_.get("outcome")) {
      const json::Object& outcome = need(value->getAsObject(), "outcome");
      test.outcome.exitStatus = outcome.getInteger("exit_status");
      if (const auto bug = outcome.getString("bug")) test.outcome.bug = bug->str();
    }
    return test;
  }

private:
  template <typename Maybe>
  std::remove_cvref_t<decltype(*std::declval<Maybe>())> need(const Maybe& maybe,
                                                             std::string_view key) const {
    if (!maybe) failAsDamaged(file_, "test", fmt::format("`{}` is missing or malformed", key));
    return *maybe;
  }

  debugger::InputString string(const json::Object& item) const {
    const auto bytesAt = [&](llvm::StringRef key) {
      const json::Value* value = item.get(key);
      return need(value ? readBytes(*value) : std::nullopt, key);
    };
    const auto channel = channelCalled(bytesAt("kind"));
    if (!channel) failAsDamaged(file_, "test", "an input has an unknown `kind`");
    return {*channel, item.get("name") ? bytesAt("name") : "", bytesAt("bytes")};
  }

  std::vector<std::string> list(llvm::StringRef key) const {
    std::vector<std::string> items;
    if (const json::Value* value = object_.get(key))
      for (const json::Value& item : need(value->getAsArray(), key))
        items.push_back(need(readBytes(item), key));
    return items;
  }

  const std::filesystem::path& file_;
  json::Object object_;
};

} // namespace

std::string_view nameOf(debugger::Channel channel) {
  return channelNames.at(static_cast<size_t>(channel));
}

std::optional<debugger::Channel> channelCalled(std::string_view name) {
  const auto* found = std::ranges::find(channelNames, name);
  if (found == channelNames.end()) return std::nullopt;
  return static_cast<debugger::Channel>(found - channelNames.begin());
}

std::string formatTest(const Test& test) {
  return formatVersionedObject(2, [&](json::OStream& out) {
    if (!test.arguments.empty()) writeList(out, "arguments", test.arguments);
    if (!test.inputFunctions.empty()) writeList(out, "input_functions", test.inputFunctions);
    writeBytes(out, "stdin", test.input.standardInput);
    if (!test.input.strings.empty()) writeObjects(out, "inputs", test.input.strings, writeString);
    if (!test.input.results.empty())
      out.attributeObject("results", [&] {
        for (const auto& [function, values] : test.input.results)
          out.attribute(function, json::Array(values));
      });
    if (test.outcome != Outcome{})
      out.attributeObject("outcome", [&] { writeOutcome(out, test.outcome); });
  });
}

Test readTest(const std::filesystem::path& file) {
  return parseTest(readFile(file, largestTest), file);
}

Test parseTest(std::string_view text, const std::filesystem::path& file) {
  return Reader(text, file).read();
}

std::string fileNameOf(const Test& test) {
  const std::string text = formatTest(test.with(test.input));
  return llvm::toHex(llvm::BLAKE3::hash<nameBytes>(llvm::arrayRefFromStringRef(text)), true) +
         std::string(extension);
}

bool isTestFileName(const std::string& name) {
  return name.size() == 2 * nameBytes + extension.size() && name.ends_with(extension) &&
         name.find_first_not_of("0123456789abcdef") == 2 * nameBytes;
}

std::string shownFunction(const std::string& function) {
  const std::string name = llvm::demangle(function);
  return name.substr(0, name.find_first_of("<("));
}

} // namespace breakpath::suite

#include "suite/test.h"

#include "suite/encoding/json.h"
#include "support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

#include <algorithm>
#include <array>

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

debugger::InputString readString(const Fields& fields) {
  const auto channel = channelCalled(fields.bytes("kind"));
  if (!channel) failAsDamaged(fields.file, fields.what, "an input has an unknown `kind`");
  return {*channel, fields.has("name") ? fields.bytes("name") : "", fields.bytes("bytes")};
}

/// A negative number stands for its bits.
void readResults(const Fields& fields, debugger::Input& input) {
  for (const auto& [function, values] : fields.child("results").object) {
    if (!values.getAsArray()) fields.refuse("results");
    for (const json::Value& value : *values.getAsArray()) {
      std::optional<uint64_t> bits = value.getAsUINT64();
      if (!bits) bits = value.getAsInteger();
      if (!bits) fields.refuse("results");
      input.results[function.str()].push_back(*bits);
    }
  }
}

Outcome readOutcome(const Fields& fields) {
  Outcome outcome;
  outcome.exitStatus = fields.object.getInteger("exit_status");
  if (const auto bug = fields.object.getString("bug")) outcome.bug = bug->str();
  return outcome;
}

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
  const json::Object object = parseVersionedObject(text, file, "test");
  const Fields fields{object, file, "test"};
  Test test;
  if (fields.has("arguments")) test.arguments = fields.list("arguments");
  if (fields.has("input_functions")) test.inputFunctions = fields.list("input_functions");
  test.input.standardInput = fields.bytes("stdin");
  if (fields.has("results")) readResults(fields, test.input);
  if (fields.has("inputs"))
    for (const Fields& string : fields.objects("inputs"))
      test.input.strings.push_back(readString(string));
  if (fields.has("outcome")) test.outcome = readOutcome(fields.child("outcome"));
  return test;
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

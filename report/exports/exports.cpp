// Tests as files for KLEE and for fuzzers.
#include "report/formats.h"
#include "report/text/terminal.h"
#include "suite/files/ktest.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace breakpath::report {
namespace {

using debugger::Channel;
using debugger::Input;

template <Channel channel>
std::string firstOf(const Input& input) {
  const auto found = std::ranges::find(input.strings, channel, &debugger::InputString::channel);
  return found == input.strings.end() ? "" : found->bytes;
}

std::string allObjectsOf(const Input& input) {
  std::string bytes;
  for (const debugger::InputString& string : input.strings)
    if (string.channel == Channel::Object) bytes += string.bytes;
  return bytes;
}

/// What a raw file can stand for.
struct Part {
  std::string_view name;
  std::string (*bytesOf)(const Input&);
};

/// The first two are what `--seed` takes a raw file for.
constexpr auto parts = std::to_array<Part>({
    {"the first file", firstOf<Channel::File>},
    {"standard input", [](const Input& input) { return input.standardInput; }},
    {"the first connection", firstOf<Channel::Connection>},
    {"the first argument", firstOf<Channel::Argument>},
    {"the first variable", firstOf<Channel::Variable>},
    {"the objects of the harness", allObjectsOf},
});

/// The first that tells tests apart, or else the first that has bytes.
const Part& choosePart(const std::map<std::string, suite::Test>& tests) {
  const Input& first = tests.begin()->second.input;
  // The input of a finding is made short and printable, even where the program never reads it.
  for (const bool takesFindings : {false, true})
    for (const Part& part : parts) {
      std::set<std::string> seen;
      for (const auto& [name, test] : tests) {
        if (takesFindings || !test.outcome.bug) seen.insert(part.bytesOf(test.input));
        if (seen.size() > 1) return part;
      }
    }
  const auto* found =
      std::ranges::find_if(parts, [&](const Part& part) { return !part.bytesOf(first).empty(); });
  return found == parts.end() ? parts[1] : *found;
}

} // namespace

std::string stemOf(const std::string& test) { return std::filesystem::path(test).stem(); }

size_t exportKtests(const LoadedSuite& loaded, const PutFile& put) {
  const suite::Suite& suite = loaded.suite;
  for (const auto& [name, test] : suite.tests)
    put(stemOf(name) + ".ktest",
        formatKtest(test, suite.reportData.nondetCallsOf(name, test.input)));
  return suite.tests.size();
}

size_t exportRaw(const LoadedSuite& loaded, const PutFile& put) {
  const auto& tests = loaded.suite.tests;
  if (tests.empty()) return 0;
  const Part& part = choosePart(tests);
  std::set<std::string> written;
  for (const auto& [name, test] : tests)
    if (const auto [bytes, isNew] = written.insert(part.bytesOf(test.input)); isNew)
      put(stemOf(name), *bytes);
  if (written.size() < tests.size())
    printWarning(fmt::format("a raw file holds only {}, and {} of the {} tests differ from another "
                             "only in other input",
                             part.name, tests.size() - written.size(), tests.size()));
  return written.size();
}

} // namespace breakpath::report

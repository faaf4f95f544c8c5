// The exchange format of Test-Comp, version 1.1: a file about the program, and for each test the
// values that its input functions return, in the order of the calls.
#include "report/formats.h"
#include "report/text/terminal.h"
#include "suite/nondet.h"
#include "support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

#include <algorithm>
#include <array>
#include <bit>
#include <ctime>

#include <fmt/core.h>

namespace breakpath::report {
namespace {

using suite::ResultType;

std::string prologueOf(std::string_view root) {
  return fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"no\"?>\n"
                     "<!DOCTYPE {0} PUBLIC \"+//IDN sosy-lab.org//DTD test-format {0} 1.1//EN\" "
                     "\"https://sosy-lab.org/test-format/{0}-1.1.dtd\">\n",
                     root);
}

std::string formatValue(uint64_t bits, const ResultType& type) {
  if (type.kind == ResultType::Float)
    return type.bytes == sizeof(float)
               ? fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)))
               : fmt::format("{}", std::bit_cast<double>(bits));
  const size_t spare = 64 - 8 * type.bytes;
  return type.kind == ResultType::Signed
             ? std::to_string(static_cast<int64_t>(bits << spare) >> spare)
             : std::to_string(bits << spare >> spare);
}

std::string formatInput(std::string_view variable, const ResultType& type, uint64_t bits) {
  return fmt::format("  <input variable=\"{}\" type=\"{}\">{}</input>\n", escapeMarkup(variable),
                     type.name, formatValue(bits, type));
}

std::string formatBytes(std::string_view name, std::string_view bytes) {
  std::string text;
  for (size_t i = 0; i < bytes.size(); ++i)
    text += formatInput(fmt::format("{}[{}]", name, i), {"unsigned char", 1}, bytes[i]);
  return text;
}

/// The file with `main`, or failing that any of the program's.
std::string programFileOf(const suite::StoredSuite& suite) {
  const suite::Coverage& coverage = suite.reportData.coverage;
  for (const auto& [place, function] : coverage.functions)
    if (place.name == "main" && coverage.files.contains(place.file))
      return coverage.files.at(place.file).path;
  if (!suite.results.bugs.empty()) return suite.results.bugs[0].location.file;
  return suite.options.targets.empty() ? "" : suite.options.targets[0].string();
}

std::string formatMetadata(const LoadedSuite& loaded) {
  const std::string file = programFileOf(loaded.suite);
  std::string hash;
  if (loaded.textOf(file))
    hash = llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(readFile(file))), true);
  else
    printWarning("the program's source is not as it was analyzed, so metadata.xml has no hash");
  std::array<char, 32> now{};
  const std::time_t seconds = std::time(nullptr);
  std::strftime(now.data(), now.size(), "%Y-%m-%dT%H:%M:%SZ", std::gmtime(&seconds));
  return fmt::format(
      "{}<test-metadata>\n"
      "  <sourcecodelang>C</sourcecodelang>\n"
      "  <producer>breakpath " BREAKPATH_VERSION "</producer>\n"
      "  <specification>COVER( init(main()), FQL(COVER EDGES(@DECISIONEDGE)) )</specification>\n"
      "  <programfile>{}</programfile>\n"
      "  <programhash>{}</programhash>\n"
      "  <entryfunction>main</entryfunction>\n"
      "  <architecture>64bit</architecture>\n"
      "  <creationtime>{}</creationtime>\n"
      "</test-metadata>\n",
      prologueOf("test-metadata"), escapeMarkup(loaded.belowRoot(file).value_or(file)), hash,
      now.data());
}

bool callsNondet(const suite::Test& test) {
  return std::ranges::any_of(test.input.results, [](const auto& results) {
    return suite::isNondetFunction(results.first);
  });
}

} // namespace

size_t exportTestComp(const LoadedSuite& loaded, const PutFile& put) {
  const suite::Suite& suite = loaded.suite;
  // A validator hands each value to the next call of SV-COMP's, so nothing else may be among them.
  const bool isHarness =
      std::ranges::any_of(suite.tests, [](const auto& test) { return callsNondet(test.second); });
  bool losesInput = false;
  bool losesOrder = false;
  put("metadata.xml", formatMetadata(loaded));
  for (const auto& [name, test] : suite.tests) {
    const debugger::Input& input = test.input;
    std::string values = isHarness ? "" : formatBytes("stdin", input.standardInput);
    for (const auto& [channel, label, bytes, isAbsent] : input.strings)
      if (!isHarness) values += formatBytes(label.empty() ? suite::nameOf(channel) : label, bytes);
    for (const auto& [function, value] : suite.reportData.nondetCallsOf(name, input))
      if (!isHarness || suite::isNondetFunction(function))
        values += formatInput(function, suite::typeOfResult(function), value);
      else
        losesInput = true;
    // The input of a finding is made short and printable, even where the program never reads it.
    const bool usesStandardInput =
        !test.outcome.bug && input.standardInput.find_first_not_of('\0') != std::string::npos;
    losesInput |= isHarness && (usesStandardInput || !input.strings.empty());
    losesOrder |= suite.reportData.isMissing && input.results.size() > 1;
    put(stemOf(name) + ".xml",
        fmt::format("{}<testcase{}>\n{}</testcase>\n", prologueOf("testcase"),
                    test.outcome.bug == "assertion" ? " coversError=\"true\"" : "", values));
  }
  if (losesInput) printWarning("input other than that of __VERIFIER_nondet_* is left out");
  if (losesOrder)
    printWarning("the suite does not say in which order input functions are called; "
                 "`breakpath update` adds that");
  return suite.tests.size();
}

} // namespace breakpath::report

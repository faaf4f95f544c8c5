#include "juliet-tests/reports.h"
#include "juliet-tests/rules.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

#include <fmt/core.h>

namespace breakpath::juliet {
namespace {

/// XML has no way to write most control characters.
std::string asAttribute(std::string_view text) {
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printHTMLEscaped(forTerminal(text), stream);
  return escaped;
}

struct TestSuite {
  size_t tests = 0;
  size_t failures = 0;
  size_t errors = 0;
  size_t skipped = 0;
  std::string body;

  void add(const Score& score) {
    std::string complaints;
    for (const Side side : {Side::Bad, Side::Good})
      if (const std::string complaint = complaintOf(score, side); !complaint.empty())
        complaints += fmt::format("{} program: {}. ", nameOf(side), complaint);
    const auto element = [](const char* tag, size_t& count, std::string_view message) {
      ++count;
      return fmt::format("<{} message=\"{}\"/>", tag, asAttribute(message));
    };
    std::string result;
    if (score.verdicts.hasError())
      result = element("error", errors, complaints);
    else if (!score.verdicts.passes())
      result = element("failure", failures, complaints);
    else if (score.verdicts.bad == BadVerdict::NotReal)
      result = element("skipped", skipped, whyNotReal(score.of));
    ++tests;
    const uint64_t milliseconds = score.outcome.bad.milliseconds + score.outcome.good.milliseconds;
    body +=
        fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">{}</testcase>\n",
                    asAttribute(score.of.family), asAttribute(score.of.name()),
                    static_cast<double>(milliseconds) / 1000, result);
  }
};

} // namespace

std::string formatJunit(const std::vector<Score>& scores) {
  std::map<int, TestSuite> suites;
  for (const Score& score : scores) suites[score.of.cwe].add(score);
  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"juliet\">\n";
  for (const auto& [cwe, suite] : suites)
    text += fmt::format("  <testsuite name=\"CWE-{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" "
                        "skipped=\"{}\">\n{}  </testsuite>\n",
                        cwe, suite.tests, suite.failures, suite.errors, suite.skipped, suite.body);
  return text + "</testsuites>\n";
}

} // namespace breakpath::juliet

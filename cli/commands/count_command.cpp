#include "analyzer/commands/count.h"
#include "cli/commands/commands.h"
#include "cli/commands/console.h"
#include "report/text/diagnostic.h"
#include "report/text/terminal.h"
#include "report/text/verdict.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

using analyzer::Amount;
using solver::BigInteger;

/// Both may be far beyond the range of a double.
double logarithmOf(const BigInteger& number) {
  const unsigned dropped = std::max<unsigned>(msb(number), 60) - 60;
  return std::log10(static_cast<double>(BigInteger(number >> dropped))) + dropped * std::log10(2.0);
}

std::string shareOf(const BigInteger& part, const BigInteger& total) {
  if (part == 0 || part == total) return part == 0 ? "0%" : "100%";
  const double exponent = logarithmOf(part) - logarithmOf(total) + 2;
  if (exponent >= -3) return fmt::format("{:.4f}%", std::min(std::pow(10, exponent), 99.9999));
  return fmt::format("{:.2f}e{}%", std::pow(10, exponent - std::floor(exponent)),
                     std::floor(exponent));
}

void printRow(const Amount& amount, const BigInteger& total, const std::string& what) {
  if (!amount.isExact && amount.known == 0) return fmt::print("  {:>11}  {}\n", "unknown", what);
  const char* sign = amount.isExact ? "" : ">=";
  fmt::print("  {:>11}  {}: {}{}\n", sign + shareOf(amount.known, total), what, sign,
             amount.known.str());
}

std::string lineOf(const suite::Location& location, uint32_t line) {
  return fmt::format("{}:{}", report::shownPath(location.file), line);
}

} // namespace

int countCommand(suite::RunOptions options) {
  printWarningsOf(options);
  const analyzer::Counts counts = analyzer::count(options, cancellationBySignals());
  const auto printHeading = [](std::string_view text) {
    fmt::print("{}\n", report::styled(stdout, report::Style::Bold, text));
  };
  printHeading("Inputs: " + counts.total.str());
  printHeading("Paths");
  for (const auto& path : counts.paths) {
    std::string example;
    for (const std::string& line : report::inputLines(path.example, options, false))
      example += ", " + line;
    printRow(path.inputs, counts.total, "such as" + example.substr(1) + ", to " + path.ending);
  }
  printHeading("Lines");
  for (const auto& line : counts.lines)
    printRow(line.inputs, counts.total, lineOf(line.location, line.location.begin.line));
  if (!counts.bugs.empty()) printHeading("Bugs");
  for (const auto& bug : counts.bugs)
    printRow(bug.inputs, counts.total,
             bug.kind + " at " + lineOf(bug.location, bug.location.caret.line));
  fmt::print("{}", report::formatAssumptions(options));
  if (counts.incompleteBecause.empty()) return clean;
  printHeading("Some inputs were not counted");
  fmt::print("{}", report::formatIncompleteness(counts.incompleteBecause));
  return incomplete;
}

} // namespace breakpath::cli

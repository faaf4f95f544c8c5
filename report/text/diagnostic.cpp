#include "report/text/diagnostic.h"

#include "analyzer/target/target.h"
#include "report/text/terminal.h"
#include "suite/calls/driver.h"
#include "suite/calls/values.h"
#include "suite/source_text.h"
#include "suite/test.h"
#include "support/size.h"
#include "support/text.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/core.h>

namespace breakpath::report {
namespace {

using suite::Location;

constexpr size_t mostBytesShown = 256;
constexpr size_t mostItemsShown = 16;

std::optional<std::string> sourceLine(const Location& location) {
  const auto source = suite::SourceText::read(location.file);
  if (!source || location.caret.line > source->lineCount()) return std::nullopt;
  std::string line(source->line(location.caret.line));
  std::ranges::replace(line, '\t', ' ');
  return line;
}

/// How wide the bytes before a column are when they are shown.
size_t widthBefore(const std::string& line, size_t column) {
  const std::string shown = forTerminal(line.substr(0, std::max<size_t>(column, 1) - 1));
  return std::ranges::count_if(shown, [](char c) { return (c & 0xc0) != 0x80; });
}

std::string excerpt(const Location& location, std::FILE* stream) {
  const std::optional<std::string> line = sourceLine(location);
  if (!line) return "";
  const uint32_t number = location.caret.line;
  const size_t caret = widthBefore(*line, location.caret.column);
  const size_t first = location.begin.line == number
                           ? std::min(caret, widthBefore(*line, location.begin.column))
                           : caret;
  const size_t end =
      widthBefore(*line, (location.end.line == number ? location.end.column : line->size()) + 1);
  std::string marks(std::max(end, caret + 1) - first, '~');
  marks[caret - first] = '^';
  return fmt::format("{:5} | {}\n      | {}{}\n", number, forTerminal(*line),
                     std::string(first, ' '), styled(stream, Style::Good, marks));
}

std::string field(std::string_view label, const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines)
    text += fmt::format("  {:{}}{}\n", text.empty() ? label : "",
                        std::max<size_t>(8, label.size() + 1), line);
  return text;
}

std::vector<std::string> stackLines(const suite::Finding& bug) {
  std::vector<std::string> lines;
  for (size_t i = 0; i < std::min(bug.stack.size(), mostItemsShown); ++i)
    lines.push_back(fmt::format("{} at {}", forTerminal(bug.stack[i].function),
                                shownLocation(bug.stack[i].location)));
  if (bug.stack.size() > lines.size()) lines.emplace_back("...");
  return lines;
}

std::string shownBytes(const std::string& bytes) {
  return fmt::format("\"{}\"{} ({})", escapeBytes(bytes.substr(0, mostBytesShown)),
                     bytes.size() > mostBytesShown ? "..." : "", counted(bytes.size(), "byte"));
}

/// An object as wide as an integer most likely is one.
std::string shownString(const debugger::InputString& string) {
  const std::string& bytes = string.bytes;
  std::string line(suite::nameOf(string.channel));
  if (!string.name.empty()) line += " " + forTerminal(string.name);
  line += " " + shownBytes(bytes);
  if (string.channel != debugger::Channel::Object || !std::has_single_bit(bytes.size()) ||
      bytes.size() > sizeof(int64_t))
    return line;
  int64_t number = bytes.back() < 0 ? -1 : 0;
  std::memcpy(&number, bytes.data(), bytes.size());
  return fmt::format("{}, or {}", line, number);
}

} // namespace

std::vector<std::string> inputLines(const debugger::Input& input) {
  std::vector<std::string> lines;
  if (!input.standardInput.empty() || (input.results.empty() && input.strings.empty()))
    lines.push_back("stdin " + shownBytes(input.standardInput));
  for (size_t i = 0; i < std::min(input.strings.size(), mostItemsShown); ++i)
    lines.push_back(shownString(input.strings[i]));
  if (input.strings.size() > mostItemsShown) lines.emplace_back("...");
  for (const auto& [function, values] : input.results) {
    std::string line = forTerminal(suite::shownFunction(function)) + "() returns";
    for (size_t i = 0; i < std::min(values.size(), mostItemsShown); ++i)
      line += fmt::format("{} {}", i == 0 ? "" : ",", values[i]);
    lines.push_back(values.size() > mostItemsShown ? line + ", ..." : line);
  }
  return lines;
}

std::vector<std::string> inputLines(const debugger::Input& input, const suite::RunOptions& options,
                                    bool isOfBug) {
  if (!options.driver) return inputLines(input);
  const suite::CallPlan& plan = options.driver->plan;
  debugger::Input others{"", input.results, input.strings};
  std::erase_if(others.strings, [&](const debugger::InputString& each) {
    return !each.name.empty() && std::ranges::count(plan.slots, each.name, &suite::Slot::file) > 0;
  });
  std::vector<std::string> lines;
  if (others != debugger::Input{}) lines = inputLines(others);
  lines.insert(lines.begin(), forTerminal(suite::SlotValues(plan, input, isOfBug).shownCall()));
  return lines;
}

std::vector<std::string> assumptionLines(const suite::RunOptions& options) {
  if (!options.driver) return {};
  std::vector<std::string> lines = assumptionsOf(options.driver->plan, options.interpreter.input);
  for (std::string& line : lines) line = forTerminal(line);
  return lines;
}

std::string formatBug(const suite::Finding& bug, const std::string& replayCommand,
                      std::FILE* stream, const suite::RunOptions& options) {
  // A suite outlives edits, and the line that is there now may be another.
  const auto source = suite::SourceText::read(bug.location.file);
  const bool isCurrent =
      bug.sourceLine.empty() ||
      (source && source->lineWithoutBlanks(bug.location.caret.line) == bug.sourceLine);
  const auto heading = [&](const Location& location, Style style, std::string_view label,
                           const std::string& message) {
    return fmt::format("{} {} {}\n{}", styled(stream, Style::Bold, shownLocation(location) + ":"),
                       styled(stream, style, label), message,
                       isCurrent ? excerpt(location, stream) : "");
  };
  std::string text =
      heading(bug.location, Style::Error, "error:",
              fmt::format("{} [{}, CWE-{}]", styled(stream, Style::Bold, forTerminal(bug.message)),
                          nameOf(bug.kind), bug.cwe));
  for (const auto& [location, what] : bug.notes())
    text += heading(location, Style::Faint, "note:", what);
  return text + field("stack:", stackLines(bug)) + field("input:", inputLines(bug.input, options)) +
         field("assumed:", assumptionLines(options)) +
         (replayCommand.empty() ? "" : field("replay:", {replayCommand}));
}

std::string replayCommandFor(const std::string& test, const suite::RunOptions& options) {
  std::string command = fmt::format("{} replay {}", shellWord(program_invocation_name),
                                    shellWord((options.out / test).string()));
  if (options.targets.empty()) return command + " PROGRAM";
  for (const auto& target : options.targets) command += " " + shellWord(target.string());
  if (options.driver) command += " --function " + shellWord(options.driver->plan.function);
  if (analyzer::isSourceFile(options.targets[0]) || options.driver)
    for (const std::string& flag : options.sources.flags)
      command += " --cflags=" + shellWord(shellWord(flag));
  return command;
}

} // namespace breakpath::report

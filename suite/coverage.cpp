#include "suite/coverage.h"

#include "support/text.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

// A function is one record, with its lines counted from its own, so that an edit above it changes
// one number. Its fields are the lines, as "OFFSET:MARKS", and then each decision, as
// "OFFSET|COLUMN|ORDINAL|MARKS" with a digit for each branch, and behind it the labels of a
// switch or the text of a condition.

namespace breakpath::suite {
namespace {

constexpr size_t fieldsBeforeLabels = 4;

std::string formatLabel(std::string_view label) {
  std::string text = "|";
  for (const char c : escapeBytes(label)) text += c == '|' ? "\\174" : std::string(1, c);
  return text;
}

std::string formatFunction(const Coverage::FunctionPlace& place,
                           const Coverage::Function& function) {
  const auto offsetOf = [&](uint32_t line) { return static_cast<int32_t>(line - place.line); };
  std::string text =
      fmt::format("function\t{}\t{}\t{}\t", place.file, place.line, escapeBytes(place.name));
  for (const auto& [line, marks] : function.lines)
    text += fmt::format("{}{}:{}", text.ends_with('\t') ? "" : " ", offsetOf(line), marks);
  for (const auto& [at, decision] : function.decisions) {
    text += fmt::format("\t{}|{}|{}|", offsetOf(at.line), at.column, at.ordinal);
    for (const uint8_t marks : decision.branches) text += static_cast<char>('0' + marks);
    for (const std::string& label : decision.labels) text += formatLabel(label);
    if (!decision.condition.empty()) text += formatLabel(decision.condition);
  }
  return text;
}

bool readLine(std::string_view text, uint32_t base, Coverage::Function& function) {
  const auto parts = fieldsOf(text, ':');
  int32_t offset = 0;
  return parts.size() == 2 && readNumber(parts[0], offset) &&
         readNumber(parts[1], function.lines[base + offset]);
}

bool readDecision(std::string_view text, uint32_t base, Coverage::Function& function) {
  const auto parts = fieldsOf(text, '|');
  int32_t offset = 0;
  Coverage::DecisionPlace place;
  if (parts.size() < fieldsBeforeLabels || !readNumber(parts[0], offset) ||
      !readNumber(parts[1], place.column) || !readNumber(parts[2], place.ordinal))
    return false;
  place.line = base + offset;
  Coverage::Decision decision;
  for (const char digit : parts[3]) {
    if (digit < '0' || digit > '7') return false;
    decision.branches.push_back(digit - '0');
  }
  for (size_t i = fieldsBeforeLabels; i < parts.size(); ++i)
    if (!readEscaped(parts[i], decision.labels.emplace_back())) return false;
  if (decision.labels.size() == 1 && decision.branches.size() == 2)
    decision.condition = std::exchange(decision.labels, {}).front();
  if (decision.branches.size() != (decision.labels.empty() ? 2 : decision.labels.size()))
    return false;
  function.decisions[place] = std::move(decision);
  return true;
}

} // namespace

void Coverage::Function::absorb(const Function& other) {
  for (const auto& [line, marks] : other.lines) lines[line] |= marks;
  for (const auto& [place, decision] : other.decisions) {
    std::vector<uint8_t>& own = decisions.try_emplace(place, decision).first->second.branches;
    for (size_t i = 0; i < std::min(own.size(), decision.branches.size()); ++i)
      own[i] |= decision.branches[i];
  }
}

void Coverage::absorb(Coverage part) {
  files.merge(part.files);
  functions.merge(part.functions);
  for (const auto& [place, function] : part.functions) functions[place].absorb(function);
}

Coverage::Function Coverage::ofFile(uint32_t file, bool onlyReachable) const {
  const auto isReachable = [](const auto& line) {
    return (line.second & (Unreachable | Reached)) != Unreachable;
  };
  Function whole;
  for (auto each = functions.lower_bound({file});
       each != functions.end() && each->first.file == file; ++each)
    if (!onlyReachable || std::ranges::any_of(each->second.lines, isReachable))
      whole.absorb(each->second);
  return whole;
}

void Coverage::Function::addTo(Reach& reach) const {
  reach.lines += lines.size();
  for (const auto& [line, marks] : lines) reach.linesReached += marks & Reached;
  for (const auto& [place, decision] : decisions)
    for (const uint8_t marks : decision.branches) {
      ++reach.branches;
      reach.branchesReached += marks & Reached;
      reach.branchesUnseen += isUnseen(marks);
    }
}

Reach Coverage::reach() const {
  Reach reach;
  for (const auto& file : files) ofFile(file.first, true).addTo(reach);
  return reach;
}

bool Coverage::hasSourcesOf(const Coverage& other) const {
  const auto hashOf = [](const auto& file) { return file.second.hash; };
  return !files.empty() && std::ranges::equal(files, other.files, {}, hashOf, hashOf);
}

Lines Coverage::write() const {
  Lines lines;
  for (const auto& [number, file] : files)
    lines.push_back(fmt::format("file\t{}\t{}\t{}", number, file.hash, escapeBytes(file.path)));
  for (const auto& [place, function] : functions) lines.push_back(formatFunction(place, function));
  return lines;
}

bool Coverage::read(std::string_view line) {
  const auto fields = fieldsOf(line, '\t');
  FunctionPlace place;
  if (fields.size() < 4 || !readNumber(fields[1], place.file) ||
      !readEscaped(fields[3], place.name))
    return false;
  if (fields[0] == "file")
    return files.try_emplace(place.file, File{place.name, std::string(fields[2])}).second;
  if (fields[0] != "function" || fields.size() < 5 || !readNumber(fields[2], place.line))
    return false;
  Function function;
  for (const std::string_view each : fieldsOf(fields[4], ' '))
    if (!readLine(each, place.line, function)) return false;
  for (size_t i = 5; i < fields.size(); ++i)
    if (!readDecision(fields[i], place.line, function)) return false;
  functions[place] = std::move(function);
  return true;
}

} // namespace breakpath::suite

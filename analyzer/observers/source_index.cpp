#include "analyzer/observers/source_index.h"

#include <algorithm>
#include <cctype>
#include <tuple>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

constexpr size_t longestText = 80;
constexpr size_t mostLabelsNamed = 4;

/// The nodes of its statement that come before a node, the nearest first.
template <typename Predicate>
const ir::Node* findBefore(const ir::Function& function, ir::NodeId node, Predicate fits) {
  for (; node > 0 && function.nodes[node - 1].op != ir::Op::Statement; node = node - 1)
    if (fits(function.nodes[node - 1])) return &function.nodes[node - 1];
  return nullptr;
}

/// All of a macro's nodes lie where it is expanded, while an expression has parts.
bool mayBeMacro(const ir::Function& function, ir::NodeId node, std::string_view text) {
  const auto* const afterName = std::ranges::find_if_not(
      text, [](char c) { return c == '_' || std::isalnum(static_cast<unsigned char>(c)); });
  if (afterName == text.end() || *afterName != '(' || text.ends_with("()")) return false;
  const ir::Place& whole = function.places[function.nodes[node].place];
  return !findBefore(function, node, [&](const ir::Node& each) {
    const ir::Place& part = function.places[each.place];
    return part.begin > whole.begin && part.end <= whole.end;
  });
}

/// The nearest character before or after a position that is no blank. Zero if there is none.
std::pair<char, ir::Position> neighbourOf(const suite::SourceText& source, ir::Position at,
                                          bool isAfter) {
  while (at.line >= 1 && at.line <= source.lineCount()) {
    const std::string_view line = source.line(at.line);
    const size_t found = isAfter ? line.find_first_not_of(" \t", at.column)
                                 : line.substr(0, at.column - 1).find_last_not_of(" \t");
    if (found != line.npos) return {line[found], {at.line, static_cast<uint32_t>(found + 1)}};
    at = isAfter ? ir::Position{at.line + 1, 0} : ir::Position{at.line - 1, ~uint32_t{0}};
  }
  return {};
}

/// A condition, and what is written around it.
struct Surroundings {
  /// With each `!` that applies to it alone.
  ir::Place negations;
  bool isNegated = false;
  /// What follows those and all parentheses, and where.
  char next = 0;
  ir::Position nextAt;
};

Surroundings surroundingsOf(const suite::SourceText& source, ir::Place place) {
  Surroundings found{place};
  while (true) {
    const auto [before, begin] = neighbourOf(source, place.begin, false);
    std::tie(found.next, found.nextAt) = neighbourOf(source, place.end, true);
    if (before != '!' && (before != '(' || found.next != ')')) return found;
    place.begin = begin;
    if (before == '(') {
      place.end = found.nextAt;
    } else {
      found.negations = place;
      found.isNegated = !found.isNegated;
    }
  }
}

bool switchesOnCharacters(const ir::Switch& table) {
  const auto isPrintable = [](const ir::Switch::Case& label) {
    return label.least >= ' ' && label.greatest <= '~';
  };
  return 2 * static_cast<size_t>(std::ranges::count_if(table.cases, isPrintable)) >
         table.cases.size();
}

} // namespace

std::string nameOfLabel(const ir::Function& function, const ir::Node& node,
                        const ir::Switch::Case& label) {
  const bool isText = switchesOnCharacters(function.switches[node.table]);
  const auto nameOf = [&](unsigned __int128 bits) {
    // The records of coverage separate labels by a bar.
    if (isText && bits >= ' ' && bits <= '~' && bits != '\'' && bits != '\\' && bits != '|')
      return fmt::format("'{}'", static_cast<char>(bits));
    const unsigned spare = 128 - node.type.bits;
    return node.type.isSigned ? fmt::format("{}", static_cast<__int128>(bits << spare) >> spare)
                              : fmt::format("{}", bits);
  };
  return nameOf(label.least) +
         (label.least == label.greatest ? "" : " ... " + nameOf(label.greatest));
}

SourceIndex::SourceIndex(const ir::Program& program)
    : program_(program), numbers_(program.files.size(), ir::none) {
  for (const ir::Statement& statement : program.statements) {
    const ir::FileId file = statement.place.file;
    if (file == ir::none || program.files[file].isSystemHeader || numbers_[file] != ir::none)
      continue;
    numbers_[file] = ownFiles_.size();
    ownFiles_.push_back(file);
  }
}

const std::optional<suite::SourceText>& SourceIndex::textOf(ir::FileId file) {
  const auto [entry, isNew] = texts_.try_emplace(file);
  if (isNew && file != ir::none) entry->second = suite::SourceText::read(program_.files[file].path);
  return entry->second;
}

std::string SourceIndex::textAt(const ir::Place& place) {
  const std::optional<suite::SourceText>& source = textOf(place.file);
  std::string text;
  for (uint32_t number = place.begin.line;
       source && number <= place.end.line && text.size() <= longestText; ++number) {
    std::string_view line = source->line(number);
    if (number == place.end.line) line = line.substr(0, place.end.column);
    if (number == place.begin.line)
      line.remove_prefix(std::min<size_t>(line.size(), place.begin.column - 1));
    for (const char c : ' ' + std::string(line))
      if (c != ' ' && c != '\t')
        text += c;
      else if (!text.empty() && text.back() != ' ')
        text += ' ';
  }
  return text.size() > longestText ? text.substr(0, longestText) + "..." : text;
}

SourceIndex::Condition SourceIndex::conditionAt(const ir::Function& function, ir::NodeId node) {
  const ir::Node& branch = function.nodes[node];
  const ir::Place& place = function.places[branch.place];
  const std::optional<suite::SourceText>& source = textOf(place.file);
  const std::string text = textAt(place);
  if (text.empty()) return {};
  const Surroundings around = surroundingsOf(*source, place);

  ir::NodeId first = node;
  while (first > 0 && function.nodes[first].op != ir::Op::Statement) first = first - 1;
  const ir::Statement& statement = program_.statements[function.nodes[first].statement];
  const auto isSamePlace = [&](const ir::Node& each) {
    return each.op == ir::Op::Branch && function.places[each.place].begin == place.begin &&
           function.places[each.place].end == place.end;
  };
  if (std::count_if(function.nodes.begin() + statement.begin,
                    function.nodes.begin() + statement.end, isSamePlace) > 1)
    return {fmt::format("a condition in `{}`", text)};
  if (!mayBeMacro(function, node, text))
    return {fmt::format("`{}`", textAt(around.negations)), around.isNegated};

  // A macro may hide a `!`. But the side that comes first in the code is the true one, except
  // before `||`, and before a `)` that may close a negation.
  const bool isLast = around.nextAt >= statement.place.end;
  const bool isKnown = isLast || around.next == '&' || around.next == '?' || around.next == '|';
  const bool isTrueFirst = isLast || around.next != '|';
  return {fmt::format("a condition in `{}`", textAt(around.negations)),
          isKnown ? (branch.target <= branch.otherwise) != isTrueFirst : around.isNegated};
}

std::string SourceIndex::questionAt(const ir::Function& function, ir::NodeId node, Labels labels) {
  const ir::Node& decision = function.nodes[node];
  if (labels.empty()) {
    const std::string text = textAt(function.places[decision.place]);
    if (text.empty()) return "the condition";
    return fmt::format("{}`{}`", mayBeMacro(function, node, text) ? "a condition in " : "", text);
  }
  std::string text;
  for (const ir::Switch::Case& label : labels.first(std::min(labels.size(), mostLabelsNamed)))
    text += (text.empty() ? "case " : ", ") + nameOfLabel(function, decision, label);
  const ir::Node* subject =
      findBefore(function, node, [&](const ir::Node& each) { return each.result == decision.a; });
  return fmt::format("`{}{}` of `{}`", text, labels.size() > mostLabelsNamed ? ", ..." : "",
                     textAt(function.places[(subject ? *subject : decision).place]));
}

} // namespace breakpath::analyzer

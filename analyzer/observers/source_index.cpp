#include "analyzer/observers/source_index.h"

#include <algorithm>
#include <cctype>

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

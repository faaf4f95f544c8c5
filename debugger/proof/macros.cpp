#include "debugger/proof/macros.h"

#include "support/files.h"
#include "support/ranking.h"
#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace breakpath::debugger {
namespace {

using llvm::StringRef;
using Words = std::vector<std::string>;

/// A line with its continuations, as identifiers and numbers.
struct Line {
  uint32_t number = 0;
  bool isDirective = false;
  Words words;
};

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

/// How long the comment, literal, word or other character is that `text` starts with.
size_t tokenLength(StringRef text) {
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("\\\r\n")) return 3;
  if (text.starts_with("\\\n")) return 2;
  if (isWordCharacter(text[0])) return text.take_while(isWordCharacter).size();
  if (text[0] != '"' && text[0] != '\'') return 1;
  for (size_t at = 1; at < text.size() && text[at] != '\n'; at += text[at] == '\\' ? 2 : 1)
    if (text[at] == text[0]) return at + 1;
  return 1;
}

std::vector<Line> linesOf(StringRef text) {
  std::vector<Line> lines{{1}};
  for (uint32_t number = 1; !text.empty();) {
    const StringRef token = text.take_front(tokenLength(text));
    text = text.drop_front(token.size());
    number += token.count('\n');
    if (token == "\n") lines.push_back({number});
    if (token == "#" && lines.back().words.empty()) lines.back().isDirective = true;
    if (isWordCharacter(token[0])) lines.back().words.push_back(token.str());
  }
  std::erase_if(lines, [](const Line& line) { return line.words.empty(); });
  return lines;
}

bool isDirective(const Line& line, StringRef keyword) {
  return line.isDirective && StringRef(line.words[0]).starts_with(keyword);
}

/// Whether the condition at `index` is that of an include guard.
bool isGuard(const std::vector<Line>& lines, size_t index) {
  if (index + 2 >= lines.size() || !isDirective(lines[index + 1], "define")) return false;
  const Words& definition = lines[index + 1].words;
  return definition.size() > 1 && definition[1] == lines[index].words.back() && index == 0 &&
         !isDirective(lines[index + 2], "endif") && isDirective(lines.back(), "endif");
}

/// The compiler's and the system's, but for those that builds do define.
bool isReserved(StringRef name) {
  return name.starts_with('_') && !name.ends_with("_SOURCE") && name != "_DEBUG";
}

std::optional<int64_t> numberIn(const Words& definition) {
  int64_t value = 0;
  if (definition.size() != 3 || StringRef(definition[2]).rtrim("uUlL").getAsInteger(0, value))
    return std::nullopt;
  return value;
}

} // namespace

MacroSurvey::MacroSurvey(const std::vector<std::filesystem::path>& files) {
  for (const std::filesystem::path& file : files)
    if (std::error_code ignored; std::filesystem::is_regular_file(file, ignored)) scan(file);
}

void MacroSurvey::scan(const std::filesystem::path& file) {
  const std::vector<Line> lines = linesOf(withoutByteOrderMark(readFile(file)));
  auto& identifiers = lines_[file.filename()];
  // For each open conditional, the macros that it tests.
  std::vector<Words> conditions;
  for (size_t index = 0; index < lines.size(); ++index) {
    const Line& line = lines[index];
    Words around;
    for (const Words& condition : conditions)
      std::ranges::copy(condition, std::back_inserter(around));
    mentioned_.insert(line.words.begin(), line.words.end());
    std::ranges::copy(line.words, std::back_inserter(identifiers[line.number] = around));

    if (isDirective(line, "if")) conditions.emplace_back();
    if (isDirective(line, "endif") && !conditions.empty()) conditions.pop_back();
    if ((isDirective(line, "if") || isDirective(line, "elif")) && !conditions.empty() &&
        !isGuard(lines, index))
      for (const std::string& word : llvm::drop_begin(line.words)) {
        if (word == "defined" || llvm::isDigit(word[0])) continue;
        conditions.back().push_back(word);
        if (!tests(word)) tested_.push_back(word);
      }
    if (!isDirective(line, "define") || line.words.size() < 2) continue;
    const std::string& name = line.words[1];
    dependencies_[name].insert(around.begin(), around.end());
    dependencies_[name].insert(line.words.begin() + 2, line.words.end());
    if (around.empty() && !tests(name)) settled_.insert(name);
    if (std::ranges::count(around, name) > 0 && line.words.size() > 2)
      defaults_.try_emplace(name, numberIn(line.words));
  }
}

bool MacroSurvey::tests(const std::string& macro) const {
  return std::ranges::count(tested_, macro) > 0;
}

std::vector<MacroSurvey::Macro> MacroSurvey::openMacros(const std::vector<Lines>& places) const {
  Words waiting;
  for (const Lines& place : places)
    if (const auto file = lines_.find(place.file.filename()); file != lines_.end())
      for (auto line = file->second.lower_bound(place.first);
           line != file->second.end() && line->first <= place.last; ++line)
        std::ranges::copy(line->second, std::back_inserter(waiting));
  Names near;
  while (!waiting.empty()) {
    const auto [name, isNew] = near.insert(std::move(waiting.back()));
    waiting.pop_back();
    if (const auto more = dependencies_.find(*name); isNew && more != dependencies_.end())
      std::ranges::copy(more->second, std::back_inserter(waiting));
  }

  std::vector<Macro> macros;
  for (const std::string& name : tested_) {
    if (settled_.contains(name) || isReserved(name) || name == "true" || name == "false") continue;
    const auto fallback = defaults_.find(name);
    const bool hasDefault = fallback != defaults_.end();
    macros.push_back(
        {name, hasDefault, hasDefault ? fallback->second : std::nullopt, near.contains(name)});
  }
  sortStably(macros, [](const Macro& macro) { return !macro.isNear; });
  return macros;
}

} // namespace breakpath::debugger

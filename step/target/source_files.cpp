#include "step/target/source_files.h"

#include "step/syntax/command_error.h"
#include "step/syntax/commands.h"

#include <filesystem>

#include <fmt/core.h>

namespace breakpath::step {

constexpr std::pair<const char*, const char*> standardMacros[] = {
    {"NULL", "((void*)0)"},
    {"nullptr", "((void*)0)"},
    {"true", "((bool)1)"},
    {"false", "((bool)0)"},
    {"EOF", "(-1)"},
    {"CHAR_MAX", "127"},
    {"UCHAR_MAX", "255"},
    {"SHRT_MAX", "32767"},
    {"INT_MAX", "2147483647"},
    {"INT_MIN", "(-INT_MAX-1)"},
    {"UINT_MAX", "4294967295u"},
    {"LONG_MAX", "9223372036854775807"},
    {"LONG_MIN", "(-LONG_MAX-1)"},
    {"ULONG_MAX", "(~0ul)"},
    {"SIZE_MAX", "(~0ul)"},
    {"INFINITY", "(1.0f/0)"},
};

std::string SourceFiles::nameOf(ir::FileId file) const {
  return file == ir::none ? "?"
                          : std::filesystem::path(program_.files[file].path).filename().string();
}

std::string SourceFiles::nameOf(const ir::Place& place) const {
  return fmt::format("{}:{}", nameOf(place.file), place.begin.line);
}

ir::FileId SourceFiles::find(const std::string& name) const {
  const std::string tail = (std::filesystem::path("/") / name).lexically_normal();
  ir::FileId found = ir::none;
  for (ir::FileId id{}; id < program_.files.size(); ++id) {
    const ir::File& file = program_.files[id];
    if (file.isSystemHeader || !file.path.ends_with(tail)) continue;
    if (found != ir::none)
      throw CommandError(
          fmt::format("`{}` could be {} or {}", name, program_.files[found].path, file.path));
    found = id;
  }
  if (found == ir::none)
    throw CommandError(fmt::format("the program has no source file `{}`", name));
  return found;
}

const suite::SourceText& SourceFiles::textOf(ir::FileId file) {
  const auto [entry, isNew] = texts_.try_emplace(file);
  if (isNew && file != ir::none)
    if (auto text = suite::SourceText::read(program_.files[file].path))
      entry->second = std::move(*text);
  return entry->second;
}

std::string SourceFiles::numberedLine(ir::FileId file, uint32_t line, char mark) {
  constexpr size_t tabWidth = 8, longest = 1000;
  const suite::SourceText& source = textOf(file);
  std::string text;
  for (const char each :
       line - 1 < source.lineCount() ? source.line(line) : "(the source cannot be read)") {
    if (text.size() >= longest) return fmt::format("{:<4}{} {}...", line, mark, text);
    text.append(each == '\t' ? tabWidth - text.size() % tabWidth : 1, each == '\t' ? ' ' : each);
  }
  return std::string(trimmed(fmt::format("{:<4}{} {}", line, mark, text)));
}

std::string SourceFiles::excerpt(const ir::Place& place) {
  constexpr size_t longest = 70;
  const suite::SourceText& source = textOf(place.file);
  std::string text;
  for (uint32_t at = place.begin.line;
       at <= place.end.line && at - 1 < source.lineCount() && text.size() <= longest; ++at) {
    std::string_view rest = source.line(at);
    if (at == place.end.line) rest = rest.substr(0, place.end.column);
    if (at == place.begin.line)
      rest.remove_prefix(std::min<size_t>(place.begin.column - 1, rest.size()));
    if (rest = trimmed(rest); !rest.empty()) text.append(text.empty() ? "" : " ").append(rest);
  }
  return text.size() > longest ? text.substr(0, longest - 3) + "..." : text;
}

void SourceFiles::readMacros(ir::FileId file) {
  int depth = 0;
  size_t directives = 0;
  const suite::SourceText& source = textOf(file);
  for (size_t line = 1; line <= source.lineCount(); ++line) {
    std::string_view rest = trimmed(source.line(line));
    if (!rest.starts_with('#')) continue;
    rest.remove_prefix(1);
    const std::string_view directive = takeWord(rest);
    const std::string name(takeWord(rest));
    ++directives;
    depth += directive.starts_with("if") - directive.starts_with("endif");
    if (directive != "define" && directive != "undef") continue;
    // A header's guard is no real condition.
    if (directives == 2 && depth == 1 && rest.empty()) depth = 0;
    if (!rest.starts_with('"'))
      rest = trimmed(rest.substr(0, std::min(rest.find("//"), rest.find("/*"))));
    const auto [entry, isNew] = macros_->try_emplace(name, rest);
    if (!isNew || depth > 0 || rest.empty() || rest.ends_with('\\')) entry->second.reset();
  }
}

std::optional<std::string> SourceFiles::macro(const std::string& name) {
  if (!macros_) {
    macros_.emplace(std::begin(standardMacros), std::end(standardMacros));
    for (ir::FileId id{}; id < program_.files.size(); ++id)
      if (!program_.files[id].isSystemHeader) readMacros(id);
  }
  const auto found = macros_->find(name);
  return found == macros_->end() ? std::nullopt : found->second;
}

} // namespace breakpath::step

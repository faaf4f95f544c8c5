#include "suite/suppressions.h"

#include "suite/encoding/lines.h"
#include "support/error.h"
#include "support/files.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>

#include <fmt/core.h>
#include <fnmatch.h>

namespace breakpath::suite {
namespace {

constexpr const char* usualFile = ".breakpath-suppress";
constexpr uint64_t largestFile = 16 << 20;

/// Only `*` is special, as the names of C++'s operators hold the other characters of a glob.
bool fits(const std::string& pattern, const std::string& text) {
  std::string glob;
  for (const char c : pattern) (c == '*' ? glob : glob += '\\') += c;
  return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
}

} // namespace

bool Suppressions::Entry::matches(const Finding& bug) const {
  return fits(kind, std::string(nameOf(bug.kind))) && fits(function, bug.function()) &&
         (fits(file, bug.location.file) || fits("*/" + file, bug.location.file));
}

Suppressions::Entry Suppressions::parse(std::string_view line, const std::string& place) {
  std::string spaced(line);
  std::ranges::replace(spaced, '\t', ' ');
  const auto [subject, reason] = llvm::StringRef(spaced).split(": ");
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(subject, saver, words);
  if (words.size() != 3 || reason.trim().empty())
    throw UserError(
        fmt::format("{}: {}", place,
                    words.size() == 3 ? "the entry has no reason" : "this is not an entry"),
        "write KIND FUNCTION FILE: REASON, with * for any, and quotes around a name with blanks");
  if (!llvm::StringRef(words[0]).contains('*') && !interp::bugKindCalled(words[0]))
    throw UserError(fmt::format("{}: there is no kind of bug called {}", place, words[0]),
                    "use the name that a finding has in brackets, such as out-of-bounds-read");
  return {words[0], words[1], std::filesystem::path(words[2]).lexically_normal(),
          reason.trim().str(), fmt::format("{}: {}", place, subject.trim().str())};
}

Suppressions::Suppressions(const std::filesystem::path& file) {
  if (std::error_code ignored; file.empty() && !std::filesystem::exists(usualFile, ignored)) return;
  const std::filesystem::path name = file.empty() ? usualFile : file;
  const std::string text = withPlainLineEnds(readFile(name, largestFile));
  if (text.find('\0') != std::string::npos)
    throw UserError(fmt::format("{} is in UTF-16, or is no text", name.string()),
                    "save it as UTF-8");
  size_t number = 0;
  for (const llvm::StringRef line : fieldsOf(text, '\n')) {
    ++number;
    if (!line.trim().empty() && !line.trim().starts_with('#'))
      entries_.push_back(parse(line, fmt::format("{}:{}", name.string(), number)));
  }
}

bool Suppressions::matches(const Finding& bug) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) { return entry.matches(bug); });
}

void Suppressions::mark(Finding& bug) const {
  const auto entry = std::ranges::find_if(entries_, [&](auto& each) { return each.matches(bug); });
  bug.suppressedBecause = entry == entries_.end() ? "" : entry->reason;
}

void Suppressions::mark(Results& results) const {
  for (Finding& bug : results.bugs) mark(bug);
  results.unusedSuppressions.clear();
  for (const Entry& entry : entries_)
    if (std::ranges::none_of(results.bugs, [&](const Finding& bug) { return entry.matches(bug); }))
      results.unusedSuppressions.push_back(entry.description);
}

} // namespace breakpath::suite

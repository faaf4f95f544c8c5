#include "suite/source_root.h"

#include <algorithm>
#include <cctype>

namespace breakpath::suite {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view placeholder = "${source_root}";

/// Higher folders, such as /home, are no project's.
bool mayBeRoot(const fs::path& folder) { return folder.relative_path().has_parent_path(); }

bool isPartOfName(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) ||
         std::string_view("._-/").find(c) != std::string_view::npos;
}

void visitFinding(Finding& bug, const std::function<void(std::string&)>& visit) {
  visit(bug.location.file);
  if (bug.object && bug.object->declared) visit(bug.object->declared->file);
  if (bug.object && bug.object->freed) visit(bug.object->freed->file);
  for (Finding::Call& call : bug.stack) visit(call.location.file);
  for (Finding::Step& step : bug.path) visit(step.location.file);
}

} // namespace

fs::path sourceRootOf(const Coverage& coverage) {
  std::error_code ignored;
  std::vector<fs::path> files;
  for (const auto& [number, file] : coverage.files)
    if (file.path.find("/include/breakpath/") == std::string::npos)
      files.push_back(fs::weakly_canonical(file.path, ignored));
  fs::path here = fs::current_path(ignored);
  if (files.empty()) return here;
  for (fs::path folder : {here, files.front().parent_path()}) {
    fs::path best;
    for (ptrdiff_t most = 0; folder.has_relative_path(); folder = folder.parent_path()) {
      const ptrdiff_t held = std::ranges::count_if(files, [&](const fs::path& file) {
        return file.native().starts_with((folder / "").native());
      });
      if (held > most) best = folder, most = held;
      if (!mayBeRoot(folder.parent_path())) break;
    }
    if (!best.empty()) return best;
  }
  return here;
}

std::optional<fs::path> pathBelow(const fs::path& folder, const fs::path& path) {
  const fs::path rest = path.lexically_relative(folder);
  return rest.empty() || *rest.begin() == ".." ? std::nullopt : std::optional(rest);
}

std::string relativeTo(const fs::path& root, const std::string& path) {
  const std::string start = root / "";
  if (!root.has_relative_path() || !path.starts_with('/')) return path;
  if (path.starts_with(start)) return path.substr(start.size());
  // A compiler records the folder that the shell names, which may lead through a link.
  std::error_code ignored;
  const std::string real = fs::weakly_canonical(path, ignored);
  return real.starts_with(start) ? real.substr(start.size()) : path;
}

std::string withoutRoot(std::string text, const fs::path& root, std::string_view replacement) {
  const std::string& start = root.native();
  for (size_t at = 0; start.size() > 1 && (at = text.find(start, at)) != std::string::npos; ++at)
    if (text[at + start.size()] == '/' && (at == 0 || !isPartOfName(text[at - 1])))
      text.replace(at, start.size() + 1, replacement);
  return text;
}

std::string withPlaceholder(const std::string& value, const fs::path& root) {
  if (!root.has_relative_path()) return value;
  std::string text = value;
  const std::string& start = root.native();
  for (size_t at = 0; (at = text.find(start, at)) != std::string::npos; ++at) {
    const char next = text[at + start.size()];
    // As in `-I/folder`.
    const bool followsFlag = at >= 2 && text[at - 2] == '-';
    if ((next == '/' || !isPartOfName(next)) &&
        (at == 0 || followsFlag || !isPartOfName(text[at - 1])))
      text.replace(at, start.size(), placeholder);
  }
  return text;
}

std::string withRoot(std::string value, const fs::path& root) {
  for (size_t at = 0; (at = value.find(placeholder, at)) != std::string::npos;
       at += root.native().size())
    value.replace(at, placeholder.size(), root.native());
  return value;
}

void forEachPath(Results& results, ReportData& data,
                 const std::function<void(std::string&)>& visit) {
  for (auto* bugs : {&results.bugs, &results.unreachedBugs})
    for (Finding& bug : *bugs) visitFinding(bug, visit);
  for (Incompleteness& reason : results.incompleteBecause)
    if (reason.location) visit(reason.location->file);
  for (debugger::BuildNote& note : results.buildNotes) visit(note.file);
  for (ExpensiveLine& line : results.expensiveLines) visit(line.location.file);
  for (BlockingBranch& branch : results.blockingBranches) visit(branch.location.file);
  for (auto& [number, file] : data.coverage.files) visit(file.path);
  for (Change& change : data.changes) visit(change.file);
}

} // namespace breakpath::suite

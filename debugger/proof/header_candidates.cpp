#include "debugger/proof/candidates.h"

#include <algorithm>

namespace breakpath::debugger {
namespace {

namespace fs = std::filesystem;

Choices searchIn(const fs::path& folder) {
  return {{"-I" + folder.string(), {{"-I" + folder.string()}, Choice::Meaningful}}};
}

/// The folders around the source and the build, nearest first. A top-level folder is no project.
std::vector<fs::path> foldersNear(const frontend::SourceUnit& source) {
  constexpr size_t mostFolders = 2000;
  constexpr int height = 2;
  std::vector<fs::path> folders;
  std::set<fs::path> seen;
  std::array<fs::path, 2> starts{source.file.parent_path(), source.directory};
  for (int up = 0; up <= height; ++up) {
    size_t next = folders.size();
    for (fs::path& start : starts) {
      if (start.parent_path().has_relative_path() && seen.insert(start).second)
        folders.push_back(start);
      start = start.parent_path();
    }
    for (std::error_code ignored; next < folders.size() && folders.size() < mostFolders; ++next) {
      std::set<fs::path> inside;
      for (const fs::directory_entry& entry : fs::directory_iterator(folders[next], ignored))
        if (entry.is_directory(ignored) && !entry.is_symlink(ignored) &&
            !entry.path().filename().native().starts_with('.') && seen.insert(entry).second)
          inside.insert(entry);
      folders.insert(folders.end(), inside.begin(), inside.end());
    }
  }
  return folders;
}

} // namespace

std::vector<Choices> headerCandidates(const UnitToProve& unit, const Attempt& attempt) {
  constexpr int mostChoices = 3;
  const frontend::SourceUnit& source = unit.commands[attempt.guess.command];
  std::vector<Choices> all;
  // It may have been named `core.h`, `fmt/core.h` or by a longer tail still.
  for (const fs::path& header : attempt.hiddenHeaders) {
    fs::path folder = header.lexically_normal();
    for (int up = 0; up < mostChoices; ++up) all.push_back(searchIn(folder = folder.parent_path()));
  }
  std::error_code ignored;
  if (!attempt.missingHeaders.empty()) {
    for (const fs::path& folder : foldersNear(source))
      if (all.size() < mostChoices &&
          fs::is_regular_file(folder / attempt.missingHeaders[0], ignored))
        all.push_back(searchIn(folder));
    return all;
  }
  // The debug info does not name a header of macros, so only the code shows that one was hidden.
  for (auto flag = source.flags.begin(); flag != source.flags.end(); ++flag) {
    if (*flag != "-idirafter" || flag + 1 == source.flags.end()) continue;
    const fs::path folder = source.directory / *++flag;
    const auto isHidden = [&](const fs::path& spelled) {
      const fs::path file = source.directory / spelled;
      return std::ranges::any_of(
          std::array{file.filename(), file.parent_path().filename() / file.filename()},
          [&](const fs::path& name) {
            return isPresent(folder / name) && !fs::equivalent(folder / name, file, ignored);
          });
    };
    if (std::ranges::any_of(attempt.compiled.files, isHidden)) all.push_back(searchIn(folder));
  }
  return all;
}

} // namespace breakpath::debugger

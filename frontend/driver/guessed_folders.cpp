#include "frontend/driver/guessed_folders.h"

#include "support/files.h"

#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/HeaderSearchOptions.h>

#include <algorithm>

namespace breakpath::frontend {

void dropRepeatedGuesses(clang::HeaderSearchOptions& options, const std::filesystem::path& base) {
  const auto all = options.UserEntries;
  std::erase_if(options.UserEntries, [&](const auto& guess) {
    return guess.Group == clang::frontend::After &&
           std::ranges::any_of(all, [&](const auto& given) {
             std::error_code ignored;
             return given.Group != clang::frontend::After &&
                    given.Group != clang::frontend::Quoted &&
                    std::filesystem::equivalent(base / given.Path, base / guess.Path, ignored);
           });
  });
}

void takeGuessesForOwn(clang::HeaderSearch& search) {
  const auto isOwn = [](llvm::StringRef folder) {
    return !folder.starts_with("/usr/include") && !folder.starts_with("/usr/local/include") &&
           !folder.starts_with("/usr/lib") && !isPresent(folder.str() + "/breakpath/fuzzer_main.c");
  };
  for (clang::DirectoryLookup& lookup : search.search_dir_range())
    for (const auto& entry : search.getHeaderSearchOpts().UserEntries)
      if (entry.Group == clang::frontend::After && lookup.isNormalDir() &&
          lookup.getName() == entry.Path && isOwn(entry.Path))
        lookup = clang::DirectoryLookup(*lookup.getDirRef(), clang::SrcMgr::C_User, false);
}

} // namespace breakpath::frontend

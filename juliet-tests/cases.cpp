#include "juliet-tests/cases.h"

#include "juliet-tests/rules.h"
#include "support/error.h"
#include "support/size.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/core.h>

namespace breakpath::juliet {
namespace {

namespace fs = std::filesystem;

constexpr const char* supportName = "testcasesupport";

auto orderOf(const Case& each) { return std::tie(each.cwe, each.family, each.variant); }

/// NIST's archive has it under `C`.
fs::path findSupport(const fs::path& folder) {
  if (fs::is_directory(folder / "C" / supportName)) return folder / "C" / supportName;
  for (fs::path above = folder; above.has_relative_path(); above = above.parent_path())
    if (fs::is_directory(above / supportName)) return above / supportName;
  return folder / supportName;
}

/// The case of a file such as CWE121_Title__family_52a.c or CWE121_Title__family_81_bad.cpp. A
/// regular expression of LLVM's would take half a minute over the whole suite.
std::optional<Case> caseOfFile(llvm::StringRef file) {
  auto [stem, extension] = file.rsplit('.');
  if (extension != "c" && extension != "cpp" && extension != "h") return std::nullopt;
  if (const auto [before, last] = stem.rsplit('_'); last == "bad" || last.starts_with("good"))
    stem = before;
  auto [family, variant] = stem.rsplit('_');
  if (!variant.empty() && llvm::isLower(variant.back())) variant = variant.drop_back();
  llvm::StringRef title = family;
  uint16_t cwe = 0;
  uint16_t number = 0;
  if (!title.consume_front("CWE") || title.consumeInteger(10, cwe) || !title.starts_with("_") ||
      variant.size() < 2 || variant.size() > 3 || variant.getAsInteger(10, number))
    return std::nullopt;
  return Case{cwe, family.str(), number};
}

std::vector<Case> groupFiles(const fs::path& folder) {
  std::map<std::string, Case> cases;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::follow_directory_symlink)) {
    const std::optional<Case> found = caseOfFile(entry.path().filename().native());
    if (!found) continue;
    const Case& named = *found;
    std::vector<fs::path>& files = cases.try_emplace(named.name(), named).first->second.files;
    if (!files.empty() && files[0].parent_path() != entry.path().parent_path())
      throw UserError(fmt::format("{} is in both {} and {}", named.name(),
                                  files[0].parent_path().string(),
                                  entry.path().parent_path().string()),
                      "name a folder that holds one copy of the suite");
    files.push_back(entry.path());
  }
  std::vector<Case> grouped;
  for (auto& [name, each] : cases) {
    std::ranges::sort(each.files);
    grouped.push_back(std::move(each));
  }
  return grouped;
}

void keepMatching(std::vector<Case>& cases, const std::string& filter) {
  const llvm::Regex pattern(filter);
  if (std::string problem; !pattern.isValid(problem))
    throw UserError(fmt::format("--filter {} is not a regular expression: {}", filter, problem),
                    "give a part of a name, such as fgets, or a pattern such as 'fgets_0[1-5]'");
  std::erase_if(cases, [&](const Case& each) {
    return !pattern.match(each.name()) && std::ranges::none_of(each.files, [&](const auto& file) {
      return pattern.match(file.filename().native());
    });
  });
}

/// Ranking by a hash gives the same sample everywhere, and a larger one holds the smaller.
void keepSample(std::vector<Case>& cases, uint64_t size, uint64_t seed) {
  if (size >= cases.size()) return;
  std::ranges::nth_element(
      cases, cases.begin() + static_cast<ptrdiff_t>(size), {},
      [&](const Case& each) { return llvm::xxh3_64bits(fmt::format("{} {}", seed, each.name())); });
  cases.resize(size);
}

} // namespace

std::string Case::name() const { return fmt::format("{}_{:02}", family, variant); }

std::string Case::shortFamily() const {
  const size_t title = family.find("__");
  return family.substr(title != std::string::npos ? title + 2 : family.find('_') + 1);
}

std::vector<fs::path> Case::sourcesOf(Side side) const {
  const std::string other = side == Side::Bad ? "_good" : "_bad";
  std::vector<fs::path> sources = files;
  std::erase_if(sources, [&](const fs::path& file) {
    return file.extension() == ".h" ||
           file.stem().native().find(other, family.size()) != std::string::npos;
  });
  return sources;
}

Layout findCases(const fs::path& folder, const Selection& selection,
                 const std::function<void(const std::string&)>& warn) {
  if (std::error_code ignored; !fs::is_directory(folder, ignored))
    throw UserError(folder.string() + " is not a folder",
                    "name the folder that holds `testcases` and `testcasesupport`");
  for (const int cwe : selection.cwes)
    if (!isScored(cwe))
      throw UserError(fmt::format("CWE-{} cannot be scored", cwe), "choose from " + scoredCwes());
  const fs::path root = fs::canonical(folder);
  std::vector<Case> cases = groupFiles(root);
  if (cases.empty())
    throw UserError(folder.string() + " holds no case",
                    "name a folder with files such as CWE121_Title__family_01.c below it");
  if (!selection.cwes.empty())
    std::erase_if(cases, [&](const Case& each) { return !selection.cwes.contains(each.cwe); });
  if (!selection.filter.empty()) keepMatching(cases, selection.filter);

  const auto leaveOut = [&](auto isLeftOut, const std::string& why) {
    if (const size_t count = std::erase_if(cases, isLeftOut))
      warn(fmt::format("left out {} {}", counted(count, "case"), why));
  };
  leaveOut([](const Case& each) { return !isScored(each.cwe); },
           "of other CWEs than " + scoredCwes());
  leaveOut([](const Case& each) { return each.family.find("w32") != std::string::npos; },
           "for Windows");
  leaveOut([](const Case& each) { return each.sourcesOf(Side::Bad).empty(); }, "with no flaw");
  if (cases.empty())
    throw UserError("no case in " + folder.string() + " is selected", "check --cwe and --filter");
  if (selection.sample) keepSample(cases, *selection.sample, selection.seed);
  std::ranges::sort(cases, {}, orderOf);
  return {findSupport(root), std::move(cases)};
}

} // namespace breakpath::juliet

// The cases of a folder in Juliet's layout, which are known by the names of their files alone.
//
//   testcases/CWE121_Title/s01/CWE121_Title__family_52a.c, ..._52b.c, ..._52c.c
//
// are one case, with flow variant 52. Files that end in `_bad` or `_good...` serve only that
// program.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace breakpath::juliet {

/// Each case makes two programs: one with the flaw, and one with it mended.
enum class Side : uint8_t { Bad, Good };

inline const char* nameOf(Side side) { return side == Side::Bad ? "bad" : "good"; }

struct Case {
  int cwe = 0;
  /// Such as "CWE121_Title__family".
  std::string family;
  int variant = 0;
  /// Sorted, with headers.
  std::vector<std::filesystem::path> files;

  std::string name() const;
  /// The family, less the CWE and its title.
  std::string shortFamily() const;
  /// The files to compile. A case may lack one of its programs.
  std::vector<std::filesystem::path> sourcesOf(Side side) const;
};

struct Selection {
  /// If empty, all that can be scored.
  std::set<int> cwes;
  /// A regular expression, looked for in a case's name and in those of its files.
  std::string filter;
  std::optional<uint64_t> sample;
  uint64_t seed = 0;
};

struct Layout {
  /// What all cases are built with. It may not exist.
  std::filesystem::path support;
  /// Sorted by CWE, family and variant.
  std::vector<Case> cases;
};

/// `folder` holds `testcasesupport`, or is above or below the one that does. Throws UserError if no
/// case is selected.
Layout findCases(const std::filesystem::path& folder, const Selection& selection,
                 const std::function<void(const std::string&)>& warn);

} // namespace breakpath::juliet

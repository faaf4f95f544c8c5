// The macros that a unit's own files leave to the build: those that they test and do not define.
//
//     #ifndef MAX_SEATS      // open, with the default 8
//     #define MAX_SEATS 8
//     #endif
//
// The files are only scanned for directives. No condition is evaluated.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace breakpath::debugger {

class MacroSurvey {
public:
  struct Macro {
    std::string name;
    /// The files give it a value unless the build has, and that value if it is a plain number.
    bool hasDefault = false;
    std::optional<int64_t> value;
    /// Whether the lines that were asked about depend on it.
    bool isNear = false;
  };

  struct Lines {
    std::filesystem::path file;
    uint32_t first = 0;
    uint32_t last = 0;
  };

  explicit MacroSurvey(const std::vector<std::filesystem::path>& files);

  /// Those that are near come first.
  std::vector<Macro> openMacros(const std::vector<Lines>& places = {}) const;
  bool mentions(const std::string& identifier) const { return mentioned_.contains(identifier); }
  bool tests(const std::string& macro) const;

private:
  using Names = std::set<std::string>;

  void scan(const std::filesystem::path& file);

  /// In the order of the files.
  std::vector<std::string> tested_;
  Names mentioned_;
  /// Defined under no condition, and include guards.
  Names settled_;
  std::map<std::string, std::optional<int64_t>> defaults_;
  /// For each macro, the identifiers in its definitions and in the conditions around those.
  std::map<std::string, Names> dependencies_;
  /// The same for each line, by the file's last name.
  std::map<std::string, std::map<uint32_t, std::vector<std::string>>> lines_;
};

} // namespace breakpath::debugger

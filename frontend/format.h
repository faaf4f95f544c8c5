// `printf` and `scanf` formats, as Clang's parser reads them.
#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace breakpath::frontend {

struct PrintDirective {
  /// A width or a precision: written out, taken from an argument, or neither.
  struct Amount {
    std::optional<unsigned> constant;
    std::optional<unsigned> argument;
  };

  /// What the format holds between the previous directive and this one.
  std::string textBefore;
  /// As in `%d`. Zero for the text after the last directive.
  char conversion = 0;
  /// Counted from the first argument after the format.
  std::optional<unsigned> argument;
  /// Of an integer, by its length modifier. It is 64 for `%ls` and `%lc`.
  unsigned bits = 32;
  Amount width;
  Amount precision;
  bool isLongDouble = false;
  bool leftJustified = false;
  bool plusSign = false;
  bool spaceSign = false;
  bool alternative = false;
  bool zeroPadded = false;
  bool groupsThousands = false;
};

struct ScanDirective {
  /// What the format holds between the previous directive and this one.
  std::string textBefore;
  /// As in `%d`, and `[` for a set. Zero for the text after the last directive.
  char conversion = 0;
  /// Counted from the first argument after the format. None with `*`.
  std::optional<unsigned> argument;
  /// Of an integer, by its length modifier. It is 64 for `%ls` and `%ms`.
  unsigned bits = 32;
  bool isLongDouble = false;
  std::optional<unsigned> width;
  /// The bytes that a `[` takes.
  std::bitset<256> set;
};

/// Remembers what it has parsed, as setting Clang's parser up takes longer than most calls.
class FormatParser {
public:
  // Nothing if the format is malformed.
  const std::optional<std::vector<ScanDirective>>& scan(const std::string& format);
  const std::optional<std::vector<PrintDirective>>& print(const std::string& format);

private:
  std::map<std::string, std::optional<std::vector<ScanDirective>>> scans_;
  std::map<std::string, std::optional<std::vector<PrintDirective>>> prints_;
};

} // namespace breakpath::frontend

// A source file by lines. Checkouts differ in their line ends and byte-order marks, and this does
// not.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace breakpath::suite {

class SourceText {
public:
  /// Nothing if it is not a readable file of a source's size.
  static std::optional<SourceText> read(const std::string& path);

  size_t lineCount() const { return lines_.size(); }
  /// Counted from 1. Empty if there is no such line.
  std::string_view line(uint64_t number) const {
    return number - 1 < lines_.size() ? std::string_view(lines_[number - 1]) : "";
  }
  /// By which a line is known when it has moved or was indented anew.
  std::string lineWithoutBlanks(uint64_t number) const;
  const std::string& hash() const { return hash_; }

private:
  std::vector<std::string> lines_;
  std::string hash_;
};

} // namespace breakpath::suite

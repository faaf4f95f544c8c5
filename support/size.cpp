#include "support/size.h"

#include <cctype>
#include <charconv>

#include <fmt/core.h>
#include <sys/resource.h>

namespace breakpath {
namespace {

constexpr std::string_view prefixes = "KMG";

} // namespace

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<uint64_t> parseSize(std::string_view text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  if (text.empty()) return number;
  const size_t power = prefixes.find(static_cast<char>(std::toupper(text[0])));
  text.remove_prefix(1);
  if (power == std::string_view::npos || (!text.empty() && text != "B" && text != "iB"))
    return std::nullopt;
  const unsigned shift = 10 * (power + 1);
  return number >> (64 - shift) ? std::nullopt : std::optional(number << shift);
}

std::string formatSize(uint64_t bytes) {
  size_t power = 0;
  for (; bytes != 0 && bytes % 1024 == 0 && power < prefixes.size(); ++power) bytes /= 1024;
  return power == 0 ? counted(bytes, "byte") : fmt::format("{} {}iB", bytes, prefixes[power - 1]);
}

uint64_t peakMemory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<uint64_t>(usage.ru_maxrss) * 1024;
}

} // namespace breakpath

#include "interp/state/glibc_profile.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace breakpath::interp {
namespace {

struct Release {
  /// After "2.".
  unsigned minor = 0;
  GlibcProfile profile;
};

constexpr auto checkedReleases = std::to_array<Release>({
    {36, {}},
    {39, {.terminatesCutWideText = true}},
    {41, {.terminatesCutWideText = true}},
    {43, {.terminatesCutWideText = true, .rejectsBarePrefix = true}},
});

} // namespace

GlibcProfile glibcProfileOf(std::string_view version) {
  const char* const end = version.data() + version.size();
  unsigned minor = ~0U;
  // A snapshot between two releases has a third number.
  const bool isRelease =
      version.starts_with("2.") && std::from_chars(version.data() + 2, end, minor).ptr == end;
  const auto* next = std::ranges::lower_bound(checkedReleases, minor, {}, &Release::minor);
  const Release& nearest = next == checkedReleases.end() ? checkedReleases.back() : *next;
  GlibcProfile profile = nearest.profile;
  profile.isChecked = isRelease && nearest.minor == minor;
  return profile;
}

} // namespace breakpath::interp

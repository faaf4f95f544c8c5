#include "debugger/launch/replay.h"

#include "debugger/launch/launch.h"

#include <fmt/core.h>
#include <sys/wait.h>

namespace breakpath::debugger {
namespace {

/// The program may use it too, but then ends through the C library, which no sanitizer does.
constexpr int sanitizerStatus = 86;

/// Of options that are given twice, the last counts.
std::string around(const char* variable, std::string_view defaults, std::string_view forced) {
  const char* usersOwn = std::getenv(variable);
  return fmt::format("{}:{}:{}", defaults, usersOwn ? usersOwn : "", forced);
}

Launch::Variables sanitizerOptions() {
  const auto ending = fmt::format("exitcode={}:abort_on_error=0", sanitizerStatus);
  const auto halting = ending + ":halt_on_error=1";
  return {{"ASAN_OPTIONS",
           around("ASAN_OPTIONS", "detect_leaks=0", halting + ":verify_asan_link_order=0")},
          {"LSAN_OPTIONS", around("LSAN_OPTIONS", "", ending)},
          {"MSAN_OPTIONS", around("MSAN_OPTIONS", "", halting)},
          {"TSAN_OPTIONS", around("TSAN_OPTIONS", "", halting)},
          {"UBSAN_OPTIONS", around("UBSAN_OPTIONS", "", halting)}};
}

} // namespace

ReplayResult replay(const LaunchOptions& options, const Input& input) {
  Launch launch(options, Launch::Replayed);
  launch.setInput(input);
  launch.start(sanitizerOptions());
  const std::optional<int> status = launch.awaitEnd(options.hangLimit);
  if (!status) return {.hung = true};
  if (WIFSIGNALED(*status)) return {.signal = WTERMSIG(*status)};
  return {.exitStatus = WEXITSTATUS(*status),
          .sanitizerReport =
              WEXITSTATUS(*status) == sanitizerStatus && !launch.control().exitedThroughLibrary};
}

} // namespace breakpath::debugger

// A libFuzzer target for all that is parsed at the prompt. Any text may be a CommandError, and
// nothing worse.
#include "step/syntax/command_error.h"
#include "step/syntax/commands.h"
#include "step/syntax/syntax.h"

#include <cstddef>
#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace breakpath::step;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const Vocabulary vocabulary{[](const std::string& name) { return name.ends_with("_t"); },
                              [](const std::string& name) {
                                return name == "M"   ? std::optional<std::string>("(M + N * N)")
                                       : name == "N" ? std::optional<std::string>("M M")
                                                     : std::nullopt;
                              }};
  const auto attempt = [](const auto& parse) {
    try {
      parse();
      return true;
    } catch (const CommandError&) {
      return false;
    }
  };
  attempt([&] { parseRequest(text); });
  attempt([&] { parseCount(text); });
  attempt([&] { parseSpot(text); });
  attempt([&] { parseInputChange(text); });
  attempt([&] { parseExpression(text, vocabulary); });
  return 0;
}

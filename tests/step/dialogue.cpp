#include "tests/step/dialogue.h"

#include "step/syntax/commands.h"

#include <doctest/doctest.h>

#include <sstream>

namespace breakpath::testing {

void expectDialogue(const Workspace& here, const Words& flags, std::string_view dialogue) {
  std::vector<Words> expected(1);
  std::string script;
  std::istringstream lines{std::string(dialogue)};
  for (std::string raw; std::getline(lines, raw);) {
    const std::string line(step::trimmed(raw));
    if (line.starts_with("> ")) {
      script += line.substr(2) + "\n";
      expected.emplace_back();
    } else if (!line.empty()) {
      expected.back().push_back(line);
    }
  }
  here.write("script", script);
  const CommandResult result =
      here.breakpath(Words{"step", "program", "--script", "script"} + flags);
  REQUIRE_MESSAGE(result.status == 0, result.output);
  CHECK(!contains(result.output, "\x1b"));

  constexpr std::string_view prompt = "\n(breakpath) ";
  std::string rest = "\n" + result.output;
  for (const Words& parts : expected) {
    const size_t end = rest.find(prompt);
    const std::string turn = rest.substr(0, end) + "\n";
    rest.erase(0, end == rest.npos ? end : end + prompt.size());
    const std::string answer = turn.substr(turn.find('\n'));
    INFO(turn);
    size_t at = 0;
    bool wantsError = false;
    for (const std::string& part : parts) {
      wantsError |= contains(part, "error:");
      if (part.starts_with("! "))
        CHECK_MESSAGE(!contains(answer, part.substr(2)), part);
      else
        CHECK_MESSAGE((at = answer.find(part, at)) != answer.npos, part);
    }
    CHECK((wantsError || !contains(answer, "\nerror: ")));
  }
}

} // namespace breakpath::testing

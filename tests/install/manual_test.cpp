// The manual page as `man` shows it, and completion as Bash does it.
#include "cli/arguments/command_line.h"
#include "tests/engine/harness/workspace.h"

#include <doctest/doctest.h>

namespace breakpath::testing {
namespace {

/// What Bash offers for the last word. Where it is left to list files, that option is shown.
std::string completed(const Workspace& here, const Words& typed) {
  return here.must(Words{"bash", "-c", R"(source ./script; compopt() { echo -n "<$2>"; }
                           COMP_WORDS=("$0" "$@") COMP_CWORD=$#
                           _breakpath; echo -n "${COMPREPLY[*]}")",
                         "breakpath"} +
                   typed);
}

TEST_CASE("the manual page has every command and flag, and draws no warning") {
  const Workspace here;
  here.write("breakpath.1", here.must({Workspace::product(), "manual"}));
  const std::string page = here.must({"MANWIDTH=900", "man", "--warnings", "-l", "breakpath.1"});
  CHECK_FALSE(contains(page, "warning:"));
  for (const cli::Command& command : cli::allCommands()) {
    const size_t section = page.find("\n   breakpath " + command.name);
    REQUIRE(section != std::string::npos);
    const std::string text =
        page.substr(section, page.find("\n   breakpath ", section + 1) - section);
    for (const cli::Flag& flag : command.flags)
      CHECK_MESSAGE((contains(text, flag.name) && contains(text, flag.help)), flag.name);
  }
}

TEST_CASE("Bash completes commands, flags, choices and files") {
  const Workspace here;
  here.write("script", here.must({Workspace::product(), "completion", "bash"}));
  CHECK(completed(here, {"jul"}) == "juliet");
  CHECK(completed(here, {"run", "program", "--max-ti"}) == "--max-time");
  CHECK(completed(here, {"run", "--stops", ""}) == "region every");
  CHECK(completed(here, {"run", "--stops", "=", "e"}) == "every");
  CHECK(completed(here, {"run", "--max-time", ""}).empty());
  CHECK(completed(here, {"run", "--out", ""}) == "<dirnames>");
  CHECK(completed(here, {"run", "--verify", "pro"}) == "<default>");
  CHECK(completed(here, {"run", "program", "--", "--ma"}) == "<default>");
  CHECK(completed(here, {"completion", "z"}) == "zsh");
  CHECK(here.breakpath({"completion", "csh"}).status == 2);
}

} // namespace
} // namespace breakpath::testing

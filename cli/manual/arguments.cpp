#include "cli/arguments/command_line.h"
#include "cli/arguments/values.h"
#include "cli/manual/manual.h"
#include "support/error.h"

#include <array>
#include <cstdio>

namespace breakpath::cli {
namespace {

int print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0)
    throw UserError("cannot write to standard output", "check where it is sent");
  return 0;
}

} // namespace

void addManualCommands(Commands& commands) {
  commands.emplace_back("manual", "Print the manual page, for `man -l -`").start =
      [](const Given&) { return print(formatManualPage(allCommands())); };

  constexpr const char* shell = "bash|zsh|fish";
  Command& completion = commands.emplace_back("completion", "Print a shell's completion script");
  completion.addOperand(shell, "The shell", [](const std::string&) {});
  completion.start = [](const Given& given) {
    constexpr std::array<std::string_view, 3> names{"bash", "zsh", "fish"};
    constexpr std::array formats{formatBashCompletion, formatZshCompletion, formatFishCompletion};
    return print(
        formats.at(parseChoice("the shell", given.values.at(shell).back(), names))(allCommands()));
  };
}

} // namespace breakpath::cli

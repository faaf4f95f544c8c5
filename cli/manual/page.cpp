#include "cli/manual/manual.h"

#include <string_view>

#include <fmt/core.h>

namespace breakpath::cli {
namespace {

constexpr const char* opening =
    R"(.TH BREAKPATH 1 "" "breakpath )" BREAKPATH_VERSION R"(" "User Commands"
.nh
.ad l
.SH NAME
breakpath \- find the inputs that make a C or C++ program fail
.SH SYNOPSIS
.B breakpath
.IR COMMAND " [" FLAGS "] " OPERANDS
.br
.B breakpath
.RI [ COMMAND ]
.B \-\-help
.br
.B breakpath \-\-version
.SH DESCRIPTION
.B breakpath
runs a program that was built with
.B \-g
under a debugger, follows input through it symbolically,
and gives each bug with its line and an input that triggers it.
It also writes a test suite, which it can replay on any build and bring up to date after a change.
.PP
A SIZE of input is N for exactly N bytes, or MIN..MAX, and then the length is input too.
Defaults stand in brackets.
.SH COMMANDS
)";

constexpr const char* closing = R"(.SH ENVIRONMENT
.TP
.B BREAKPATH_STORE
The stores of solver answers, with commas between them, unless \fB\-\-store\fR is given.
.TP
.B LLDB_DEBUGSERVER_PATH
The lldb\-server to use.
.TP
.B NO_COLOR
If set, nothing is printed in colour.
.TP
.B TMPDIR
Where scratch files go.
.TP
.B XDG_CACHE_HOME
Holds the default store and the caches of parsed and compiled sources, in place of ~/.cache.
.SH EXAMPLES
.EX
cc \-g \-O0 program.c \-o program
breakpath run ./program
breakpath replay breakpath\-out ./program
breakpath update ./program \-\-from breakpath\-out
.EE
.SH SEE ALSO
The full manual is installed in share/doc/breakpath.
)";

std::string escaped(std::string_view text) {
  std::string roff;
  for (const char c : text) {
    // At the start of a line, a full stop would begin a request.
    if (c == '.' && (roff.empty() || roff.ends_with('\n'))) roff += "\\&";
    switch (c) {
    case '\\': roff += "\\e"; break;
    case '-': roff += "\\-"; break;
    case '\'': roff += "\\(aq"; break;
    case '`': roff += "\\(ga"; break;
    case '\n': roff += "\n.br\n"; break;
    default: roff += c;
    }
  }
  return roff;
}

std::string usageOf(const Flag& flag) {
  if (flag.isOperand())
    return fmt::format("\\fI{}\\fR{}", escaped(flag.name), flag.takesMany ? "..." : "");
  std::string name = fmt::format("\\fB{}\\fR", escaped(flag.name));
  if (flag.isSwitch()) return name;
  const std::string value = fmt::format("\\fI{}\\fR", escaped(flag.valueName));
  return name + " " + (flag.isValue ? "[" + value + "]" : value);
}

std::string describe(const Command& command) {
  std::string text = ".SS breakpath " + escaped(command.name);
  for (const Flag& flag : command.flags)
    if (flag.isRequired) text += " " + usageOf(flag);
  text += fmt::format("\n{}.\n", escaped(command.summary));
  for (const Flag& flag : command.flags)
    text += fmt::format(".TP\n{}\n{}\n", usageOf(flag), escaped(flag.help));
  return command.footer.empty() ? text : fmt::format("{}.PP\n{}\n", text, escaped(command.footer));
}

} // namespace

std::string formatManualPage(const Commands& commands) {
  std::string page = opening;
  for (const Command& command : commands) page += describe(command);
  return page + closing;
}

} // namespace breakpath::cli

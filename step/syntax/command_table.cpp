#include "step/syntax/commands.h"

namespace breakpath::step {
namespace {

using enum CommandRow::Takes;

constexpr CommandRow rows[] = {
    {Verb::Run, "run", "r", "[< FILE]", Text, false, "Start again, with the current input",
     "It goes on to a breakpoint, a bug or the end. `run < FILE` sets standard input first."},
    {Verb::Start, "start", "", "", Nothing, false, "Start again, and stop at the first line", ""},
    {Verb::Continue, "continue", "c cont", "[N]", Count, true, "Go on to the next breakpoint",
     "It also stops where the current input meets a bug."},
    {Verb::Next, "next", "n", "[N]", Count, true, "Go to the next line, over calls", ""},
    {Verb::Step, "step", "s", "[N]", Count, true, "Go to the next line, into calls",
     "Code in system headers and in libraries is stepped over."},
    {Verb::Finish, "finish", "fin", "", Nothing, true, "Go on until the selected frame returns",
     ""},
    {Verb::Until, "until", "u advance", "[LOCATION]", Location, true,
     "Go on to a later line, or to LOCATION",
     "That leaves a loop. It also stops when the function returns."},
    {Verb::Site, "site", "", "[N]", Count, true, "Go on to the next site",
     "A site is a statement that the static pass picks, as `breakpath sites` lists them."},
    {Verb::Back, "back", "reverse-next rn", "[N]", Count, true, "Go back one line",
     "It goes over calls, unless you stopped in one. The input stays; later assumptions are "
     "dropped."},
    {Verb::ReverseStep, "reverse-step", "rs", "[N]", Count, true, "Go back one line, into calls",
     ""},
    {Verb::ReverseContinue, "reverse-continue", "rc", "", Nothing, true,
     "Go back to the last breakpoint", ""},
    {Verb::Break, "break", "b br breakpoint", "[LOCATION] [if EXPR]", Location, false,
     "Set a breakpoint",
     "LOCATION is LINE, FUNCTION, FILE:LINE or FILE:FUNCTION, and this line if left out.\n"
     "EXPR is tried with the current input."},
    {Verb::TemporaryBreak, "tbreak", "tb", "[LOCATION] [if EXPR]", Location, false,
     "Set a breakpoint for one stop", ""},
    {Verb::Watch, "watch", "", "EXPR", Expression, false, "Stop when a value in memory changes",
     "It watches the memory that EXPR names now, with the current input, for as long as that "
     "lives."},
    {Verb::Delete, "delete", "d", "[N...]", Text, false,
     "Delete these breakpoints and watchpoints, or all", ""},
    {Verb::Backtrace, "backtrace", "bt where", "[N]", Count, false, "Show the calls that lead here",
     ""},
    {Verb::Up, "up", "", "[N]", Count, true, "Select the caller's frame", ""},
    {Verb::Down, "down", "", "[N]", Count, true, "Select the callee's frame", ""},
    {Verb::Frame, "frame", "f", "[N]", Text, false, "Show the selected frame, or select one", ""},
    {Verb::List, "list", "l", "[LOCATION | FIRST,LAST | -]", Location, true, "Show the source",
     "With nothing, it goes on from the last lines shown. `list -` shows those before."},
    {Verb::Print, "print", "p", "EXPR", Expression, false,
     "Show a value, its formula and its range",
     "EXPR is C, without calls and assignments. It may name the input, as in stdin[0] and\n"
     "stdin.length. POINTER[I]@N is an array of N elements.\n"
     "print/x shows hexadecimal, /d decimal, /c characters, /t bits, and /l all of a long "
     "formula."},
    {Verb::Display, "display", "", "[EXPR]", Expression, false, "Show a value at each stop",
     "It takes the formats of `print`. With nothing, it shows all those values now."},
    {Verb::Undisplay, "undisplay", "", "[N...]", Text, false, "Stop showing these values, or all",
     ""},
    {Verb::Examine, "x", "", "POINTER", Expression, false, "Show memory",
     "x/16xb buffer shows 16 units. The formats are x, d, u, t, c, and s for a string. The units "
     "are\n"
     "b, h, w and g, of 1, 2, 4 and 8 bytes. A star marks what depends on input."},
    {Verb::Locals, "locals", "v", "", Nothing, false, "Show the variables of the selected frame",
     ""},
    {Verb::Whatis, "whatis", "ptype", "EXPR", Expression, false, "Show the type of an expression",
     ""},
    {Verb::Info, "info", "i", "breakpoints | locals | args", Topic, false,
     "List breakpoints and watchpoints, or variables", ""},
    {Verb::Why, "why", "", "EXPR", Expression, false, "Show how input reaches a variable",
     "These are the statements of this very run that the value went through, oldest first."},
    {Verb::Lldb, "lldb", "", "COMMAND", Text, false, "Pass a command to LLDB",
     "The real process is taken to this statement first. LLDB may look, but not run it, and\n"
     "what it changes does not last."},
    {Verb::Path, "path", "", "[N]", Count, false, "Show the decisions so far, or the last N",
     "A decision that is forced has no input for its other side."},
    {Verb::Input, "input", "", "[NAME] [\"BYTES\" | < FILE | N, ...]", Text, false,
     "Show the current input, or set it",
     "input \"12\\n\"       sets standard input, with C's escapes\n"
     "input arg1 \"-v\"    sets another part, by the name that `input` shows\n"
     "input < FILE       takes the bytes of a file\n"
     "input rand 4, 7    sets what an input function returns\n"
     "If the new input does not come here, you go back to where it takes another way."},
    {Verb::Solve, "solve", "", "EXPR", Expression, false, "Say whether a condition can hold here",
     "It shows an input that takes this path and meets the condition, or what rules that out.\n"
     "Nothing changes."},
    {Verb::Assume, "assume", "", "[EXPR]", Expression, false,
     "Go on with only the inputs that meet a condition",
     "The current input becomes one of them. With nothing, it assumes what was last solved."},
    {Verb::Flip, "flip", "", "[N]", Count, false,
     "Take the other side of decision N, or of the last",
     "`path` shows the numbers. If no input takes that side, it shows the conditions that "
     "conflict."},
    {Verb::Explore, "explore", "", "[SECONDS]", Count, false,
     "Analyze from here, and stop at the first bug",
     "If there is none, you stay here. The limits and the coverage are those of `breakpath run`."},
    {Verb::Tree, "tree", "", "[LINES]", Count, false, "Show what was explored, merged and refuted",
     "A star marks the current path. A tree that does not fit is summed up."},
    {Verb::Save, "save", "", "[FILE]", Text, false, "Write the current input as a test",
     "`breakpath replay` runs it on any build, and `breakpath step --test` opens it again."},
    {Verb::Help, "help", "h ?", "[COMMAND]", Topic, false, "List the commands, or explain one", ""},
    {Verb::Quit, "quit", "q exit", "", Nothing, false, "Leave", ""},
};

} // namespace

std::span<const CommandRow> commandRows() { return rows; }

} // namespace breakpath::step

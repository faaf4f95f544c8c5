// `breakpath step` without its terminal: lines go in, and text comes out on a Screen.
//
//   CommandInterpreter session(options, screen, interruption);
//   session.execute("break 15");
//   session.execute("run");
#pragma once

#include "step/session/screen.h"
#include "step/syntax/commands.h"
#include "step/target/interruption.h"
#include "suite/options.h"

#include <memory>

namespace breakpath::step {

class Session;

class CommandInterpreter {
public:
  /// Launches the program. Throws UserError if it cannot.
  CommandInterpreter(suite::RunOptions options, Screen& screen, Interruption& interruption);
  ~CommandInterpreter();

  /// Makes it the current input. With `goesToBug`, runs until that input meets a bug. Throws
  /// UserError if it does not fit the options.
  void open(const debugger::Input& input, bool goesToBug);

  /// An empty line repeats the last command, if that is one to repeat. A mistake gets a message.
  /// False after `quit`.
  bool execute(std::string_view line);
  /// The words that may stand for the last, unfinished one of `line`, and where that starts.
  std::pair<size_t, std::vector<std::string>> complete(std::string_view line);

  /// What CaDiCaL and Z3 have taken since the session began.
  std::chrono::nanoseconds solverTime() const;

private:
  void help(std::string_view topic);

  Screen& screen_;
  std::unique_ptr<Session> session_;
  std::optional<Request> repeated_;
};

} // namespace breakpath::step

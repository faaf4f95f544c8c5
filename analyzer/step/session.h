// `breakpath step` without its terminal: lines go in, and text comes out on a Screen.
//
//   Session session(options, screen, interruption);
//   session.execute("break 15");
//   session.execute("run");
#pragma once

#include "analyzer/options.h"
#include "analyzer/step/commands.h"
#include "analyzer/step/interruption.h"
#include "analyzer/step/screen.h"

#include <memory>

namespace breakpath::step {

class Walk;

class Session {
public:
  /// Launches the program. Throws UserError if it cannot.
  Session(analyzer::RunOptions options, Screen& screen, Interruption& interruption);
  ~Session();

  /// Makes it the current input. With `goesToBug`, runs until that input meets a bug. Throws
  /// UserError if it does not fit the options.
  void open(const debugger::Input& input, bool goesToBug);

  /// An empty line repeats the last command, if that is one to repeat. A mistake gets a message.
  /// False after `quit`.
  bool execute(std::string_view line);
  /// The words that may stand for the last, unfinished one of `line`, and where that starts.
  std::pair<size_t, std::vector<std::string>> complete(std::string_view line);

  /// In all.
  std::chrono::nanoseconds timeInZ3() const;

private:
  void help(std::string_view topic);

  Screen& screen_;
  std::unique_ptr<Walk> walk_;
  std::optional<Request> repeated_;
};

} // namespace breakpath::step

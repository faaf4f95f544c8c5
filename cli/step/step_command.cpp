#include "cli/step/step_command.h"

#include "cli/commands/commands.h"
#include "cli/commands/console.h"
#include "cli/step/line_editor.h"
#include "report/text/diagnostic.h"
#include "report/text/terminal.h"
#include "report/text/verdict.h"
#include "step/session/command_interpreter.h"
#include "support/text.h"

#include <array>
#include <csignal>
#include <iostream>
#include <sstream>

#include <fmt/core.h>
#include <unistd.h>

namespace breakpath::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr const char* prompt = "(breakpath) ";

/// A signal handler has no other way to reach it.
step::Interruption interruption;

void interruptOnControlC() {
  struct sigaction action{};
  action.sa_handler = [](int) { interruption.request(); };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
}

/// Errors go to standard output too, so that a transcript has all in order.
class TerminalScreen final : public step::Screen {
public:
  explicit TerminalScreen(suite::RunOptions options) : options_(std::move(options)) {}

  void print(step::Tone tone, std::string_view text) override {
    // In the order of Tone, after Plain.
    constexpr std::array styles{report::Style::Bold, report::Style::Faint, report::Style::Warning,
                                report::Style::Error, report::Style::Good};
    const std::string safe = forTerminal(text);
    write((tone == step::Tone::Plain
               ? safe
               : report::styled(stdout, styles.at(static_cast<size_t>(tone) - 1), safe)) +
          "\n");
  }
  void print(const suite::Finding& bug) override {
    write(report::formatBug(bug, "", stdout, options_));
  }
  void showProgress(std::string_view text) override {
    if (!report::isTerminal(stdout) || Clock::now() - commandStart < std::chrono::milliseconds(500))
      return;
    write(forTerminal(text) + "; Ctrl-C stops");
    showsProgress_ = true;
  }

  Clock::time_point commandStart;

private:
  void write(const std::string& text) {
    if (std::exchange(showsProgress_, false)) std::fputs("\r\x1b[K", stdout);
    std::fputs(text.c_str(), stdout);
    std::fflush(stdout);
  }

  const suite::RunOptions options_;
  bool showsProgress_ = false;
};

class Prompt {
public:
  explicit Prompt(StepOptions options)
      : showsTimes_(options.showsTimes), screen_(options.run),
        session_(std::move(options.run), screen_, interruption) {
    interruptOnControlC();
    if (options.input) session_.open(*options.input, options.goesToBug);
  }

  /// Shows each command as if it had been typed. False after `quit`.
  bool play(std::istream& lines, bool repeatsOnEmptyLine) {
    for (std::string line; std::getline(lines, line);) {
      if (!repeatsOnEmptyLine && step::trimmed(line).empty()) continue;
      screen_.print(step::Tone::Plain, prompt + std::string(step::trimmed(line)));
      if (!execute(line)) return false;
    }
    return true;
  }

  void converse() {
    LineEditor editor(prompt, [this](std::string_view line) { return session_.complete(line); });
    screen_.print(step::Tone::Note, "`help` lists the commands.");
    while (const std::optional<std::string> line = editor.read())
      if (!execute(*line)) return;
  }

private:
  bool execute(const std::string& line) {
    using Milliseconds = std::chrono::duration<double, std::milli>;
    const auto solvedBefore = session_.solverTime();
    screen_.commandStart = Clock::now();
    const bool goesOn = session_.execute(line);
    if (showsTimes_)
      screen_.print(step::Tone::Note,
                    fmt::format("[{:.1f} ms, of which {:.1f} ms in the solver]",
                                Milliseconds(Clock::now() - screen_.commandStart).count(),
                                Milliseconds(session_.solverTime() - solvedBefore).count()));
    // Nobody reads on once a pipe is closed.
    return goesOn && !std::ferror(stdout);
  }

  bool showsTimes_;
  TerminalScreen screen_;
  step::CommandInterpreter session_;
};

} // namespace

int stepCommand(StepOptions options) {
  printWarningsOf(options.run);
  fmt::print("{}", report::formatAssumptions(options.run));
  std::istringstream script(options.script);
  Prompt session(std::move(options));
  if (!session.play(script, false)) return clean;
  if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
    session.converse();
  else
    session.play(std::cin, true);
  return clean;
}

} // namespace breakpath::cli

// What the commands of a session do. Each throws CommandError before it changes anything.
#pragma once

#include "step/expressions/inspection.h"
#include "step/expressions/values.h"
#include "step/paths/simplify.h"
#include "step/paths/timeline.h"
#include "step/session/breakpoints.h"
#include "step/session/screen.h"

#include <fmt/core.h>

namespace breakpath::step {

class Session {
public:
  Session(suite::RunOptions options, Screen& screen, Interruption& interruption);

  DebugTarget debuggee;

  // Going forward and back, in moving.cpp.
  void run(std::string_view redirection);
  void start();
  void resume(uint64_t count);
  /// For Next, Step and Site.
  void stepBy(Verb verb, uint64_t count);
  void finish();
  void until(std::string_view location);
  void back(uint64_t count, bool entersCalls);
  void backToBreakpoint();
  /// Past all breakpoints.
  void runToBug();

  // In breakpoints.cpp.
  void addBreakpoint(std::string_view location, bool isTemporary);
  void deleteBreakpoints(std::string_view numbers);
  void listBreakpoints();

  // In watching.cpp.
  void addWatchpoint(const std::string& expression);
  void display(const std::string& expression, const std::string& format);
  void undisplay(std::string_view numbers);

  // In memory.cpp.
  void examine(const std::string& expression, const MemoryFormat& format);

  // In frames.cpp.
  void backtrace(uint64_t count);
  /// Counted from the innermost.
  void selectFrame(uint64_t number);
  void moveUp(int64_t count);
  uint64_t selectedFrame() const { return selected_; }
  void list(std::string_view argument);
  void askDebugger(const std::string& command);

  // Values, in looking.cpp.
  void print(const std::string& expression, const std::string& format);
  void listVariables(bool parameters, bool locals);
  void printType(const std::string& expression);
  void why(const std::string& expression);

  // In decisions.cpp.
  void showPath(uint64_t count);
  void flip(std::optional<uint64_t> number);
  void showTree(uint64_t lines);

  // The input, in asking.cpp.
  void showInput();
  void changeInput(const InputChange& change);
  void solve(const std::string& expression);
  void assume(std::string expression);

  void explore(double seconds);
  void save(std::string_view file);

  // For completion.
  std::vector<std::string> locationNames() const;
  /// The members of `owner`, or with none, the variables.
  std::vector<std::string> expressionNames(std::string_view owner);

private:
  using Halt = Timeline::Halt;

  template <typename... Arguments>
  void say(Tone tone, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    screen_.print(tone, fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  /// It may have ended.
  void requireStarted() const;
  void requireRunning() const;
  /// Of the frame with this number.
  Viewpoint viewpoint(uint64_t number);
  Viewpoint viewpoint() { return viewpoint(selected_); }
  const interp::Frame& frame(uint64_t number);
  ir::Place placeOf(uint64_t number);
  /// `main`, or what a fuzzer's `main` calls.
  const ir::Function& entryFunction() const;
  ir::FileId usualFile();
  Syntax parse(std::string_view expression) { return symbols_.parse(frame(selected_), expression); }

  /// How a move ended.
  struct Arrival {
    Halt halt = Halt::Arrived;
    /// The number of the one that ended it, or zero.
    uint64_t breakpoint = 0;
    bool isAsWished() const { return halt == Halt::Arrived && breakpoint == 0; }
  };
  /// `watched` are the statements at which the goal may stop within a hot loop.
  Arrival move(const Goal& goal, bool heedsBreakpoints = true,
               std::vector<ir::StatementId> watched = {});
  Goal lineGoal(Verb verb);
  void goBackTo(Time time, size_t conditions = ~size_t{0});
  uint64_t hitBreakpoint();
  /// Takes the watched values as they are now, and deletes the watchpoints whose memory is gone.
  /// Gives the number of one whose value has changed, or zero.
  uint64_t checkWatchpoints(bool reportsChanges);
  /// Those that have a value here, or with `saysWhyNot` all.
  void showDisplays(bool saysWhyNot = false);
  void showDisplay(uint64_t number, bool saysWhyNot);
  void selectUsersFrame();
  void announce(const Arrival& arrival, bool namesFrame = false);
  void showStop(const std::string& prefix, bool namesFrame);
  void showNews();
  void showOutlook();
  void showIncompleteness(const std::vector<interp::Incompleteness>& incompleteBecause);
  std::string frameText(uint64_t number);

  void showFormula(const Formula& formula, solver::Reading reading, bool isOffset, size_t room);
  /// A comment on how a value depends on input, or nothing.
  std::string remarkOn(const Shown& shown);
  /// Without the choices that the path has settled.
  solver::Expr simplified(solver::Expr formula);
  solver::Printed printed(solver::Expr formula, solver::Reading reading, size_t room);
  std::string formulaText(solver::Expr formula, solver::Reading reading, size_t room);
  /// With the rest of its statement, if it alone does not say what it does.
  std::string sourceOf(const Hop& hop);
  /// As far as the start of the statement.
  bool bringProcess(bool isWorthManyStops);

  void showInput(const debugger::Input& input);
  std::string wordsFor(const Edge& edge, bool isOther);
  /// Whether the source's own words do not say what was asked, as in a macro or a library.
  bool isHidden(const Edge& edge);
  void refuseIfUnknown(const solver::Answer& answer) const;
  void showConflict(const solver::Answer& answer);
  solver::Expr conditionOf(const std::string& expression, bool& isWhole);
  /// Says so if there is none.
  std::optional<solver::Model> inputFor(const std::string& expression, solver::Expr& condition);
  void followNewInput();
  static std::string readInputFile(const std::string& file);

  Screen& screen_;
  SourceFiles text_;
  Symbols symbols_;
  SeenTree tree_;
  Timeline timeline_;
  Breakpoints breakpoints_;
  uint64_t lastBreakpoint_ = 0;
  struct Display {
    std::string expression;
    char format = 0;
  };
  std::map<uint64_t, Display> displays_;
  uint64_t lastDisplay_ = 0;
  /// What the parts of simplified formulas were before.
  Originals originals_;
  std::vector<ir::StatementId> watched_;
  /// A bug was seen deep in a loop that input does not reach, and must be seen again.
  bool needsFullBudget_ = false;
  uint64_t selected_ = 0;
  /// The frame whose line was last shown.
  uint64_t shownSerial_ = 0;
  /// The lines that `list` last showed, the end excluded.
  struct Listing {
    ir::FileId file = ir::none;
    uint32_t begin = 0;
    uint32_t end = 0;
  };
  std::optional<Listing> listing_;
  std::string lastSolved_;
  /// By kind, file and line.
  std::set<std::tuple<interp::BugKind, std::string, uint32_t>> shownHazards_;
  /// The kind of the bug that this input was seen to have.
  std::optional<std::pair<solver::Model, interp::BugKind>> knownBug_;
};

} // namespace breakpath::step

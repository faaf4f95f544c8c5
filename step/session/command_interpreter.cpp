#include "step/session/command_interpreter.h"

#include "step/session/session.h"
#include "step/syntax/command_error.h"
#include "support/error.h"

#include <algorithm>
#include <ranges>

namespace breakpath::step {
namespace {

constexpr uint64_t usualLines = 40;
constexpr std::string_view topics[] = {"args", "breakpoints", "locals"};

void showInfo(Session& session, std::string_view topic) {
  const auto means = [&](std::string_view word) { return word.starts_with(topic); };
  if (means("breakpoints") || means("watchpoints")) return session.listBreakpoints();
  if (!means("args") && !means("locals"))
    throw CommandError("`info` knows breakpoints, locals and args");
  session.listVariables(means("args"), means("locals"));
}

void carryOut(Session& session, const Request& request) {
  const std::string& argument = request.argument;
  const auto count = [&](uint64_t usual = 1) {
    const std::optional<uint64_t> given = parseCount(argument);
    if (given == 0) throw CommandError("the number must be at least 1");
    return given.value_or(usual);
  };
  switch (request.verb) {
  case Verb::Run: return session.run(argument);
  case Verb::Start: return session.start();
  case Verb::Continue: return session.resume(count());
  case Verb::Next:
  case Verb::Step:
  case Verb::Site: return session.stepBy(request.verb, count());
  case Verb::Finish: return session.finish();
  case Verb::Until: return session.until(argument);
  case Verb::Back:
  case Verb::ReverseStep: return session.back(count(), request.verb == Verb::ReverseStep);
  case Verb::ReverseContinue: return session.backToBreakpoint();
  case Verb::Break:
  case Verb::TemporaryBreak:
    return session.addBreakpoint(argument, request.verb == Verb::TemporaryBreak);
  case Verb::Watch: return session.addWatchpoint(argument);
  case Verb::Delete: return session.deleteBreakpoints(argument);
  case Verb::Backtrace: return session.backtrace(count(usualLines));
  case Verb::Up: return session.moveUp(static_cast<int64_t>(count()));
  case Verb::Down: return session.moveUp(-static_cast<int64_t>(count()));
  case Verb::Frame:
    return session.selectFrame(parseCount(argument).value_or(session.selectedFrame()));
  case Verb::List: return session.list(argument);
  case Verb::Print: return session.print(argument, request.format);
  case Verb::Display: return session.display(argument, request.format);
  case Verb::Undisplay: return session.undisplay(argument);
  case Verb::Examine: return session.examine(argument, parseMemoryFormat(request.format));
  case Verb::Locals: return session.listVariables(true, true);
  case Verb::Whatis: return session.printType(argument);
  case Verb::Info: return showInfo(session, argument);
  case Verb::Why: return session.why(argument);
  case Verb::Lldb: return session.askDebugger(argument);
  case Verb::Path: return session.showPath(count(usualLines));
  case Verb::Input:
    return argument.empty() ? session.showInput() : session.changeInput(parseInputChange(argument));
  case Verb::Solve: return session.solve(argument);
  case Verb::Assume: return session.assume(argument);
  case Verb::Flip: return session.flip(parseCount(argument));
  case Verb::Explore:
    return session.explore(argument.empty() ? session.debuggee.options.limits.seconds
                                            : static_cast<double>(count()));
  case Verb::Tree: return session.showTree(count(usualLines));
  case Verb::Save: return session.save(argument);
  case Verb::Help:
  case Verb::Quit: return;
  }
}

/// Where the expression starts that ends `text`, as far as names, members and indices go.
size_t startOfOwner(std::string_view text) {
  size_t at = text.size();
  for (int depth = 0; at > 0; --at) {
    const char each = text[at - 1];
    depth += (each == ']') - (each == '[');
    if (at > 1 && text.substr(at - 2, 2) == "->")
      --at;
    else if (depth < 0 || (depth == 0 && !isNamePart(each) && each != '.' && each != '['))
      break;
  }
  return at;
}

} // namespace

CommandInterpreter::CommandInterpreter(suite::RunOptions options, Screen& screen,
                                       Interruption& interruption)
    : screen_(screen),
      session_(std::make_unique<Session>(std::move(options), screen, interruption)) {}

CommandInterpreter::~CommandInterpreter() = default;

void CommandInterpreter::open(const debugger::Input& input, bool goesToBug) {
  try {
    session_->debuggee.input.set(input);
  } catch (const CommandError& error) {
    throw UserError(error.what(), "leave out the size, or give one that fits");
  }
  goesToBug ? session_->runToBug() : session_->start();
}

std::chrono::nanoseconds CommandInterpreter::solverTime() const {
  return session_->debuggee.solver.statistics().z3Time;
}

bool CommandInterpreter::execute(std::string_view line) {
  session_->debuggee.interruption.forget();
  try {
    std::optional<Request> request = std::exchange(repeated_, std::nullopt);
    if (!trimmed(line).empty()) request = parseRequest(line);
    if (!request) return true;
    if (request->verb == Verb::Quit) return false;
    request->verb == Verb::Help ? help(request->argument) : carryOut(*session_, *request);
    if (request->verb == Verb::List && request->argument != "-") request->argument.clear();
    if (rowOf(request->verb).repeats) repeated_ = request;
  } catch (const CommandError& error) {
    screen_.print(Tone::Error, fmt::format("error: {}", error.what()));
  } catch (const UserError& error) {
    screen_.print(Tone::Error, fmt::format("error: {}; {}", error.what(), error.remedy()));
  } catch (const std::exception& failure) {
    screen_.print(Tone::Error, fmt::format("error: breakpath failed at this: {}", failure.what()));
  }
  return true;
}

void CommandInterpreter::help(std::string_view topic) {
  if (topic.empty()) {
    const std::map<Verb, std::string_view> headings{{Verb::Run, "Moving"},
                                                    {Verb::Break, "Breakpoints"},
                                                    {Verb::Backtrace, "Looking"},
                                                    {Verb::Path, "Input"},
                                                    {Verb::Help, "Other"}};
    for (const CommandRow& row : commandRows()) {
      if (headings.contains(row.verb)) screen_.print(Tone::Heading, headings.at(row.verb));
      screen_.print(Tone::Plain, fmt::format("  {:<18}{}", row.name, row.summary));
    }
    return screen_.print(Tone::Note,
                         "`help COMMAND` says more. Tab completes, and Enter repeats a move.");
  }
  const CommandRow& row = findCommand(takeWord(topic));
  screen_.print(Tone::Heading, trimmed(fmt::format("{} {}", row.name, row.usage)));
  screen_.print(Tone::Plain, fmt::format("  {}.", row.summary));
  for (const auto line : std::views::split(row.details, '\n'))
    screen_.print(Tone::Plain, "  " + std::string(line.begin(), line.end()));
  if (!row.aliases.empty()) screen_.print(Tone::Note, fmt::format("  Also: {}", row.aliases));
}

std::pair<size_t, std::vector<std::string>> CommandInterpreter::complete(std::string_view line) {
  session_->debuggee.interruption.forget();
  std::string_view rest = line;
  const std::string_view first = takeWord(rest);
  size_t start = line.find_last_of(" \t") + 1;
  std::vector<std::string> names;
  try {
    const CommandRow* row = trimmed(line.substr(0, start)).empty()
                                ? nullptr
                                : &findCommand(first.substr(0, first.find('/')));
    if (!row || row->verb == Verb::Help) {
      for (const CommandRow& each : commandRows()) names.emplace_back(each.name);
    } else if (row->verb == Verb::Info) {
      names.assign(std::begin(topics), std::end(topics));
    } else if (row->verb == Verb::Input) {
      for (const CurrentInput::Part& part : session_->debuggee.input.parts())
        names.push_back(part.name);
    } else if (row->takes == CommandRow::Location && line.find(" if ") == line.npos) {
      names = session_->locationNames();
    } else if (row->takes == CommandRow::Expression || row->takes == CommandRow::Location) {
      for (start = line.size(); isNamePart(line[start - 1]);) --start;
      std::string_view owner = line.substr(0, start);
      const size_t link = owner.ends_with("->") ? 2 : owner.ends_with('.') ? 1 : 0;
      owner.remove_suffix(link);
      names = session_->expressionNames(link ? owner.substr(startOfOwner(owner)) : "");
    }
  } catch (const CommandError&) {
    return {start, {}};
  }
  std::erase_if(names,
                [&](const std::string& name) { return !name.starts_with(line.substr(start)); });
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return {start, std::move(names)};
}

} // namespace breakpath::step

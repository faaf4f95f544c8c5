// Frames, source and values.
#include "analyzer/step/walk.h"

#include "analyzer/step/mistake.h"
#include "analyzer/step/questions.h"
#include "interp/machine/catch_up.h"
#include "interp/machine/hand_over.h"
#include "interp/semantics/control.h"
#include "support/size.h"

#include <algorithm>
#include <array>
#include <ranges>

namespace breakpath::step {
namespace {

using solver::Reading;

constexpr uint32_t linesListed = 10;
constexpr size_t shortFormula = 60, usualFormula = 160, longFormula = 20'000;
constexpr size_t mostParts = 8, mostHops = 24;

std::vector<solver::Expr> variablesIn(const std::vector<Shown::Part>& parts) {
  std::vector<solver::Expr> formulas;
  formulas.reserve(parts.size());
  for (const Shown::Part& part : parts) formulas.push_back(part.formula);
  return solver::variablesOf(formulas);
}

} // namespace

void Walk::backtrace(uint64_t count) {
  const size_t frames = viewpoint().state.frames.size();
  for (uint64_t number = 0;
       number < std::min<uint64_t>(count, frames) && !stage.interruption.isRequested(); ++number)
    say(stage.isUsers(placeOf(number)) ? Tone::Plain : Tone::Note, "#{:<2} {}", number,
        frameText(number));
  if (frames > count) say(Tone::Note, "and {}", counted(frames - count, "more frame"));
}

void Walk::selectFrame(uint64_t number) {
  const size_t frames = viewpoint().state.frames.size();
  if (number >= frames)
    throw Mistake(fmt::format("there is no frame {}; the outermost is {}", number, frames - 1));
  selected_ = number;
  listing_.reset();
  shownSerial_ = frame(number).serial;
  say(Tone::Heading, "#{:<2} {}", number, frameText(number));
  const ir::Place place = placeOf(number);
  screen_.print(Tone::Plain, text_.numberedLine(place.file, place.begin.line));
}

void Walk::moveUp(int64_t count) {
  const int64_t outermost = std::ssize(viewpoint().state.frames) - 1;
  const uint64_t number =
      std::clamp<int64_t>(static_cast<int64_t>(selected_) + count, 0, outermost);
  if (number == selected_)
    throw Mistake(count > 0 ? "this is the outermost frame" : "this is the innermost frame");
  selectFrame(number);
}

void Walk::list(std::string_view argument) {
  const auto around = [](ir::FileId file, uint32_t line) {
    const uint32_t first = std::max(line, linesListed / 2 + 1) - linesListed / 2;
    return Listing{file, first, first + linesListed};
  };
  const auto at = [&](std::string_view location) {
    const Spot spot = parseSpot(location);
    if (spot.line > 0)
      return std::pair(spot.file.empty() ? usualFile() : text_.find(spot.file), spot.line);
    const ir::StatementId first = statementsAt(stage, text_, spot, ir::none).front();
    const ir::Place& place =
        stage.program.functions[stage.program.statements[first].function].place;
    return std::pair(place.file, place.caret.line);
  };
  const std::optional<ir::Place> here =
      timeline_.isRunning() ? std::optional(placeOf(selected_)) : std::nullopt;
  Listing wanted;
  if (const size_t comma = argument.find(','); comma != argument.npos) {
    const auto [file, first] = at(argument.substr(0, comma));
    wanted = {
        file, first,
        static_cast<uint32_t>(std::min<uint64_t>(
            parseCount(argument.substr(comma + 1)).value_or(first + linesListed - 1), 1 << 30)) +
            1};
    if (wanted.end <= first) throw Mistake("the last line comes before the first");
  } else if (!argument.empty() && argument != "-") {
    wanted = std::apply(around, at(argument));
  } else if (!listing_) {
    wanted = here ? around(here->file, here->begin.line) : std::apply(around, at("main"));
  } else if (argument.empty()) {
    wanted = {listing_->file, listing_->end, listing_->end + linesListed};
  } else {
    if (listing_->begin == 1)
      throw Mistake(fmt::format("this is the start of {}", text_.nameOf(listing_->file)));
    wanted = {listing_->file, std::max(listing_->begin, linesListed + 1) - linesListed,
              listing_->begin};
  }
  const size_t lines = text_.linesOf(wanted.file).size();
  if (wanted.begin > lines)
    throw Mistake(fmt::format("{} has only {}", text_.nameOf(wanted.file), counted(lines, "line")));
  wanted.end = std::min<size_t>(wanted.end, lines + 1);
  for (uint32_t line = wanted.begin; line < wanted.end; ++line) {
    const bool isHere = here && here->file == wanted.file && here->begin.line == line;
    screen_.print(isHere ? Tone::Heading : Tone::Plain,
                  text_.numberedLine(wanted.file, line, isHere ? '>' : ' '));
  }
  listing_ = wanted;
}

std::string Walk::formulaText(solver::Expr formula, Reading reading, size_t room) const {
  return solver::printAsC(formula, reading, stage.input.namer(), room).text;
}

std::string Walk::remarkOn(const Shown& shown) const {
  if (shown.parts.empty()) return "";
  const Shown::Part& first = shown.parts.front();
  if (first.name.empty() && !shown.isPointer)
    if (const auto [text, isWhole] =
            solver::printAsC(first.formula, first.reading, stage.input.namer(), shortFormula);
        isWhole)
      return "  // " + text;
  return "  // depends on input";
}

void Walk::showFormula(const Formula& formula, Reading reading, bool isOffset, size_t room) {
  const auto row = [&](std::string_view label, const std::string& text) {
    say(Tone::Plain, "  {:<9}{}", label, text);
  };
  const solver::Printed printed =
      solver::printAsC(formula.value, reading, stage.input.namer(), room);
  row(isOffset ? "offset:" : "formula:", printed.text);
  if (!printed.isWhole) {
    row("inputs:", stage.input.listVariables(solver::variablesOf({formula.value})));
    const auto chosen = solver::withChoicesMade(stage.context, formula.value,
                                                stage.engine.evaluator, stage.input.model);
    if (chosen && !chosen->isConstant())
      if (const auto [text, isWhole] =
              solver::printAsC(*chosen, reading, stage.input.namer(), room);
          isWhole)
        row("case:", text + "  // with each ?: as the current input has it");
  }
  solver::PathCondition conditions = timeline_.state().condition;
  if (!formula.isDefined.isTrue()) conditions = conditions.with(formula.isDefined);
  const Range range = rangeOf(stage, conditions, formula.value, reading);
  const auto text = [&](solver::Bits bits) {
    return solver::printNumber(bits, formula.value.width(), reading);
  };
  const bool isExact = range.isExact && formula.isWhole;
  std::string words =
      range.isOnlyNan ? "NAN" : fmt::format("{} to {}", text(range.least), text(range.greatest));
  if (isExact && !range.isOnlyNan && range.least == range.greatest)
    words = "only " + text(range.least);
  if (range.mayBeNan && !range.isOnlyNan) words += ", or NAN";
  if (!formula.isDefined.isTrue() && formula.isWhole)
    words += ", for the inputs that give it a value";
  row("range:", isExact ? words : words + ", and perhaps more");
}

void Walk::print(const std::string& expression, const std::string& format) {
  const Syntax syntax = parse(expression);
  const size_t letter = format.find_first_not_of('l');
  const size_t room = format.find('l') == format.npos ? usualFormula : longFormula;
  Shown shown;
  const Type* type = nullptr;
  bool hasCases = false;
  inspect(viewpoint(), [&](Evaluator& evaluator) {
    const Operand operand = evaluator.evaluate(syntax);
    type = operand.type;
    shown = show(evaluator, operand, letter == format.npos ? '\0' : format[letter],
                 room == longFormula ? longFormula : 200);
    hasCases = evaluator.path.state.condition.size() > timeline_.state().condition.size();
  });
  say(Tone::Plain, "{} = {}", expression, shown.text);
  if (type->isArithmetic() && (hasCases || !shown.parts.empty())) {
    const Formula formula = formulaOf(viewpoint(), [&](Evaluator& evaluator) {
      const Operand operand = evaluator.valueOf(evaluator.evaluate(syntax));
      return type = operand.type, evaluator.termOf(operand);
    });
    if (!formula.value.isConstant()) showFormula(formula, readingOf(*type), false, room);
  } else if (shown.isPointer && !shown.parts.empty()) {
    showFormula({shown.parts[0].formula, stage.context.boolean(true), !hasCases}, Reading::Signed,
                true, room);
  } else if (!shown.parts.empty()) {
    say(Tone::Plain, "  {:<9}{}", "inputs:", stage.input.listVariables(variablesIn(shown.parts)));
    // A text's bytes are too many to tell of one by one.
    std::erase_if(shown.parts,
                  [&](const Shown::Part& part) { return part.isInText && room != longFormula; });
    const size_t most = room == longFormula ? shown.parts.size() : mostParts;
    for (const Shown::Part& part : shown.parts | std::views::take(most))
      say(Tone::Plain, "  {} = {}", part.name,
          formulaText(part.formula, part.reading, usualFormula / 2));
    if (shown.parts.size() > most) say(Tone::Note, "  and {} more", shown.parts.size() - most);
  }
}

void Walk::listVariables(bool parameters, bool locals) {
  constexpr size_t mostElements = 64;
  bool isEmpty = true;
  for (const Variable& variable : symbols_.variablesOf(frame(selected_))) {
    if (variable.isParameter ? !parameters : !locals) continue;
    isEmpty = false;
    try {
      Shown shown;
      inspect(viewpoint(), [&](Evaluator& evaluator) {
        shown = show(evaluator, evaluator.evaluate(variable), 0, mostElements);
      });
      say(Tone::Plain, "{} = {}{}", variable.name, shown.text, remarkOn(shown));
    } catch (const Mistake& mistake) {
      say(Tone::Plain, "{} = <{}>", variable.name, mistake.what());
    }
  }
  if (isEmpty) say(Tone::Plain, "No {}.", locals ? "locals" : "arguments");
}

void Walk::printType(const std::string& expression) {
  const Syntax syntax = parse(expression);
  const Type* type = nullptr;
  inspect(viewpoint(), [&](Evaluator& evaluator) { type = evaluator.evaluate(syntax).type; });
  say(Tone::Plain, "type = {}", type->name);
  if (type->kind == Type::Record)
    for (const Type::Member& member : type->members())
      say(Tone::Plain, "  {}: {}", member.name.empty() ? "(base)" : member.name, member.type->name);
  for (const auto& [name, value] : type->enumerators)
    say(Tone::Plain, "  {} = {}", name, static_cast<int64_t>(value));
}

void Walk::why(const std::string& expression) {
  const Syntax syntax = parse(expression);
  Shown shown;
  interp::Trace reads;
  inspect(
      viewpoint(),
      [&](Evaluator& evaluator) {
        shown = show(evaluator, evaluator.evaluate(syntax), 0, longFormula);
      },
      &reads);
  if (shown.parts.empty())
    return say(Tone::Plain,
               "{} holds no input on this path. Decisions may have chosen its value; see `path`.",
               expression);

  // A loop makes the same hops many times. The last of each stands for all.
  struct Group {
    const Hop* last = nullptr;
    uint64_t count = 0;
  };
  std::vector<Group> groups;
  std::map<std::pair<const ir::Place*, Hop::Kind>, size_t> indices;
  for (const Hop* hop : timeline_.dataflow().explain(reads)) {
    const auto [index, isNew] = indices.try_emplace({hop->place, hop->kind}, groups.size());
    if (isNew) groups.emplace_back();
    groups[index->second] = {hop, groups[index->second].count + 1};
  }
  say(Tone::Heading, "{} depends on {}{}", expression,
      stage.input.listVariables(variablesIn(shown.parts)), groups.empty() ? "." : ", by way of:");
  // In the order of Hop::Kind.
  constexpr std::array verbs{"", "reads input", "gives", "stores", "passes", "returns"};
  for (size_t i = 0; i < groups.size(); ++i) {
    if (i == mostHops / 2 && groups.size() > mostHops) {
      say(Tone::Note, "  ... and {} more ...", groups.size() - mostHops);
      i = groups.size() - mostHops / 2;
    }
    const Hop& hop = *groups[i].last;
    const bool isNumber = hop.value && hop.type.kind != ir::Type::Pointer && hop.kind != Hop::Reads;
    const Reading reading = hop.type.kind == ir::Type::Float ? Reading::Float
                            : hop.type.isSigned              ? Reading::Signed
                                                             : Reading::Unsigned;
    const std::string value =
        isNumber ? " " + solver::printNumber(stage.engine.evaluator(hop.value, stage.input.model),
                                             hop.value.width(), reading)
        : hop.kind == Hop::Reads ? ""
                                 : " it";
    say(Tone::Plain, "  {}: {}  // {}{}{}", text_.nameOf(*hop.place), text_.excerpt(*hop.place),
        verbs.at(hop.kind), value,
        groups[i].count > 1 ? fmt::format(", the last of {} times", groups[i].count) : "");
  }
}

bool Walk::bringProcess(bool isWorthManyStops) {
  bool isThere = false;
  const bool isBeforeNode = timeline_.position() == Timeline::Position::AtStatement &&
                            frame(0).node().op == ir::Op::Statement;
  inspect(viewpoint(0), [&](Evaluator& evaluator) {
    interp::Path& path = evaluator.path;
    path.state.wantsMachineFor.reset();
    if (isBeforeNode) interp::beginStatement(path, path.frame(), path.frame().node().index);
    const interp::Waypoint waypoint = interp::innermostWaypoint(path);
    if (!isWorthManyStops && waypoint.statement != ir::none &&
        interp::isDearToReach(path, waypoint.statement))
      return;
    isThere = interp::reachWaypoint(path, waypoint, interp::Start::Nearest).reason ==
              debugger::Stop::Arrived;
    stage.engine.driver.depart();
  });
  return isThere;
}

void Walk::askDebugger(const std::string& command) {
  if (!bringProcess(true))
    throw Mistake(stage.interruption.isRequested() ? "interrupted"
                                                   : "the real process did not come here");
  const debugger::Reply reply = stage.engine.process.askDebugger(command);
  const bool needsPrefix = reply.isError && reply.text.find("error:") == std::string::npos;
  for (const auto line : std::views::split(
           std::string_view(reply.text).substr(0, reply.text.find_last_not_of('\n') + 1), '\n')) {
    std::string text(line.begin(), line.end());
    std::ranges::replace(text, '\t', ' ');
    say(reply.isError ? Tone::Error : Tone::Plain, "{}{}", needsPrefix ? "error: " : "", text);
  }
}

} // namespace breakpath::step

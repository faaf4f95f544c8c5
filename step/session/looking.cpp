// Values, their formulas, and where they come from.
#include "step/session/session.h"

#include "step/paths/questions.h"
#include "step/syntax/command_error.h"

#include <array>
#include <ranges>

namespace breakpath::step {
namespace {

using solver::Reading;

constexpr size_t shortFormula = 60, usualFormula = 160, longFormula = 20'000;
constexpr size_t mostParts = 8, mostHops = 24;

std::vector<solver::Expr> variablesIn(const std::vector<Shown::Part>& parts) {
  std::vector<solver::Expr> formulas;
  formulas.reserve(parts.size());
  for (const Shown::Part& part : parts) formulas.push_back(part.formula);
  return solver::variablesOf(formulas);
}

} // namespace

solver::Expr Session::simplified(solver::Expr formula) {
  return simplifyUnder(debuggee, timeline_.state().condition, formula, originals_);
}

solver::Printed Session::printed(solver::Expr formula, Reading reading, size_t room) {
  return solver::printAsC(formula, reading, debuggee.input.namer(), room, [&](solver::Expr part) {
    const Hop* call = room == longFormula ? nullptr : timeline_.dataflow().callThatGave(part);
    if (!call && room != longFormula && originals_.contains(part))
      call = timeline_.dataflow().callThatGave(originals_.at(part));
    return call ? std::optional(solver::Alias{text_.excerpt(*call->place), call->reading()})
                : std::nullopt;
  });
}

std::string Session::formulaText(solver::Expr formula, Reading reading, size_t room) {
  solver::Printed shown = printed(formula, reading, room);
  // Where parts are left out, more of the rest only makes it harder to read.
  if (room == usualFormula && shown.text.find("...") != std::string::npos)
    shown = printed(formula, reading, shortFormula);
  return shown.hasNames || shown.isWhole || room == longFormula
             ? shown.text
             : "<a large formula over " +
                   debuggee.input.listVariables(solver::variablesOf({formula})) + ">";
}

std::string Session::remarkOn(const Shown& shown) {
  if (shown.parts.empty()) return "";
  const Shown::Part& first = shown.parts.front();
  if (first.name.empty() && !shown.isPointer)
    if (const auto [text, isWhole, hasNames] = solver::printAsC(
            simplified(first.formula), first.reading, debuggee.input.namer(), shortFormula);
        isWhole)
      return "  // " + text;
  return "  // depends on input";
}

void Session::showFormula(const Formula& formula, Reading reading, bool isOffset, size_t room) {
  const auto row = [&](std::string_view label, const std::string& text) {
    say(Tone::Plain, "  {:<9}{}", label, text);
  };
  const solver::Expr value = simplified(formula.value);
  const std::string abridged = formulaText(value, reading, room);
  row(isOffset ? "offset:" : "formula:", abridged);
  if (!printed(value, reading, room).isWhole) {
    if (!abridged.starts_with('<'))
      row("inputs:", debuggee.input.listVariables(solver::variablesOf({formula.value})));
    const auto chosen = solver::withChoicesMade(
        debuggee.terms, value, debuggee.environment.evaluator, debuggee.input.model);
    if (chosen && !chosen->isConstant())
      if (const auto [text, isWhole, hasNames] =
              solver::printAsC(*chosen, reading, debuggee.input.namer(), room);
          isWhole)
        row("case:", text + "  // for input of this form");
  }
  solver::PathCondition conditions = timeline_.state().condition;
  if (!formula.isDefined.isTrue()) conditions = conditions.with(formula.isDefined);
  const Range range = rangeOf(debuggee, conditions, formula.value, reading);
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

void Session::print(const std::string& expression, const std::string& format) {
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
  } else if (shown.isPointer && !shown.parts.empty() && shown.parts[0].name.empty()) {
    showFormula({shown.parts[0].formula, debuggee.terms.boolean(true), !hasCases}, Reading::Signed,
                true, room);
  } else if (!shown.parts.empty()) {
    say(Tone::Plain, "  {:<9}{}",
        "inputs:", debuggee.input.listVariables(variablesIn(shown.parts)));
    // A text's bytes are too many to tell of one by one.
    std::erase_if(shown.parts,
                  [&](const Shown::Part& part) { return part.isInText && room != longFormula; });
    const size_t most = room == longFormula ? shown.parts.size() : mostParts;
    for (const Shown::Part& part : shown.parts | std::views::take(most))
      say(Tone::Plain, "  {} = {}", part.name,
          formulaText(simplified(part.formula), part.reading, usualFormula / 2));
    if (shown.parts.size() > most) say(Tone::Note, "  and {} more", shown.parts.size() - most);
  }
}

void Session::listVariables(bool parameters, bool locals) {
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
    } catch (const CommandError& error) {
      say(Tone::Plain, "{} = <{}>", variable.name, error.what());
    }
  }
  if (isEmpty) say(Tone::Plain, "No {}.", locals ? "locals" : "arguments");
}

void Session::printType(const std::string& expression) {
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

std::string Session::sourceOf(const Hop& hop) {
  const ir::Place& place = *hop.place;
  std::string text = text_.excerpt(place);
  if (hop.kind != Hop::Stores || text.find_first_of("=(") != text.npos) return text;
  for (const ir::Statement& statement : debuggee.program.statements)
    if (statement.begin != 0 && statement.place.file == place.file &&
        statement.place.begin <= place.begin && place.end <= statement.place.end)
      return text_.excerpt(statement.place);
  return text;
}

void Session::why(const std::string& expression) {
  const Syntax syntax = parse(expression);
  Shown shown;
  interp::Trace reads;
  inspect(
      viewpoint(),
      [&](Evaluator& evaluator) {
        shown = show(evaluator, evaluator.evaluate(syntax), 0, longFormula);
      },
      &reads);
  if (shown.parts.empty() && shown.isPointer)
    return say(Tone::Plain,
               "The pointer holds no input on this path. `why *{}` asks about what it points to.",
               expression);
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
      debuggee.input.listVariables(variablesIn(shown.parts)),
      groups.empty() ? "." : ", by way of:");
  // In the order of Hop::Kind.
  constexpr std::array verbs{"", "reads input", "gives", "stores", "passes", "returns"};
  for (size_t i = 0; i < groups.size(); ++i) {
    if (i == mostHops / 2 && groups.size() > mostHops) {
      say(Tone::Note, "  ... and {} more ...", groups.size() - mostHops);
      i = groups.size() - mostHops / 2;
    }
    const Hop& hop = *groups[i].last;
    const bool isNumber = hop.value && hop.type.kind != ir::Type::Pointer && hop.kind != Hop::Reads;
    const std::string value =
        isNumber ? " " + solver::printNumber(
                             debuggee.environment.evaluator(hop.value, debuggee.input.model),
                             hop.value.width(), hop.reading())
        : hop.kind == Hop::Reads ? ""
                                 : " it";
    say(Tone::Plain, "  {}: {}  // {}{}{}", text_.nameOf(*hop.place), sourceOf(hop),
        verbs.at(hop.kind), value,
        groups[i].count > 1 ? fmt::format(", the last of {} times", groups[i].count) : "");
  }
}

} // namespace breakpath::step

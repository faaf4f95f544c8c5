// Memory as units of a chosen size, whatever its type.
#include "step/session/session.h"

#include "step/syntax/command_error.h"

namespace breakpath::step {
namespace {

/// The unit with this index from where `syntax` points.
Operand unitAt(Evaluator& evaluator, const Syntax& syntax, const Type& unit, uint64_t index) {
  const Operand given = evaluator.evaluate(syntax);
  const Type& type = *given.type;
  if (type.kind != Type::Pointer && type.kind != Type::Array && !type.isInteger())
    throw CommandError(
        fmt::format("a value of type `{}` is no address; put `&` before it", type.name));
  return evaluator.elementOf(
      {&evaluator.symbols.types.pointerTo(unit), evaluator.valueOf(given).value}, {index});
}

std::string padded(const Shown& shown, const MemoryFormat& format) {
  const unsigned size = format.unitSize;
  std::string text = shown.text;
  if (text.starts_with('<'))
    text = "??";
  else if (format.letter == 'x')
    text = fmt::format("0x{:0>{}}", text.substr(2), 2 * size);
  else if (format.letter == 't')
    text = fmt::format("{:0>{}}", text, 8 * size);
  const unsigned width = format.letter == 'c'   ? 10
                         : format.letter == 'x' ? 2 + 2 * size
                         : format.letter == 't' ? 8 * size
                                                : (5 * size + 3) / 2;
  return fmt::format(" {:>{}}{}", text, width, shown.parts.empty() ? ' ' : '*');
}

} // namespace

void Session::examine(const std::string& expression, const MemoryFormat& format) {
  const Syntax syntax = parse(expression);
  debugger::Types& types = symbols_.types;
  const Type& unit = types.integer(8 * format.unitSize, format.letter == 'd');
  const auto showAt = [&](uint64_t index, const Type* pointer, char letter) {
    Shown shown;
    inspect(viewpoint(), [&](Evaluator& evaluator) {
      const Operand place = unitAt(evaluator, syntax, unit, index);
      shown = show(evaluator, pointer ? Operand{pointer, place.value} : place, letter);
    });
    return shown;
  };
  if (format.letter == 's') {
    if (format.count > 1) throw CommandError("`x/s` shows one string");
    // That fails if there is nothing to read.
    showAt(0, nullptr, 'x');
    return say(Tone::Plain, "{}", showAt(0, &types.pointerTo(unit), 0).text);
  }

  // A pointer to bytes would be shown with its text.
  const Type& label = types.pointerTo(types.integer(32, false));
  const uint64_t inRow = format.letter == 't' || format.letter == 'c'
                             ? 8 / format.unitSize
                             : std::min(8U, 16 / format.unitSize);
  std::string row;
  for (uint64_t index = 0; index < format.count; ++index) {
    try {
      const Shown shown = showAt(index, nullptr, format.letter == 'u' ? 'd' : format.letter);
      if (row.empty()) row = showAt(index, &label, 0).text + ':';
      row += padded(shown, format);
    } catch (const CommandError& error) {
      if (index == 0) throw;
      if (!row.empty()) say(Tone::Plain, "{}", trimmed(row));
      return say(Tone::Note, "The next unit is not shown: {}.", error.what());
    }
    if ((index + 1) % inRow == 0 || index + 1 == format.count)
      say(Tone::Plain, "{}", trimmed(std::exchange(row, {})));
  }
}

} // namespace breakpath::step

// What the functions of the C library need and may do, for any input that is left.
#include "merge/remainder/step.h"

#include "interp/models/stdio/outlet.h"
#include "interp/models/stdlib/allocation.h"
#include "interp/semantics/memory/sources.h"
#include "solver/functions.h"

#include <climits>
#include <cstdio>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace breakpath::merge::remainder {
namespace {

using interp::Access;
using interp::BugKind;

constexpr ir::Type intType{ir::Type::Integer, 32, true};
constexpr size_t implied = ~size_t{0};

/// For a function that asks nothing of its arguments.
void giveAnything(Step& step) {
  Value result = Value::any(step.node().type);
  for (size_t at = 0; at < step.argumentCount(); ++at) {
    require(step.call().arguments[at].passing.type.kind != ir::Type::Pointer);
    result.mayBeUnset |= step.argument(at).mayBeUnset;
  }
  step.setResult(result);
}

/// For a function that prints. What it gives may rest on any argument.
void giveCount(Step& step) {
  Value result = Value::any(intType);
  for (size_t at = 0; at < step.argumentCount(); ++at)
    result.mayBeUnset |= step.argument(at).mayBeUnset;
  step.setResult(result);
}

enum class Direction : bool { In, Out };

/// That the FILE is open, on input or on something that takes any output.
void requireStream(const Step& step, size_t argument, Direction direction) {
  interp::ExecutionContext& path = step.path;
  const debugger::LibraryAddresses& library = path.image().library;
  uint64_t file =
      (direction == Direction::In ? library.standardInput : library.standardOutput).value;
  if (argument != implied) {
    const Value pointer = setArgument(step, argument);
    require(pointer.range.isConstant() && !pointer.mayBeNull &&
            !step.state.contents(pointer.object()).mayBeDead);
    file = static_cast<uint64_t>(pointer.range.least) +
           (pointer.object() ? extentOf(path, pointer.object()).address : 0);
  }
  const std::optional<uint64_t> descriptor = interp::descriptorOfFile(path, file);
  require(descriptor.has_value());
  if (direction == Direction::In) return step.requireInput(*descriptor);
  const runtime::Opening opening = interp::openingOf(path, *descriptor);
  if (opening.kind == runtime::Opening::None)
    require((*descriptor == 1 || *descriptor == 2) &&
            interp::isUntouched(path, static_cast<int>(*descriptor)));
  else
    require(opening.kind == runtime::Opening::OwnFile &&
            !(opening.flags & runtime::Opening::IsPipe));
}

std::string formatAt(const Step& step, size_t argument) {
  const Value pointer = setArgument(step, argument);
  require(pointer.object().kind() == ObjectId::Literal && !pointer.mayBeNull &&
          pointer.range.greatest == 0 && pointer.range.isConstant());
  return step.path.program.literals[pointer.object().literal()].c_str();
}

template <size_t stream, size_t format>
void print(Step& step) {
  requireStream(step, stream, Direction::Out);
  const auto& directives = step.path.image().formats.print(formatAt(step, format));
  require(directives.has_value());
  for (const frontend::PrintDirective& each : *directives) {
    require(!each.width.argument && !each.precision.argument);
    if (!each.argument) continue;
    const size_t at = format + 1 + *each.argument;
    const Value value = step.argument(at);
    const ir::Passing& passing = step.call().arguments[at].passing;
    const std::string_view fitting = passing.type.kind == ir::Type::Float     ? "aAeEfFgG"
                                     : passing.type.kind == ir::Type::Integer ? "diouxXc"
                                                                              : "sp";
    require(!passing.aggregateSize && fitting.find(each.conversion) != std::string_view::npos);
    if (each.conversion == 's') require(each.bits == 32), step.print(value);
  }
  giveCount(step);
}

template <size_t stream, bool takesText>
void put(Step& step) {
  requireStream(step, stream, Direction::Out);
  if (takesText) step.print(step.argument(0));
  giveCount(step);
}

template <size_t stream>
void readCharacter(Step& step) {
  requireStream(step, stream, Direction::In);
  step.also([](Step& ended) { ended.setResult(Value::of(EOF)); });
  step.state.takeInput();
  step.setResult(Value::between(0, UCHAR_MAX));
}

/// Checks room for so many bytes, which no bug that was found may stand in for. Gives the bytes
/// that they may be.
Interval roomAt(const Step& step, const Value& pointer, Number size) {
  require(pointer.range.target && size > 0 && pointer.object().kind() != ObjectId::Arguments &&
          pointer.range.least >= pointer.range.target->begin &&
          pointer.range.greatest + size <= pointer.range.target->end &&
          (!pointer.part || pointer.part->holds(size)));
  const Interval offsets = step.reach(pointer, static_cast<int64_t>(size), Access::Write);
  return {offsets.least, offsets.greatest + size - 1};
}

void writeText(const Step& step, const Value& buffer, Number longest) {
  step.state.smudge(buffer.object(), roomAt(step, buffer, longest + 1));
  step.state.setText(buffer.object(), buffer.range.greatest == 0 ? longest : -1);
}

/// For `%s` with no width. The inputs that overflow the buffer go no further.
Number longestThatFits(const Step& step, const Value& buffer) {
  step.mayHave(BugKind::OutOfBoundsWrite);
  require(!step.hasVaryingSize(buffer.object()));
  return buffer.range.target->end - buffer.range.least - 1;
}

void readLine(Step& step) {
  requireStream(step, 2, Direction::In);
  const Value size = setArgument(step, 1);
  require(size.range.least > 1);
  step.also([](Step& ended) { ended.setResult(Value::of(0)); });
  writeText(step, step.argument(0), size.range.greatest - 1);
  step.state.takeInput();
  step.setResult(step.argument(0).kept());
}

/// It gives `whole` if the block is filled, and less if it is not.
void readBlock(Step& step, const Value& buffer, Number bytes, Number whole) {
  const Interval room = roomAt(step, buffer, bytes);
  step.also([](Step& ended) { ended.setResult(Value::of(0)); });
  step.state.setText(buffer.object(), -1);
  step.state.takeInput();
  if (bytes > 1)
    step.also([&](Step& partly) {
      partly.state.smudge(buffer.object(), room);
      partly.setResult(Value::between(0, whole - 1));
    });
  step.store(buffer, static_cast<int64_t>(bytes), {}, {});
  step.setResult(Value::of(whole));
}

Number constantAt(const Step& step, size_t argument) {
  constexpr Number largest = 1 << 20;
  const Value value = setArgument(step, argument);
  require(value.range.isConstant() && !value.range.target && value.range.least >= 0 &&
          value.range.least <= largest);
  return value.range.least;
}

void readItems(Step& step) {
  requireStream(step, 3, Direction::In);
  readBlock(step, step.argument(0), constantAt(step, 1) * constantAt(step, 2), constantAt(step, 2));
}

void readBytes(Step& step) {
  require(constantAt(step, 0) == 0);
  requireStream(step, implied, Direction::In);
  readBlock(step, step.argument(1), constantAt(step, 2), constantAt(step, 2));
}

enum class From : bool { Stream, String };

/// One outcome for each number of conversions.
template <From from, size_t source, size_t format>
void scan(Step& step) {
  ObjectId text;
  if (from == From::Stream)
    requireStream(step, source, Direction::In);
  else
    text = step.text(step.argument(source)).object();
  const auto& directives = step.path.image().formats.scan(formatAt(step, format));
  require(directives.has_value());
  step.setResult(Value::between(EOF, 0));
  for (Number count = 0; const frontend::ScanDirective& each : *directives) {
    if (!each.argument) continue;
    const Value target = step.argument(format + 1 + *each.argument);
    require(target.range.target && target.object() != text);
    step.also([](Step&) {});
    const auto isOneOf = [&](std::string_view all) {
      return all.find(each.conversion) != std::string_view::npos;
    };
    if (isOneOf("s[")) {
      require(each.width != 0U && each.bits == 32);
      writeText(step, target, each.width ? *each.width : longestThatFits(step, target));
    } else {
      require(each.conversion == 'c' ? !each.width && each.bits == 32
                                     : isOneOf("diouxXaAeEfFgG") && !each.isLongDouble);
      step.store(target, each.conversion == 'c' ? 1 : each.bits / 8, {}, {});
    }
    if (from == From::Stream) step.state.takeInput();
    step.setResult(Value::of(++count));
  }
}

template <Direction direction>
void askStream(Step& step) {
  requireStream(step, 0, direction);
  step.setResult(Value::between(0, 1));
}

void closeFile(Step& step) {
  const Value file = setArgument(step, 0);
  require(file.object().kind() == ObjectId::LibraryHeap && !file.mayBeNull &&
          file.range.isConstant() && file.range.least == 0 &&
          interp::descriptorOfFile(step.path, extentOf(step.path, file.object()).address) &&
          !std::exchange(step.state.edit(file.object()).mayBeDead, true));
  step.setResult(Value::between(EOF, 0));
}

template <interp::Allocator allocator>
void freeBlock(Step& step) {
  const Value block = setArgument(step, 0);
  if (block.is(0)) return;
  if (allocator == interp::Allocator::New) {
    // Any other block may be one that a container has freed.
    require(step.attempt.holders.contains(block.object()) && !step.hasVaryingSize(block.object()));
    require(step.argumentCount() == 1 ||
            setArgument(step, 1).is(extentOf(step.path, block.object()).size.bits));
  }
  step.state.forgetContainers([&](Cell each) { return each.object == block.object(); });
  require(block.object().kind() == ObjectId::Heap &&
          (!step.path.program.hasCpp || allocatorOf(step.path, block.object()) == allocator) &&
          block.range.isConstant() && block.range.least == 0 &&
          !std::exchange(step.state.edit(block.object()).mayBeDead, true));
}

/// From `text` on, up to its terminator.
Value anywhereIn(const Step& step, const Value& text, int slack = 0) {
  Value place{{text.range.least, step.longestText(text), text.range.target}};
  place.bound = Bound{{text.object()}, Bound::Text, slack};
  return place;
}

template <size_t texts>
Value textsOf(const Step& step) {
  for (size_t at = 1; at < step.argumentCount(); ++at)
    if (at < texts)
      step.text(step.argument(at));
    else
      setArgument(step, at);
  return step.text(step.argument(0));
}

template <size_t texts>
void measure(Step& step) {
  const Value text = textsOf<texts>(step);
  Value length = Value::between(0, step.longestText(text) - text.range.least);
  length.bound = text.bound;
  step.setResult(length);
}

template <size_t texts>
void readTexts(Step& step) {
  textsOf<texts>(step);
  step.setResult(Value::any(step.node().type));
}

template <size_t texts>
void search(Step& step) {
  const Value text = textsOf<texts>(step);
  step.also([](Step& missing) { missing.setResult(Value::of(0)); });
  step.setResult(anywhereIn(step, text,
                            texts == 1 && step.argument(1).range.least > 0 &&
                                step.argument(1).range.greatest <= UCHAR_MAX));
}

void parseNumber(Step& step) {
  const Value text = step.text(step.argument(0));
  if (step.argumentCount() > 2) require(constantAt(step, 2) != 1 && constantAt(step, 2) <= 36);
  if (!setArgument(step, 1).is(0))
    step.store(step.argument(1), interp::pointerType, anywhereIn(step, text));
  step.setResult(Value::any(step.node().type));
}

void nextToken(Step& step) {
  State& state = step.state;
  const Cell progress{ghost::tokenizer, Measure::progress};
  const Interval first = Interval::of(0);
  Value from = setArgument(step, 0);
  const bool goesOn = from.is(0);
  if (goesOn) from = state.read(ghost::tokenizer, first, sizeof(void*), interp::pointerType);
  require(!from.mayBeNull && from.range.target);
  const Value text = step.text(from);
  require(step.text(step.argument(1)).object() != text.object());
  if (!goesOn) state.move(progress, {}, {});
  state.write(ghost::tokenizer, first, sizeof(void*), interp::pointerType, anywhereIn(step, text));
  step.also([](Step& ended) { ended.setResult(Value::of(0)); });
  step.store(anywhereIn(step, text), {ir::Type::Integer, 8}, Value::of(0));
  state.move(progress, {}, Interval::of(1));
  step.setResult(anywhereIn(step, text, 1));
}

void copyText(Step& step) {
  const Value source = step.text(step.argument(1));
  require(source.object() != step.argument(0).object());
  writeText(step, step.argument(0), step.longestText(source) - source.range.least);
  step.setResult(step.argument(0).kept());
}

void fill(Step& step) {
  roomAt(step, step.argument(0), constantAt(step, 2));
  step.store(step.argument(0), static_cast<int64_t>(constantAt(step, 2)), {}, setArgument(step, 1));
  step.setResult(step.argument(0).kept());
}

template <unsigned entrySize>
void locateTable(Step& step) {
  constexpr int64_t begin = SCHAR_MIN * int64_t{entrySize};
  constexpr int64_t end = (UCHAR_MAX + 1) * int64_t{entrySize};
  const ObjectId table = ghost::table(entrySize);
  const ObjectId holder = ghost::table(entrySize + 1);
  step.state.write(table, Interval::of(begin), end - begin, {}, {});
  step.state.write(holder, Interval::of(0), sizeof(void*), interp::pointerType,
                   Value::pointerTo(table, begin, end));
  step.setResult(Value::pointerTo(holder, 0, sizeof(void*)));
}

void classify(Step& step) {
  const Interval character = setArgument(step, 0).range;
  require(character.least >= SCHAR_MIN && character.greatest <= UCHAR_MAX);
  step.setResult(Value::between(0, USHRT_MAX));
}

void changeCase(Step& step) {
  const Interval character = setArgument(step, 0).range;
  step.setResult(Value::between(std::min<Number>(character.least, 0),
                                std::max<Number>(character.greatest, UCHAR_MAX)));
}

void giveRandom(Step& step) { step.setResult(Value::between(0, INT_MAX)); }

void endProgram(Step&) { throw Ended{}; }

template <BugKind kind>
void fail(Step& step) {
  step.mayHave(kind);
  throw Ended{};
}

struct Summary {
  std::string_view names;
  void (*apply)(Step&);
};

using enum From;

constexpr Summary summaries[] = {
    {"printf", print<implied, 0>},
    {"fprintf", print<0, 1>},
    {"puts", put<implied, true>},
    {"fputs", put<1, true>},
    {"putchar", put<implied, false>},
    {"fputc putc", put<1, false>},
    {"fflush", put<0, false>},
    {"getchar", readCharacter<implied>},
    {"fgetc getc", readCharacter<0>},
    {"fgets", readLine},
    {"fread", readItems},
    {"read", readBytes},
    {"scanf", scan<Stream, implied, 0>},
    {"fscanf", scan<Stream, 0, 1>},
    {"sscanf", scan<String, 0, 1>},
    {"feof ferror", askStream<Direction::In>},
    {"fclose", closeFile},
    {"free", freeBlock<interp::Allocator::Malloc>},
    {"_ZdlPv _ZdlPvm", freeBlock<interp::Allocator::New>},
    {"_ZdaPv", freeBlock<interp::Allocator::NewArray>},
    {"strlen", measure<1>},
    {"strspn strcspn", measure<2>},
    {"atoi atol atoll atof", readTexts<1>},
    {"strcmp strncmp strcasecmp strncasecmp", readTexts<2>},
    {"strchr strrchr", search<1>},
    {"strstr strpbrk", search<2>},
    {"strtol strtoul strtoll strtoull strtod strtof", parseNumber},
    {"strtok", nextToken},
    {"strcpy", copyText},
    {"memset", fill},
    {"__ctype_b_loc", locateTable<2>},
    {"__ctype_tolower_loc __ctype_toupper_loc", locateTable<4>},
    {"isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper "
     "isxdigit",
     classify},
    {"tolower toupper", changeCase},
    {"rand random", giveRandom},
    {"abs labs llabs fabs fabsf floor floorf ceil ceilf round roundf trunc truncf fmin fmax fminf "
     "fmaxf lround "
     "__builtin_isnan __builtin_isinf_sign __builtin_isfinite",
     giveAnything},
    {"exit _exit _Exit", endProgram},
    {"abort", fail<BugKind::Abort>},
    {"__assert_fail", fail<BugKind::Assertion>},
};

} // namespace

bool summarizeC(Step& step, const ir::Function& callee) {
  llvm::StringRef name = callee.linkName;
  for (const char* prefix : {"__isoc99_", "__isoc23_"}) name.consume_front(prefix);
  for (const Summary& summary : summaries)
    if (llvm::is_contained(llvm::split(summary.names, ' '), name)) return summary.apply(step), true;
  if (callee.result.type.bits == 32) name.consume_back("f");
  return solver::mathFunctionCalled(name) && (giveAnything(step), true);
}

} // namespace breakpath::merge::remainder

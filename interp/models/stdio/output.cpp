// Writing to streams. The program cannot see what it wrote to standard output or standard error, so
// there only the buffers are checked, and the count is worked out if it is used.
#include "interp/models/stdio/outlet.h"
#include "interp/models/stdio/printing.h"
#include "interp/models/stdio/stream.h"
#include "interp/models/text/text.h"
#include "interp/models/text/write_checks.h"
#include "interp/semantics/context/library_state.h"
#include "interp/semantics/control/calls.h"
#include "interp/semantics/values/pointers.h"

#include <cstdio>
#include <unistd.h>

namespace breakpath::interp {
namespace {

/// Stands for the argument of a function that always writes to `stdout`.
constexpr size_t implied = ~size_t{0};

/// A model of a function whose outlet has been looked up. With none, it only checks.
using Writer = std::optional<Value> (*)(LibraryCall& call, const Outlet* outlet);

/// A FILE takes only the kind of character that it was first given. Where a program knows just one
/// kind, that is not followed, so that paths do not differ in whether they have printed yet.
class Orientation {
public:
  Orientation(ExecutionContext& path, uint64_t file, unsigned unit)
      : path_(path), address_(file + offsetof(FILE, _mode)), wanted_(unit == wide ? 1 : -1),
        current_(path.image().mayPrintWide
                     ? static_cast<int>(loadPlain(path, {}, address_, sizeof(int)).bits)
                     : wanted_) {}

  bool refuses() const { return current_ == -wanted_; }
  void settle() const {
    if (current_ == 0)
      path_.state.memory.store(address_, sizeof(int), {static_cast<unsigned>(wanted_)},
                               Prediction::Loose);
  }

private:
  ExecutionContext& path_;
  uint64_t address_;
  int wanted_;
  int current_;
};

/// What a function returns when its stream is of the other kind. With `Varies`, that depends on
/// what is buffered.
enum class Refusal : bool { MinusOne, Varies };

template <Writer writer, size_t argument, unsigned unit = narrow,
          Refusal refusal = Refusal::MinusOne>
std::optional<Value> onFile(LibraryCall& call) {
  const std::optional<uint64_t> file =
      argument == implied ? call.path.image().library.standardOutput.value : fileAt(call, argument);
  const std::optional<Outlet> outlet = file ? Outlet::ofFile(call.path, *file) : std::nullopt;
  if (!outlet || (unit == wide && outlet->keepsText())) return writer(call, nullptr), std::nullopt;
  checkKeptBuffers(call);
  const Orientation orientation(call.path, *file, unit);
  if (orientation.refuses() && refusal == Refusal::MinusOne) return call.result(-1);
  if (orientation.refuses() && (call.resultIsUsed() || outlet->keepsText())) return std::nullopt;
  const std::optional<Value> result = writer(call, &*outlet);
  if (result) orientation.settle();
  return result;
}

template <Writer writer>
std::optional<Value> onDescriptor(LibraryCall& call) {
  const std::optional<Outlet> outlet = Outlet::ofDescriptor(call, 0);
  return outlet ? writer(call, &*outlet) : (writer(call, nullptr), std::nullopt);
}

bool keepsText(const Outlet* outlet) { return outlet && outlet->keepsText(); }

std::optional<Value> emit(const Outlet* outlet, const Text& text, const Value& result) {
  if (!keepsText(outlet)) return result;
  if (!outlet->takes(text.units.size())) return std::nullopt;
  outlet->write(text);
  return result;
}

bool hasFloatFromInput(const LibraryCall& call, size_t format, Passed passed) {
  const auto arguments = FormatArguments::of(call, format + 1, passed);
  for (size_t at = 0; arguments && at < arguments->size(); ++at)
    if (arguments->passingOf(at).type.kind == ir::Type::Float && (*arguments)[at].isSymbolic())
      return true;
  return false;
}

template <size_t format, Passed passed, unsigned unit = narrow>
std::optional<Value> print(LibraryCall& call, const Outlet* outlet) {
  const bool isUnknown =
      keepsText(outlet) && outlet->takes(~uint64_t{0}) && hasFloatFromInput(call, format, passed);
  const bool needsText = call.resultIsUsed() || (keepsText(outlet) && !isUnknown);
  const std::optional<Printed> text =
      printedText(call, format, passed, unit, needsText ? Needs::Text : Needs::Checks);
  if (!text || text->storesCount) return std::nullopt;
  if (!isUnknown) return emit(outlet, *text, call.result(text->length));
  outlet->writeUnknown();
  return call.result(text->length);
}

/// With only its length, unless it is kept.
Text stringFor(LibraryCall& call, const Outlet* outlet, unsigned unit) {
  return keepsText(outlet) ? readString(call.path, call[0], unit)
                           : Text{{}, stringLength(call.path, call[0], unit)};
}

std::optional<Value> putLine(LibraryCall& call, const Outlet* outlet) {
  Text text = stringFor(call, outlet, narrow);
  const Value result = call.result(text.length + 1);
  if (keepsText(outlet)) text.append({{call.path.constant('\n', 8)}, text.length.like(1)});
  return emit(outlet, text, result);
}

template <unsigned unit>
std::optional<Value> putString(LibraryCall& call, const Outlet* outlet) {
  return emit(outlet, stringFor(call, outlet, unit), call.result(1));
}

template <unsigned unit>
std::optional<Value> putCharacter(LibraryCall& call, const Outlet* outlet) {
  if (!call.resultIsUsed() && !keepsText(outlet)) return Value{};
  const Term character = call.integer(0, 8 * unit);
  return emit(outlet, {{character}, call.path.constant(1, 64)}, call.result(character.resize(32)));
}

std::optional<Value> putBlock(LibraryCall& call, const Outlet* outlet, const Value& block,
                              Term size, Term result) {
  std::optional<Region> source = checkedRegion(call.path, block, size, Access::Read);
  if (!source || !keepsText(outlet)) return call.result(result);
  if (!outlet->takes(std::min(size.greatest(), source->room()))) return std::nullopt;
  outlet->write(*source, size);
  return call.result(result);
}

std::optional<Value> putItems(LibraryCall& call, const Outlet* outlet) {
  const Term size = call.integer(1, 64);
  const Term count = call.integer(2, 64);
  return putBlock(call, outlet, call[0], size * count, (size == 0).choose(size, count));
}

std::optional<Value> putBytes(LibraryCall& call, const Outlet* outlet) {
  return putBlock(call, outlet, call[1], call.integer(2, 64), call.integer(2, 64));
}

std::optional<Value> printError(LibraryCall& call) {
  if (!isUntouched(call.path, STDERR_FILENO)) return std::nullopt;
  if (!isNull(call.path, call[0])) stringLength(call.path, call[0]);
  return Value{};
}

template <size_t format, Passed passed>
std::optional<Value> warn(LibraryCall& call) {
  if (!isUntouched(call.path, STDERR_FILENO)) return std::nullopt;
  return isNull(call.path, call[format]) ? Value{} : print<format, passed>(call, nullptr);
}

template <Passed passed>
std::optional<Value> warnAndExit(LibraryCall& call) {
  // Its contract is checked if it runs natively.
  if (warn<1, passed>(call)) exitUnlessProcessIsNeeded(call.path, call[0], true);
  call.path.frame().isExiting = true;
  return std::nullopt;
}

using enum Passed;
using enum Refusal;

constexpr LibraryFunction rows[] = {
    {"printf", "Checks the strings. Counts only if the result is used.", 1,
     onFile<print<0, Directly>, implied>, onlyReads},
    {"vprintf", "As `printf`.", 2, onFile<print<0, InList>, implied>, onlyReads},
    {"fprintf", "As `printf`.", 2, onFile<print<1, Directly>, 0>, onlyReads},
    {"vfprintf", "As `printf`.", 3, onFile<print<1, InList>, 0>, onlyReads},
    {"dprintf", "As `printf`.", 2, onDescriptor<print<1, Directly>>, onlyReads},
    {"vdprintf", "As `printf`.", 3, onDescriptor<print<1, InList>>, onlyReads},
    {"wprintf", "As `printf`. It fails on a stream that has taken bytes.", 1,
     onFile<print<0, Directly, wide>, implied, wide>, onlyReads},
    {"vwprintf", "As `wprintf`.", 2, onFile<print<0, InList, wide>, implied, wide>, onlyReads},
    {"fwprintf", "As `wprintf`.", 2, onFile<print<1, Directly, wide>, 0, wide>, onlyReads},
    {"vfwprintf", "As `wprintf`.", 3, onFile<print<1, InList, wide>, 0, wide>, onlyReads},
    {"__printf_chk", "As `printf`.", 2, onFile<print<1, Directly>, implied>, onlyReads},
    {"__vprintf_chk", "As `printf`.", 3, onFile<print<1, InList>, implied>, onlyReads},
    {"__fprintf_chk", "As `printf`.", 3, onFile<print<2, Directly>, 0>, onlyReads},
    {"__vfprintf_chk", "As `printf`.", 4, onFile<print<2, InList>, 0>, onlyReads},
    {"puts", "Checks the string.", 1, onFile<putLine, implied, narrow, Varies>, onlyReads},
    {"fputs fputs_unlocked", "Checks the string.", 2, onFile<putString<narrow>, 1, narrow, Varies>,
     onlyReads},
    {"fputws", "Checks the string.", 2, onFile<putString<wide>, 1, wide, Varies>, onlyReads},
    {"putchar putchar_unlocked", "Gives the byte.", 1,
     onFile<putCharacter<narrow>, implied, narrow, Varies>, onlyReads},
    {"fputc putc fputc_unlocked putc_unlocked _IO_putc", "Gives the byte.", 2,
     onFile<putCharacter<narrow>, 1, narrow, Varies>, onlyReads},
    {"putwchar", "Gives the character.", 1, onFile<putCharacter<wide>, implied, wide, Varies>,
     onlyReads},
    {"fputwc putwc", "Gives the character.", 2, onFile<putCharacter<wide>, 1, wide, Varies>,
     onlyReads},
    {"fwrite fwrite_unlocked", "Checks the block.", 4, onFile<putItems, 3, narrow, Varies>,
     onlyReads},
    {"write", "Checks the block.", 3, onDescriptor<putBytes>, onlyReads},
    {"warn warnx", "As `printf`.", 1, warn<0, Directly>, onlyReads},
    {"vwarn vwarnx", "As `printf`.", 2, warn<0, InList>, onlyReads},
    {"err errx",
     "As `printf`, and then `exit`.",
     2,
     warnAndExit<Directly>,
     {{.alwaysStops = true}},
     Exposure::None},
    {"verr verrx", "As `err`.", 3, warnAndExit<InList>, {{.alwaysStops = true}}, Exposure::None},
    {"perror", "Checks the string.", 1, printError, onlyReads},
};

} // namespace

std::span<const LibraryFunction> outputFunctions() { return rows; }

} // namespace breakpath::interp

// Writing to standard output and standard error. The program cannot see what it wrote there, so its
// arguments stay symbolic. Only the buffers are checked, and the count is worked out if it is used.
#include "interp/models/stdio/channels.h"
#include "interp/models/stdio/printing.h"
#include "interp/models/text/text.h"
#include "interp/semantics/context/library_state.h"
#include "interp/semantics/values/pointers.h"

#include "interp/models/text/write_checks.h"
#include <cstdio>
#include <unistd.h>

namespace breakpath::interp {
namespace {

/// Stands for the argument of a function that always writes to `stdout`.
constexpr size_t implied = ~size_t{0};

bool isUntouched(ExecutionContext& path, int descriptor) {
  return !Note(path, Note::Redirection, descriptor).isSet();
}

/// The FILE, if it is `stdout` or `stderr` and still goes where it did at the start.
std::optional<uint64_t> outletOf(const LibraryCall& call, size_t argument) {
  const debugger::LibraryAddresses& library = call.path.image().library;
  if (argument == implied || call.is(argument, library.standardOutput)) {
    if (isUntouched(call.path, STDOUT_FILENO)) return library.standardOutput.value;
  } else if (call.is(argument, library.standardError) && isUntouched(call.path, STDERR_FILENO)) {
    return library.standardError.value;
  }
  return std::nullopt;
}

bool isOutlet(LibraryCall& call, size_t argument) {
  const Term descriptor = call.integer(argument, 32);
  for (const int outlet : {STDOUT_FILENO, STDERR_FILENO})
    if (call.path.branch(descriptor == outlet)) return isUntouched(call.path, outlet);
  return false;
}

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

/// The program may read back what goes elsewhere, so the call is then made natively.
template <Model writer>
std::optional<Value> checkOnly(LibraryCall& call) {
  writer(call);
  return std::nullopt;
}

template <Model writer, size_t argument, unsigned unit = narrow,
          Refusal refusal = Refusal::MinusOne>
std::optional<Value> onFile(LibraryCall& call) {
  const std::optional<uint64_t> file = outletOf(call, argument);
  if (!file) return checkOnly<writer>(call);
  checkKeptBuffers(call);
  const Orientation orientation(call.path, *file, unit);
  if (orientation.refuses() && refusal == Refusal::MinusOne) return call.result(-1);
  if (orientation.refuses() && call.resultIsUsed()) return std::nullopt;
  const std::optional<Value> result = writer(call);
  if (result) orientation.settle();
  return result;
}

template <Model writer>
std::optional<Value> onDescriptor(LibraryCall& call) {
  return isConnection(call, 0) || isOutlet(call, 0) ? writer(call) : checkOnly<writer>(call);
}

template <size_t format, Passed passed, unsigned unit = narrow>
std::optional<Value> print(LibraryCall& call) {
  const std::optional<Printed> text =
      printedText(call, format, passed, unit, call.resultIsUsed() ? Needs::Text : Needs::Checks);
  return text && !text->storesCount ? std::optional(call.result(text->length)) : std::nullopt;
}

std::optional<Value> putLine(LibraryCall& call) {
  return call.result(stringLength(call.path, call[0]) + 1);
}

template <unsigned unit>
std::optional<Value> putString(LibraryCall& call) {
  stringLength(call.path, call[0], unit);
  return call.result(1);
}

template <unsigned unit>
std::optional<Value> putCharacter(LibraryCall& call) {
  return call.resultIsUsed() ? call.result(call.integer(0, 8 * unit).resize(32)) : Value{};
}

std::optional<Value> putItems(LibraryCall& call) {
  const Term size = call.integer(1, 64);
  checkedRegion(call.path, call[0], size * call.integer(2, 64), Access::Read);
  return call.result((size == 0).choose(size, call.integer(2, 64)));
}

std::optional<Value> putBytes(LibraryCall& call) {
  checkedRegion(call.path, call[1], call.integer(2, 64), Access::Read);
  return call.result(call.integer(2, 64));
}

std::optional<Value> printError(LibraryCall& call) {
  if (!isUntouched(call.path, STDERR_FILENO)) return std::nullopt;
  if (!isNull(call.path, call[0])) stringLength(call.path, call[0]);
  return Value{};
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
    {"perror", "Checks the string.", 1, printError, onlyReads},
};

} // namespace

std::span<const LibraryFunction> outputFunctions() { return rows; }

} // namespace breakpath::interp

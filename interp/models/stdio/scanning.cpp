// The `scanf` family.
#include "interp/models/stdio/formats.h"
#include "interp/models/stdio/scanner.h"
#include "interp/models/stdio/stream.h"
#include "interp/models/text/text.h"
#include "interp/semantics/memory/input_size.h"
#include "interp/semantics/memory/sources.h"

#include <algorithm>
#include <cerrno>

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

using frontend::ScanDirective;

/// Scans and stores. Nothing, with nothing changed, if the call must run natively.
std::optional<Scanner> scan(LibraryCall& call, size_t format, Passed passed,
                            std::vector<Cell> cells) {
  ExecutionContext& path = call.path;
  const std::optional<std::string> source = constantString(path, call[format]);
  const auto arguments = FormatArguments::of(call, format + 1, passed);
  if (!source || !arguments) return std::nullopt;
  const auto& directives = path.image().formats.scan(*source);
  const auto canServe = [&](const ScanDirective& each) {
    return Scanner::canServe(each) &&
           (!each.argument ||
            (*each.argument < arguments->size() &&
             arguments->passingOf(*each.argument).type.kind == ir::Type::Pointer));
  };
  if (!directives || !std::ranges::all_of(*directives, canServe)) return std::nullopt;

  Scanner scanner(call, std::move(cells));
  if (!scanner.scan(*directives)) return std::nullopt;
  std::vector<std::pair<Region, const Text*>> stores;
  for (const auto& [argument, text] : scanner.assignments()) {
    if (text.units.empty()) continue;
    const Term bytes = text.length * (text.units[0].width() / 8);
    if (auto target = checkedRegion(path, (*arguments)[argument], bytes, Access::Write))
      stores.emplace_back(*target, &text);
    const auto directive = std::ranges::find(*directives, argument, &ScanDirective::argument);
    if (directive->conversion == 's' || directive->conversion == '[')
      noteWriteOfInput(path, (*arguments)[argument], bytes,
                       directive->width ? std::optional(bytes.like(*directive->width))
                                        : std::nullopt);
  }
  for (auto& [target, text] : stores) storeUnits(target, text->units, text->length);
  call.setErrorNumber(scanner.setsRangeError(), ERANGE);
  call.setErrorNumber(scanner.clearsError(), 0);
  return scanner;
}

template <Passed passed>
std::optional<Value> scanString(LibraryCall& call) {
  ExecutionContext& path = call.path;
  // glibc measures the whole string first.
  std::vector<Cell> cells;
  TextScan text(path, call[0]);
  while (const auto byte = text.next()) {
    cells.push_back({*byte, *byte != 0, text.startsHere()});
    text.stopIf(*byte == 0);
  }
  text.finish();
  cells.back().exists = path.boolean(false);
  const std::optional<Scanner> scanner = scan(call, 1, passed, std::move(cells));
  return scanner ? std::optional(call.result(scanner->result())) : std::nullopt;
}

std::optional<Value> scanStream(LibraryCall& call, Stream& stream, size_t format, Passed passed) {
  const std::optional<Scanner> scanner = scan(call, format, passed, stream.cells());
  if (!scanner) return std::nullopt;
  stream.moveToCell(scanner->stop(), scanner->lookedAhead());
  return call.result(scanner->result());
}

template <Passed passed>
std::optional<Value> scanFile(LibraryCall& call) {
  std::optional<Stream> stream = Stream::ofFile(call, 0);
  return stream ? scanStream(call, *stream, 1, passed) : std::nullopt;
}

std::optional<Value> readNatively(LibraryCall& call) {
  concretizeInputPosition(call.path, fmt::format("what `{}` reads", call.function.name));
  return std::nullopt;
}

template <Passed passed>
std::optional<Value> scanStandardInput(LibraryCall& call) {
  std::optional<Stream> stream = Stream::standardInput(call.path);
  if (!stream) return std::nullopt;
  const std::optional<Value> result = scanStream(call, *stream, 0, passed);
  return result ? result : readNatively(call);
}

constexpr taint::LibraryEffect readsIntoAll{.readsInput = true, .writes = 1, .writesRest = true};
constexpr taint::LibraryEffect readsFileIntoAll{
    .readsInput = true, .writes = 2, .writesRest = true};
constexpr taint::LibraryEffect writesAll{.writes = 2, .writesRest = true};
using enum Passed;

constexpr LibraryFunction rows[] = {
    {"scanf __isoc99_scanf __isoc23_scanf",
     "Integers, `%s`, `%c`, `%[` and `%n`, with no fork. Floats as `strtod`.", 1,
     scanStandardInput<Directly>, readsIntoAll},
    {"vscanf __isoc99_vscanf __isoc23_vscanf", "As `scanf`.", 2, scanStandardInput<InList>,
     readsIntoAll},
    {"fscanf __isoc99_fscanf __isoc23_fscanf", "As `scanf`.", 2, scanFile<Directly>,
     readsFileIntoAll},
    {"vfscanf __isoc99_vfscanf __isoc23_vfscanf", "As `scanf`.", 3, scanFile<InList>,
     readsFileIntoAll},
    {"sscanf __isoc99_sscanf __isoc23_sscanf", "As `scanf`.", 2, scanString<Directly>, writesAll},
    {"vsscanf __isoc99_vsscanf __isoc23_vsscanf", "As `scanf`.", 3, scanString<InList>, writesAll},
    {"swscanf __isoc99_swscanf __isoc23_swscanf", "Native.", 0, nullptr, writesAll},
    {"wscanf __isoc99_wscanf __isoc23_wscanf getwchar", "Native. What they read is concretized.", 0,
     readNatively, readsIntoAll},
};

} // namespace

std::span<const LibraryFunction> scanningFunctions() { return rows; }

} // namespace breakpath::interp

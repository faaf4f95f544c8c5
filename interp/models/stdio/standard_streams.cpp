// What happens to the three standard streams other than reading and writing. Once one is closed or
// redirected, the models of those leave it to the process.
#include "interp/models/stdio/stream.h"

#include "interp/models/stdio/outlet.h"

#include <cstdio>
#include <unistd.h>

namespace breakpath::interp {
namespace {

/// The descriptor of `stdin`, `stdout` or `stderr`, unless it was closed or redirected.
std::optional<int> standardStreamAt(const LibraryCall& call, size_t argument) {
  const debugger::LibraryAddresses& library = call.path.image().library;
  int descriptor = 0;
  for (const auto file : {library.standardInput, library.standardOutput, library.standardError}) {
    if (call.is(argument, file) && isUntouched(call.path, descriptor)) return descriptor;
    ++descriptor;
  }
  return std::nullopt;
}

void noteRedirection(ExecutionContext& path, uint64_t descriptor) {
  Note(path, Note::Redirection, descriptor).set(Value{1});
}

template <size_t argument>
std::optional<Value> replaceDescriptor(LibraryCall& call) {
  const Term descriptor = call.integer(argument, 32);
  if (call.path.branch(descriptor <= STDERR_FILENO))
    noteRedirection(call.path, call.path.splitOn(descriptor, 4, "a descriptor"));
  return std::nullopt;
}

std::optional<Value> reopenFile(LibraryCall& call) {
  const std::optional<int> descriptor = standardStreamAt(call, 2);
  // The call may fork, and then starts again.
  if (descriptor) call.path.repeatably([&] { noteRedirection(call.path, *descriptor); });
  return std::nullopt;
}

std::optional<Value> closeFile(LibraryCall& call) {
  const std::optional<int> descriptor = standardStreamAt(call, 0);
  if (!descriptor) return std::nullopt;
  if (*descriptor == STDIN_FILENO)
    if (std::optional<Stream> stream = Stream::standardInput(call.path)) stream->close();
  noteRedirection(call.path, *descriptor);
  return call.result(0);
}

std::optional<Value> flush(LibraryCall& call) {
  const std::optional<uint64_t> file = fileAt(call, 0);
  if (const auto outlet = file ? Outlet::ofFile(call.path, *file) : std::nullopt)
    return outlet->flush(), call.result(0);
  if (std::optional<Stream> stream = Stream::ofFile(call, 0))
    return stream->forgetPushedByte(call.path.boolean(true)), call.result(0);
  return standardStreamAt(call, 0) ? std::optional(call.result(0)) : std::nullopt;
}

std::optional<Value> descriptorOf(LibraryCall& call) {
  const std::optional<int> descriptor = standardStreamAt(call, 0);
  return descriptor ? std::optional(call.result(*descriptor)) : std::nullopt;
}

/// The runtime keeps standard input unbuffered whatever the program asks for.
std::optional<Value> setBuffer(LibraryCall& call) {
  return standardStreamAt(call, 0) == STDIN_FILENO ? std::optional(call.result(0)) : std::nullopt;
}

constexpr LibraryFunction rows[] = {
    {"close", "Native. Models note that a standard stream is gone.", 1, replaceDescriptor<0>,
     isWatched},
    {"dup2 dup3", "As `close`.", 2, replaceDescriptor<1>, isWatched},
    {"freopen freopen64", "As `close`.", 3, reopenFile, {{.pointsInto = 2, .alwaysStops = true}}},
    {"fclose", "Closes a standard stream. Native for others.", 1, closeFile, isWatched},
    {"fflush fflush_unlocked", "Succeeds on a stream that models follow.", 1, flush, onlyReads},
    {"fileno fileno_unlocked", "Of a standard stream.", 1, descriptorOf, onlyReads},
    {"setvbuf setbuf setbuffer setlinebuf", "No effect on `stdin`. Native for others.", 1,
     setBuffer, std::nullopt, Exposure::Keeps},
};

} // namespace

std::span<const LibraryFunction> standardStreamFunctions() { return rows; }

} // namespace breakpath::interp

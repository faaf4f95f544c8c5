// The C library, as rows of one table that the static pass and the interpreter both read.
#pragma once

#include "interp/semantics/control/library_call.h"

namespace breakpath::interp {

const LibraryFunction* findLibraryFunction(std::string_view symbol);
/// The row of `time` or one of its kin, if that function is input.
const LibraryFunction* findClockAsInput(const InputOptions& options, std::string_view name);

/// The model of what the runtime makes the same in every run. It leaves the call to the process.
std::optional<Value> leaveFixed(LibraryCall& call);

struct LibrarySubject {
  std::string_view title;
  std::span<const LibraryFunction> rows;
};
std::vector<LibrarySubject> librarySubjects();

// The rows, by subject.
std::span<const LibraryFunction> allocationFunctions();
std::span<const LibraryFunction> bitFunctions();
std::span<const LibraryFunction> channelFunctions();
std::span<const LibraryFunction> characterFunctions();
std::span<const LibraryFunction> clockFunctions();
std::span<const LibraryFunction> commandLineFunctions();
std::span<const LibraryFunction> controlFunctions();
std::span<const LibraryFunction> copyingFunctions();
std::span<const LibraryFunction> cppExceptionFunctions();
std::span<const LibraryFunction> cppObjectFunctions();
std::span<const LibraryFunction> cppPreconditionFunctions();
std::span<const LibraryFunction> cppStreamFunctions();
std::span<const LibraryFunction> cppThrowingFunctions();
std::span<const LibraryFunction> floatFunctions();
std::span<const LibraryFunction> harnessFunctions();
std::span<const LibraryFunction> inputFunctions();
std::span<const LibraryFunction> mappingFunctions();
std::span<const LibraryFunction> mathFunctions();
std::span<const LibraryFunction> nativeFunctions();
std::span<const LibraryFunction> numberFunctions();
std::span<const LibraryFunction> outputFunctions();
std::span<const LibraryFunction> randomFunctions();
std::span<const LibraryFunction> scanningFunctions();
std::span<const LibraryFunction> searchingFunctions();
std::span<const LibraryFunction> sortingFunctions();
std::span<const LibraryFunction> standardStreamFunctions();
std::span<const LibraryFunction> stringFunctions();
std::span<const LibraryFunction> stringPrintingFunctions();

// The effects that many rows have.
inline constexpr taint::LibraryEffect onlyReads{};
inline constexpr taint::LibraryEffect givesInput{.readsInput = true};
inline constexpr taint::LibraryEffect isWatched{.alwaysStops = true};
inline constexpr taint::LibraryEffect allocates{.allocates = true};

} // namespace breakpath::interp

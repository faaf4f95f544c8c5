// Functions that run natively, and of which only the effect is known. That keeps the static pass
// from assuming the worst of them.
#include "interp/models/library.h"
#include "interp/semantics/memory/sources.h"

#include "interp/semantics/memory/digest.h"
#include "interp/semantics/values/objects.h"
#include <cfenv>
#include <fmt/core.h>
#include <sys/mman.h>

namespace breakpath::interp {
namespace {

constexpr LibraryFunction native(std::string_view names, std::string_view summary,
                                 taint::LibraryEffect effect) {
  return {names, summary, 0, nullptr, effect};
}

constexpr LibraryFunction pure(std::string_view names, std::string_view summary,
                               taint::LibraryEffect effect) {
  return {names, summary, 0, nullptr, effect, Exposure::Pure};
}

/// These can see standard input without moving in it, so the process would not give them away.
template <size_t descriptor>
std::optional<Value> concretizeIfStandardInput(LibraryCall& call) {
  if (call.path.branch(call.integer(descriptor, 32) == 0))
    concretizeStandardInput(call.path,
                            fmt::format("what `{}` sees of standard input", call.function.name));
  return std::nullopt;
}

std::optional<Value> mapMemory(LibraryCall& call) {
  if (call.path.branch((call.integer(3, 32) & MAP_ANONYMOUS) != 0)) return std::nullopt;
  return concretizeIfStandardInput<4>(call);
}

/// Paths that differ in what is mapped must not merge.
Value noteChangedMappings(LibraryCall& call, const Value& result) {
  State& state = call.path.state;
  Digest digest(state);
  digest.add(state.machineState);
  for (size_t at = 0; at < call.size(); ++at) digest.add(call[at]);
  digest.add(uint64_t{call.path.frame().call().callee});
  state.machineState = static_cast<uint64_t>(digest.finish());
  return result;
}

/// What the pages hold does not matter to it.
std::optional<Value> changeMapping(LibraryCall& call) {
  ExecutionContext& path = call.path;
  std::vector<uint64_t> numbers;
  numbers.reserve(call.size());
  for (size_t at = 0; at < call.size(); ++at)
    numbers.push_back(path.concretize(call.integer(at, 64), "a change of a mapping"));
  constexpr uint64_t page = debugger::Checkpoint::pageSize;
  if (call.function.linkName == "munmap" && numbers[0] % page == 0 && isReal(numbers[0]) &&
      isReal(numbers[1]))
    path.repeatably([&] { path.state.memory.forget(numbers[0], (numbers[1] + page - 1) & -page); });
  return std::nullopt;
}

/// A mapping of a file is readable to the end of its last page.
Value boundMapping(LibraryCall& call, const Value& result) {
  ExecutionContext& path = call.path;
  noteChangedMappings(call, result);
  const bool isNew = call.function.linkName != "mremap";
  const auto flags = static_cast<int>(path.evaluate(call[3]));
  if (result.bits == 0 || result.bits == ~uint64_t{0} || (isNew && (flags & MAP_FIXED)))
    return result;
  uint64_t size = path.evaluate(call[isNew ? 1 : 2]);
  if (!isNew || !(flags & MAP_ANONYMOUS))
    size = (size + debugger::Checkpoint::pageSize - 1) & -debugger::Checkpoint::pageSize;
  const ObjectId mapping = libraryBlock(path, result.bits, size, "a mapping");
  // The block of an earlier mapping may lie there.
  for (Block& block : path.state.objects.edit().blocks)
    if (block.serial == mapping.number()) block.size = {block.capacity = size};
  return Value::startOf(mapping);
}

std::optional<Value> setRounding(LibraryCall& call) {
  if (call.path.branch(call.integer(0, 32) != FE_TONEAREST))
    call.path.abandon(Incompleteness::Unsupported,
                      "floats are followed only while they round to nearest");
  return std::nullopt;
}

constexpr std::string_view concretizesStandardInput =
    "Concretize standard input, if they are given it.";

constexpr LibraryFunction rows[] = {
    {"pread pread64 __pread_chk __pread64_chk preadv preadv64 preadv2 ioctl dup splice tee "
     "copy_file_range fstatat fstatat64 statx",
     concretizesStandardInput, 1, concretizeIfStandardInput<0>},
    {"sendfile sendfile64", concretizesStandardInput, 2, concretizeIfStandardInput<1>},
    {"mmap mmap64", "The same. The mapping is an object with bounds.", 5, mapMemory, std::nullopt,
     Exposure::Reads, boundMapping},
    {"mremap", "As `mmap`.", 4, nullptr, std::nullopt, Exposure::Reads, boundMapping},
    {"munmap mprotect",
     "Keep paths apart that differ in what is mapped.",
     2,
     changeMapping,
     {{.alwaysStops = true}},
     Exposure::None,
     noteChangedMappings},
    {"fesetround",
     "A path that chooses another mode than the nearest is given up.",
     1,
     setRounding,
     {{.alwaysStops = true}}},
    pure("__builtin_cpu_supports __builtin_cpu_is __builtin_cpu_init", "Ask the processor.",
         onlyReads),
    pure("sqrt sqrtf sqrtl cbrt cbrtf hypot hypotf pow powf powl exp expf expl exp2 expm1 log logf "
         "logl log2 log2f log10 log10f log1p sin sinf cos cosf tan tanf asin asinf acos acosf atan "
         "atanf atan2 atan2f sinh cosh tanh tanhf asinh acosh atanh erf erfc tgamma fmod fmodf "
         "remainder fma fmaf ldexp ldexpf scalbn rint rintf nearbyint lrint llrint lround llround "
         "floorl ceill truncl roundl div ldiv lldiv",
         "Compute from their arguments.", onlyReads),
    pure("frexp frexpf modf modff", "Write through their second argument.", {.writes = 1}),
    native("iswalnum iswalpha iswblank iswcntrl iswdigit iswgraph iswlower iswprint iswpunct "
           "iswspace iswupper iswxdigit towlower towupper btowc wctob wcwidth mblen wcscasecmp "
           "wcsncasecmp wcscoll strverscmp fnmatch",
           "Classify or compare text.", onlyReads),
    native("mbstowcs wcstombs mbtowc wctomb strxfrm strftime",
           "Write through their first argument.", {.writes = 0}),
    native("strerror strsignal gai_strerror", "Give the library's own text.", onlyReads),
    native("getpid getppid getuid geteuid getgid getegid getpagesize sysconf isatty difftime "
           "sleep usleep umask access unlink remove rename mkdir rmdir chdir chmod fchmod fsync "
           "ftruncate",
           "Only read their arguments.", onlyReads),
    native("nanosleep getrusage getrlimit", "Write through their second argument.", {.writes = 1}),
    native("pipe uname getcwd gethostname mktime timegm sigemptyset sigfillset sigaddset sigdelset",
           "Write through their first argument.", {.writes = 0}),
    native("localtime_r gmtime_r", "Fill their second argument.", {.writes = 1}),
    {"putenv fmemopen open_memstream", "Go on using the memory that they are given.", 0, nullptr,
     std::nullopt, Exposure::Keeps},
};

} // namespace

std::span<const LibraryFunction> nativeFunctions() { return rows; }

} // namespace breakpath::interp

// Functions that run natively, and of which only the effect is known. That keeps the static pass
// from assuming the worst of them.
#include "interp/models/library.h"
#include "interp/semantics/memory/sources.h"

#include <cfenv>
#include <fmt/core.h>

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

std::optional<Value> setRounding(LibraryCall& call) {
  if (call.path.branch(call.integer(0, 32) != FE_TONEAREST))
    call.path.abandon(Incompleteness::Unsupported,
                      "floats are followed only while they round to nearest");
  return std::nullopt;
}

constexpr std::string_view concretizesStandardInput =
    "Concretize standard input, if they are given it.";

constexpr LibraryFunction rows[] = {
    {"__pread_chk __pread64_chk preadv preadv64 preadv2 ioctl dup splice tee "
     "copy_file_range fstatat fstatat64 statx",
     concretizesStandardInput, 1, concretizeIfStandardInput<0>},
    {"sendfile sendfile64", concretizesStandardInput, 2, concretizeIfStandardInput<1>},
    {"fesetround",
     "A path that chooses another mode than the nearest is given up.",
     1,
     setRounding,
     {{.alwaysStops = true}}},
    pure("__builtin_cpu_supports __builtin_cpu_is __builtin_cpu_init", "Ask the processor.",
         onlyReads),
    pure("floorl ceill truncl roundl div ldiv lldiv", "Compute from their arguments.", onlyReads),
    native("iswalnum iswalpha iswblank iswcntrl iswdigit iswgraph iswlower iswprint iswpunct "
           "iswspace iswupper iswxdigit towlower towupper btowc wctob wcwidth mblen wcscasecmp "
           "wcsncasecmp wcscoll strverscmp fnmatch",
           "Classify or compare text.", onlyReads),
    native("mbstowcs wcstombs mbtowc wctomb strxfrm strftime",
           "Write through their first argument.", {.writes = 0}),
    native("strerror strsignal gai_strerror", "Give the library's own text.", onlyReads),
    native("getppid getuid geteuid getgid getegid getpagesize sysconf isatty difftime "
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
